/* OpenTelemetry's logs as OTLP JSON. Each log record becomes a plain object that holds its
 * attributes and its resource's, with `time` and `body`. */
#include "parsers/base/text.h"
#include "parsers/feeds/unwrap/layers.h"

/* Every record is read with its resource, so a large one would cost its size again for each. */
enum { RESOURCE_ATTRIBUTES = 128, LONGEST_RESOURCE_VALUE = 1024 };

/* An AnyValue has one member, whose name gives its type. */
static void add_any_value(struct arena *arena, struct value *object, const char *key,
                          const struct value *any) {
    const struct value *inner = object_members(any);
    if (key && inner && inner->type == VALUE_TEXT)
        value_add(arena, object, key, inner->text);
}

static void add_attributes(struct arena *arena, struct value *object, const struct value *list) {
    VALUE_EACH(attribute, list)
        add_any_value(arena, object, TEXT_AT(attribute, "key"), value_at(attribute, "value"));
}

static const struct value *read_resource(struct arena *arena, const struct value *list) {
    struct value *resource = value_new_object(arena);
    size_t kept = 0;
    VALUE_EACH(attribute, list) {
        const struct value *any = value_at(attribute, "value"), *inner = object_members(any);
        if (inner && inner->type == VALUE_TEXT && strlen(inner->text) <= LONGEST_RESOURCE_VALUE &&
            kept++ < RESOURCE_ATTRIBUTES)
            add_any_value(arena, resource, TEXT_AT(attribute, "key"), any);
    }
    return resource;
}

static const struct value *flatten(struct arena *arena, const struct value *resource,
                                   const struct value *entry) {
    struct value *record = arena_copy(arena, resource, sizeof *resource);
    add_attributes(arena, record, value_at(entry, "attributes"));
    add_any_value(arena, record, "body", value_at(entry, "body"));
    const char *time = TEXT_AT(entry, "timeUnixNano");
    if (!time || text_equal(time, "0"))
        time = TEXT_AT(entry, "observedTimeUnixNano");
    if (time)
        value_add(arena, record, "time", time);
    return record;
}

bool open_otlp(struct decoder *decoder, const struct value *request, const struct wrapping *outer) {
    struct arena *arena = &decoder->arena;
    struct wrapping at = layer_inside(outer);
    bool found = false;
    VALUE_EACH(logs, value_at(request, "resourceLogs")) {
        const struct value *resource = read_resource(arena, value_at(logs, "resource.attributes"));
        VALUE_EACH(scope, value_at(logs, "scopeLogs"))
            VALUE_EACH(entry, value_at(scope, "logRecords")) {
                found = true;
                decoder->unwrapping.miss.reason = NULL;
                if (open_value(decoder, flatten(arena, resource, entry), &at))
                    continue;
                note_miss(decoder, OUTCOME_IRRELEVANT, FOREIGN_LINE);
                report_miss(decoder, at.start);
            }
    }
    return found;
}
