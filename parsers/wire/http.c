#include "parsers/wire/http.h"

#include "parsers/wire/prefix.h"

enum { METHOD_SHORTEST = 3, METHOD_LONGEST = 20, BLANK_BYTES_SKIPPED = 8, TEXT_START = 8 };

enum body_stage {
    BODY_COUNTED,      /* `left` bytes to go */
    BODY_CHUNK_START,  /* before a size's first digit */
    BODY_CHUNK_SIZE,   /* `left` is the size so far */
    BODY_CHUNK_LINE,   /* in the rest of the size's line */
    BODY_CHUNK_DATA,   /* `left` bytes to go */
    BODY_TRAILER_EDGE, /* at the start of a line after the last chunk */
    BODY_TRAILER_LINE,
};

static const char version_start[] = "HTTP/1.";

static inline __attribute__((always_inline)) struct cursor trim(struct cursor text) {
    while (text.left && (text.at[0] == ' ' || text.at[0] == '\t'))
        cursor_take(&text, 1);
    while (text.left && (text.at[text.left - 1] == ' ' || text.at[text.left - 1] == '\t'))
        text.left--;
    return text;
}

/* Takes what comes before the first '?' or '#', or before `also`. */
static struct cursor take_part(struct cursor *target, uint8_t also) {
    size_t size = 0;
    while (size < target->left && target->at[size] != '?' && target->at[size] != '#' &&
           target->at[size] != also)
        size++;
    return cursor_take(target, size);
}

struct cursor http_path_of(struct cursor target) {
    struct cursor path;
    return prefix_take_until(&target, '?', &path) ? path : target;
}

static enum parse_status take_method(struct cursor *stream, struct cursor *method) {
    size_t size = 0;
    for (; size < stream->left && stream->at[size] != ' '; size++) {
        uint8_t byte = stream->at[size];
        bool fits = (byte >= 'A' && byte <= 'Z') || (size && (byte == '-' || byte == '_'));
        if (!fits || size == METHOD_LONGEST)
            return PARSE_OTHER;
    }
    if (size == stream->left)
        return PARSE_NEED_MORE;
    if (size < METHOD_SHORTEST)
        return PARSE_OTHER;
    *method = cursor_take(stream, size);
    cursor_take(stream, 1);
    return PARSE_OK;
}

/* RFC 9112 section 3.2. An absolute URI's credentials are dropped. */
static void read_target(struct cursor target, struct http_request *out) {
    if (out->connect) {
        host_name_from_authority(take_part(&target, ' '), &out->name, &out->port);
        return;
    }
    struct cursor rest = target, before;
    if (is_letter(target.at[0]) && prefix_take_until(&rest, ':', &before) &&
        prefix_expect(&rest, "//", 2) == PARSE_OK) {
        struct cursor authority = take_part(&rest, '/');
        while (prefix_take_until(&authority, '@', &before))
            continue;
        out->absolute = host_name_from_authority(authority, &out->name, &out->port);
        target = rest;
    }
    out->path = http_path_of(target);
}

static bool could_start_line(struct cursor start) {
    for (size_t i = 0; i < MIN(start.left, 64); i++)
        if (start.at[i] < ' ' && start.at[i] != '\r')
            return false;
    return true;
}

static bool mentions_version(struct cursor line) {
    for (size_t at = 1; at + 5 <= line.left; at++)
        if (line.at[at + 4] == '/' && spells(cursor_of(line.at + at, 4), "http"))
            return true;
    return false;
}

static bool starts_as_text(struct cursor bytes) {
    size_t size = 0;
    while (size < MIN(bytes.left, TEXT_START) && (bytes.at[size] < 0x7f) &&
           (bytes.at[size] >= ' ' || bytes.at[size] == '\t'))
        size++;
    return size == TEXT_START;
}

/* Servers forgive much, so a line that is only like a request line still leads to its fields. With
 * no version it could be another protocol's command, and a field must follow at once. */
static bool is_damaged_request(struct cursor line, struct cursor after) {
    struct cursor field;
    return mentions_version(line) ||
           (memchr(line.at, '/', line.left) && prefix_take_line(&after, &field) &&
            memchr(field.at, ':', field.left));
}

/* For a line that starts with no method. */
static enum parse_status take_damaged_line(struct cursor *stream) {
    struct cursor line;
    return starts_as_text(*stream) && prefix_take_line(stream, &line) && mentions_version(line) &&
                   !memchr(line.at, ':', TEXT_START)
               ? PARSE_OK
               : PARSE_OTHER;
}

static enum parse_status take_request_line(struct cursor *stream, struct http_request *out) {
    struct cursor method, line;
    enum parse_status status = take_method(stream, &method);
    if (status != PARSE_OK)
        return status == PARSE_OTHER ? take_damaged_line(stream) : status;
    if (!prefix_take_line(stream, &line))
        return could_start_line(*stream) ? PARSE_NEED_MORE : PARSE_OTHER;
    size_t version_size = sizeof " HTTP/1.1" - 1;
    struct cursor version = trim(line);
    struct cursor target = cursor_take(&version, version.left - MIN(version.left, version_size));
    if (!target.left || version.at[0] != ' ' ||
        memcmp(version.at + 1, version_start, sizeof version_start - 1) != 0) {
        if (!is_damaged_request(cursor_of(line.at - 1, line.left + 1), *stream))
            return PARSE_OTHER;
        target = trim(line);
        target = take_part(&target, ' ');
    }
    out->method = method;
    out->connect = spells(method, "CONNECT");
    if (trim(target).left)
        read_target(trim(target), out);
    return PARSE_OK;
}

