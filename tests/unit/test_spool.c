#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/output/sinks/spool.h"
#include "tests/unit/unit.h"

enum { ROOMY = 1 << 20, SMALL = 8192, DAMAGED = -1, EMPTY = -2 };

#define FIRST_FILE "siem.0000000000000000.spool"

struct rig {
    char path[32];
    int folder;
    struct spool *spool;
};

static int set_up(void **state) {
    struct rig *rig = *state = must_alloc(sizeof *rig);
    *rig = (struct rig){.path = "/tmp/agenttap-spool-XXXXXX"};
    assert_non_null(mkdtemp(rig->path));
    rig->folder = open(rig->path, O_RDONLY | O_DIRECTORY);
    return rig->folder < 0;
}

static void limit_file_size(rlim_t size) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = MIN(size, limit.rlim_max);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}

/* Gives the bytes in the folder's files. */
static size_t visit_files(const struct rig *rig, bool remove_them) {
    size_t size = 0;
    DIR *listing = opendir(rig->path);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        struct stat status;
        if (fstatat(rig->folder, entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode))
            size += (size_t)status.st_size;
        if (remove_them)
            unlinkat(rig->folder, entry->d_name, 0);
    }
    if (listing)
        closedir(listing);
    return size;
}

static int tear_down(void **state) {
    struct rig *rig = *state;
    spool_close(rig->spool);
    visit_files(rig, true);
    close(rig->folder);
    rmdir(rig->path);
    free(rig);
    return 0;
}

/* Closing writes nothing, so this is what a crash leaves too. */
static void reopen(struct rig *rig, uint64_t limit) {
    struct error error;
    spool_close(rig->spool);
    rig->spool = spool_open(rig->folder, "siem", limit, &error);
    assert_non_null(rig->spool);
}

static bool try_add(struct spool *spool, int number, int padding) {
    struct buffer json = {0};
    buffer_printf(&json, "[%d%*s]", number, padding, "");
    bool added = spool_add(spool, cursor_of(json.data, json.size), SECOND + number);
    buffer_free(&json);
    return added;
}

static void add_range(struct spool *spool, int from, int to) {
    for (int number = from; number < to; number++)
        assert_true(try_add(spool, number, 60));
}

static int take(struct spool *spool) {
    struct buffer bytes = {0};
    struct spool_entry entry;
    int number = EMPTY;
    if (spool_peek(spool, &bytes, &entry, 1)) {
        number = entry.json.left ? (int)strtol((const char *)entry.json.at + 1, NULL, 10) : DAMAGED;
        assert_true(number == DAMAGED || entry.queued == SECOND + number);
        assert_true(spool_remove(spool, entry.end));
        spool_release(spool);
    }
    buffer_free(&bytes);
    return number;
}

static void expect_range(struct spool *spool, int from, int to) {
    for (int number = from; number < to; number++)
        assert_int_equal(take(spool), number);
}

static void overwrite(const struct rig *rig, const char *name, off_t offset, const char *text) {
    int file = openat(rig->folder, name, O_WRONLY);
    assert_int_equal(pwrite(file, text, strlen(text), offset), strlen(text));
    close(file);
}

static void keeps_order_through_any_mix_of_steps(void **state) {
    struct rig *rig = *state;
    uint64_t seed = 3;
    int added = 0, taken = 0;
    reopen(rig, 4 * SMALL);
    for (int step = 0; step < 1500; step++) {
        size_t choice = random_below(&seed, 20);
        if (choice == 0)
            reopen(rig, 4 * SMALL);
        else if (choice < 11 && added - taken < 50)
            assert_true(try_add(rig->spool, added++, (int)random_below(&seed, 300)));
        else
            assert_int_equal(take(rig->spool), taken < added ? taken++ : EMPTY);
        assert_int_equal(spool_waiting(rig->spool), added - taken);
    }
    assert_true(taken > 500);
}

