#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/conversation.h"
#include "tests/unit/unit.h"

#define TRANSACTIONS "DELETE orders? failed; UPDATE orders? ok; DROP TABLE missing? failed; "
#define REDIS_SCRIPT "FLUSHDB db2? ok; SWAPDB? failed; FLUSHALL?; FLUSHDB db2?; EVAL FLUSHALL? ok"

/* Recorded between real clients and servers: PostgreSQL 15 with psql and psycopg 3, MySQL 9.6 with
 * its client and library, MariaDB 10.11, and Redis 7.0. Each has decoys in values, too. */
static struct recording {
    const char *name, *want;
} recordings[] = {
    {"psql", TRANSACTIONS "TRUNCATE orders? failed; DROP TABLE public.orders? ok"},
    {"psycopg", "UPDATE orders? ok; UPDATE orders? ok; UPDATE missing? failed; TRUNCATE orders?; "
                "DROP TABLE orders?; TRUNCATE orders ok; DROP TABLE orders ok"},
    {"mysql", TRANSACTIONS "TRUNCATE orders?; DROP TABLE orders? ok"},
    {"mariadb", TRANSACTIONS "TRUNCATE orders?; DROP TABLE orders? ok"},
    {"libmysqlclient", "DELETE missing? failed; DELETE orders? ok"},
    {"mysql-tls", "over"},
    {"redis-cli-resp3", REDIS_SCRIPT},
    {"redis-cli", "FLUSHDB db2?; SWAPDB?; FLUSHALL?; FLUSHDB db2?; EVAL FLUSHALL?; FLUSHDB db2 ok; "
                  "SWAPDB failed; EVAL FLUSHALL ok"},
};

static void expect(struct buffer *conversation, size_t piece, const char *want) {
    char *got = conversation_read(cursor_of(conversation->data, conversation->size), piece);
    assert_string_equal(got, want);
    free(got);
}

static void expect_and_free(struct buffer *conversation, const char *want) {
    expect(conversation, 1448, want);
    buffer_free(conversation);
}

