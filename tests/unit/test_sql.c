#include <stdio.h>
#include <string.h>

#include "parsers/wire/sql.h"
#include "tests/unit/feed_transcript.h"
#include "tests/unit/unit.h"

/* `want` is the verb and the object, or NULL for harmless text. */
static struct row {
    const char *text, *want;
    enum sql_dialect dialect;
} rows[] = {
    {"DROP TABLE orders", "DROP TABLE orders"},
    {"drop\ttable if exists public.\"Orders\" cascade", "DROP TABLE public.Orders"},
    {"DROP DATABASE `shop`", "DROP DATABASE shop", SQL_MYSQL},
    {"DROP TABLE [dbo].[order lines]", "DROP TABLE dbo.order lines"},
    {"DROP INDEX CONCURRENTLY i", "DROP INDEX i"},
    {"DROP/**/TABLE/**/t", "DROP TABLE t"},
    {"DROP USER 'hunter2'", "DROP USER ", SQL_MYSQL},
    {"SELECT 1; DROP SCHEMA s", "DROP SCHEMA s"},
    {"TRUNCATE TABLE ONLY t", "TRUNCATE t"},
    {"ALTER TABLE t ADD a int, DROP COLUMN b", "ALTER TABLE DROP t"},
    {"ALTER TABLE t DISABLE TRIGGER ALL", "ALTER TABLE DISABLE t"},
    {"RESET MASTER", "RESET MASTER ", SQL_MYSQL},
    {"DELETE FROM t", "DELETE t"},
    {"DELETE FROM t -- WHERE id = 1", "DELETE t"},
    {"DELETE FROM t WHERE 1=1", "DELETE t"},
    {"DELETE FROM t WHERE id = 7 OR (true)", "DELETE t"},
    {"DELETE FROM t WHERE id > 0 RETURNING *", "DELETE t"},
    {"DELETE FROM t WHERE name LIKE '%'", "DELETE t"},
    {"UPDATE t SET a = ' WHERE id = 1'", "UPDATE t"},
    {"UPDATE t SET a = (SELECT b FROM u WHERE c = 1)", "UPDATE t"},
    {"WITH d AS (DELETE FROM t RETURNING *) SELECT * FROM d WHERE id = 1", "DELETE t"},
    {"DELETE FROM t DELETE FROM u WHERE id = 1", "DELETE t"},
    {"EXPLAIN ANALYZE DELETE FROM t", "DELETE t"},
    {"DO $$ BEGIN TRUNCATE t; END $$", "TRUNCATE t"},
    {"DO $$ BEGIN EXECUTE 'DROP TABLE t'; END $$", "DROP TABLE t"},
    {"PREPARE s FROM 'DELETE FROM t'", "DELETE t", SQL_MYSQL},
    {"/*!50001 DROP VIEW v */", "DROP VIEW v", SQL_MYSQL},
    {"SELECT '\\'; DROP TABLE t; --'", "DROP TABLE t"},
    {"SELECT 1--1; DROP TABLE t", "DROP TABLE t", SQL_MYSQL},
    {"CREATE TABLE t (event int); DROP TABLE u", "DROP TABLE u"},
    {"CREATE PROCEDURE p() BEGIN IF a THEN DO 1; END IF; END; TRUNCATE u", "TRUNCATE u", SQL_MYSQL},
    {"CREATE FUNCTION f() RETURNS int AS $$ SELECT 1; $$ LANGUAGE sql; TRUNCATE u", "TRUNCATE u"},

    {" ; ;", NULL},
    {"SELECT 'DROP TABLE t'", NULL},
    {"SELECT 'it''s; DROP TABLE t'", NULL},
    {"SELECT E'\\'; DROP TABLE t; --'", NULL},
    {"SELECT '\\'; DROP TABLE t; -- '", NULL, SQL_MYSQL},
    {"SELECT $a$ $$; DROP TABLE t; $a$", NULL},
    {"SELECT 'never closed; DROP TABLE t", NULL},
    {"/* /* nested */ DROP TABLE t */ SELECT 1", NULL},
    {"# DROP TABLE t", NULL, SQL_MYSQL},
    {"SELECT \"drop table\", truncate(price, 2) FROM t FOR UPDATE", NULL},
    {"DELETE FROM t WHERE id = 7", NULL},
    {"DELETE FROM t WHERE 1=1 AND id = $1", NULL},
    {"UPDATE t SET delete = update WHERE id = 1", NULL},
    {"UPDATE t SET a = (SELECT b FROM u FOR UPDATE NOWAIT) WHERE id = 1", NULL},
    {"DELETE FROM t WHERE ? = ?", NULL, SQL_MYSQL},
    {"DELETE FROM t WHERE age BETWEEN 0 AND 1", NULL},
    {"DELETE FROM t WHERE age NOT BETWEEN a AND 1 OR id = 2", NULL},
    {"DELETE a FROM a JOIN b ON a.id = b.id", NULL, SQL_MYSQL},
    {"INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET a = 1", NULL},
    {"INSERT INTO t VALUES (1) ON DUPLICATE KEY UPDATE a = 1", NULL, SQL_MYSQL},
    {"MERGE INTO t USING u ON t.id = u.id WHEN MATCHED THEN UPDATE SET a = 1", NULL},
    {"ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u ON DELETE CASCADE", NULL},
    {"ALTER TABLE t ALTER a DROP NOT NULL", NULL},
    {"GRANT DELETE, TRUNCATE ON t TO ana", NULL},
    {"EXPLAIN DELETE FROM t", NULL},
    {"EXPLAIN (ANALYZE false) DELETE FROM t", NULL},
    {"CREATE PROCEDURE p() BEGIN DO 1; DELETE FROM t; END", NULL, SQL_MYSQL},
    {"DO $$ BEGIN EXECUTE 'DELETE FROM t ' || filter; END $$", NULL},
    {"DROP TABLE pg_temp.scratch", NULL},
    {"DROP TEMPORARY TABLE scratch", NULL, SQL_MYSQL},
};

