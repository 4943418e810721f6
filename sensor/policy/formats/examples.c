/* Reads each example of a format as a feed of one record, and compares its first event. */
#include "parsers/base/timestamp.h"
#include "parsers/feeds/event_words.h"
#include "sensor/policy/formats/syntax.h"

struct example {
    const struct mapping *mapping;
    const struct node *gives;
    struct arena *arena;
    bool had_event, recognised;
    const char *failure;
};

static const char *shown_at(const struct event *event, const char *key, struct arena *arena) {
    if (text_equal(key, "kind"))
        return event->forked ? "fork" : event_kind_words[event->kind];
    if (!text_equal(key, "action"))
        return target_show(target_named(key), event, arena);
    return event->kind == EVENT_FILE        ? file_action_words[event->file.action]
           : event->kind == EVENT_CONTAINER ? container_action_words[event->container_action]
                                            : NULL;
}

/* Times may be written in any form that a feed may use. */
static const char *expected_at(const struct node *entry, struct arena *arena) {
    nanos time;
    if (entry->kind == NODE_EMPTY)
        return NULL;
    if ((text_equal(entry->key, "time") || text_ends(entry->key, ".start")) &&
        time_parse(entry->text, strlen(entry->text), &time) == TIME_OK)
        return time_format(time, arena_alloc(arena, TIME_TEXT_SIZE));
    return entry->text;
}

static void take_event(void *context, const struct event *event) {
    struct example *example = context;
    if (example->had_event)
        return;
    example->had_event = true;
    if (example->gives->kind != NODE_MAP)
        example->failure = "must give nothing, and gives an event";
    for (size_t i = 0; i < example->gives->count && !example->failure; i++) {
        const struct node *entry = &example->gives->children[i];
        const char *found = shown_at(event, entry->key, example->arena);
        if (!text_equal(found, expected_at(entry, example->arena)))
            example->failure = arena_printf(example->arena, "must give %s \"%s\", and gives \"%s\"",
                                            entry->key, entry->text, found ? found : "");
    }
}

static void take_outcome(void *context, const struct record_outcome *outcome) {
    struct example *example = context;
    example->recognised |= text_equal(outcome->format, example->mapping->name);
    bool wanted = outcome->kind != OUTCOME_UNREADABLE && example->gives->kind != NODE_MAP;
    if (!example->failure && !example->had_event && !wanted)
        example->failure = arena_printf(example->arena, "gives no event: %s", outcome->reason);
}

size_t mapping_run_examples(struct feed_catalog catalog, const struct mapping *mapping,
                            const struct node *node, struct text_list *failures,
                            struct arena *arena) {
    const struct node *examples = node_child(node, "examples");
    catalog.mappings = &mapping;
    catalog.mapping_count = catalog.own_count = 1;
    for (size_t i = 0; examples && i < examples->count; i++) {
        const struct node *record = node_child(&examples->children[i], "record");
        struct example example = {mapping, node_child(&examples->children[i], "gives"),
                                  .arena = arena};
        struct feed_stream *stream = feed_stream_new(&(struct feed_setup){.source = record->path,
                                                                          .host = "unnamed",
                                                                          .format = mapping->name,
                                                                          .catalog = &catalog,
                                                                          .emit = take_event,
                                                                          .report = take_outcome,
                                                                          .context = &example});
        feed_stream_add(stream, cursor_of(record->text, strlen(record->text)));
        feed_stream_end(stream);
        feed_stream_free(stream);
        if (!example.recognised && !example.failure)
            example.failure = "is not recognised";
        if (example.failure)
            ARENA_PUSH(arena, failures->items, failures->count,
                       arena_printf(arena, "%s:%u: this example of the format \"%s\" %s",
                                    record->path, record->line, mapping->name, example.failure));
    }
    return examples ? examples->count : 0;
}