/* If `line` is the field `name`, which ends in a colon, leaves only its value. */
static inline bool is_field(struct cursor *line, const char *name) {
    size_t size = strlen(name);
    if (line->left < size || line->at[size - 1] != ':' || !spells(cursor_of(line->at, size), name))
        return false;
    cursor_take(line, size);
    *line = trim(*line);
    return true;
}

static bool ends_in_chunked(struct cursor codings) {
    for (struct cursor earlier; prefix_take_until(&codings, ',', &earlier);)
        continue;
    return spells(trim(codings), "chunked");
}

static inline void read_field(struct cursor line, struct http_request *out) {
    if (is_field(&line, "host:")) {
        if (out->name.length == 0)
            host_name_from_authority(line, &out->name, &out->port);
    } else if (is_field(&line, "content-length:")) {
        uint64_t length;
        if (out->body.stage == BODY_COUNTED && read_decimal(line, &length))
            out->body.left = length;
    } else if (is_field(&line, "transfer-encoding:")) {
        if (ends_in_chunked(line))
            out->body = (struct http_body){.stage = BODY_CHUNK_START};
    } else if (is_field(&line, "upgrade:")) {
        out->upgrade = true;
    }
}

void http_request_clear(struct http_request *request) {
    request->method = request->path = cursor_of("", 0);
    host_name_clear(&request->name);
    request->port = 0;
    request->connect = request->absolute = request->upgrade = false;
    request->body = (struct http_body){0};
}

/* Takes the fields and the empty line after them. `out` may be NULL. */
static enum parse_status take_fields(struct cursor *head, struct http_request *out) {
    for (struct cursor line; prefix_take_line(head, &line);) {
        if (line.left == 0)
            return PARSE_OK;
        if (out)
            read_field(line, out);
    }
    return PARSE_NEED_MORE;
}

/* `rest` is what the head's reader left of the stream's first HTTP_HEAD_MAX bytes. */
static enum parse_status end_head(enum parse_status status, struct cursor *stream,
                                  struct cursor rest) {
    if (status == PARSE_OK)
        cursor_take(stream, (size_t)(rest.at - stream->at));
    return status == PARSE_NEED_MORE && stream->left >= HTTP_HEAD_MAX ? PARSE_TOO_BIG : status;
}

enum parse_status http_read_request(struct cursor *stream, struct http_request *out) {
    http_request_clear(out);
    struct cursor head = cursor_of(stream->at, MIN(stream->left, HTTP_HEAD_MAX));
    /* Some clients send a line break after a body. */
    for (int i = 0; i < BLANK_BYTES_SKIPPED && head.left; i++) {
        if (head.at[0] != '\r' && head.at[0] != '\n')
            break;
        cursor_take(&head, 1);
    }
    enum parse_status status = take_request_line(&head, out);
    /* A CONNECT to a path, as Go's RPC sends, opens no tunnel and names nothing. */
    bool aimless = out->connect && !out->name.length;
    out->connect &= !aimless;
    if (status == PARSE_OK)
        status = take_fields(&head, aimless ? NULL : out);
    return end_head(status, stream, head);
}

enum parse_status http_read_reply(struct cursor *stream, unsigned *status) {
    *status = 0;
    struct cursor head = cursor_of(stream->at, MIN(stream->left, HTTP_HEAD_MAX)), line;
    enum parse_status start = prefix_expect(&head, version_start, sizeof version_start - 1);
    if (start != PARSE_OK)
        return start;
    cursor_take(&head, 2); /* the minor version and a space */
    struct cursor digits = cursor_take(&head, 3);
    uint64_t code;
    if (digits.overrun)
        return PARSE_NEED_MORE;
    if (!read_decimal(digits, &code))
        return PARSE_OTHER;
    *status = (unsigned)code;
    enum parse_status fields =
        prefix_take_line(&head, &line) ? take_fields(&head, NULL) : PARSE_NEED_MORE;
    return end_head(fields, stream, head);
}

/* One byte of the framing around chunks (RFC 9112 section 7.1). False if it cannot be one. */
static bool step_chunks(struct http_body *body, uint8_t byte) {
    bool in_size = body->stage == BODY_CHUNK_START || body->stage == BODY_CHUNK_SIZE;
    if (in_size && hex_digit(byte) >= 0) {
        body->stage = BODY_CHUNK_SIZE;
        body->left = body->left << 4 | (uint64_t)hex_digit(byte);
        return body->left >> 56 == 0;
    }
    switch (body->stage) {
    case BODY_CHUNK_START: /* only the line break after the chunk before */
        return byte == '\r' || byte == '\n';
    case BODY_CHUNK_SIZE:
    case BODY_CHUNK_LINE:
        body->stage = BODY_CHUNK_LINE;
        if (byte == '\n')
            body->stage = body->left ? BODY_CHUNK_DATA : BODY_TRAILER_EDGE;
        return true;
    case BODY_TRAILER_EDGE:
        if (byte != '\r')
            body->stage = byte == '\n' ? BODY_COUNTED : BODY_TRAILER_LINE;
        return true;
    default:
        if (byte == '\n')
            body->stage = BODY_TRAILER_EDGE;
        return true;
    }
}

enum parse_status http_skip_body(struct http_body *body, struct cursor *stream) {
    for (;;) {
        if (body->stage == BODY_COUNTED || body->stage == BODY_CHUNK_DATA) {
            body->left -= prefix_take(stream, body->left).left;
            if (body->left)
                return PARSE_NEED_MORE;
            if (body->stage == BODY_COUNTED)
                return PARSE_OK;
            body->stage = BODY_CHUNK_START;
        }
        if (stream->left == 0)
            return PARSE_NEED_MORE;
        if (!step_chunks(body, (uint8_t)cursor_uint(stream, 1)))
            return PARSE_BAD;
    }
}

bool http_body_is_counted(const struct http_body *body) {
    return body->stage == BODY_COUNTED;
}
