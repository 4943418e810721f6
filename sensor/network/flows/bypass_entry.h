/* The table of dismissed connections, which a packet thread and the kernel's filter both have in
 * memory. The thread arms an entry. The kernel then drops that connection's packets and keeps its
 * sequence numbers, until a packet comes that may matter: it disarms the entry and lets it through.
 * This header is also compiled as BPF. */
#pragma once
#include <linux/types.h>

enum bypass_mode {
    BYPASS_OFF,
    BYPASS_STREAM,    /* TCP that is no longer read */
    BYPASS_OPAQUE,    /* the same, but for a client's segment that could start a hello or request */
    BYPASS_REPLIES,   /* TCP, as long as the client sends nothing new */
    BYPASS_DATAGRAMS, /* UDP, but for what could be DNS or open a QUIC connection */
    BYPASS_CLIENT_ONLY = 1 << 8, /* added to a mode while the server has not been heard */
};

enum {
    BYPASS_STAMP_SHIFT = 16, /* a stamp is the wall clock in units of 65 microseconds */
    BYPASS_LONGEST_JUMP = 1 << 24,
    BYPASS_COUNT_SHIFT = 30,   /* a packet passes with each GiB, before `next` can wrap */
    BYPASS_SAMPLE_SECONDS = 60 /* and one in each minute, to show that the client is there */
};

/* One cache line. Pairs are the client's, then the server's. */
struct bypass_entry {
    __u64 ips[2][2];
    __u16 ports[2];
    __u32 mode;
    __u32 next[2];   /* TCP: the sequence number to come. UDP: bytes that were dropped. */
    __u32 heard;     /* the second of the latest packet */
    __u32 disturbed; /* the stamp of the latest packet here that opened, closed or disarmed */
    /* The thread's own. */
    __u32 place; /* of the flow in its table, from 1 */
    __u32 armed; /* a stamp; packets from before it were queued without the entry */
};

/* The same in both directions. A collision costs speed and nothing else, so there is no key. */
static inline __u32 bypass_hash(const __u64 *a, __u16 a_port, const __u64 *b, __u16 b_port) {
    __u64 one = (a[1] ^ a[0] >> 7 ^ a_port) * 0x9e3779b97f4a7c15;
    __u64 other = (b[1] ^ b[0] >> 7 ^ b_port) * 0x9e3779b97f4a7c15;
    return (__u32)(((one ^ one >> 32) + (other ^ other >> 32)) * 0xbf58476d1ce4e5b9 >> 32);
}
