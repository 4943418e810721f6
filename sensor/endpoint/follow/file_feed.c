#include "sensor/endpoint/follow/file_feed.h"

#include <errno.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/endpoint/follow/listing.h"

enum { MAX_OPEN_FILES = 256, SCAN_TIME_SHARE = 50 };

#define SCAN_EVERY (200 * MILLISECOND)
#define CLOSE_AFTER (30 * SECOND) /* a writer has reopened its rotated log by then */
#define COMPRESSOR_WAIT (2 * SECOND)
#define MAX_SCAN_PAUSE (2 * SECOND)

struct file_identity {
    uint64_t device, inode;
};

static void remove_tail(struct file_feed *feed, struct tail *tail, bool for_good) {
    tail_close(tail, feed->output, for_good);
    free(tail->path);
    free(tail->source);
    table_remove(&feed->tails, tail);
}

static struct file_identity identity_of(const struct stat *status) {
    return (struct file_identity){status->st_dev, status->st_ino};
}

static struct tail *find_tail(const struct file_feed *feed, const struct stat *status) {
    struct file_identity identity = identity_of(status);
    return table_find(&feed->tails, &identity, sizeof identity);
}

static bool is_rotation(const struct file_feed *feed, const struct tail *tail) {
    return !feed->is_folder && !text_equal(tail->path, feed->path);
}

/* A rotation may be compressed while we still hold the original, open or read to its end. */
static bool is_copy_of_known(const struct file_feed *feed, const struct tail *copy) {
    TABLE_EACH(struct tail, tail, &feed->tails) {
        if (tail != copy && !tail->awaits_compressor && (tail->reader || tail->finished) &&
            file_fits_bookmark(copy->path, &tail->bookmark))
            return true;
    }
    return false;
}

/* Finds out how much of a file that is new to us was read before, under this name or another. */
static void find_place(struct file_feed *feed, struct tail *tail, const struct stat *status) {
    bool compressed = file_is_compressed(tail->path);
    tail->awaits_compressor =
        compressed && llabs(clock_wall() - modified_at(status)) < COMPRESSOR_WAIT;
    if (!tail->awaits_compressor) {
        bool known = orphans_claim(&feed->orphans, tail);
        tail->finished =
            compressed && (known ? tail_was_expanded(tail)
                                 : is_rotation(feed, tail) && is_copy_of_known(feed, tail));
        /* What followed the position was never emitted, so it has to be read again. */
        tail->reopen = compressed || tail->bookmark.position.offset != tail->bookmark.read_to;
    }
    tail->bookmark.modified = modified_at(status);
}

static void note_file(struct file_feed *feed, const struct listed_file *file, nanos now) {
    struct tail *tail = find_tail(feed, &file->status);
    uint64_t size = (uint64_t)file->status.st_size;
    if (tail && tail->finished && tail->size != size) {
        orphans_add(&feed->orphans, tail->source, tail->bookmark);
        remove_tail(feed, tail, false);
    }
    struct file_identity identity = identity_of(&file->status);
    bool added;
    tail = table_get(&feed->tails, &identity, sizeof identity, sizeof *tail, &added);
    if (added) {
        tail->source = must_strdup(feed->is_folder ? file->path : feed->path);
        tail->heard_at = now;
    }
    if (!text_equal(tail->path, file->path)) {
        free(tail->path);
        tail->path = must_strdup(file->path);
    }
    tail->size = size;
    tail->seen_in_scan = feed->scans;
    if (added || tail->awaits_compressor)
        find_place(feed, tail, &file->status);
    tail->reopen |= !tail->reader && tail->bookmark.modified != modified_at(&file->status);
}

/* Whatever was rotated away unread has been modified since this. TIME_NEVER when nothing was. */
static nanos rotated_since(const struct file_feed *feed, bool replaced) {
    nanos since = orphans_earliest_change(&feed->orphans);
    TABLE_EACH(struct tail, tail, &feed->tails) {
        if (is_rotation(feed, tail) ? !tail->reader && tail_has_unread(tail) : replaced)
            since = MIN(since, tail->bookmark.modified);
    }
    return since;
}

static bool list_files(struct file_feed *feed, struct listing *listing) {
    struct stat status;
    bool exists = stat(feed->path, &status) == 0;
    int cause = errno;
    if (exists)
        feed->is_folder = S_ISDIR(status.st_mode);
    if (feed->is_folder)
        return listing_add_folder(listing, feed->path);
    nanos since = rotated_since(feed, !exists || !find_tail(feed, &status));
    if (since != TIME_NEVER)
        listing_add_rotations(listing, feed->path, since);
    if (exists)
        listing_add(listing, feed->path, &status);
    errno = cause;
    return exists;
}

static void note_unseen(struct file_feed *feed, struct tail *tail) {
    bool just_gone = tail->seen_in_scan == feed->scans - 1;
    if (just_gone && (feed->is_folder || (!tail->reader && tail_has_unread(tail))))
        orphans_add(&feed->orphans, tail->source, tail->bookmark);
    if (!tail->reader)
        remove_tail(feed, tail, false);
    else
        *tail->path = '\0';
}

static void set_problem(struct file_feed *feed, const struct error *problem, nanos now) {
    if (!text_equal(feed->problem.text, problem->text) && now - feed->problem_at > SECOND)
        log_line("%s", problem->text);
    feed->problem = *problem;
    feed->problem_at = now;
}

