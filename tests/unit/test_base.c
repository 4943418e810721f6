#include <stdlib.h>

#include "parsers/base/ip.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/base/table.h"
#include "sensor/store/deadlines.h"
#include "tests/unit/unit.h"

enum { KEYS = 300, STEPS = 20000 };

static void a_table_agrees_with_an_array_and_keeps_its_order(void **state) {
    (void)state;
    struct table table = {0};
    size_t touched[KEYS] = {0};
    uint64_t seed = 1;
    for (size_t step = 1; step <= STEPS; step++) {
        size_t key = random_below(&seed, KEYS), *value = table_find(&table, &key, sizeof key);
        assert_int_equal(value ? *value : 0, touched[key]);
        if (value && random_below(&seed, 2)) {
            table_remove(&table, value);
            touched[key] = 0;
        } else {
            value = table_get(&table, &key, sizeof key, sizeof *value, NULL);
            table_touch(&table, value);
            *value = touched[key] = step;
        }
    }
    size_t previous = 0, count = 0;
    TABLE_EACH(size_t, value, &table) {
        assert_true(*value > previous);
        previous = *value;
        count++;
    }
    assert_int_equal(count, table.count);
    table_free(&table);
}

static void deadlines_list_exactly_what_is_due(void **state) {
    (void)state;
    static struct deadline items[KEYS];
    bool present[KEYS] = {0};
    struct deadlines deadlines = {0};
    struct arena arena = {0};
    uint64_t seed = 2;
    for (size_t step = 0; step < STEPS / 10; step++) {
        size_t key = random_below(&seed, KEYS), expected = 0;
        if (present[key] && random_below(&seed, 3) == 0) {
            deadlines_remove(&deadlines, &items[key]);
            present[key] = false;
        } else {
            if (!present[key])
                deadlines_add(&deadlines, &items[key], key % 2 ? "odd" : "even");
            deadlines_move(&deadlines, &items[key], (nanos)random_below(&seed, 1000));
            present[key] = true;
        }
        nanos now = (nanos)random_below(&seed, 1000);
        for (size_t i = 1; i < KEYS; i += 2)
            expected += present[i] && items[i].time <= now;
        const char **names;
        assert_int_equal(deadlines_passed(&deadlines, "o", now, &arena, &names), expected);
        arena_reset(&arena);
    }
    deadlines_free(&deadlines);
    arena_free(&arena);
}

/* Stored facts and sent alerts are named by these, so they may never change. */
static void stored_hashes_stay_the_same(void **state) {
    (void)state;
    char id[ID_SIZE];
    assert_string_equal(id_make(id, "%s", "abc"), "ba7816bf8f01cfea4141"); /* FIPS 180-2 */
    assert_int_equal(hash_number(hash_text(1, "dev-01"), 7), UINT64_C(0xaef756805b6aa951));
    assert_int_not_equal(hash_text(1, "dev-01"), hash_text(2, "dev-01"));
}

static void networks_hold_their_addresses(void **state) {
    (void)state;
    static const struct {
        const char *network, *address;
        bool inside;
    } rows[] = {
        {"10.20.0.0/23", "10.20.1.255", true},       {"10.20.0.0/23", "10.20.2.0", false},
        {"10.0.0.1", "::ffff:10.0.0.1", true},       {"0.0.0.0/0", "203.0.113.9", true},
        {"0.0.0.0/0", "2001:db8::1", false},         {"2001:db8::/33", "[2001:db8:7fff::1]", true},
        {"2001:db8::/33", "2001:db8:8000::", false}, {"fe80::/10", "fe80::1%eth0", true}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct network network;
        struct ip address;
        assert_true(network_parse(rows[i].network, &network) &&
                    ip_parse(rows[i].address, &address));
        if (network_contains(&network, address) != rows[i].inside)
            fail_msg("%s in %s", rows[i].address, rows[i].network);
    }
    static const char *const bad[] = {"",       "10.0.0.0/33", "10.0.0.0/", "10.0.0.0/-1",
                                      "10.0.0", "dev/8"};
    for (size_t i = 0; i < COUNT(bad); i++)
        if (network_parse(bad[i], &(struct network){0}))
            fail_msg("\"%s\" was taken for a network", bad[i]);
}

static void globs_match_whole_texts_in_any_case(void **state) {
    (void)state;
    assert_true(text_glob("dev-*", "DEV-01") && text_glob("*a*b?", "xaab1") && text_glob("*", ""));
    assert_false(text_glob("dev-*", "my-dev-01") || text_glob("dev", "dev-01") ||
                 text_glob("?", ""));
}

static void printable_text_cannot_steer_a_terminal(void **state) {
    (void)state;
    struct buffer out = {0};
    buffer_add_printable(&out, "\xc3\xa9\033[2J\n\xc2\x9b\xff");
    assert_string_equal(out.data, "\xc3\xa9\\x1b[2J\\x0a\\xc2\\x9b\\xff");
    buffer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_agrees_with_an_array_and_keeps_its_order),
        cmocka_unit_test(deadlines_list_exactly_what_is_due),
        cmocka_unit_test(stored_hashes_stay_the_same),
        cmocka_unit_test(networks_hold_their_addresses),
        cmocka_unit_test(globs_match_whole_texts_in_any_case),
        cmocka_unit_test(printable_text_cannot_steer_a_terminal)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
