/* Looks for a destructive verb anywhere in a statement that runs its parts, which covers WITH,
 * procedural blocks and SQL Server's batches without a grammar for each. */
#include "parsers/wire/sql.h"

#include "parsers/wire/sql/condition.h"

enum { DEEPEST = 3 };

/* Each is the keywords that are matched, and the verb that is reported. */
static const char *const drops[] = {
    "DROP TABLE",          "DROP DATABASE",     "DROP SCHEMA",     "DROP MATERIALIZED VIEW",
    "DROP VIEW",           "DROP INDEX",        "DROP SEQUENCE",   "DROP FUNCTION",
    "DROP PROCEDURE",      "DROP ROUTINE",      "DROP TRIGGER",    "DROP EVENT TRIGGER",
    "DROP EVENT",          "DROP TYPE",         "DROP DOMAIN",     "DROP EXTENSION",
    "DROP USER",           "DROP ROLE",         "DROP GROUP",      "DROP LOGIN",
    "DROP OWNED BY",       "DROP TABLESPACE",   "DROP KEYSPACE",   "DROP FOREIGN TABLE",
    "DROP PUBLICATION",    "DROP SUBSCRIPTION", "DROP POLICY",     "DROP RULE",
    "DROP SERVER",         "DROP AGGREGATE",    "DROP PACKAGE",    "DROP SYNONYM",
    "DROP EXTERNAL TABLE", "DROP CATALOG",      "DROP DICTIONARY", "DROP WAREHOUSE",
};
static const char *const server_commands[] = {"SHUTDOWN", "RESET MASTER", "RESET BINARY LOGS",
                                              "PURGE BINARY LOGS", "PURGE MASTER LOGS"};

/* Statements that only mention verbs, or keep them for later. */
static const char inert_heads[] = "create grant revoke deny comment show help audit noaudit";
/* Words before an UPDATE or DELETE that make it a clause of something else. */
static const char clause_leads[] = "for key on do before after of , . as";
static const char after_condition[] = "returning order limit option end go";

static bool find_in_text(struct cursor text, enum sql_dialect dialect, int depth,
                         struct sql_action *out);

static void skip_any(struct tokens *tokens, const char *words) {
    while (token_is_any(tokens_peek(*tokens), words))
        tokens_next(tokens);
}

static void skip_parentheses(struct tokens *tokens) {
    if (!tokens_accept(tokens, "("))
        return;
    struct token token;
    for (int depth = 1; depth && (token = tokens_next(tokens)).kind != TOKEN_END;)
        depth += token_nesting(token);
}

static void append_to_object(struct cursor text, char object[SQL_OBJECT_SIZE]) {
    size_t length = strlen(object), size = MIN(text.left, SQL_OBJECT_SIZE - 1 - length);
    while (size && size < text.left && (text.at[size] & 0xc0) == 0x80) /* keep UTF-8 whole */
        size--;
    memcpy(object + length, text.at, size);
    object[length + size] = '\0';
}

static void take_object(struct tokens *tokens, struct sql_action *out) {
    skip_any(tokens, "concurrently only");
    tokens_accept(tokens, "if exists");
    skip_any(tokens, "only");
    out->object[0] = '\0';
    while (token_is_name(tokens_peek(*tokens))) {
        append_to_object(tokens_next(tokens).text, out->object);
        if (!tokens_accept(tokens, "."))
            return;
        append_to_object(cursor_of(".", 1), out->object);
    }
}

/* A session's temporary tables are its own to destroy. */
static bool conclude(const char *verb, struct sql_action *out) {
    out->verb = strncmp(out->object, "pg_temp.", 8) == 0 ? NULL : verb;
    return out->verb;
}

static const char *accept_one_of(struct tokens *tokens, const char *const *phrases, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (tokens_accept(tokens, phrases[i]))
            return phrases[i];
    return NULL;
}

static bool judge_drop(struct tokens tokens, struct sql_action *out) {
    const char *verb = accept_one_of(&tokens, drops, COUNT(drops));
    if (!verb || token_is(tokens_peek(tokens), "#"))
        return false;
    take_object(&tokens, out);
    return conclude(verb, out);
}

/* Elsewhere than at a statement's start, the bare word may be a column or a function. */
static bool judge_truncate(struct tokens tokens, bool at_start, struct sql_action *out) {
    if (!(tokens_accept(&tokens, "table") || at_start) || token_is_any(tokens_peek(tokens), "( #"))
        return false;
    take_object(&tokens, out);
    return conclude("TRUNCATE", out);
}

static bool starts_change(struct token previous, struct token token, struct tokens after) {
    if (!token_is(token, "update") && !token_is(token, "delete"))
        return false;
    struct token next = tokens_peek(after);
    return !token_is_any(previous, clause_leads) && token_is_name(next) &&
           !token_is_any(next, "set where");
}

