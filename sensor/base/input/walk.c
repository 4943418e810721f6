#include "sensor/base/input/walk.h"

#include <dirent.h>
#include <stdlib.h>

#include "parsers/base/text.h"

struct level {
    struct stat status;
    unsigned depth;
    const struct level *outer;
};

static bool is_being_listed(const struct level *level, const struct stat *folder) {
    while (level &&
           (level->status.st_dev != folder->st_dev || level->status.st_ino != folder->st_ino))
        level = level->outer;
    return level;
}

static int is_entry(const struct dirent *entry) {
    return !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..");
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static bool list(const struct folder_walk *walk, const char *path, const struct level *outer,
                 bool *stopped) {
    DIR *folder = opendir(*path ? path : ".");
    if (!folder)
        return false;
    struct level level = {.depth = outer ? outer->depth + 1 : 0, .outer = outer};
    fstat(dirfd(folder), &level.status);
    for (const struct dirent *entry; !*stopped && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (!is_entry(entry) || (walk->wants && !walk->wants(walk->context, name)))
            continue;
        const char *inner = arena_printf(walk->arena, "%s%s%s", path,
                                         !*path || text_ends(path, "/") ? "" : "/", name);
        struct stat status;
        bool known = fstatat(dirfd(folder), name, &status, 0) == 0;
        bool enters = known && S_ISDIR(status.st_mode) && level.depth < walk->depth &&
                      (walk->follows_links || entry->d_type != DT_LNK);
        if (!enters || !(is_being_listed(&level, &status) || list(walk, inner, &level, stopped)))
            *stopped = !walk->visit(walk->context, inner, known && !enters ? &status : NULL);
    }
    closedir(folder);
    return true;
}

bool folder_walk(const struct folder_walk *walk, const char *folder) {
    bool stopped = false;
    return list(walk, folder, NULL, &stopped);
}

bool folder_names(int at, const char *path, const char *prefix, struct arena *arena,
                  struct text_list *names) {
    struct dirent **entries = NULL;
    int count = scandirat(at, path, &entries, is_entry, NULL);
    *names = (struct text_list){0};
    for (int i = 0; i < count; i++) {
        if (text_starts(entries[i]->d_name, prefix))
            ARENA_PUSH(arena, names->items, names->count, arena_strdup(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    list_sort(names);
    return count >= 0;
}
