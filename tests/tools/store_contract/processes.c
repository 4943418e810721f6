/* Two processes on one store. */
#include <poll.h>

#include "tests/tools/store_contract/rig.h"

static void a_new_process_hears_the_news_of_max_lateness(void **state) {
    (void)state;
    for (uint64_t id = 1; id <= 2; id++) {
        due(store, "h:", NOW + ((nanos)id - 2) * 2 * config->limits.max_lateness, 1);
        struct store_entry announced = entry("h:a", id, 1, "told", NOW);
        announced.announce = true;
        append(announced);
    }
    struct store *successor = open_another();
    struct store_entries news;
    OK(successor->ops->news(successor, &arena, &news));
    assert_string_equal(spell(news), "2/1=told ");
    successor->ops->free(successor);
}

static struct store_entry random_entry(uint64_t *seed, const char *const *names, size_t count) {
    const char *name = names[random_below(seed, count)];
    const char *text = arena_printf(&arena, "%zu", random_below(seed, 1000));
    uint64_t id = random_below(seed, 4), revision = 1 + random_below(seed, 8);
    return entry(name, id, revision, text, NOW + (nanos)random_below(seed, 50));
}

/* Each has a cache, and must notice the other's writes. */
static void two_processes_act_as_one_memory(void **state) {
    (void)state;
    static const char *const names[] = {"h:a", "h:b", "h:c", "a:d"};
    struct store *model = memory_store_new(LOOKBACK), *processes[] = {store, open_another()};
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

static void sharing_processes_list_different_partitions(void **state) {
    (void)state;
    struct store *other = open_another();
    redis_store_share_work(store);
    redis_store_share_work(other);
    append(entry("h:a", 1, 1, "a", NOW));
    append(entry("h:b", 1, 1, "b", NOW + 1));
    struct store_entry third = entry("h:c", 1, 1, "c", NOW + 2);
    OK(other->ops->append(other, (struct store_entries){&third, 1}));
    OK(store->ops->check(store)); /* it learns that it has company */
    const char *first = due(store, "h:", NOW + 9, 2), *second = due(other, "h:", NOW + 9, 9);
    assert_non_null(strstr(first, "h:b"));
    assert_non_null(strstr(second, "h:c"));
    assert_null(strstr(second, "h:a"));
    while (!strstr(due(other, "h:", NOW + 9, 9), "h:a")) /* as if the first had died */
        poll(NULL, 0, 50);
    other->ops->free(other);
}

int test_processes(void) {
    const struct CMUnitTest tests[] = {
        IN_SHARED(a_new_process_hears_the_news_of_max_lateness),
        IN_SHARED(two_processes_act_as_one_memory),
        IN(redis, sharing_processes_list_different_partitions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
