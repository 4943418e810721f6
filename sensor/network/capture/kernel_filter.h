/* Loads the eBPF program that drops dismissed connections' packets, and shares its memory. All but
 * the clock and the counts need CAP_BPF, and belong before privileges are dropped. */
#pragma once
#include "sensor/base/error.h"
#include "sensor/network/flows/flows.h"

struct kernel_filter; /* one interface's */

struct kernel_filter_setup {
    bool xdp;
    size_t threads;
    size_t memory; /* for the table */
    /* Another interface's filter, whose table this one shares and which must outlive it. */
    const struct kernel_filter *first;
};

/* NULL, with the cause, where the build, the kernel or the privileges do not allow it. */
struct kernel_filter *kernel_filter_load(const struct kernel_filter_setup *setup,
                                         struct error *error);
void kernel_filter_free(struct kernel_filter *filter); /* accepts NULL; detaches from a driver */
int kernel_filter_program(const struct kernel_filter *filter); /* a descriptor that it owns */
/* The kernel detaches it when the process ends, however that comes. Needs CAP_NET_ADMIN. */
MUST_USE bool kernel_filter_attach_xdp(struct kernel_filter *filter, unsigned interface,
                                       struct error *error);
/* For an Ethernet interface with a single socket, where this costs less than a fanout group. */
MUST_USE bool kernel_filter_attach_socket(struct kernel_filter *filter, int socket,
                                          struct error *error);
/* Gives one thread's flows their part of the table. */
void kernel_filter_lend(const struct kernel_filter *filter, size_t thread, struct flows *flows);

/* Any thread. The filter needs the time several times a second. */
void kernel_filter_set_clock(struct kernel_filter *filter, nanos wall);
/* Adds what it has skipped so far to the totals and the skipped counts of `stats`. */
void kernel_filter_count(const struct kernel_filter *filter, struct flow_stats *stats);
