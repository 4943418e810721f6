#include "parsers/wire/tls.h"

#include "parsers/wire/prefix.h"

enum {
    RECORD_CHANGE_CIPHER_SPEC = 20,
    RECORD_ALERT = 21,
    RECORD_HANDSHAKE = 22,
    RECORD_APPLICATION_DATA = 23,
    RECORD_HEADER_SIZE = 5,
    RECORD_LONGEST = 16384 + 2048,
    RECORDS_SKIPPED = 4,
    HANDSHAKE_CLIENT_HELLO = 1,
    HANDSHAKE_HEADER_SIZE = 4,
    HELLO_SHORTEST = 41,
    HELLO_LONGEST = 2 * 65536 + 512, /* what its length fields can add up to */
    RANDOM_SIZE = 32,
    SESSION_ID_LONGEST = 32,
    NAME_TYPE_HOST = 0,
};

static void clear_hello(struct tls_hello *out) {
    host_name_clear(&out->name);
    out->ciphers = out->extensions = cursor_of(NULL, 0);
    out->version = 0;
}

/* RFC 6066 section 3. Some clients add a port, which the RFC forbids. */
static void read_server_name(struct cursor extension, struct host_name *out) {
    size_t list_size = cursor_uint(&extension, 2);
    struct cursor list = prefix_take(&extension, list_size);
    while (list.left && !out->length) {
        uint32_t type = cursor_uint(&list, 1);
        struct cursor name = cursor_sized(&list, 2);
        uint16_t port;
        if (type == NAME_TYPE_HOST && !name.overrun)
            host_name_from_authority(name, out, &port);
    }
}

/* False if an extension before the name is cut short. */
static inline bool find_name(struct cursor extensions, struct tls_hello *out) {
    while (extensions.left >= 4) {
        uint32_t header = cursor_uint(&extensions, 4), size = header & 0xffff;
        struct cursor data = prefix_take(&extensions, size);
        if (header >> 16 == TLS_EXTENSION_SERVER_NAME) {
            read_server_name(data, &out->name);
            if (out->name.length)
                return true;
        }
        if (data.left < size)
            return false;
    }
    return extensions.left == 0;
}

/* PARSE_NEED_MORE means that the fields run past the end of `body`. */
static enum parse_status read_body(struct cursor body, struct tls_hello *out) {
    if (body.left && body.at[0] != 3)
        return PARSE_OTHER;
    out->version = (uint16_t)cursor_uint(&body, 2);
    cursor_take(&body, RANDOM_SIZE);
    size_t session_size = cursor_uint(&body, 1);
    if (session_size > SESSION_ID_LONGEST)
        return PARSE_OTHER;
    cursor_take(&body, session_size);
    out->ciphers = cursor_sized(&body, 2);
    cursor_sized(&body, 1); /* compression methods */
    if (body.left == 0)     /* before TLS 1.3, extensions are optional */
        return body.overrun ? PARSE_NEED_MORE : PARSE_OK;
    size_t size = cursor_uint(&body, 2);
    out->extensions = prefix_take(&body, size);
    bool whole = find_name(out->extensions, out) && out->extensions.left == size;
    return whole && !body.overrun ? PARSE_OK : PARSE_NEED_MORE;
}

enum parse_status tls_read_handshake(struct cursor message, struct tls_hello *out) {
    clear_hello(out);
    if (message.left && message.at[0] != HANDSHAKE_CLIENT_HELLO)
        return PARSE_OTHER;
    size_t size = cursor_uint(&message, HANDSHAKE_HEADER_SIZE) & 0xffffff;
    if (message.overrun)
        return PARSE_NEED_MORE;
    if (size < HELLO_SHORTEST || size > HELLO_LONGEST)
        return PARSE_OTHER;
    struct cursor body = prefix_take(&message, size);
    enum parse_status status = read_body(body, out);
    if (status == PARSE_OTHER)
        return status;
    if (body.left == size)
        return status == PARSE_OK ? PARSE_OK : PARSE_BAD;
    return body.left + HANDSHAKE_HEADER_SIZE >= TLS_HELLO_MAX ? PARSE_TOO_BIG : PARSE_NEED_MORE;
}

/* Judges as much of a record's header as there is (RFC 8446 section 5.1). */
static bool header_fits(struct cursor bytes, uint8_t lowest_type, uint8_t highest_type) {
    return (bytes.left < 1 || (bytes.at[0] >= lowest_type && bytes.at[0] <= highest_type)) &&
           (bytes.left < 2 || bytes.at[1] == 3) && (bytes.left < 3 || bytes.at[2] <= 4) &&
           (bytes.left < 4 || bytes.at[3] <= RECORD_LONGEST >> 8);
}

