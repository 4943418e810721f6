#include "sensor/output/sinks/rejected.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "sensor/base/clock.h"
#include "sensor/base/file.h"
#include "sensor/base/input/walk.h"
#include "sensor/output/sinks/batch.h"

enum { TURNOVER_SIZE = 8 << 20, OPEN_TRIES = 3, SEND_TRIES = 4 };
#define RETRY_PAUSE (250 * MILLISECOND)
#define LONGEST_PAUSE (30 * SECOND)

/* The lock keeps a resend from reading a file that a sensor or another resend is writing. Fails
 * with ENOENT too if the file was moved away before the lock was had. */
static int open_locked(int folder, const char *name, int flags, int lock) {
    struct stat held, named;
    int file = openat(folder, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
    if (file < 0)
        return -1;
    errno = ENOENT;
    if (flock(file, lock) == 0 && fstat(file, &held) == 0 &&
        fstatat(folder, name, &named, 0) == 0 && held.st_ino == named.st_ino)
        return file;
    int cause = errno;
    close(file);
    errno = cause;
    return -1;
}

/* Synced, since the other copy is about to go. */
static bool write_safely(int file, const struct buffer *bytes) {
    return write_all(file, cursor_of(bytes->data, bytes->size)) && fdatasync(file) == 0;
}

static void add_note(struct buffer *out, const struct delivery *delivery) {
    json_t *note = record_new("rejected");
    record_set(note, "time", json_time(clock_wall()));
    record_set(note, "cause", json_text(delivery->cause));
    record_set(note, "record", json_incref(delivery->record));
    record_dump(note, out);
    buffer_add_char(out, '\n');
    json_decref(note);
}

void rejected_add(int folder, const char *stem, const struct delivery *delivery) {
    struct buffer line = {0};
    add_note(&line, delivery);
    char name[NAME_MAX + 1], older[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s.rejected", stem);
    snprintf(older, sizeof older, "%s.rejected.1", stem);
    struct stat status;
    if (fstatat(folder, name, &status, 0) == 0 &&
        (size_t)status.st_size + line.size > TURNOVER_SIZE)
        renameat(folder, name, folder, older);
    int file = -1;
    for (int try = 0; try < OPEN_TRIES && file < 0; try++)
        file = open_locked(folder, name, O_WRONLY | O_APPEND | O_CREAT, LOCK_EX | LOCK_NB);
    if (file < 0 || !write_safely(file, &line))
        log_line("cannot keep the rejected record %s in %s: %s", delivery->id, name,
                 strerror(errno));
    if (file >= 0)
        close(file);
    buffer_free(&line);
}

/* One sink's rejected records in one spool folder. */
struct rejected_files {
    const char *path;
    int folder;
    const char *current, *older, *kept; /* two names, and the start of the rest */
    struct arena arena;
    struct error *error;
};

static bool fail(const struct rejected_files *files, const char *verb, const char *name) {
    return error_set(files->error, "cannot %s %s/%s: %s", verb, files->path, name, strerror(errno));
}

static bool open_files(struct rejected_files *files, const char *path, const char *sink,
                       struct error *error) {
    char stem[SPOOL_STEM_SIZE];
    spool_stem(sink, stem);
    *files = (struct rejected_files){.path = path, .error = error};
    files->current = arena_printf(&files->arena, "%s.rejected", stem);
    files->older = arena_printf(&files->arena, "%s.1", files->current);
    files->kept = arena_printf(&files->arena, "%s.kept-", files->current);
    files->folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC | O_NOFOLLOW);
    return files->folder >= 0 || fail(files, "open", "");
}

static void close_files(struct rejected_files *files) {
    if (files->folder >= 0)
        close(files->folder);
    arena_free(&files->arena);
}

/* Oldest first. */
static bool list_kept(struct rejected_files *files, struct text_list *names) {
    return folder_names(files->folder, ".", files->kept, &files->arena, names) ||
           fail(files, "list", "");
}

/* Takes the next line, without its line break. */
static struct cursor take_line(struct cursor *lines) {
    const uint8_t *end = memchr(lines->at, '\n', lines->left);
    struct cursor line = cursor_take(lines, end ? (size_t)(end - lines->at) : lines->left);
    cursor_take(lines, end ? 1 : 0);
    return line;
}

static json_t *parse_note(struct cursor line) {
    return json_loadb((const char *)line.at, line.left, JSON_ALLOW_NUL, NULL);
}

bool rejected_list(const char *folder, const char *sink, json_t *notes, struct error *error) {
    struct rejected_files files;
    struct text_list names = {0};
    bool fine = open_files(&files, folder, sink, error) && list_kept(&files, &names);
    ARENA_PUSH(&files.arena, names.items, names.count, files.older);
    ARENA_PUSH(&files.arena, names.items, names.count, files.current);
    for (size_t i = 0; i < names.count && fine; i++) {
        struct buffer bytes = {0};
        int file = openat(files.folder, names.items[i], O_RDONLY | O_CLOEXEC | O_NOFOLLOW);
        fine = (file < 0 ? errno == ENOENT : read_all(file, SIZE_MAX, &bytes)) ||
               fail(&files, "read", names.items[i]);
        for (struct cursor lines = cursor_of(bytes.data, bytes.size); lines.left;)
            json_array_append_new(notes, parse_note(take_line(&lines))); /* skips a damaged one */
        if (file >= 0)
            close(file);
        buffer_free(&bytes);
    }
    close_files(&files);
    return fine;
}

struct resending {
    const struct transport *transport;
    struct resend_tally *tally;
    bool receiver_away; /* so the rest is not tried */
    struct batch batch;
    struct cursor lines[BATCH_MAX]; /* where the batch's deliveries came from */
};

static bool has_pending(const struct batch *batch) {
    for (size_t i = 0; i < batch->count; i++)
        if (batch->deliveries[i].status == DELIVERY_PENDING)
            return true;
    return false;
}

static void send_batch(struct resending *resending) {
    static const atomic_bool never;
    for (int failures = 0; !resending->receiver_away && has_pending(&resending->batch);) {
        struct attempt attempt = {.stop = &never};
        enum send_outcome outcome = batch_send(&resending->batch, resending->transport, &attempt);
        failures = outcome == OUTCOME_PROGRESS ? 0 : failures + 1;
        resending->receiver_away = outcome == OUTCOME_REFUSED || failures == SEND_TRIES;
        if (resending->receiver_away)
            resending->tally->cause = attempt.error;
        else if (failures)
            poll(NULL, 0,
                 (int)(MIN(MAX(attempt.retry_after, failures * RETRY_PAUSE), LONGEST_PAUSE) /
                       MILLISECOND));
    }
}

/* Sends the next lines, and appends to `left` those that must be kept. */
static void resend_some(struct resending *resending, struct cursor *lines, struct buffer *left) {
    struct batch *batch = &resending->batch;
    for (; lines->left && batch->count < BATCH_MAX; batch->count++) {
        struct delivery *delivery = &batch->deliveries[batch->count];
        resending->lines[batch->count] = take_line(lines);
        json_t *note = parse_note(resending->lines[batch->count]);
        if (json_is_object(json_object_get(note, "record"))) {
            delivery->record = json_incref(json_object_get(note, "record"));
            delivery_id(delivery->record, delivery->id);
        }
        json_decref(note);
    }
    send_batch(resending);
    for (size_t i = 0; i < batch->count; i++) {
        const struct delivery *delivery = &batch->deliveries[i];
        if (delivery->status == DELIVERY_SENT) {
            resending->tally->sent++;
            continue;
        }
        resending->tally->left++;
        if (delivery->status == DELIVERY_REJECTED) {
            add_note(left, delivery);
        } else {
            buffer_add(left, resending->lines[i].at, resending->lines[i].left);
            buffer_add_char(left, '\n');
        }
        if (!resending->receiver_away)
            error_set(&resending->tally->cause, "%s",
                      delivery->cause ?: "a line in the spool folder is damaged");
    }
    batch_clear(batch);
}

/* In one step, and under the old owner, since root may run this for the sensor's account. */
static bool replace(struct rejected_files *files, const char *name, int old,
                    const struct buffer *left) {
    if (!left->size)
        return unlinkat(files->folder, name, 0) == 0;
    struct stat status;
    const char *draft = arena_printf(&files->arena, "draft.%s", name);
    unlinkat(files->folder, draft, 0);
    int file = openat(files->folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool done = file >= 0 && fstat(old, &status) == 0 && write_safely(file, left) &&
                (geteuid() != 0 || fchown(file, status.st_uid, status.st_gid) == 0) &&
                renameat(files->folder, draft, files->folder, name) == 0;
    int cause = errno;
    if (file >= 0)
        close(file);
    errno = cause;
    return done;
}

static bool resend_file(struct rejected_files *files, const char *name,
                        struct resending *resending) {
    int file = open_locked(files->folder, name, O_RDONLY, LOCK_EX);
    if (file < 0)
        return errno == ENOENT || fail(files, "read", name); /* another resend has dealt with it */
    struct buffer bytes = {0}, left = {0};
    bool fine = read_all(file, SIZE_MAX, &bytes) || fail(files, "read", name);
    for (struct cursor lines = cursor_of(bytes.data, bytes.size); fine && lines.left;)
        resend_some(resending, &lines, &left);
    fine = fine && (replace(files, name, file, &left) || fail(files, "rewrite", name));
    close(file);
    buffer_free(&bytes);
    buffer_free(&left);
    return fine;
}

static bool take_from_sensor(struct rejected_files *files, const char *name, int order) {
    const char *kept =
        arena_printf(&files->arena, "%s%020" PRId64 "-%d", files->kept, clock_wall(), order);
    return renameat(files->folder, name, files->folder, kept) == 0 || errno == ENOENT ||
           fail(files, "move", name);
}

bool rejected_resend(const char *folder, const char *sink, const struct transport *transport,
                     struct resend_tally *tally, struct error *error) {
    struct rejected_files files;
    struct text_list names = {0};
    struct resending *resending = must_alloc(sizeof *resending);
    resending->transport = transport;
    resending->tally = tally;
    bool fine = open_files(&files, folder, sink, error) &&
                take_from_sensor(&files, files.older, 0) &&
                take_from_sensor(&files, files.current, 1) && list_kept(&files, &names);
    for (size_t i = 0; i < names.count && fine; i++)
        fine = resend_file(&files, names.items[i], resending);
    free(resending);
    close_files(&files);
    return fine;
}
