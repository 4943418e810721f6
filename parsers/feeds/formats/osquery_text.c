#include "parsers/feeds/formats/osquery_text.h"

#include <string.h>

#include "parsers/base/text.h"
#include "parsers/feeds/command_line.h"
#include "parsers/feeds/syntax/encoding.h"

enum { ESCAPE_SIZE = 4, FEWEST_SHUFFLED = 11, MOST_UNSHUFFLED = 4096 };

/* Only control bytes and UTF-8 were escaped, so the folders C:\x64 and C:\x86 stay as they are. */
static size_t unescape_character(const char *text, char *out) {
    char bytes[4];
    size_t count = 0;
    for (int byte;
         count < sizeof bytes && text_starts(text, "\\x") && (byte = hex_byte(text + 2)) >= 0;
         text += ESCAPE_SIZE)
        bytes[count++] = (char)(byte ? byte : '\t');
    size_t size = count ? utf8_sequence(bytes, count) : 0;
    if (size == 1 && bytes[0] >= ' ')
        return 0;
    memcpy(out, bytes, size);
    return size;
}

const char *osquery_unescape(struct arena *arena, const char *text) {
    if (!text || !strstr(text, "\\x"))
        return text;
    char *plain = arena_strdup(arena, text), *to = plain;
    while (*text) {
        size_t size = *text == '\\' ? unescape_character(text, to) : 0;
        if (!size)
            *to = *text;
        to += MAX(size, 1);
        text += size ? size * ESCAPE_SIZE : 1;
    }
    *to = '\0';
    return plain;
}

const char *osquery_audit_path(struct arena *arena, const char *text) {
    size_t size = text ? strlen(text) : 0;
    if (size >= 2 && text[0] == '"' && text[size - 1] == '"')
        return size > 2 ? arena_text(arena, text + 1, size - 2) : NULL;
    const char *decoded = size && text_starts(text, "2F") ? hex_decode(arena, text, NULL) : NULL;
    return decoded ? decoded : text;
}

/* The number after `number` when 1 to `last` are sorted as text. */
static size_t next_as_text(size_t number, size_t last) {
    if (number * 10 <= last)
        return number * 10;
    while (number % 10 == 9 || number >= last)
        number /= 10;
    return number + 1;
}

const char *osquery_unshuffle(struct arena *arena, const char *line) {
    size_t count = line != NULL;
    for (const char *at = line; at && (at = strchr(at, ' ')); at++)
        count++;
    if (count < FEWEST_SHUFFLED || count > MOST_UNSHUFFLED)
        return NULL;
    const char **words = arena_alloc(arena, count * sizeof *words);
    words[0] = line;
    for (size_t seen = 1, number = 1; seen < count; seen++) {
        words[number] = line = strchr(line, ' ') + 1;
        number = next_as_text(number, count - 1);
    }
    struct buffer ordered = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_add(&ordered, " ", i > 0);
        buffer_add(&ordered, words[i], strcspn(words[i], " "));
    }
    return command_finish(arena, &ordered);
}
