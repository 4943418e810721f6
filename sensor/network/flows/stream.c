#include "sensor/network/flows/stream.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BUFFER = 256, ALLOCATION_OVERHEAD = 16, LONGEST_SKIP = 1 << 30 };

struct piece {
    struct piece *next;
    struct chunk chunk;
    uint8_t bytes[];
};

static uint32_t expected(const struct stream *stream) {
    return stream->at + stream->held;
}

static uint32_t piece_size(const struct chunk *chunk) {
    return (uint32_t)(sizeof(struct piece) + chunk->bytes.left + ALLOCATION_OVERHEAD);
}

static void drop_held(struct stream *stream) {
    free(stream->bytes);
    stream->bytes = NULL;
    stream->held = stream->capacity = 0;
}

static struct piece *take_piece(struct stream *stream, struct piece **link) {
    struct piece *piece = *link;
    *link = piece->next;
    stream->piece_count--;
    stream->parked -= piece_size(&piece->chunk);
    return piece;
}

bool stream_park(struct stream *stream, const struct chunk *chunk) {
    struct piece **link = &stream->pieces;
    while (*link && sequence_ahead((*link)->chunk.sequence, chunk->sequence) < 0)
        link = &(*link)->next;
    if (*link && (*link)->chunk.sequence == chunk->sequence) {
        if ((*link)->chunk.bytes.left >= chunk->bytes.left)
            return true;
        free(take_piece(stream, link));
    }
    if (stream->piece_count == STREAM_PIECES_MAX ||
        stream->parked + piece_size(chunk) > STREAM_PARKED_MAX)
        return false;
    struct piece *piece = malloc(sizeof *piece + chunk->bytes.left);
    if (!piece)
        return false;
    *piece = (struct piece){*link, *chunk};
    if (chunk->bytes.left)
        memcpy(piece->bytes, chunk->bytes.at, chunk->bytes.left);
    piece->chunk.bytes.at = piece->bytes;
    *link = piece;
    stream->piece_count++;
    stream->parked += piece_size(chunk);
    return true;
}

/* Writes `bytes` at `offset` of the held bytes, and ends those there. */
static bool hold(struct stream *stream, uint32_t offset, struct cursor bytes) {
    size_t size = offset + bytes.left;
    if (size > stream->capacity) {
        size_t capacity =
            MAX(MAX(size, SMALLEST_BUFFER), MIN(2 * stream->capacity, STREAM_HELD_MAX));
        uint8_t *grown = realloc(stream->bytes, capacity);
        if (!grown)
            return false;
        stream->bytes = grown;
        stream->capacity = (uint32_t)capacity;
    }
    if (bytes.left)
        memmove(stream->bytes + offset, bytes.at, bytes.left);
    stream->held = (uint32_t)size;
    return true;
}

/* `view` starts at `stream->at`, in a packet or in the held bytes. */
static inline void show(struct stream *stream, struct stream_view *view,
                        struct stream_reader reader) {
    view->after_gap = stream->after_gap;
    stream->after_gap = false;
    size_t consumed = reader.read(reader.context, view);
    if (consumed < view->bytes.left) {
        struct cursor rest = cursor_of(view->bytes.at + consumed, view->bytes.left - consumed);
        if (!view->last && rest.left < STREAM_HELD_MAX &&
            (rest.at == stream->bytes || hold(stream, 0, rest))) {
            stream->at += (uint32_t)consumed;
            return;
        }
        stream->after_gap = true;
        consumed = view->bytes.left;
    }
    stream->at += (uint32_t)MIN(consumed, LONGEST_SKIP);
    if (stream->bytes)
        drop_held(stream);
}

static void skip_to(struct stream *stream, uint32_t sequence) {
    if (sequence_ahead(sequence, stream->at) > 0) {
        stream->at = sequence;
        stream->after_gap = true;
    }
}

/* For a chunk that starts at or before the expected byte. */
static void deliver(struct stream *stream, const struct chunk *chunk, struct stream_reader reader) {
    if (sequence_ahead(chunk_end(chunk), expected(stream)) <= 0)
        return;
    bool replaces = stream->held && sequence_ahead(chunk->sequence, stream->at) >= 0 &&
                    (chunk->sequence == stream->at || chunk->sequence == stream->newest_start) &&
                    chunk->bytes.left > expected(stream) - chunk->sequence;
    uint32_t from = replaces ? chunk->sequence : expected(stream);
    size_t old = MIN(from - chunk->sequence, chunk->bytes.left);
    struct stream_view view = {.bytes = cursor_of(chunk->bytes.at + old, chunk->bytes.left - old),
                               .ref = chunk->ref,
                               .last = chunk->missing > 0};
    if (stream->held) {
        view.last |= !hold(stream, from - stream->at, view.bytes);
        view.bytes = cursor_of(stream->bytes, stream->held);
        view.older = from - stream->at;
    }
    stream->newest_start = chunk->sequence;
    stream->ref = chunk->ref;
    show(stream, &view, reader);
    if (view.last)
        skip_to(stream, chunk_end(chunk));
}

static void deliver_pieces(struct stream *stream, struct stream_reader reader) {
    while (stream->pieces &&
           sequence_ahead(stream->pieces->chunk.sequence, expected(stream)) <= 0) {
        struct piece *piece = take_piece(stream, &stream->pieces);
        deliver(stream, &piece->chunk, reader);
        free(piece);
    }
}

static void show_held(struct stream *stream, bool last, struct stream_reader reader) {
    struct stream_view view = {cursor_of(stream->bytes, stream->held), .last = last,
                               .overdue = true, .ref = stream->ref};
    if (stream->held)
        show(stream, &view, reader);
}

static void give_up_until(struct stream *stream, uint32_t sequence, struct stream_reader reader) {
    show_held(stream, true, reader);
    skip_to(stream, sequence);
    deliver_pieces(stream, reader);
}

void stream_add(struct stream *stream, const struct chunk *chunk, struct stream_reader reader) {
    while (sequence_ahead(chunk->sequence, expected(stream)) > 0) {
        if (stream_park(stream, chunk))
            return;
        const struct chunk *first = stream->pieces ? &stream->pieces->chunk : chunk;
        bool piece_first = sequence_ahead(first->sequence, chunk->sequence) < 0;
        give_up_until(stream, piece_first ? first->sequence : chunk->sequence, reader);
    }
    deliver(stream, chunk, reader);
    deliver_pieces(stream, reader);
}

void stream_remind(struct stream *stream, struct stream_reader reader) {
    show_held(stream, false, reader);
    deliver_pieces(stream, reader);
}

void stream_flush(struct stream *stream, struct stream_reader reader) {
    while (stream->pieces)
        give_up_until(stream, stream->pieces->chunk.sequence, reader);
    show_held(stream, true, reader);
}

void stream_restart(struct stream *stream, uint32_t at) {
    drop_held(stream);
    stream->at = at;
}

void stream_clear(struct stream *stream) {
    while (stream->pieces)
        free(take_piece(stream, &stream->pieces));
    drop_held(stream);
}
