#include <string.h>

#include "sensor/store/redis/client/url.h"
#include "tests/unit/unit.h"

/* "USER:PASSWORD@HOST:PORT/DB", with the master in front for Sentinel; NULL for an error. */
static struct row {
    const char *url, *want;
} rows[] = {
    {"redis://cache", ":@cache:6379/0"},
    {"REDIS://[::1]:7000/3", ":@::1:7000/3"},
    {"redis://ana:s3cret%2F%@@cache/", "ana:s3cret/%@@cache:6379/0"},
    {"redis://:s3cret/?#@cache", ":s3cret/?#@cache:6379/0"},
    {"redis://cache?db=2&user=ana&password=s3cret@x", "ana:s3cret@x@cache:6379/2"},
    {"unix:///run/redis.sock?db=1", ":@/run/redis.sock:0/1"},
    {"unix://:s3cret@/run/redis.sock", ":s3cret@/run/redis.sock:0/0"},
    {"/run/a@b.sock", ":@/run/a@b.sock:0/0"},
    {"redis+sentinel://:s3cret@one:1,two/main/4", "main :s3cret@two:26379/4"},
    {"redis+sentinel://:s3cret@one", NULL},
    {"redis://:s3cret@", NULL},
    {"redis://:s3cret@cache:0", NULL},
    {"redis://:s3cret@[::1", NULL},
    {"redis://cache/-1", NULL},
    {"redis://cache?s3cret", NULL},
    {"unix://", NULL},
    {"s3cret@cache:6379", NULL},
};

static void check_row(void **state) {
    const struct row *row = *state;
    struct arena arena = {0};
    struct redis_url url;
    struct error error;
    assert_int_equal(redis_url_parse(row->url, &arena, &url, &error), row->want != NULL);
    if (row->want) {
        struct redis_address last = url.master ? url.sentinels[url.sentinel_count - 1] : url.server;
        assert_string_equal(arena_printf(&arena, "%s%s%s:%s@%s:%d/%u", url.master ?: "",
                                         url.master ? " " : "", url.user ?: "", url.password ?: "",
                                         last.host, last.port, url.database),
                            row->want);
    } else {
        assert_null(strstr(error.text, "s3cret"));
    }
    arena_free(&arena);
}

int main(void) {
    struct CMUnitTest tests[COUNT(rows)];
    for (size_t i = 0; i < COUNT(rows); i++)
        tests[i] = (struct CMUnitTest){rows[i].url, check_row, .initial_state = &rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
