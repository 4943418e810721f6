#include "sensor/endpoint/feeds/sorter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "parsers/base/buffer.h"
#include "parsers/base/memory.h"
#include "sensor/base/heap.h"

/* Whenever FAN_IN runs of one generation exist they are merged, which bounds open files. */
enum { FAN_IN = 64, MAX_RUNS = 8 * FAN_IN, FILE_BUFFER = 64 << 10, MAX_MEMORY = 1 << 30 };

struct heading {
    nanos time;
    uint32_t rank, size;
};

struct entry {
    struct heading heading;
    size_t offset;
};

struct run {
    FILE *file;
    char *buffer;
    unsigned generation;
    uint64_t left; /* items, the one in `next` included */
    struct heading next;
};

struct sorter {
    const char *folder;
    size_t memory;
    struct buffer items;
    struct entry *entries;
    size_t count, capacity, taken;
    bool disordered;

    struct run runs[MAX_RUNS]; /* oldest first */
    size_t run_count;
    void *heap[MAX_RUNS]; /* of the runs being merged */
    size_t heap_size;
    void *item;
    size_t item_capacity;

    bool failed;
    struct error failure;
};

static void fail(struct sorter *sorter, const char *what) {
    if (!sorter->failed)
        error_set(&sorter->failure,
                  "cannot %s a temporary file in %s: %s; name another folder with --temp-dir", what,
                  sorter->folder, strerror(errno));
    sorter->failed = true;
}

static int compare_headings(const struct heading *a, const struct heading *b) {
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->rank, b->rank);
}

static int compare_entries(const void *left, const void *right) {
    const struct entry *a = left, *b = right;
    int order = compare_headings(&a->heading, &b->heading);
    return order ? order : ORDER(a->offset, b->offset);
}

static void sort_entries(struct sorter *sorter) {
    if (sorter->disordered)
        qsort(sorter->entries, sorter->count, sizeof *sorter->entries, compare_entries);
    sorter->disordered = false;
}

static bool open_run(struct sorter *sorter, struct run *run) {
    struct buffer path = {0};
    buffer_printf(&path, "%s/agenttap-XXXXXX", sorter->folder);
    int fd = mkostemp(path.data, O_CLOEXEC);
    *run = (struct run){.file = fd >= 0 && unlink(path.data) == 0 ? fdopen(fd, "w+") : NULL};
    if (run->file) {
        run->buffer = must_realloc(NULL, FILE_BUFFER);
        setvbuf(run->file, run->buffer, _IOFBF, FILE_BUFFER);
    } else {
        fail(sorter, "create");
        if (fd >= 0)
            close(fd);
    }
    buffer_free(&path);
    return run->file;
}

static void close_runs(struct sorter *sorter, size_t from) {
    while (sorter->run_count > from) {
        struct run *run = &sorter->runs[--sorter->run_count];
        fclose(run->file);
        free(run->buffer);
    }
}

static void write_item(struct sorter *sorter, struct run *run, struct heading heading,
                       const void *item) {
    if (fwrite(&heading, 1, sizeof heading, run->file) != sizeof heading ||
        fwrite(item, 1, heading.size, run->file) != heading.size)
        fail(sorter, "write");
    run->left++;
}

static void read_bytes(struct sorter *sorter, struct run *run, void *into, size_t size) {
    if (fread(into, 1, size, run->file) != size)
        fail(sorter, "read");
}

static bool comes_first(const void *left, const void *right) {
    const struct run *a = left, *b = right;
    int order = compare_headings(&a->next, &b->next);
    return order ? order < 0 : a < b;
}

static const struct heap_order by_next_item = {.before = comes_first};

static void start_merge(struct sorter *sorter, size_t from) {
    sorter->heap_size = 0;
    for (size_t i = from; i < sorter->run_count; i++) {
        struct run *run = &sorter->runs[i];
        if (fseek(run->file, 0, SEEK_SET) != 0)
            fail(sorter, "write");
        read_bytes(sorter, run, &run->next, sizeof run->next);
        heap_push(sorter->heap, &sorter->heap_size, run, by_next_item);
    }
}

