#include "sensor/endpoint/feeds/file.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"

enum { CHUNK_SIZE = 128 << 10 };

/* A named file gets every chance, unless it is plainly no text. */
static bool is_worth_reading(const struct input_file *file, const struct feed_reader *reader) {
    return !feed_reader_hopeless(reader) || !(file->from_folder || feed_reader_binary(reader));
}

static bool read_chunks(const struct input_file *file, const struct feed_file_hooks *hooks,
                        struct feed_reader *reader, struct error *error) {
    struct input *input = file->open ? file->open : input_open(file->path, error);
    if (!input)
        return false;
    char *chunk = must_realloc(NULL, CHUNK_SIZE);
    ssize_t size;
    while ((size = input_read(input, chunk, CHUNK_SIZE, error)) > 0) {
        feed_reader_add(reader, chunk, (size_t)size);
        if ((hooks->go_on && !hooks->go_on(hooks->context, input_position(input))) ||
            !is_worth_reading(file, reader))
            break;
    }
    if (size <= 0)
        feed_reader_end(reader);
    free(chunk);
    input_close(input);
    return size >= 0;
}

bool feed_file_read(const struct input_file *file, const struct feed_file_hooks *hooks,
                    json_t *inputs) {
    struct feed_source source = {.source = file->path,
                                 .host = file->host,
                                 .force_host = file->force_host,
                                 .site = file->site,
                                 .format = file->format,
                                 .numbered = true,
                                 .maybe_no_feed = true};
    struct feed_reader *reader = feed_reader_new(&source, hooks->emit, hooks->context);
    struct error error;
    bool whole = read_chunks(file, hooks, reader, &error);
    bool is_feed = !feed_reader_doubt(reader);
    json_t *input = feed_reader_describe(reader);
    if (!whole) {
        record_set(input, "error", json_text(error.text));
        log_line("%s: %s", file->path, error.text);
    } else if (is_feed && feed_reader_counts(reader).unreadable) {
        whole = false;
    } else if (!is_feed || feed_counts_useless(feed_reader_counts(reader))) {
        whole = is_feed || file->from_folder;
        log_line("%s: %s%s", file->path, file->from_folder ? "skipped: " : "",
                 record_text(input, "error"));
        record_set(input, "skipped", json_boolean(file->from_folder));
    }
    json_array_append_new(inputs, input);
    feed_reader_free(reader);
    return whole;
}

static bool is_at_or_under(const char *path, const char *top) {
    if (!text_starts(path, top))
        return false;
    char next = path[strlen(top)];
    return !next || next == '/' || text_ends(top, "/");
}

/* Of nested entries the innermost counts. With `named`, only those that give a host do. */
static const struct feed_config *entry_for(const char *path, const struct config *config,
                                           bool named) {
    const struct feed_config *best = NULL;
    for (size_t i = 0; i < config->feed_count; i++) {
        const struct feed_config *feed = &config->feeds[i];
        if ((!named || feed->host) && is_at_or_under(path, feed->path) &&
            (!best || strlen(feed->path) >= strlen(best->path)))
            best = feed;
    }
    return best;
}

void feed_files_configure(struct input_files *files, const struct config *config) {
    for (size_t i = 0; i < files->count; i++) {
        struct input_file *file = &files->items[i];
        const struct feed_config *feed = entry_for(file->path, config, false);
        const struct feed_config *named = entry_for(file->path, config, true);
        if (!feed)
            continue;
        file->host = file->host ?: named ? named->host : NULL;
        file->format = feed->format;
        file->site = feed->site;
        file->force_host = feed->force_host;
    }
}
