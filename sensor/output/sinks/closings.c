#include "sensor/output/sinks/closings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sensor/base/error.h"
#include "sensor/output/format/format.h"

enum { CLOSINGS_MAX = 1 << 17, VERDICT_SIZE = 24, REOPENED = -1 };

struct closing {
    char verdict[VERDICT_SIZE];
    int64_t revision; /* an alert with a higher one makes it REOPENED */
};

static struct closing *remember(struct closings *closings, const char *session, const char *verdict,
                                int64_t revision) {
    struct table *table = &closings->by_session;
    struct closing *closing = table_get(table, session, strlen(session), sizeof *closing, NULL);
    snprintf(closing->verdict, sizeof closing->verdict, "%s", verdict);
    closing->revision = revision;
    table_touch(table, closing);
    if (table->count > CLOSINGS_MAX)
        table_remove(table, table_oldest(table));
    return closing;
}

static FILE *open_file(const struct closings *closings, int flags, const char *mode) {
    int file = openat(closings->folder, closings->name, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
    FILE *stream = file < 0 ? NULL : fdopen(file, mode);
    if (file >= 0 && !stream)
        close(file);
    return stream;
}

static void save(const struct closings *closings, const char *session,
                 const struct closing *closing) {
    if (!*closings->name)
        return;
    struct buffer line = {0};
    json_t *note = record_new("closing");
    record_set(note, "session", json_text(session));
    record_set(note, "verdict", json_text(closing->verdict));
    record_set(note, "revision", json_integer(closing->revision));
    record_dump(note, &line);
    FILE *stream = open_file(closings, O_WRONLY | O_APPEND | O_CREAT, "a");
    if (stream) /* the break comes first, so that a line which was cut short spoils no other */
        fprintf(stream, "\n%s", line.data);
    if (!stream || fclose(stream) != 0)
        log_line("cannot write %s: %s; a restart forgets the verdict on session %s", closings->name,
                 strerror(errno), session);
    json_decref(note);
    buffer_free(&line);
}

void closings_load(struct closings *closings, int folder, const char *stem) {
    closings->folder = folder;
    snprintf(closings->name, sizeof closings->name, "%s.closings", stem);
    FILE *stream = open_file(closings, O_RDONLY, "r");
    if (!stream)
        return;
    char *line = NULL;
    size_t lines = 0;
    for (size_t room = 0; getline(&line, &room, stream) > 0; lines++) {
        json_t *note = json_loads(line, 0, NULL);
        const char *session = record_text(note, "session"), *verdict = record_text(note, "verdict");
        if (session && verdict)
            remember(closings, session, verdict, record_number(note, "revision"));
        json_decref(note);
    }
    free(line);
    fclose(stream);
    if (lines <= 2 * (size_t)CLOSINGS_MAX || unlinkat(folder, closings->name, 0) != 0)
        return;
    TABLE_EACH(struct closing, closing, &closings->by_session)
        save(closings, table_key(closing), closing);
}

void closings_note(struct closings *closings, const struct record_view *record) {
    if (record->kind == RECORD_AUDIT && text_equal(record->action, "close") && record->session &&
        record->verdict)
        save(closings, record->session,
             remember(closings, record->session, record->verdict, record->details.revision));
}

static void set_status(json_t *copy, const char *status, const char *sensor_verdict) {
    record_set(
        copy, "triage",
        json_pack("{s:s, s:o}", "status", status, "sensor_verdict", json_text(sensor_verdict)));
}

void closings_apply(struct closings *closings, const struct record_view *record, json_t *copy) {
    if (!record->session || !record->verdict || record->triage.status ||
        text_equal(record->action, "close"))
        return;
    struct closing *closing =
        table_find(&closings->by_session, record->session, strlen(record->session));
    if (!closing) {
        /* It may have been closed through another sensor, or in the SIEM. Only an alert or an
         * approval is news enough to risk replacing that verdict. */
        if (record->kind != RECORD_ALERT && !text_equal(record->route, "close"))
            set_status(copy, TRIAGE_UNKNOWN, record->verdict);
        return;
    }
    if (closing->revision != REOPENED && record->revision > closing->revision) {
        closing->revision = REOPENED; /* kept for corrections, which have no revision */
        save(closings, record->session, closing);
    }
    bool reopened = closing->revision == REOPENED;
    bool malicious = text_equal(closing->verdict, "malicious");
    set_status(copy, reopened ? "reopened" : "closed", record->verdict);
    if (!reopened || malicious)
        record_set(copy, "verdict", json_text(closing->verdict));
}

void closings_free(struct closings *closings) {
    table_free(&closings->by_session);
}
