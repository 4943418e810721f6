/* Lays out the evidence folder that docs/report.md describes. Each input is read once. */
#include <inttypes.h>
#include <stdlib.h>

#include "parsers/base/ascii.h"
#include "parsers/base/text.h"
#include "sensor/base/table.h"
#include "sensor/output/report/excerpts.h"
#include "sensor/output/report/folder.h"
#include "sensor/output/report/report.h"
#include "sensor/output/view.h"

enum { NAME_SIZE = 96, BASE_NAME_MOST = 60, LINKTYPE_ETHERNET = 1, SNAP_LENGTH = 262144 };

struct session {
    const char *id;
    size_t last_file; /* of the last packet copied, which no later one may repeat */
    uint64_t last_record;
};

struct evidence {
    struct evidence_folder folder;
    const struct input_files *files;
    struct arena arena;
    struct table file_places; /* from each input's path to its place */
    struct table lengths;     /* from "SESSION/NAME" to the frames or lines that it holds */
    struct session *sessions;
    size_t session_count;
    struct citations citations;
    uint64_t out_of_reach, lost;
    const char *lost_from;
};

static void write_json(struct evidence *evidence, size_t session, const char *name, json_t *value) {
    struct buffer line = {0};
    record_dump(value, &line);
    buffer_add_char(&line, '\n');
    folder_append(&evidence->folder, evidence->sessions[session].id, name,
                  cursor_of(line.data, line.size));
    buffer_free(&line);
    json_decref(value);
}

static json_t *index_entry(const char *source, uint64_t record) {
    json_t *entry = record_new("citation");
    record_set(entry, "source", json_text(source));
    record_set(entry, "record", record ? json_integer((json_int_t)record) : json_null());
    return entry;
}

static void note_missing(struct evidence *evidence, size_t session, const char *source,
                         uint64_t record, const char *why) {
    json_t *entry = index_entry(source, record);
    record_set(entry, "missing", json_text(why));
    write_json(evidence, session, "index.jsonl", entry);
}

static uint64_t *length_of(struct evidence *evidence, size_t session, const char *name) {
    char key[2 * NAME_SIZE];
    snprintf(key, sizeof key, "%zu/%s", session, name);
    return table_get(&evidence->lengths, key, strlen(key), sizeof(uint64_t), NULL);
}

/* Appends and frees `bytes`, and indexes them as frame or line number `at`. */
static bool copy(struct evidence *evidence, struct cited_record *citation, uint64_t record,
                 const char *name, uint64_t at, struct buffer *bytes) {
    folder_append(&evidence->folder, evidence->sessions[citation->session].id, name,
                  cursor_of(bytes->data, bytes->size));
    buffer_free(bytes);
    json_t *entry = index_entry(evidence->files->items[citation->file].path, record);
    record_set(entry, "file", json_text(name));
    record_set_count(entry, "at", at);
    record_set(entry, "cited", json_boolean(record == citation->record));
    write_json(evidence, citation->session, "index.jsonl", entry);
    citation->copied |= record == citation->record;
    return !evidence->folder.failed;
}

static void add_pcap_header(struct buffer *out, uint32_t link) {
    const struct {
        uint32_t magic;
        uint16_t major, minor;
        uint32_t reserved[2], snap_length, link;
    } header = {0xa1b23c4d /* nanoseconds */, 2, 4, {0}, SNAP_LENGTH, link};
    buffer_add(out, &header, sizeof header);
}

static bool take_packet(void *context, struct cited_record *citation, uint64_t record,
                        const struct capture_packet *packet) {
    struct evidence *evidence = context;
    struct session *session = &evidence->sessions[citation->session];
    if (session->last_file == citation->file && record <= session->last_record)
        return true;
    session->last_file = citation->file;
    session->last_record = record;
    char name[NAME_SIZE] = "packets.pcap";
    if (packet->link != LINKTYPE_ETHERNET) /* a pcap holds one link type */
        snprintf(name, sizeof name, "packets-link%" PRIu32 ".pcap", packet->link);
    uint64_t *frames = length_of(evidence, citation->session, name);
    struct buffer bytes = {0};
    if (*frames == 0)
        add_pcap_header(&bytes, packet->link);
    uint32_t size = MIN(packet->captured, SNAP_LENGTH);
    uint32_t header[] = {(uint32_t)(packet->time / SECOND), (uint32_t)(packet->time % SECOND), size,
                         MAX(packet->length, size)};
    buffer_add(&bytes, header, sizeof header);
    buffer_add(&bytes, packet->data, size);
    return copy(evidence, citation, record, name, ++*frames, &bytes);
}

/* The input's number keeps two files of one name apart. */
static void name_feed(const char *path, size_t place, char out[NAME_SIZE]) {
    const char *base = path_base(path);
    size_t length = strlen(base);
    if (text_ends(base, ".gz") || text_ends(base, ".zst"))
        length = (size_t)(strrchr(base, '.') - base);
    size_t kept = MIN(length, BASE_NAME_MOST);
    snprintf(out, NAME_SIZE, "feed%zu-%.*s", place + 1, (int)kept, base + length - kept);
    for (char *at = out; *at; at++)
        if (!is_letter(*at) && !is_digit(*at) && !strchr("-.", *at))
            *at = '_';
}

static uint64_t add_lines(struct buffer *out, struct cursor text) {
    uint64_t count = 0;
    for (size_t i = 0; i < text.left; i++)
        count += text.at[i] == '\n';
    buffer_add(out, text.at, text.left);
    bool is_unended = text.left && text.at[text.left - 1] != '\n';
    buffer_add_text(out, is_unended ? "\n" : "");
    return count + is_unended;
}

