/* Documents, sightings and decisions. */
#include "tests/tools/store_contract/rig.h"

static const char *documents(const char *type) {
    struct receiver receiver = {"", SIZE_MAX, true};
    OK(store->ops->documents(store, type, "", receive, &receiver));
    return receiver.ids;
}

static void put_document(const char *type, const char *id, const char *content) {
    json_t *record = content ? json_pack("{s:s}", "id", content) : NULL;
    commit_to(store,
              (struct store_commit){.documents = &(struct store_document){type, id, record, 0},
                                    .document_count = 1});
    json_decref(record);
}

static void sight(const char *host, nanos first, nanos last) {
    commit_to(store, (struct store_commit){.sightings =
                                               &(struct store_sighting){"agent", host, first, last},
                                           .sighting_count = 1});
}

static void assert_prevalence(const char *host, nanos at, uint64_t hosts, nanos first_seen) {
    struct prevalence found;
    OK(store->ops->prevalence(store, "agent", host, at, &found));
    assert_int_equal(found.hosts, hosts);
    assert_int_equal(found.first_seen, first_seen);
}

static void documents_are_replaced_and_deleted(void **state) {
    (void)state;
    put_document("session", "1", "old");
    put_document("session", "1", "new");
    put_document("inventory", "1", "other");
    assert_string_equal(documents("session"), "new ");
    put_document("session", "1", NULL);
    assert_string_equal(documents("session"), "");
    assert_string_equal(documents("inventory"), "other ");
}

static void prevalence_counts_the_hosts_so_far(void **state) {
    (void)state;
    assert_prevalence("a", NOW, 1, NOW);
    sight("a", NOW + HOUR, NOW + HOUR);
    sight("a", NOW, NOW);
    sight("b", NOW + DAY, NOW + DAY);
    assert_prevalence("a", NOW + HOUR, 1, NOW);
    assert_prevalence("b", NOW + HOUR, 2, NOW);
    assert_prevalence("b", NOW + DAY, 2, NOW);
    assert_prevalence("c", NOW + DAY, 3, NOW);
}

static void documents_and_sightings_last_for_the_lookback(void **state) {
    (void)state;
    due(store, "h:", NOW, 1);
    put_document("session", "1", "early");
    sight("gone", NOW, NOW);
    sight("stays", NOW + HOUR, NOW + 2 * DAY);
    due(store, "h:", NOW + 2 * DAY, 1);
    put_document("session", "2", "late");
    assert_string_equal(documents("session"), "early late ");
    due(store, "h:", NOW + LOOKBACK + DAY, 1);
    append(entry("h:a", 1, 1, "Redis tidies at a write", NOW));
    assert_string_equal(documents("session"), "late ");
    assert_prevalence("stays", NOW + LOOKBACK, 1, NOW + HOUR);
}

static void put_lasting(const char *type, const char *id, nanos lifetime) {
    json_t *record = json_pack("{s:s}", "id", id);
    decide(store, (struct store_decision){.documents =
                                              &(struct store_document){type, id, record, lifetime},
                                          .document_count = 1});
    json_decref(record);
}

static void pass_time(nanos until) {
    due(store, "h:", until, 1);
    append(entry("h:z", (uint64_t)until, 1, "Redis tidies at a write", TIME_NEVER));
}

static void a_document_may_outlive_the_lookback(void **state) {
    (void)state;
    pass_time(NOW);
    put_lasting("usage", "long", 400 * DAY);
    put_lasting("usage", "usual", 0);
    pass_time(NOW + 399 * DAY);
    assert_string_equal(documents("usage"), "long ");
    pass_time(NOW + 401 * DAY);
    assert_string_equal(documents("usage"), "");
}

static void documents_are_found_by_id_or_its_start(void **state) {
    (void)state;
    enum { MANY = 450 }; /* over two pages */
    for (int i = 0; i < MANY; i++)
        put_lasting("session", arena_printf(&arena, "%03d", i), 0);
    put_lasting("session", "*x", 0);
    assert_int_equal(strlen(documents("session")), MANY * strlen("000 ") + strlen("*x "));
    struct receiver receiver = {"", SIZE_MAX, true};
    OK(store->ops->documents(store, "session", "*", receive, &receiver));
    OK(store->ops->documents(store, "session", "123", receive, &receiver));
    assert_string_equal(receiver.ids, "*x 123 ");
    json_t *found;
    OK(store->ops->document(store, "session", "123", &found));
    assert_string_equal(record_text(found, "id"), "123");
    json_decref(found);
    OK(store->ops->document(store, "session", "12", &found));
    assert_null(found);
}

