/* The file and stdout sinks. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "sensor/output/format/format.h"
#include "sensor/output/sinks/transport.h"

enum { STOP_CHECK_MS = 200 };

struct file {
    char *path; /* NULL for stdout */
    int descriptor;
    enum format format;
    bool mid_line; /* the last write was cut short */
};

static void *open_any(const struct transport_setup *setup, const char *path) {
    struct file *file = arena_alloc(setup->arena, sizeof *file);
    *file = (struct file){arena_strdup(setup->arena, path), path ? -1 : STDOUT_FILENO,
                          setup->format, false};
    return file;
}

static void *stdout_open(const struct transport_setup *setup, struct error *error) {
    (void)error;
    return open_any(setup, NULL);
}

static void *file_open(const struct transport_setup *setup, struct error *error) {
    (void)error;
    return open_any(setup, sink_setting(setup->sink, "path"));
}

static bool ends_mid_line(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return false;
    char last = '\n';
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool cut = pread(file, &last, 1, status.st_size - 1) == 1 && last != '\n';
    close(file);
    return cut;
}

/* Opens the path anew once it names another file, so rotation needs no signal. */
static bool follow_path(struct file *file) {
    struct stat named, held;
    if (file->descriptor >= 0) {
        if (stat(file->path, &named) == 0 && fstat(file->descriptor, &held) == 0 &&
            named.st_dev == held.st_dev && named.st_ino == held.st_ino)
            return true;
        close(file->descriptor);
    }
    file->mid_line = ends_mid_line(file->path);
    file->descriptor =
        open(file->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0640);
    return file->descriptor >= 0;
}

/* Takes back the start of a line that did not fit, where the file allows it. */
static bool unwrite(const struct file *file, size_t size) {
    struct stat status;
    off_t end = lseek(file->descriptor, 0, SEEK_CUR);
    return file->path && fstat(file->descriptor, &status) == 0 && status.st_size == end &&
           ftruncate(file->descriptor, end - (off_t)size) == 0;
}

static bool write_line(struct file *file, const struct buffer *line, const atomic_bool *stop) {
    size_t done = 0;
    while (done < line->size) {
        ssize_t written = write(file->descriptor, line->data + done, line->size - done);
        if (written > 0) {
            done += (size_t)written;
        } else if ((errno == EAGAIN || errno == EINTR) && !*stop) {
            poll(&(struct pollfd){.fd = file->descriptor, .events = POLLOUT}, 1, STOP_CHECK_MS);
        } else {
            int cause = errno;
            if (done && !unwrite(file, done))
                file->mid_line = true;
            errno = cause;
            return false;
        }
    }
    file->mid_line = false;
    return true;
}

static enum send_outcome fail(const struct file *file, struct attempt *attempt, int cause) {
    error_set(&attempt->error, "cannot write %s: %s", file->path ? file->path : "to stdout",
              strerror(cause));
    bool lasting = cause == EACCES || cause == ENOENT || cause == EISDIR || cause == ENOTDIR ||
                   cause == EROFS || (cause == EPIPE && !file->path);
    return lasting ? OUTCOME_REFUSED : OUTCOME_RETRY;
}

static enum send_outcome file_send(void *state, struct attempt *attempt) {
    struct file *file = state;
    if (file->path && !follow_path(file))
        return fail(file, attempt, errno);
    struct buffer line = {0};
    size_t count = 0;
    int cause = 0;
    while (count < attempt->count && !cause) {
        buffer_truncate(&line, 0);
        if (file->mid_line)
            buffer_add_char(&line, '\n');
        format_record(file->format, attempt->deliveries[count]->record, &line);
        buffer_add_char(&line, '\n');
        if (write_line(file, &line, attempt->stop))
            count++;
        else
            cause = errno;
    }
    buffer_free(&line);
    /* The spool's copy is about to go. Pipes and devices cannot be synced. */
    if (file->path && count && fdatasync(file->descriptor) != 0 && errno != EINVAL &&
        errno != EROFS)
        return fail(file, attempt, errno);
    attempt_sent(attempt, count);
    return cause ? fail(file, attempt, cause) : OUTCOME_PROGRESS;
}

static bool file_probe(void *state, struct error *error) {
    const struct file *file = state;
    struct stat status;
    if (!file->path)
        return true;
    if (stat(file->path, &status) == 0 && S_ISDIR(status.st_mode))
        return error_set(error, "%s is a folder; name a file", file->path);
    char *copy = must_strdup(file->path);
    bool writable =
        access(file->path, W_OK) == 0 || (errno == ENOENT && access(dirname(copy), W_OK) == 0);
    if (!writable)
        error_set(error, "cannot write %s: %s", file->path, strerror(errno));
    free(copy);
    return writable;
}

static void file_close(void *state) {
    struct file *file = state;
    if (file->path && file->descriptor >= 0)
        close(file->descriptor);
}

const struct transport_type transport_stdout = {
    .name = "stdout",
    .format = FORMAT_JSON,
    .batch = 100,
    .open = stdout_open,
    .send = file_send,
    .probe = file_probe,
    .close = file_close,
};

const struct transport_type transport_file = {
    .name = "file",
    .keys = {"path"},
    .required = "path",
    .example = "/var/log/agenttap/alerts.jsonl",
    .format = FORMAT_JSON,
    .batch = 500,
    .open = file_open,
    .send = file_send,
    .probe = file_probe,
    .close = file_close,
};
