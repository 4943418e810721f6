#include "sensor/policy/config/schema.h"

#include <stdlib.h>

#include "parsers/base/ascii.h"
#include "parsers/base/text.h"

enum { MAX_WORD = 40, MAX_VALUE_SHOWN = 80 };

static size_t edit_distance(const char *a, const char *b) {
    size_t row[MAX_WORD + 1], width = strnlen(b, MAX_WORD);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (size_t i = 0; i < MAX_WORD && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t changed = diagonal + (ascii_lower(a[i]) != b[j - 1]);
            size_t shifted = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(changed, shifted);
        }
    }
    return row[width];
}

const char *suggest_nearest(struct arena *arena, const char *given, struct text_list choices) {
    const char *nearest = NULL;
    size_t best = strlen(given) > 8 ? 4 : 3;
    for (size_t i = 0; i < choices.count; i++) {
        const char *choice = choices.items[i];
        size_t distance = edit_distance(given, choice);
        if (strlen(given) >= 4 && strstr(choice, given))
            distance = MIN(distance, 2);
        if (distance < best && distance < strlen(choice)) {
            best = distance;
            nearest = choice;
        }
    }
    return nearest ? arena_printf(arena, "did you mean \"%s\"?", nearest) : NULL;
}

const char *suggest(struct arena *arena, const char *given, struct text_list choices) {
    const char *all = "choose from ";
    for (size_t i = 0; i < choices.count; i++)
        all = arena_printf(arena, "%s%s%s", all, i ? ", " : "", choices.items[i]);
    return suggest_nearest(arena, given, choices) ?: all;
}

bool value_fail(struct reading *reading, const struct node *node, const char *complaint) {
    const char *shown = node->text, *at = strrchr(shown, '@');
    if (at)
        shown = arena_printf(reading->arena, "...%s", at);
    return node_fail(node, reading->error, "%s: \"%.*s\" %s", node->key,
                     (int)MIN(strcspn(shown, "?"), MAX_VALUE_SHOWN), shown, complaint);
}

bool fail_unknown_key(struct reading *reading, const struct node *map, const struct node *entry,
                      const struct field *fields, struct text_list more) {
    struct text_list keys = {0};
    for (; fields->key; fields++)
        if (!fields->alias)
            ARENA_PUSH(reading->arena, keys.items, keys.count, fields->key);
    list_add_all(&keys, more, reading->arena);
    const char *key = arena_text(reading->arena, entry->key, (size_t)key_shown_length(entry->key));
    bool run_together = entry->key[strlen(key)] != '\0';
    return node_fail(entry, reading->error, "unknown key \"%s%s\" in %s; %s", key,
                     run_together ? "..." : "", map->key,
                     run_together ? "write KEY: VALUE with a space after the colon, and put quotes "
                                    "around a value that holds a comma"
                                  : suggest(reading->arena, key, keys));
}

bool section_read(struct reading *reading, const struct node *map, const struct section *section,
                  void *out) {
    if (map->kind != NODE_MAP && map->kind != NODE_EMPTY)
        return node_fail(map, reading->error, "%s must hold keys and values, as in \"%s: ...\"",
                         map->key, section->fields[0].key);
    for (const struct node *entry = map->children; entry && entry < map->children + map->count;
         entry++) {
        const struct field *field = section->fields;
        while (field->key && strcmp(field->key, entry->key) != 0)
            field++;
        if (!field->key && !field->others)
            return fail_unknown_key(reading, map, entry, section->fields, (struct text_list){0});
        if (field->key && entry->kind != NODE_EMPTY &&
            !field->read(reading, entry, field, (char *)out + field->offset))
            return false;
    }
    for (const struct field *field = section->fields; field->key; field++) {
        const struct node *entry = field->required ? node_child(map, field->key) : NULL;
        if (field->required && (!entry || entry->kind == NODE_EMPTY))
            return node_fail(map, reading->error, "this entry of %s has no \"%s\"; add one",
                             map->key, field->key);
    }
    return !section->finish || section->finish(reading, map, out);
}

bool read_section(struct reading *reading, const struct node *node, const struct field *field,
                  void *out) {
    return section_read(reading, node, field->section, out);
}

