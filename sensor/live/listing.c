#include "sensor/live/listing.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/live/tail.h"

enum { MAX_DEPTH = 8 };

bool is_rotation_of(const char *path, const char *original) {
    if (text_starts(path, original))
        return fnmatch("[._-][0-9]*", path + strlen(original), FNM_PATHNAME) == 0;
    const char *ending = strrchr(path_base(original), '.');
    size_t stem = ending ? (size_t)(ending - original) : 0;
    return ending && strncmp(path, original, stem) == 0 && strstr(path + stem, ending) &&
           fnmatch("[._-]2[0-9][0-9][0-9][-0-9][0-9][0-9]*", path + stem, FNM_PATHNAME) == 0;
}

void listing_add(struct listing *listing, const char *path, const struct stat *status) {
    if (listing->count == MAX_FEED_FILES) {
        listing->overflowed = true;
        return;
    }
    struct listed_file file = {arena_strdup(&listing->arena, path), *status};
    ARENA_PUSH(&listing->arena, listing->files, listing->count, file);
}

static int compare_ages(const void *left, const void *right) {
    const struct listed_file *a = left, *b = right;
    int order = ORDER(modified_at(&a->status), modified_at(&b->status));
    return order ? order : strcmp(b->path, a->path); /* NAME.2 is older than NAME.1 */
}

static bool sort_by_age(struct listing *listing) {
    if (listing->count)
        qsort(listing->files, listing->count, sizeof *listing->files, compare_ages);
    return true;
}

static bool add_tree(struct listing *listing, const char *path, unsigned depth) {
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; !listing->overflowed && (entry = readdir(folder));) {
        struct stat status;
        if (entry->d_name[0] == '.' || fstatat(dirfd(folder), entry->d_name, &status, 0) != 0)
            continue;
        const char *inner = arena_printf(&listing->arena, "%s%s%s", path,
                                         text_ends(path, "/") ? "" : "/", entry->d_name);
        bool enters = S_ISDIR(status.st_mode) && entry->d_type != DT_LNK && depth < MAX_DEPTH;
        /* A folder that cannot be entered is listed, so that reading it names the cause. */
        if (enters ? !add_tree(listing, inner, depth + 1) : S_ISREG(status.st_mode))
            listing_add(listing, inner, &status);
    }
    closedir(folder);
    return true;
}

bool listing_add_folder(struct listing *listing, const char *folder) {
    return add_tree(listing, folder, 0) && sort_by_age(listing);
}

bool listing_add_rotations(struct listing *listing, const char *original, nanos modified_since) {
    const char *prefix =
        arena_text(&listing->arena, original, (size_t)(path_base(original) - original));
    DIR *folder = opendir(*prefix ? prefix : ".");
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (is_rotation_of(entry->d_name, path_base(original)) &&
            fstatat(dirfd(folder), entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode) &&
            modified_at(&status) >= modified_since)
            listing_add(listing, arena_printf(&listing->arena, "%s%s", prefix, entry->d_name),
                        &status);
    }
    closedir(folder);
    return sort_by_age(listing);
}