static void drops_the_oldest_at_its_limit(void **state) {
    struct rig *rig = *state;
    reopen(rig, SMALL);
    add_range(rig->spool, 0, 300);
    assert_in_range(visit_files(rig, false), SMALL / 2, SMALL + 512);
    int dropped = (int)spool_dropped(rig->spool);
    assert_int_equal(dropped + (int)spool_waiting(rig->spool), 300);
    expect_range(rig->spool, dropped, 300);
    assert_true(visit_files(rig, false) < SMALL / 4);
}

static void works_without_a_folder(void **state) {
    struct rig *rig = *state;
    struct error error;
    rig->spool = spool_open(-1, "siem", SMALL, &error);
    add_range(rig->spool, 0, 300);
    assert_in_range(spool_dropped(rig->spool), 200, 250);
    expect_range(rig->spool, (int)spool_dropped(rig->spool), 300);
    assert_int_equal(take(rig->spool), EMPTY);
}

static void damage_costs_one_record(void **state) {
    struct rig *rig = *state;
    reopen(rig, ROOMY);
    add_range(rig->spool, 0, 3);
    overwrite(rig, FIRST_FILE, 180, "x");
    reopen(rig, ROOMY);
    assert_int_equal(take(rig->spool), 0);
    assert_int_equal(take(rig->spool), DAMAGED);
    assert_int_equal(take(rig->spool), 2);
}

static void a_torn_write_spoils_no_later_record(void **state) {
    struct rig *rig = *state;
    reopen(rig, ROOMY);
    add_range(rig->spool, 0, 2);
    int file = openat(rig->folder, FIRST_FILE, O_WRONLY);
    assert_int_equal(ftruncate(file, lseek(file, 0, SEEK_END) - 10), 0);
    close(file);
    reopen(rig, ROOMY);
    add_range(rig->spool, 2, 4);
    assert_int_equal(take(rig->spool), 0);
    assert_int_equal(take(rig->spool), DAMAGED);
    expect_range(rig->spool, 2, 4);
}

static void a_damaged_position_only_repeats(void **state) {
    struct rig *rig = *state;
    reopen(rig, ROOMY);
    add_range(rig->spool, 0, 4);
    expect_range(rig->spool, 0, 2);
    overwrite(rig, "siem.position", 20, "f");
    reopen(rig, ROOMY);
    expect_range(rig->spool, 0, 4);
}

static void refuses_a_later_version(void **state) {
    struct rig *rig = *state;
    struct error error;
    reopen(rig, ROOMY);
    add_range(rig->spool, 0, 1);
    overwrite(rig, FIRST_FILE, 0, "agenttap spool 2");
    assert_null(spool_open(rig->folder, "siem", ROOMY, &error));
    assert_non_null(strstr(error.text, "later version"));
}

static void memory_stands_in_while_the_disk_is_full(void **state) {
    struct rig *rig = *state;
    reopen(rig, ROOMY);
    add_range(rig->spool, 0, 2);
    limit_file_size(250); /* half of the next line fits */
    bool taken = true;
    for (int number = 2; number < 6; number++)
        taken &= try_add(rig->spool, number, 60);
    bool synced = spool_sync(rig->spool);
    limit_file_size(RLIM_INFINITY);
    assert_true(taken && !synced);
    expect_range(rig->spool, 0, 4);
    assert_true(spool_sync(rig->spool));
    reopen(rig, ROOMY);
    expect_range(rig->spool, 4, 6);
    assert_int_equal(take(rig->spool), EMPTY);
}

static void refuses_once_that_memory_is_full_too(void **state) {
    struct rig *rig = *state;
    reopen(rig, 256 * ROOMY);
    limit_file_size(0);
    int count = 0;
    while (count < 100 && try_add(rig->spool, count, ROOMY))
        count++;
    limit_file_size(RLIM_INFINITY);
    assert_int_equal(count, 15);
    expect_range(rig->spool, 0, count);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(keeps_order_through_any_mix_of_steps),
        TEST(drops_the_oldest_at_its_limit),
        TEST(works_without_a_folder),
        TEST(damage_costs_one_record),
        TEST(a_torn_write_spoils_no_later_record),
        TEST(a_damaged_position_only_repeats),
        TEST(refuses_a_later_version),
        TEST(memory_stands_in_while_the_disk_is_full),
        TEST(refuses_once_that_memory_is_full_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
