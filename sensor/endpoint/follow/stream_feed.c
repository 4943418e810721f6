#include "sensor/endpoint/follow/stream_feed.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <poll.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "parsers/base/text.h"

enum { CHUNK_SIZE = 64 * 1024 };

static void end_reader(struct stream_feed *feed) {
    if (feed->reader)
        feed_reader_end(feed->reader);
    feed_tally_retire(&feed->output->tally, feed->reader);
    feed->reader = NULL;
}

void stream_feed_close(struct stream_feed *feed) {
    end_reader(feed);
    if (!feed->ended && feed->file >= 0)
        close(feed->file);
    feed->ended = true;
}

static void fail(struct stream_feed *feed, const char *cause) {
    error_set(&feed->problem, "%s: %s", feed->path, cause);
    log_line("%s", feed->problem.text);
    stream_feed_close(feed);
}

static bool is_named_pipe(int file) {
    struct stat status;
    struct statfs system;
    return fstat(file, &status) == 0 && S_ISFIFO(status.st_mode) && fstatfs(file, &system) == 0 &&
           system.f_type != PIPEFS_MAGIC;
}

void stream_feed_open(struct stream_feed *feed, const char *path, struct tail_output *output) {
    bool is_stdin = text_equal(path, "-");
    *feed = (struct stream_feed){.path = path, .output = output};
    feed->file = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                          : open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC | O_NOCTTY);
    if (feed->file < 0)
        fail(feed, strerror(errno));
    else
        feed->named = !is_stdin && is_named_pipe(feed->file);
}

static void take(struct stream_feed *feed, struct cursor bytes) {
    if (!feed->reader && bytes_are_compressed(bytes)) {
        fail(feed, "a stream cannot be followed while compressed; pipe it through zcat or zstdcat");
        return;
    }
    if (!feed->reader)
        feed->reader = tail_output_new_reader(feed->output, feed->path);
    feed_reader_add(feed->reader, bytes.at, bytes.left);
}

bool stream_feed_read(struct stream_feed *feed, nanos now) {
    if (feed->ended)
        return false;
    /* Asked first, since making stdin non-blocking would change it for our parent too. */
    struct pollfd ready = {.fd = feed->file, .events = POLLIN};
    if (poll(&ready, 1, 0) <= 0) {
        feed->no_writer = false;
        if (feed->reader && now - feed->heard_at >= IDLE_AFTER)
            feed_reader_idle(feed->reader);
        return false;
    }
    uint8_t chunk[CHUNK_SIZE];
    ssize_t got = read(feed->file, chunk, sizeof chunk);
    feed->no_writer = got == 0;
    if (got > 0) {
        feed->heard_at = now;
        take(feed, cursor_of(chunk, (size_t)got));
    } else if (got == 0 && feed->named) {
        end_reader(feed);
    } else if (got == 0) {
        stream_feed_close(feed);
    } else if (errno != EAGAIN && errno != EINTR) {
        fail(feed, strerror(errno));
    }
    return got > 0;
}