bool read_sections(struct reading *reading, const struct node *node, const struct field *field,
                   void *out) {
    const struct section *section = field->section;
    const struct node *entries = node->kind == NODE_LIST ? node->children : node;
    size_t count = node->kind == NODE_LIST ? node->count : 1;
    char *items = arena_alloc(reading->arena, count * section->size);
    memcpy(out, (const void *)&items, sizeof items);
    memcpy((char *)out + field->count_offset, &count, sizeof count);
    for (size_t i = 0; i < count; i++, items += section->size) {
        if (section->defaults)
            memcpy(items, section->defaults, section->size);
        if (!section_read(reading, &entries[i], section, items))
            return false;
    }
    return true;
}

static bool expect_text(struct reading *reading, const struct node *node) {
    return node->kind == NODE_TEXT ||
           node_fail(node, reading->error,
                     "%s takes a single value here, not a %s; put quotes around one that holds a "
                     "colon or brackets",
                     node->key, node->kind == NODE_LIST ? "list" : "mapping");
}

static void split_at_commas(struct arena *arena, const struct node *node, struct node *list) {
    for (const char *at = node->text; *(at += strspn(at, ", \t\n"));) {
        size_t length = strcspn(at, ",\n"), kept = length;
        while (at[kept - 1] == ' ' || at[kept - 1] == '\t')
            kept--;
        struct node item = *node;
        item.text = arena_text(arena, at, kept);
        ARENA_PUSH(arena, list->children, list->count, item);
        at += length;
    }
}

bool node_items(struct reading *reading, const struct node *node, bool split, struct node *list) {
    *list = (struct node){.kind = NODE_LIST};
    if (node->kind == NODE_TEXT && split) {
        split_at_commas(reading->arena, node, list);
        return true;
    }
    list->count = node->kind == NODE_LIST ? node->count : 1;
    list->children =
        node->kind == NODE_LIST ? node->children : arena_copy(reading->arena, node, sizeof *node);
    for (size_t i = 0; i < list->count; i++) {
        struct node *item = &list->children[i];
        /* YAML takes the address 2001:db8:: for a key without a value. */
        if (item->kind == NODE_MAP && item->count == 1 && item->children->kind == NODE_EMPTY &&
            text_ends(item->children->key, ":")) {
            item->kind = NODE_TEXT;
            item->text = arena_printf(reading->arena, "%s:", item->children->key);
        }
        if (item->kind == NODE_EMPTY)
            return node_fail(item, reading->error, "%s has an empty item; fill it in or remove it",
                             node->key);
        if (!expect_text(reading, item))
            return false;
    }
    return true;
}

static bool collect_texts(struct reading *reading, const struct node *node, bool split,
                          struct text_list *out) {
    struct node list;
    if (!node_items(reading, node, split, &list))
        return false;
    out->count = list.count;
    out->items = (const char **)arena_alloc(reading->arena, list.count * sizeof *out->items);
    for (size_t i = 0; i < list.count; i++)
        out->items[i] = list.children[i].text;
    return true;
}

bool read_texts(struct reading *reading, const struct node *node, const struct field *field,
                void *out) {
    (void)field;
    return collect_texts(reading, node, true, out);
}

bool read_phrases(struct reading *reading, const struct node *node, const struct field *field,
                  void *out) {
    (void)field;
    return collect_texts(reading, node, node->line == 0, out);
}

bool read_text(struct reading *reading, const struct node *node, const struct field *field,
               void *out) {
    (void)field;
    *(const char **)out = node->text;
    return expect_text(reading, node);
}

static bool choose(struct reading *reading, const struct node *node, struct text_list choices,
                   unsigned *out) {
    if (!expect_text(reading, node))
        return false;
    for (*out = 0; *out < choices.count; ++*out)
        if (strcasecmp(node->text, choices.items[*out]) == 0)
            return true;
    return value_fail(reading, node,
                      arena_printf(reading->arena, "is not known; %s",
                                   suggest(reading->arena, node->text, choices)));
}

bool read_choice(struct reading *reading, const struct node *node, const struct field *field,
                 void *out) {
    struct text_list choices = {(const char **)field->choices, 0};
    while (field->choices[choices.count])
        choices.count++;
    return choose(reading, node, choices, out);
}

bool read_severity(struct reading *reading, const struct node *node, const struct field *field,
                   void *out) {
    (void)field;
    const char *names[SEVERITY_CRITICAL + 1];
    for (size_t i = 0; i < COUNT(names); i++)
        names[i] = severity_name((enum severity)i);
    return choose(reading, node, (struct text_list){names, COUNT(names)}, out);
}