static struct cursor text_of(const char *text) {
    return cursor_of(text, strlen(text));
}

static void check_row(void **state) {
    const struct row *row = *state;
    struct sql_action action;
    char got[2 * SQL_OBJECT_SIZE] = "harmless";
    if (sql_find_destructive(text_of(row->text), row->dialect, &built_in_catalog()->verbs, &action))
        snprintf(got, sizeof got, "%s %s", action.verb, action.object);
    assert_string_equal(got, row->want ? row->want : "harmless");
}

static void redaction_leaves_no_value(void **state) {
    (void)state;
    struct buffer out = {0};
    sql_redact(text_of("UPDATE t /* key */ SET a='it''s', b = $x$pw$x$, c=-4.2e1 WHERE d = 'cut"),
               SQL_STANDARD, &out);
    assert_string_equal(out.data, "UPDATE t SET a=?, b = ?, c=-? WHERE d = ?");
    buffer_free(&out);
}

static void a_long_name_is_cut_between_characters(void **state) {
    (void)state;
    struct buffer text = {0};
    buffer_add_text(&text, "TRUNCATE ");
    for (int i = 0; i < SQL_OBJECT_SIZE; i++)
        buffer_add_text(&text, "é");
    struct sql_action action;
    assert_true(sql_find_destructive(text_of(text.data), SQL_STANDARD, &built_in_catalog()->verbs,
                                     &action));
    assert_int_equal(strlen(action.object), SQL_OBJECT_SIZE - 2);
    buffer_free(&text);
}

static void only_an_open_statement_could_still_gain_a_condition(void **state) {
    (void)state;
    struct cursor text = text_of("DELETE FROM a; DELETE FROM b");
    struct sql_action action;
    assert_true(sql_next_statement(&text, SQL_STANDARD, &built_in_catalog()->verbs, &action));
    assert_true(action.terminated && !action.rests_on_end);
    assert_true(sql_next_statement(&text, SQL_STANDARD, &built_in_catalog()->verbs, &action));
    assert_true(!action.terminated && action.rests_on_end);
    assert_false(sql_next_statement(&text, SQL_STANDARD, &built_in_catalog()->verbs, &action));
}

int main(void) {
    struct CMUnitTest tests[COUNT(rows) + 3] = {
        cmocka_unit_test(redaction_leaves_no_value),
        cmocka_unit_test(a_long_name_is_cut_between_characters),
        cmocka_unit_test(only_an_open_statement_could_still_gain_a_condition),
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        tests[3 + i] = (struct CMUnitTest){rows[i].text, check_row, .initial_state = &rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
