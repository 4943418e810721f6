#include "parsers/feeds/mapping/paths.h"

#include <string.h>

#include "parsers/feeds/syntax/json.h"

enum { ROOT = 0 };

struct path_slot {
    const char *path;
    uint32_t size;
    bool has_children;
};

/* A key that leads from one slot to another. "a.b.c" has the steps a, a.b and a.b.c from the root,
 * b and b.c from a, and c from a.b, because a record may nest at any of its dots. */
struct path_step {
    const char *key;
    uint32_t key_size, from, to;
    struct path_step *next;
};

struct search {
    const struct path_index *index;
    struct arena *arena;
    const struct value **found;
    struct value **tails; /* of the lists that are being gathered; made on first use */
};

/* Of the ends alone: that is quick, and the same for a key that has lost its dots. */
static size_t bucket_of(uint32_t from, const char *key, uint32_t size) {
    return (from * 61 + size * 29 + (uint8_t)key[0] * 7U + (uint8_t)key[size - 1]) % PATH_BUCKETS;
}

static uint32_t add_slot(struct path_index *index, struct arena *arena, const char *path,
                         uint32_t size) {
    for (uint32_t slot = 0; slot < index->count; slot++)
        if (index->slots[slot].size == size && memcmp(index->slots[slot].path, path, size) == 0)
            return slot;
    uint32_t to = (uint32_t)index->count;
    ARENA_PUSH(arena, index->slots, index->count, ((struct path_slot){path, size, false}));
    for (uint32_t start = 0; start < size; start++) {
        if (start && path[start - 1] != '.')
            continue;
        struct path_step *step = arena_alloc(arena, sizeof *step);
        uint32_t from = start ? add_slot(index, arena, path, start - 1) : ROOT;
        struct path_step **bucket = &index->buckets[bucket_of(from, path + start, size - start)];
        *step = (struct path_step){path + start, size - start, from, to, *bucket};
        *bucket = step;
        index->slots[from].has_children = true;
    }
    return to;
}

size_t path_index_add(struct path_index *index, struct arena *arena, const char *path) {
    add_slot(index, arena, "", 0);
    return add_slot(index, arena, path, (uint32_t)strlen(path));
}

static void gather(struct search *search, uint32_t slot, const struct value *value) {
    struct arena *arena = search->arena;
    if (!search->tails)
        search->tails = (struct value **)arena_alloc(arena, search->index->count * sizeof(void *));
    VALUE_EACH(item, value) {
        struct value *copy = arena_copy(arena, item, sizeof *item);
        copy->next = NULL;
        if (search->tails[slot])
            search->tails[slot]->next = copy;
        else
            search->found[slot] =
                arena_copy(arena, &(struct value){.type = VALUE_LIST, .first = copy}, sizeof *copy);
        search->tails[slot] = copy;
    }
}

static void search_object(struct search *search, uint32_t from, const struct value *object,
                          bool in_list);

static void search_inside(struct search *search, uint32_t slot, const struct value *value,
                          bool in_list) {
    const char *fault;
    if (value->type == VALUE_TEXT && (value->text[0] == '{' || value->text[0] == '['))
        value = json_read_any(search->arena, value->text, strlen(value->text), &fault);
    VALUE_EACH(item, value)
        if (item->type == VALUE_OBJECT)
            search_object(search, slot, item, in_list || item != value);
}

static void search_object(struct search *search, uint32_t from, const struct value *object,
                          bool in_list) {
    const struct path_index *index = search->index;
    for (const struct value *member = object->first; member; member = member->next) {
        uint32_t size = member->key_size;
        if (!size || member->type == VALUE_NULL)
            continue;
        for (const struct path_step *step = index->buckets[bucket_of(from, member->key, size)];
             step; step = step->next) {
            if (step->key_size != size || step->from != from)
                continue;
            if (memcmp(step->key, member->key, size) != 0 &&
                ((search->found[step->to] && !in_list) ||
                 !key_lost_dots(member->key, step->key, size)))
                continue;
            if (index->slots[step->to].has_children)
                search_inside(search, step->to, member, in_list);
            if (in_list)
                gather(search, step->to, member);
            else
                search->found[step->to] = member;
        }
    }
}

const struct value **path_index_find(const struct path_index *index, const struct value *record,
                                     struct arena *arena) {
    struct search search = {
        index, arena, (const struct value **)arena_alloc(arena, index->count * sizeof(void *)),
        NULL};
    search_object(&search, ROOT, record, false);
    return search.found;
}
