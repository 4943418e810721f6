#include "sensor/feeds/sorted.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/feeds/file.h"
#include "sensor/feeds/packed.h"
#include "sensor/feeds/parents_first.h"
#include "sensor/feeds/sorter.h"

/* Of the processes that share one time and are put in order together. */
enum { MAX_BATCH = 16384, MAX_BATCH_BYTES = 16 << 20 };
enum { DEFAULT_MEMORY = 64 << 20 };

struct sorted_feeds {
    struct sorter *sorter;
    json_t *inputs;
    bool incomplete, damaged;
    uint64_t count;

    struct arena arena; /* of the events in hand */
    struct event *batch;
    size_t batch_capacity;
    const struct event **ordered;
    size_t ordered_count, given;
};

struct loading {
    struct sorted_feeds *feeds;
    const struct sort_options *options;
    const struct input_file *file;
    uint64_t bytes_before, bytes_now;
    struct buffer packed;
};

static void add_event(void *context, const struct event *event) {
    struct loading *loading = context;
    struct event lasting = *event;
    lasting.source = loading->file->path;
    buffer_truncate(&loading->packed, 0);
    event_pack(&lasting, &loading->packed);
    sorter_add(loading->feeds->sorter, (struct sort_key){event->time, event->kind},
               cursor_of(loading->packed.data, loading->packed.size));
    loading->feeds->count++;
}

static bool go_on(void *context, uint64_t bytes) {
    struct loading *loading = context;
    loading->bytes_now = loading->bytes_before + bytes;
    if (loading->options->progress)
        loading->options->progress(loading->options->context, loading->bytes_now);
    return !sorter_failed(loading->feeds->sorter, NULL);
}

static const char *temp_folder(const struct sort_options *options) {
    const char *folder = options->temp_dir ? options->temp_dir : getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

struct sorted_feeds *sorted_feeds_open(const struct input_files *files,
                                       const struct sort_options *options, struct error *error) {
    struct sorted_feeds *feeds = must_alloc(sizeof *feeds);
    feeds->sorter =
        sorter_new(temp_folder(options), options->memory ? options->memory : DEFAULT_MEMORY);
    feeds->inputs = json_array();
    struct loading loading = {.feeds = feeds, .options = options};
    const struct feed_file_hooks hooks = {add_event, go_on, &loading};
    for (size_t i = 0; i < files->count && !sorter_failed(feeds->sorter, NULL); i++) {
        loading.file = &files->items[i];
        loading.bytes_before = loading.bytes_now;
        if (!loading.file->capture && !feed_file_read(loading.file, &hooks, feeds->inputs))
            feeds->incomplete = true;
    }
    buffer_free(&loading.packed);
    sorter_finish(feeds->sorter);
    if (!sorter_failed(feeds->sorter, error))
        return feeds;
    sorted_feeds_close(feeds);
    return NULL;
}

static bool batch_goes_on(const struct sorted_feeds *feeds, struct sort_key key) {
    struct sort_key next;
    return (key.rank == EVENT_PROCESS_START || key.rank == EVENT_PROCESS_RUNNING) &&
           sorter_peek(feeds->sorter, &next) && next.time == key.time && next.rank == key.rank;
}

static void load_batch(struct sorted_feeds *feeds, struct sort_key key) {
    size_t count = 0, bytes = 0;
    arena_reset(&feeds->arena);
    for (bool more = true; more && !feeds->damaged; count++) {
        struct cursor item = sorter_take(feeds->sorter);
        bytes += item.left;
        more = count + 1 < MAX_BATCH && bytes < MAX_BATCH_BYTES && batch_goes_on(feeds, key);
        if (more)
            item.at = arena_copy(&feeds->arena, item.at, item.left);
        if (count == feeds->batch_capacity) {
            feeds->batch_capacity = 2 * count + 1;
            feeds->batch = must_realloc(feeds->batch, feeds->batch_capacity * sizeof *feeds->batch);
        }
        feeds->damaged = !event_unpack(item, &feeds->arena, &feeds->batch[count]);
    }
    feeds->ordered = count > 1 ? parents_first(feeds->batch, count, &feeds->arena) : NULL;
    feeds->ordered_count = count;
    feeds->given = 0;
}

const struct event *sorted_feeds_next(struct sorted_feeds *feeds) {
    if (feeds->given == feeds->ordered_count) {
        struct sort_key key;
        if (!sorter_peek(feeds->sorter, &key))
            return NULL;
        load_batch(feeds, key);
    }
    if (feeds->damaged)
        return NULL;
    size_t place = feeds->given++;
    return feeds->ordered ? feeds->ordered[place] : feeds->batch;
}

bool sorted_feeds_failed(const struct sorted_feeds *feeds, struct error *error) {
    if (sorter_failed(feeds->sorter, error))
        return true;
    if (feeds->damaged)
        error_set(error, "a temporary file was changed while the hunt ran");
    return feeds->damaged;
}

uint64_t sorted_feeds_count(const struct sorted_feeds *feeds) {
    return feeds->count;
}

void sorted_feeds_describe_inputs(const struct sorted_feeds *feeds, json_t *inputs) {
    json_array_extend(inputs, feeds->inputs);
}

bool sorted_feeds_incomplete(const struct sorted_feeds *feeds) {
    return feeds->incomplete;
}

void sorted_feeds_close(struct sorted_feeds *feeds) {
    if (!feeds)
        return;
    sorter_free(feeds->sorter);
    json_decref(feeds->inputs);
    arena_free(&feeds->arena);
    free(feeds->batch);
    free(feeds);
}
