/* Facts and saved process trees outlive a release. The files in tests/unit/stored were written by
 * the first release of each format: add new ones, and never change these. */
#include <stdio.h>

#include "parsers/base/text.h"
#include "sensor/engine/correlate/notes.h"
#include "sensor/engine/engine.h"
#include "sensor/facts/fact.h"
#include "sensor/facts/stored.h"
#include "sensor/store/memory.h"
#include "tests/unit/unit.h"

#define START (1791190800 * SECOND)

static const struct fact every_field = {
    .kind = FACT_LOOP,
    .flags = FACT_EDITOR | FACT_ANSWERED | FACT_ON_FILE,
    .cited = {START, "span.pcap", 7},
    .sensor = "sensor",
    .tool = "osquery",
    .known_at = START + 1,
    .until = START + 2,
    .received = START + 3,
    .host = {"falco", "dev-01", "id-1"},
    .root = {"codex", 100, START + 4},
    .process = {101, "sh", "sh -c ls", "/w", "root", "ana", "100 codex\n101 sh\n"},
    .container = {"0123456789ab", "box", "debian", "pod", "space"},
    .asset = "asset",
    .sandbox = "eval",
    .net = {TRANSPORT_TCP,
            {{{1, 2}}, 50000},
            {{{3, 4}}, 443},
            START + 5,
            PROTOCOL_QUIC,
            "a.example",
            "custom",
            "ja4",
            11,
            12},
    .loop = {START + 6, 13, 14, 15, 16, "1 2 "},
    .tie = TIE_SOCKET,
    .tie_cited = {START + 7, "feed", 17},
    .folded = {18, 19, 20, START + 8, 1}};

static struct cursor read_stored(const char *path) {
    static uint8_t bytes[4096];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return cursor_of(bytes, size);
}

static void assert_has_every_field(struct cursor bytes) {
    struct fact fact;
    struct buffer expected = {0}, found = {0};
    assert_int_equal(fact_decode(bytes, &fact), PARSE_OK);
    fact_encode(&every_field, &expected);
    fact_encode(&fact, &found);
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.data, expected.data, expected.size);
    assert_string_equal(fact.process.ancestry, every_field.process.ancestry);
    assert_string_equal(fact.loop.uploads, "1 2 ");
    buffer_free(&expected);
    buffer_free(&found);
}

static void a_fact_of_format_1_opens_whole(void **state) {
    (void)state;
    assert_has_every_field(read_stored("tests/unit/stored/fact-1"));
}

/* The sample has every field of the format set, so each kind must find its own among them. */
static struct cursor sample_as(unsigned kind) {
    struct cursor bytes = read_stored("tests/unit/stored/fact-1");
    ((uint8_t *)bytes.at)[2] = (uint8_t)kind;
    return bytes;
}

static struct fact fact_as(enum fact_kind kind) {
    struct fact fact;
    assert_int_equal(fact_decode(sample_as(kind), &fact), PARSE_OK);
    return fact;
}

static void each_kind_of_format_1_finds_its_own_fields(void **state) {
    (void)state;
    struct fact_action action = fact_as(FACT_ACTION).action;
    assert_int_equal(action.signal, SIGNAL_FREEZE);
    assert_string_equal(action.rule, "rule");
    assert_string_equal(action.what, "what");
    assert_string_equal(action.target, "");
    assert_string_equal(fact_as(FACT_STATEMENT).statement.verb, "what");
    assert_string_equal(fact_as(FACT_STATEMENT).statement.table, "");
    assert_string_equal(fact_as(FACT_VOID).withdrawal.moved_to, "");
    assert_string_equal(fact_as(FACT_INVENTORY).inventory.name, "");
    assert_int_equal(fact_as(FACT_COVERAGE).coverage.of, COVERS_WIRE);
    struct route_note route;
    assert_int_equal(route_note_decode(sample_as(NOTE_ROUTE), &route), PARSE_OK);
    assert_string_equal(route.host.id, "id-1");
    assert_int_equal(route.tie_cited.record, 17);
    assert_int_equal(route.digest, UINT64_MAX);
    struct ledger_note ledger;
    assert_int_equal(ledger_note_decode(sample_as(NOTE_LEDGER), &ledger), PARSE_OK);
    assert_string_equal(ledger.state, "what");
    assert_int_equal(ledger.written, START + 3);
}

static void a_signal_from_a_rule_file_is_stored_by_name(void **state) {
    (void)state;
    struct fact fact = {.kind = FACT_ACTION, .action.signal = signal_register("mining")}, read;
    struct buffer bytes = {0};
    fact_encode(&fact, &bytes);
    memcpy(memmem(bytes.data, bytes.size, "mining", 6), "dining", 6);
    assert_int_equal(fact_decode(cursor_of(bytes.data, bytes.size), &read), PARSE_OK);
    assert_string_equal(signal_name(read.action.signal), "dining");
    buffer_free(&bytes);
}

