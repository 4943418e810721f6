/* Reads the built-in rule files, lays each folder's over them, and builds the indexes. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/embedded.h"
#include "sensor/base/hash.h"
#include "sensor/base/input/walk.h"
#include "sensor/policy/rules/model.h"

struct loading {
    struct rules *rules;
    struct reading reading;
    struct index ids[RULE_KIND_COUNT]; /* of struct placed */
    unsigned layer;                    /* 0 for the built-in files, then one for each folder */
    uint64_t hash;
};

struct placed {
    size_t at; /* in its list */
    unsigned layer;
};

static bool fail_unknown_id(struct loading *loading, enum rule_kind kind, const struct rule *rule) {
    struct text_list ids = {0};
    struct arena *arena = &loading->rules->arena;
    RULES_EACH(struct rule, known, loading->rules, kind)
        ARENA_PUSH(arena, ids.items, ids.count, known->id);
    const char *fix = suggest_nearest(arena, rule->id, ids);
    return node_fail(rule->node, loading->reading.error, "%s has no rule \"%s\" to disable; %s",
                     rule_syntaxes[kind].key, rule->id,
                     fix ?: "'agenttap check --list' shows the ids");
}

static bool place_rule(struct loading *loading, enum rule_kind kind, struct rule *rule) {
    struct rule_list *list = &loading->rules->lists[kind];
    struct arena *arena = &loading->rules->arena;
    const struct filed *same = index_find(&loading->ids[kind], rule->id, strlen(rule->id));
    struct placed place = {list->count, loading->layer};
    if (same) {
        const struct placed *earlier = same->item;
        const struct node *first = list->items[earlier->at]->node;
        if (earlier->layer == loading->layer)
            return node_fail(rule->node, loading->reading.error,
                             "the id \"%s\" is already used at %s:%u; rename one of the two",
                             rule->id, first->path, first->line);
        list->items[place.at = earlier->at] = rule;
    } else if (!rule->enabled && rule->node->count == 2) {
        return fail_unknown_id(loading, kind, rule);
    } else {
        ARENA_PUSH(arena, list->items, list->count, rule);
    }
    index_add(&loading->ids[kind], rule->id, strlen(rule->id),
              arena_copy(arena, &place, sizeof place), arena);
    return kind != RULE_SIGNAL ||
           signal_rule_apply(loading->rules, &loading->reading, (const struct signal_rule *)rule);
}

static bool read_rule(struct loading *loading, enum rule_kind kind, const struct node *node) {
    static const struct field switch_fields[] = {ID_KEYS, {0}};
    const struct section *section = &rule_syntaxes[kind].section;
    struct rule *rule = arena_alloc(&loading->rules->arena, section->size);
    *rule = (struct rule){.node = node, .enabled = true, .built_in = !loading->layer};
    /* Disabling takes no more than the id. */
    if (node->count == 2 && node_child(node, "enabled") && node_child(node, "id")) {
        if (!section_read(&loading->reading, node, &(struct section){.fields = switch_fields},
                          rule))
            return false;
        if (!rule->enabled)
            return place_rule(loading, kind, rule);
    }
    return section_read(&loading->reading, node, section, rule) && place_rule(loading, kind, rule);
}

static bool read_rules(struct reading *reading, const struct node *node, const struct field *field,
                       void *loading) {
    (void)reading;
    enum rule_kind kind = 0;
    while (!text_equal(rule_syntaxes[kind].key, field->key))
        kind++;
    if (node->kind != NODE_LIST)
        return read_rule(loading, kind, node);
    for (size_t i = 0; i < node->count; i++)
        if (!read_rule(loading, kind, &node->children[i]))
            return false;
    return true;
}

