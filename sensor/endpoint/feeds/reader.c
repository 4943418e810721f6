#include "sensor/endpoint/feeds/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "parsers/base/arena.h"
#include "parsers/base/memory.h"
#include "sensor/base/error.h"
#include "sensor/base/table.h"
#include "sensor/endpoint/feeds/sources.h"
#include "sensor/policy/formats/formats.h"

enum { MAX_WARNINGS = 5, MAX_FORMATS = 16, HOPELESS_AFTER = 1000 };
/* A tool may start to write to a shared log long after others did. */
enum { LOG_LINES_PER_STRAY = 1000 };

struct feed_reader {
    struct feed_source source;
    struct arena arena;
    event_fn *emit;
    void *context;
    struct feed_formats *mappings;
    struct feed_stream *stream;
    bool muted;

    struct feed_counts counts;
    struct table reasons; /* to counts; the parsers have a fixed set of them */
    const char *formats[MAX_FORMATS];
    size_t format_count;
    signal_set signals; /* that its events could give */
    const char *faults[MAX_WARNINGS];
    size_t fault_count, faults_shown;
};

static void take_event(void *context, const struct event *event) {
    struct feed_reader *reader = context;
    if (reader->muted)
        return;
    if (event->time && (!reader->counts.first || event->time < reader->counts.first))
        reader->counts.first = event->time;
    reader->counts.last = MAX(reader->counts.last, event->time);
    reader->signals |= signals_sourced_by(event);
    if (reader->source.numbered) {
        reader->emit(reader->context, event);
        return;
    }
    struct event uncited = *event;
    uncited.record = 0;
    reader->emit(reader->context, &uncited);
}

static void note_format(struct feed_reader *reader, const char *format) {
    for (size_t i = 0; i < reader->format_count; i++)
        if (reader->formats[i] == format)
            return;
    if (format && reader->format_count < MAX_FORMATS)
        reader->formats[reader->format_count++] = format;
}

static void note_fault(struct feed_reader *reader, const struct record_outcome *outcome) {
    if (reader->fault_count == MAX_WARNINGS)
        return;
    const char *fault =
        arena_printf(&reader->arena, "line %" PRIu64 ": %s", outcome->line, outcome->reason);
    if (outcome->detail)
        fault = arena_printf(&reader->arena, "%s: \"%s\"", fault, outcome->detail);
    reader->faults[reader->fault_count++] = fault;
}

static void show_faults(struct feed_reader *reader) {
    if (reader->source.maybe_no_feed && !reader->format_count)
        return;
    for (; reader->faults_shown < reader->fault_count; reader->faults_shown++)
        log_line("%s:%s", reader->source.source,
                 reader->faults[reader->faults_shown] + strlen("line "));
}

static void take_outcome(void *context, const struct record_outcome *outcome) {
    struct feed_reader *reader = context;
    note_format(reader, outcome->format);
    if (reader->muted)
        return;
    reader->counts.records++;
    reader->counts.used += outcome->kind == OUTCOME_USED;
    reader->counts.irrelevant += outcome->kind == OUTCOME_IRRELEVANT;
    reader->counts.unreadable += outcome->kind == OUTCOME_UNREADABLE;
    if (outcome->reason)
        ++*(uint64_t *)table_get(&reader->reasons, outcome->reason, strlen(outcome->reason),
                                 sizeof(uint64_t), NULL);
    if (outcome->kind == OUTCOME_UNREADABLE)
        note_fault(reader, outcome);
    show_faults(reader);
}

struct feed_reader *feed_reader_new(const struct feed_source *source, event_fn *emit,
                                    void *context) {
    struct feed_reader *reader = must_alloc(sizeof *reader);
    *reader = (struct feed_reader){.source = *source, .emit = emit, .context = context};
    reader->source.source = arena_strdup(&reader->arena, source->source);
    reader->source.host = arena_strdup(&reader->arena, source->host);
    reader->source.site = arena_strdup(&reader->arena, source->site);
    reader->source.format = arena_strdup(&reader->arena, source->format);
    reader->mappings = feed_formats_in_use();
    reader->stream =
        feed_stream_new(&(struct feed_setup){.source = reader->source.source,
                                             .host = reader->source.host,
                                             .force_host = source->force_host,
                                             .site = reader->source.site,
                                             .format = reader->source.format,
                                             .catalog = feed_formats_catalog(reader->mappings),
                                             .emit = take_event,
                                             .report = take_outcome,
                                             .context = reader});
    return reader;
}

