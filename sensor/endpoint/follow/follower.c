#include "sensor/endpoint/follow/follower.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/base/input/input.h"
#include "sensor/endpoint/follow/file_feed.h"
#include "sensor/endpoint/follow/stream_feed.h"
#include "sensor/policy/formats/formats.h"

/* So many records without a useful one make a feed doubtful. After a restart it takes more, since
 * the useful ones may have been read before it. */
enum { PATIENCE = 20, PATIENCE_AFTER_RESTART = 1000 };

struct feed {
    const char *path;
    struct tail_output output;
    bool is_stream;
    struct file_feed files;
    struct stream_feed stream;
    struct feed_formats *formats; /* that its open readers use */
    nanos heard_at;
    bool restored;
    struct error doubt;  /* empty while there is none */
    uint64_t doubted_at; /* the count of records when that was judged */
    struct arena arena;
};

struct follower {
    struct feed **feeds;
    size_t count, turn;
    event_fn *emit;
    void *context;
};

struct follower *follower_new(event_fn *emit, void *context) {
    struct follower *follower = must_alloc(sizeof *follower);
    *follower = (struct follower){.emit = emit, .context = context};
    return follower;
}

static struct feed *feed_new(const struct follower *follower, const char *path) {
    struct feed *feed = must_alloc(sizeof *feed);
    feed->path = arena_strdup(&feed->arena, path);
    feed->output = (struct tail_output){.emit = follower->emit, .context = follower->context};
    feed->files = (struct file_feed){.path = feed->path, .output = &feed->output};
    feed->heard_at = clock_steady();
    return feed;
}

static void feed_close(struct feed *feed) {
    if (feed->is_stream)
        stream_feed_close(&feed->stream);
    else
        file_feed_close(&feed->files);
}

static void feed_free(struct feed *feed) {
    if (!feed)
        return;
    feed_close(feed);
    file_feed_free(&feed->files);
    feed_tally_free(&feed->output.tally);
    feed_formats_drop(feed->formats);
    arena_free(&feed->arena);
    free(feed);
}

static void feed_configure(struct feed *feed, const struct feed_config *config) {
    struct feed_source *settings = &feed->output.settings;
    struct feed_formats *old_formats = feed->formats;
    feed->formats = feed_formats_in_use();
    bool same =
        text_equal(settings->host, config->host) && text_equal(settings->format, config->format) &&
        text_equal(settings->site, config->site) && settings->force_host == config->force_host;
    if (!same || !feed_formats_equal(feed->formats, old_formats))
        file_feed_close(&feed->files); /* so that the next readers have the new settings */
    feed_formats_drop(old_formats);
    if (!same)
        *settings = (struct feed_source){.host = arena_strdup(&feed->arena, config->host),
                                         .force_host = config->force_host,
                                         .site = arena_strdup(&feed->arena, config->site),
                                         .format = arena_strdup(&feed->arena, config->format)};
}

static void each_reader(const struct feed *feed, reader_fn *visit, void *context) {
    file_feed_each_reader(&feed->files, visit, context);
    if (feed->stream.reader)
        visit(context, feed->stream.reader);
}

static void add_counts(void *counts, const struct feed_reader *reader) {
    feed_counts_add(counts, feed_reader_counts(reader));
}

static void add_to_tally(void *tally, const struct feed_reader *reader) {
    feed_tally_add(tally, reader);
}

/* Unless there is a problem already: why the whole lines that the reader has had are no feed. */
static void find_problem(void *context, const struct feed_reader *reader) {
    struct feed_stats *stats = context;
    bool has_read = feed_reader_position(reader).offset || feed_reader_binary(reader) ||
                    feed_reader_counts(reader).records;
    if (has_read && !stats->problem)
        stats->problem = feed_reader_doubt(reader);
}

static json_t *feed_describe(const struct feed *feed, const char *problem) {
    struct feed_tally all = {feed->output.tally.counts,
                             json_incref(feed->output.tally.description)};
    each_reader(feed, add_to_tally, &all);
    json_t *input = feed_tally_describe(&all, feed->path, problem);
    feed_tally_free(&all);
    return input;
}

/* Why the feed is of no use or largely unreadable, or NULL. Logs a doubt when it first arises. */
static const char *update_doubt(struct feed *feed, struct feed_counts counts) {
    bool useless =
        !counts.used && counts.records >= (feed->restored ? PATIENCE_AFTER_RESTART : PATIENCE);
    bool lossy =
        counts.unreadable > counts.used / 10 && (!counts.used || counts.unreadable >= PATIENCE);
    bool was_doubted = *feed->doubt.text;
    if (!useless && !lossy) {
        *feed->doubt.text = '\0';
        return NULL;
    }
    if (was_doubted && counts.records < 2 * feed->doubted_at)
        return feed->doubt.text;
    json_t *input = feed_describe(feed, NULL);
    error_set(&feed->doubt, "%s%s", counts.used ? "many of its records cannot be read: " : "",
              record_text(input, "error") ?: "it gives nothing usable");
    json_decref(input);
    feed->doubted_at = counts.records;
    if (!was_doubted)
        log_line("%s: %s", feed->path, feed->doubt.text);
    return feed->doubt.text;
}