static bool read_threshold(struct loading *loading, const struct node *entry) {
    struct node *all = &loading->rules->thresholds, *known = node_child(all, entry->key);
    struct arena *arena = &loading->rules->arena;
    if (!known && loading->layer) {
        struct text_list keys = {0};
        for (size_t i = 0; i < all->count; i++)
            ARENA_PUSH(arena, keys.items, keys.count, all->children[i].key);
        return node_fail(entry, loading->reading.error, "unknown key \"%s\" in thresholds; %s",
                         entry->key, suggest(arena, entry->key, keys));
    }
    char *end = NULL;
    double number = entry->kind == NODE_TEXT ? strtod(entry->text, &end) : -1;
    if (!end || *end || !isfinite(number) || number < 0 || number > 1e9)
        return node_fail(entry, loading->reading.error,
                         "%s needs a number from 0 to 1000000000, with no unit", entry->key);
    if (known)
        *known = *entry;
    else
        ARENA_PUSH(arena, all->children, all->count, *entry);
    return true;
}

static bool read_thresholds(struct reading *reading, const struct node *node,
                            const struct field *field, void *loading) {
    (void)field;
    if (node->kind != NODE_MAP)
        return node_fail(node, reading->error, "thresholds must hold keys and numbers");
    for (size_t i = 0; i < node->count; i++)
        if (!read_threshold(loading, &node->children[i]))
            return false;
    return true;
}

/* Of the content alone, so that comments, layout, the examples under `match` and `no_match`, and
 * the folder's place do not change it. */
static uint64_t hash_tree(uint64_t hash, const struct node *node) {
    hash = node->text ? hash_text(hash, node->text) : hash + node->count;
    for (size_t i = 0; i < node->count; i++) {
        const struct node *child = &node->children[i];
        if (node->kind != NODE_MAP)
            hash = hash_tree(hash, child);
        else if (!text_ends(child->key, "match"))
            hash = hash_tree(hash_text(hash, child->key), child);
    }
    return hash;
}

static bool read_file(struct loading *loading, struct node *root) {
    struct field fields[RULE_KIND_COUNT + 3] = {{.key = "version", .read = read_elsewhere},
                                                {.key = "thresholds", .read = read_thresholds}};
    for (size_t kind = 0; kind < RULE_KIND_COUNT; kind++)
        fields[kind + 2] = (struct field){.key = rule_syntaxes[kind].key, .read = read_rules};
    root->key = "a rule file";
    loading->hash = hash_tree(loading->hash, root);
    return check_version(&loading->reading, root) &&
           section_read(&loading->reading, root, &(struct section){.fields = fields}, loading);
}

static bool is_rule_file(const char *name) {
    return *name != '.' && (text_glob("*.yaml", name) || text_glob("*.yml", name));
}

static bool read_path(struct loading *loading, const char *path) {
    struct node root;
    return document_load(path, &loading->rules->arena, &root, loading->reading.error) &&
           read_file(loading, &root);
}

static bool read_folder(struct loading *loading, const char *folder) {
    struct arena *arena = &loading->rules->arena;
    struct text_list names;
    if (!folder_names(AT_FDCWD, folder, "", arena, &names))
        return errno == ENOTDIR
                   ? read_path(loading, folder)
                   : error_set(loading->reading.error, "cannot read the rules folder %s: %s",
                               folder, strerror(errno));
    for (size_t i = 0; i < names.count; i++)
        if (is_rule_file(names.items[i]) &&
            !read_path(loading, arena_printf(arena, "%s%s%s", folder,
                                             text_ends(folder, "/") ? "" : "/", names.items[i])))
            return false;
    return true;
}

static bool read_layers(struct loading *loading, struct text_list folders) {
    for (const struct embedded_file *file = embedded_rules; file->name; file++) {
        struct node root;
        if (!document_parse(file->name, file->text, strlen(file->text), &loading->rules->arena,
                            &root, loading->reading.error) ||
            !read_file(loading, &root))
            return false;
    }
    struct text_list configured = loading->rules->config->rules;
    for (size_t i = 0; i < configured.count + folders.count; i++) {
        loading->layer++;
        if (!read_folder(loading, i < configured.count ? configured.items[i]
                                                       : folders.items[i - configured.count]))
            return false;
    }
    return true;
}

