#include "sensor/endpoint/feeds/sorted.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/endpoint/feeds/file.h"
#include "sensor/endpoint/feeds/packed.h"
#include "sensor/endpoint/feeds/parents_first.h"
#include "sensor/endpoint/feeds/sorter.h"

/* Of the processes that share one time and are put in order together. */
enum { MAX_BATCH = 16384, MAX_BATCH_BYTES = 16 << 20 };
enum { DEFAULT_MEMORY = 64 << 20, MAX_PARTS = 8 };

struct sorted_feeds {
    struct sorter *sorters[MAX_PARTS];
    size_t sorter_count;
    json_t *inputs;
    bool incomplete, damaged;
    uint64_t count;

    struct arena arena; /* of the events in hand */
    struct event *batch;
    size_t batch_capacity;
    const struct event **ordered;
    size_t ordered_count, given;
};

/* One thread's stretch of the files, with a sorter of its own. */
struct part {
    struct sorter *sorter;
    const struct input_file *file, *end;
    const struct sort_options *options;
    _Atomic uint64_t *bytes; /* that all parts have read */
    uint64_t file_bytes, count;
    struct buffer packed;
    json_t *inputs;
    bool incomplete, has_thread;
    pthread_t thread;
};

static void add_event(void *context, const struct event *event) {
    struct part *part = context;
    struct event lasting = *event;
    lasting.source = part->file->path;
    buffer_truncate(&part->packed, 0);
    event_pack(&lasting, &part->packed);
    sorter_add(part->sorter, (struct sort_key){event->time, event->kind},
               cursor_of(part->packed.data, part->packed.size));
    part->count++;
}

static bool go_on(void *context, uint64_t bytes) {
    struct part *part = context;
    atomic_fetch_add(part->bytes, bytes - part->file_bytes);
    part->file_bytes = bytes;
    if (part->options)
        part->options->progress(part->options->context, atomic_load(part->bytes));
    return !sorter_failed(part->sorter, NULL);
}

static void *read_part(void *context) {
    struct part *part = context;
    const struct feed_file_hooks hooks = {add_event, go_on, part};
    for (; part->file < part->end && !sorter_failed(part->sorter, NULL); part->file++) {
        part->file_bytes = 0;
        if (!part->file->capture && !feed_file_read(part->file, &hooks, part->inputs))
            part->incomplete = true;
    }
    buffer_free(&part->packed);
    sorter_finish(part->sorter);
    return NULL;
}

static uint64_t weight_of(const struct input_file *file) {
    return file->capture ? 0 : file->size + 1;
}

/* Stretches of about the same size. As they keep the files' order, so does a merge of them. */
static size_t divide(const struct input_files *files, size_t most, struct part *parts) {
    uint64_t total = 0, before = 0;
    for (size_t i = 0; i < files->count; i++)
        total += weight_of(&files->items[i]);
    size_t count = 1;
    parts->file = parts->end = files->items;
    for (size_t i = 0; i < files->count; i++) {
        const struct input_file *file = &files->items[i];
        if (count < most && before && !file->capture &&
            before + weight_of(file) / 2 > total / most * count)
            parts[count++].file = file;
        parts[count - 1].end = file + 1;
        before += weight_of(file);
    }
    return count;
}

static const char *temp_folder(const struct sort_options *options) {
    const char *folder = options->temp_dir ? options->temp_dir : getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

/* A file of no use matters where it was named, or where no other was of more use. */
static bool lacks_use(const struct sorted_feeds *feeds) {
    for (size_t i = 0; i < json_array_size(feeds->inputs); i++) {
        const json_t *input = json_array_get(feeds->inputs, i);
        if (record_number(input, "records") && !record_number(input, "used") &&
            !(feeds->count && json_is_true(json_object_get(input, "skipped"))))
            return true;
    }
    return false;
}

struct sorted_feeds *sorted_feeds_open(const struct input_files *files,
                                       const struct sort_options *options, struct error *error) {
    struct sorted_feeds *feeds = must_alloc(sizeof *feeds);
    struct part parts[MAX_PARTS] = {0};
    _Atomic uint64_t bytes = 0;
    size_t count = feeds->sorter_count =
        divide(files, MIN(MAX(options->threads, 1), MAX_PARTS), parts);
    parts->options = options->progress ? options : NULL; /* only the caller's thread reports */
    for (size_t i = 0; i < count; i++) {
        struct part *part = &parts[i];
        part->sorter = feeds->sorters[i] =
            sorter_new(temp_folder(options), (options->memory ?: DEFAULT_MEMORY) / count);
        part->inputs = json_array();
        part->bytes = &bytes;
        part->has_thread = i && pthread_create(&part->thread, NULL, read_part, part) == 0;
    }
    feeds->inputs = json_array();
    for (struct part *part = parts; part < parts + count; part++) {
        if (part->has_thread)
            pthread_join(part->thread, NULL);
        else
            read_part(part);
        json_array_extend(feeds->inputs, part->inputs);
        json_decref(part->inputs);
        feeds->count += part->count;
        feeds->incomplete |= part->incomplete;
    }
    feeds->incomplete |= lacks_use(feeds);
    if (!sorted_feeds_failed(feeds, error))
        return feeds;
    sorted_feeds_close(feeds);
    return NULL;
}

/* The sorter that has the next event, or NULL. */
static struct sorter *peek(const struct sorted_feeds *feeds, struct sort_key *out) {
    struct sorter *first = NULL;
    for (size_t i = 0; i < feeds->sorter_count; i++) {
        struct sort_key key = {0};
        if (sorter_peek(feeds->sorters[i], &key) &&
            (!first || (key.time != out->time ? key.time < out->time : key.rank < out->rank))) {
            first = feeds->sorters[i];
            *out = key;
        }
    }
    return first;
}

/* The sorter with the next event of the batch, or NULL. */
static struct sorter *batch_goes_on(const struct sorted_feeds *feeds, struct sort_key key) {
    struct sort_key next = {0};
    struct sorter *sorter = key.rank == EVENT_PROCESS_START || key.rank == EVENT_PROCESS_RUNNING
                                ? peek(feeds, &next)
                                : NULL;
    return sorter && next.time == key.time && next.rank == key.rank ? sorter : NULL;
}

static void load_batch(struct sorted_feeds *feeds, struct sorter *sorter, struct sort_key key) {
    size_t count = 0, bytes = 0;
    arena_reset(&feeds->arena);
    for (; sorter && !feeds->damaged; count++) {
        struct cursor item = sorter_take(sorter);
        bytes += item.left;
        sorter =
            count + 1 < MAX_BATCH && bytes < MAX_BATCH_BYTES ? batch_goes_on(feeds, key) : NULL;
        if (sorter)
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
        struct sort_key key = {0};
        struct sorter *sorter = peek(feeds, &key);
        if (!sorter)
            return NULL;
        load_batch(feeds, sorter, key);
    }
    if (feeds->damaged)
        return NULL;
    size_t place = feeds->given++;
    return feeds->ordered ? feeds->ordered[place] : feeds->batch;
}

bool sorted_feeds_failed(const struct sorted_feeds *feeds, struct error *error) {
    for (size_t i = 0; i < feeds->sorter_count; i++)
        if (sorter_failed(feeds->sorters[i], error))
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
    for (size_t i = 0; i < feeds->sorter_count; i++)
        sorter_free(feeds->sorters[i]);
    json_decref(feeds->inputs);
    arena_free(&feeds->arena);
    free(feeds->batch);
    free(feeds);
}
