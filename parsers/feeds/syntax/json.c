#include "parsers/feeds/syntax/json.h"

#include "parsers/feeds/limits.h"
#include "parsers/feeds/syntax/encoding.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { VALUES_AT_ONCE = 64, STRIDE = 16 };

/* Works on its own copy of the text, which ends in STRIDE NULs, and ends each token in place. Each
 * reader takes the place where its part starts, and gives the place after it, or NULL. */
struct reading {
    struct arena *arena;
    struct value *spare;
    size_t count;
    const char *fault;
};

static char *fail(struct reading *in, const char *fault) {
    in->fault = fault;
    return NULL;
}

static inline char *skip_blanks(char *at) {
    at += *at == ' ';
    if ((uint8_t)*at > ' ')
        return at;
    while (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')
        at++;
    return at;
}

/* The next quote, backslash or NUL. Most strings end within one stride. */
static inline char *find_special(char *at) {
#ifdef __SSE2__
    for (;; at += STRIDE) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i found = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')),
                                     _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        int mask =
            _mm_movemask_epi8(_mm_or_si128(found, _mm_cmpeq_epi8(bytes, _mm_setzero_si128())));
        if (mask)
            return at + __builtin_ctz((unsigned)mask);
    }
#else
    while (*at && *at != '"' && *at != '\\')
        at++;
    return at;
#endif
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

/* No escape is shorter than what it stands for, so `*to` never passes `at`. */
static char *read_escape(struct reading *in, char *at, char **to) {
    static const char plain[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                    ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    char byte = plain[(uint8_t)at[1]];
    if (byte) {
        *(*to)++ = byte;
        return at + 2;
    }
    uint32_t code, low;
    if (!read_code_unit(at, &code))
        return fail(in, "bad JSON: a string has an unknown \\ escape");
    at += 6;
    if (is_high_surrogate(code) && read_code_unit(at, &low) && is_low_surrogate(low)) {
        code = join_surrogates(code, low);
        at += 6;
    }
    if (code || *at != '"')
        *to += utf8_encode(code ? code : ' ', *to);
    return at;
}

/* Goes on from a string's first special byte to its closing quote, and sets where its text ends. */
static __attribute__((noinline)) char *read_escaped(struct reading *in, char *at, char **end) {
    char *to = at;
    while (at && *at != '"') {
        if (!*at)
            return fail(in, "bad JSON: a string does not end");
        if (*at == '\\')
            at = read_escape(in, at, &to);
        else
            *to++ = *at++;
    }
    *end = to;
    return at;
}

static inline char *read_string(struct reading *in, char *at, const char **text, uint32_t *size) {
    char *start = at + 1, *end = at = find_special(start);
    if (*at != '"') {
        char *unescaped_end = NULL;
        if (!(at = read_escaped(in, at, &unescaped_end)))
            return NULL;
        end = unescaped_end;
    }
    *end = '\0';
    *text = start;
    *size = (uint32_t)(end - start);
    return at + 1;
}

static inline bool is_bare(char byte) {
    return (uint8_t)(byte - '0') < 10 || (uint8_t)((byte | 0x20) - 'a') < 26 || byte == '.' ||
           byte == '-' || byte == '+';
}

/* Moves the token onto the spent byte before it, which makes room for its NUL. */
static inline char *read_bare(struct reading *in, char *at, struct value *out) {
    char *text = at - 1;
    for (; is_bare(*at); at++)
        at[-1] = *at;
    at[-1] = '\0';
    if (is_digit(*text) || *text == '-' || strcmp(text, "true") == 0 ||
        strcmp(text, "false") == 0) {
        out->type = VALUE_TEXT;
        out->text = text;
        return at;
    }
    if (strcmp(text, "null") == 0 || strcmp(text, "NaN") == 0 || strcmp(text, "Infinity") == 0)
        return at;
    return fail(in, "bad JSON: a value is missing or lacks its quotes");
}

static inline struct value *new_value(struct reading *in) {
    if (in->count++ % VALUES_AT_ONCE == 0)
        in->spare = arena_alloc(in->arena, VALUES_AT_ONCE * sizeof *in->spare);
    return in->spare++;
}

static inline char *read_key(struct reading *in, char *at, struct value *out) {
    if (*at != '"')
        return fail(in, "bad JSON: a key is missing or lacks its double quotes");
    if (!(at = read_string(in, at, &out->key, &out->key_size)))
        return NULL;
    if (*at != ':' && *(at = skip_blanks(at)) != ':')
        return fail(in, "bad JSON: a key has no colon after it");
    return skip_blanks(at + 1);
}

static char *read_members(struct reading *in, char *at, struct value *out, unsigned depth) {
    if (depth > FEED_MAX_DEPTH)
        return fail(in, RECORD_TOO_DEEP);
    bool is_object = *at == '{';
    char closer = is_object ? '}' : ']';
    out->type = is_object ? VALUE_OBJECT : VALUE_LIST;
    at = skip_blanks(at + 1);
    for (struct value **link = &out->first; *at != closer; link = &(*link)->next) {
        if (in->count >= FEED_MAX_VALUES)
            return fail(in, RECORD_TOO_WIDE);
        struct value *member = *link = new_value(in);
        if (is_object && !(at = read_key(in, at, member)))
            return NULL;
        uint32_t size;
        if (*at == '"') {
            member->type = VALUE_TEXT;
            at = read_string(in, at, &member->text, &size);
        } else if (*at == '{' || *at == '[') {
            at = read_members(in, at, member, depth + 1);
        } else {
            at = read_bare(in, at, member);
        }
        if (!at)
            return NULL;
        if (*at == ',' || *(at = skip_blanks(at)) == ',')
            at = skip_blanks(at + 1);
        else if (*at != closer)
            return fail(in, "bad JSON: a comma or a closing bracket is missing");
    }
    return at + 1;
}

static const struct value *read_whole(struct arena *arena, const char *text, size_t size,
                                      bool may_be_list, const char **fault) {
    struct reading in = {.arena = arena};
    char *at = arena_reserve(arena, size + STRIDE), *end = mempcpy(at, text, size);
    memset(end, 0, STRIDE);
    struct value *root = new_value(&in);
    if (*(at = skip_blanks(at)) != '{' && !(may_be_list && *at == '['))
        fail(&in, "not a JSON object");
    else if ((at = read_members(&in, at, root, 1)) && skip_blanks(at) != end)
        fail(&in, "bad JSON: text follows the object");
    *fault = in.fault;
    return in.fault ? NULL : root;
}

const struct value *json_read(struct arena *arena, const char *text, size_t size,
                              const char **fault) {
    return read_whole(arena, text, size, false, fault);
}

const struct value *json_read_any(struct arena *arena, const char *text, size_t size,
                                  const char **fault) {
    return read_whole(arena, text, size, true, fault);
}