static void a_later_releases_fields_are_passed_over_and_its_formats_left_alone(void **state) {
    (void)state;
    struct buffer bytes = {0};
    fact_encode(&every_field, &bytes);
    buffer_pack_number(&bytes, 1000);
    buffer_pack_number(&bytes, 5);
    buffer_pack_number(&bytes, 1003);
    buffer_pack_text(&bytes, "new");
    assert_has_every_field(cursor_of(bytes.data, bytes.size));
    assert_int_equal(fact_decode(cursor_of(bytes.data, bytes.size - 1), &(struct fact){0}),
                     PARSE_BAD);
    bytes.data[0] = STORED_FORMAT + 1;
    assert_int_equal(fact_decode(cursor_of(bytes.data, bytes.size), &(struct fact){0}),
                     PARSE_OTHER);
    buffer_free(&bytes);
}

struct bench {
    struct engine_setup setup;
    struct engine *engine;
    json_t *sessions;
};

static int set_up(void **state) {
    static struct bench bench;
    struct error error;
    struct config *config = config_load(NULL, (struct text_list){0}, &error);
    bench.setup = (struct engine_setup){config, rules_load(config, (struct text_list){0}, &error),
                                        memory_store_new(DAY), .live = true};
    bench.engine = engine_new(&bench.setup, START);
    bench.sessions = json_array();
    *state = &bench;
    return 0;
}

static int tear_down(void **state) {
    struct bench *bench = *state;
    engine_free(bench->engine);
    bench->setup.store->ops->free(bench->setup.store);
    rules_free((struct rules *)bench->setup.rules);
    config_free((struct config *)bench->setup.config);
    json_decref(bench->sessions);
    return 0;
}

static void start(struct bench *bench, uint32_t pid, uint32_t parent, const char *name,
                  const char *line) {
    nanos time = START + pid * SECOND;
    engine_event(bench->engine, &(struct event){.kind = EVENT_PROCESS_START,
                                                .time = time,
                                                .tool = "osquery",
                                                .source = "feed",
                                                .host.name = "dev-01",
                                                .process = {pid, parent, .start = time,
                                                            .name = name, .command_line = line}});
    assert_int_equal(engine_advance(bench->engine, time), STORE_OK);
}

static bool collect(void *sessions, json_t *record) {
    return json_array_append(sessions, record) == 0;
}

static void assert_grandchild_joins_the_agent(struct bench *bench, struct cursor saved) {
    struct error error;
    assert_true(engine_restore(bench->engine, saved, &error));
    start(bench, 30, 20, "pytest", "pytest");
    bench->setup.store->ops->documents(bench->setup.store, "session", "", collect, bench->sessions);
    assert_int_equal(json_array_size(bench->sessions), 1);
    const json_t *session = json_array_get(bench->sessions, 0);
    assert_string_equal(record_text(session, "agent"), "codex");
    assert_string_equal(record_text(session, "id"), "fa6eb2bbe80fed96e3c1");
    assert_true(record_lists(session, "signals", "validation"));
}

static void a_restarted_engine_knows_the_agents_tree_and_saved_no_command_line(void **state) {
    struct bench *bench = *state;
    start(bench, 10, 1, "node", "node /usr/lib/node_modules/@openai/codex/bin/codex.js hunter2");
    start(bench, 20, 10, "bash", "bash");
    struct buffer saved = {0};
    engine_save(bench->engine, &saved);
    assert_null(memmem(saved.data, saved.size, "hunter2", strlen("hunter2")));
    engine_free(bench->engine);
    bench->engine = engine_new(&bench->setup, START);
    assert_grandchild_joins_the_agent(bench, cursor_of(saved.data, saved.size));
    buffer_free(&saved);
}

static void trees_of_format_1_open_whole(void **state) {
    assert_grandchild_joins_the_agent(*state, read_stored("tests/unit/stored/trees-1"));
}

static void damaged_and_later_trees_are_refused_with_the_cause(void **state) {
    struct bench *bench = *state;
    struct error error;
    struct cursor saved = read_stored("tests/unit/stored/trees-1");
    assert_false(engine_restore(bench->engine, cursor_of(saved.at, saved.left - 1), &error));
    assert_non_null(strstr(error.text, "damaged"));
    assert_false(engine_restore(bench->engine, cursor_of("\2", 1), &error));
    assert_non_null(strstr(error.text, "later release"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fact_of_format_1_opens_whole),
        cmocka_unit_test(each_kind_of_format_1_finds_its_own_fields),
        cmocka_unit_test(a_signal_from_a_rule_file_is_stored_by_name),
        cmocka_unit_test(a_later_releases_fields_are_passed_over_and_its_formats_left_alone),
        cmocka_unit_test_setup_teardown(
            a_restarted_engine_knows_the_agents_tree_and_saved_no_command_line, set_up, tear_down),
        cmocka_unit_test_setup_teardown(trees_of_format_1_open_whole, set_up, tear_down),
        cmocka_unit_test_setup_teardown(damaged_and_later_trees_are_refused_with_the_cause, set_up,
                                        tear_down)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
