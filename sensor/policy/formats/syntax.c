#include "sensor/policy/formats/syntax.h"

#include "parsers/feeds/event_words.h"

/* The readers below are handed `reading`, and find the rest around it. */
struct building {
    struct reading reading;
    struct mapping *mapping;
    struct regex **regexes;
};

static struct building *building_of(struct reading *reading) {
    return (struct building *)reading;
}

static bool expect_map(struct reading *reading, const struct node *node, const char *example) {
    return node->kind == NODE_MAP ||
           node_fail(node, reading->error, "%s must hold keys and values, as in {%s}", node->key,
                     example);
}

static bool add_path(struct reading *reading, const struct node *node, const char *path,
                     size_t *slot) {
    enum { MAX_PATH_SIZE = 255 };
    if (!*path || strlen(path) > MAX_PATH_SIZE)
        return node_fail(node, reading->error, "%s: a field's name must have 1 to %d bytes",
                         node->key, MAX_PATH_SIZE);
    *slot = path_index_add(&building_of(reading)->mapping->paths, reading->arena, path);
    return true;
}

static bool read_regex(struct reading *reading, const struct node *node, const struct field *field,
                       void *out) {
    const char *pattern, *fault;
    if (!read_text(reading, node, field, (void *)&pattern))
        return false;
    const struct regex *regex =
        regex_compile(reading->arena, pattern, building_of(reading)->regexes, &fault);
    *(const struct regex **)out = regex;
    return regex ||
           node_fail(node, reading->error, "%s: %s; write it in PCRE2 syntax, in single quotes",
                     node->key, fault);
}

static bool read_tests(struct reading *reading, const struct node *node, const struct field *field,
                       void *out) {
    struct mapping_tests *tests = out;
    if (!expect_map(reading, node, "type: exec"))
        return false;
    for (const struct node *entry = node->children; entry < node->children + node->count; entry++) {
        struct mapping_test test = {.or_next = true};
        if (entry->kind == NODE_EMPTY)
            return node_fail(entry, reading->error, "%s needs a value; \"*\" stands for any",
                             entry->key);
        if (!read_phrases(reading, entry, field, &test.globs))
            return false;
        for (const char *rest = entry->key; test.or_next;
             rest += strlen(test.path) + test.or_next) {
            test.path = arena_text(reading->arena, rest, strcspn(rest, "|"));
            test.or_next = strchr(rest, '|');
            if (!add_path(reading, node, test.path, &test.slot))
                return false;
            ARENA_PUSH(reading->arena, tests->items, tests->count, test);
        }
    }
    return true;
}

static bool read_pairs(struct reading *reading, const struct node *node, const struct field *field,
                       void *out) {
    (void)field;
    struct text_pairs *pairs = out;
    if (!expect_map(reading, node, "old: new"))
        return false;
    for (const struct node *entry = node->children; entry < node->children + node->count; entry++) {
        if (!*entry->key || !entry->text)
            return node_fail(entry, reading->error, "%s takes pairs of texts, as in {old: new}",
                             node->key);
        ARENA_PUSH(reading->arena, pairs->items, pairs->count,
                   ((struct text_pair){entry->key, entry->text}));
    }
    return true;
}

static void add_plain_term(struct arena *arena, struct mapping_source *source, const char *text,
                           size_t size) {
    ARENA_PUSH(arena, source->terms, source->term_count,
               (struct mapping_term){.text = arena_text(arena, text, size)});
}

/* A field's name, or a template that has such names in braces. */
static bool read_terms(struct reading *reading, const struct node *node, const struct field *field,
                       void *out) {
    struct mapping_source *source = out;
    const char *text;
    if (!read_text(reading, node, field, (void *)&text))
        return false;
    if (!strchr(text, '{'))
        text = arena_printf(reading->arena, "{%s}", text);
    while (*text) {
        size_t size = strcspn(text + (*text == '{'), *text == '{' ? "}" : "{");
        struct mapping_term term = {0};
        if (*text != '{') {
            add_plain_term(reading->arena, source, text, size);
            text += size;
            continue;
        }
        if (!text[size + 1])
            return value_fail(reading, node, "has a { with no }");
        if (!add_path(reading, node, arena_text(reading->arena, text + 1, size), &term.slot))
            return false;
        ARENA_PUSH(reading->arena, source->terms, source->term_count, term);
        text += size + 2;
    }
    return true;
}

