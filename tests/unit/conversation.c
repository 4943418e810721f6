#include "tests/unit/conversation.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/wire/prefix.h"
#include "tests/unit/feed_transcript.h"

enum { READER_MEMORY_MOST = 2 * 65536 + DATABASE_READER_MEMORY };

struct story {
    struct buffer text;
    struct database_statement attempted; /* the last report, if it was an attempt */
};

void conversation_add(struct buffer *conversation, uint8_t flags, const void *bytes, size_t size) {
    for (struct cursor rest = cursor_of(bytes, size); rest.left; flags &= SEGMENT_FROM_CLIENT) {
        struct cursor part = prefix_take(&rest, UINT16_MAX);
        buffer_add(conversation, (uint8_t[]){flags, part.left >> 8, part.left & 0xff}, 3);
        buffer_add(conversation, part.at, part.left);
    }
}

static void tell(void *context, const struct database_statement *statement) {
    static const char *const results[] = {"?", " ok", " failed"};
    struct story *story = context;
    const struct sql_action *action = &statement->action, *before = &story->attempted.action;
    bool answers_last = statement->result != DATABASE_ATTEMPTED &&
                        strcmp(action->verb, before->verb) == 0 &&
                        strcmp(action->object, before->object) == 0 &&
                        statement->packet.record == story->attempted.packet.record;
    if (!answers_last)
        buffer_printf(&story->text, "%s%s%s%s", story->text.size ? "; " : "", action->verb,
                      *action->object ? " " : "", action->object);
    buffer_add_text(&story->text, results[statement->result]);
    story->attempted =
        statement->result == DATABASE_ATTEMPTED ? *statement : (struct database_statement){0};
}

/* Each piece is in memory of its own, so that a sanitizer sees a read past it or a kept pointer. */
static bool read_piece(struct database_reader *reader, struct database_bytes input,
                       struct story *story) {
    void *copy = memcpy(must_alloc(input.bytes.left), input.bytes.at, input.bytes.left);
    input.bytes.at = copy;
    bool goes_on = database_read(reader, &input, &built_in_catalog()->verbs, tell, story);
    free(copy);
    if (database_reader_memory(reader) > READER_MEMORY_MOST)
        abort();
    return goes_on;
}

char *conversation_read(struct cursor conversation, size_t piece) {
    struct database_reader *reader = database_reader_new();
    struct story story = {0};
    bool goes_on = true;
    for (uint64_t record = 1; goes_on && conversation.left; record++) {
        uint32_t flags = cursor_uint(&conversation, 1), size = cursor_uint(&conversation, 2);
        struct database_bytes input = {.from_client = flags & SEGMENT_FROM_CLIENT,
                                       .after_gap = flags & SEGMENT_AFTER_GAP,
                                       .packet.record = record};
        for (struct cursor rest = prefix_take(&conversation, size); goes_on && rest.left;) {
            input.bytes = prefix_take(&rest, piece);
            goes_on = read_piece(reader, input, &story);
            input.after_gap = false;
        }
    }
    buffer_add_text(&story.text, goes_on ? "" : "over");
    database_reader_free(reader);
    return story.text.data;
}
