/* Durations, sizes and secrets. */
#include <stdlib.h>

#include "parsers/base/ascii.h"
#include "parsers/base/text.h"
#include "sensor/base/file.h"
#include "sensor/policy/config/config.h"

enum { MAX_SECRET_SIZE = 64 << 10 };

struct unit {
    const char *spellings; /* each between spaces */
    double factor;
};

static const struct unit time_units[] = {{" ms ", 1e6},
                                         {" s sec secs second seconds ", 1e9},
                                         {" m min mins minute minutes ", 60e9},
                                         {" h hr hrs hour hours ", 3600e9},
                                         {" d day days ", 86400e9},
                                         {" w week weeks ", 604800e9},
                                         {0}};

static const struct unit size_units[] = {{"  b ", 1},
                                         {" k ki kib ", 0x1p10},
                                         {" m mi mib ", 0x1p20},
                                         {" g gi gib ", 0x1p30},
                                         {" kb ", 1e3},
                                         {" t ti tib ", 0x1p40},
                                         {" mb ", 1e6},
                                         {" gb ", 1e9},
                                         {" tb ", 1e12},
                                         {0}};

/* Reads a decimal number and its unit, and moves past them. Negative if there is none. */
static double take_quantity(const char **text, const struct unit *units) {
    char *end;
    double number = strtod(*text, &end);
    if (end == *text || end != *text + strspn(*text, "0123456789."))
        return -1;
    end += strspn(end, " ");
    char word[12] = " ";
    size_t length = 1;
    for (; is_letter(*end) && length < sizeof word - 2; end++)
        word[length++] = ascii_lower(*end);
    word[length] = ' ';
    *text = end + strspn(end, " ");
    for (; units->spellings; units++)
        if (strstr(units->spellings, word))
            return number * units->factor;
    return -1;
}

bool duration_parse(const char *text, nanos *out) {
    double total = 0;
    if (strcmp(text, "0") != 0)
        do {
            double part = take_quantity(&text, time_units);
            total += part;
            if (part < 0 || total > (double)TIME_MAX)
                return false;
        } while (*text);
    *out = (nanos)total;
    return true;
}

bool size_parse(const char *text, uint64_t *out) {
    double bytes = take_quantity(&text, size_units);
    if (*text || bytes < 1 || bytes > 0x1p60)
        return false;
    *out = (uint64_t)bytes;
    return true;
}

static bool read_secret_file(const char *path, struct arena *arena, const char **out,
                             struct error *error) {
    size_t size;
    char *text = file_read_whole(path, MAX_SECRET_SIZE, arena, &size, error);
    if (!text)
        return false;
    while (size && (text[size - 1] == '\n' || text[size - 1] == '\r'))
        text[--size] = '\0';
    *out = text_starts(text, "\xef\xbb\xbf") ? text + 3 : text;
    if (strcspn(text, "\r\n") != size || !**out)
        return error_set(error, "%s must hold the secret alone, on one line of UTF-8 text", path);
    return true;
}

bool secret_read(const struct secret *secret, struct arena *arena, const char **out,
                 struct error *error) {
    if (secret->file)
        return read_secret_file(secret->file, arena, out, error);
    *out = arena_strdup(arena, secret->env ? getenv(secret->env) : secret->value);
    if (secret->env && (!*out || !**out))
        return error_set(error, "the environment variable %s is not set; put the secret in it",
                         secret->env);
    return true;
}
