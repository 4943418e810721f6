/* Live capture: interfaces in, observations in time order out. The packet threads never wait for
 * the caller; what does not fit in their queues is dropped and counted. Call from one thread. */
#pragma once
#include "sensor/network/flows/flows.h"

struct capture;

struct capture_setup {
    struct text_list interfaces; /* copied */
    const char *filter;          /* a BPF expression, or NULL */
    enum kernel_filter_mode kernel_filter;
    unsigned threads;   /* 0 for half of the usable cores, at most 8 */
    uint64_t ring_size; /* for each thread and interface */
    size_t flow_memory, queue_memory;
    struct interest interest; /* its config and rules must outlive the capture or be replaced */
};

struct interface_stats {
    const char *name;
    uint64_t packets;
    uint64_t skipped_packets, skipped_bytes; /* those of them that the kernel's filter dropped */
    uint64_t kernel_drops;                   /* a ring was full */
    uint64_t interface_drops;                /* the card missed them */
};

struct thread_stats {
    uint64_t handed_over;         /* packets that the kernel gave to it and another thread holds */
    uint64_t handover_drops;      /* those of them that the other had no room for */
    uint64_t queued, queue_drops; /* observations */
    struct flow_stats flows;
};

enum link_state {
    LINK_UP,
    LINK_DOWN,     /* or removed */
    LINK_REPLACED, /* its name now belongs to a new interface, which this capture cannot see */
};

/* Whether the expression, which may be NULL, is a BPF filter at all. Needs no privilege. */
MUST_USE bool capture_filter_check(const char *filter, struct error *error);
/* Needs CAP_NET_RAW, and more for the kernel's filter. It starts no thread, so privileges can be
 * dropped before capture_start(). */
struct capture *capture_open(const struct capture_setup *setup, struct error *error);
/* Why `auto` runs without the kernel's filter. NULL if it has it, or none was asked for. */
const char *capture_why_unfiltered(const struct capture *capture);
MUST_USE bool capture_start(struct capture *capture, struct error *error);
/* Hands out, in order of `seen_at`, the observations that no thread can still precede. A thread
 * that falls behind holds the others back by 0.3 s at most. Returns true if it left some of them
 * for the next call. */
bool capture_collect(struct capture *capture, observe_fn *observe, void *context);
/* Returns once no packet thread uses the old config and rules. */
void capture_set_interest(struct capture *capture, const struct interest *interest);
/* Reads the packets that have arrived so far, ends the threads, and hands out everything left. */
void capture_finish(struct capture *capture, observe_fn *observe, void *context);
void capture_free(struct capture *capture); /* accepts NULL */

/* While the threads run, their figures are up to 0.3 s old. */
size_t capture_interface_count(const struct capture *capture);
struct interface_stats capture_interface_stats(const struct capture *capture, size_t index);
enum link_state capture_link_state(const struct capture *capture, size_t index);
size_t capture_thread_count(const struct capture *capture);
struct thread_stats capture_thread_stats(const struct capture *capture, size_t index);
struct flow_stats capture_flow_stats(const struct capture *capture); /* after capture_finish() */

struct capture_sample {
    struct flow_stats flows;
    uint64_t dropped; /* packets, by the kernel or a card */
};

/* Listens for `duration` on one thread, with the filter and ring size of the interest's config. */
MUST_USE bool capture_sample(struct text_list interfaces, const struct interest *interest,
                             nanos duration, observe_fn *observe, void *context,
                             struct capture_sample *out, struct error *error);
