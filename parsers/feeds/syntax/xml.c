#include "parsers/feeds/syntax/xml.h"

#include <expat.h>

#include "parsers/base/text.h"
#include "parsers/feeds/limits.h"

enum { MAX_NAME = 64 };

struct reading {
    XML_Parser parser;
    struct arena *arena;
    struct value *event;
    const char *key; /* of the innermost element, until it gets a child */
    struct buffer text;
    size_t depth, count;
    const char *fault;
};

static void stop(struct reading *in, const char *fault) {
    in->fault = fault;
    XML_StopParser(in->parser, XML_FALSE);
}

static void add(struct reading *in, const char *key, const char *text) {
    if (++in->count > FEED_MAX_VALUES)
        stop(in, RECORD_TOO_WIDE);
    else
        value_add(in->arena, in->event, key, arena_strdup(in->arena, text));
}

static void open_element(void *context, const char *name, const char **attributes) {
    struct reading *in = context;
    if (++in->depth > FEED_MAX_DEPTH)
        stop(in, RECORD_TOO_DEEP);
    in->key = arena_text(in->arena, name, strnlen(name, MAX_NAME));
    buffer_truncate(&in->text, 0);
    for (; attributes[0] && !in->fault; attributes += 2) {
        if (text_equal(name, "Data") && text_equal(attributes[0], "Name"))
            in->key = arena_strdup(in->arena, attributes[1]);
        else
            add(in, arena_printf(in->arena, "%.*s.%s", MAX_NAME, name, attributes[0]),
                attributes[1]);
    }
}

static void close_element(void *context, const char *name) {
    struct reading *in = context;
    (void)name;
    /* An editor that indents the file may put a value on a line of its own. */
    while (in->text.size && strchr(" \t\n", in->text.data[in->text.size - 1]))
        buffer_truncate(&in->text, in->text.size - 1);
    if (in->key && in->text.size)
        add(in, in->key, in->text.data + strspn(in->text.data, " \t\n"));
    in->key = NULL;
    in->depth--;
}

static void add_text(void *context, const char *text, int size) {
    struct reading *in = context;
    buffer_add(&in->text, text, (size_t)size);
}

/* Sysmon copies bytes that XML forbids into command lines, and one of them must not hide a record.
 */
static void make_legal(struct buffer *out, const char *text, size_t size) {
    buffer_add_utf8(out, text, size);
    for (uint8_t *at = (uint8_t *)out->data, *end = at + out->size; at < end; at++) {
        if (*at < ' ' && *at != '\n' && *at != '\t' && *at != '\r')
            *at = ' ';
        else if (*at == 0xef && at[1] == 0xbf && at[2] >= 0xbe) /* U+FFFE and U+FFFF */
            at[2] = 0xbd;
    }
}

const struct value *xml_read_event(struct arena *arena, const char *text, size_t size,
                                   const char **fault) {
    struct reading in = {.parser = XML_ParserCreate("UTF-8"), .arena = arena};
    if (!in.parser) {
        *fault = "out of memory";
        return NULL;
    }
    in.event = value_new_object(arena);
    struct buffer legal = {0};
    make_legal(&legal, text, size);
    XML_SetUserData(in.parser, &in);
    XML_SetElementHandler(in.parser, open_element, close_element);
    XML_SetCharacterDataHandler(in.parser, add_text);
    /* The text starts at the Event element, so it has no DTD that could declare an entity. */
    if (XML_Parse(in.parser, legal.data, (int)legal.size, XML_TRUE) != XML_STATUS_OK && !in.fault)
        in.fault = arena_printf(arena, "bad XML: %s", XML_ErrorString(XML_GetErrorCode(in.parser)));
    XML_ParserFree(in.parser);
    buffer_free(&legal);
    buffer_free(&in.text);
    *fault = in.fault;
    return in.fault ? NULL : in.event;
}
