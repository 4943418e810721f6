#include "parsers/feeds/stream.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/feeds/formats.h"
#include "parsers/feeds/syntax/encoding.h"
#include "parsers/feeds/syntax/json.h"
#include "parsers/feeds/syntax/xml.h"
#include "parsers/feeds/unwrap/unwrap.h"

enum { MAX_SNIFFED = 64 << 10, MAX_STRAY_LINES = 16 };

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
    struct feed_position wide_consumed;

    const struct framing *framing; /* NULL until a line looks like a feed */
    struct buffer sniffed;
    struct feed_preamble preamble;
    struct feed_position strays[MAX_STRAY_LINES]; /* the first lines of the preamble */
    struct feed_position first_log_line;
    const struct line_syntax *syntax;
    void *state;
};

static const char *skip_padding(const char *line) {
    line += utf8_mark_size(line); /* joined files have one on each first line */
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

/* The piece from byte `start` on, without its ending. NULL, and reported, if it has a NUL. */
static char *line_of(struct decoder *decoder, const struct piece *piece, size_t start) {
    size_t end = piece->size;
    while (end > start && (piece->text[end - 1] == '\r' || piece->text[end - 1] == '\x1a'))
        end--;
    char *line = arena_text(&decoder->arena, piece->text + start, end - start);
    if (strlen(line) == end - start)
        return line;
    decoder_report(decoder, NULL, piece->start, OUTCOME_UNREADABLE, LINE_HOLDS_NUL);
    return NULL;
}

static void take_json_or_line(struct decoder *decoder, const struct piece *piece) {
    if (piece->size && *piece->text == '{') {
        const char *fault;
        const struct value *record = json_read(&decoder->arena, piece->text, piece->size, &fault);
        if (record)
            unwrap_record(decoder, record, piece->start);
        else
            decoder_report(decoder, NULL, piece->start, OUTCOME_UNREADABLE, fault);
        return;
    }
    const char *line = line_of(decoder, piece, 0);
    if (line && text_starts(line, "----"))
        unwrap_idle(decoder);
    else if (line && !is_remark(line))
        unwrap_line(decoder, line, piece->start);
}

static void take_xml(struct decoder *decoder, const struct piece *piece) {
    if (!piece->size) {
        decoder_report(decoder, NULL, piece->start, OUTCOME_IRRELEVANT, "text outside any event");
        return;
    }
    const char *fault;
    const struct value *record = xml_read_event(&decoder->arena, piece->text, piece->size, &fault);
    if (record)
        unwrap_record(decoder, record, piece->start);
    else
        decoder_report(decoder, NULL, piece->start, OUTCOME_UNREADABLE, fault);
}

static void take_line(struct feed_stream *stream, const struct piece *piece) {
    struct decoder *decoder = &stream->decoder;
    size_t start = 0;
    while (start < piece->size && !piece->text[start])
        start++;
    if (start)
        decoder_report(decoder, NULL, piece->start, OUTCOME_UNREADABLE, RECORD_ZEROED);
    char *line = line_of(decoder, piece, start);
    if (line && !text_equal(line, "```"))
        stream->syntax->take(stream->state, decoder, line + utf8_mark_size(line), piece->start);
}

static void take_piece(void *context, const struct piece *piece) {
    struct feed_stream *stream = context;
    if (piece->fault)
        decoder_report(&stream->decoder, NULL, piece->start, OUTCOME_UNREADABLE, piece->fault);
    else if (stream->framing == &json_framing)
        take_json_or_line(&stream->decoder, piece);
    else if (stream->framing == &xml_framing)
        take_xml(&stream->decoder, piece);
    else
        take_line(stream, piece);
    arena_reset(&stream->decoder.arena);
}

static bool try_object(void *context, const struct piece *piece) {
    struct decoder *decoder = &((struct feed_stream *)context)->decoder;
    const char *fault;
    const struct value *record = json_read(&decoder->arena, piece->text, piece->size, &fault);
    if (record)
        unwrap_record(decoder, record, piece->start);
    arena_reset(&decoder->arena);
    return record;
}

static bool starts_json(const char *line) {
    while (*line == '[')
        line = skip_padding(line + 1);
    return !*line || *line == '{' || *line == ']';
}

static bool starts_xml(const char *line) {
    return text_starts(line, "<?xml") || text_starts(line, "<Event");
}

static const struct framing *choose_framing(struct feed_stream *stream, const char *line) {
    const char *start = skip_padding(line);
    if (!*start)
        return NULL;
    if (starts_json(start))
        return &json_framing;
    stream->syntax = line_syntax_starting(&stream->decoder, line);
    if (stream->syntax) {
        stream->state = must_alloc(stream->syntax->state_size);
        return &line_framing;
    }
    if (starts_xml(start))
        return &xml_framing;
    const char *bare = arena_text(&stream->decoder.arena, start, strcspn(start, "\r\n"));
    return !is_remark(start) && line_may_hold_record(&stream->decoder, bare) ? &json_framing : NULL;
}

static void report_strays(struct feed_stream *stream) {
    if (stream->framing == &xml_framing || (stream->syntax && stream->syntax->has_titles))
        return;
    struct feed_preamble preamble = stream->preamble;
    for (uint64_t i = 0; i < preamble.log_lines; i++)
        decoder_report(&stream->decoder, NULL, stream->first_log_line, OUTCOME_IRRELEVANT,
                       FOREIGN_LINE);
    for (uint64_t i = 0; i < preamble.lines - preamble.log_lines; i++)
        decoder_report(&stream->decoder, NULL, stream->strays[MIN(i, MAX_STRAY_LINES - 1)],
                       OUTCOME_UNREADABLE, "the line is not in the feed's format");
}

static void note_stray(struct feed_stream *stream, const char *line) {
    struct feed_preamble *preamble = &stream->preamble;
    uint64_t strays = preamble->lines++ - preamble->log_lines;
    if (!unwrap_passes_over(&stream->decoder, line)) {
        if (strays < MAX_STRAY_LINES)
            stream->strays[strays] = stream->splitter.at;
    } else if (!preamble->log_lines++) {
        stream->first_log_line = stream->splitter.at;
    }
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
        if (zeros || !is_remark(line.data))
            note_stray(stream, line.data);
        stream->preamble.binary |= strlen(line.data) < line.size;
        at->offset += line.size;
        at->line += line.data[line.size - 1] == '\n';
        stream->splitter.consumed = *at;
    }
    arena_reset(&stream->decoder.arena);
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

static struct feed_position consumed_text(const struct feed_stream *stream) {
    struct feed_position position = stream->splitter.consumed;
    if (stream->syntax && stream->syntax->hold_back)
        stream->syntax->hold_back(stream->state, &position);
    unwrap_hold_back(&stream->decoder, &position);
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
            !stream->sniffed.size && consumed_text(stream).offset == stream->splitter.at.offset)
            stream->wide_consumed =
                (struct feed_position){stream->wide_offset, stream->splitter.at.line};
    }
}

