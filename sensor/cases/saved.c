/* Saved `--format json` output. It may come from a pipe, so each record is kept, compressed. */
#include <stdlib.h>
#include <sys/stat.h>
#include <zstd.h>

#include "parsers/base/memory.h"
#include "sensor/base/input/input.h"
#include "sensor/cases/index.h"

enum { CHUNK_SIZE = 64 << 10, LONGEST_LINE = 16 << 20, ENTRY_COST = 600 };

struct reading {
    struct casebook *book;
    struct buffer line;
    size_t lines, records, unreadable, first_unreadable; /* of the present file */
    uint64_t memory;
    ZSTD_CCtx *packer;
    struct table corrected; /* the sessions whose last record is a correction */
    struct table hosts;     /* by agent and host */
    struct table spreads;   /* by agent, how many of `hosts` it has */
};

static void keep(struct reading *reading, const char *type, const char *id, const json_t *record) {
    struct casebook *book = reading->book;
    struct buffer text = {0};
    record_dump(record, &text);
    size_t room = ZSTD_compressBound(text.size);
    void *packed = must_alloc(room);
    size_t size = ZSTD_compressCCtx(reading->packer, packed, room, text.data, text.size, 1);
    size = ZSTD_isError(size) ? 0 : size;
    buffer_truncate(&text, 0);
    buffer_printf(&text, "%s:%s", type, id);
    struct cursor *kept = table_get(&book->saved, text.data, text.size, sizeof *kept, NULL);
    *kept = cursor_of(arena_copy(&book->arena, packed, size), size);
    reading->memory += size + ENTRY_COST;
    free(packed);
    buffer_free(&text);
    index_put(book, type, id, record);
}

json_t *saved_document(const struct casebook *book, const char *type, const char *id) {
    struct arena arena = {0};
    const char *key = arena_printf(&arena, "%s:%s", type, id);
    const struct cursor *kept = table_find(&book->saved, key, strlen(key));
    json_t *record = NULL;
    if (kept && kept->left) {
        size_t size = ZSTD_getFrameContentSize(kept->at, kept->left);
        char *text = arena_alloc(&arena, size);
        ZSTD_decompress(text, size, kept->at, kept->left);
        record = json_loadb(text, size, 0, NULL);
    }
    arena_free(&arena);
    return record;
}

/* A record may count hosts that the files leave out. */
static void note_prevalence(struct reading *reading, const struct record_view *view) {
    struct casebook *book = reading->book;
    const char *key[] = {index_text(book, view->agent), index_text(book, view->host_id)};
    size_t length = strlen(view->agent);
    bool added;
    table_get(&reading->hosts, key, sizeof key, 0, &added);
    uint64_t *spread = table_get(&reading->spreads, view->agent, length, sizeof *spread, NULL);
    *spread += added;
    struct prevalence *known =
        table_get(&book->prevalence, view->agent, length, sizeof *known, NULL);
    known->hosts = MAX(MAX(known->hosts, *spread), (uint64_t)MAX(view->prevalence.hosts, 0));
    known->first_seen = MIN(known->first_seen ?: TIME_MAX, view->start ?: TIME_MAX);
}

/* A sink's file may hold only alerts. The latest then stands for its session. */
static void take_session(struct reading *reading, json_t *record, const struct record_view *view) {
    const char *id = view->session;
    if (view->agent)
        note_prevalence(reading, view);
    const struct case_session *known = table_find(&reading->book->sessions, id, strlen(id));
    void *corrected = table_find(&reading->corrected, id, strlen(id));
    if (corrected)
        table_remove(&reading->corrected, corrected);
    else if (known && view->kind == RECORD_ALERT && view->revision <= known->revision)
        return;
    record_set(record, "type", json_string("session"));
    record_set(record, "id", json_string(id));
    keep(reading, "session", id, record);
}

static void take_correction(struct reading *reading, const struct record_view *correction) {
    static const char *const lowered[] = {"stage", "verdict", "severity", "route", "summary"};
    const char *id = correction->session;
    json_t *session = saved_document(reading->book, "session", id);
    if (!session)
        return;
    if (correction->stage) {
        for (size_t i = 0; i < COUNT(lowered); i++)
            record_set(session, lowered[i],
                       json_incref(json_object_get(correction->json, lowered[i])));
        record_set(session, "reason", json_null());
    } else {
        record_set(session, "state", json_string("superseded"));
        record_set(session, "superseded_by", json_text(correction->superseded_by));
    }
    table_get(&reading->corrected, id, strlen(id), 0, NULL);
    keep(reading, "session", id, session);
    json_decref(session);
}

/* A sensor's later inventory of a host replaces its earlier one. That of another day's hunt, which
 * starts at another time, adds to it. */
static void take_inventory(struct casebook *book, const json_t *record) {
    struct arena arena = {0};
    struct record_view view = view_record(record, &arena);
    nanos first = view.items.count ? view.items.items->first_seen : 0;
    index_put(book, "inventory", arena_printf(&arena, "%s %jd", view.id, (intmax_t)first), record);
    arena_free(&arena);
}

static void take_coverage(struct casebook *book, json_t *record) {
    char id[ID_SIZE];
    json_t *sensor = json_pack("{s:s, s:O}", "state", "saved", "coverage", record);
    index_put(book, SENSOR_DOCUMENT, id_make(id, "%zu", json_object_size(book->sensors)), sensor);
    json_decref(sensor);
}

