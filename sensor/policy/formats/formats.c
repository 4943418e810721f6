#include "sensor/policy/formats/formats.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/policy/formats/syntax.h"

struct described {
    struct mapping mapping; /* first, so that the catalog leads here */
    struct node node;
};

struct feed_formats {
    struct feed_catalog catalog;
    const struct mapping **mappings;
    struct regex *regexes;
    struct arena arena;
    atomic_size_t holders;
};

static struct feed_formats *in_use;
static pthread_mutex_t in_use_lock = PTHREAD_MUTEX_INITIALIZER;

struct feed_formats *feed_formats_new(const struct verbs *verbs, struct text_list bridges) {
    struct feed_formats *formats = must_alloc(sizeof *formats);
    struct feed_catalog *catalog = &formats->catalog;
    atomic_init(&formats->holders, 1);
    for (enum verb_form form = 0; form < VERB_FORM_COUNT; form++)
        VERBS_EACH(verb, verbs, form)
            ARENA_PUSH(&formats->arena, catalog->verbs.forms[form].items,
                       catalog->verbs.forms[form].count, *verb);
    for (size_t i = 0; i < bridges.count; i++)
        ARENA_PUSH(&formats->arena, catalog->bridges.items, catalog->bridges.count,
                   arena_strdup(&formats->arena, bridges.items[i]));
    return formats;
}

void feed_formats_drop(struct feed_formats *formats) {
    if (!formats || atomic_fetch_sub(&formats->holders, 1) > 1)
        return;
    regex_free_all(formats->regexes);
    arena_free(&formats->arena);
    free(formats);
}

static struct node copy_node(const struct node *node, const char *path, struct arena *arena) {
    struct node copy = *node;
    copy.path = path;
    copy.key = arena_strdup(arena, node->key);
    copy.text = arena_strdup(arena, node->text);
    copy.children = arena_alloc(arena, node->count * sizeof *copy.children);
    for (size_t i = 0; i < node->count; i++)
        copy.children[i] = copy_node(&node->children[i], path, arena);
    return copy;
}

bool feed_formats_add(struct feed_formats *formats, const struct node *node, bool built_in,
                      struct error *error) {
    struct arena *arena = &formats->arena;
    struct feed_catalog *catalog = &formats->catalog;
    struct described *format = arena_alloc(arena, sizeof *format);
    format->node = copy_node(node, arena_strdup(arena, node->path), arena);
    if (!mapping_read(&(struct reading){arena, error, NULL}, &format->node, &formats->regexes,
                      &format->mapping))
        return false;
    ARENA_PUSH(arena, formats->mappings, catalog->mapping_count, &format->mapping);
    catalog->mappings = formats->mappings;
    if (built_in)
        return true;
    for (size_t i = catalog->mapping_count - 1; i > catalog->own_count; i--)
        formats->mappings[i] = formats->mappings[i - 1];
    formats->mappings[catalog->own_count++] = &format->mapping;
    return true;
}

static bool check_name(const struct feed_catalog *catalog, const struct node *node,
                       struct reading *reading) {
    struct text_list names = {0};
    for (const char *name; (name = feed_format_name(catalog, names.count));) {
        if (text_equal(name, node->text))
            return true;
        ARENA_PUSH(reading->arena, names.items, names.count, name);
    }
    return value_fail(reading, node,
                      arena_printf(reading->arena, "is no feed format; %s",
                                   suggest(reading->arena, node->text, names)));
}

bool feed_formats_cover(const struct feed_formats *formats, const struct config *config,
                        struct error *error) {
    struct arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < config->feed_count; i++)
        ok = !config->feeds[i].format_node ||
             check_name(&formats->catalog, config->feeds[i].format_node,
                        &(struct reading){&arena, error, NULL});
    arena_free(&arena);
    return ok;
}

size_t feed_formats_run_examples(const struct feed_formats *formats, const char *id,
                                 struct text_list *failures, struct arena *arena) {
    const struct described *format = (const struct described *)catalog_find(&formats->catalog, id);
    return format ? mapping_run_examples(formats->catalog, &format->mapping, &format->node,
                                         failures, arena)
                  : 0;
}

const struct feed_catalog *feed_formats_catalog(const struct feed_formats *formats) {
    return formats ? &formats->catalog : NULL;
}

static bool nodes_equal(const struct node *a, const struct node *b) {
    bool equal = a->count == b->count && text_equal(a->key, b->key) && text_equal(a->text, b->text);
    for (size_t i = 0; equal && i < a->count; i++)
        equal = nodes_equal(&a->children[i], &b->children[i]);
    return equal;
}

static bool verbs_equal(struct verb_list a, struct verb_list b) {
    return a.count == b.count &&
           (!a.count || memcmp(a.items, b.items, a.count * sizeof *a.items) == 0);
}

bool feed_formats_equal(const struct feed_formats *a, const struct feed_formats *b) {
    if (!a || !b)
        return a == b;
    bool equal = a->catalog.mapping_count == b->catalog.mapping_count &&
                 lists_equal(a->catalog.bridges, b->catalog.bridges);
    for (enum verb_form form = 0; equal && form < VERB_FORM_COUNT; form++)
        equal = verbs_equal(a->catalog.verbs.forms[form], b->catalog.verbs.forms[form]);
    for (size_t i = 0; equal && i < a->catalog.mapping_count; i++)
        equal = nodes_equal(&((const struct described *)a->mappings[i])->node,
                            &((const struct described *)b->mappings[i])->node);
    return equal;
}

void feed_formats_use(struct feed_formats *formats) {
    atomic_fetch_add(&formats->holders, 1);
    pthread_mutex_lock(&in_use_lock);
    struct feed_formats *old = in_use;
    in_use = formats;
    pthread_mutex_unlock(&in_use_lock);
    feed_formats_drop(old);
}

struct feed_formats *feed_formats_in_use(void) {
    pthread_mutex_lock(&in_use_lock);
    struct feed_formats *formats = in_use;
    if (formats)
        atomic_fetch_add(&formats->holders, 1);
    pthread_mutex_unlock(&in_use_lock);
    return formats;
}
