#include "parsers/feeds/syntax/split.h"

#include <string.h>

#include "parsers/feeds/limits.h"

void splitter_restart(struct splitter *splitter, struct feed_position position) {
    buffer_free(&splitter->held);
    *splitter = (struct splitter){.take = splitter->take,
                                  .try_object = splitter->try_object,
                                  .context = splitter->context,
                                  .at = position,
                                  .consumed = position};
}

void splitter_open(struct splitter *splitter, size_t skip) {
    splitter->open = true;
    splitter->start = (struct feed_position){splitter->at.offset + skip, splitter->at.line};
}

void splitter_hold(struct splitter *splitter, const char *text, size_t size) {
    splitter->too_long |= splitter->held.size + size > FEED_MAX_RECORD;
    if (!splitter->too_long)
        buffer_add(&splitter->held, text, size);
}

void splitter_close(struct splitter *splitter, const char *text, size_t size, const char *fault) {
    struct piece piece = {text, size, splitter->start, fault};
    if (splitter->too_long || splitter->held.size + size > FEED_MAX_RECORD) {
        piece.fault = RECORD_TOO_LONG;
    } else if (splitter->held.size) {
        buffer_add(&splitter->held, text, size);
        piece.text = splitter->held.data;
        piece.size = splitter->held.size;
    }
    splitter->take(splitter->context, &piece);
    splitter->open = splitter->too_long = false;
    /* A live sensor has many feeds, and none should keep the room of its longest record. */
    if (splitter->held.capacity > FEED_MAX_TEXT)
        buffer_free(&splitter->held);
    buffer_truncate(&splitter->held, 0);
}

void splitter_consume(struct splitter *splitter, size_t skip) {
    splitter->consumed = (struct feed_position){splitter->at.offset + skip, splitter->at.line};
}

static void add_lines(struct splitter *splitter, const char *text, size_t size) {
    for (size_t at = 0; at < size;) {
        if (!splitter->open)
            splitter_open(splitter, at);
        const char *end = memchr(text + at, '\n', size - at);
        if (!end) {
            splitter_hold(splitter, text + at, size - at);
            break;
        }
        splitter_close(splitter, text + at, (size_t)(end - text) - at, NULL);
        at = (size_t)(end - text) + 1;
        splitter->at.line++;
        splitter_consume(splitter, at);
    }
    splitter->at.offset += size;
}

static void end_lines(struct splitter *splitter) {
    if (splitter->open)
        splitter_close(splitter, "", 0, NULL);
}

const struct framing line_framing = {add_lines, end_lines};