static bool take_lines(void *context, struct cited_record *citation, struct cursor header,
                       struct cursor lines) {
    struct evidence *evidence = context;
    char name[NAME_SIZE];
    name_feed(evidence->files->items[citation->file].path, citation->file, name);
    uint64_t *length = length_of(evidence, citation->session, name);
    struct buffer bytes = {0};
    if (*length == 0)
        *length = add_lines(&bytes, header);
    uint64_t at = *length + 1;
    *length += add_lines(&bytes, lines);
    return copy(evidence, citation, citation->record, name, at, &bytes);
}

static void cite(struct evidence *evidence, size_t session, const struct citation_view *cited) {
    const char *source = cited->source;
    if (!source)
        return;
    uint64_t record = (uint64_t)cited->record;
    const size_t *place = table_find(&evidence->file_places, source, strlen(source));
    if (place && record) {
        struct cited_record citation = {*place, session, record, cited->time, false};
        ARENA_PUSH(&evidence->arena, evidence->citations.items, evidence->citations.count,
                   citation);
        return;
    }
    evidence->out_of_reach++;
    note_missing(evidence, session, source, record, "it is in no file that can be read again");
}

static void add_session(struct evidence *evidence, json_t *record) {
    struct arena arena = {0};
    struct record_view view = view_record(record, &arena);
    const char *id = view.session;
    size_t place = evidence->session_count;
    if (!id || !*id ||
        id[strspn(id, "0123456789abcdef")]) /* Redis is no more trusted than a feed */
        id = arena_printf(&evidence->arena, "session-%zu", place + 1);
    ARENA_PUSH(&evidence->arena, evidence->sessions, evidence->session_count,
               (struct session){.id = arena_strdup(&evidence->arena, id)});
    folder_add_subfolder(&evidence->folder, id);
    VIEW_EACH(item, view.evidence) {
        cite(evidence, place, &item->cited);
        cite(evidence, place, &item->attribution.cited);
    }
    arena_free(&arena);
    write_json(evidence, place, "session.json", record);
}

/* Under the names that records give them, which are valid UTF-8. */
static void list_files(struct evidence *evidence) {
    for (size_t i = 0; i < evidence->files->count; i++) {
        const char *path = evidence->files->items[i].path;
        if (input_is_stream(path))
            continue;
        struct buffer name = {0};
        buffer_add_utf8(&name, path, strlen(path));
        *(size_t *)table_get(&evidence->file_places, name.data, name.size, sizeof i, NULL) = i;
        buffer_free(&name);
    }
}

static int by_place(const void *first, const void *second) {
    const struct cited_record *a = first, *b = second;
    if (a->file != b->file)
        return ORDER(a->file, b->file);
    return a->record != b->record ? ORDER(a->record, b->record) : ORDER(a->session, b->session);
}

static void sort_and_drop_repeats(struct citations *citations) {
    struct cited_record *items = citations->items;
    if (!items)
        return;
    qsort(items, citations->count, sizeof *items, by_place);
    size_t kept = 1;
    for (size_t i = 1; i < citations->count; i++)
        if (by_place(&items[kept - 1], &items[i]) != 0)
            items[kept++] = items[i];
    citations->count = kept;
}

static void copy_from(struct evidence *evidence, const struct input_file *file,
                      struct citations citations) {
    struct excerpt_sink sink = {take_packet, take_lines, evidence};
    struct error why = {"the file has changed, or the record is over the limit of 4 MiB"};
    struct input *input = input_open(file->path, &why);
    if (input && file->capture)
        excerpt_capture(input, citations, &sink);
    else if (input)
        excerpt_feed(input, file, citations, &sink);
    for (size_t i = 0; i < citations.count; i++) {
        const struct cited_record *citation = &citations.items[i];
        if (citation->copied)
            continue;
        note_missing(evidence, citation->session, file->path, citation->record, why.text);
        if (evidence->lost++ == 0)
            evidence->lost_from = arena_printf(&evidence->arena, "%s:%" PRIu64 ": %s", file->path,
                                               citation->record, why.text);
    }
}

static bool fill(struct evidence *evidence, const struct results *results) {
    const struct evidence_folder *folder = &evidence->folder;
    list_files(evidence);
    for (size_t i = 0; i < results_count(results, RESULT_SESSION) && !folder->failed; i++)
        add_session(evidence, results_get(results, RESULT_SESSION, i));
    sort_and_drop_repeats(&evidence->citations);
    struct cited_record *items = evidence->citations.items;
    for (size_t first = 0, end = 0; end < evidence->citations.count && !folder->failed;
         first = end) {
        while (end < evidence->citations.count && items[end].file == items[first].file)
            end++;
        copy_from(evidence, &evidence->files->items[items[first].file],
                  (struct citations){items + first, end - first});
    }
    for (size_t i = 0; i < evidence->session_count; i++)
        folder_seal(&evidence->folder, evidence->sessions[i].id);
    return !folder->failed;
}

bool report_evidence(const char *folder, const struct results *results,
                     const struct input_files *files, struct error *error) {
    struct evidence evidence = {.files = files};
    bool done = folder_create(&evidence.folder, folder, error) && fill(&evidence, results);
    if (done && evidence.out_of_reach)
        log_line("%s lacks %" PRIu64 " cited records that came from a pipe or a sensor; "
                 "each index.jsonl lists them",
                 folder, evidence.out_of_reach);
    if (done && evidence.lost)
        done = error_set(error, "%s lacks %" PRIu64 " of the cited records, such as %s", folder,
                         evidence.lost, evidence.lost_from);
    folder_close(&evidence.folder);
    table_free(&evidence.file_places);
    table_free(&evidence.lengths);
    arena_free(&evidence.arena);
    return done;
}
