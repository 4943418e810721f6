#include <stdlib.h>

#include "sensor/network/loop/loops.h"
#include "tests/unit/unit.h"

#define JA4 "t13d1713h1_111111111111_222222222222"

static struct config *config;
static struct rules *rules;

/* One client, whose every turn takes two seconds. */
struct talk {
    struct loops *loops;
    uint8_t client;
    const char *provider;
    nanos now;
    unsigned turns, found_at;
    struct loop loop; /* as last returned */
};

static struct talk talk_new(size_t max_clients) {
    return (struct talk){.loops = loops_new(rules, max_clients), .provider = "p", .now = 999 * DAY};
}

static void add(struct talk *talk, struct turn turn) {
    struct ip client = ip_from_v4((uint8_t[]){10, 0, 0, talk->client});
    struct loop_connection connection = {1, client, talk->provider, {"api.example", JA4}};
    const struct loop *loop = loops_add(talk->loops, &connection, &turn);
    talk->turns++;
    if (loop && !talk->found_at)
        talk->found_at = talk->turns;
    if (loop)
        talk->loop = *loop;
}

static struct turn next_turn(struct talk *talk, double pause, double kilobytes) {
    nanos start = talk->now + (nanos)(pause * SECOND);
    talk->now = start + 2 * SECOND;
    return (struct turn){.request_start = start,
                         .request_end = start,
                         .reply_end = talk->now,
                         .request_bytes = (uint64_t)(kilobytes * 1000),
                         .reply_bytes = 2000};
}

/* Request sizes in kB. "+30" sets the pause before those that follow; it starts as a second. "w20"
 * is the first on a WebSocket. */
static void say(struct talk *talk, const char *script) {
    double pause = 1;
    for (char *at = (char *)script; *at; at += *at == ' ') {
        if (*at == '+') {
            pause = strtod(at, &at);
            continue;
        }
        bool upgraded = *at == 'w';
        struct turn turn = next_turn(talk, pause, strtod(at + upgraded, &at));
        turn.handshakes = upgraded ? 2 : 0;
        add(talk, turn);
    }
}

static struct row {
    const char *name, *script;
    unsigned found_at, turns;
} rows[] = {
    {"an agent", "20 22 25 26 30 31 35", 6, 7},
    {"one long test run", "20 22 25 +200 26 +1 30 31", 6, 6},
    {"small side requests", "20 1 22 3 25 26 2 30 31", 9, 6},
    {"a large side request", "20 22 25 70 26 30 31 33", 8, 8},
    {"a long pause makes up for one", "20 22 25 70 26 +30 30 +1 31", 7, 7},
    {"slow tools between instant ones", "20 22 +30 25 26 30 +1 31", 6, 6},
    {"compaction before it is found", "90 95 20 22 25 26 30 31 33", 9, 7},
    {"compaction between two short runs", "20 30 40 50 22 24 26 28", 8, 8},
    {"a drop below the first request is no compaction", "20 30 40 50 12 14 16 18"},
    {"compaction after it is found", "40 42 45 46 50 51 20 22 25", 6, 9},
    {"two agents in turn", "50 20 52 22 55 25 56 26 60 30 61 31 63", 13, 12},
    {"a batch after it is no part of it", "40 42 45 46 50 51 20 12 17 9 15 11", 6, 6},
    {"tools that return in 20 ms", "+0.02 20 22 25 26 30 31", 6, 6},
    {"a task after a long talk", "20 +40 21 22 23 24 25 26 27 28 +1 29 30", 11, 11},
    {"a sub-agent with a shorter prompt", "50 52 53 20 22 25 55 56", 8, 8},
    {"a WebSocket", "w17 0.5 0.2 0.8 0.2 0.1 0.3", 6, 7},
    {"a large result on a WebSocket", "w17 0.5 25 0.8 0.2 0.1", 6, 6},
    {"a person on a WebSocket", "w17 +20 0.5 0.2 +6 0.8 0.2 0.1 0.3 0.2"},
    {"short questions about one document", "17 0.5 0.2 0.8 0.2 0.1 0.3"},
    {"a batch that starts like a WebSocket", "w9 3 5 4 2.5 5.5 3 4"},
    {"a quick person", "+5 20 22 25 26 30 31 35 38"},
    {"five turns", "20 22 25 26 30"},
    {"a person", "20 +40 22 25 +4 26 +25 30 31 35 +6 38 +60 41 44"},
    {"a batch of one size", "20 20 20 20 20 20 20 20 20 20"},
    {"a sorted batch that never waits", "+0.01 20 22 25 26 30 31 35 38"},
    {"typing", "20 20.05 20.1 20.15 20.2 20.25 20.3 20.35 20.4 20.45"},
    {"typing and pasting", "20 20 21 21 21 22 22 23 23 23 24 24 25 25 26"},
    {"small requests", "1 2 3 3.5 4 4.5 5 5.5"},
    {"ever larger files", "200 400 700 900 1500 1800 2500"},
    {"a long silence", "20 22 25 +1000 26 +1 30 31"},
};

static void check_row(void **state) {
    const struct row *row = *state;
    struct talk talk = talk_new(8);
    say(&talk, row->script);
    assert_int_equal(talk.found_at, row->found_at);
    assert_int_equal(talk.loop.turns, row->turns);
    loops_free(talk.loops);
}

