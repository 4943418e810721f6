#include "sensor/policy/rules/paths.h"

#include "parsers/base/ascii.h"
#include "parsers/base/text.h"

#define HOME_PREFIX "$home/"

static bool has_drive(const char *path) {
    return is_letter(path[0]) && path[1] == ':' && (path[2] == '\\' || path[2] == '/' || !path[2]);
}

bool path_looks_windows(const char *path) {
    if (!path)
        return false;
    path += *path == '"';
    return has_drive(path) || text_starts(path, "\\\\");
}

/* Appends the parts of `path` to the text from `start` to `out`, each after a slash. */
static char *add_parts(const char *start, char *out, const char *path, bool windows) {
    char other_slash = windows ? '\\' : '/';
    while (*path) {
        char *part = out;
        for (*out++ = '/'; *path && *path != '/' && *path != other_slash; path++)
            *out++ = ascii_lower(*path);
        path += *path != '\0';
        size_t length = (size_t)(out - part) - 1;
        if (length == 0 || (length == 1 && part[1] == '.')) {
            out = part;
        } else if (length == 2 && part[1] == '.' && part[2] == '.') {
            for (out = part; out > start && *--out != '/';)
                continue;
        }
    }
    return out;
}

const char *path_normal(const char *path, const char *folder, bool windows, struct arena *arena) {
    if (text_starts(path, "\\\\?\\") || text_starts(path, "\\??\\"))
        path += 4;
    bool drive = has_drive(path);
    windows |= drive;
    bool absolute = drive || *path == '/' || (windows && *path == '\\');
    char *start = arena_alloc(arena, strlen(path) + (folder ? strlen(folder) : 0) + 3);
    char *out = start;
    if (drive) {
        *out++ = '/';
        *out++ = ascii_lower(*path);
        path += 2;
    } else if (!absolute && folder) {
        out = add_parts(start, out, folder, false);
    }
    out = add_parts(start, out, path, windows);
    if (out == start)
        *out++ = '/';
    *out = '\0';
    return absolute || folder ? start : start + 1;
}

bool path_is_within(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

size_t path_home_length(const char *path) {
    static const char *const parents[] = {"/home/",    "/users/",       "/c/users/",
                                          "/d/users/", "/mnt/c/users/", "/var/home/"};
    for (size_t i = 0; i < COUNT(parents); i++) {
        size_t length = strlen(parents[i]);
        if (strncmp(path, parents[i], length) == 0)
            return length + strcspn(path + length, "/");
    }
    return path_is_within(path, "/root") ? strlen("/root") : 0;
}

bool part_fits(const char *pattern, size_t pattern_length, const char *text, size_t length) {
    size_t in_pattern = 0, in_text = 0, after_star = 0, retry = 0;
    while (in_text < length) {
        bool more = in_pattern < pattern_length;
        if (more && pattern[in_pattern] == '*') {
            after_star = ++in_pattern;
            retry = in_text;
        } else if (more && (pattern[in_pattern] == '?' || pattern[in_pattern] == text[in_text])) {
            in_pattern++;
            in_text++;
        } else if (after_star) {
            in_pattern = after_star;
            in_text = ++retry;
        } else {
            return false;
        }
    }
    while (in_pattern < pattern_length && pattern[in_pattern] == '*')
        in_pattern++;
    return in_pattern == pattern_length;
}

static size_t part_length(const char *path) {
    return (size_t)(strchrnul(path, '/') - path);
}

static const char *next_part(const char *path) {
    const char *end = strchrnul(path, '/');
    return end + (*end != '\0');
}

bool path_fits(const char *pattern, const char *path) {
    if (*pattern == '$' && text_starts(pattern, HOME_PREFIX)) {
        size_t home = path_home_length(path);
        return home && path_fits(pattern + strlen(HOME_PREFIX) - 1, path + home);
    }
    bool below = text_ends(pattern, "/") && pattern[1];
    /* As for `*` in a part, only the last `**` ever needs another try. */
    const char *after_stars = *pattern == '/' ? NULL : pattern;
    if (*pattern == '/' && *path != '/')
        return false;
    pattern += *pattern == '/';
    path += *path == '/';
    for (const char *retry = path;;) {
        size_t wanted = part_length(pattern);
        if (!*pattern && (below || !*path))
            return true;
        if (wanted == 2 && pattern[0] == '*' && pattern[1] == '*') {
            after_stars = pattern = next_part(pattern);
            retry = path;
        } else if (*pattern && *path && part_fits(pattern, wanted, path, part_length(path))) {
            pattern = next_part(pattern);
            path = next_part(path);
        } else if (after_stars && *retry) {
            pattern = after_stars;
            path = retry = next_part(retry);
        } else {
            return false;
        }
    }
}

bool path_fits_any(struct text_list patterns, const char *path) {
    for (size_t i = 0; path && i < patterns.count; i++)
        if (path_fits(patterns.items[i], path))
            return true;
    return false;
}

struct path_pattern {
    const char *text;
    const void *value;
};

void path_set_add(struct path_set *set, const char *pattern, const void *value,
                  struct arena *arena) {
    const void *entry =
        arena_copy(arena, &(struct path_pattern){pattern, value}, sizeof(struct path_pattern));
    const char *key = NULL;
    size_t key_length = 0;
    const char *first = pattern + (text_starts(pattern, HOME_PREFIX) ? strlen(HOME_PREFIX) : 0);
    for (const char *part = first; *part; part = next_part(part)) {
        size_t length = part_length(part);
        /* Every JavaScript tool's path has this part, so it tells nothing apart. */
        bool common = key && text_starts(key, "node_modules/");
        if (length && strcspn(part, "*?") >= length && (length > key_length || common)) {
            key = part;
            key_length = length;
        }
    }
    const char *extension = strrchr(pattern, '.');
    if (key)
        index_add(&set->by_part, key, key_length, entry, arena);
    else if (extension && !strpbrk(extension, "*?/"))
        index_add(&set->by_part, extension, strlen(extension), entry, arena);
    else
        filed_add(&set->loose, entry, arena);
}

static void try_each(const struct filed *list, const char *path,
                     void (*found)(const void *value, void *context), void *context) {
    for (; list; list = list->next) {
        const struct path_pattern *entry = list->item;
        if (path_fits(entry->text, path))
            found(entry->value, context);
    }
}

void path_set_search(const struct path_set *set, const char *path,
                     void (*found)(const void *value, void *context), void *context) {
    enum { MAX_PARTS = 256 }; /* keeps a path that repeats one part from costing its square */
    const char *part = path;
    for (size_t i = 0; *part && i < MAX_PARTS; part = next_part(part), i++)
        try_each(index_find(&set->by_part, part, part_length(part)), path, found, context);
    const char *extension = strrchr(path, '.');
    if (extension)
        try_each(index_find(&set->by_part, extension, strlen(extension)), path, found, context);
    try_each(set->loose, path, found, context);
}

const char *path_package(const char *path, struct arena *arena) {
    static const char folder[] = "node_modules/";
    const char *name = NULL;
    for (const char *at = path; (at = strstr(at, folder));)
        name = at += strlen(folder);
    if (!name || *name == '.')
        return NULL;
    const char *end = strchr(*name == '@' ? next_part(name) : name, '/');
    return end ? arena_text(arena, name, (size_t)(end - name)) : NULL;
}