static void detect_encoding(struct feed_stream *stream) {
    struct cursor head = cursor_of(stream->mark, stream->mark_size);
    stream->encoding = encoding_detect(&head);
    stream->wide_offset = stream->splitter.at.offset += stream->mark_size - head.left;
    add_encoded(stream, head);
}

struct feed_stream *feed_stream_new(const struct feed_setup *setup) {
    struct feed_stream *stream = must_alloc(sizeof *stream);
    stream->decoder.setup = *setup;
    if (setup->catalog)
        stream->decoder.catalog = *setup->catalog;
    stream->splitter =
        (struct splitter){.take = take_piece, .try_object = try_object, .context = stream};
    return stream;
}

void feed_stream_free(struct feed_stream *stream) {
    if (!stream)
        return;
    if (stream->syntax && stream->syntax->release)
        stream->syntax->release(stream->state);
    free(stream->state);
    unwrap_forget(&stream->decoder);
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
            detect_encoding(stream);
    }
    add_encoded(stream, bytes);
}

void feed_stream_idle(struct feed_stream *stream) {
    unwrap_idle(&stream->decoder);
    arena_reset(&stream->decoder.arena);
}

/* Decides by what has come, because no more of the first line will. */
static void detect_framing(struct feed_stream *stream) {
    if (!stream->encoding.width)
        detect_encoding(stream);
    while (stream->sniffed.size)
        sniff(stream);
}

void feed_stream_end(struct feed_stream *stream) {
    detect_framing(stream);
    if (stream->framing)
        stream->framing->end(&stream->splitter);
    if (stream->syntax && stream->syntax->end)
        stream->syntax->end(stream->state, &stream->decoder);
    unwrap_end(&stream->decoder);
    arena_reset(&stream->decoder.arena);
    splitter_restart(&stream->splitter, stream->splitter.at);
    stream->wide_consumed = (struct feed_position){stream->wide_offset, stream->splitter.at.line};
}

struct feed_position feed_stream_position(const struct feed_stream *stream) {
    return stream->encoding.width > 1 ? stream->wide_consumed : consumed_text(stream);
}

void feed_stream_seek(struct feed_stream *stream, struct feed_position position) {
    if (position.offset)
        detect_framing(stream);
    if (stream->syntax && stream->syntax->forget)
        stream->syntax->forget(stream->state);
    unwrap_forget(&stream->decoder);
    splitter_restart(&stream->splitter, position);
    buffer_free(&stream->sniffed);
    stream->preamble = (struct feed_preamble){0};
    stream->mark_size = 0;
    stream->encoding = (struct encoding){.width = position.offset ? stream->encoding.width : 0,
                                         .big_endian = stream->encoding.big_endian};
    stream->wide_offset = position.offset;
    stream->wide_consumed = position;
}

struct feed_preamble feed_stream_preamble(const struct feed_stream *stream) {
    return stream->preamble;
}
