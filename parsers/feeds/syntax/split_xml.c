/* Finds Event elements wherever they stand: in a document, back to back, or inside syslog lines. */
#include <string.h>

#include "parsers/feeds/limits.h"
#include "parsers/feeds/syntax/split.h"

static const char opening[] = "<Event", closing[] = "</Event";

static bool tag_is(const struct xml_split *xml, const char *tag, size_t size) {
    return xml->tag_size == size && memcmp(xml->tag, tag, size) == 0;
}

static void end_line(struct splitter *splitter, size_t at) {
    struct xml_split *xml = &splitter->xml;
    if (!splitter->open && xml->line_has_text && !xml->line_has_markup) {
        splitter_open(splitter, at);
        splitter_close(splitter, "", 0, NULL);
    }
    xml->line_has_text = xml->line_has_markup = false;
}

/* Acts on the tag whose name ends before `text[at]`. `*from` is the open record's first byte. */
static void end_tag(struct splitter *splitter, const char *text, size_t at, size_t *from) {
    const size_t opening_size = sizeof opening - 1;
    if (tag_is(&splitter->xml, opening, opening_size)) {
        if (splitter->open)
            splitter_close(splitter, text + *from, at - *from, RECORD_CUT_OFF);
        splitter_open(splitter, at);
        splitter->start.offset -= opening_size;
        splitter_hold(splitter, opening, opening_size);
        *from = at;
    } else if (tag_is(&splitter->xml, closing, sizeof closing - 1) && text[at] == '>') {
        const char *fault = splitter->open ? NULL : "the start of the record is missing";
        if (fault) {
            splitter_open(splitter, at);
            *from = at;
        }
        splitter_close(splitter, text + *from, at + 1 - *from, fault);
        splitter_consume(splitter, at + 1);
    }
}

static void add_xml(struct splitter *splitter, const char *text, size_t size) {
    struct xml_split *xml = &splitter->xml;
    size_t from = 0;
    for (size_t at = 0; at < size; at++) {
        char byte = text[at];
        bool blank = (uint8_t)byte <= ' ';
        if (byte == '<') {
            xml->in_tag = xml->line_has_markup = true;
            xml->tag_size = 0;
        }
        if (xml->in_tag && (blank || byte == '>')) {
            end_tag(splitter, text, at, &from);
            xml->in_tag = false;
        } else if (xml->in_tag) {
            xml->tag[xml->tag_size++] = byte;
            xml->in_tag = xml->tag_size < sizeof xml->tag;
        }
        xml->line_has_text |= !blank;
        if (byte == '\n') {
            end_line(splitter, at);
            splitter->at.line++;
            if (!splitter->open)
                splitter_consume(splitter, at + 1);
        }
    }
    if (splitter->open)
        splitter_hold(splitter, text + from, size - from);
    splitter->at.offset += size;
}

static void end_xml(struct splitter *splitter) {
    if (splitter->open)
        splitter_close(splitter, "", 0, RECORD_CUT_OFF);
    else
        end_line(splitter, 0);
}

const struct framing xml_framing = {add_xml, end_xml};
