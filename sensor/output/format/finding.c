#include "sensor/output/format/finding.h"

#include <stdio.h>

#include "parsers/base/ascii.h"
#include "sensor/output/format/words.h"

enum { KEY_SIZE = 64 };

bool is_finding(enum record_type type) {
    return type != RECORD_OTHER && type != RECORD_INVENTORY && type != RECORD_COVERAGE;
}

const char *finding_subtype(const struct record_view *finding) {
    return finding->change ?: finding->condition ?: finding->action ?: finding->stage ?: "unknown";
}

const char *finding_title(const struct record_view *finding, struct arena *arena) {
    const char *subtype = finding_subtype(finding);
    struct buffer title = {0};
    if (finding->kind == RECORD_HEALTH) {
        words_add(&title, "Sensor health: %s %s", subtype, finding->state ?: "");
    } else if (finding->kind == RECORD_AUDIT) {
        words_add(&title, "Audit: %s by %s", subtype, finding->actor ?: "?");
    } else {
        words_title(&title, finding);
        words_add(&title, ": %s", subtype);
    }
    const char *text = arena_strdup(arena, title.data);
    buffer_free(&title);
    return text;
}

/* What a session did to others outranks its calls to a provider, and those outrank lookups. */
static int connection_rank(const struct evidence_view *item) {
    if (!item->server_ip && !item->name)
        return 0;
    if (text_equal(item->protocol, "dns") || !item->server_ip)
        return 1;
    const char *signal = item->signal ?: "llm";
    return text_equal(signal, "llm") || text_equal(signal, "agent_loop") ? 2 : 3;
}

struct evidence_view finding_connection(const struct record_view *finding) {
    struct evidence_view best = {0};
    VIEW_EACH(item, finding->evidence)
        if (connection_rank(item) >= MAX(connection_rank(&best), 1))
            best = *item;
    return best;
}

const char *attack_technique(const char *id, struct arena *arena) {
    const char *dot = strrchr(id, '.'); /* an ATLAS id, such as AML.T0051, has one of its own */
    return dot && is_digit(dot[1]) ? arena_text(arena, id, (size_t)(dot - id)) : id;
}

void put_json(json_t *object, const char *path, json_t *value) {
    if (!value || json_is_null(value) || (json_is_array(value) && !json_array_size(value))) {
        json_decref(value);
        return;
    }
    for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
        char key[KEY_SIZE];
        snprintf(key, sizeof key, "%.*s", (int)(dot - path), path);
        if (!json_object_get(object, key))
            record_set(object, key, json_object());
        object = json_object_get(object, key);
    }
    record_set(object, path, value);
}

void put_text(json_t *object, const char *path, const char *text) {
    put_json(object, path, json_text(text));
}

void put_number(json_t *object, const char *path, int64_t number) {
    put_json(object, path, number ? json_integer(number) : NULL);
}

void put_texts(json_t *object, const char *path, struct text_list texts) {
    json_t *array = json_array();
    VIEW_EACH(text, texts)
        json_array_append_new(array, json_text(*text));
    put_json(object, path, array);
}