static bool feed_read(struct feed *feed, nanos now) {
    /* Asked while nothing is there, since a pipe may be made after we start. */
    if (!feed->is_stream && !feed->files.tails.count && input_is_stream(feed->path)) {
        feed->is_stream = true;
        stream_feed_open(&feed->stream, feed->path, &feed->output);
    }
    bool heard =
        feed->is_stream ? stream_feed_read(&feed->stream, now) : file_feed_read(&feed->files, now);
    if (heard)
        feed->heard_at = now;
    return heard;
}

void follower_free(struct follower *follower) {
    if (!follower)
        return;
    follower_set(follower, NULL, 0);
    free(follower->feeds);
    free(follower);
}

static struct feed **find(struct feed **feeds, size_t count, const char *path) {
    for (size_t i = 0; i < count; i++)
        if (feeds[i] && text_equal(feeds[i]->path, path))
            return &feeds[i];
    return NULL;
}

void follower_set(struct follower *follower, const struct feed_config *feeds, size_t count) {
    struct feed **chosen = must_alloc((count + 1) * sizeof(struct feed *));
    size_t chosen_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (find(chosen, chosen_count, feeds[i].path))
            continue;
        struct feed **known = find(follower->feeds, follower->count, feeds[i].path);
        struct feed *feed = known ? *known : feed_new(follower, feeds[i].path);
        if (known)
            *known = NULL;
        feed_configure(feed, &feeds[i]);
        chosen[chosen_count++] = feed;
    }
    for (size_t i = 0; i < follower->count; i++)
        feed_free(follower->feeds[i]);
    free(follower->feeds);
    follower->feeds = chosen;
    follower->count = chosen_count;
}

bool follower_read(struct follower *follower, const struct read_limit *limit) {
    nanos now = clock_steady();
    for (size_t quiet = 0; quiet < follower->count; now = clock_steady()) {
        if (read_limit_reached(limit, now))
            return true;
        struct feed *feed = follower->feeds[follower->turn++ % follower->count];
        quiet = feed_read(feed, now) ? 0 : quiet + 1;
    }
    return false;
}

void follower_look_again(struct follower *follower) {
    for (size_t i = 0; i < follower->count; i++)
        follower->feeds[i]->files.next_scan = 0;
}

size_t follower_streams(const struct follower *follower, struct pollfd *out, size_t room) {
    size_t count = 0;
    for (size_t i = 0; i < follower->count && count < room; i++) {
        const struct feed *feed = follower->feeds[i];
        if (feed->is_stream && !feed->stream.ended && !feed->stream.no_writer)
            out[count++] = (struct pollfd){.fd = feed->stream.file, .events = POLLIN};
    }
    return count;
}

bool follower_ended(const struct follower *follower) {
    for (size_t i = 0; i < follower->count; i++)
        if (!follower->feeds[i]->stream.ended)
            return false;
    return true;
}

void follower_finish(struct follower *follower) {
    for (size_t i = 0; i < follower->count; i++)
        feed_close(follower->feeds[i]);
}

void follower_save(const struct follower *follower, struct buffer *out) {
    struct buffer bookmarks = {0};
    for (size_t i = 0; i < follower->count; i++) {
        buffer_truncate(&bookmarks, 0);
        file_feed_save(&follower->feeds[i]->files, &bookmarks);
        if (!bookmarks.size)
            continue;
        buffer_pack_text(out, follower->feeds[i]->path);
        buffer_pack_number(out, bookmarks.size);
        buffer_add(out, bookmarks.data, bookmarks.size);
    }
    buffer_free(&bookmarks);
}

void follower_restore(struct follower *follower, struct cursor saved) {
    while (saved.left) {
        const char *path = cursor_unpack_text(&saved);
        size_t size = cursor_unpack_number(&saved);
        struct cursor bookmarks = cursor_take(&saved, size);
        struct feed **feed = find(follower->feeds, follower->count, path);
        if (!feed)
            continue;
        file_feed_restore(&(*feed)->files, bookmarks);
        (*feed)->restored = true;
    }
}

size_t follower_count(const struct follower *follower) {
    return follower->count;
}

struct feed_stats follower_stats(const struct follower *follower, size_t index) {
    struct feed *feed = follower->feeds[index];
    const char *problem = feed->is_stream ? feed->stream.problem.text : feed->files.problem.text;
    struct feed_stats stats = {.source = feed->path,
                               .counts = feed->output.tally.counts,
                               .heard_at = feed->heard_at,
                               .behind = file_feed_behind(&feed->files),
                               .problem = *problem ? problem : NULL};
    each_reader(feed, add_counts, &stats.counts);
    stats.doubt = update_doubt(feed, stats.counts);
    if (stats.counts.records == stats.counts.unreadable)
        each_reader(feed, find_problem, &stats);
    return stats;
}

void follower_describe(const struct follower *follower, json_t *inputs) {
    for (size_t i = 0; i < follower->count; i++)
        json_array_append_new(
            inputs, feed_describe(follower->feeds[i], follower_stats(follower, i).problem));
}
