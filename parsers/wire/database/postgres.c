/* PostgreSQL's protocol 3, simple and extended ("Message Formats" in its manual). A request is
 * what one ReadyForQuery answers: a Query, or the messages up to a Sync. */
#include "parsers/wire/database/protocol.h"

#include "parsers/wire/tls.h"

enum {
    HEADER_SIZE = 5,
    LENGTH_SIZE = 4,
    MESSAGE_LONGEST = 1 << 30,
    STARTUP_LONGEST = 10000,
    MAJOR_VERSION = 3,
    MAJOR_SPECIAL = 1234, /* asks for TLS or GSSAPI, or cancels a query */
    BYTES_RECOGNISED = 32,
    NAMES_READ = 256,
    TAG_READ = 16,
};

/* The first message has no type, and its length starts with a zero byte. */
static enum parse_status take_startup(struct cursor *stream, uint32_t *length, uint32_t *major) {
    enum parse_status status =
        prefix_expect(&(struct cursor){stream->at, stream->left, false}, "\0\0", 2);
    *length = cursor_uint(stream, 4);
    *major = cursor_uint(stream, 4) >> 16;
    if (status != PARSE_OK || stream->overrun)
        return status == PARSE_OTHER ? PARSE_OTHER : PARSE_NEED_MORE;
    bool fits = *length >= 8 && *length <= STARTUP_LONGEST &&
                (*major == MAJOR_VERSION || *major == MAJOR_SPECIAL);
    return fits ? PARSE_OK : PARSE_OTHER;
}

/* In the middle of a connection: a Query, Parse or Bind, which each start with a string. */
static enum parse_status recognise(struct cursor bytes) {
    uint32_t length, major;
    if (bytes.at[0] == 0)
        return take_startup(&bytes, &length, &major);
    if (!is_one_of(bytes.at[0], "QPB") || (bytes.left > 1 && bytes.at[1]))
        return PARSE_OTHER;
    uint32_t type = cursor_uint(&bytes, 1);
    length = cursor_uint(&bytes, 4);
    if (bytes.overrun)
        return PARSE_NEED_MORE;
    if (length <= LENGTH_SIZE)
        return PARSE_OTHER;
    size_t size = length - LENGTH_SIZE;
    struct cursor start = prefix_take(&bytes, MIN(size, BYTES_RECOGNISED)), string;
    if (prefix_take_until(&start, '\0', &string))
        return type == 'Q' && string.left + 1 != size ? PARSE_OTHER
                                                      : expect_text(string, string.left);
    return start.left == size ? PARSE_OTHER : expect_text(start, BYTES_RECOGNISED);
}

static enum parse_status read_startup(struct database_reader *reader, struct cursor *stream) {
    uint32_t length, major;
    enum parse_status status = take_startup(stream, &length, &major);
    if (status != PARSE_OK)
        return status;
    reader->client.skip = length - 8;
    /* Replies are paired from the first query on, which passes over the login. */
    statements_lose_track(reader);
    return PARSE_OK;
}

/* Statements and portals have separate names. FNV-1a; a collision only confuses its own client. */
static uint64_t take_key(struct cursor *body, uint8_t space) {
    uint64_t key = 0xcbf29ce484222325 ^ space;
    for (uint32_t byte; (byte = cursor_uint(body, 1)) != 0;)
        key = (key * 0x100000001b3) ^ byte;
    return key;
}

static void read_parse(struct database_reader *reader, struct cursor body) {
    uint64_t key = take_key(&body, 'S');
    struct cursor text = body;
    bool whole = prefix_take_until(&body, '\0', &text);
    struct sql_action action = statements_judge(reader, text, whole);
    prepared_set(reader, key, &action);
    statements_offer(reader, &action);
}

static void read_extended(struct database_reader *reader, uint32_t type, struct cursor body) {
    if (type == 'P') {
        read_parse(reader, body);
    } else if (type == 'B') {
        uint64_t portal = take_key(&body, 'P');
        prepared_set(reader, portal, prepared_find(reader, take_key(&body, 'S')));
    } else if (type == 'E') {
        uint64_t portal = take_key(&body, 'P');
        statements_send(reader, prepared_find(reader, portal));
        prepared_set(reader, portal, NULL); /* to run it again only fetches more rows */
    } else if (type == 'C') {
        uint8_t space = (uint8_t)cursor_uint(&body, 1);
        prepared_set(reader, take_key(&body, space), NULL);
    } else if (type == 'S' || type == 'F') {
        statements_end_request(reader);
    }
}

