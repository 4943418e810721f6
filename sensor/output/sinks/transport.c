#include "sensor/output/sinks/transport.h"

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/policy/config/sections.h"

/* Every type of sink. ROW(NAME) stands for the `transport_NAME` that its file defines. */
#define SINK_TYPES(ROW)                                                                            \
    ROW(stdout) ROW(file) ROW(syslog) ROW(splunk) ROW(elastic) ROW(webhook) ROW(redis)

#define DECLARE(name) extern const struct transport_type transport_##name;
#define ADDRESS(name) &transport_##name,
SINK_TYPES(DECLARE)
static const struct transport_type *const types[] = {SINK_TYPES(ADDRESS)};

static const struct transport_type *type_named(const char *name) {
    for (size_t i = 0; i < COUNT(types); i++)
        if (text_equal(types[i]->name, name))
            return types[i];
    return NULL;
}

const char *sink_setting(const struct sink_config *sink, const char *key) {
    const struct node *value = sink->node ? node_child(sink->node, key) : NULL;
    return value && value->kind == NODE_TEXT ? value->text : NULL;
}

static struct text_list own_keys(struct arena *arena) {
    struct text_list keys = {0};
    for (size_t i = 0; i < COUNT(types); i++)
        for (size_t n = 0; n < TRANSPORT_KEYS_MAX && types[i]->keys[n]; n++)
            list_add_once(&keys, types[i]->keys[n], arena);
    return keys;
}

/* A key of another type is accepted and ignored, so that changing `type` alone is enough. */
static bool check_key(struct reading *reading, const struct node *map, const struct node *entry) {
    for (const struct field *field = sink_section.fields; field->key; field++)
        if (text_equal(field->key, entry->key))
            return true;
    struct text_list keys = own_keys(reading->arena);
    if (!list_has(keys, entry->key))
        return fail_unknown_key(reading, map, entry, sink_section.fields, keys);
    const char *text;
    return entry->kind == NODE_EMPTY || read_text(reading, entry, NULL, (void *)&text);
}

static bool fail_unknown_type(struct reading *reading, const struct sink_config *sink) {
    const char *names[COUNT(types)];
    for (size_t i = 0; i < COUNT(types); i++)
        names[i] = types[i]->name;
    const char *hint = suggest(reading->arena, sink->type, (struct text_list){names, COUNT(names)});
    return value_fail(reading, node_child(sink->node, "type"),
                      arena_printf(reading->arena, "is not known; %s", hint));
}

static bool check_keys(struct reading *reading, const struct sink_config *sink) {
    const struct node *map = sink->node;
    const struct transport_type *type = type_named(sink->type);
    if (!type)
        return fail_unknown_type(reading, sink);
    for (size_t i = 0; i < map->count; i++)
        if (!check_key(reading, map, &map->children[i]))
            return false;
    if (type->required && !*(sink_setting(sink, type->required) ?: ""))
        return node_fail(map, reading->error, "a %s sink has no \"%s\"; add one like %s",
                         type->name, type->required, type->example);
    const char *url = sink->url ?: "";
    return !type->over_http || text_glob("http://?*", url) || text_glob("https://?*", url) ||
           node_fail(*url ? node_child(map, "url") : map, reading->error,
                     "a %s sink needs a \"url\" that starts with https:// or http://", type->name);
}

bool sinks_check_keys(const struct config *config, struct error *error) {
    struct arena arena = {0};
    struct reading reading = {.arena = &arena, .error = error};
    bool valid = true;
    for (size_t i = 0; i < config->sink_count && valid; i++)
        valid = check_keys(&reading, &config->sinks[i]);
    arena_free(&arena);
    return valid;
}

bool transport_open(const struct sink_config *sink, const struct sinks_setup *shared,
                    struct transport *out, struct error *error) {
    const struct transport_type *type = type_named(sink->type);
    if (!type)
        return error_set(error, "sink %s: its type is not known", sink->name);
    enum format usual = type == &transport_stdout ? shared->stdout_format : type->format;
    struct arena arena = {0};
    struct transport_setup setup = {sink, shared, sink->format_given ? sink->format : usual,
                                    &arena};
    struct error cause;
    void *state = filter_check(sink, &cause) ? type->open(&setup, &cause) : NULL;
    if (!state) {
        arena_free(&arena);
        return error_set(error, "sink %s: %s", sink->name, cause.text);
    }
    *out = (struct transport){type, state, arena, setup.format};
    return true;
}

void transport_close(struct transport *transport) {
    if (transport->type)
        transport->type->close(transport->state);
    arena_free(&transport->arena);
    *transport = (struct transport){0};
}

void delivery_reject(struct delivery *delivery, const char *cause) {
    delivery->status = DELIVERY_REJECTED;
    delivery->cause = must_strdup(cause);
}

enum send_outcome attempt_sent(struct attempt *attempt, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (attempt->deliveries[i]->status == DELIVERY_PENDING)
            attempt->deliveries[i]->status = DELIVERY_SENT;
    return OUTCOME_PROGRESS;
}
