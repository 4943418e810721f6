/* A process's own command line. */
#include <openssl/evp.h>
#include <string.h>

#include "parsers/base/ascii.h"
#include "parsers/shell/shell.h"

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

/* Each takes one word from `at`, appends it to `*out`, and returns where it ended. */

static const char *take_posix(const char *at, char **out, bool *quoted) {
    const char *first = at;
    while (*at && !is_blank(*at)) {
        /* Many tools join arguments with no quoting, so a lone apostrophe is just that. */
        if ((*at == '\'' || *at == '"') && (at == first || strchr(at + 1, *at))) {
            char quote = *at++;
            for (; *at && *at != quote; at++) {
                at += quote == '"' && *at == '\\' && at[1] && strchr("\"\\$`", at[1]);
                *(*out)++ = *at;
            }
            at += *at != '\0';
            *quoted = true;
        } else {
            at += *at == '\\' && at[1];
            *(*out)++ = *at++;
        }
    }
    return at;
}

/* "Parsing C command-line arguments", in Microsoft's C language reference. */
static const char *take_windows(const char *at, char **out, bool *quoted) {
    bool inside = false;
    while (*at && (inside || !is_blank(*at))) {
        size_t slashes = *at == '\\' ? strspn(at, "\\") : 0;
        if (slashes) {
            at += slashes;
            size_t kept = *at == '"' ? slashes / 2 : slashes;
            *out = (char *)memset(*out, '\\', kept) + kept;
            if (*at == '"' && slashes % 2)
                *(*out)++ = *at++;
        } else if (*at != '"') {
            *(*out)++ = *at++;
        } else if (inside && at[1] == '"') {
            *(*out)++ = '"';
            at += 2;
        } else {
            inside = !inside;
            *quoted = true;
            at++;
        }
    }
    return at;
}

void shell_split(const char *line, size_t start, bool windows, size_t max_count,
                 struct arena *arena, struct shell_words *words) {
    const char *at = line + start;
    char *out = arena_strdup(arena, at); /* words only ever shrink */
    while (words->count < max_count) {
        while (is_blank(*at))
            at++;
        if (!*at)
            break;
        struct shell_word word = {.text = out, .start = (size_t)(at - line)};
        at = (windows ? take_windows : take_posix)(at, &out, &word.quoted);
        *out++ = '\0';
        word.end = (size_t)(at - line);
        ARENA_PUSH(arena, words->items, words->count, word);
    }
}

size_t shell_assignment(const char *word) {
    size_t length = 0;
    while (is_letter(word[length]) || word[length] == '_' || (length && is_digit(word[length])))
        length++;
    return word[length] == '=' ? length : 0;
}

const char *shell_unwrap_careless(const char *text, struct arena *arena) {
    char quote = text[0];
    size_t length = strlen(text);
    while (length && is_blank(text[length - 1]))
        length--;
    if ((quote != '"' && quote != '\'') || length < 2 || text[length - 1] != quote)
        return NULL;
    size_t inner = 1;
    while (inner < length && text[inner] != quote)
        inner += quote == '"' && text[inner] == '\\' ? 2 : 1;
    if (inner >= length - 1)
        return NULL;
    const char *after = text + inner + 1;
    bool escapes_a_quote = strncmp(after, "\\'", 2) == 0 || strncmp(after, "\"'\"", 3) == 0;
    return is_blank(*after) || escapes_a_quote ? NULL : arena_text(arena, text + 1, length - 2);
}

const char *shell_decode_powershell(const char *base64, struct arena *arena) {
    size_t length = strlen(base64);
    if (length > INT32_MAX)
        return NULL;
    uint8_t *bytes = arena_alloc(arena, length + 4);
    int size = EVP_DecodeBlock(bytes, (const uint8_t *)base64, (int)length);
    if (size < 2)
        return NULL;
    char *script = arena_alloc(arena, (size_t)size / 2 + 1);
    for (int i = 0; i + 1 < size; i += 2) /* UTF-16LE */
        script[i / 2] = (char)(bytes[i + 1] || bytes[i] > 0x7f ? '?' : bytes[i]);
    return script;
}
