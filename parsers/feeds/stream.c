#include "parsers/feeds/stream.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/feeds/formats.h"
#include "parsers/feeds/syntax/encoding.h"
#include "parsers/feeds/syntax/json.h"
#include "parsers/feeds/syntax/xml.h"

enum { MAX_SNIFFED = 64 << 10, MAX_STRAY_LINES = 16, MAX_OPENER = 8 };

struct feed_stream {
    struct decoder decoder;
    struct splitter splitter;

    uint8_t mark[ENCODING_MARK_SIZE]; /* the first bytes, until they tell the encoding */
    size_t mark_size;
    struct encoding encoding; /* `width` is 0 until then */
    bool bare_returns;        /* lines end in CR alone */
    struct buffer converted;
    /* The splitter counts UTF-8, so other encodings keep their own place, line by line. */
    uint64_t wide_offset;
    struct feed_position wide_settled;

    const struct framing *framing; /* NULL until a line looks like a feed */
    struct buffer sniffed;
    struct feed_preamble preamble;
    struct feed_position strays[MAX_STRAY_LINES]; /* the first lines of the preamble */
    const struct line_syntax *syntax;
    void *state;
};

static const char *skip_padding(const char *line) {
    static const char mark[] = "\xef\xbb\xbf"; /* joined files have one on each first line */
    line += text_starts(line, mark) ? strlen(mark) : 0;
    return line + strspn(line, " \t\r\n\x1a\x1e");
}

/* A blank line, a comment, a pasted code fence, or what ausearch prints between events. */
static bool is_remark(const char *line) {
    static const char *const openers[] = {"#", "//", "```", "----", "time->"};
    line = skip_padding(line);
    for (size_t i = 0; i < COUNT(openers); i++)
        if (text_starts(line, openers[i]))
            return true;
    return !*line;
}

static void take_json(struct decoder *decoder, const struct piece *piece) {
    const char *text = piece->text, *end = text + piece->size, *fault = "the line is not JSON";
    const struct value *record = NULL;
    if (*text == '{') {
        record = json_read(&decoder->arena, text, piece->size, &fault);
    } else if (is_remark(arena_text(&decoder->arena, text, MIN(piece->size, MAX_OPENER)))) {
        return;
    } else if ((text = memmem(text, piece->size, "{\"", 2))) {
        /* Syslog and container runtimes put their own words before a record. */
        const char *ignored;
        record = json_read(&decoder->arena, text, (size_t)(end - text), &ignored);
    }
    if (record)
        decode_tree(decoder, record, piece->start);
    else
        decoder_report(decoder, NULL, piece->start, OUTCOME_UNREADABLE, fault);
}

static void take_xml(struct decoder *decoder, const struct piece *piece) {
    if (!piece->size) {
        decoder_report(decoder, NULL, piece->start, OUTCOME_IRRELEVANT, "text outside any event");
        return;
    }
    const char *fault;
    const struct value *record = xml_read_event(&decoder->arena, piece->text, piece->size, &fault);
    if (record)
        decode_tree(decoder, record, piece->start);
    else
        decoder_report(decoder, NULL, piece->start, OUTCOME_UNREADABLE, fault);
}

static void take_line(struct feed_stream *stream, const struct piece *piece) {
    size_t start = 0, end = piece->size;
    while (start < end && !piece->text[start])
        start++;
    if (start)
        decoder_report(&stream->decoder, NULL, piece->start, OUTCOME_UNREADABLE, RECORD_ZEROED);
    while (end > start && (piece->text[end - 1] == '\r' || piece->text[end - 1] == '\x1a'))
        end--;
    char *line = arena_text(&stream->decoder.arena, piece->text + start, end - start);
    if (strlen(line) < end - start)
        decoder_report(&stream->decoder, stream->syntax->format->name, piece->start,
                       OUTCOME_UNREADABLE, "the line holds a NUL byte");
    else if (!text_equal(line, "```"))
        stream->syntax->take(stream->state, &stream->decoder,
                             text_starts(line, "\xef\xbb\xbf") ? line + 3 : line, piece->start);
}

