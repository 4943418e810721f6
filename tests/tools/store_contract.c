/* Runs the in-memory store and a real Redis through the same cases. Each case has its own prefix.
 *   store_contract REDIS-URL */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/store/memory.h"
#include "sensor/store/redis.h"
#include "tests/unit/unit.h"

#define NOW (1800000000 * SECOND)
#define LOOKBACK (14 * DAY)
#define OK(call) assert_int_equal(call, STORE_OK)
enum { MEMORY = 64 << 20, RANDOM_STEPS = 2000 };

static struct config *config;
static struct arena arena;
static struct store *store;

static struct store *new_redis(void) {
    struct error error;
    struct store *made = redis_store_new(config, &error);
    assert_non_null(made);
    const char **names;
    size_t count;
    OK(made->ops->due(made, "h:", NOW, 1, &arena, &names, &count)); /* sets its time */
    return made;
}

static int use_memory(void **state) {
    (void)state;
    store = memory_store_new(MEMORY, LOOKBACK);
    return 0;
}

static int use_redis(void **state) {
    (void)state;
    static unsigned cases;
    config->redis.prefix = arena_printf(&config->arena, "case-%u", cases++);
    store = new_redis();
    return 0;
}

static int release(void **state) {
    (void)state;
    store->ops->free(store);
    arena_free(&arena);
    return 0;
}

static struct store_entry entry(const char *partition, uint64_t id, uint64_t revision,
                                const char *text, nanos due) {
    return (struct store_entry){partition, id, revision, cursor_of(text, strlen(text)), due, false};
}

static void append(struct store_entry one) {
    OK(store->ops->append(store, (struct store_entries){&one, 1}));
}

static struct store_partition load(struct store *from, const char *name) {
    struct store_partition partition;
    OK(from->ops->load(from, name, &arena, &partition));
    return partition;
}

static void commit_to(struct store *to, struct store_commit change) {
    change.partition = change.partition ?: "h:a";
    change.next_due = change.next_due ?: TIME_NEVER;
    enum store_status status = STORE_CONFLICT;
    for (int attempt = 0; attempt < 2 && status == STORE_CONFLICT;
         attempt++) { /* of a stale copy */
        change.version = load(to, change.partition).version;
        status = to->ops->commit(to, &change);
    }
    OK(status);
}

static int by_id(const void *left, const void *right) {
    return ORDER(((const struct store_entry *)left)->id, ((const struct store_entry *)right)->id);
}

/* "ID/REVISION=BYTES " for each. */
static const char *spell(struct store_entries entries) {
    const char *text = "";
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, by_id);
    for (const struct store_entry *item = entries.items; entries.count--; item++)
        text = arena_printf(&arena, "%s%ju/%ju=%.*s ", text, (uintmax_t)item->id,
                            (uintmax_t)item->revision, (int)item->bytes.left,
                            (const char *)item->bytes.at);
    return text;
}

static const char *due(struct store *from, const char *prefix, nanos now, size_t limit) {
    const char **names, *text = "";
    size_t count;
    OK(from->ops->due(from, prefix, now, limit, &arena, &names, &count));
    for (size_t i = 0; i < count; i++)
        text = arena_printf(&arena, "%s%s ", text, names[i]);
    return text;
}

struct receiver {
    const char *ids;
    size_t room;
    bool syncs;
};

static bool receive(void *context, json_t *record) {
    struct receiver *receiver = context;
    if (!receiver->room)
        return false;
    receiver->room--;
    receiver->ids = arena_printf(&arena, "%s%s ", receiver->ids, record_text(record, "id"));
    return true;
}

static bool synced(void *receiver) {
    return ((struct receiver *)receiver)->syncs;
}

static const char *drain(size_t room, bool syncs) {
    struct receiver receiver = {"", room, syncs};
    OK(store->ops->drain(store, receive, synced, &receiver));
    return receiver.ids;
}

static const char *documents(const char *type) {
    struct receiver receiver = {"", SIZE_MAX, true};
    OK(store->ops->documents(store, type, receive, &receiver));
    return receiver.ids;
}

