#include "sensor/service/doctor/diagnosis.h"

#include <stdarg.h>
#include <stdio.h>

#include "parsers/base/text.h"

enum { LABEL_WIDTH = 9, LINE_WIDTH = 100 };

void diagnose(struct diagnoses *all, struct diagnosis diagnosis, const char *format, ...) {
    char summary[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(summary, sizeof summary, format, args);
    va_end(args);
    diagnosis.summary = arena_strdup(&all->arena, summary);
    diagnosis.subject = arena_strdup(&all->arena, diagnosis.subject);
    ARENA_PUSH(&all->arena, all->items, all->count, diagnosis);
}

static const char *diagnosis_status_name(enum diagnosis_status status) {
    static const char *const names[] = {"ok", "note", "warning", "problem"};
    return names[status];
}

enum diagnosis_status diagnoses_worst(const struct diagnoses *all) {
    enum diagnosis_status worst = DIAGNOSIS_OK;
    for (size_t i = 0; i < all->count; i++)
        worst = MAX(worst, all->items[i].status);
    return worst;
}

const char *duration_words(nanos duration, struct arena *arena) {
    double length = (double)(duration < 0 ? -duration : duration);
    if (length < 2 * MINUTE)
        return arena_printf(arena, "%.0f s", length / SECOND);
    if (length < 59 * MINUTE)
        return arena_printf(arena, "%.0f min", length / MINUTE);
    return length < 2 * DAY ? arena_printf(arena, "%.1f h", length / HOUR)
                            : arena_printf(arena, "%.1f days", length / DAY);
}

static void add_paragraph(struct buffer *out, const char *label, const char *lead,
                          const char *text) {
    struct buffer clean = {0};
    buffer_add_text(&clean, lead);
    buffer_add_printable(&clean, text);
    for (const char *at = clean.data; *at; label = "") {
        size_t length = strlen(at), room = LINE_WIDTH - LABEL_WIDTH;
        const char *space = length > room ? memrchr(at, ' ', room + 1) : NULL;
        if (length > room)
            length = space ? (size_t)(space - at) : strcspn(at, " ");
        buffer_printf(out, "%-*s%.*s\n", LABEL_WIDTH, label, (int)length, at);
        at += length + strspn(at + length, " ");
    }
    buffer_free(&clean);
}

static void add_text(const struct diagnosis *diagnosis, struct buffer *out) {
    add_paragraph(out, diagnosis_status_name(diagnosis->status), "", diagnosis->summary);
    if (diagnosis->fix)
        add_paragraph(out, "", "Fix: ", diagnosis->fix);
}

static void add_json(const struct diagnosis *diagnosis, struct buffer *out) {
    json_t *record = record_new("diagnosis");
    record_set(record, "check", json_text(diagnosis->check));
    record_set(record, "status", json_text(diagnosis_status_name(diagnosis->status)));
    record_set(record, "subject", json_text(diagnosis->subject));
    record_set(record, "summary", json_text(diagnosis->summary));
    record_set(record, "fix", json_text(diagnosis->fix));
    record_dump(record, out);
    buffer_add_char(out, '\n');
    json_decref(record);
}

void diagnoses_write(const struct diagnoses *all, enum format format, struct buffer *out) {
    size_t counts[DIAGNOSIS_PROBLEM + 1] = {0};
    for (int status = DIAGNOSIS_PROBLEM; status >= DIAGNOSIS_OK; status--)
        for (size_t i = 0; i < all->count; i++)
            if ((int)all->items[i].status == status) {
                (format == FORMAT_JSON ? add_json : add_text)(&all->items[i], out);
                counts[status]++;
            }
    size_t problems = counts[DIAGNOSIS_PROBLEM], warnings = counts[DIAGNOSIS_WARNING];
    if (format != FORMAT_JSON)
        buffer_printf(out, "\n%zu problem%s, %zu warning%s.\n", problems, problems == 1 ? "" : "s",
                      warnings, warnings == 1 ? "" : "s");
}

void names_add(struct names *list, const char *item, struct arena *arena) {
    if (list->count < MAX_LISTED)
        list->text = list->count ? arena_printf(arena, "%s, %s", list->text, item)
                                 : arena_strdup(arena, item);
    list->count++;
}

const char *names_words(const struct names *list, struct arena *arena) {
    return list->count > MAX_LISTED
               ? arena_printf(arena, "%s and %zu more", list->text, list->count - MAX_LISTED)
               : list->text;
}
