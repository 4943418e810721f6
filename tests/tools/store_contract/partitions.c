/* Entries, commits, blocks, news and the outbox. */
#include "tests/tools/store_contract/rig.h"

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
    commit_to(store, (struct store_commit){
                         .next_due = NOW, .removals = (uint64_t[]){1, 2}, .removal_count = 2});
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
    commit_to(store, (struct store_commit){.removals = ids + 1, .removal_count = MANY - 1});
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

static void collect_entry(void *list, const struct store_entry *given) {
    struct store_entries *all = list;
    struct store_entry copy = *given;
    copy.bytes.at = arena_copy(&arena, given->bytes.at, given->bytes.left);
    ARENA_PUSH(&arena, all->items, all->count, copy);
}

static void all_entries_can_be_listed_and_redis_adds_its_archive(void **state) {
    (void)state;
    append(entry("h:a", 1, 1, "x", NOW));
    append(entry("a:b", 2, 1, "y", NOW));
    struct store_entry old = entry("h:a", 3, 1, "z", NOW);
    commit_to(store, (struct store_commit){.archive = {&old, 1}});
    assert_string_equal(spell(load(store, "h:a").entries), "1/1=x ");
    struct store_entries all = {0};
    OK(store->ops->entries(store, collect_entry, &all));
    assert_string_equal(spell(all),
                        text_equal(store->name, "Redis") ? "1/1=x 2/1=y 3/1=z " : "1/1=x 2/1=y ");
}

static const char *block(uint64_t id) {
    struct cursor bytes;
    OK(store->ops->load_block(store, "h:a", id, &arena, &bytes));
    return arena_text(&arena, bytes.left ? (const char *)bytes.at : "", bytes.left);
}

static void blocks_are_loaded_only_by_id_and_go_with_their_partition(void **state) {
    (void)state;
    struct store_entry first = entry("h:a", 1, 1, "x", NOW);
    struct store_block blocks[] = {{1, cursor_of("one", 3)}, {UINT64_MAX, cursor_of("two", 3)}};
    commit_to(store,
              (struct store_commit){.puts = {&first, 1}, .blocks = blocks, .block_count = 2});
    assert_string_equal(spell(load(store, "h:a").entries), "1/1=x ");
    assert_string_equal(block(1), "one");
    commit_to(store,
              (struct store_commit){.blocks = &(struct store_block){.id = 1}, .block_count = 1});
    assert_string_equal(block(1), "");
    assert_string_equal(block(UINT64_MAX), "two");
    commit_to(store, (struct store_commit){.removals = &first.id, .removal_count = 1});
    append(first);
    assert_string_equal(block(UINT64_MAX), "");
}

int test_partitions(void) {
    const struct CMUnitTest tests[] = {
        IN_ALL(only_a_higher_revision_replaces),
        IN_ALL(extreme_numbers_and_any_bytes_survive),
        IN_ALL(due_partitions_come_earliest_first_until_committed),
        IN_ALL(a_stale_commit_changes_nothing),
        IN_ALL(a_stale_commit_postpones_nothing),
        IN_ALL(a_commit_forces_its_own_entries_and_offers_others),
        IN_ALL(an_emptied_partition_ceases_to_exist),
        IN_ALL(a_large_write_is_whole),
        IN_ALL(announced_entries_are_news_once),
        IN_ALL(messages_stay_until_they_are_safe),
        IN_ALL(all_entries_can_be_listed_and_redis_adds_its_archive),
        IN_ALL(blocks_are_loaded_only_by_id_and_go_with_their_partition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
