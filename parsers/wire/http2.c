#include "parsers/wire/http2.h"

#include <nghttp2/nghttp2.h>
#include <stdlib.h>

#include "parsers/wire/prefix.h"

enum {
    FRAME_HEADER_SIZE = 9,
    PRIORITY_SIZE = 5,
    /* The server's SETTINGS may be unseen, so any table size up to this is accepted. */
    TABLE_LARGEST = 65536,
};

enum stage { AT_HEADER, AT_PAD_LENGTH, IN_FRAME };

struct http2_reader {
    nghttp2_hd_inflater *inflater;
    enum stage stage;
    uint8_t header[FRAME_HEADER_SIZE];
    size_t header_size;
    /* What is left of the frame: bytes to skip, a piece of a header block, more to skip. */
    size_t lead, fragment, trail;
    bool ends_block, in_block, failed;
    struct http_request request;
    uint8_t method[24], path[512];
};

enum parse_status http2_read_preface(struct cursor *stream) {
    return prefix_expect(stream, NGHTTP2_CLIENT_MAGIC, NGHTTP2_CLIENT_MAGIC_LEN);
}

struct http2_reader *http2_reader_new(void) {
    struct http2_reader *reader = calloc(1, sizeof *reader);
    if (reader && nghttp2_hd_inflate_new(&reader->inflater) == 0 &&
        nghttp2_hd_inflate_change_table_size(reader->inflater, TABLE_LARGEST) == 0)
        return reader;
    http2_reader_free(reader);
    return NULL;
}

void http2_reader_free(struct http2_reader *reader) {
    if (reader && reader->inflater)
        nghttp2_hd_inflate_del(reader->inflater);
    free(reader);
}

static struct cursor keep(struct cursor value, uint8_t *room, size_t size) {
    size = MIN(size, value.left);
    if (size)
        memcpy(room, value.at, size);
    return cursor_of(room, size);
}

static void read_field(struct http2_reader *reader, const nghttp2_nv *field) {
    struct http_request *request = &reader->request;
    struct cursor name = cursor_of(field->name, field->namelen);
    struct cursor value = cursor_of(field->value, field->valuelen);
    if (spells(name, ":method"))
        request->method = keep(value, reader->method, sizeof reader->method);
    else if (spells(name, ":path"))
        request->path = keep(http_path_of(value), reader->path, sizeof reader->path);
    else if (spells(name, ":authority") || (spells(name, "host") && !request->name.length))
        host_name_from_authority(value, &request->name, &request->port);
}

/* PARSE_OK at the end of the block. */
static enum parse_status inflate(struct http2_reader *reader, struct cursor bytes, bool last) {
    for (;;) {
        nghttp2_nv field;
        int flags = 0;
        ssize_t used =
            nghttp2_hd_inflate_hd2(reader->inflater, &field, &flags, bytes.at, bytes.left, last);
        if (used < 0)
            return PARSE_BAD;
        cursor_take(&bytes, (size_t)used);
        if (flags & NGHTTP2_HD_INFLATE_EMIT)
            read_field(reader, &field);
        if (flags & NGHTTP2_HD_INFLATE_FINAL) {
            nghttp2_hd_inflate_end_headers(reader->inflater);
            return PARSE_OK;
        }
        if (!(flags & NGHTTP2_HD_INFLATE_EMIT) && bytes.left == 0)
            return PARSE_NEED_MORE;
    }
}

/* Moves `size` bytes from the fragment to a part that is skipped. */
static bool set_aside(struct http2_reader *reader, size_t *part, size_t size) {
    if (size > reader->fragment)
        return false;
    reader->fragment -= size;
    *part += size;
    return true;
}

/* RFC 9113 sections 4.1, 6.2 and 6.10. False if the frame cannot be here. */
static bool begin_frame(struct http2_reader *reader) {
    struct cursor header = cursor_of(reader->header, sizeof reader->header);
    reader->fragment = cursor_uint(&header, 3);
    uint32_t type = cursor_uint(&header, 1), flags = cursor_uint(&header, 1);
    reader->header_size = 0;
    reader->stage = IN_FRAME;
    if (reader->in_block != (type == NGHTTP2_CONTINUATION))
        return false;
    if (type != NGHTTP2_HEADERS && type != NGHTTP2_CONTINUATION)
        return set_aside(reader, &reader->trail, reader->fragment);
    reader->in_block = true;
    reader->ends_block = flags & NGHTTP2_FLAG_END_HEADERS;
    if (type == NGHTTP2_CONTINUATION)
        return true;
    http_request_clear(&reader->request);
    if (flags & NGHTTP2_FLAG_PADDED) {
        if (reader->fragment == 0)
            return false;
        reader->fragment--;
        reader->stage = AT_PAD_LENGTH;
    }
    return set_aside(reader, &reader->lead, flags & NGHTTP2_FLAG_PRIORITY ? PRIORITY_SIZE : 0);
}

/* PARSE_OK at the end of a header block; PARSE_NEED_MORE at the end of the frame or the stream. */
static enum parse_status read_payload(struct http2_reader *reader, struct cursor *stream) {
    reader->lead -= prefix_take(stream, reader->lead).left;
    if (reader->lead)
        return PARSE_NEED_MORE;
    if (reader->in_block) {
        struct cursor piece = prefix_take(stream, reader->fragment);
        reader->fragment -= piece.left;
        enum parse_status status = inflate(reader, piece, reader->ends_block && !reader->fragment);
        reader->in_block = status != PARSE_OK;
        if (status != PARSE_NEED_MORE || reader->fragment)
            return status;
    }
    reader->trail -= prefix_take(stream, reader->trail).left;
    if (reader->trail == 0)
        reader->stage = AT_HEADER;
    return PARSE_NEED_MORE;
}

static enum parse_status step(struct http2_reader *reader, struct cursor *stream) {
    if (reader->stage == AT_HEADER) {
        struct cursor part = prefix_take(stream, FRAME_HEADER_SIZE - reader->header_size);
        memcpy(reader->header + reader->header_size, part.at, part.left);
        reader->header_size += part.left;
        if (reader->header_size == FRAME_HEADER_SIZE && !begin_frame(reader))
            return PARSE_BAD;
    }
    if (reader->stage == AT_PAD_LENGTH && stream->left) {
        reader->stage = IN_FRAME;
        if (!set_aside(reader, &reader->trail, cursor_uint(stream, 1)))
            return PARSE_BAD;
    }
    return reader->stage == IN_FRAME ? read_payload(reader, stream) : PARSE_NEED_MORE;
}

enum parse_status http2_next_request(struct http2_reader *reader, struct cursor *stream,
                                     struct http_request *out) {
    while (stream->left && !reader->failed) {
        enum parse_status status = step(reader, stream);
        reader->failed = status == PARSE_BAD;
        if (status == PARSE_OK && reader->request.method.left) { /* trailers have no method */
            *out = reader->request;
            out->connect = spells(out->method, "CONNECT");
            return PARSE_OK;
        }
    }
    return reader->failed ? PARSE_BAD : PARSE_NEED_MORE;
}
