#include "sensor/capture/round.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/flows/region.h"

enum { COPIES_MAX = 256 * 1024 };

struct round_note {
    struct round_note *older;
    size_t number;                  /* within its share */
    struct observation observation; /* followed by its texts */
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
    for (size_t i = 0; i < round->share_count; i++)
        arena_free(&round->shares[i].arena);
    arena_free(&round->copies);
    free(round->spare.bytes);
    region_free(round, round_size(round->share_count));
}

void round_read(struct round *round, struct merge *merge, struct intake *intake) {
    size_t shares = round->share_count, count = 0, copied = 0;
    merge_resume(merge, shares > 1 ? &round->spare : NULL);
    enum merge_step step = MERGE_PAUSE;
    for (struct packet packet; count < ROUND_ARRIVALS && copied < COPIES_MAX;) {
        step = merge_next(merge, &packet);
        if (step == MERGE_PAUSE || step == MERGE_END)
            break;
        struct arrival *arrival = &round->arrivals[count];
        struct segment *segment = &arrival->segment;
        enum intake_result result = intake_read(intake, &packet, arrival);
        if (result == INTAKE_UNKNOWN_LINK)
            merge_note_unknown_link(merge);
        if (result != INTAKE_ARRIVAL && result != INTAKE_JOINED)
            continue;
        if (result == INTAKE_JOINED || step == MERGE_TRANSIENT) {
            segment->payload = arena_copy(&round->copies, segment->payload, segment->captured);
            copied += segment->captured;
        }
        size_t shard = shares > 1 ? segment_shard(segment) * shares >> 16 : 0;
        round->shares[shard].arrivals[round->shares[shard].arrival_count++] = arrival;
        count++;
    }
    round->clock = intake->clock;
    round->position = merge_position(merge);
    round->last = step == MERGE_END && count == 0; /* so it holds only what was still open */
}

void round_keep(struct round_share *share, const struct observation *observation) {
    size_t size = offsetof(struct round_note, observation) + observation_size(observation);
    struct round_note *note = arena_alloc(&share->arena, size);
    note->older = share->newest;
    note->number = share->note_count++;
    observation_place(observation, &note->observation);
    share->newest = note;
}

static int compare_endpoints(const struct endpoint *a, const struct endpoint *b) {
    int order = memcmp(&a->ip, &b->ip, sizeof a->ip);
    return order ? order : ORDER(a->port, b->port);
}

/* One packet's observations, and one flow's, come from one share and keep their order. Timers that
 * run in the same second go by flow. */
static int compare_notes(const void *left, const void *right) {
    const struct round_note *first = *(const struct round_note *const *)left;
    const struct round_note *second = *(const struct round_note *const *)right;
    const struct observation *a = &first->observation, *b = &second->observation;
    if (a->seen_at != b->seen_at)
        return ORDER(a->seen_at, b->seen_at);
    int order = ORDER(a->order, b->order);
    if (!order && !a->order) {
        order = ORDER(a->flow_start, b->flow_start);
        order = order ? order : compare_endpoints(&a->client, &b->client);
        order = order ? order : compare_endpoints(&a->server, &b->server);
        order = order ? order : ORDER(a->transport, b->transport);
    }
    return order ? order : ORDER(first->number, second->number);
}

void round_sort(const struct round *round, struct round_output *out) {
    out->count = out->next = 0;
    for (size_t i = 0; i < round->share_count; i++) {
        out->count += round->shares[i].note_count;
        if (out->count > out->capacity) {
            out->capacity = 2 * out->count;
            out->notes = must_realloc(out->notes, out->capacity * sizeof(struct round_note *));
        }
        size_t at = out->count;
        for (const struct round_note *note = round->shares[i].newest; note; note = note->older)
            out->notes[--at] = note;
    }
    size_t sorted = 1;
    while (sorted < out->count && compare_notes(&out->notes[sorted - 1], &out->notes[sorted]) < 0)
        sorted++;
    if (sorted < out->count)
        qsort(out->notes, out->count, sizeof(struct round_note *), compare_notes);
}

const struct observation *round_output_next(struct round_output *output) {
    return output->next < output->count ? &output->notes[output->next++]->observation : NULL;
}

void round_release(struct round *round) {
    arena_reset(&round->copies);
    for (size_t i = 0; i < round->share_count; i++) {
        struct round_share *share = &round->shares[i];
        arena_reset(&share->arena);
        share->newest = NULL;
        share->arrival_count = share->note_count = 0;
    }
}
