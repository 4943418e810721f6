#include "sensor/endpoint/processes/folders.h"

#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/endpoint/processes/citations.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/items.h"

enum { MAX_DEPTH = 64, MAX_PATH = 4096 };

struct folder_key {
    uint64_t host, inode;
};

void folder_hold(struct folder **holder, struct folder *folder) {
    if (*holder)
        (*holder)->item.holders--;
    if (folder)
        folder->item.holders++;
    *holder = folder;
}

void folder_release(struct tracker *tracker, struct folder *folder) {
    if (folder->slot)
        table_remove(&tracker->folders, folder->slot);
    free(folder->name);
}

static struct folder *folder_get(struct tracker *tracker, struct source *source, uint64_t inode,
                                 struct citation cited) {
    struct folder_key key = {source->host->serial, inode};
    struct folder **slot = table_get(&tracker->folders, &key, sizeof key, sizeof(void *), NULL);
    if (!*slot) {
        *slot = item_new(tracker, source, ITEM_FOLDER, sizeof **slot, cited);
        item_resize(tracker, &(*slot)->item, (*slot)->item.size + ENTRY_OVERHEAD);
        (*slot)->slot = slot;
    }
    item_touch(tracker, &(*slot)->item, cited.time);
    return *slot;
}

const char *folder_path(struct tracker *tracker, const struct folder *folder, const char *name) {
    const char *path = folder->name ? path_base(name) : name;
    for (size_t depth = 0; folder && folder->name && depth < MAX_DEPTH; depth++) {
        path = arena_printf(&tracker->scratch, "%s/%s", folder->name, path);
        folder = folder->parent;
    }
    return path;
}

static bool is_placed(const struct folder *folder) {
    for (size_t depth = 0; folder->parent && depth < MAX_DEPTH; depth++)
        folder = folder->parent;
    return folder->name && !folder->parent;
}

/* Without its last name, and without the slash before that. */
static const char *folder_of(const char *path, struct arena *arena) {
    const char *slash = strrchr(path, '/');
    return arena_text(arena, path, slash ? (size_t)(slash - path) : 0);
}

static bool is_plain_name(const char *name) {
    return *name && !text_equal(name, ".") && !text_equal(name, "..");
}

/* A whole path also places the unknown folders above this one. */
static void set_path(struct tracker *tracker, struct folder *folder, const char *path) {
    if (folder->item.holders && !is_placed(folder))
        host_invalidate(tracker, folder->item.source->host);
    while (folder) {
        struct folder *parent = folder->parent;
        bool fits = parent && !is_placed(parent) && text_equal(folder->name, path_base(path));
        if (fits && parent->item.holders > 1)
            host_invalidate(tracker, folder->item.source->host);
        folder_hold(&folder->parent, NULL);
        item_set_text(tracker, &folder->item, &folder->name, path);
        path = folder_of(path, &tracker->scratch);
        folder = fits ? parent : NULL;
    }
}

static bool is_below(const struct folder *folder, const struct folder *above) {
    for (size_t depth = 0; folder; folder = folder->parent)
        if (folder == above || ++depth > MAX_DEPTH)
            return true;
    return false;
}

/* `path` is whole, or else a name in `parent`. */
static void learn(struct tracker *tracker, struct source *source, const struct event *event,
                  uint64_t inode, struct folder *parent, const char *path) {
    struct citation cited = tracker_cite(tracker, event);
    struct folder *folder = folder_get(tracker, source, inode, cited);
    if (text_equal(folder->name, path) &&
        (parent == folder->parent || (parent && !is_placed(parent))))
        return;
    bool moved = inode == event->file.inode && event->file.action == FILE_RENAMED;
    if (folder->name && !moved && is_plain_name(path_base(path)) &&
        !text_equal(path_base(folder->name), path_base(path))) {
        table_remove(&tracker->folders, folder->slot); /* the inode was reused */
        folder->slot = NULL;
        folder = folder_get(tracker, source, inode, cited);
    }
    if (!parent) {
        set_path(tracker, folder, path);
    } else if ((moved || !is_placed(folder)) && !is_below(parent, folder)) {
        if (folder->item.holders)
            host_invalidate(tracker, source->host);
        folder_hold(&folder->parent, parent);
        item_set_text(tracker, &folder->item, &folder->name, path);
    }
}

struct folder *folders_observe(struct tracker *tracker, struct source *source,
                               const struct event *event) {
    const struct event_file *file = &event->file;
    const char *path = file->path;
    if ((!file->folder && !file->inode) || strlen(path) > MAX_PATH)
        return NULL;
    struct folder *holder = NULL;
    if (file->folder && *path == '/')
        learn(tracker, source, event, file->folder, NULL, folder_of(path, &tracker->scratch));
    else if (file->folder)
        holder = folder_get(tracker, source, file->folder, tracker_cite(tracker, event));
    if (!file->inode)
        return holder;
    const char *whole = holder ? folder_path(tracker, holder, path) : path;
    if (*whole == '/')
        learn(tracker, source, event, file->inode, NULL, whole);
    else if (holder && is_plain_name(path_base(path)))
        learn(tracker, source, event, file->inode, holder, path_base(path));
    return holder;
}
