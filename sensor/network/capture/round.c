#include "sensor/network/capture/round.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/network/flows/region.h"

enum { RUN = 32, WRITE_LEAD = 16, COPIES_MAX = 256 * 1024, NOTES_KEPT = 256, PREFETCH_LEAD = 4 };

/* What sorting needs, so that it seldom touches an observation. */
struct round_note {
    nanos seen_at;
    int64_t rank; /* a packet's order, or for a timer something below that */
    const struct observation *observation;
};

static size_t round_size(size_t share_count) {
    return sizeof(struct round) + share_count * sizeof(struct round_share);
}

struct round *round_new(size_t share_count) {
    struct round *round = region_new(round_size(share_count));
    if (round)
        round->share_count = share_count;
    return round;
}

void round_free(struct round *round) {
    if (!round)
        return;
    for (size_t i = 0; i < round->share_count; i++) {
        arena_free(&round->shares[i].arena);
        free(round->shares[i].notes);
    }
    arena_free(&round->copies);
    free(round->spare.bytes);
    region_free(round, round_size(round->share_count));
}

/* For x86-64 a compiler emits only a read prefetch unless it is told the model, and that leaves
 * another core's copy of the line in place. */
static inline void prefetch_to_write(const void *address) {
#ifdef __x86_64__
    __asm__ volatile("prefetchw %0" : : "m"(*(const char *)address));
#else
    __builtin_prefetch(address, 1);
#endif
}

struct filling {
    struct round *round;
    struct merge *merge;
    struct intake *intake;
    size_t count, copied;
};

static inline void add_packet(struct filling *filling, const struct packet *packet,
                              bool transient) {
    struct round *round = filling->round;
    struct arrival *arrival = &round->arrivals[filling->count];
    struct segment *segment = &arrival->segment;
    if (filling->count + WRITE_LEAD < ROUND_ARRIVALS) { /* another core may have used them last */
        prefetch_to_write(arrival + WRITE_LEAD);
        prefetch_to_write(&arrival[WRITE_LEAD].hash);
    }
    enum intake_result result = intake_read(filling->intake, packet, arrival);
    if (result == INTAKE_UNKNOWN_LINK)
        merge_note_unknown_link(filling->merge, packet->link);
    if (result != INTAKE_ARRIVAL && result != INTAKE_JOINED)
        return;
    if (result == INTAKE_JOINED || transient) {
        segment->payload = arena_copy(&round->copies, segment->payload, segment->captured);
        filling->copied += segment->captured;
    }
    size_t shares = round->share_count;
    struct round_share *share =
        &round->shares[shares > 1 ? segment_shard(segment) * shares >> 16 : 0];
    share->arrivals[share->arrival_count++] = arrival;
    filling->count++;
}

void round_read(struct round *round, struct merge *merge, struct intake *intake) {
    struct filling filling = {round, merge, intake, 0, 0};
    merge_resume(merge, round->share_count > 1 ? &round->spare : NULL);
    enum merge_step step = MERGE_PAUSE;
    while (filling.count + RUN <= ROUND_ARRIVALS && filling.copied < COPIES_MAX) {
        struct packet run[RUN];
        step = merge_next(merge, run);
        if (step == MERGE_PAUSE || step == MERGE_END)
            break;
        size_t size = 1 + (step == MERGE_PACKET ? merge_next_run(merge, run + 1, RUN - 1) : 0);
        for (size_t i = 0; i < size; i++)
            add_packet(&filling, &run[i], step == MERGE_TRANSIENT);
    }
    round->clock = intake->clock;
    round->position = merge_position(merge);
    /* The last round has no packets, so it holds only the flows that were still open. */
    round->last = step == MERGE_END && filling.count == 0;
}

void round_keep(struct round_share *share, const struct observation *observation) {
    if (share->note_count == share->note_capacity) {
        share->note_capacity = MAX(2 * share->note_capacity, NOTES_KEPT);
        share->notes = must_realloc(share->notes, share->note_capacity * sizeof *share->notes);
    }
    void *memory = arena_alloc(&share->arena, observation_size(observation));
    int64_t rank =
        observation->order ? (int64_t)observation->order : observation->flow_start - TIME_NEVER;
    share->notes[share->note_count++] =
        (struct round_note){observation->seen_at, rank, observation_place(observation, memory)};
}

static int compare_endpoints(const struct endpoint *a, const struct endpoint *b) {
    int order = memcmp(&a->ip, &b->ip, sizeof a->ip);
    return order ? order : ORDER(a->port, b->port);
}

/* Timers that run in the same second go by flow. One packet's observations, and one flow's, come
 * from one share, and keep their order because the sort is stable. */
static inline bool comes_before(const struct round_note *a, const struct round_note *b) {
    if (a->seen_at != b->seen_at)
        return a->seen_at < b->seen_at;
    if (a->rank != b->rank || a->rank > 0)
        return a->rank < b->rank;
    int order = compare_endpoints(&a->observation->client, &b->observation->client);
    order = order ? order : compare_endpoints(&a->observation->server, &b->observation->server);
    return order ? order < 0 : a->observation->transport < b->observation->transport;
}

/* Quick on the long runs that are in order already. `spare` has room for half of the notes. */
static void merge_sort(struct round_note *notes, size_t count, struct round_note *spare) {
    size_t half = count / 2;
    if (half == 0)
        return;
    merge_sort(notes, half, spare);
    merge_sort(notes + half, count - half, spare);
    if (!comes_before(&notes[half], &notes[half - 1]))
        return;
    memcpy(spare, notes, half * sizeof *notes);
    for (size_t left = 0, right = half, to = 0; left < half; to++)
        notes[to] = right < count && comes_before(&notes[right], &spare[left]) ? notes[right++]
                                                                               : spare[left++];
}

void round_sort(const struct round *round, struct round_output *out) {
    out->count = out->next = 0;
    for (size_t i = 0; i < round->share_count; i++) {
        const struct round_share *share = &round->shares[i];
        size_t count = out->count + share->note_count;
        if (count + count / 2 > out->capacity) {
            out->capacity = 2 * count;
            out->notes = must_realloc(out->notes, out->capacity * sizeof *out->notes);
        }
        if (share->note_count)
            memcpy(out->notes + out->count, share->notes, share->note_count * sizeof *out->notes);
        out->count = count;
    }
    if (out->count)
        merge_sort(out->notes, out->count, out->notes + out->count);
}

const struct observation *round_output_next(struct round_output *output) {
    if (output->next + PREFETCH_LEAD < output->count)
        for (size_t line = 0; line < 3; line++)
            __builtin_prefetch(
                (const char *)output->notes[output->next + PREFETCH_LEAD].observation + 64 * line);
    return output->next < output->count ? output->notes[output->next++].observation : NULL;
}

void round_release(struct round *round) {
    arena_reset(&round->copies);
    for (size_t i = 0; i < round->share_count; i++) {
        struct round_share *share = &round->shares[i];
        arena_reset(&share->arena);
        if (share->note_capacity > NOTES_KEPT) {
            free(share->notes);
            share->notes = NULL;
            share->note_capacity = 0;
        }
        share->arrival_count = share->note_count = 0;
    }
}
