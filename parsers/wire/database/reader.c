/* Tells the protocol from the client's bytes, and cuts both sides into messages for it. */
#include "parsers/wire/database/protocol.h"

#include <stdlib.h>

#include "parsers/wire/tls.h"

enum { MISSES_ALLOWED = 1024, HELD_USUALLY = 4096 };

static const struct database_protocol *const protocols[] = {&postgres_protocol, &mysql_protocol,
                                                            &redis_protocol};

struct database_reader *database_reader_new(void) {
    struct database_reader *reader = calloc(1, sizeof *reader);
    if (reader)
        reader->server_spoke_last = true;
    return reader;
}

void database_reader_free(struct database_reader *reader) {
    if (!reader)
        return;
    free(reader->client.held);
    free(reader->server.held);
    free(reader);
}

enum database_kind database_kind(const struct database_reader *reader) {
    return reader->protocol ? reader->protocol->kind : DATABASE_UNKNOWN;
}

size_t database_reader_memory(const struct database_reader *reader) {
    return sizeof *reader + reader->client.held_capacity + reader->server.held_capacity;
}

enum parse_status expect_text(struct cursor bytes, size_t size) {
    for (size_t i = 0; i < MIN(size, bytes.left); i++)
        if (bytes.at[i] < ' ' && (bytes.at[i] < '\t' || bytes.at[i] > '\r'))
            return PARSE_OTHER;
    return bytes.left < size ? PARSE_NEED_MORE : PARSE_OK;
}

static void adopt(struct database_reader *reader, const struct database_protocol *protocol) {
    if (reader->protocol != protocol) {
        memset(reader->prepared, 0, sizeof reader->prepared);
        memset(&reader->state, 0, sizeof reader->state);
    } else if (protocol == &redis_protocol) {
        reader->state.redis.arguments = reader->state.redis.arguments_read = 0;
    }
    reader->protocol = protocol;
    reader->client.in_step = true;
    reader->text_left = 0;
    reader->misses = 0;
}

static enum parse_status find_protocol(struct database_reader *reader, struct cursor bytes) {
    for (size_t i = 0; i < COUNT(protocols); i++) {
        enum parse_status status = protocols[i]->recognise(bytes);
        if (status == PARSE_OK)
            adopt(reader, protocols[i]);
        if (status != PARSE_OTHER)
            return status;
    }
    /* A payload of a known protocol may hold anything, TLS records too. */
    reader->over = (!reader->protocol && tls_is_record(bytes)) || ++reader->misses > MISSES_ALLOWED;
    return PARSE_BAD;
}

/* A client that speaks after the server has had its answers, so the next reply is to this. */
static void pair_replies(struct database_reader *reader) {
    reader->server.in_step = true;
    reader->server.held_size = reader->server.skip = 0;
    reader->answered = reader->sent;
    if (reader->protocol == &redis_protocol)
        reader->state.redis.values_left = 0;
}

static enum parse_status read_request(struct database_reader *reader, struct cursor *stream) {
    enum parse_status status = reader->client.in_step ? PARSE_OK : find_protocol(reader, *stream);
    if (status != PARSE_OK)
        return status;
    if (reader->text_left)
        return statements_read_text(reader, stream);
    if (!reader->server.in_step && reader->server_spoke_last)
        pair_replies(reader);
    status = reader->protocol->read_request(reader, stream);
    if (status == PARSE_OK)
        reader->server_spoke_last = false;
    return status;
}

static void lose_step(struct database_reader *reader, struct database_side *side) {
    side->in_step = false;
    side->held_size = side->skip = 0;
    statements_lose_track(reader);
}

/* Leaves in `stream` the start of a message that is not whole. False if the side is out of step. */
static bool read_messages(struct database_reader *reader, struct database_side *side,
                          struct cursor *stream) {
    bool is_client = side == &reader->client;
    for (;;) {
        /* The skip that goes with SQL text comes after it. */
        if (!is_client || !reader->text_left || !side->in_step)
            side->skip -= prefix_take(stream, side->skip).left;
        if (stream->left == 0)
            return true;
        if (reader->over || (!is_client && !side->in_step))
            return false;
        struct cursor rest = cursor_of(stream->at, MIN(stream->left, DATABASE_WINDOW));
        size_t offered = rest.left;
        enum parse_status status =
            is_client ? read_request(reader, &rest) : reader->protocol->read_reply(reader, &rest);
        if (status != PARSE_OK)
            return status == PARSE_NEED_MORE && offered < DATABASE_WINDOW;
        cursor_take(stream, offered - rest.left);
    }
}

static bool hold(struct database_side *side, struct cursor bytes) {
    size_t needed = side->held_size + bytes.left;
    if (needed > side->held_capacity) {
        size_t capacity = needed <= HELD_USUALLY ? HELD_USUALLY : MIN(2 * needed, DATABASE_WINDOW);
        uint8_t *larger = realloc(side->held, capacity);
        if (!larger)
            return false;
        side->held = larger;
        side->held_capacity = capacity;
    }
    if (bytes.left)
        memcpy(side->held + side->held_size, bytes.at, bytes.left);
    side->held_size = needed;
    return true;
}

/* Reads in place where it can, and copies only a message that spans calls. */
static bool read_side(struct database_reader *reader, struct database_side *side,
                      struct cursor bytes) {
    while (side->held_size && bytes.left) {
        if (!hold(side, prefix_take(&bytes, DATABASE_WINDOW - side->held_size)))
            return false;
        struct cursor held = cursor_of(side->held, side->held_size);
        if (!read_messages(reader, side, &held))
            return false;
        if (held.at != side->held)
            memmove(side->held, held.at, held.left);
        side->held_size = held.left;
    }
    return read_messages(reader, side, &bytes) && hold(side, bytes);
}

static void release_large_buffer(struct database_side *side) {
    if (side->held_size || side->held_capacity <= HELD_USUALLY)
        return;
    free(side->held);
    side->held = NULL;
    side->held_capacity = 0;
}

bool database_read(struct database_reader *reader, const struct database_bytes *input,
                   const struct verbs *verbs, database_report_fn *report, void *context) {
    struct database_side *side = input->from_client ? &reader->client : &reader->server;
    reader->packet = input->packet;
    reader->verbs = verbs;
    reader->report = report;
    reader->context = context;
    if (input->after_gap)
        lose_step(reader, side);
    /* Out of step, each call's first byte is tried as a message's, since a request starts a
     * segment. What was held on a hunch must not spoil that. */
    bool held_on_hunch = !side->in_step && side->held_size;
    if (!read_side(reader, side, input->bytes)) {
        lose_step(reader, side);
        if (held_on_hunch && !read_side(reader, side, input->bytes))
            lose_step(reader, side);
    }
    release_large_buffer(side);
    if (!input->from_client && input->bytes.left)
        reader->server_spoke_last = true;
    return !reader->over;
}
