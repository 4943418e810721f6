#include "sensor/network/capture/source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "parsers/base/memory.h"

#define LONGEST_STEP HOUR             /* between packets, before the next one has to confirm it */
#define LONGEST_LAST_STEP (365 * DAY) /* before a file's last packet, which nothing confirms */

void source_open(struct capture_source *source, size_t read_size) {
    struct error error;
    struct input *input = source->named->open;
    if (!input)
        input = input_open(source->named->path, &error);
    if (input) {
        source->file = capture_file_new(input);
        capture_file_set_read_size(source->file, read_size);
    } else {
        source->problem = must_strdup(error.text);
        source->exhausted = true;
    }
}

void source_refill(struct capture_source *source, struct read_buffer *spare) {
    source->exhausted = !capture_file_refill(source->file, spare);
    source->position = capture_file_position(source->file);
}

static enum source_step read_packet(struct capture_source *source, struct capture_packet *out) {
    if (source->exhausted)
        return SOURCE_END;
    return capture_file_next_buffered(source->file, out) ? SOURCE_PACKET : SOURCE_EMPTY;
}

static void note_hole(struct capture_source *source, nanos end) {
    source->holes = source->holes ?: json_array();
    json_array_append_new(source->holes, json_pack("{s:o, s:o}", "start", json_time(source->last),
                                                   "end", json_time(end)));
}

static enum source_step accept_head(struct capture_source *source) {
    nanos time = source->previous = source->head.time;
    if (source->last && time <= TIME_MAX && time - source->last > DAY)
        note_hole(source, time);
    source->first = source->first && source->first < time ? source->first : time;
    source->last = MAX(source->last, time);
    source->records++;
    return SOURCE_PACKET;
}

/* A lone leap, with the packets on both sides of it far on the same side. */
static bool is_absurd(const struct capture_source *source) {
    nanos time = source->head.time, before = source->previous;
    nanos after = source->has_following ? source->following.time : 0;
    if (!time)
        return true;
    if (!after)
        return before && llabs(time - before) > LONGEST_LAST_STEP;
    if (time > before)
        return time - after > LONGEST_STEP;
    return after - time > LONGEST_STEP;
}

static enum source_step resolve_doubt(struct capture_source *source) {
    enum source_step step = read_packet(source, &source->following);
    if (step == SOURCE_EMPTY)
        return step;
    source->in_doubt = false;
    source->has_following = step == SOURCE_PACKET;
    nanos neighbour =
        source->previous || !source->has_following ? source->previous : source->following.time;
    if (neighbour && is_absurd(source)) { /* with no neighbour, the intake counts it */
        source->head.time = neighbour;
        source->absurd_times++;
    }
    return accept_head(source);
}

enum source_step source_advance(struct capture_source *source) {
    if (source->in_doubt)
        return resolve_doubt(source);
    if (source->has_following) {
        source->head = source->following;
        source->has_following = false;
    } else {
        enum source_step step = read_packet(source, &source->head);
        if (step != SOURCE_PACKET)
            return step;
    }
    if (source->previous && source->head.time &&
        llabs(source->head.time - source->previous) <= LONGEST_STEP)
        return accept_head(source);
    buffer_truncate(&source->doubted, 0);
    buffer_add(&source->doubted, source->head.data, source->head.captured);
    source->head.data = (const uint8_t *)source->doubted.data;
    source->in_doubt = true;
    return resolve_doubt(source);
}

size_t source_take_run(struct capture_source *source, nanos before, struct packet *out,
                       size_t room) {
    struct capture_packet *next = &source->following;
    nanos previous = source->previous, first = source->first, last = source->last;
    size_t count = 0;
    if (source->has_following || source->exhausted || !previous)
        return 0;
    for (; count < room && capture_file_next_buffered(source->file, next); count++) {
        nanos time = next->time;
        source->has_following = time >= before || !time || llabs(time - previous) > LONGEST_STEP;
        if (source->has_following)
            break;
        out[count] = (struct packet){next->data,
                                     next->captured,
                                     next->length,
                                     time,
                                     next->link,
                                     source->named->path,
                                     source->records + count + 1};
        previous = time;
        first = MIN(first, time);
        last = MAX(last, time);
    }
    source->previous = previous;
    source->first = first;
    source->last = last;
    source->records += count;
    return count;
}

void source_close(struct capture_source *source) {
    capture_file_free(source->file);
    source->file = NULL;
    buffer_free(&source->doubted);
}

void source_conclude(struct capture_source *source) {
    struct error error;
    const char *problem = source->file ? capture_file_problem(source->file) : NULL;
    source->format = source->file ? capture_file_format(source->file) : CAPTURE_UNKNOWN;
    if (!problem && source->unknown_links) {
        error_set(&error, "%" PRIu64 " packets have link type %u, which is not supported",
                  source->unknown_links, source->unknown_link);
        problem = error.text;
    }
    if (!problem && !source->records)
        problem = "it holds no packets";
    if (!source->problem)
        source->problem = must_strdup(problem);
    if (source->problem)
        log_line("%s: %s", source->named->path, source->problem);
    source_close(source);
}