static enum parse_status take_header(struct cursor *stream, uint32_t *type, size_t *size) {
    *type = cursor_uint(stream, 1);
    uint32_t length = cursor_uint(stream, 4);
    *size = length - LENGTH_SIZE;
    if (stream->overrun)
        return PARSE_NEED_MORE;
    return length >= LENGTH_SIZE && length <= MESSAGE_LONGEST ? PARSE_OK : PARSE_BAD;
}

static enum parse_status read_request(struct database_reader *reader, struct cursor *stream) {
    if (stream->at[0] == 0)
        return read_startup(reader, stream);
    reader->over = tls_is_record(*stream);
    uint32_t type;
    size_t size;
    enum parse_status status = take_header(stream, &type, &size);
    if (status != PARSE_OK)
        return status;
    if (!is_one_of((uint8_t)type, "BCDEFHPQSXcdfp"))
        return PARSE_BAD;
    if (type == 'Q') {
        reader->text_left = size; /* its NUL reads as a blank */
        return size ? PARSE_OK : PARSE_BAD;
    }
    size_t wanted = type == 'P' ? DATABASE_WINDOW - HEADER_SIZE : NAMES_READ;
    struct cursor body = cursor_take(stream, MIN(size, wanted));
    if (body.overrun)
        return PARSE_NEED_MORE;
    reader->client.skip = size - body.left;
    if (type == 'p')
        statements_lose_track(reader); /* still logging in */
    read_extended(reader, type, body);
    return PARSE_OK;
}

static bool has_tag(struct cursor body, const char *tag) {
    return prefix_expect(&body, tag, strlen(tag) + 1) == PARSE_OK;
}

static void read_completion(struct database_reader *reader, struct cursor body) {
    struct postgres_state *state = &reader->state.postgres;
    statements_complete(reader);
    state->has_savepoint |= has_tag(body, "SAVEPOINT");
    if (has_tag(body, "COMMIT"))
        statements_end_transaction(reader, DATABASE_SUCCEEDED);
    else if (has_tag(body, "ROLLBACK")) /* the same tag for a return to a savepoint */
        statements_end_transaction(reader,
                                   state->has_savepoint ? DATABASE_ATTEMPTED : DATABASE_FAILED);
}

/* A request is a transaction by itself, so an error undoes its earlier statements too. */
static void read_ready(struct database_reader *reader, struct cursor body) {
    struct postgres_state *state = &reader->state.postgres;
    if (cursor_uint(&body, 1) == 'I') {
        statements_end_transaction(reader, state->failed ? DATABASE_FAILED : DATABASE_SUCCEEDED);
        state->has_savepoint = false;
    }
    state->failed = false;
    statements_end_reply(reader);
    if (reader->answered.request > reader->sent.request)
        statements_lose_track(reader);
}

static enum parse_status read_reply(struct database_reader *reader, struct cursor *stream) {
    uint32_t type;
    size_t size;
    enum parse_status status = take_header(stream, &type, &size);
    if (status != PARSE_OK)
        return status;
    if (!is_one_of((uint8_t)type, "123ACDEGHIKNRSTVWZcdnstv"))
        return PARSE_BAD;
    struct cursor body = cursor_take(stream, MIN(size, TAG_READ));
    if (body.overrun)
        return PARSE_NEED_MORE;
    reader->server.skip = size - body.left;
    if (type == 'C' || type == 'I' || type == 's') {
        read_completion(reader, body);
    } else if (type == 'E') {
        reader->state.postgres.failed = true;
        statements_refuse(reader);
    } else if (type == 'Z') {
        read_ready(reader, body);
    }
    return PARSE_OK;
}

const struct database_protocol postgres_protocol = {DATABASE_POSTGRES, SQL_STANDARD, recognise,
                                                    read_request, read_reply};