static void take_piece(void *context, const struct piece *piece) {
    struct feed_stream *stream = context;
    if (piece->fault)
        decoder_report(&stream->decoder, NULL, piece->start, OUTCOME_UNREADABLE, piece->fault);
    else if (stream->framing == &json_framing)
        take_json(&stream->decoder, piece);
    else if (stream->framing == &xml_framing)
        take_xml(&stream->decoder, piece);
    else
        take_line(stream, piece);
    arena_reset(&stream->decoder.arena);
}

static bool starts_json(const char *line) {
    while (*line == '[')
        line = skip_padding(line + 1);
    return !*line || *line == '{' || *line == ']';
}

static bool holds_event_element(const char *line) {
    while ((line = strstr(line, "<Event")) && !strchr("> \t\r\n", line[strlen("<Event")]))
        line++;
    return line;
}

static const struct framing *choose_framing(struct feed_stream *stream, const char *line) {
    const char *start = skip_padding(line);
    if (!*start)
        return NULL;
    if (starts_json(start))
        return &json_framing;
    stream->syntax = line_syntax_starting(&stream->decoder, line);
    arena_reset(&stream->decoder.arena);
    if (stream->syntax) {
        stream->state = must_alloc(stream->syntax->state_size);
        return &line_framing;
    }
    if (text_starts(start, "<?xml") || text_starts(start, "<Events") || holds_event_element(start))
        return &xml_framing;
    return !is_remark(start) && strstr(start, "{\"") ? &json_framing : NULL;
}

static void report_strays(struct feed_stream *stream) {
    if (stream->framing == &xml_framing || (stream->syntax && stream->syntax->has_titles))
        return;
    for (uint64_t i = 0; i < stream->preamble.lines; i++)
        decoder_report(&stream->decoder, NULL, stream->strays[MIN(i, MAX_STRAY_LINES - 1)],
                       OUTCOME_UNREADABLE, "the line is not in the feed's format");
}

static void add_text(struct feed_stream *stream, const char *text, size_t size);

/* Whether the text has several lines, each ended by CR alone. */
static bool has_bare_returns(const struct buffer *text) {
    const char *first = memchr(text->data, '\r', text->size);
    return first && first[1] && first[1] != '\r' && !memchr(text->data, '\n', text->size);
}

/* Decides by the line in `sniffed`, or lets it go by. */
static void sniff(struct feed_stream *stream) {
    struct buffer line = stream->sniffed;
    stream->sniffed = (struct buffer){0};
    size_t zeros = 0;
    while (zeros < line.size && !line.data[zeros])
        zeros++;
    if (has_bare_returns(&line)) {
        stream->bare_returns = true;
        add_text(stream, line.data, line.size);
    } else if ((stream->framing = choose_framing(stream, line.data + zeros))) {
        report_strays(stream);
        stream->framing->add(&stream->splitter, line.data, line.size);
    } else {
        struct feed_position *at = &stream->splitter.at;
        if ((zeros || !is_remark(line.data)) && stream->preamble.lines++ < MAX_STRAY_LINES)
            stream->strays[stream->preamble.lines - 1] = *at;
        stream->preamble.binary |= strlen(line.data) < line.size;
        at->offset += line.size;
        at->line += line.data[line.size - 1] == '\n';
        stream->splitter.settled = *at;
    }
    buffer_free(&line);
}

/* Takes bytes up to the end of a line, and returns how many. */
static size_t add_to_sniffed(struct feed_stream *stream, const char *text, size_t size) {
    size = MIN(size, MAX_SNIFFED - stream->sniffed.size);
    const char *end = memchr(text, '\n', size);
    size = end ? (size_t)(end - text) + 1 : size;
    buffer_add(&stream->sniffed, text, size);
    if (end || stream->sniffed.size == MAX_SNIFFED)
        sniff(stream);
    return size;
}

static void add_text(struct feed_stream *stream, const char *text, size_t size) {
    while (size) {
        const char *part = text, *end = stream->bare_returns ? memchr(text, '\r', size) : NULL;
        size_t taken = end ? (size_t)(end - text) : size;
        if (!taken) {
            part = "\n";
            taken = 1;
        }
        if (stream->framing)
            stream->framing->add(&stream->splitter, part, taken);
        else
            taken = add_to_sniffed(stream, part, taken);
        text += taken;
        size -= taken;
    }
}

