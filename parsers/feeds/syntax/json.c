#include "parsers/feeds/syntax/json.h"

#include "parsers/feeds/limits.h"
#include "parsers/feeds/syntax/encoding.h"

enum { VALUES_AT_ONCE = 64 };

/* Works on its own copy of the text, which ends in a NUL, and ends each token in place. */
struct reading {
    struct arena *arena;
    char *at;
    struct value *spare;
    size_t count;
    const char *fault;
};

static bool fail(struct reading *in, const char *fault) {
    in->fault = fault;
    return false;
}

static char peek(struct reading *in) {
    while (*in->at == ' ' || *in->at == '\n' || *in->at == '\r' || *in->at == '\t')
        in->at++;
    return *in->at;
}

static bool read_code_unit(const char *at, uint32_t *out) {
    if (at[0] != '\\' || at[1] != 'u')
        return false;
    *out = 0;
    for (size_t i = 2; i < 6; i++) {
        int digit = hex_digit(at[i]);
        if (digit < 0)
            return false;
        *out = *out << 4 | (uint32_t)digit;
    }
    return true;
}

/* No escape is shorter than what it stands for, so `*to` never passes `in->at`. */
static bool read_escape(struct reading *in, char **to) {
    static const char plain[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    char byte = plain[(uint8_t)in->at[1]];
    if (byte) {
        *(*to)++ = byte;
        in->at += 2;
        return true;
    }
    uint32_t code, low;
    if (!read_code_unit(in->at, &code))
        return fail(in, "bad JSON: a string has an unknown \\ escape");
    in->at += 6;
    if (is_high_surrogate(code) && read_code_unit(in->at, &low) && is_low_surrogate(low)) {
        code = join_surrogates(code, low);
        in->at += 6;
    }
    if (code || *in->at != '"')
        *to += utf8_encode(code ? code : ' ', *to);
    return true;
}

static bool read_string(struct reading *in, const char **text, uint32_t *size) {
    static const bool special[256] = {[0] = true, ['"'] = true, ['\\'] = true};
    char *start = in->at + 1, *to = start;
    while (!special[(uint8_t)*to])
        to++;
    for (in->at = to; *in->at != '"';) {
        if (!*in->at)
            return fail(in, "bad JSON: a string does not end");
        if (*in->at != '\\')
            *to++ = *in->at++;
        else if (!read_escape(in, &to))
            return false;
    }
    in->at++;
    *to = '\0';
    *text = start;
    *size = (uint32_t)(to - start);
    return true;
}

/* Moves the token onto the spent byte before it, which makes room for its NUL. */
static bool read_bare(struct reading *in, struct value *out) {
    char *text = in->at - 1, *to = text;
    for (char byte; byte = *in->at, (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
                                        (byte >= 'A' && byte <= 'Z') || byte == '.' ||
                                        byte == '-' || byte == '+';
         in->at++)
        *to++ = byte;
    *to = '\0';
    if ((*text >= '0' && *text <= '9') || *text == '-' || strcmp(text, "true") == 0 ||
        strcmp(text, "false") == 0) {
        out->type = VALUE_TEXT;
        out->text = text;
        return true;
    }
    return strcmp(text, "null") == 0 || strcmp(text, "NaN") == 0 || strcmp(text, "Infinity") == 0 ||
           fail(in, "bad JSON: a value is missing or lacks its quotes");
}

static struct value *new_value(struct reading *in) {
    if (in->count++ % VALUES_AT_ONCE == 0)
        in->spare = arena_alloc(in->arena, VALUES_AT_ONCE * sizeof *in->spare);
    return in->spare++;
}

static bool read_key(struct reading *in, struct value *out) {
    if (peek(in) != '"')
        return fail(in, "bad JSON: a key is missing or lacks its double quotes");
    if (!read_string(in, &out->key, &out->key_size))
        return false;
    if (peek(in) != ':')
        return fail(in, "bad JSON: a key has no colon after it");
    in->at++;
    return true;
}

static bool read_value(struct reading *in, struct value *out, unsigned depth);

static bool read_members(struct reading *in, struct value *out, char closer, unsigned depth) {
    if (depth > FEED_MAX_DEPTH)
        return fail(in, RECORD_TOO_DEEP);
    out->type = closer == '}' ? VALUE_OBJECT : VALUE_LIST;
    in->at++;
    for (struct value **link = &out->first; peek(in) != closer; link = &(*link)->next) {
        if (in->count >= FEED_MAX_VALUES)
            return fail(in, RECORD_TOO_WIDE);
        *link = new_value(in);
        if ((closer == '}' && !read_key(in, *link)) || !read_value(in, *link, depth))
            return false;
        if (peek(in) == ',')
            in->at++;
        else if (*in->at != closer)
            return fail(in, "bad JSON: a comma or a closing bracket is missing");
    }
    in->at++;
    return true;
}

static bool read_value(struct reading *in, struct value *out, unsigned depth) {
    uint32_t size;
    switch (peek(in)) {
    case '"':
        out->type = VALUE_TEXT;
        return read_string(in, &out->text, &size);
    case '{':
        return read_members(in, out, '}', depth + 1);
    case '[':
        return read_members(in, out, ']', depth + 1);
    default:
        return read_bare(in, out);
    }
}

const struct value *json_read(struct arena *arena, const char *text, size_t size,
                              const char **fault) {
    struct reading in = {.arena = arena, .at = arena_text(arena, text, size)};
    const char *end = in.at + size;
    struct value *root = new_value(&in);
    if (peek(&in) != '{')
        fail(&in, "not a JSON object");
    else if (read_members(&in, root, '}', 1) && (peek(&in) || in.at != end))
        fail(&in, "bad JSON: text follows the object");
    *fault = in.fault;
    return in.fault ? NULL : root;
}
