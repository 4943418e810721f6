#include "sensor/network/capture/merge.h"

#include <stdlib.h>
#include <sys/resource.h>

#include "parsers/base/memory.h"
#include "sensor/base/heap.h"
#include "sensor/network/capture/source.h"

enum { READ_SIZE = 256 * 1024, SMALL_READ_SIZE = 8 * 1024, MANY_OPEN = 64 };

struct place {
    nanos start;
    struct capture_source *source;
};

struct merge {
    struct capture_source *sources; /* by path */
    struct place *queue;            /* by their first packet's time */
    size_t count, opened;
    void **heap; /* the places of the open ones, by their next packet's time */
    size_t open_count;
    bool top_taken; /* the first in the heap must advance before the heap is in order */
    bool paused;
    uint64_t position;
};

static bool advance_fully(struct capture_source *source) {
    enum source_step step;
    while ((step = source_advance(source)) == SOURCE_EMPTY)
        source_refill(source, NULL);
    return step == SOURCE_PACKET;
}

/* A pipe cannot be opened twice, so it joins the merge at once. */
static nanos find_start(const struct input_file *named) {
    if (named->open)
        return 0;
    struct capture_source source = {.named = named};
    source_open(&source, SMALL_READ_SIZE);
    nanos start = advance_fully(&source) ? source.head.time : 0;
    source_close(&source);
    free(source.problem);
    return start;
}

static int compare_places(const void *left, const void *right) {
    const struct place *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start) : ORDER(a->source, b->source);
}

/* Files that overlap in time are open together. */
static void allow_open_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

struct merge *merge_new(const struct input_files *files) {
    struct merge *merge = must_alloc(sizeof *merge);
    merge->sources = must_alloc((files->count + 1) * sizeof *merge->sources);
    merge->queue = must_alloc((files->count + 1) * sizeof *merge->queue);
    merge->heap = must_alloc((files->count + 1) * sizeof(struct place *));
    for (size_t i = 0; i < files->count; i++) {
        if (!files->items[i].capture)
            continue;
        struct capture_source *source = &merge->sources[merge->count];
        source->named = &files->items[i];
        merge->queue[merge->count++] = (struct place){find_start(source->named), source};
    }
    qsort(merge->queue, merge->count, sizeof *merge->queue, compare_places);
    if (merge->count > MANY_OPEN)
        allow_open_files();
    return merge;
}

void merge_free(struct merge *merge) {
    if (!merge)
        return;
    for (size_t i = 0; i < merge->count; i++) {
        struct capture_source *source = merge->queue[i].source;
        if (i >= merge->opened)
            input_close(source->named->open);
        source_close(source);
        free(source->problem);
        json_decref(source->holes);
    }
    free(merge->sources);
    free(merge->queue);
    free(merge->heap);
    free(merge);
}

/* At the same time, the file that began first goes first, as rotated files need. */
static bool comes_before(const void *left, const void *right) {
    const struct place *a = left, *b = right;
    nanos a_time = a->source->head.time, b_time = b->source->head.time;
    return a_time != b_time ? a_time < b_time : a < b;
}

static const struct heap_order by_next_packet = {.before = comes_before};

static struct capture_source *source_at(const struct merge *merge, size_t rank) {
    return ((const struct place *)merge->heap[rank])->source;
}

static void open_next(struct merge *merge) {
    struct place *place = &merge->queue[merge->opened++];
    source_open(place->source, merge->open_count < MANY_OPEN ? READ_SIZE : SMALL_READ_SIZE);
    bool has_packet = advance_fully(place->source);
    merge->position += place->source->position;
    if (!has_packet) {
        source_conclude(place->source);
        return;
    }
    heap_push(merge->heap, &merge->open_count, place, by_next_packet);
}

/* A file ends only after a refill, so by then no packet points into its buffer. */
static bool advance_top(struct merge *merge) {
    struct capture_source *top = source_at(merge, 0);
    enum source_step step = source_advance(top);
    merge->paused = step == SOURCE_EMPTY;
    if (merge->paused)
        return false;
    if (step == SOURCE_END) {
        source_conclude(top);
        heap_remove(merge->heap, &merge->open_count, 0, by_next_packet);
    } else if (merge->open_count > 1) {
        heap_fix(merge->heap, merge->open_count, 0, by_next_packet);
    }
    merge->top_taken = false;
    return true;
}

enum merge_step merge_next(struct merge *merge, struct packet *out) {
    if (merge->top_taken && !advance_top(merge))
        return MERGE_PAUSE;
    while (
        merge->opened < merge->count &&
        (!merge->open_count || merge->queue[merge->opened].start <= source_at(merge, 0)->head.time))
        open_next(merge);
    if (!merge->open_count)
        return MERGE_END;
    const struct capture_source *top = source_at(merge, 0);
    const struct capture_packet *head = &top->head;
    *out = (struct packet){head->data, head->captured,   head->length, head->time,
                           head->link, top->named->path, top->records};
    merge->top_taken = true;
    return head->data == (const uint8_t *)top->doubted.data ? MERGE_TRANSIENT : MERGE_PACKET;
}

size_t merge_next_run(struct merge *merge, struct packet *out, size_t room) {
    nanos before = merge->opened < merge->count ? merge->queue[merge->opened].start : TIME_NEVER;
    for (size_t child = 1; child < MIN(merge->open_count, 3); child++)
        before = MIN(before, source_at(merge, child)->head.time);
    return source_take_run(source_at(merge, 0), before, out, room);
}

void merge_resume(struct merge *merge, struct read_buffer *spare) {
    if (!merge->paused)
        return;
    struct capture_source *top = source_at(merge, 0);
    merge->position -= top->position;
    source_refill(top, spare);
    merge->position += top->position;
    merge->paused = false;
}

void merge_note_unknown_link(struct merge *merge, uint32_t link) {
    struct capture_source *top = source_at(merge, 0);
    top->unknown_links++;
    top->unknown_link = link;
}

uint64_t merge_position(const struct merge *merge) {
    return merge->position;
}

uint64_t merge_absurd_times(const struct merge *merge) {
    uint64_t count = 0;
    for (size_t i = 0; i < merge->count; i++)
        count += merge->sources[i].absurd_times;
    return count;
}

void merge_describe(const struct merge *merge, json_t *inputs) {
    static const char *const formats[] = {[CAPTURE_PCAP] = "pcap", [CAPTURE_PCAPNG] = "pcapng"};
    for (size_t i = 0; i < merge->count; i++) {
        const struct capture_source *source = &merge->sources[i];
        json_t *input = json_object();
        record_set(input, "source", json_text(source->named->path));
        record_set(input, "kind", json_text("capture"));
        record_set(input, "format", json_text(formats[source->format]));
        record_set_count(input, "records", source->records);
        record_set(input, "first", json_time(source->first));
        record_set(input, "last", json_time(source->last));
        if (source->holes)
            record_set(input, "holes", json_incref(source->holes));
        record_set(input, "error", json_text(source->problem));
        json_array_append_new(inputs, input);
    }
}

bool merge_incomplete(const struct merge *merge) {
    for (size_t i = 0; i < merge->count; i++)
        if (merge->sources[i].problem)
            return true;
    return false;
}
