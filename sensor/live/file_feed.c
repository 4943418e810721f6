#include "sensor/live/file_feed.h"

#include <errno.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/live/listing.h"

enum { MAX_OPEN_FILES = 256, SCAN_TIME_SHARE = 50 };

#define SCAN_EVERY (200 * MILLISECOND)
#define IDLE_AFTER (200 * MILLISECOND) /* the lines of one event come faster than this */
#define CLOSE_AFTER (30 * SECOND)      /* a writer has reopened its rotated log by then */
#define COMPRESSED_SETTLES (2 * SECOND)
#define ORPHAN_LIFE MINUTE

struct orphan {
    char *source;
    struct file_mark mark;
    nanos expires; /* 0 until the first scan that finds the feed */
};

struct file_identity {
    uint64_t device, inode;
};

static void add_orphan(struct file_feed *feed, const char *source, struct file_mark mark) {
    feed->orphans = must_realloc(feed->orphans, (feed->orphan_count + 1) * sizeof *feed->orphans);
    feed->orphans[feed->orphan_count++] = (struct orphan){must_strdup(source), mark, 0};
}

static void remove_orphan(struct file_feed *feed, struct orphan *orphan) {
    free(orphan->source);
    *orphan = feed->orphans[--feed->orphan_count];
}

static void age_orphans(struct file_feed *feed, nanos now) {
    for (size_t i = feed->orphan_count; i-- > 0;) {
        struct orphan *orphan = &feed->orphans[i];
        if (!orphan->expires)
            orphan->expires = now + ORPHAN_LIFE;
        else if (now > orphan->expires)
            remove_orphan(feed, orphan);
    }
}

static struct orphan *find_orphan(const struct file_feed *feed, const char *path) {
    for (size_t i = 0; i < feed->orphan_count; i++) {
        struct orphan *orphan = &feed->orphans[i];
        if ((text_equal(path, orphan->source) || is_rotation_of(path, orphan->source)) &&
            file_fits_mark(path, &orphan->mark))
            return orphan;
    }
    return NULL;
}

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

/* The compressor may still be writing, or we may have the same content open. */
static bool compressed_must_wait(const struct file_feed *feed, const struct listed_file *file) {
    bool is_rotation = !feed->is_folder && !text_equal(file->path, feed->path);
    return llabs(clock_wall() - modified_at(&file->status)) < COMPRESSED_SETTLES ||
           (is_rotation && !feed->orphan_count);
}

static struct tail *add_tail(struct file_feed *feed, const struct listed_file *file, nanos now) {
    struct file_identity identity = identity_of(&file->status);
    struct tail *tail = table_get(&feed->tails, &identity, sizeof identity, sizeof *tail, NULL);
    struct orphan *orphan = find_orphan(feed, file->path);
    const char *source = feed->is_folder ? file->path : feed->path;
    tail->source = must_strdup(orphan ? orphan->source : source);
    tail->heard_at = now;
    if (orphan) {
        tail->mark = orphan->mark;
        remove_orphan(feed, orphan);
    }
    /* What followed the position was never emitted, so it has to be read again. */
    tail->reopen = tail->mark.position.offset != tail->mark.read_to;
    tail->mark.modified = modified_at(&file->status);
    return tail;
}

static void note_file(struct file_feed *feed, const struct listed_file *file, nanos now) {
    struct tail *tail = find_tail(feed, &file->status);
    uint64_t size = (uint64_t)file->status.st_size;
    if (tail && tail->finished && tail->size != size) {
        add_orphan(feed, tail->source, tail->mark);
        remove_tail(feed, tail, false);
        tail = NULL;
    }
    if (!tail) {
        bool compressed = file_is_compressed(file->path);
        if (compressed && compressed_must_wait(feed, file))
            return;
        tail = add_tail(feed, file, now);
        tail->reopen |= compressed;
    }
    if (!text_equal(tail->path, file->path)) {
        free(tail->path);
        tail->path = must_strdup(file->path);
    }
    tail->reopen |= !tail->reader && tail->mark.modified != modified_at(&file->status);
    tail->size = size;
    tail->seen_in_scan = feed->scans;
}

/* Whatever was rotated away unread has been modified since this. TIME_NEVER when nothing was. */
static nanos rotated_since(const struct file_feed *feed, bool replaced) {
    nanos since = TIME_NEVER;
    for (size_t i = 0; i < feed->orphan_count; i++)
        since = MIN(since, feed->orphans[i].mark.modified);
    TABLE_EACH(struct tail, tail, &feed->tails) {
        if (replaced && text_equal(tail->path, feed->path))
            since = MIN(since, tail->mark.modified);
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
        add_orphan(feed, tail->source, tail->mark);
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
    if (!list_files(feed, &listing))
        error_set(&problem, "%s: %s; waiting for it", feed->path, strerror(errno));
    else
        age_orphans(feed, now);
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
    feed->next_scan = now + MAX(SCAN_EVERY, (clock_steady() - now) * SCAN_TIME_SHARE);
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
        add_orphan(feed, tail->source, tail->mark);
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
            if (!wanted || !may_open || tail->finished || tail->failed_in_scan == feed->scans)
                continue;
            may_open--;
            tail->reopen = false;
        }
        if (read_tail(feed, tail, now, crowded))
            return true;
    }
    return false;
}

struct feed_counts file_feed_counts(const struct file_feed *feed) {
    struct feed_counts counts = {0};
    TABLE_EACH(struct tail, tail, &feed->tails) {
        if (tail->reader)
            feed_counts_add(&counts, feed_reader_counts(tail->reader));
    }
    return counts;
}

const char *file_feed_doubt(const struct file_feed *feed) {
    TABLE_EACH(struct tail, tail, &feed->tails) {
        if (reader_doubt(tail->reader))
            return reader_doubt(tail->reader);
    }
    return NULL;
}

uint64_t file_feed_behind(const struct file_feed *feed) {
    uint64_t behind = 0;
    TABLE_EACH(struct tail, tail, &feed->tails) {
        uint64_t done = tail->compressed ? input_position(tail->compressed)
                                         : tail->mark.start + tail->mark.read_to;
        if (!tail->finished && tail->size > done)
            behind += tail->size - done;
    }
    return behind;
}

void file_feed_save(const struct file_feed *feed, struct buffer *out) {
    for (size_t i = 0; i < feed->orphan_count; i++) {
        buffer_pack_text(out, feed->orphans[i].source);
        file_mark_pack(&feed->orphans[i].mark, out);
    }
    TABLE_EACH(struct tail, tail, &feed->tails) {
        buffer_pack_text(out, tail->source);
        file_mark_pack(&tail->mark, out);
    }
}

void file_feed_restore(struct file_feed *feed, struct cursor saved) {
    while (saved.left) {
        const char *source = cursor_unpack_text(&saved);
        struct file_mark mark = file_mark_unpack(&saved);
        if (source && !saved.overrun)
            add_orphan(feed, source, mark);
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
    while (feed->orphan_count)
        remove_orphan(feed, feed->orphans);
    free(feed->orphans);
}