bool read_signal(struct reading *reading, const struct node *node, const struct field *field,
                 void *out) {
    (void)field;
    if (!expect_text(reading, node))
        return false;
    enum signal signal = signal_register(text_lower(arena_strdup(reading->arena, node->text)));
    if (!signal)
        return value_fail(reading, node,
                          "cannot name a signal; use up to 31 letters, digits and underscores, "
                          "and at most 63 signals");
    *(enum signal *)out = signal;
    if (!reading->signal_uses[signal])
        reading->signal_uses[signal] = arena_copy(reading->arena, node, sizeof *node);
    return true;
}

bool read_flag(struct reading *reading, const struct node *node, const struct field *field,
               void *out) {
    (void)field;
    static const char *const spellings[] = {"false", "true", "no", "yes", "off", "on"};
    if (!expect_text(reading, node))
        return false;
    for (size_t i = 0; i < COUNT(spellings); i++)
        if (strcasecmp(node->text, spellings[i]) == 0) {
            *(bool *)out = i % 2;
            return true;
        }
    return value_fail(reading, node, "is neither true nor false; write one of those");
}

bool node_number(struct reading *reading, const struct node *node, uint64_t least, uint64_t most,
                 uint64_t *out) {
    if (!expect_text(reading, node))
        return false;
    char *end;
    *out = strtoull(node->text, &end, 10);
    if (*end == '.')
        end += 1 + strspn(end + 1, "0");
    if (is_digit(node->text[0]) && !*end && *out >= least && *out <= most)
        return true;
    return value_fail(reading, node,
                      arena_printf(reading->arena,
                                   "will not do; write a whole number from %ju to %ju",
                                   (uintmax_t)least, (uintmax_t)most));
}

bool read_count(struct reading *reading, const struct node *node, const struct field *field,
                void *out) {
    uint64_t count = 0;
    bool ok = node_number(reading, node, field->least, field->most, &count);
    *(unsigned *)out = (unsigned)count;
    return ok;
}

bool check_version(struct reading *reading, const struct node *root) {
    const struct node *node = node_child(root, "version");
    if (!node || node->kind == NODE_EMPTY)
        return true;
    uint64_t version = 0;
    if (!expect_text(reading, node))
        return false;
    if (!node_number(reading, node, 1, UINT32_MAX, &version))
        return value_fail(reading, node, "is not a version; write 1");
    return version == 1 ||
           value_fail(reading, node, "is newer than this agenttap reads; upgrade it, or write 1");
}

bool read_elsewhere(struct reading *reading, const struct node *node, const struct field *field,
                    void *out) {
    (void)reading;
    (void)node;
    (void)field;
    (void)out;
    return true;
}

bool read_duration(struct reading *reading, const struct node *node, const struct field *field,
                   void *out) {
    (void)field;
    return expect_text(reading, node) &&
           (duration_parse(node->text, out) ||
            value_fail(
                reading, node,
                "is not a duration; write a number and a unit, such as 90s, 5m, 24h or 14d"));
}

bool read_size(struct reading *reading, const struct node *node, const struct field *field,
               void *out) {
    (void)field;
    return expect_text(reading, node) &&
           (size_parse(node->text, out) ||
            value_fail(reading, node,
                       "is not a size; write a number above 0 and a unit, such as 512MiB or 2GiB"));
}

bool read_network(struct reading *reading, const struct node *node, const struct field *field,
                  void *out) {
    (void)field;
    return expect_text(reading, node) &&
           (network_parse(node->text, out) ||
            value_fail(
                reading, node,
                "is not an address or a network; write one like 10.20.0.53 or 10.30.0.0/24"));
}

bool node_host_name(struct reading *reading, const struct node *node, const char **out) {
    char *name = text_lower(arena_strdup(reading->arena, node->text));
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.*");
    if (name[length] & 0x80)
        return value_fail(reading, node, "is not ASCII; write the name in its xn-- form");
    if (name[length])
        return value_fail(reading, node,
                          "is not a host name; write only the name, with no scheme, port or path");
    if (length > 1 && name[length - 1] == '.')
        name[--length] = '\0';
    if (length > 253 || strstr(name, "..") || strcmp(name, ".") == 0)
        return value_fail(reading, node, "is not a host name; write one like api.corp.example");
    *out = name[0] == '.' ? arena_printf(reading->arena, "*%s", name) : name;
    return true;
}