/* Takes tokens up to one of `words` outside parentheses, or to the end of those it starts in.
 * It never passes the next change, so a statement with many of them is still read in linear time.
 */
static struct tokens take_clause(struct tokens *tokens, const char *words) {
    struct tokens start = *tokens;
    struct token previous = {0};
    for (int depth = 0;;) {
        struct tokens ahead = *tokens;
        struct token token = tokens_next(&ahead);
        if (token.kind == TOKEN_END || (depth == 0 && token_is_any(token, words)) ||
            starts_change(previous, token, ahead))
            break;
        previous = token;
        depth += token_nesting(token) + token_is(token, "case") - token_is(token, "end");
        if (depth < 0)
            break;
        *tokens = ahead;
    }
    return tokens_between(start, *tokens);
}

/* A join picks rows as a condition does. */
static bool touches_all_rows(struct tokens tokens) {
    take_clause(&tokens, "where join");
    bool joins = tokens_accept(&tokens, "join");
    take_clause(&tokens, "where");
    if (!tokens_accept(&tokens, "where"))
        return !joins;
    return condition_fits_all_rows(take_clause(&tokens, after_condition));
}

/* `tokens` follow the UPDATE or DELETE. */
static bool judge_change(struct tokens tokens, bool deletes, bool at_start,
                         struct sql_action *out) {
    skip_any(&tokens, "low_priority quick ignore");
    if (tokens_accept(&tokens, "or") || tokens_accept(&tokens, "top (")) {
        tokens_next(&tokens); /* SQLite's way with conflicts, or SQL Server's count */
        tokens_accept(&tokens, ")");
    }
    bool has_from = deletes && tokens_accept(&tokens, "from");
    struct token first = tokens_peek(tokens);
    if (!token_is_name(first) || (deletes && !has_from && !at_start))
        return false;
    take_object(&tokens, out);
    struct tokens ahead = tokens;
    take_clause(&ahead, "set");
    if ((!deletes && !tokens_accept(&ahead, "set")) || !touches_all_rows(tokens))
        return false;
    out->rests_on_end = conclude(deletes ? "DELETE" : "UPDATE", out);
    return out->rests_on_end;
}

static const char *verb_of_alteration(struct token token, struct tokens after) {
    struct token next = tokens_peek(after);
    if (token_is(token, "drop") && !token_is_any(next, "default not identity expression"))
        return "ALTER TABLE DROP";
    if (token_is(token, "truncate") && token_is(next, "partition"))
        return "ALTER TABLE TRUNCATE";
    if (token_is(token, "disable") && token_is_any(next, "trigger row"))
        return "ALTER TABLE DISABLE";
    if (token_is(token, "delete") && token_is(next, "where") && touches_all_rows(after))
        return "DELETE"; /* ClickHouse */
    return NULL;
}

static bool judge_alter(struct tokens tokens, struct sql_action *out) {
    skip_any(&tokens, "online ignore foreign");
    if (!tokens_accept(&tokens, "table"))
        return false;
    take_object(&tokens, out);
    struct token token;
    for (int deletes = 0; deletes < 2 && (token = tokens_next(&tokens)).kind != TOKEN_END;) {
        const char *verb = verb_of_alteration(token, tokens);
        if (verb)
            return conclude(verb, out);
        deletes += token_is(token, "delete") && token_is(tokens_peek(tokens), "where");
    }
    return false;
}

/* A string that the server runs: the body of DO, or the text after EXECUTE. */
static bool judge_code(struct tokens tokens, int depth, struct sql_action *out) {
    skip_any(&tokens, "immediate language plpgsql format concat sp_executesql ( n");
    struct token code = tokens_next(&tokens);
    if (code.kind != TOKEN_STRING || depth == DEEPEST)
        return false;
    struct buffer text = {0};
    uint8_t quote = code.text.at[-1];
    for (size_t i = 0; i < code.text.left; i++) {
        bool escapes = quote != '$' && (code.text.at[i] == quote || code.text.at[i] == '\\');
        i += escapes && i + 1 < code.text.left && code.text.at[i + 1] == quote;
        buffer_add_char(&text, (char)code.text.at[i]);
    }
    bool found = find_in_text(cursor_of(text.data, text.size), tokens.dialect, depth + 1, out);
    buffer_free(&text);
    return found && !(out->rests_on_end && token_is_any(tokens_peek(tokens), "|| + ,"));
}