static bool read_constant(struct reading *reading, const struct node *node,
                          const struct field *field, void *out) {
    const char *text;
    if (!read_text(reading, node, field, (void *)&text))
        return false;
    add_plain_term(reading->arena, out, text, strlen(text));
    return true;
}

static bool read_source(struct reading *reading, const struct node *node,
                        struct mapping_source *out) {
    static const char *const encodings[] = {"none", "base64", "percent", NULL};
    static const struct field keys[] = {
        {.key = "from", .read = read_terms},
        {.key = "value", .read = read_constant},
        FIELD(struct mapping_source, "decode", encoding, read_choice, .choices = encodings),
        FIELD(struct mapping_source, "extract", extract, read_regex),
        FIELD(struct mapping_source, "replace", replace, read_pairs),
        FIELD(struct mapping_source, "values", values, read_pairs),
        {0}};
    if (node->kind != NODE_MAP)
        return read_terms(reading, node, NULL, out);
    if (!section_read(reading, node, &(struct section){.fields = keys}, out))
        return false;
    out->changes = out->encoding || out->extract || out->replace.count || out->values.count;
    return (out->term_count && !(node_child(node, "from") && node_child(node, "value"))) ||
           node_fail(node, reading->error, "%s needs either from or value", node->key);
}

static bool fail_unknown_target(struct reading *reading, const struct node *entry) {
    struct text_list names = {0};
    for (const char *name; (name = target_name(names.count));)
        ARENA_PUSH(reading->arena, names.items, names.count, name);
    return node_fail(entry, reading->error, "an event has no field \"%s\"; %s", entry->key,
                     suggest(reading->arena, entry->key, names));
}

static bool read_fields(struct reading *reading, const struct node *node, const struct field *field,
                        void *out) {
    (void)field;
    struct mapping_fields *fields = out;
    if (!expect_map(reading, node, "process.pid: ProcessId"))
        return false;
    for (const struct node *entry = node->children; entry < node->children + node->count; entry++) {
        const struct node *items = entry->kind == NODE_LIST ? entry->children : entry;
        struct mapping_field found = {
            .target = target_named(entry->key),
            .source_count = entry->kind == NODE_LIST ? entry->count : entry->kind != NODE_EMPTY};
        if (!found.target)
            return fail_unknown_target(reading, entry);
        found.sources = arena_alloc(reading->arena, found.source_count * sizeof *found.sources);
        for (size_t i = 0; i < found.source_count; i++)
            if (!read_source(reading, &items[i], &found.sources[i]))
                return false;
        ARENA_PUSH(reading->arena, fields->items, fields->count, found);
    }
    return true;
}

static bool read_kind(struct reading *reading, const struct node *node, const struct field *field,
                      void *out) {
    (void)field;
    struct mapping_case *entry = out;
    entry->forked = text_equal(node->text, "fork");
    entry->kind = EVENT_PROCESS_START;
    return entry->forked ||
           read_choice(reading, node, &(struct field){.choices = event_kind_words}, &entry->kind);
}

static bool read_target(struct reading *reading, const struct node *node, const struct field *field,
                        void *out) {
    const char *name;
    return read_text(reading, node, field, (void *)&name) &&
           ((*(const struct target **)out = target_named(name)) ||
            value_fail(reading, node, "must name a field of the event, such as file.path"));
}

static bool finish_case(struct reading *reading, const struct node *map, void *out) {
    struct mapping_case *entry = out;
    const struct node *kind = node_child(map, "kind"), *action = node_child(map, "action");
    if ((kind && kind->kind != NODE_EMPTY) + !!entry->skip + !!entry->unreadable != 1)
        return node_fail(map, reading->error,
                         "this entry of events needs one of kind, skip and unreadable");
    if (entry->each && !entry->for_each)
        return node_fail(map, reading->error, "items needs for_each: the field that it cuts up");
    const char *const *actions = entry->kind == EVENT_FILE        ? file_action_words
                                 : entry->kind == EVENT_CONTAINER ? container_action_words
                                                                  : NULL;
    if (!actions != !action)
        return node_fail(map, reading->error,
                         "the kinds file and container need an action, and no other takes one");
    return !action ||
           read_choice(reading, action, &(struct field){.choices = actions}, &entry->action);
}

static const struct field case_keys[] = {
    FIELD(struct mapping_case, "when", when, read_tests),
    FIELD(struct mapping_case, "unless", unless, read_tests),
    {.key = "kind", .read = read_kind},
    {.key = "action", .read = read_elsewhere},
    FIELD(struct mapping_case, "fields", fields, read_fields),
    FIELD(struct mapping_case, "for_each", for_each, read_target),
    FIELD(struct mapping_case, "items", each, read_regex),
    FIELD(struct mapping_case, "skip", skip, read_text),
    FIELD(struct mapping_case, "unreadable", unreadable, read_text),
    FIELD(struct mapping_case, "continue", goes_on, read_flag),
    {0}};

