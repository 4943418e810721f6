#include "sensor/live/follower.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/input/input.h"
#include "sensor/live/file_feed.h"
#include "sensor/live/stream_feed.h"

struct feed {
    const char *path;
    struct tail_output output;
    bool is_stream;
    struct file_feed files;
    struct stream_feed stream;
    nanos heard_at;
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
    arena_free(&feed->arena);
    free(feed);
}

static void feed_configure(struct feed *feed, const struct feed_config *config) {
    struct tail_output *output = &feed->output;
    if (text_equal(output->host, config->host) && text_equal(output->format, config->format))
        return;
    file_feed_close(&feed->files); /* so that the next readers have the new settings */
    output->host = arena_strdup(&feed->arena, config->host);
    output->format = arena_strdup(&feed->arena, config->format);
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
    struct buffer marks = {0};
    for (size_t i = 0; i < follower->count; i++) {
        buffer_truncate(&marks, 0);
        file_feed_save(&follower->feeds[i]->files, &marks);
        if (!marks.size)
            continue;
        buffer_pack_text(out, follower->feeds[i]->path);
        buffer_pack_number(out, marks.size);
        buffer_add(out, marks.data, marks.size);
    }
    buffer_free(&marks);
}

void follower_restore(struct follower *follower, struct cursor saved) {
    while (saved.left) {
        const char *path = cursor_unpack_text(&saved);
        size_t size = cursor_unpack_number(&saved);
        struct cursor marks = cursor_take(&saved, size);
        struct feed **feed = find(follower->feeds, follower->count, path);
        if (feed)
            file_feed_restore(&(*feed)->files, marks);
    }
}

size_t follower_count(const struct follower *follower) {
    return follower->count;
}

struct feed_stats follower_stats(const struct follower *follower, size_t index) {
    const struct feed *feed = follower->feeds[index];
    const char *problem = feed->is_stream ? feed->stream.problem.text : feed->files.problem.text;
    struct feed_stats stats = {.source = feed->path,
                               .counts = feed->output.tally.counts,
                               .heard_at = feed->heard_at,
                               .behind = file_feed_behind(&feed->files),
                               .problem = *problem ? problem : NULL};
    feed_counts_add(&stats.counts, file_feed_counts(&feed->files));
    if (feed->stream.reader)
        feed_counts_add(&stats.counts, feed_reader_counts(feed->stream.reader));
    if (!stats.problem && stats.counts.records == stats.counts.unreadable)
        stats.problem =
            feed->is_stream ? reader_doubt(feed->stream.reader) : file_feed_doubt(&feed->files);
    return stats;
}

void follower_describe(const struct follower *follower, json_t *inputs) {
    for (size_t i = 0; i < follower->count; i++) {
        const struct feed *feed = follower->feeds[i];
        json_array_append_new(inputs, feed_tally_describe(&feed->output.tally, feed->path,
                                                          follower_stats(follower, i).problem));
    }
}