/* Reads the least item of the merge into `item`. */
static struct heading take_merged(struct sorter *sorter) {
    struct run *run = sorter->heap[0];
    struct heading heading = run->next;
    if (heading.size >= sorter->item_capacity) {
        sorter->item_capacity = 2 * (size_t)heading.size + 1;
        sorter->item = must_realloc(sorter->item, sorter->item_capacity);
    }
    read_bytes(sorter, run, sorter->item, heading.size);
    if (--run->left) {
        read_bytes(sorter, run, &run->next, sizeof run->next);
        heap_fix(sorter->heap, sorter->heap_size, 0, by_next_item);
    } else {
        heap_remove(sorter->heap, &sorter->heap_size, 0, by_next_item);
    }
    return heading;
}

static void merge_generations(struct sorter *sorter) {
    while (sorter->run_count >= FAN_IN && !sorter->failed) {
        size_t from = sorter->run_count - FAN_IN;
        unsigned generation = sorter->runs[from].generation;
        struct run merged;
        if (generation != sorter->runs[sorter->run_count - 1].generation ||
            !open_run(sorter, &merged))
            return;
        merged.generation = generation + 1;
        for (start_merge(sorter, from); sorter->heap_size && !sorter->failed;) {
            struct heading heading = take_merged(sorter);
            write_item(sorter, &merged, heading, sorter->item);
        }
        close_runs(sorter, from);
        sorter->runs[sorter->run_count++] = merged;
    }
}

static void spill(struct sorter *sorter) {
    struct run *run = &sorter->runs[sorter->run_count];
    if (!sorter->count || sorter->failed || !open_run(sorter, run))
        return;
    sorter->run_count++;
    sort_entries(sorter);
    for (size_t i = 0; i < sorter->count && !sorter->failed; i++)
        write_item(sorter, run, sorter->entries[i].heading,
                   sorter->items.data + sorter->entries[i].offset);
    sorter->count = 0;
    buffer_truncate(&sorter->items, 0);
    merge_generations(sorter);
}

struct sorter *sorter_new(const char *folder, size_t memory) {
    struct sorter *sorter = must_alloc(sizeof *sorter);
    sorter->folder = folder;
    sorter->memory = MIN(memory, MAX_MEMORY);
    return sorter;
}

static void free_memory(struct sorter *sorter) {
    buffer_free(&sorter->items);
    free(sorter->entries);
    sorter->entries = NULL;
    sorter->count = sorter->capacity = 0;
}

void sorter_free(struct sorter *sorter) {
    if (!sorter)
        return;
    close_runs(sorter, 0);
    free_memory(sorter);
    free(sorter->item);
    free(sorter);
}

void sorter_add(struct sorter *sorter, struct sort_key key, struct cursor item) {
    /* qsort may take a second copy of the entries. */
    if (sorter->items.size + item.left + 2 * sorter->count * sizeof(struct entry) > sorter->memory)
        spill(sorter);
    if (sorter->failed)
        return;
    if (sorter->count == sorter->capacity) {
        sorter->capacity = 2 * sorter->capacity + 64;
        sorter->entries = must_realloc(sorter->entries, sorter->capacity * sizeof(struct entry));
    }
    struct entry *entry = &sorter->entries[sorter->count];
    *entry = (struct entry){{key.time, key.rank, (uint32_t)item.left}, sorter->items.size};
    sorter->disordered |= sorter->count++ && compare_entries(entry - 1, entry) > 0;
    buffer_add(&sorter->items, item.at, item.left);
}

void sorter_finish(struct sorter *sorter) {
    if (!sorter->run_count) {
        sort_entries(sorter);
        return;
    }
    /* Writing the last run too leaves all the memory to whoever reads the result. */
    spill(sorter);
    free_memory(sorter);
    start_merge(sorter, 0);
}

bool sorter_peek(const struct sorter *sorter, struct sort_key *out) {
    if (sorter->failed || (!sorter->heap_size && sorter->taken == sorter->count))
        return false;
    const struct heading *next = sorter->heap_size ? &((struct run *)sorter->heap[0])->next
                                                   : &sorter->entries[sorter->taken].heading;
    *out = (struct sort_key){next->time, next->rank};
    return true;
}

struct cursor sorter_take(struct sorter *sorter) {
    if (!sorter->heap_size) {
        const struct entry *entry = &sorter->entries[sorter->taken++];
        return cursor_of(sorter->items.data + entry->offset, entry->heading.size);
    }
    size_t size = take_merged(sorter).size;
    return sorter->failed ? (struct cursor){.overrun = true} : cursor_of(sorter->item, size);
}

bool sorter_failed(const struct sorter *sorter, struct error *error) {
    if (sorter->failed && error)
        *error = sorter->failure;
    return sorter->failed;
}
