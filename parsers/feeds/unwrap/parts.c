/* Records that wait for further lines: the parts of a long line, and audit events. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/feeds/unwrap/layers.h"

/* A record whose next part has not come within so many lines has lost it. */
enum { MAX_WAITING = 16, PATIENCE_LINES = 1000 };

struct parts {
    struct buffer source, host, text;
    struct feed_position start;
    uint64_t last_line;
    bool too_long, syslog;
    struct parts *next; /* the oldest is first */
};

static struct parts **link_to(struct parts **link, const char *source) {
    while (*link && strcmp((*link)->source.data, source) != 0)
        link = &(*link)->next;
    return link;
}

const char *parts_waiting(const struct decoder *decoder, const char *source) {
    struct parts *first = decoder->unwrapping.parts;
    const struct parts *parts = *link_to(&first, source);
    return !parts ? NULL : parts->text.data ? parts->text.data : "";
}

static void drop(struct parts **link) {
    struct parts *parts = *link;
    *link = parts->next;
    buffer_free(&parts->source);
    buffer_free(&parts->host);
    buffer_free(&parts->text);
    free(parts);
}

static void read_joined(struct decoder *decoder, struct parts **link, unsigned depth) {
    const struct wrapping at = {.start = (*link)->start,
                                .depth = depth,
                                .shared = true,
                                .syslog = (*link)->syslog,
                                .host = arena_strdup(&decoder->arena, (*link)->host.data)};
    const char *text = (*link)->too_long
                           ? NULL
                           : arena_text(&decoder->arena, (*link)->text.data, (*link)->text.size);
    drop(link);
    struct record_outcome outer_miss = decoder->unwrapping.miss;
    bool outer_ending = decoder->unwrapping.ending_parts;
    decoder->unwrapping.miss = (struct record_outcome){.kind = OUTCOME_UNREADABLE,
                                                       .reason = text ? NULL : RECORD_TOO_LONG};
    decoder->unwrapping.ending_parts = true;
    if (!text || !open_text(decoder, text, &at))
        report_miss(decoder, at.start);
    decoder->unwrapping.miss = outer_miss;
    decoder->unwrapping.ending_parts = outer_ending;
}

void parts_end(struct decoder *decoder, const char *source) {
    struct parts **link = link_to(&decoder->unwrapping.parts, source);
    if (*link)
        read_joined(decoder, link, 1);
}

static bool is_crowded(const struct parts *oldest, uint64_t line) {
    size_t count = 0, size = 0;
    for (const struct parts *parts = oldest; parts; parts = parts->next, count++)
        size += parts->text.size;
    return count > MAX_WAITING || size > 2 * (size_t)FEED_MAX_RECORD ||
           line > oldest->last_line + PATIENCE_LINES;
}

void parts_add(struct decoder *decoder, const char *source, const char *text, bool last,
               const struct wrapping *at) {
    struct parts **link = link_to(&decoder->unwrapping.parts, source);
    struct parts *parts = *link;
    if (!parts) {
        parts = must_alloc(sizeof *parts);
        parts->start = at->start;
        parts->syslog = at->syslog;
        buffer_add_text(&parts->source, source);
        if (wrapping_host(at))
            buffer_add_text(&parts->host, wrapping_host(at));
        *link = parts;
    }
    parts->last_line = at->start.line;
    parts->too_long |= parts->text.size + strlen(text) > FEED_MAX_RECORD;
    if (!parts->too_long)
        buffer_add_text(&parts->text, text);
    if (last)
        read_joined(decoder, link, at->depth);
    while (!decoder->unwrapping.ending_parts && decoder->unwrapping.parts &&
           is_crowded(decoder->unwrapping.parts, at->start.line))
        read_joined(decoder, &decoder->unwrapping.parts, 1);
}

void unwrap_idle(struct decoder *decoder) {
    if (decoder->unwrapping.audit)
        auditd_syntax.end(decoder->unwrapping.audit, decoder);
}

void unwrap_end(struct decoder *decoder) {
    while (decoder->unwrapping.parts)
        read_joined(decoder, &decoder->unwrapping.parts, 1);
    unwrap_idle(decoder);
}

void unwrap_hold_back(const struct decoder *decoder, struct feed_position *position) {
    if (decoder->unwrapping.audit)
        auditd_syntax.hold_back(decoder->unwrapping.audit, position);
    /* One that has lost its end must not make every restart read the file again from there. */
    for (const struct parts *parts = decoder->unwrapping.parts; parts; parts = parts->next)
        if (parts->start.offset < position->offset &&
            position->line <= parts->last_line + PATIENCE_LINES)
            *position = parts->start;
}

void unwrap_forget(struct decoder *decoder) {
    while (decoder->unwrapping.parts)
        drop(&decoder->unwrapping.parts);
    if (decoder->unwrapping.audit)
        auditd_syntax.release(decoder->unwrapping.audit);
    free(decoder->unwrapping.audit);
    decoder->unwrapping.audit = NULL;
}
