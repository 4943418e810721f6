#include "sensor/output/format/format.h"

#include "parsers/base/text.h"
#include "sensor/output/format/finding.h"

bool format_is_json(enum format format) {
    return format != FORMAT_TEXT && format != FORMAT_CEF;
}

bool format_covers(enum format format, const json_t *record) {
    return format == FORMAT_JSON || is_finding(record_type_named(record_text(record, "type")));
}

enum severity format_severity(const json_t *record) {
    const char *name = record_text(json_object_get(record, "previous") ?: record, "severity");
    enum severity severity;
    return severity_parse(name, &severity) ? severity : SEVERITY_INFO;
}

bool format_record(enum format format, const json_t *record, struct buffer *out) {
    if (!format_covers(format, record))
        return false;
    if (format == FORMAT_JSON) { /* without the copy that a document is */
        record_dump(record, out);
        return true;
    }
    if (format_is_json(format)) {
        json_t *document = format_document(format, record);
        record_dump(document, out);
        json_decref(document);
        return true;
    }
    struct arena arena = {0};
    struct record_view finding = view_record(record, &arena);
    if (format == FORMAT_TEXT)
        text_lines(&finding, out);
    else
        cef_line(&finding, &arena, out);
    arena_free(&arena);
    return true;
}

json_t *format_document(enum format format, const json_t *record) {
    if (format == FORMAT_JSON)
        return json_copy((json_t *)record);
    if (!format_covers(format, record))
        return NULL;
    json_t *document;
    if (format_is_json(format)) {
        struct arena arena = {0};
        struct record_view finding = view_record(record, &arena);
        document = (format == FORMAT_OCSF ? ocsf_document : ecs_document)(&finding, &arena);
        arena_free(&arena);
    } else {
        struct buffer line = {0};
        format_record(format, record, &line);
        document = json_pack("{s:o}", "message", json_text(line.data));
        buffer_free(&line);
    }
    return document;
}

/* Removes the newest item that is not the first of its signal. */
static bool shed_repeat(json_t *evidence) {
    for (size_t i = json_array_size(evidence); i-- > 0;) {
        const char *signal = record_text(json_array_get(evidence, i), "signal");
        bool repeat = !signal;
        for (size_t earlier = 0; earlier < i && !repeat; earlier++)
            repeat = text_equal(signal, record_text(json_array_get(evidence, earlier), "signal"));
        if (repeat)
            return json_array_remove(evidence, i) == 0;
    }
    return false;
}

/* Cuts the oldest item that has more down to its citation. */
static bool shed_detail(json_t *evidence) {
    static const char *const citation[] = {"signal", "time", "source", "record", "summary"};
    for (size_t i = 0; i < json_array_size(evidence); i++) {
        const json_t *item = json_array_get(evidence, i);
        if (json_object_size(item) <= COUNT(citation))
            continue;
        json_t *short_item = json_object();
        for (size_t key = 0; key < COUNT(citation); key++)
            record_set(short_item, citation[key],
                       json_incref(json_object_get(item, citation[key])));
        return json_array_set_new(evidence, i, short_item) == 0;
    }
    return false;
}

/* Gives up what an analyst would miss least. False when nothing is left to give. */
static bool shed(json_t *record) {
    json_t *evidence = json_object_get(record, "evidence");
    json_t *files = json_object_get(record, "changed_files");
    size_t before = json_array_size(evidence);
    bool smaller = shed_repeat(evidence) ||
                   (json_array_size(files) && json_array_clear(files) == 0) ||
                   shed_detail(evidence) || (before && json_array_remove(evidence, 0) == 0);
    if (smaller)
        record_set_count(record, "evidence_omitted",
                         (size_t)record_number(record, "evidence_omitted") + before -
                             json_array_size(evidence));
    return smaller;
}

bool format_record_within(enum format format, const json_t *record, size_t limit,
                          struct buffer *out) {
    size_t start = out->size;
    if (!format_record(format, record, out))
        return false;
    json_t *smaller = out->size - start > limit ? json_deep_copy(record) : NULL;
    while (out->size - start > limit && shed(smaller)) {
        buffer_truncate(out, start);
        format_record(format, smaller, out);
    }
    json_decref(smaller);
    return true;
}
