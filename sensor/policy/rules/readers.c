#include "sensor/policy/rules/readers.h"

#include "parsers/base/text.h"
#include "sensor/policy/rules/model.h"

bool read_lowered(struct reading *reading, const struct node *node, const struct field *field,
                  void *out) {
    const struct text_list *list = out;
    if (!read_texts(reading, node, field, out))
        return false;
    for (size_t i = 0; i < list->count; i++)
        for (char *at = (char *)list->items[i]; *at; at++) /* the texts are the document's own */
            *at = (char)(*at == '\\' ? '/' : ascii_lower(*at));
    return true;
}

bool read_paths(struct reading *reading, const struct node *node, const struct field *field,
                void *out) {
    const struct text_list *list = out;
    if (!read_lowered(reading, node, field, out))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const char *path = list->items[i];
        if (text_starts(path, "~/"))
            list->items[i] += 2;
        else if (path_looks_windows(path))
            list->items[i] =
                path[1] == ':' ? arena_printf(reading->arena, "/%c%s", *path, path + 2) : path + 1;
    }
    return true;
}

bool read_program_names(struct reading *reading, const struct node *node, const struct field *field,
                        void *out) {
    const struct text_list *list = out;
    if (!read_lowered(reading, node, field, out))
        return false;
    for (size_t i = 0; i < list->count; i++) {
        const char *name = list->items[i];
        if (strchr(name, '/') && *name != '@') /* which starts an npm package's name */
            return node_fail(node, reading->error,
                             "%s: \"%s\" is a path; write the bare name, or put it under paths",
                             node->key, name);
        if (text_ends(name, ".exe"))
            list->items[i] = arena_text(reading->arena, name, strlen(name) - 4);
    }
    return true;
}

static bool add_host_pattern(struct reading *reading, const struct node *item,
                             struct text_list *patterns) {
    const char *region = strstr(item->text, ".{region}."), *name;
    struct node plain = *item;
    if (region)
        plain.text = arena_printf(reading->arena, "%.*s%s", (int)(region - item->text), item->text,
                                  region + strlen(".{region}"));
    if (!node_host_name(reading, &plain, &name))
        return false;
    if (region)
        name = text_lower(arena_strdup(reading->arena, item->text));
    ARENA_PUSH(reading->arena, patterns->items, patterns->count, name);
    return true;
}

bool read_host_patterns(struct reading *reading, const struct node *node, const struct field *field,
                        void *out) {
    (void)field;
    struct text_list *patterns = out;
    struct node list;
    if (!node_items(reading, node, true, &list))
        return false;
    for (size_t i = 0; i < list.count; i++)
        if (!add_host_pattern(reading, &list.children[i], patterns))
            return false;
    return true;
}

bool read_hosts(struct reading *reading, const struct node *node, const struct field *field,
                void *out) {
    struct target_list *hosts = out;
    struct node list;
    if (!node_items(reading, node, true, &list))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        const struct node *item = &list.children[i];
        bool ok = strchr(item->text, '{') ? add_host_pattern(reading, item, &hosts->names)
                                          : read_targets(reading, item, field, hosts);
        if (!ok)
            return false;
    }
    return true;
}

bool read_ports(struct reading *reading, const struct node *node, const struct field *field,
                void *out) {
    (void)field;
    struct ports *ports = out;
    struct node list;
    if (!node_items(reading, node, true, &list))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        uint64_t port;
        if (!node_number(reading, &list.children[i], 1, UINT16_MAX, &port))
            return false;
        ARENA_PUSH(reading->arena, ports->items, ports->count, (uint16_t)port);
    }
    return true;
}

static bool read_patterns(struct reading *reading, const struct node *node, bool with_program,
                          struct patterns *out) {
    struct node list;
    if (!node_items(reading, node, false, &list))
        return false;
    out->items = arena_alloc(reading->arena, list.count * sizeof *out->items);
    for (; out->count < list.count; out->count++) {
        const struct node *item = &list.children[out->count];
        const char *complaint =
            pattern_compile(item->text, with_program, reading->arena, &out->items[out->count]);
        if (complaint)
            return value_fail(reading, item, complaint);
    }
    return true;
}

bool read_commands(struct reading *reading, const struct node *node, const struct field *field,
                   void *out) {
    (void)field;
    return read_patterns(reading, node, true, out);
}

bool read_arguments(struct reading *reading, const struct node *node, const struct field *field,
                    void *out) {
    (void)field;
    return read_patterns(reading, node, false, out);
}