static struct buffer load(const char *name) {
    char path[128], block[4096];
    snprintf(path, sizeof path, "tests/fuzz/corpus/database/%s", name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    struct buffer conversation = {0};
    while (!feof(file) && !ferror(file))
        buffer_add(&conversation, block, fread(block, 1, sizeof block, file));
    fclose(file);
    return conversation;
}

static void check_recording(void **state) {
    const struct recording *recording = *state;
    struct buffer conversation = load(recording->name);
    for (size_t piece = 40; piece > 0; piece--)
        expect(&conversation, piece, recording->want);
    expect_and_free(&conversation, recording->want);
}

/* Leaves out all before the segment that holds `start`, and the server's side unless `both`. */
static struct buffer part_of(const char *name, const char *start, bool both) {
    struct buffer whole = load(name), part = {0};
    for (struct cursor rest = cursor_of(whole.data, whole.size); rest.left;) {
        uint8_t flags = (uint8_t)cursor_uint(&rest, 1);
        struct cursor bytes = cursor_sized(&rest, 2);
        if ((part.size || memmem(bytes.at, bytes.left, start, strlen(start))) && (both || flags))
            conversation_add(&part, flags, bytes.at, bytes.left);
    }
    buffer_free(&whole);
    return part;
}

static void a_connection_joined_late_is_read(void **state) {
    (void)state;
    struct buffer part = part_of("psql", "BEGIN", true);
    expect_and_free(&part, recordings[0].want);
    part = part_of("mariadb", "DELETE FROM orders WHERE", true);
    expect_and_free(&part, recordings[3].want);
    part = part_of("redis-cli-resp3", "SELECT", true);
    expect_and_free(&part, REDIS_SCRIPT);
}

static void without_replies_all_is_only_attempted(void **state) {
    (void)state;
    struct buffer part = part_of("psql", "DROP TABLE missing", false);
    expect_and_free(&part, "DROP TABLE missing?; TRUNCATE orders?; DROP TABLE public.orders?");
    part = part_of("mysql", "DROP TABLE missing", false);
    expect_and_free(&part, "DROP TABLE missing?; TRUNCATE orders?; DROP TABLE orders?");
}

static void add_postgres(struct buffer *conversation, uint8_t flags, char type, const char *body) {
    size_t size = strlen(body) + (type != 'Z'), length = size + 4;
    uint8_t header[] = {(uint8_t)type, 0, length >> 16, length >> 8 & 0xff, length & 0xff};
    conversation_add(conversation, flags, header, sizeof header);
    conversation_add(conversation, flags & SEGMENT_FROM_CLIENT, body, size);
}

static void add_success(struct buffer *conversation, uint8_t flags) {
    add_postgres(conversation, flags, 'C', "OK");
    add_postgres(conversation, 0, 'Z', "I");
}

static void a_reply_after_a_gap_proves_nothing(void **state) {
    (void)state;
    struct buffer conversation = {0};
    add_postgres(&conversation, SEGMENT_FROM_CLIENT, 'Q', "DROP TABLE a");
    add_success(&conversation, SEGMENT_AFTER_GAP);
    conversation_add(&conversation, SEGMENT_FROM_CLIENT | SEGMENT_AFTER_GAP, "; DROP TABLE b", 14);
    add_success(&conversation, 0);
    add_postgres(&conversation, SEGMENT_FROM_CLIENT, 'Q', "DROP TABLE c");
    add_success(&conversation, 0);
    expect_and_free(&conversation, "DROP TABLE a?; DROP TABLE c? ok");
}

static void expect_long_query(const char *head, const char *filler, const char *tail,
                              const char *want) {
    struct buffer conversation = {0}, text = {0};
    buffer_add_text(&text, head);
    while (text.size < 200000)
        buffer_add_text(&text, filler);
    buffer_add_text(&text, tail);
    add_postgres(&conversation, SEGMENT_FROM_CLIENT, 'Q', text.data);
    add_postgres(&conversation, SEGMENT_FROM_CLIENT, 'Q', "TRUNCATE next");
    buffer_free(&text);
    expect_and_free(&conversation, want);
}

static void a_long_script_is_read_to_its_end(void **state) {
    (void)state;
    expect_long_query("", "INSERT INTO t VALUES ('; DROP TABLE decoy;');", "DROP TABLE t",
                      "DROP TABLE t?; TRUNCATE next?");
}

static void a_condition_past_the_limit_is_not_taken_for_missing(void **state) {
    (void)state;
    expect_long_query("UPDATE t SET a = '", "padding", "' WHERE id = 1", "TRUNCATE next?");
}

static void other_protocols_give_nothing(void **state) {
    (void)state;
    static const char request[] = "POST / HTTP/1.1\r\n\r\nFLUSHALL\r\nDROP TABLE t;";
    static const char hello[] = "\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03";
    struct buffer conversation = {0};
    conversation_add(&conversation, SEGMENT_FROM_CLIENT, request, sizeof request - 1);
    expect_and_free(&conversation, "");
    conversation_add(&conversation, SEGMENT_FROM_CLIENT, hello, sizeof hello - 1);
    expect_and_free(&conversation, "over");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_connection_joined_late_is_read),
        cmocka_unit_test(without_replies_all_is_only_attempted),
        cmocka_unit_test(a_reply_after_a_gap_proves_nothing),
        cmocka_unit_test(a_long_script_is_read_to_its_end),
        cmocka_unit_test(a_condition_past_the_limit_is_not_taken_for_missing),
        cmocka_unit_test(other_protocols_give_nothing),
    };
    struct CMUnitTest recorded[COUNT(recordings)];
    for (size_t i = 0; i < COUNT(recordings); i++)
        recorded[i] = (struct CMUnitTest){recordings[i].name, check_recording,
                                          .initial_state = &recordings[i]};
    return cmocka_run_group_tests(tests, NULL, NULL) + cmocka_run_group_tests(recorded, NULL, NULL);
}
