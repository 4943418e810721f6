#include "sensor/endpoint/follow/orphans.h"

#include <stdlib.h>

#include "parsers/base/ascii.h"
#include "parsers/base/memory.h"
#include "sensor/endpoint/follow/listing.h"

#define BOOKMARK_WAIT MINUTE

struct orphan {
    struct file_bookmark bookmark;
    nanos expires;       /* 0 until it is first aged */
    struct orphan *next; /* of the same source */
};

typedef struct orphan *orphan_list;

void orphans_add(struct orphans *orphans, const char *source, struct file_bookmark bookmark) {
    struct orphan **first =
        table_get(&orphans->by_source, source, strlen(source), sizeof(void *), NULL);
    struct orphan *orphan = must_alloc(sizeof *orphan);
    *orphan = (struct orphan){.bookmark = bookmark, .next = *first};
    *first = orphan;
}

static void drop(struct orphan **link) {
    struct orphan *orphan = *link;
    *link = orphan->next;
    free(orphan);
}

static bool claim_from(struct orphans *orphans, const char *source, struct tail *tail) {
    struct orphan **first = table_find(&orphans->by_source, source, strlen(source)), **link = first;
    if (!first || !(text_equal(tail->path, source) || is_rotation_of(tail->path, source)))
        return false;
    while (*link && !file_fits_bookmark(tail->path, &(*link)->bookmark))
        link = &(*link)->next;
    if (!*link)
        return false;
    tail->bookmark = (*link)->bookmark;
    free(tail->source);
    tail->source = must_strdup(source);
    drop(link);
    if (!*first)
        table_remove(&orphans->by_source, (void *)first);
    return true;
}

/* Asks for each name that the file may have had, since a folder may hold thousands of bookmarks:
 * what stands before a number, alone or with an ending from after it. */
bool orphans_claim(struct orphans *orphans, struct tail *tail) {
    const char *path = tail->path;
    struct arena arena = {0};
    bool found = claim_from(orphans, path, tail);
    for (const char *at = path_base(path);
         !found && orphans->by_source.count && (at = strpbrk(at, "._-")); at++) {
        if (!is_digit(at[1]))
            continue;
        int stem = (int)(at - path);
        found = claim_from(orphans, arena_text(&arena, path, (size_t)stem), tail);
        for (const char *dot = at; !found && (dot = strchr(dot + 1, '.'));)
            found = claim_from(
                orphans,
                arena_printf(&arena, "%.*s%.*s", stem, path, (int)strcspn(dot + 1, ".") + 1, dot),
                tail);
    }
    arena_free(&arena);
    return found;
}

void orphans_age(struct orphans *orphans, nanos now) {
    TABLE_EACH(orphan_list, first, &orphans->by_source) {
        for (struct orphan **link = first; *link;) {
            (*link)->expires = (*link)->expires ?: now + BOOKMARK_WAIT;
            if (now > (*link)->expires)
                drop(link);
            else
                link = &(*link)->next;
        }
        if (!*first)
            table_remove(&orphans->by_source, (void *)first);
    }
}

nanos orphans_earliest_change(const struct orphans *orphans) {
    nanos earliest = TIME_NEVER;
    TABLE_EACH(orphan_list, first, &orphans->by_source)
        for (const struct orphan *orphan = *first; orphan; orphan = orphan->next)
            earliest = MIN(earliest, orphan->bookmark.modified);
    return earliest;
}

void orphans_save(const struct orphans *orphans, struct buffer *out) {
    TABLE_EACH(orphan_list, first, &orphans->by_source)
        for (const struct orphan *orphan = *first; orphan; orphan = orphan->next) {
            buffer_pack_text(out, table_key((void *)first));
            file_bookmark_pack(&orphan->bookmark, out);
        }
}

void orphans_free(struct orphans *orphans) {
    TABLE_EACH(orphan_list, first, &orphans->by_source)
        while (*first)
            drop(first);
    table_free(&orphans->by_source);
}
