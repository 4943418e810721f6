#include "sensor/policy/rules/names.h"

#include "parsers/base/ascii.h"

const char *program_name(const char *path, struct arena *arena) {
    static const char suffixes[][4] = {".exe", ".cmd", ".bat", ".ps1", ".com"};
    const char *base = path_base(path);
    char *name = text_lower(arena_strdup(arena, base + (*base == '-')));
    size_t length = strlen(name);
    for (size_t i = 0; length > 4 && name[length - 4] == '.' && i < COUNT(suffixes); i++)
        if (memcmp(name + length - 4, suffixes[i], 4) == 0)
            name[length - 4] = '\0';
    return name;
}

size_t name_without_version(const char *name) {
    size_t length = strlen(name);
    while (length &&
           (is_digit(name[length - 1]) || name[length - 1] == '.' || name[length - 1] == '-'))
        length--;
    return length;
}

struct loose_name {
    const char *pattern;
    char last; /* the byte that a name must end with, or NUL */
    struct filed value;
};

void name_set_add(struct name_set *set, const char *name, const void *value, struct arena *arena) {
    size_t length = strlen(name);
    if (!strpbrk(name, "*?")) {
        index_add(&set->exact, name, length, value, arena);
        return;
    }
    struct loose_name *entry = arena_alloc(arena, sizeof *entry);
    *entry = (struct loose_name){.pattern = name, .value.item = value};
    if (!strchr("*?", name[length - 1]))
        entry->last = name[length - 1];
    filed_add(&set->loose, entry, arena);
}

const struct filed *name_set_find(const struct name_set *set, const char *name) {
    size_t length = strlen(name);
    const struct filed *found = index_find(&set->exact, name, length);
    for (const struct filed *at = set->loose; !found && length && at; at = at->next) {
        const struct loose_name *entry = at->item;
        if ((!entry->last || entry->last == name[length - 1]) && glob_fits(entry->pattern, name))
            found = &entry->value;
    }
    return found;
}
