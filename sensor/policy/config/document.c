/* Built on libyaml's events, because its own loader keeps duplicate keys, follows cyclic aliases
 * and nests without limit. */
#include "sensor/policy/config/document.h"

#include <stdarg.h>
#include <stdio.h>
#include <yaml.h>

#include "parsers/base/text.h"
#include "sensor/base/file.h"

enum { MAX_KEYS = 1000, MAX_KEY_SHOWN = 60, MAX_ANCHORS = 1000, MAX_COPIED = 100000 };

struct anchor {
    const char *name;
    struct node value;
};

struct loader {
    yaml_parser_t parser;
    const char *path, *bytes;
    size_t size;
    struct arena *arena;
    struct error *error;
    struct anchor *anchors;
    size_t anchor_count, copied;
    /* The current event. */
    yaml_event_type_t type;
    struct node node;
    const char *anchor; /* that it sets or, as an alias, refers to; or NULL */
};

bool node_fail(const struct node *node, struct error *error, const char *format, ...) {
    char cause[sizeof error->text];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    return node->line ? error_at(error, node->path, node->line, "%s", cause)
                      : error_set(error, "%s: %s", node->path, cause);
}

int key_shown_length(const char *key) {
    return (int)MIN(strcspn(key, ":= @/"), MAX_KEY_SHOWN);
}

struct node *node_child(const struct node *map, const char *key) {
    for (size_t i = 0; map->kind == NODE_MAP && i < map->count; i++)
        if (strcmp(map->children[i].key, key) == 0)
            return &map->children[i];
    return NULL;
}

static const char *syntax_fix(const struct loader *loader) {
    const yaml_parser_t *parser = &loader->parser;
    if (memmem(loader->bytes, loader->size, "```", 3) && strstr(parser->problem, "cannot start"))
        return "remove the ``` lines around the text";
    if (memmem(loader->bytes, loader->size, "\u00a0", 2))
        return "the file has no-break spaces, as text copied from a web page does; use plain ones";
    const char *context = parser->context ? parser->context : "";
    if (strstr(context, "alias") || strstr(context, "anchor"))
        return "put quotes around a value that starts with * or &";
    if (strstr(context, "next token") || strstr(parser->problem, "tab"))
        return "indent with spaces, not tabs, and put quotes around a value that starts with a "
               "symbol";
    if (strstr(parser->problem, "escape") || strstr(parser->problem, "hexdecimal"))
        return "use single quotes around a value with backslashes";
    if (strstr(context, "quoted"))
        return "close the quotes";
    if (strstr(context, "flow"))
        return "close each [ and {, and put quotes around a value that holds : [ ] { } or a comma";
    return "check the indentation, and put quotes around a value that holds a colon";
}

static bool fail_to_parse(const struct loader *loader) {
    const yaml_parser_t *parser = &loader->parser;
    if (!parser->problem)
        return error_set(loader->error, "%s: out of memory", loader->path);
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t i = 0; i < MIN(parser->problem_offset, loader->size); i++)
            line += loader->bytes[i] == '\n';
        return error_at(loader->error, loader->path, line, "%s; save the file as UTF-8 text",
                        parser->problem);
    }
    /* An unclosed bracket or quote is only noticed further down. */
    bool unclosed =
        parser->context &&
        (strstr(parser->context, "flow sequence") || strstr(parser->context, "flow mapping") ||
         strstr(parser->context, "quoted") || strstr(parser->context, "simple key"));
    size_t line = (unclosed ? parser->context_mark : parser->problem_mark).line + 1;
    return error_at(loader->error, loader->path, line, "not valid YAML (%s); %s", parser->problem,
                    syntax_fix(loader));
}