static void take_record(struct reading *reading, json_t *record) {
    struct casebook *book = reading->book;
    struct record_view view = view_record(record, NULL);
    if (view.kind == RECORD_COVERAGE)
        take_coverage(book, record);
    if (!view.id)
        return;
    if (view.session && (view.kind == RECORD_ALERT || view.kind == RECORD_CORRECTION)) {
        struct saved_pointer *pointer =
            table_get(&book->saved_pointers, view.id, strlen(view.id), sizeof *pointer, NULL);
        pointer->session = index_text(book, view.session);
    }
    if (view.kind == RECORD_INVENTORY)
        take_inventory(book, record);
    else if (view.kind == RECORD_AUDIT)
        keep(reading, "audit", view.id, record);
    else if (view.session && view.kind == RECORD_CORRECTION)
        take_correction(reading, &view);
    else if (view.session && (view.kind == RECORD_ALERT || view.kind == RECORD_SESSION))
        take_session(reading, record, &view);
}

static void take_line(struct reading *reading) {
    const struct buffer *line = &reading->line;
    reading->lines++;
    if (line->size && strspn(line->data, " \t\r") < line->size) {
        json_t *record = json_loadb(line->data, line->size, 0, NULL);
        if (record_text(record, "type") && record_number(record, "schema") == RECORD_SCHEMA) {
            reading->records++;
            take_record(reading, record);
        } else if (!reading->unreadable++) {
            reading->first_unreadable = reading->lines;
        }
        json_decref(record);
    }
    buffer_truncate(&reading->line, 0);
}

static void take_bytes(struct reading *reading, const char *bytes, size_t size) {
    while (size) {
        const char *end = memchr(bytes, '\n', size);
        size_t length = end ? (size_t)(end - bytes) : size;
        if (reading->line.size < LONGEST_LINE)
            buffer_add(&reading->line, bytes, length);
        if (!end)
            return;
        take_line(reading);
        bytes = end + 1;
        size -= length + 1;
    }
}

static bool is_full(const struct reading *reading) {
    return reading->memory > reading->book->config->limits.memory;
}

/* A folder may hold other things too, such as a hunt's inputs and its report. */
static bool is_other_file(const struct reading *reading, const struct input_file *file) {
    return file->from_folder && !reading->records && reading->unreadable > 1;
}

static bool read_file(struct reading *reading, const struct input_file *file, struct error *error) {
    struct error cause;
    struct input *input = file->open ?: input_open(file->path, &cause);
    if (!input)
        return error_set(error, "%s: %s", file->path, cause.text);
    reading->lines = reading->records = reading->unreadable = 0;
    char chunk[CHUNK_SIZE];
    ssize_t size = 0;
    while (!is_full(reading) && !is_other_file(reading, file) &&
           (size = input_read(input, chunk, sizeof chunk, &cause)) > 0)
        take_bytes(reading, chunk, (size_t)size);
    take_line(reading);
    input_close(input);
    if (is_full(reading))
        return error_set(error, "%s does not fit in limits.memory; raise that", file->path);
    if (size < 0)
        log_line("%s: %s", file->path, cause.text);
    bool faulty = size < 0 || reading->unreadable;
    if (faulty && !reading->records && file->from_folder && size >= 0) {
        log_line("%s holds no agenttap record, so it is skipped", file->path);
        return true;
    }
    if (faulty && !reading->records && !file->from_folder)
        return error_set(error,
                         "%s holds no agenttap record of schema %d; save them with --format json",
                         file->path, RECORD_SCHEMA);
    if (reading->unreadable)
        log_line("%s:%zu: not an agenttap record of schema %d; lines skipped in all: %zu",
                 file->path, reading->first_unreadable, RECORD_SCHEMA, reading->unreadable);
    reading->book->incomplete |= faulty;
    return true;
}

static nanos written_at(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? status.st_mtim.tv_sec * SECOND + status.st_mtim.tv_nsec
                                    : TIME_NEVER;
}

/* A later record replaces an earlier one, and rotated files sort newest first by name. */
static int by_age(const void *left, const void *right) {
    const struct input_file *a = left, *b = right;
    nanos first = written_at(a->path), second = written_at(b->path);
    return ORDER(first, second) ?: strcmp(a->path, b->path);
}

bool saved_read(struct casebook *book, struct text_list paths, struct error *error) {
    struct reading reading = {.book = book, .packer = ZSTD_createCCtx()};
    struct input_files files = {0};
    bool read = reading.packer ? input_find(paths, &book->arena, &files, error)
                               : error_set(error, "out of memory");
    if (read && files.count)
        qsort(files.items, files.count, sizeof *files.items, by_age);
    size_t records = 0;
    bool all_from_folders = true;
    for (size_t i = 0; i < files.count; i++) {
        if (read)
            read = read_file(&reading, &files.items[i], error);
        else
            input_close(files.items[i].open);
        records += reading.records;
        all_from_folders &= files.items[i].from_folder;
    }
    if (read && !records && all_from_folders)
        read = error_set(error, "%s holds no agenttap record; save them with --format json",
                         book->name);
    ZSTD_freeCCtx(reading.packer);
    buffer_free(&reading.line);
    table_free(&reading.corrected);
    table_free(&reading.hosts);
    table_free(&reading.spreads);
    return read;
}
