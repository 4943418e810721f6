/* Saved `--format json` output, read into an in-memory store as the documents that Redis holds. */
#include "parsers/base/text.h"
#include "sensor/input/input.h"
#include "sensor/store/memory.h"
#include "sensor/store/redis.h"
#include "sensor/triage/casebook.h"

enum { CHUNK_SIZE = 64 << 10, LONGEST_LINE = 16 << 20 };

struct reading {
    struct casebook *book;
    struct buffer line;
    size_t lines, records, unreadable, first_unreadable;
    struct table revisions; /* of the record that stands for each session */
};

static void keep(struct reading *reading, const char *type, const json_t *record) {
    struct store_document document = {type, record_text(record, "id"), record};
    struct store_sighting sighting = {record_text(record, "agent"), record_text(record, "host_id"),
                                      record_time(record, "start"), TIME_MAX};
    struct store_commit commit = {.partition = "",
                                  .documents = &document,
                                  .document_count = 1,
                                  .sightings = &sighting,
                                  .sighting_count =
                                      sighting.agent && sighting.host_id && sighting.first};
    reading->book->store->ops->commit(reading->book->store, &commit);
}

static void keep_pointer(struct reading *reading, const json_t *record) {
    json_t *pointer = pointer_to_session(record);
    if (pointer)
        keep(reading, POINTER_DOCUMENT, pointer);
    json_decref(pointer);
}

/* A sink's file may hold only alerts. The latest then stands for its session. */
static void keep_session(struct reading *reading, json_t *record, bool is_alert) {
    const char *id = record_text(record, "session");
    const char *agent = record_text(record, "agent");
    int64_t hosts = record_number(json_object_get(record, "prevalence"), "hosts");
    if (agent && hosts > record_number(reading->book->spreads, agent))
        record_set_count(reading->book->spreads, agent, (uint64_t)hosts);
    int64_t *latest = table_get(&reading->revisions, id, strlen(id), sizeof *latest, NULL);
    int64_t revision = record_number(record, "revision");
    bool corrected = json_object_get(reading->book->corrections, id) != NULL;
    if (is_alert && revision <= *latest && !corrected)
        return;
    *latest = revision;
    json_object_del(reading->book->corrections, id);
    record_set(record, "type", json_string("session"));
    record_set(record, "id", json_string(id));
    keep(reading, "session", record);
}

static void take_record(struct reading *reading, json_t *record) {
    const char *type = record_text(record, "type"), *session = record_text(record, "session");
    if (!record_text(record, "id"))
        return;
    if (text_equal(type, "inventory") || text_equal(type, "audit")) {
        keep(reading, type, record);
    } else if (session && text_equal(type, "correction")) {
        keep_pointer(reading, record);
        json_object_set(reading->book->corrections, session, record);
    } else if (session && (text_equal(type, "alert") || text_equal(type, "session"))) {
        keep_pointer(reading, record);
        keep_session(reading, record, text_equal(type, "alert"));
    }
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

static bool read_lines(struct reading *reading, struct error *error) {
    struct casebook *book = reading->book;
    struct error cause;
    struct input *input = input_open(book->path, &cause);
    if (!input)
        return error_set(error, "%s: %s", book->path, cause.text);
    char chunk[CHUNK_SIZE];
    ssize_t size;
    while ((size = input_read(input, chunk, sizeof chunk, &cause)) > 0)
        take_bytes(reading, chunk, (size_t)size);
    take_line(reading);
    input_close(input);
    book->incomplete = size < 0 || reading->unreadable;
    if (size < 0)
        log_line("%s: %s", book->path, cause.text);
    return true;
}

bool casebook_read_file(struct casebook *book, struct error *error) {
    book->store = memory_store_new(book->config->limits.memory, TIME_MAX);
    struct reading reading = {.book = book};
    bool opened = read_lines(&reading, error);
    buffer_free(&reading.line);
    table_free(&reading.revisions);
    if (!opened)
        return false;
    if (!reading.records && book->incomplete)
        return error_set(error,
                         "%s holds no agenttap record of schema %d; save them with --format json",
                         book->path, RECORD_SCHEMA);
    if (memory_store_evicted(book->store))
        return error_set(error, "%s does not fit in limits.memory; raise that", book->path);
    if (reading.unreadable)
        log_line("%s:%zu: not an agenttap record of schema %d; lines skipped in all: %zu",
                 book->path, reading.first_unreadable, RECORD_SCHEMA, reading.unreadable);
    return true;
}
