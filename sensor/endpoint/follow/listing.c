#include "sensor/endpoint/follow/listing.h"

#include <fnmatch.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/base/input/walk.h"
#include "sensor/endpoint/follow/tail.h"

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

struct choosing {
    struct listing *listing;
    const char *original; /* whose rotations are wanted, or NULL */
    nanos modified_since;
};

static bool wants(void *context, const char *name) {
    const struct choosing *choosing = context;
    return choosing->original ? is_rotation_of(name, choosing->original) : *name != '.';
}

static bool add_entry(void *context, const char *path, const struct stat *status) {
    const struct choosing *choosing = context;
    struct stat own;
    /* A folder that cannot be entered is listed, so that reading it names the cause. */
    if (!status && stat(path, &own) == 0)
        listing_add(choosing->listing, path, &own);
    else if (status && S_ISREG(status->st_mode) && modified_at(status) >= choosing->modified_since)
        listing_add(choosing->listing, path, status);
    return !choosing->listing->overflowed;
}

static bool add_chosen(struct choosing choosing, const char *folder, unsigned depth) {
    struct listing *listing = choosing.listing;
    const struct folder_walk walk = {depth, false, wants, add_entry, &choosing, &listing->arena};
    bool listed = folder_walk(&walk, folder);
    if (listed && listing->count)
        qsort(listing->files, listing->count, sizeof *listing->files, compare_ages);
    return listed;
}

bool listing_add_folder(struct listing *listing, const char *folder) {
    return add_chosen((struct choosing){listing, NULL, 0}, folder, MAX_DEPTH);
}

bool listing_add_rotations(struct listing *listing, const char *original, nanos modified_since) {
    const char *name = path_base(original);
    return add_chosen((struct choosing){listing, name, modified_since},
                      arena_text(&listing->arena, original, (size_t)(name - original)), 0);
}
