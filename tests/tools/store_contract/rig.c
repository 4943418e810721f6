#include "tests/tools/store_contract/rig.h"

#include <stdio.h>
#include <sys/stat.h>

struct config *config;
struct arena arena;
struct store *store;
struct store *(*open_another)(void);
const char *parent_folder;
static const char *folder;

static struct store *at_present(struct store *made) {
    assert_non_null(made);
    const char **names;
    size_t count;
    OK(made->ops->due(made, "none", NOW, 1, &arena, &names, &count)); /* sets its time */
    return made;
}

static struct store *new_redis(void) {
    struct error error;
    return at_present(redis_store_new(config, &error));
}

static struct store *new_sqlite(void) {
    return at_present(sqlite_store_new(folder, config, true));
}

int use_sqlite(void **state) {
    (void)state;
    static unsigned cases;
    folder = arena_printf(&config->arena, "%s/case-%u", parent_folder, cases++);
    assert_int_equal(mkdir(folder, 0700), 0);
    store = (open_another = new_sqlite)();
    return 0;
}

int use_temporary_file(void **state) {
    (void)state;
    struct error error;
    store = at_present(sqlite_store_temporary(parent_folder, 16 << 10, LOOKBACK, &error));
    return 0;
}

int use_memory(void **state) {
    (void)state;
    store = at_present(memory_store_new(LOOKBACK));
    return 0;
}

int use_redis(void **state) {
    (void)state;
    static unsigned cases;
    config->redis.prefix = arena_printf(&config->arena, "case-%u", cases++);
    store = (open_another = new_redis)();
    return 0;
}

int release(void **state) {
    (void)state;
    store->ops->free(store);
    arena_free(&arena);
    return 0;
}

struct store_entry entry(const char *partition, uint64_t id, uint64_t revision, const char *text,
                         nanos due) {
    return (struct store_entry){partition, id, revision, cursor_of(text, strlen(text)), due, false};
}

void append(struct store_entry one) {
    OK(store->ops->append(store, (struct store_entries){&one, 1}));
}

struct store_partition load(struct store *from, const char *name) {
    struct store_partition partition;
    OK(from->ops->load(from, name, &arena, &partition));
    return partition;
}

void commit_to(struct store *to, struct store_commit change) {
    change.partition = change.partition ?: "h:a";
    change.next_due = change.next_due ?: TIME_NEVER;
    enum store_status status = STORE_CONFLICT;
    /* The first load may give a stale copy from the store's cache. */
    for (int attempt = 0; attempt < 2 && status == STORE_CONFLICT; attempt++) {
        change.version = load(to, change.partition).version;
        status = to->ops->commit(to, &change);
    }
    OK(status);
    OK(to->ops->flush(to, false));
}

static int by_id(const void *left, const void *right) {
    return ORDER(((const struct store_entry *)left)->id, ((const struct store_entry *)right)->id);
}

const char *spell(struct store_entries entries) {
    const char *text = "";
    if (entries.count)
        qsort(entries.items, entries.count, sizeof *entries.items, by_id);
    for (const struct store_entry *item = entries.items; entries.count--; item++)
        text = arena_printf(&arena, "%s%ju/%ju=%.*s ", text, (uintmax_t)item->id,
                            (uintmax_t)item->revision, (int)item->bytes.left,
                            (const char *)item->bytes.at);
    return text;
}

const char *due(struct store *from, const char *prefix, nanos now, size_t limit) {
    const char **names, *text = "";
    size_t count;
    OK(from->ops->due(from, prefix, now, limit, &arena, &names, &count));
    for (size_t i = 0; i < count; i++)
        text = arena_printf(&arena, "%s%s ", text, names[i]);
    return text;
}

bool receive(void *context, json_t *record) {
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

const char *drain(size_t room, bool syncs) {
    struct receiver receiver = {"", room, syncs};
    OK(store->ops->drain(store, receive, synced, &receiver));
    return receiver.ids;
}

void decide(struct store *in, struct store_decision decision) {
    OK(in->ops->decide(in, &decision, NULL));
}
