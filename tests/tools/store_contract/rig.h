/* The store under test, and what the groups of tests share. */
#pragma once
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/store/memory.h"
#include "sensor/store/redis.h"
#include "sensor/store/sqlite.h"
#include "tests/unit/unit.h"

#define NOW (1800000000 * SECOND)
#define LOOKBACK (14 * DAY)
#define OK(call) assert_int_equal(call, STORE_OK)
enum { RANDOM_STEPS = 2000 };

extern struct config *config;
extern struct arena arena;
extern struct store *store;
extern struct store *(*open_another)(void); /* on the same data, as a second process would */
extern const char *parent_folder;

int use_sqlite(void **state);
int use_temporary_file(void **state);
int use_memory(void **state);
int use_redis(void **state);
int release(void **state);
struct store_entry entry(const char *partition, uint64_t id, uint64_t revision, const char *text,
                         nanos due);
void append(struct store_entry one);
struct store_partition load(struct store *from, const char *name);
/* By default to the partition "h:a", which is then never due. It fills in the version. */
void commit_to(struct store *to, struct store_commit change);
/* "ID/REVISION=BYTES " for each. */
const char *spell(struct store_entries entries);
/* "NAME " for each partition that is due. */
const char *due(struct store *from, const char *prefix, nanos now, size_t limit);

struct receiver {
    const char *ids;
    size_t room;
    bool syncs;
};

bool receive(void *context, json_t *record);
/* "ID " for each message that a receiver with that much room takes from the outbox. */
const char *drain(size_t room, bool syncs);
void decide(struct store *in, struct store_decision decision);

/* clang-format off */
#define IN(kind, test) {#kind ": " #test, test, use_##kind, release, NULL}
#define IN_SHARED(test) IN(sqlite, test), IN(redis, test)
#define IN_ALL(test) IN(memory, test), IN(temporary_file, test), IN_SHARED(test)
/* clang-format on */

/* Each gives the number of failures. */
int test_partitions(void);
int test_processes(void);
int test_documents(void);