static bool check_ids(struct loading *loading, const struct rule *rule, const char *key,
                      struct text_list ids, enum rule_kind kind) {
    for (size_t i = 0; i < ids.count; i++)
        if (!index_find(&loading->ids[kind], ids.items[i], strlen(ids.items[i])))
            return node_fail(node_child(rule->node, key), loading->reading.error,
                             "there is no %.*s \"%s\"; 'agenttap check --list' shows the ids",
                             (int)strlen(key) - 1, key, ids.items[i]);
    return true;
}

static bool check_references(struct loading *loading) {
    RULES_EACH(struct command_rule, command, loading->rules, RULE_COMMAND)
        if (!check_ids(loading, &command->rule, "excuses", command->excuses, RULE_EXCUSE) ||
            !check_ids(loading, &command->rule, "destinations", command->destinations,
                       RULE_DESTINATION))
            return false;
    return true;
}

static void drop_disabled(struct rule_list *list) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->enabled)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

static bool compile_secrets(struct rules *rules, struct error *error) {
    const struct rule_list *secrets = &rules->lists[RULE_SECRET];
    for (size_t i = 0; i < secrets->count; i++)
        if (!secret_rule_compile((struct secret_rule *)secrets->items[i], error))
            return false;
    return true;
}

static bool read_formats(struct rules *rules, struct error *error) {
    rules->formats = feed_formats_new(&rules->verbs, list_words(rules, "bridge-interfaces"));
    RULES_EACH(struct rule, format, rules, RULE_FORMAT)
        if (!feed_formats_add(rules->formats, format->node, format->built_in, error))
            return false;
    return feed_formats_cover(rules->formats, rules->config, error);
}

static uint64_t hash_list(uint64_t hash, struct text_list list) {
    for (size_t i = 0; i < list.count; i++)
        hash = hash_text(hash, list.items[i]);
    return hash_number(hash, list.count);
}

struct rules *rules_load(const struct config *config, struct text_list folders,
                         struct error *error) {
    struct rules *rules = must_alloc(sizeof *rules);
    rules->config = config;
    rules->scratch = arena_alloc(&rules->arena, sizeof *rules->scratch);
    rules->thresholds.kind = NODE_MAP;
    const struct node *signal_uses[SIGNAL_LIMIT] = {0};
    struct loading loading = {.rules = rules, .reading = {&rules->arena, error, signal_uses}};
    bool ok = read_layers(&loading, folders) && check_references(&loading) &&
              signal_rules_finish(rules, &loading.reading);
    for (size_t kind = 0; kind < RULE_KIND_COUNT; kind++)
        drop_disabled(&rules->lists[kind]);
    statement_rules_index(rules);
    if (!ok || !compile_secrets(rules, error) || !read_formats(rules, error)) {
        rules_free(rules);
        return NULL;
    }
    lists_expand(rules);
    mcp_rules_index(rules);
    fingerprint_rules_index(rules);
    network_rules_index(rules);
    program_rules_index(rules);
    file_rules_index(rules);
    command_rules_index(rules);
    secret_rules_index(rules);
    uint64_t hash =
        hash_list(hash_list(loading.hash, config->llm_domains), config->harness_keywords);
    snprintf(rules->version, sizeof rules->version, "%016jx", (uintmax_t)hash);
    return rules;
}

void rules_free(struct rules *rules) {
    if (!rules)
        return;
    RULES_EACH(struct secret_rule, secret, rules, RULE_SECRET)
        secret_rule_free(secret);
    feed_formats_drop(rules->formats);
    arena_free(rules->scratch);
    arena_free(&rules->arena);
    free(rules);
}

const char *rules_version(const struct rules *rules) {
    return rules->version;
}

struct feed_formats *rules_feed_formats(const struct rules *rules) {
    return rules->formats;
}

double rules_threshold(const struct rules *rules, const char *key) {
    const struct node *entry = node_child(&rules->thresholds, key);
    return entry ? strtod(entry->text, NULL) : NAN;
}