static bool judge_parts(struct tokens tokens, int depth, struct sql_action *out) {
    struct token previous = {0};
    bool merges = false;
    for (;;) {
        struct tokens here = tokens;
        struct token token = tokens_next(&tokens);
        if (token.kind == TOKEN_END || (token_is(token, "create") && !token_is(previous, ".")))
            return false;
        bool at_start = previous.kind == TOKEN_END || token_is(previous, "begin") ||
                        (depth && token_is_any(previous, "then else loop"));
        bool found = false;
        merges |= token_is(token, "merge");
        if (token_is(token, "drop")) {
            found = judge_drop(here, out);
        } else if (token_is(token, "truncate")) {
            found = judge_truncate(tokens, at_start, out);
        } else if (token_is(token, "alter") &&
                   (at_start || token_is(tokens_peek(tokens), "table"))) {
            return judge_alter(tokens, out);
        } else if (starts_change(previous, token, tokens)) {
            bool is_clause = merges && token_is(previous, "then");
            found = !is_clause && judge_change(tokens, token_is(token, "delete"), at_start, out);
        } else if (token_is_any(token, "execute exec") || (at_start && token_is(token, "do"))) {
            found = judge_code(tokens, depth, out);
        }
        if (found)
            return true;
        previous = token;
    }
}

/* Takes EXPLAIN's options. Only ANALYZE runs the statement. */
static bool explain_runs(struct tokens *tokens) {
    struct tokens options = *tokens;
    skip_parentheses(tokens);
    skip_any(tokens, "analyze analyse verbose");
    options = tokens_between(options, *tokens);
    for (struct token token; (token = tokens_next(&options)).kind != TOKEN_END;)
        if (token_is_any(token, "analyze analyse"))
            return !token_is_any(tokens_peek(options), "false off");
    return false;
}

static bool judge_statement(struct tokens tokens, int depth, struct sql_action *out) {
    struct token head = tokens_peek(tokens);
    if (token_is_any(head, inert_heads))
        return false;
    if (token_is_any(head, "explain describe desc")) {
        tokens_next(&tokens);
        return explain_runs(&tokens) && judge_parts(tokens, depth, out);
    }
    if (tokens_accept(&tokens, "prepare")) { /* only an EXECUTE can follow, and it shows nothing */
        take_clause(&tokens, "as from");
        return token_is(tokens_next(&tokens), "from") ? judge_code(tokens, depth, out)
                                                      : judge_parts(tokens, depth, out);
    }
    out->verb = accept_one_of(&tokens, server_commands, COUNT(server_commands));
    return out->verb || judge_parts(tokens, depth, out);
}

/* What a token of a routine's body adds to the depth of its BEGIN ... END. */
static int block_nesting(struct token token, struct token previous) {
    if (token_is(previous, "end") && token_is_any(token, "if loop while repeat case"))
        return !token_is(token, "case"); /* those openers were not counted */
    return token_is_any(token, "begin case") - token_is(token, "end");
}

/* Semicolons inside a routine or rule that is being created do not end it. */
static struct tokens take_statement(struct tokens *tokens, bool *terminated) {
    struct tokens start = *tokens;
    bool creates = token_is(tokens_peek(start), "create"), has_body = false;
    struct token previous = {0};
    for (int depth = 0;;) {
        struct tokens statement = tokens_between(start, *tokens);
        struct token token = tokens_next(tokens);
        *terminated = depth <= 0 && token_is(token, ";");
        if (*terminated || token.kind == TOKEN_END)
            return statement;
        if (has_body)
            depth += token_nesting(token) + block_nesting(token, previous);
        else if (creates && token_is_any(token, "( table index view"))
            creates = token_is(token, "(") && token_is(previous, "current_user");
        else if (creates)
            has_body = token_is_any(token, "procedure proc function trigger event rule");
        previous = token;
    }
}

static bool next_statement(struct tokens *tokens, int depth, struct sql_action *out) {
    skip_any(tokens, ";");
    if (tokens_peek(*tokens).kind == TOKEN_END)
        return false;
    bool terminated;
    struct tokens statement = take_statement(tokens, &terminated);
    *out = (struct sql_action){0};
    if (!judge_statement(statement, depth, out))
        *out = (struct sql_action){0};
    out->terminated = terminated;
    out->rests_on_end &= !terminated;
    return true;
}

static bool find_in_text(struct cursor text, enum sql_dialect dialect, int depth,
                         struct sql_action *out) {
    for (struct tokens tokens = {text, dialect}; next_statement(&tokens, depth, out);)
        if (out->verb)
            return true;
    *out = (struct sql_action){0};
    return false;
}

bool sql_next_statement(struct cursor *text, enum sql_dialect dialect, struct sql_action *out) {
    struct tokens tokens = {*text, dialect};
    bool found = next_statement(&tokens, 0, out);
    *text = tokens.rest;
    return found;
}

bool sql_find_destructive(struct cursor text, enum sql_dialect dialect, struct sql_action *out) {
    return find_in_text(text, dialect, 0, out);
}