static bool take_scalar(struct loader *loader, const yaml_event_t *event) {
    struct node *node = &loader->node;
    size_t length = event->data.scalar.length;
    node->text = arena_text(loader->arena, (const char *)event->data.scalar.value, length);
    if (strlen(node->text) != length)
        return node_fail(node, loader->error, "a value holds a NUL character; remove it");
    bool plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    /* From a word processor. They would become part of the value, which would then match nothing.
     */
    if (plain && (text_starts(node->text, "\u201c") || text_starts(node->text, "\u2018") ||
                  text_starts(node->text, "\u201e")))
        return node_fail(node, loader->error, "this value is in curly quotes; use straight quotes");
    if (plain && (text_starts(node->text, "\u00a0") || text_ends(node->text, "\u00a0")))
        return node_fail(node, loader->error, "this line has a no-break space; use plain spaces");
    bool null = plain && (strcmp(node->text, "~") == 0 || strcasecmp(node->text, "null") == 0);
    node->kind = null || length == 0 ? NODE_EMPTY : NODE_TEXT;
    return true;
}

static const yaml_char_t *anchor_of(const yaml_event_t *event) {
    switch (event->type) {
    case YAML_ALIAS_EVENT:
        return event->data.alias.anchor;
    case YAML_SCALAR_EVENT:
        return event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}

static bool next_event(struct loader *loader) {
    yaml_event_t event;
    if (!yaml_parser_parse(&loader->parser, &event))
        return fail_to_parse(loader);
    loader->type = event.type;
    loader->node = (struct node){.path = loader->path, .line = (uint32_t)event.start_mark.line + 1};
    bool ok = event.type != YAML_SCALAR_EVENT || take_scalar(loader, &event);
    loader->anchor = arena_strdup(loader->arena, (const char *)anchor_of(&event));
    yaml_event_delete(&event);
    return ok;
}

/* Gives the node children of its own, since --set and the readers change a tree in place. */
static bool copy_below(struct loader *loader, struct node *node, unsigned depth) {
    loader->copied += 1 + (node->text ? strlen(node->text) / sizeof *node : 0);
    if (loader->copied > MAX_COPIED || depth > DOCUMENT_MAX_DEPTH)
        return false;
    struct node from = *node;
    node->text = arena_strdup(loader->arena, from.text);
    node->children = NULL;
    node->count = 0;
    for (size_t i = 0; i < from.count; i++) {
        struct node child = from.children[i];
        child.key = from.kind == NODE_LIST ? node->key : child.key;
        if (!copy_below(loader, &child, depth + 1))
            return false;
        ARENA_PUSH(loader->arena, node->children, node->count, child);
    }
    return true;
}

static bool read_alias(struct loader *loader, const char *key, unsigned depth, struct node *out) {
    size_t i = loader->anchor_count;
    while (i && strcmp(loader->anchors[i - 1].name, loader->anchor) != 0)
        i--;
    if (!i)
        return node_fail(
            &loader->node, loader->error,
            "this alias has no anchor above it; put quotes around a value that starts with *");
    *out = loader->anchors[i - 1].value;
    out->key = key;
    return copy_below(loader, out, depth) ||
           node_fail(&loader->node, loader->error,
                     "aliases make this file too large or too deep; write less with them");
}

/* `<<: *defaults` adds the keys that the mapping does not give itself. */
static bool merge_keys(struct loader *loader, struct node *map) {
    struct node *entry = node_child(map, "<<");
    if (!entry)
        return true;
    struct node merged = *entry;
    *entry = map->children[--map->count];
    const struct node *sources = merged.kind == NODE_LIST ? merged.children : &merged;
    for (size_t i = 0; i < (merged.kind == NODE_LIST ? merged.count : 1); i++) {
        if (sources[i].kind != NODE_MAP || map->count + sources[i].count > MAX_KEYS)
            return node_fail(&merged, loader->error,
                             "<< takes an alias of a mapping, as in <<: *defaults");
        for (size_t j = 0; j < sources[i].count; j++)
            if (!node_child(map, sources[i].children[j].key))
                ARENA_PUSH(loader->arena, map->children, map->count, sources[i].children[j]);
    }
    return true;
}

static bool read_value(struct loader *loader, const char *key, unsigned depth, struct node *out);

static bool read_entry(struct loader *loader, const struct node *map, unsigned depth,
                       struct node *out) {
    struct node key = loader->node;
    if (loader->type != YAML_SCALAR_EVENT)
        return node_fail(&key, loader->error, "a key must be a plain word");
    if (map->count == MAX_KEYS)
        return node_fail(&key, loader->error, "more than %d keys in one mapping", MAX_KEYS);
    const struct node *earlier = node_child(map, key.text);
    if (earlier)
        return node_fail(&key, loader->error,
                         "duplicate key \"%.*s\", first given on line %u; merge the two",
                         key_shown_length(key.text), key.text, earlier->line);
    if (!next_event(loader) || !read_value(loader, key.text, depth, out))
        return false;
    out->line = key.line;
    return true;
}

static bool read_written(struct loader *loader, const char *key, unsigned depth, struct node *out) {
    *out = loader->node;
    out->key = key;
    if (loader->type == YAML_SCALAR_EVENT)
        return true;
    if (depth == DOCUMENT_MAX_DEPTH)
        return node_fail(out, loader->error, "nested more than %d levels deep; flatten it",
                         DOCUMENT_MAX_DEPTH);
    out->kind = loader->type == YAML_MAPPING_START_EVENT ? NODE_MAP : NODE_LIST;
    while (next_event(loader)) {
        if (loader->type == YAML_MAPPING_END_EVENT || loader->type == YAML_SEQUENCE_END_EVENT)
            return merge_keys(loader, out);
        struct node child;
        if (out->kind == NODE_MAP ? !read_entry(loader, out, depth + 1, &child)
                                  : !read_value(loader, key, depth + 1, &child))
            return false;
        ARENA_PUSH(loader->arena, out->children, out->count, child);
    }
    return false;
}

/* Reads the value that the current event begins. */
static bool read_value(struct loader *loader, const char *key, unsigned depth, struct node *out) {
    const char *anchor = loader->anchor;
    if (loader->type == YAML_ALIAS_EVENT)
        return read_alias(loader, key, depth, out);
    if (!read_written(loader, key, depth, out))
        return false;
    if (anchor && loader->anchor_count == MAX_ANCHORS)
        return node_fail(out, loader->error, "more than %d anchors; remove some", MAX_ANCHORS);
    if (anchor)
        ARENA_PUSH(loader->arena, loader->anchors, loader->anchor_count,
                   (struct anchor){anchor, *out});
    return true;
}

static bool read_stream(struct loader *loader, struct node *root) {
    *root = (struct node){.path = loader->path, .line = 1, .key = "the file", .text = ""};
    while (next_event(loader)) {
        if (loader->type == YAML_STREAM_END_EVENT)
            return true;
        if (loader->type != YAML_DOCUMENT_START_EVENT)
            continue;
        struct node document = {0};
        if (!next_event(loader) || !read_value(loader, root->key, 0, &document))
            return false;
        if (document.kind == NODE_EMPTY)
            continue;
        if (root->kind != NODE_EMPTY)
            return node_fail(&document, loader->error,
                             "a second YAML document starts here; remove the --- and merge them");
        *root = document;
    }
    return false;
}

bool document_parse(const char *path, const char *bytes, size_t size, struct arena *arena,
                    struct node *root, struct error *error) {
    struct loader loader = {
        .path = path, .bytes = bytes, .size = size, .arena = arena, .error = error};
    if (!yaml_parser_initialize(&loader.parser))
        return error_set(error, "%s: out of memory", path);
    yaml_parser_set_input_string(&loader.parser, (const unsigned char *)bytes, size);
    /* libyaml reads a byte order mark itself, and goes wrong if it is also told the encoding. */
    if (size >= 2 && !bytes[0] != !bytes[1])
        yaml_parser_set_encoding(&loader.parser,
                                 bytes[0] ? YAML_UTF16LE_ENCODING : YAML_UTF16BE_ENCODING);
    bool ok = read_stream(&loader, root);
    yaml_parser_delete(&loader.parser);
    return ok;
}

bool document_load(const char *path, struct arena *arena, struct node *root, struct error *error) {
    size_t size;
    const char *bytes = file_read_whole(path, DOCUMENT_MAX_SIZE, arena, &size, error);
    return bytes && document_parse(arena_strdup(arena, path), bytes, size, arena, root, error);
}