static void scan(struct file_feed *feed, nanos now) {
    struct listing listing = {0};
    struct error problem = {0};
    feed->scans++;
    bool listed = list_files(feed, &listing);
    int cause = errno;
    feed->next_scan =
        now + MIN(MAX(SCAN_EVERY, (clock_steady() - now) * SCAN_TIME_SHARE), MAX_SCAN_PAUSE);
    if (!listed)
        error_set(&problem, "%s: %s; waiting for it", feed->path, strerror(cause));
    else
        orphans_age(&feed->orphans, now);
    if (listing.overflowed)
        error_set(&problem, "%s: has more than %d files, so some are not read; remove old ones",
                  feed->path, MAX_FEED_FILES);
    if (*problem.text)
        set_problem(feed, &problem, now);
    else if (feed->problem_at < feed->last_scan)
        *feed->problem.text = '\0';
    for (size_t i = 0; i < listing.count; i++)
        note_file(feed, &listing.files[i], now);
    TABLE_EACH(struct tail, tail, &feed->tails) {
        if (tail->seen_in_scan != feed->scans)
            note_unseen(feed, tail);
    }
    arena_free(&listing.arena);
    feed->last_scan = now;
}

static size_t count_open(const struct file_feed *feed) {
    size_t count = 0;
    TABLE_EACH(struct tail, tail, &feed->tails) {
        count += tail->reader != NULL;
    }
    return count;
}

static void rest(struct file_feed *feed, struct tail *tail, nanos now, bool crowded) {
    nanos quiet = now - tail->heard_at;
    bool gone = tail->seen_in_scan != feed->scans;
    if (gone && (quiet > CLOSE_AFTER || crowded))
        remove_tail(feed, tail, true);
    else if (feed->is_folder && (quiet > CLOSE_AFTER || crowded))
        tail_close(tail, feed->output, false);
    else if (quiet >= IDLE_AFTER)
        tail_idle(tail);
}

static bool read_tail(struct file_feed *feed, struct tail *tail, nanos now, bool crowded) {
    struct error error;
    switch (tail_read(tail, feed->output, &error)) {
    case TAIL_DATA:
        tail->heard_at = now;
        if (feed->is_folder) /* they take turns, while a rotated file precedes its successor */
            table_touch(&feed->tails, tail);
        return true;
    case TAIL_IDLE:
        rest(feed, tail, now, crowded);
        return false;
    case TAIL_REWRITTEN:
        tail_close(tail, feed->output, false);
        orphans_add(&feed->orphans, tail->source, tail->bookmark);
        remove_tail(feed, tail, false);
        feed->next_scan = 0;
        return false;
    default:
        tail_close(tail, feed->output, false);
        tail->failed_in_scan = feed->scans;
        set_problem(feed, &error, now);
        return false;
    }
}

bool file_feed_read(struct file_feed *feed, nanos now) {
    if (now >= feed->next_scan)
        scan(feed, now);
    bool crowded = count_open(feed) >= MAX_OPEN_FILES;
    size_t may_open = crowded ? 0 : MAX_OPEN_FILES / 8;
    TABLE_EACH(struct tail, tail, &feed->tails) {
        if (!tail->reader) {
            bool wanted = !feed->is_folder || tail->reopen || tail_has_unread(tail);
            if (!wanted || !may_open || tail->finished || tail->awaits_compressor ||
                tail->failed_in_scan == feed->scans)
                continue;
            may_open--;
            tail->reopen = false;
        }
        if (read_tail(feed, tail, now, crowded))
            return true;
    }
    return false;
}

void file_feed_each_reader(const struct file_feed *feed, reader_fn *visit, void *context) {
    TABLE_EACH(struct tail, tail, &feed->tails) {
        if (tail->reader)
            visit(context, tail->reader);
    }
}

uint64_t file_feed_behind(const struct file_feed *feed) {
    uint64_t behind = 0;
    TABLE_EACH(struct tail, tail, &feed->tails) {
        uint64_t done = tail->compressed ? input_position(tail->compressed)
                                         : tail->bookmark.start + tail->bookmark.read_to;
        if (!tail->finished && tail->size > done)
            behind += tail->size - done;
    }
    return behind;
}

void file_feed_save(const struct file_feed *feed, struct buffer *out) {
    orphans_save(&feed->orphans, out);
    TABLE_EACH(struct tail, tail, &feed->tails) {
        buffer_pack_text(out, tail->source);
        file_bookmark_pack(&tail->bookmark, out);
    }
}

void file_feed_restore(struct file_feed *feed, struct cursor saved) {
    while (saved.left) {
        const char *source = cursor_unpack_text(&saved);
        struct file_bookmark bookmark = file_bookmark_unpack(&saved);
        if (source && !saved.overrun)
            orphans_add(&feed->orphans, source, bookmark);
    }
}

void file_feed_close(struct file_feed *feed) {
    TABLE_EACH(struct tail, tail, &feed->tails) {
        tail_close(tail, feed->output, false);
    }
}

void file_feed_free(struct file_feed *feed) {
    TABLE_EACH(struct tail, tail, &feed->tails) {
        remove_tail(feed, tail, false);
    }
    table_free(&feed->tails);
    orphans_free(&feed->orphans);
}
