/* An approval is filed under its agent, host and user, where a pattern or a missing field counts as
 * ANY. It is filed again with each exact field as OTHER, so that a near miss can be explained. */
#include "sensor/engine/correlate/approval_index.h"

#include <stdlib.h>

#include "sensor/base/hash.h"

enum { AGENT, HOST, USER, FIELDS };
enum { ANY, OTHER, MAX_SPELLINGS = 5, NEAR_MISSES_KEPT = 4 };

static uint64_t key_of(const char *text, size_t length) {
    char lowered[PARTITION_SIZE];
    length = MIN(length, sizeof lowered);
    for (size_t i = 0; i < length; i++)
        lowered[i] = ascii_lower(text[i]);
    return hash_bytes(0, lowered, length);
}

static void file_under(struct approval_index *index, const uint64_t key[FIELDS],
                       const struct approval *approval, size_t most, struct arena *arena) {
    struct approval_list *list =
        table_get(&index->lists, key, FIELDS * sizeof *key, sizeof *list, NULL);
    if (list->count < most)
        ARENA_PUSH(arena, list->items, list->count, approval);
}

struct approval_index approval_index_of(const struct approval *approvals, size_t count,
                                        struct arena *arena) {
    struct approval_index index = {0};
    for (const struct approval *approval = approvals; count--; approval++) {
        const char *patterns[FIELDS] = {approval->agent, approval->host, approval->user};
        uint64_t key[FIELDS];
        for (size_t i = 0; i < FIELDS; i++)
            key[i] = patterns[i] && !strpbrk(patterns[i], "*?")
                         ? key_of(patterns[i], strlen(patterns[i]))
                         : ANY;
        file_under(&index, key, approval, SIZE_MAX, arena);
        for (size_t i = 0; i < FIELDS; i++) {
            uint64_t near[FIELDS] = {key[AGENT], key[HOST], key[USER]};
            near[i] = OTHER;
            if (key[i] != ANY)
                file_under(&index, near, approval, NEAR_MISSES_KEPT, arena);
        }
    }
    return index;
}

void approval_index_free(struct approval_index *index) {
    table_free(&index->lists);
}

struct spellings {
    uint64_t keys[MAX_SPELLINGS];
    size_t count;
};

static void add_spelling(struct spellings *spellings, const char *text, size_t length) {
    uint64_t key = key_of(text, length);
    if (key != spellings->keys[spellings->count - 1])
        spellings->keys[spellings->count++] = key;
}

static int by_place(const void *left, const void *right) {
    return ORDER(*(const struct approval *const *)left, *(const struct approval *const *)right);
}

struct approval_list approval_index_find(const struct approval_index *index, const char *agent,
                                         const struct resolved_host *host, const char *user,
                                         struct arena *arena) {
    struct spellings agents = {{ANY, OTHER}, 2}, hosts = agents, users = agents;
    if (agent)
        add_spelling(&agents, agent, strlen(agent));
    add_spelling(&hosts, host->name, strlen(host->name));
    add_spelling(&hosts, host->name, short_name_length(host->name));
    add_spelling(&hosts, host->id, strlen(host->id));
    if (user) {
        const char *bare = strrchr(user, '\\');
        add_spelling(&users, user, strlen(user));
        if (bare)
            add_spelling(&users, bare + 1, strlen(bare + 1));
    }
    struct approval_list found = {0};
    for (size_t i = 0; i < agents.count * hosts.count * users.count; i++) {
        uint64_t key[FIELDS] = {agents.keys[i % agents.count],
                                hosts.keys[i / agents.count % hosts.count],
                                users.keys[i / agents.count / hosts.count]};
        const struct approval_list *list = table_find(&index->lists, key, sizeof key);
        for (size_t j = 0; list && j < list->count; j++)
            ARENA_PUSH(arena, found.items, found.count, list->items[j]);
    }
    if (found.count)
        qsort(found.items, found.count, sizeof(const struct approval *), by_place);
    size_t distinct = 0; /* one that fits is also filed as a near miss */
    for (size_t i = 0; i < found.count; i++)
        if (!distinct || found.items[i] != found.items[distinct - 1])
            found.items[distinct++] = found.items[i];
    found.count = distinct;
    return found;
}