static void note_change(void *text, const char *type, const char *id, json_t *record) {
    *(const char **)text = arena_printf(&arena, "%s%s/%s=%s ", *(const char **)text, type, id,
                                        record_text(record, "id") ?: "gone");
}

static const char *changes(struct store *from, uint64_t *cursor) {
    const char *text = "";
    enum store_status status = from->ops->changes(from, cursor, note_change, &text);
    assert_int_not_equal(status, STORE_UNAVAILABLE);
    return status == STORE_OK ? text : "start again";
}

static void a_reader_never_misses_a_change(void **state) {
    (void)state;
    uint64_t cursor = 0;
    assert_string_equal(changes(store, &cursor), "start again");
    assert_string_equal(changes(store, &cursor), "");
    put_document("session", "1", "new");
    assert_string_not_equal(changes(store, &cursor), "");
    assert_string_equal(changes(store, &cursor), "");
    cursor += 1000;
    assert_string_equal(changes(store, &cursor), "start again");
}

static void another_process_reads_only_what_changed(void **state) {
    (void)state;
    struct store *reader = open_another();
    uint64_t cursor = 0;
    put_document("session", "1", "old");
    put_document("session", "2", "old");
    put_lasting("usage", "a:b", 400 * DAY);
    changes(reader, &cursor);
    put_document("session", "2", NULL);
    put_document("session", "3", "first");
    put_document("session", "3", "second");
    put_lasting("usage", "a:b", 400 * DAY);
    assert_string_equal(changes(reader, &cursor), "session/2=gone session/3=second usage/a:b=a:b ");
    pass_time(NOW + LOOKBACK + DAY);
    assert_string_equal(changes(reader, &cursor), "session/1=gone session/3=gone ");
    reader->ops->free(reader);
}

static void a_decision_approves_wakes_and_posts(void **state) {
    (void)state;
    append(entry("h:a", 1, 1, "x", TIME_NEVER));
    uint64_t version = load(store, "h:a").version;
    json_t *approval = json_pack("{s:s}", "agent", "codex"), *tickets = json_array(), *found;
    json_t *messages = json_pack("[{s:s}, {s:s}]", "id", "1", "id", "2");
    struct store_decision decision = {.approval_id = "a1",
                                      .approval = approval,
                                      .messages = messages,
                                      .wake = {(const char *[]){"h:a", "h:missing"}, 2}};
    OK(store->ops->decide(store, &decision, tickets));
    assert_string_equal(due(store, "h:", NOW + SECOND, 9), "h:a ");
    assert_int_not_equal(load(store, "h:a").version, version);
    OK(store->ops->approvals(store, &found));
    assert_true(json_array_size(found) == 1 && json_equal(json_array_get(found, 0), approval));
    json_decref(found);
    OK(store->ops->approvals(store, &found));
    assert_null(found);

    const char *ticket = json_string_value(json_array_get(tickets, 0));
    OK(store->ops->peek(store, ticket, &found));
    assert_string_equal(record_text(found, "id"), "1");
    json_decref(found);
    OK(store->ops->withdraw(store, ticket));
    OK(store->ops->peek(store, ticket, &found));
    assert_null(found);
    assert_string_equal(drain(9, true), "2 ");

    decide(store, (struct store_decision){.approval_id = "a1"});
    OK(store->ops->approvals(store, &found));
    assert_true(found && !json_array_size(found));
    json_decref(found);
    json_decref(approval);
    json_decref(tickets);
    json_decref(messages);
}

int test_documents(void) {
    const struct CMUnitTest tests[] = {
        IN_ALL(documents_are_replaced_and_deleted),
        IN_ALL(prevalence_counts_the_hosts_so_far),
        IN_ALL(documents_and_sightings_last_for_the_lookback),
        IN_ALL(a_document_may_outlive_the_lookback),
        IN_ALL(documents_are_found_by_id_or_its_start),
        IN_ALL(a_reader_never_misses_a_change),
        IN_ALL(a_decision_approves_wakes_and_posts),
        IN_SHARED(another_process_reads_only_what_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
