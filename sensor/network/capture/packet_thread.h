/* One packet thread of a live capture: a ring on each interface in, observations out. */
#pragma once
#include "sensor/network/capture/kernel_filter.h"
#include "sensor/network/capture/queues.h"

enum { MAX_INTERFACES = 32, STAGE_PACKETS = 32, STAGE_BYTES = 32 << 10 };

/* Copies of the last few packets. libpcap lends a packet only until the next, while the flow table
 * is much faster with a batch, whose entries it can fetch from memory together. */
struct packet_stage {
    struct packet packets[STAGE_PACKETS];
    size_t count, size;
    uint8_t bytes[STAGE_BYTES];
};

struct packet_thread {
    /* Fixed before it starts. */
    struct packet_thread *team; /* all of them, this one too */
    size_t team_size;
    struct ring *rings;
    struct kernel_filter *const *filters; /* one for each ring, or NULLs */
    size_t ring_count;
    struct flows *flows;
    pthread_t id;
    int wake; /* an eventfd */

    /* For other threads. */
    struct observation_queue observations;
    struct packet_inbox inbox;
    _Atomic nanos watermark; /* it has read every packet before this */
    _Atomic uint64_t handed_over, handover_drops, observation_drops;
    _Atomic(const struct interest *) next_interest; /* NULL again once it is in use */
    _Atomic nanos stop_at; /* it reads the packets before this and ends; 0 to go on */
    pthread_mutex_t stats_lock;
    struct flow_stats stats;

    /* Its own. */
    struct packet heads[MAX_INTERFACES]; /* each ring's next packet, when merging several */
    struct packet_stage stage;
    nanos latest;
    observe_fn *observe_directly; /* once it has ended, in place of the queue */
    void *context;
    uint64_t handed_over_so_far;
};

/* The caller then opens `rings`. Free the thread after a failure too. */
MUST_USE bool packet_thread_init(struct packet_thread *thread, size_t ring_count,
                                 const struct interest *interest, size_t flow_memory,
                                 size_t queue_memory);
void packet_thread_free(struct packet_thread *thread);
void *packet_thread_run(void *context); /* takes the thread */
void packet_thread_wake(struct packet_thread *thread);
/* Reads what the others handed over after it ended. For when all of them have. */
void packet_thread_read_inbox(struct packet_thread *thread);
/* Then reports the flows that are still open, which may be more than the queue holds. */
void packet_thread_finish(struct packet_thread *thread, observe_fn *observe, void *context);
