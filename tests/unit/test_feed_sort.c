/* The external sort, and the order of events that share a time. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sensor/endpoint/feeds/sorted.h"
#include "sensor/endpoint/feeds/sorter.h"
#include "tests/unit/unit.h"

static void check_sort(size_t memory, uint64_t count) {
    char folder[] = "/tmp/agenttap-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    struct sorter *sorter = sorter_new(folder, memory);
    uint64_t seed = memory;
    for (uint64_t number = 0; number < count; number++) {
        struct sort_key key = {(nanos)random_below(&seed, 50), (uint32_t)random_below(&seed, 3)};
        uint64_t item[8] = {(uint64_t)key.time * 3 + key.rank, number};
        sorter_add(sorter, key, cursor_of(item, 16 + number % 48));
    }
    sorter_finish(sorter);
    assert_int_equal(rmdir(folder), 0); /* the runs have no names */
    uint64_t previous[2] = {0}, item[2], taken = 0;
    for (struct sort_key key; sorter_peek(sorter, &key); taken++) {
        struct cursor bytes = sorter_take(sorter);
        memcpy(item, bytes.at, sizeof item);
        assert_int_equal(bytes.left, 16 + item[1] % 48);
        assert_int_equal(item[0], (uint64_t)key.time * 3 + key.rank);
        assert_true(!taken || item[0] > previous[0] ||
                    (item[0] == previous[0] && item[1] > previous[1]));
        memcpy(previous, item, sizeof item);
    }
    assert_int_equal(taken, count);
    assert_false(sorter_failed(sorter, NULL));
    sorter_free(sorter);
}

static void sorts_stably_in_any_amount_of_memory(void **state) {
    (void)state;
    check_sort(1 << 20, 0);
    check_sort(1 << 20, 5000);
    check_sort(20000, 5000);
    check_sort(1, 4200); /* a run for each item, so merged runs are merged again */
}

static void a_missing_folder_is_named(void **state) {
    struct sorter *sorter = sorter_new("/no/such/folder", 1);
    struct error error;
    (void)state;
    for (int i = 0; i < 3; i++)
        sorter_add(sorter, (struct sort_key){0}, cursor_of("item", 4));
    sorter_finish(sorter);
    assert_false(sorter_peek(sorter, &(struct sort_key){0}));
    assert_true(sorter_failed(sorter, &error));
    assert_non_null(strstr(error.text, "/no/such/folder: No such file"));
    sorter_free(sorter);
}

static void parents_come_first_and_loops_end(void **state) {
    static const char table[] = "device_hostname,process_pid,process_parent_pid,time\n"
                                "a,9,0,1791190801\n"
                                "a,3,2,1791190800\n"
                                "b,1,0,1791190800\n"
                                "a,2,1,1791190800\n"
                                "a,1,0,1791190800\n"
                                "a,5,6,1791190800\n"
                                "a,6,5,1791190800\n";
    static const uint64_t lines[] = {6, 5, 3, 4, 8, 7, 2};
    char path[] = "/tmp/agenttap-test-XXXXXX";
    int fd = mkstemp(path);
    (void)state;
    assert_int_equal(write(fd, table, sizeof table - 1), sizeof table - 1);
    close(fd);
    struct input_files files = {&(struct input_file){.path = path}, 1};
    for (size_t memory = 0; memory < 2; memory++) { /* the default, and none to speak of */
        struct error error;
        struct sorted_feeds *feeds =
            sorted_feeds_open(&files, &(struct sort_options){.memory = memory}, &error);
        for (size_t i = 0; i < COUNT(lines); i++) {
            const struct event *event = sorted_feeds_next(feeds);
            assert_int_equal(event->record, lines[i]);
            assert_string_equal(event->source, path);
        }
        assert_null(sorted_feeds_next(feeds));
        sorted_feeds_close(feeds);
    }
    unlink(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_stably_in_any_amount_of_memory),
        cmocka_unit_test(a_missing_folder_is_named),
        cmocka_unit_test(parents_come_first_and_loops_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
