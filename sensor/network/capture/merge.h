/* The packets of many capture files in time order. Each file is opened when the merge reaches it,
 * and packets stay where they were read. One thread at a time. */
#pragma once
#include "sensor/network/capture/file.h"
#include "sensor/network/flows/flows.h"

struct merge;

enum merge_step {
    MERGE_PACKET,    /* valid until the next merge_resume(), or as that says */
    MERGE_TRANSIENT, /* a packet that is valid only until the next call */
    MERGE_PAUSE,     /* call merge_resume() */
    MERGE_END,
};

struct merge *merge_new(const struct input_files *files); /* of those that are captures */
void merge_free(struct merge *merge);                     /* accepts NULL */
enum merge_step merge_next(struct merge *merge, struct packet *out);
/* After MERGE_PACKET: more packets of the same file that follow at once, often none. */
size_t merge_next_run(struct merge *merge, struct packet *out, size_t room);
/* Reads on after a pause. Where earlier packets are still in use, pass a `spare` buffer, which may
 * be empty: it is exchanged for the one that holds them. */
void merge_resume(struct merge *merge, struct read_buffer *spare);
void merge_note_unknown_link(struct merge *merge, uint32_t link); /* of the last packet */
uint64_t merge_position(const struct merge *merge);               /* the stored bytes read so far */
uint64_t merge_absurd_times(const struct merge *merge);
void merge_describe(const struct merge *merge, json_t *inputs);
bool merge_incomplete(const struct merge *merge);
