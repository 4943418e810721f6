/* Finds where objects end by counting brackets. A record that was cut off never closes, so a "{"
 * that starts a line at the record's own margin starts the next one. */
#include <string.h>

#include "parsers/feeds/limits.h"
#include "parsers/feeds/syntax/split.h"

/* One call's bytes. `from` is where the open record's part of them starts. */
struct scan {
    struct splitter *splitter;
    struct json_split *json;
    const char *text, *from, *end;
};

static void close_record(struct scan *scan, const char *end, const char *fault) {
    splitter_close(scan->splitter, scan->from, (size_t)(end - scan->from), fault);
    splitter_consume(scan->splitter, (size_t)(end - scan->text));
    scan->json->state = IN_GAP;
}

static void open_record(struct scan *scan, const char *at) {
    splitter_open(scan->splitter, (size_t)(at - scan->text));
    scan->from = at;
}

/* Counts line breaks and indentation. False for any byte that is not blank. */
static bool pass_blank(struct scan *scan, char byte) {
    struct json_split *json = scan->json;
    if (byte == '\n') {
        scan->splitter->at.line++;
        json->indent = 0;
        json->mid_line = json->just_opened = false;
    } else if (byte == ' ' || byte == '\t') {
        json->indent += !json->mid_line;
    }
    return byte == '\n' || byte == ' ' || byte == '\t' || byte == '\r';
}

static bool starts_next_record(const struct json_split *json, char byte) {
    return byte == '{' && !json->mid_line && json->indent <= json->record_indent;
}

/* DOS's end of file, RFC 7464's separator, and the byte-order marks of joined files. */
static bool is_padding(uint8_t byte) {
    return byte == 0x1a || byte == 0x1e || byte == 0xef || byte == 0xbb || byte == 0xbf;
}

/* Most feeds have one object a line. Gives where that ends, or NULL. */
static const char *try_whole_line(struct scan *scan, const char *at) {
    struct splitter *splitter = scan->splitter;
    const char *end = memchr(at, '\n', MIN((size_t)(scan->end - at), FEED_MAX_RECORD));
    if (!end || *(end -= 1 + (end[-1] == '\r')) != '}')
        return NULL;
    struct piece line = {
        at, (size_t)(++end - at),
        .start = {splitter->at.offset + (size_t)(at - scan->text), splitter->at.line}};
    if (!splitter->try_object(splitter->context, &line))
        return NULL;
    splitter_consume(splitter, (size_t)(end - scan->text));
    return end;
}

static const char *scan_between(struct scan *scan, const char *at) {
    struct json_split *json = scan->json;
    if (pass_blank(scan, *at) || is_padding((uint8_t)*at)) {
        splitter_consume(scan->splitter, (size_t)(at + 1 - scan->text));
        return at + 1;
    }
    if (!*at) {
        open_record(scan, at);
        close_record(scan, at, RECORD_ZEROED);
        json->state = IN_ZEROS;
        return at;
    }
    bool just_opened = json->just_opened, starts_line = !json->mid_line;
    json->mid_line = true;
    json->just_opened = *at == '[';
    const char *end = *at == '{' && starts_line ? try_whole_line(scan, at) : NULL;
    if (end)
        return end;
    if (*at == '[') {
        if (!json->arrays++)
            json->array_start = scan->splitter->consumed;
    } else if (*at == ']') {
        json->arrays -= json->arrays > 0;
    } else if (*at == '{') {
        open_record(scan, at);
        json->state = IN_RECORD;
        json->depth = 1;
        json->record_indent = json->indent;
        json->unindented = false;
    } else if (*at != ',') {
        open_record(scan, at);
        json->state = IN_OTHER;
        if (just_opened && *at != 'n') { /* "[INFO] ..." is no array, "[null, ..." is */
            json->arrays--;
            scan->splitter->start.offset--;
            splitter_hold(scan->splitter, "[", 1);
        }
    }
    return at + 1;
}