void feed_reader_free(struct feed_reader *reader) {
    if (!reader)
        return;
    feed_stream_free(reader->stream);
    feed_formats_drop(reader->mappings);
    table_free(&reader->reasons);
    arena_free(&reader->arena);
    free(reader);
}

void feed_reader_add(struct feed_reader *reader, const void *bytes, size_t size) {
    feed_stream_add(reader->stream, cursor_of(bytes, size));
}

void feed_reader_idle(struct feed_reader *reader) {
    feed_stream_idle(reader->stream);
}

void feed_reader_end(struct feed_reader *reader) {
    feed_stream_end(reader->stream);
    if (reader->faults_shown && reader->counts.unreadable > reader->faults_shown)
        log_line("%s: %" PRIu64 " more unreadable records", reader->source.source,
                 reader->counts.unreadable - reader->faults_shown);
}

struct feed_position feed_reader_position(const struct feed_reader *reader) {
    return feed_stream_position(reader->stream);
}

void feed_reader_resume(struct feed_reader *reader, struct cursor head,
                        struct feed_position position) {
    reader->muted = true;
    feed_stream_add(reader->stream, cursor_take(&head, MIN(head.left, position.offset)));
    feed_stream_seek(reader->stream, position);
    reader->muted = false;
}

struct feed_counts feed_reader_counts(const struct feed_reader *reader) {
    return reader->counts;
}

const char *feed_reader_doubt(const struct feed_reader *reader) {
    struct feed_preamble preamble = feed_stream_preamble(reader->stream);
    if (reader->format_count)
        return NULL;
    if (preamble.binary)
        return "not a capture or a feed: it holds binary data";
    if (reader->counts.records || preamble.lines)
        return "not a capture or a feed in a known format";
    return feed_stream_position(reader->stream).offset ? "it holds no records"
                                                       : "the file is empty";
}

bool feed_reader_hopeless(const struct feed_reader *reader) {
    struct feed_preamble preamble = feed_stream_preamble(reader->stream);
    return !reader->format_count &&
           reader->counts.unreadable + preamble.lines - preamble.log_lines +
                   (reader->counts.irrelevant + preamble.log_lines) / LOG_LINES_PER_STRAY >=
               HOPELESS_AFTER;
}

static json_t *describe_formats(const struct feed_reader *reader) {
    struct buffer names = {0};
    for (size_t i = 0; i < reader->format_count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", reader->formats[i]);
    json_t *text = json_text(names.data);
    buffer_free(&names);
    return text;
}

static const char *commonest_reason(const struct feed_reader *reader) {
    const uint64_t *most = NULL;
    TABLE_EACH(uint64_t, count, &reader->reasons)
        most = !most || *count > *most ? count : most;
    return table_key(most);
}

static json_t *describe_error(const struct feed_reader *reader) {
    const char *doubt = feed_reader_doubt(reader);
    if (!doubt && !reader->fault_count && feed_counts_useless(reader->counts))
        return json_sprintf("it gives nothing usable; the commonest reason is: %s",
                            commonest_reason(reader));
    if (!doubt || !reader->fault_count || feed_stream_preamble(reader->stream).lines)
        return json_text(doubt ? doubt : reader->faults[0]);
    return json_sprintf("%s (%s)", doubt, reader->faults[0]);
}

json_t *feed_reader_describe(const struct feed_reader *reader) {
    const struct feed_counts *counts = &reader->counts;
    json_t *input = json_object();
    record_set(input, "source", json_text(reader->source.source));
    record_set(input, "kind", json_text(reader->format_count ? "feed" : "unknown"));
    record_set(input, "format", describe_formats(reader));
    record_set_count(input, "records", reader->format_count ? counts->records : 0);
    record_set(input, "first", json_time(counts->first));
    record_set(input, "last", json_time(counts->last));
    record_set(input, "error", describe_error(reader));
    if (!reader->format_count)
        return input;
    record_set_count(input, "used", counts->used);
    record_set_count(input, "irrelevant", counts->irrelevant);
    record_set_count(input, "unreadable", counts->unreadable);
    json_t *reasons = json_object(), *missing = json_array();
    TABLE_EACH(uint64_t, count, &reader->reasons)
        record_set_count(reasons, table_key(count), *count);
    SIGNALS_EACH(signal, signals_registered() & ~reader->signals)
        json_array_append_new(missing, json_text(signal_name(signal)));
    record_set(input, "reasons", reasons);
    record_set(input, "cannot_give", missing);
    return input;
}

bool feed_reader_binary(const struct feed_reader *reader) {
    return feed_stream_preamble(reader->stream).binary;
}