static const struct section case_section = {
    .fields = case_keys, .size = sizeof(struct mapping_case), .finish = finish_case};

static bool read_expected(struct reading *reading, const struct node *node,
                          const struct field *field, void *out) {
    (void)field;
    (void)out;
    if (text_equal(node->text, "nothing"))
        return true;
    if (!expect_map(reading, node, "kind: start"))
        return false;
    for (const struct node *entry = node->children; entry < node->children + node->count; entry++) {
        if (!text_equal(entry->key, "kind") && !text_equal(entry->key, "action") &&
            !target_named(entry->key))
            return fail_unknown_target(reading, entry);
        if (!entry->text)
            return node_fail(entry, reading->error,
                             "%s takes a single value; put spaces between several", entry->key);
    }
    return true;
}

static bool read_examples(struct reading *reading, const struct node *node,
                          const struct field *field, void *out) {
    (void)field;
    (void)out;
    static const struct field keys[] = {{.key = "record", .read = read_text, .required = true},
                                        {.key = "gives", .read = read_expected, .required = true},
                                        {0}};
    if (node->kind != NODE_LIST)
        return node_fail(node, reading->error,
                         "examples must be a list; start each with \"- record:\"");
    const char *record;
    for (size_t i = 0; i < node->count; i++)
        if (!section_read(reading, &node->children[i], &(struct section){.fields = keys},
                          (void *)&record))
            return false;
    return true;
}

static void share_fields(struct arena *arena, struct mapping_fields shared,
                         struct mapping_fields *own) {
    for (size_t i = 0; i < shared.count; i++) {
        bool replaced = false;
        for (size_t j = 0; j < own->count; j++)
            replaced |= own->items[j].target == shared.items[i].target;
        if (!replaced)
            ARENA_PUSH(arena, own->items, own->count, shared.items[i]);
    }
}

static bool finish_mapping(struct reading *reading, const struct node *map, void *out) {
    struct mapping *mapping = out;
    if (!mapping->line && !mapping->recognise.count)
        return node_fail(map, reading->error,
                         "the format \"%s\" needs recognise: fields that only its records have",
                         mapping->name);
    if (mapping->line && mapping->columns.count)
        return node_fail(map, reading->error, "give line or columns, not both");
    if (!mapping->separator)
        mapping->separator = mapping->line ? " " : ",";
    if (!*mapping->separator || (mapping->columns.count && mapping->separator[1]))
        return node_fail(node_child(map, "separator"), reading->error,
                         "separator must be one character");
    struct mapping_fields shared = {0};
    const struct node *fields = node_child(map, "fields");
    if (fields && fields->kind != NODE_EMPTY && !read_fields(reading, fields, NULL, &shared))
        return false;
    for (size_t i = 0; i < mapping->case_count; i++)
        share_fields(reading->arena, shared, &mapping->cases[i].fields);
    path_index_add(&mapping->paths, reading->arena, ""); /* so that there is a slot at all */
    return true;
}

bool mapping_read(struct reading *reading, const struct node *node, struct regex **regexes,
                  struct mapping *out) {
    static const char *const quotings[] = {"none", "double", "shell", "script", NULL};
    static const struct field keys[] = {
        FIELD(struct mapping, "id", name, read_text, .required = true),
        {.key = "enabled", .read = read_elsewhere},
        FIELD(struct mapping, "line", line, read_regex),
        FIELD(struct mapping, "columns", columns, read_texts),
        FIELD(struct mapping, "separator", separator, read_text),
        FIELD(struct mapping, "recognise", recognise, read_tests),
        FIELD(struct mapping, "recognize", recognise, read_tests, .alias = true),
        FIELD(struct mapping, "empty", empty, read_phrases),
        FIELD(struct mapping, "quoting", quoting, read_choice, .choices = quotings),
        {.key = "fields", .read = read_elsewhere},
        SECTIONS(struct mapping, "events", cases, case_count, case_section, .required = true),
        {.key = "examples", .read = read_examples},
        {0}};
    struct building building = {*reading, out, regexes};
    return section_read(&building.reading, node,
                        &(struct section){.fields = keys, .finish = finish_mapping}, out);
}
