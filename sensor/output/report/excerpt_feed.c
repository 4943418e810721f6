/* A citation names a record's first line, and only the feed's parser knows its last. So the feed
 * is parsed again a line at a time, and a record ends with the line that made the parser report it.
 */
#include "parsers/feeds/stream.h"
#include "parsers/feeds/syntax/encoding.h"
#include "parsers/wire/prefix.h"
#include "sensor/output/report/excerpts.h"
#include "sensor/policy/formats/formats.h"

enum { OPEN_MOST = 256, KEPT_MOST = 4 << 20, HEADER_MOST = 64 << 10, SNIFFED = 4096 };

/* A cited record that has begun. */
struct open_record {
    struct cited_record *first, *end; /* the sessions that cite it */
    size_t offset;                    /* in `kept` */
    bool reported;
};

struct excerpting {
    const struct excerpt_sink *sink;
    struct feed_stream *stream;
    struct cited_record *next, *end;
    bool stopped;

    char line_end;
    uint64_t line;
    struct buffer header, kept;
    bool has_records;
    struct open_record open[OPEN_MOST];
    size_t open_count;
};

static void ignore_event(void *context, const struct event *event) {
    (void)context;
    (void)event;
}

static void end_header(struct excerpting *state, uint64_t first_record) {
    struct cursor rest = cursor_of(state->header.data, state->header.size), line;
    while (--first_record && prefix_take_until(&rest, (uint8_t)state->line_end, &line))
        continue;
    buffer_truncate(&state->header, state->header.size - rest.left);
    state->has_records = true;
}

static void note_outcome(void *context, const struct record_outcome *outcome) {
    struct excerpting *state = context;
    if (!state->has_records && outcome->format)
        end_header(state, outcome->line);
    for (size_t i = 0; i < state->open_count; i++)
        state->open[i].reported |= state->open[i].first->record == outcome->line;
}

static void begin_line(struct excerpting *state) {
    struct cited_record *first = state->next;
    state->line++;
    while (state->next < state->end && state->next->record == state->line)
        state->next++;
    if (first < state->next && state->open_count < OPEN_MOST)
        state->open[state->open_count++] =
            (struct open_record){.first = first, .end = state->next, .offset = state->kept.size};
}

static void end_line(struct excerpting *state) {
    size_t still_open = 0;
    for (size_t i = 0; i < state->open_count; i++) {
        struct open_record record = state->open[i];
        if (!record.reported) {
            state->open[still_open++] = record;
            continue;
        }
        struct cursor header = cursor_of(state->header.data, state->header.size);
        struct cursor lines =
            cursor_of(state->kept.data + record.offset, state->kept.size - record.offset);
        for (struct cited_record *at = record.first; at < record.end && !state->stopped; at++)
            state->stopped = !state->sink->take_lines(state->sink->context, at, header, lines);
    }
    state->open_count = still_open;
    if (!still_open)
        buffer_truncate(&state->kept, 0);
}

static void add_text(struct excerpting *state, struct cursor text) {
    while (text.left) {
        const uint8_t *end = memchr(text.at, state->line_end, text.left);
        struct cursor part = prefix_take(&text, end ? (size_t)(end - text.at) + 1 : SIZE_MAX);
        if (!state->has_records && state->header.size < HEADER_MOST)
            buffer_add(&state->header, part.at, part.left);
        if (state->kept.size + part.left > KEPT_MOST)
            state->open_count = 0;
        if (state->open_count)
            buffer_add(&state->kept, part.at, part.left);
        feed_stream_add(state->stream, part);
        if (end) {
            end_line(state);
            begin_line(state);
        }
    }
}

static void read_text(struct excerpting *state, struct input *input) {
    struct cursor head = input_peek(input, SNIFFED), after_mark = head;
    struct encoding encoding = encoding_detect(&after_mark);
    bool bare_returns =
        head.left && memchr(head.at, '\r', head.left) && !memchr(head.at, '\n', head.left);
    state->line_end = bare_returns ? '\r' : '\n';
    size_t mark_size = head.left - after_mark.left;
    struct buffer converted = {0};
    struct error ignored; /* the hunt has reported it */
    uint8_t block[65536];
    for (ssize_t got; !state->stopped && (state->next < state->end || state->open_count) &&
                      (got = input_read(input, block, sizeof block, &ignored)) > 0;) {
        struct cursor bytes = cursor_of(block, (size_t)got);
        mark_size -= prefix_take(&bytes, mark_size).left;
        buffer_truncate(&converted, 0);
        while (encoding.width > 1 && bytes.left)
            encoding_take_line(&encoding, &bytes, &converted);
        add_text(state, encoding.width > 1 ? cursor_of(converted.data, converted.size) : bytes);
    }
    buffer_free(&converted);
}

void excerpt_feed(struct input *input, const struct input_file *file, struct citations citations,
                  const struct excerpt_sink *sink) {
    struct excerpting state = {
        .sink = sink, .next = citations.items, .end = citations.items + citations.count};
    struct feed_formats *formats = feed_formats_in_use();
    state.stream = feed_stream_new(&(struct feed_setup){.source = file->path,
                                                        .host = file->host,
                                                        .format = file->format,
                                                        .catalog = feed_formats_catalog(formats),
                                                        .emit = ignore_event,
                                                        .report = note_outcome,
                                                        .context = &state});
    begin_line(&state);
    read_text(&state, input);
    feed_stream_end(state.stream);
    end_line(&state);
    feed_stream_free(state.stream);
    feed_formats_drop(formats);
    buffer_free(&state.header);
    buffer_free(&state.kept);
    input_close(input);
}