bool tls_is_record(struct cursor bytes) {
    return bytes.left >= RECORD_HEADER_SIZE &&
           header_fits(bytes, RECORD_CHANGE_CIPHER_SPEC, RECORD_APPLICATION_DATA);
}

/* Takes as much of a record's content as there is. */
static struct cursor take_record(struct cursor *stream) {
    cursor_take(stream, 3);
    size_t size = cursor_uint(stream, 2);
    return prefix_take(stream, size);
}

/* False at a record that cannot come before a hello. Those that can are plain, and so tiny. */
static bool skip_to_handshake(struct cursor *stream) {
    for (int skipped = 0; stream->left && stream->at[0] != RECORD_HANDSHAKE; skipped++) {
        if (skipped == RECORDS_SKIPPED ||
            !header_fits(*stream, RECORD_CHANGE_CIPHER_SPEC, RECORD_ALERT) ||
            (stream->left >= RECORD_HEADER_SIZE && (stream->at[3] || stream->at[4] > 2)))
            return false;
        take_record(stream);
    }
    return header_fits(*stream, RECORD_HANDSHAKE, RECORD_HANDSHAKE);
}

static bool holds_whole_message(struct cursor joined) {
    cursor_take(&joined, 1);
    return !cursor_sized(&joined, 3).overrun;
}

static enum parse_status read_across_records(struct cursor first, struct cursor *stream,
                                             struct tls_scratch *scratch, struct tls_hello *out) {
    struct cursor joined = cursor_of(scratch->bytes, 0);
    bool interrupted = false;
    for (struct cursor content = first;; content = take_record(stream)) {
        content.left = MIN(content.left, sizeof scratch->bytes - joined.left);
        if (content.left)
            memcpy(scratch->bytes + joined.left, content.at, content.left);
        joined.left += content.left;
        if (stream->left == 0 || joined.left == sizeof scratch->bytes ||
            holds_whole_message(joined))
            break;
        interrupted = !header_fits(*stream, RECORD_HANDSHAKE, RECORD_HANDSHAKE);
        if (interrupted)
            break;
    }
    enum parse_status status = tls_read_handshake(joined, out);
    return status == PARSE_NEED_MORE && interrupted ? PARSE_BAD : status;
}

enum parse_status tls_read_hello(struct cursor *stream, struct tls_scratch *scratch,
                                 struct tls_hello *out) {
    struct cursor rest = *stream;
    if (!skip_to_handshake(&rest)) {
        clear_hello(out);
        return PARSE_OTHER;
    }
    struct cursor first = take_record(&rest);
    enum parse_status status = tls_read_handshake(first, out);
    if (status == PARSE_NEED_MORE && rest.left)
        status = read_across_records(first, &rest, scratch, out);
    if (status == PARSE_OK)
        *stream = rest;
    return status;
}

/* The content of the first whole extension of that type; an overrun where there is none. */
static struct cursor find_extension(const struct tls_hello *hello, enum tls_extension type) {
    for (struct cursor rest = hello->extensions;;) {
        uint32_t found = cursor_uint(&rest, 2);
        struct cursor data = cursor_sized(&rest, 2);
        if (found == type || data.overrun)
            return data;
    }
}

bool tls_hello_has_ech(const struct tls_hello *hello) {
    return !find_extension(hello, TLS_EXTENSION_ECH).overrun ||
           !find_extension(hello, TLS_EXTENSION_ESNI).overrun;
}

const char *tls_hello_alpn(const struct tls_hello *hello, char out[TLS_ALPN_SIZE]) {
    struct cursor extension = find_extension(hello, TLS_EXTENSION_ALPN);
    struct cursor list = cursor_sized(&extension, 2), protocol;
    do
        protocol = cursor_sized(&list, 1);
    while (protocol.left == 2 && tls_is_grease((uint32_t)protocol.at[0] << 8 | protocol.at[1]));
    if (protocol.left == 0 || protocol.left >= TLS_ALPN_SIZE)
        return NULL;
    for (size_t i = 0; i < protocol.left; i++) {
        if (protocol.at[i] < ' ' || protocol.at[i] >= 0x7f)
            return NULL;
        out[i] = (char)protocol.at[i];
    }
    out[protocol.left] = '\0';
    return out;
}