static void the_figures_are_those_of_its_turns(void **state) {
    (void)state;
    struct talk talk = talk_new(8);
    nanos start = talk.now + SECOND;
    for (unsigned i = 0; i < 200; i++)
        add(&talk, next_turn(&talk, 1, 20 + i));
    assert_int_equal(talk.loop.start, start);
    assert_int_equal(talk.loop.last, talk.now);
    assert_int_equal(talk.loop.turns, 200);
    assert_int_equal(talk.loop.first_request, 20000);
    assert_int_equal(talk.loop.largest_request, 219000);
    assert_int_equal(talk.loop.bytes_uploaded, 200 * (20000 + 219000) / 2);
    assert_int_equal(talk.loop.uploads[LOOP_UPLOADS_KEPT - 1], 83000);

    start = talk.now + HOUR;
    say(&talk, "+3600 20 +1 22 25 26 30 31");
    assert_int_equal(talk.loop.start, start);
    assert_int_equal(talk.loop.turns, 6);
    loops_free(talk.loops);
}

static void turns_may_end_out_of_order(void **state) {
    (void)state;
    struct talk talk = talk_new(8);
    struct turn late = next_turn(&talk, 1, 20);
    say(&talk, "22 25 26 30 31");
    add(&talk, late);
    assert_int_equal(talk.loop.turns, 6);
    assert_int_equal(talk.loop.start, late.request_start);
    loops_free(talk.loops);
}

static void a_reply_that_a_side_request_cut_short_is_no_pause(void **state) {
    (void)state;
    struct talk talk = talk_new(8);
    for (unsigned i = 0; i < 6; i++) {
        struct turn cut = next_turn(&talk, 1, 20 + i);
        cut.overlapped_at = cut.reply_end;
        add(&talk, cut);
        struct turn side = next_turn(&talk, 0, 1);
        talk.now = side.reply_end += 30 * SECOND;
        add(&talk, side);
    }
    assert_int_equal(talk.loop.turns, 6);
    loops_free(talk.loops);
}

static void replies_too_quick_for_a_model_make_no_loop(void **state) {
    (void)state;
    struct talk talk = talk_new(8);
    for (unsigned i = 0; i < 20; i++) {
        struct turn turn = next_turn(&talk, 1, 20 + i);
        turn.reply_end = turn.request_start + 50 * MILLISECOND;
        add(&talk, turn);
    }
    assert_int_equal(talk.found_at, 0);
    loops_free(talk.loops);
}

static void long_random_batches_are_seldom_flagged(void **state) {
    (void)state;
    unsigned flagged = 0;
    for (uint64_t batch = 1; batch <= 300; batch++) {
        struct talk talk = talk_new(8);
        uint64_t seed = batch;
        for (unsigned i = 0; i < 150; i++)
            add(&talk, next_turn(&talk, 1, 8 + (double)random_below(&seed, 50000) / 1000));
        flagged += talk.found_at > 0;
        assert_in_range(talk.found_at, 0, 32); /* so a batch's length adds no risk */
        loops_free(talk.loops);
    }
    assert_in_range(flagged, 0, 5); /* chance alone puts the first few of some in order */
}

static void clients_and_providers_stay_apart(void **state) {
    (void)state;
    struct talk talk = talk_new(8);
    say(&talk, "20 22 25");
    talk.client = 1;
    say(&talk, "26 30 31");
    talk.provider = "q";
    say(&talk, "35 38 41");
    assert_int_equal(talk.found_at, 0);
    loops_free(talk.loops);
}

static void only_an_eviction_that_loses_something_counts(void **state) {
    (void)state;
    struct talk talk = talk_new(2);
    for (talk.client = 0; talk.client < 3; talk.client++)
        say(&talk, "20 22 25");
    assert_int_equal(loops_evicted(talk.loops), 1);
    talk.client = 1;
    say(&talk, "26 30 31");
    assert_int_equal(talk.loop.turns, 6);
    talk.client = 9;
    say(&talk, "+3600 20");
    assert_int_equal(loops_evicted(talk.loops), 1);
    loops_free(talk.loops);
}

static int load_rules(void **state) {
    (void)state;
    struct error error;
    config = config_load(NULL, (struct text_list){0}, &error);
    rules = config ? rules_load(config, (struct text_list){0}, &error) : NULL;
    if (!rules)
        print_error("%s\n", error.text);
    return !rules;
}

static int free_rules(void **state) {
    (void)state;
    rules_free(rules);
    config_free(config);
    return 0;
}

int main(void) {
    struct CMUnitTest tests[COUNT(rows) + 7] = {
        cmocka_unit_test(the_figures_are_those_of_its_turns),
        cmocka_unit_test(turns_may_end_out_of_order),
        cmocka_unit_test(a_reply_that_a_side_request_cut_short_is_no_pause),
        cmocka_unit_test(replies_too_quick_for_a_model_make_no_loop),
        cmocka_unit_test(long_random_batches_are_seldom_flagged),
        cmocka_unit_test(clients_and_providers_stay_apart),
        cmocka_unit_test(only_an_eviction_that_loses_something_counts),
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        tests[7 + i] = (struct CMUnitTest){rows[i].name, check_row, .initial_state = &rows[i]};
    return cmocka_run_group_tests(tests, load_rules, free_rules);
}
