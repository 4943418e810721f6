#include "sensor/format/finding.h"

#include <stdio.h>

#include "parsers/base/text.h"
#include "sensor/format/words.h"

static const struct {
    const char *type, *subtype_key;
} kinds[] = {
    [FINDING_ALERT] = {"alert", "stage"},
    [FINDING_SESSION] = {"session", "stage"},
    [FINDING_CORRECTION] = {"correction", "change"},
    [FINDING_HEALTH] = {"health", "condition"},
    [FINDING_AUDIT] = {"audit", "action"},
};

/* What a session did to others outranks its calls to a provider, and those outrank lookups. */
static int connection_rank(const json_t *item) {
    if (!record_text(item, "server_ip") && !record_text(item, "name"))
        return 0;
    if (text_equal(record_text(item, "protocol"), "dns") || !record_text(item, "server_ip"))
        return 1;
    const char *signal = words_or(item, "signal", "llm");
    return text_equal(signal, "llm") || text_equal(signal, "agent_loop") ? 2 : 3;
}

static void choose_evidence(struct finding *finding) {
    int best = 1;
    for (size_t i = 0; i < json_array_size(finding->evidence); i++) {
        const json_t *item = json_array_get(finding->evidence, i);
        if (connection_rank(item) >= best) {
            best = connection_rank(item);
            finding->connection = item;
        }
        if (!finding->process && text_equal(record_text(item, "signal"), "harness"))
            finding->process = item;
    }
}

bool finding_read(const json_t *record, struct finding *out) {
    size_t kind = 0;
    while (kind < COUNT(kinds) && !text_equal(kinds[kind].type, record_text(record, "type")))
        kind++;
    if (kind == COUNT(kinds))
        return false;
    *out = (struct finding){
        .record = record,
        .kind = (enum finding_kind)kind,
        .type = kinds[kind].type,
        .subtype = words_or(record, kinds[kind].subtype_key, "unknown"),
        .time = record_time(record, "time"),
        .evidence = json_object_get(record, "evidence"),
    };
    if (!severity_parse(record_text(record, "severity"), &out->severity))
        out->severity = SEVERITY_INFO;
    choose_evidence(out);
    return true;
}

json_t *finding_title(const struct finding *finding) {
    const json_t *record = finding->record;
    struct buffer title = {0};
    if (finding->kind == FINDING_HEALTH) {
        words_add(&title, "Sensor health: %s %s", finding->subtype, words_or(record, "state", ""));
    } else if (finding->kind == FINDING_AUDIT) {
        words_add(&title, "Audit: %s by %s", finding->subtype, words_or(record, "actor", "?"));
    } else {
        words_title(&title, record);
        words_add(&title, ": %s", finding->subtype);
    }
    json_t *text = json_text(title.data);
    buffer_free(&title);
    return text;
}

json_t *attack_technique(const char *id) {
    return json_stringn(id, strcspn(id, "."));
}

enum { KEY_SIZE = 64 };

/* Copies the path's first step into `key` and moves past it. False at the last step. */
static bool path_step(const char **path, char key[KEY_SIZE]) {
    const char *dot = strchr(*path, '.');
    if (!dot)
        return false;
    snprintf(key, KEY_SIZE, "%.*s", (int)(dot - *path), *path);
    *path = dot + 1;
    return true;
}

void path_set(json_t *object, const char *path, json_t *value) {
    if (!value || json_is_null(value) || (json_is_array(value) && !json_array_size(value))) {
        json_decref(value);
        return;
    }
    for (char key[KEY_SIZE]; path_step(&path, key); object = json_object_get(object, key))
        if (!json_object_get(object, key))
            record_set(object, key, json_object());
    record_set(object, path, value);
}

static json_t *path_get(const json_t *object, const char *path) {
    for (char key[KEY_SIZE]; path_step(&path, key);)
        object = json_object_get(object, key);
    return json_object_get(object, path);
}

void mappings_apply(json_t *to, const json_t *from, const struct mapping *rows, size_t count) {
    for (size_t i = 0; i < count; i++)
        path_set(to, rows[i].to, json_deep_copy(path_get(from, rows[i].from)));
}
