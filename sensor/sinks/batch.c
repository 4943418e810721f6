#include "sensor/sinks/batch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sensor/base/clock.h"
#include "sensor/format/format.h"

void batch_clear(struct batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        json_decref(batch->parcels[i].record);
        free(batch->parcels[i].cause);
        batch->parcels[i] = (struct parcel){0};
    }
    buffer_free(&batch->bytes);
    batch->count = batch->retired = batch->most = 0;
}

void batch_fill(struct batch *batch, const struct spool *spool) {
    batch_clear(batch);
    batch->count = spool_peek(spool, &batch->bytes, batch->entries, BATCH_MAX);
}

static void unpack(struct parcel *parcel, struct cursor json, enum format format) {
    if (!parcel->record && json.left) {
        parcel->record = json_loadb((const char *)json.at, json.left, JSON_ALLOW_NUL, NULL);
        if (parcel->record)
            delivery_id(parcel->record, parcel->id);
    }
    if (!parcel->record)
        parcel->fate = FATE_DAMAGED;
    else if (!format_covers(format, parcel->record)) /* it was spooled under other settings */
        parcel_reject(parcel, "the sink's format has no form for this type of record");
}

enum outcome batch_send(struct batch *batch, const struct transport *transport,
                        struct attempt *attempt) {
    struct parcel *pending[BATCH_MAX];
    size_t count = 0, most = batch->most ? batch->most : transport->type->batch;
    for (size_t i = batch->retired; i < batch->count && count < most; i++) {
        struct parcel *parcel = &batch->parcels[i];
        if (parcel->fate == FATE_PENDING)
            unpack(parcel, batch->entries[i].json, transport->format);
        if (parcel->fate == FATE_PENDING)
            pending[count++] = parcel;
    }
    if (!count)
        return OUTCOME_PROGRESS;
    attempt->parcels = pending;
    attempt->count = count;
    enum outcome outcome = transport->type->send(transport->state, attempt);
    attempt->parcels = NULL;
    if (outcome != OUTCOME_SPLIT)
        return outcome;
    if (count == 1)
        parcel_reject(pending[0], attempt->error.text);
    else
        batch->most = count / 2;
    return OUTCOME_PROGRESS;
}

void parcel_set_aside(const struct parcel *parcel, int folder, const char *name, uint64_t limit) {
    json_t *note = record_new("rejected");
    record_set(note, "time", json_time(clock_wall()));
    record_set(note, "cause", json_text(parcel->cause));
    record_set(note, "record", json_incref(parcel->record));
    struct buffer line = {0};
    record_dump(note, &line);
    buffer_add_char(&line, '\n');
    json_decref(note);

    char path[NAME_MAX + 1], older[NAME_MAX + 1];
    snprintf(path, sizeof path, "%s.rejected", name);
    snprintf(older, sizeof older, "%s.rejected.1", name);
    struct stat status;
    if (fstatat(folder, path, &status, 0) == 0 && (uint64_t)status.st_size + line.size > limit)
        renameat(folder, path, folder, older);
    int file = openat(folder, path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (file < 0 || write(file, line.data, line.size) != (ssize_t)line.size)
        log_line("cannot keep the rejected record %s in %s: %s", parcel->id, path, strerror(errno));
    if (file >= 0)
        close(file);
    buffer_free(&line);
}