static const char *scan_other(struct scan *scan, const char *at) {
    if (!scan->json->arrays && !(at = memchr(at, '\n', (size_t)(scan->end - at))))
        return scan->end;
    for (; at < scan->end; at++) {
        if (*at == '\n' || *at == ',' || *at == ']') {
            close_record(scan, at, NULL);
            break;
        }
    }
    return at;
}

/* The rest of an indented record that has already been refused. */
static const char *scan_debris(struct scan *scan, const char *at) {
    struct json_split *json = scan->json;
    if (starts_next_record(json, *at) || (*at == ']' && !json->mid_line && !json->indent)) {
        json->state = IN_GAP;
        return at;
    }
    if (!pass_blank(scan, *at))
        json->mid_line = true;
    return at + 1;
}

static const char *scan_string(struct scan *scan, const char *at) {
    static const bool special[256] = {['"'] = true, ['\\'] = true, ['\n'] = true};
    while (at < scan->end && !special[(uint8_t)*at])
        at++;
    if (at == scan->end)
        return at;
    if (*at != '\n') {
        scan->json->state = *at == '"' ? IN_RECORD : IN_ESCAPE;
        return at + 1;
    }
    bool indented = scan->splitter->at.line > scan->splitter->start.line;
    close_record(scan, at, RECORD_CUT_OFF);
    if (indented)
        scan->json->state = IN_DEBRIS;
    return at;
}

static const char *scan_margin(struct scan *scan, const char *at) {
    struct json_split *json = scan->json;
    if (pass_blank(scan, *at))
        return at + 1;
    if (starts_next_record(json, *at) && !json->unindented) {
        close_record(scan, at, RECORD_CUT_OFF);
        return at;
    }
    json->unindented |= *at == '"' && json->indent <= json->record_indent;
    json->mid_line = true;
    return at;
}

static const char *scan_record(struct scan *scan, const char *at) {
    static const bool special[256] = {
        ['"'] = true, ['{'] = true, ['}'] = true, ['['] = true, [']'] = true, ['\n'] = true};
    struct json_split *json = scan->json;
    if (!json->mid_line)
        return scan_margin(scan, at);
    while (at < scan->end && json->state == IN_RECORD) {
        char byte = *at++;
        if (!special[(uint8_t)byte])
            continue;
        if (byte == '"') {
            json->state = IN_STRING;
            at = scan_string(scan, at);
        } else if (pass_blank(scan, byte)) {
            break;
        } else if (byte == '{' || byte == '[') {
            json->depth++;
        } else if (--json->depth == 0) {
            close_record(scan, at, NULL);
        }
    }
    return at;
}

static void add_json(struct splitter *splitter, const char *text, size_t size) {
    struct scan scan = {splitter, &splitter->json, text, text, text + size};
    for (const char *at = text; at < scan.end;) {
        switch (scan.json->state) {
        case IN_GAP:
            at = scan_between(&scan, at);
            break;
        case IN_RECORD:
            at = scan_record(&scan, at);
            break;
        case IN_STRING:
            at = scan_string(&scan, at);
            break;
        case IN_ESCAPE:
            scan.json->state = IN_STRING;
            at += *at != '\n';
            break;
        case IN_OTHER:
            at = scan_other(&scan, at);
            break;
        case IN_ZEROS:
            if (*at)
                scan.json->state = IN_GAP;
            else
                at++;
            break;
        case IN_DEBRIS:
            at = scan_debris(&scan, at);
            break;
        }
    }
    if (splitter->open)
        splitter_hold(splitter, scan.from, (size_t)(scan.end - scan.from));
    splitter->at.offset += size;
}

static void end_json(struct splitter *splitter) {
    if (splitter->open) {
        splitter_close(splitter, "", 0, splitter->json.state == IN_OTHER ? NULL : RECORD_CUT_OFF);
    } else if (splitter->json.arrays && splitter->json.state != IN_DEBRIS) {
        splitter->start = splitter->json.array_start;
        splitter_close(splitter, "", 0, "the array that starts here has no closing bracket");
    }
}

const struct framing json_framing = {add_json, end_json};
