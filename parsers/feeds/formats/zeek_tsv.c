/* Zeek's own log format: lines that start with # describe the rows after them. */
#include <stdio.h>

#include "parsers/base/ascii.h"
#include "parsers/feeds/formats.h"

enum { MAX_FIELDS = 512, MAX_WORD = 64 };

struct zeek_header {
    struct buffer names;
    char *fields[MAX_FIELDS];
    size_t field_count;
    char separator; /* 0 for a tab */
    char path[MAX_WORD], unset[MAX_WORD], empty[MAX_WORD];
};

bool zeek_is_header(const char *line) {
    return text_starts(line, "#separator ") || text_starts(line, "#fields\t");
}

/* Cuts the next field off `*rest`, and undoes its \xNN. */
static char *cut_field(char **rest, char separator) {
    char *field = *rest, *to = field, *at = field;
    for (; *at && *at != separator; at++) {
        int byte = at[0] == '\\' && at[1] == 'x' ? hex_byte(at + 2) : -1;
        *to++ = (char)(byte > 0 ? byte : *at);
        at += byte > 0 ? 3 : at[0] == '\\' && at[1] == '\\';
    }
    *rest = *at ? at + 1 : NULL;
    *to = '\0';
    return field;
}

static char separator_of(const struct zeek_header *header) {
    return (char)(header->separator ? header->separator : '\t');
}

static void take_directive(struct zeek_header *header, char *line) {
    if (text_starts(line, "#separator ")) {
        line += strlen("#separator ");
        header->separator = *cut_field(&line, '\0');
        header->path[0] = '\0';
        return;
    }
    const char *name = cut_field(&line, separator_of(header));
    if (!line)
        return;
    if (text_equal(name, "#path")) {
        snprintf(header->path, sizeof header->path, "%s", line);
    } else if (text_equal(name, "#unset_field")) {
        snprintf(header->unset, sizeof header->unset, "%s", line);
    } else if (text_equal(name, "#empty_field")) {
        snprintf(header->empty, sizeof header->empty, "%s", line);
    } else if (text_equal(name, "#fields")) {
        buffer_truncate(&header->names, 0);
        buffer_add_text(&header->names, line);
        line = header->names.data;
        for (header->field_count = 0; line && header->field_count < MAX_FIELDS;)
            header->fields[header->field_count++] = cut_field(&line, separator_of(header));
    }
}

static bool is_blank(const struct zeek_header *header, const char *field) {
    return text_equal(field, *header->unset ? header->unset : "-") ||
           text_equal(field, *header->empty ? header->empty : "(empty)");
}

static void take(void *state, struct decoder *decoder, char *line, struct feed_position start) {
    struct zeek_header *header = state;
    for (size_t size = strlen(line); size && line[size - 1] == ' '; size--)
        line[size - 1] = '\0';
    if (*line == '#') {
        take_directive(header, line);
        return;
    }
    if (!line[strspn(line, " \t")])
        return;
    struct value record = {.type = VALUE_OBJECT};
    size_t count = 0;
    for (; line && count < header->field_count; count++) {
        const char *field = cut_field(&line, separator_of(header));
        if (!is_blank(header, field))
            value_add(&decoder->arena, &record, header->fields[count], field);
    }
    if (*header->path)
        value_add(&decoder->arena, &record, "_path", header->path);
    if (count < header->field_count || (line && line[strspn(line, " \t")]))
        decoder_report(decoder, ZEEK_FORMAT, start, OUTCOME_UNREADABLE,
                       "the row does not have the fields that #fields lists");
    else
        decode_named(decoder, ZEEK_FORMAT, &record, start);
}

static void release(void *state) {
    struct zeek_header *header = state;
    buffer_free(&header->names);
}

const struct line_syntax zeek_syntax = {
    .state_size = sizeof(struct zeek_header), .take = take, .release = release};
