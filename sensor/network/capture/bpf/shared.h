/* What the kernel's filter and its loader both have in memory, once for each interface. */
#pragma once
#include <linux/types.h>

enum { FILTER_CORES = 1024 };

struct filter_count {
    __u64 packets, bytes;
} __attribute__((aligned(64)));

struct filter_shared {
    __u32 threads, entry_mask; /* each thread has entry_mask + 1 entries, one after the other */
    __u32 second;              /* of the wall clock, which BPF cannot read */
    __u32 on_socket;           /* it is one socket's own filter, and no fanout group's */
    __s64 clock_offset;        /* from the monotonic clock to it */
    struct filter_count skipped[FILTER_CORES];
};