static void put_document(const char *type, const char *id, const char *content) {
    json_t *record = content ? json_pack("{s:s}", "id", content) : NULL;
    commit_to(store, (struct store_commit){.documents = &(struct store_document){type, id, record},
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

static void only_a_higher_revision_replaces(void **state) {
    (void)state;
    append(entry("h:a", 1, 5, "first", NOW));
    uint64_t version = load(store, "h:a").version;
    append(entry("h:a", 1, 5, "repeat", NOW));
    append(entry("h:a", 1, 4, "older", NOW));
    assert_string_equal(spell(load(store, "h:a").entries), "1/5=first ");
    assert_int_equal(load(store, "h:a").version, version);
    append(entry("h:a", 1, 6, "newer", NOW));
    assert_string_equal(spell(load(store, "h:a").entries), "1/6=newer ");
    assert_int_not_equal(load(store, "h:a").version, version);
}

static void extreme_numbers_and_any_bytes_survive(void **state) {
    (void)state;
    const char *name = "h:\xff *{x}\r\n";
    struct store_entry odd = {name,    UINT64_MAX, (1ULL << 53) - 2, cursor_of("\0\r\n\xff", 4),
                              NOW + 1, false};
    append(odd);
    odd.revision++;
    append(odd);
    assert_string_equal(due(store, "h:", NOW, 9), "");
    assert_string_equal(due(store, "h:", NOW + 1, 9), arena_printf(&arena, "%s ", name));
    struct store_entry kept = *load(store, name).entries.items;
    assert_true(kept.id == odd.id && kept.revision == odd.revision && kept.bytes.left == 4);
    assert_memory_equal(kept.bytes.at, odd.bytes.at, 4);
}

static void due_partitions_come_earliest_first_until_committed(void **state) {
    (void)state;
    append(entry("h:a", 1, 1, "", NOW + 3));
    append(entry("h:b", 1, 1, "", NOW + 2));
    append(entry("h:b", 2, 1, "", NOW + 9));
    append(entry("h:c", 1, 1, "", TIME_NEVER));
    append(entry("a:d", 1, 1, "", NOW));
    assert_string_equal(due(store, "h:", NOW + 3, 1), "h:b ");
    assert_string_equal(due(store, "h:", NOW + 3, 9), "h:b h:a ");
    commit_to(store, (struct store_commit){.partition = "h:b", .next_due = NOW + 5});
    commit_to(store, (struct store_commit){.partition = "h:a"});
    assert_string_equal(due(store, "h:", NOW + 4, 9), "");
    assert_string_equal(due(store, "h:", TIME_NEVER - 1, 9), "h:b ");
}

static void a_stale_commit_changes_nothing(void **state) {
    (void)state;
    append(entry("h:a", 1, 1, "x", NOW));
    json_t *messages = json_pack("[{s:s}]", "id", "alert");
    struct store_commit stale = {.partition = "h:a",
                                 .version = load(store, "h:a").version,
                                 .next_due = TIME_NEVER,
                                 .removals = &(uint64_t){1},
                                 .removal_count = 1,
                                 .messages = messages};
    append(entry("h:a", 2, 1, "y", NOW));
    assert_int_equal(store->ops->commit(store, &stale), STORE_CONFLICT);
    assert_string_equal(spell(load(store, "h:a").entries), "1/1=x 2/1=y ");
    assert_string_equal(due(store, "h:", NOW, 9), "h:a ");
    assert_string_equal(drain(9, true), "");
    json_decref(messages);
}

static void a_stale_commit_postpones_nothing(void **state) {
    (void)state;
    append(entry("h:a", 1, 1, "x", NOW));
    assert_string_equal(due(store, "h:", NOW, 9), "h:a ");
    struct store_commit stale = {
        .partition = "h:a", .version = load(store, "h:a").version, .next_due = TIME_NEVER};
    append(entry("h:a", 2, 1, "y", NOW));
    assert_int_not_equal(store->ops->commit(store, &stale), STORE_UNAVAILABLE);
    assert_string_equal(due(store, "h:", NOW, 9), "h:a ");
}

static void a_commit_forces_its_own_entries_and_offers_others(void **state) {
    (void)state;
    append(entry("h:a", 1, 9, "old", NOW));
    append(entry("h:b", 1, 9, "old", TIME_NEVER));
    struct store_entry puts[] = {entry("h:a", 1, 1, "new", NOW), entry("h:b", 1, 1, "new", NOW),
                                 entry("h:c", 1, 1, "new", NOW)};
    commit_to(store, (struct store_commit){.puts = {puts, COUNT(puts)}});
    assert_string_equal(spell(load(store, "h:a").entries), "1/1=new ");
    assert_string_equal(spell(load(store, "h:b").entries), "1/9=old ");
    assert_string_equal(due(store, "h:", NOW, 9), "h:c ");
}

static void an_emptied_partition_ceases_to_exist(void **state) {
    (void)state;
    append(entry("h:a", 1, 1, "x", NOW));
    append(entry("h:a", 2, 1, "y", NOW));
    commit_to(store, (struct store_commit){.next_due = NOW,
                                           .removals = &(uint64_t){1},
                                           .removal_count = 1,
                                           .archivals = &(uint64_t){2},
                                           .archival_count = 1});
    assert_int_equal(load(store, "h:a").version, 0);
    assert_string_equal(due(store, "h:", NOW, 9), "");
}

static void a_large_write_is_whole(void **state) {
    (void)state;
    enum { MANY = 9001 };
    struct store_entries entries = {arena_alloc(&arena, MANY * sizeof *entries.items), MANY};
    uint64_t *ids = arena_alloc(&arena, MANY * sizeof *ids);
    for (uint64_t i = 0; i < MANY; i++)
        entries.items[i] = entry("h:a", ids[i] = i, 1, "x", NOW);
    OK(store->ops->append(store, entries));
    assert_int_equal(load(store, "h:a").entries.count, MANY);
    commit_to(store, (struct store_commit){.archivals = ids + 1, .archival_count = MANY - 1});
    assert_string_equal(spell(load(store, "h:a").entries), "0/1=x ");
}

static void announced_entries_are_news_once(void **state) {
    (void)state;
    struct store_entry announced = entry("h:a", 1, 1, "told", NOW);
    announced.announce = true;
    append(announced);
    append(announced);
    append(entry("h:a", 2, 1, "untold", NOW));
    struct store_entries news;
    OK(store->ops->news(store, &arena, &news));
    assert_string_equal(spell(news), "1/1=told ");
    assert_string_equal(news.items->partition, "h:a");
    OK(store->ops->news(store, &arena, &news));
    assert_int_equal(news.count, 0);
}

static void messages_stay_until_they_are_safe(void **state) {
    (void)state;
    json_t *messages = json_pack("[{s:s}, {s:s}, {s:s}]", "id", "1", "id", "2", "id", "3");
    commit_to(store, (struct store_commit){.messages = messages});
    assert_string_equal(drain(9, false), "1 2 3 ");
    assert_string_equal(drain(1, true), "1 ");
    assert_string_equal(drain(9, true), "2 3 ");
    assert_string_equal(drain(9, true), "");
    json_decref(messages);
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

static struct store_entry random_entry(uint64_t *seed, const char *const *names, size_t count) {
    const char *name = names[random_below(seed, count)];
    const char *text = arena_printf(&arena, "%zu", random_below(seed, 1000));
    uint64_t id = random_below(seed, 4), revision = 1 + random_below(seed, 8);
    return entry(name, id, revision, text, NOW + (nanos)random_below(seed, 50));
}

/* Each has a cache, and must notice the other's writes. */
static void two_processes_on_redis_act_as_one_memory(void **state) {
    (void)state;
    static const char *const names[] = {"h:a", "h:b", "h:c", "a:d"};
    struct store *model = memory_store_new(MEMORY, LOOKBACK), *processes[] = {store, new_redis()};
    uint64_t seed = 1;
    for (int step = 0; step < RANDOM_STEPS; step++) {
        struct store *both[] = {model, processes[random_below(&seed, 2)]};
        struct store_entry put = random_entry(&seed, names, COUNT(names));
        struct store_entry own = random_entry(&seed, names, COUNT(names));
        uint64_t removals[] = {random_below(&seed, 4), random_below(&seed, 4)};
        bool commits = random_below(&seed, 2);
        struct store_commit change = {.partition = own.partition,
                                      .next_due = own.due,
                                      .puts = {&put, random_below(&seed, 2)},
                                      .removals = removals,
                                      .removal_count = COUNT(removals)};
        for (size_t i = 0; i < COUNT(both); i++)
            if (commits)
                commit_to(both[i], change);
            else
                OK(both[i]->ops->append(both[i], (struct store_entries){&put, 1}));
        struct store *reader = processes[random_below(&seed, 2)];
        due(reader, "h:", put.due, 9); /* another's write shows by the second call */
        assert_string_equal(due(reader, "h:", put.due, 9), due(model, "h:", put.due, 9));
        assert_string_equal(spell(load(reader, own.partition).entries),
                            spell(load(model, own.partition).entries));
    }
    model->ops->free(model);
    processes[1]->ops->free(processes[1]);
}

#define IN_BOTH(test)                                                                              \
    {"memory: " #test, test, use_memory, release, NULL}, {                                         \
        "redis: " #test, test, use_redis, release, NULL                                            \
    }

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        IN_BOTH(only_a_higher_revision_replaces),
        IN_BOTH(extreme_numbers_and_any_bytes_survive),
        IN_BOTH(due_partitions_come_earliest_first_until_committed),
        IN_BOTH(a_stale_commit_changes_nothing),
        IN_BOTH(a_stale_commit_postpones_nothing),
        IN_BOTH(a_commit_forces_its_own_entries_and_offers_others),
        IN_BOTH(an_emptied_partition_ceases_to_exist),
        IN_BOTH(a_large_write_is_whole),
        IN_BOTH(announced_entries_are_news_once),
        IN_BOTH(messages_stay_until_they_are_safe),
        IN_BOTH(documents_are_replaced_and_deleted),
        IN_BOTH(prevalence_counts_the_hosts_so_far),
        IN_BOTH(documents_and_sightings_last_for_the_lookback),
        cmocka_unit_test_setup_teardown(two_processes_on_redis_act_as_one_memory, use_redis,
                                        release),
    };
    struct error error = {"usage: store_contract REDIS-URL"};
    config = argc == 2 ? config_load(NULL, (struct text_list){0}, &error) : NULL;
    if (!config) {
        log_line("%s", error.text);
        return EXIT_FAILURE;
    }
    signal(SIGPIPE, SIG_IGN);
    config->redis.url = argv[1];
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    config_free(config);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
