/* One capture file in a merge: its next packet, with absurd times put right. */
#pragma once
#include "parsers/base/buffer.h"
#include "sensor/base/record.h"
#include "sensor/network/capture/file.h"
#include "sensor/network/flows/flows.h"

struct capture_source {
    const struct input_file *named;
    struct capture_file *file; /* NULL unless open */
    struct capture_packet head;
    uint64_t records;  /* the number of `head` */
    nanos first, last; /* of the times that were believed */
    json_t *holes;     /* of over a day between those two; NULL for none */
    nanos previous;    /* the time of the packet before `head` */
    uint64_t position, absurd_times, unknown_links;
    uint32_t unknown_link;
    enum capture_format format;
    char *problem;

    /* A packet whose time jumps waits in `doubted` until the next one bears it out. */
    struct buffer doubted;
    struct capture_packet following;
    bool in_doubt, has_following, exhausted;
};

enum source_step { SOURCE_PACKET, SOURCE_EMPTY, SOURCE_END };

/* After a failure, the source ends at once and has a `problem`. */
void source_open(struct capture_source *source, size_t read_size);
/* Makes the next packet the `head`. After SOURCE_EMPTY, refill and call again. */
enum source_step source_advance(struct capture_source *source);
/* Takes the packets after `head` that are read already, come before that time, and are in no doubt.
 * Returns how many it put in `out`. */
size_t source_take_run(struct capture_source *source, nanos before, struct packet *out,
                       size_t room);
void source_refill(struct capture_source *source, struct read_buffer *spare);
void source_close(struct capture_source *source); /* keeps its figures */
/* For its end: sets `problem`, warns of it, and closes the source. */
void source_conclude(struct capture_source *source);