static struct feed_position settled_text(const struct feed_stream *stream) {
    struct feed_position position = stream->splitter.settled;
    if (stream->syntax && stream->syntax->hold_back)
        stream->syntax->hold_back(stream->state, &position);
    return position;
}

static void add_encoded(struct feed_stream *stream, struct cursor bytes) {
    if (stream->encoding.width == 1) {
        add_text(stream, (const char *)bytes.at, bytes.left);
        return;
    }
    while (bytes.left) {
        struct cursor part = cursor_of(bytes.at, MIN(bytes.left, MAX_SNIFFED));
        buffer_truncate(&stream->converted, 0);
        encoding_take_line(&stream->encoding, &part, &stream->converted);
        stream->wide_offset += cursor_take(&bytes, (size_t)(part.at - bytes.at)).left;
        add_text(stream, stream->converted.data, stream->converted.size);
        if (!stream->encoding.unit_size && !stream->encoding.high_surrogate &&
            !stream->sniffed.size && settled_text(stream).offset == stream->splitter.at.offset)
            stream->wide_settled =
                (struct feed_position){stream->wide_offset, stream->splitter.at.line};
    }
}

static void settle_encoding(struct feed_stream *stream) {
    struct cursor head = cursor_of(stream->mark, stream->mark_size);
    stream->encoding = encoding_detect(&head);
    stream->wide_offset = stream->splitter.at.offset += stream->mark_size - head.left;
    add_encoded(stream, head);
}

struct feed_stream *feed_stream_new(const struct feed_setup *setup) {
    struct feed_stream *stream = must_alloc(sizeof *stream);
    stream->decoder.setup = *setup;
    stream->splitter = (struct splitter){.take = take_piece, .context = stream};
    return stream;
}

void feed_stream_free(struct feed_stream *stream) {
    if (!stream)
        return;
    if (stream->syntax && stream->syntax->release)
        stream->syntax->release(stream->state);
    free(stream->state);
    buffer_free(&stream->splitter.held);
    buffer_free(&stream->converted);
    buffer_free(&stream->sniffed);
    arena_free(&stream->decoder.arena);
    free(stream);
}

void feed_stream_add(struct feed_stream *stream, struct cursor bytes) {
    while (!stream->encoding.width && bytes.left) {
        stream->mark[stream->mark_size++] = (uint8_t)cursor_uint(&bytes, 1);
        if (stream->mark_size == sizeof stream->mark)
            settle_encoding(stream);
    }
    add_encoded(stream, bytes);
}

void feed_stream_idle(struct feed_stream *stream) {
    if (stream->syntax && stream->syntax->idle)
        stream->syntax->idle(stream->state, &stream->decoder);
    arena_reset(&stream->decoder.arena);
}

/* Decides by what has come, because no more of the first line will. */
static void settle_framing(struct feed_stream *stream) {
    if (!stream->encoding.width)
        settle_encoding(stream);
    while (stream->sniffed.size)
        sniff(stream);
}

void feed_stream_end(struct feed_stream *stream) {
    settle_framing(stream);
    if (stream->framing)
        stream->framing->end(&stream->splitter);
    if (stream->syntax && stream->syntax->end)
        stream->syntax->end(stream->state, &stream->decoder);
    arena_reset(&stream->decoder.arena);
    splitter_restart(&stream->splitter, stream->splitter.at);
    stream->wide_settled = (struct feed_position){stream->wide_offset, stream->splitter.at.line};
}

struct feed_position feed_stream_position(const struct feed_stream *stream) {
    return stream->encoding.width > 1 ? stream->wide_settled : settled_text(stream);
}

void feed_stream_seek(struct feed_stream *stream, struct feed_position position) {
    if (position.offset)
        settle_framing(stream);
    if (stream->syntax && stream->syntax->forget)
        stream->syntax->forget(stream->state);
    splitter_restart(&stream->splitter, position);
    buffer_free(&stream->sniffed);
    stream->preamble = (struct feed_preamble){0};
    stream->mark_size = 0;
    stream->encoding = (struct encoding){.width = position.offset ? stream->encoding.width : 0,
                                         .big_endian = stream->encoding.big_endian};
    stream->wide_offset = position.offset;
    stream->wide_settled = position;
}

struct feed_preamble feed_stream_preamble(const struct feed_stream *stream) {
    return stream->preamble;
}
