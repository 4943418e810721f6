/* --set KEY=VALUE, applied to the tree before it is read, so that both pass the same checks. */
#include <stdlib.h>
#include <string.h>

#include "sensor/policy/config/document.h"

static void place_at(struct node *node, const char *path) {
    node->path = path;
    node->line = 0;
    for (size_t i = 0; i < node->count; i++)
        place_at(&node->children[i], path);
}

/* A value in brackets or braces is YAML, unless it is not, as in [::1]:9000. */
static struct node value_of(const char *text, const char *path, struct arena *arena) {
    struct node value;
    struct error ignored;
    if ((*text != '[' && *text != '{') ||
        !document_parse(path, text, strlen(text), arena, &value, &ignored))
        value = (struct node){.kind = *text ? NODE_TEXT : NODE_EMPTY,
                              .text = arena_strdup(arena, text)};
    place_at(&value, path);
    return value;
}

/* Finds or adds the child that one part of a dotted key names. NULL if there can be none. */
static struct node *step_into(struct node *parent, const char *part, const char *path,
                              struct arena *arena) {
    bool numbered = part[strspn(part, "0123456789")] == '\0';
    if (parent->kind == NODE_EMPTY || parent->kind == NODE_TEXT)
        parent->kind = numbered ? NODE_LIST : NODE_MAP;
    if (numbered != (parent->kind == NODE_LIST))
        return NULL;
    size_t index = numbered ? strtoul(part, NULL, 10) : parent->count;
    struct node *named = node_child(parent, part);
    if (named || index > parent->count)
        return named;
    if (index == parent->count)
        ARENA_PUSH(arena, parent->children, parent->count,
                   (struct node){.path = path, .key = numbered ? parent->key : part, .text = ""});
    return &parent->children[index];
}

bool document_set(struct node *root, const char *assignment, struct arena *arena,
                  struct error *error) {
    size_t length = strcspn(assignment, "=");
    if (!assignment[length] || length == 0 || (size_t)key_shown_length(assignment) < length)
        return error_set(error, "--set %.*s: write KEY=VALUE, as in --set lookback_days=30",
                         key_shown_length(assignment), assignment);
    char *parts = arena_text(arena, assignment, length);
    const char *path = arena_printf(arena, "--set %s", parts);
    struct node *node = root;
    for (const char *part; (part = strsep(&parts, "."));) {
        node = *part ? step_into(node, part, path, arena) : NULL;
        if (!node)
            return error_set(error,
                             "%s: there is no \"%s\" here; name a key, or number the items of a "
                             "list from 0, as in sinks.0.url",
                             path, part);
    }
    const char *key = node->key;
    *node = value_of(assignment + length + 1, path, arena);
    node->key = key;
    for (size_t i = 0; node->kind == NODE_LIST && i < node->count; i++)
        node->children[i].key = key;
    return true;
}
