/* Sends a pcap file round after round through an AF_XDP socket, and prints the seconds it took.
 *   send_frames INTERFACE CAPTURE ROUNDS
 * The client 198.19.0.N becomes 198.19.ROUND.N. A packet that the file cuts short is sent at its
 * full length, with the bytes that follow it there. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_xdp.h>
#include <net/if.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "sensor/base/clock.h"

enum { SLOTS = 32, CHUNK = 2048, TAPE_SIZE = 256 << 20 }; /* the kernel sends 32 in one call */
enum { FILE_HEADER = 24, SOURCE = 26, DESTINATION = 30, CLIENTS = 19 };

struct ring {
    uint32_t *producer, *consumer;
    void *slots;
};

struct sender {
    int socket;
    struct ring to_send, sent;
};

static void *map(size_t size, int flags, int file, off_t offset) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, file, offset);
    if (memory == MAP_FAILED)
        err(1, "mmap");
    return memory;
}

static struct ring map_ring(int socket, struct xdp_ring_offset offsets, size_t slot, off_t which) {
    char *ring = map(offsets.desc + SLOTS * slot, MAP_SHARED, socket, which);
    return (struct ring){(uint32_t *)(ring + offsets.producer),
                         (uint32_t *)(ring + offsets.consumer), ring + offsets.desc};
}

static struct sender open_sender(const char *interface, const uint8_t *tape) {
    int link = socket(AF_XDP, SOCK_RAW, 0), slots = SLOTS;
    struct xdp_umem_reg memory = {(uintptr_t)tape, TAPE_SIZE, CHUNK,
                                  .flags = XDP_UMEM_UNALIGNED_CHUNK_FLAG};
    struct sockaddr_xdp address = {AF_XDP, XDP_COPY, if_nametoindex(interface)};
    struct xdp_mmap_offsets at;
    socklen_t size = sizeof at;
    if (link < 0 || setsockopt(link, SOL_XDP, XDP_UMEM_REG, &memory, sizeof memory) ||
        setsockopt(link, SOL_XDP, XDP_UMEM_FILL_RING, &slots, sizeof slots) ||
        setsockopt(link, SOL_XDP, XDP_UMEM_COMPLETION_RING, &slots, sizeof slots) ||
        setsockopt(link, SOL_XDP, XDP_TX_RING, &slots, sizeof slots) ||
        getsockopt(link, SOL_XDP, XDP_MMAP_OFFSETS, &at, &size))
        err(1, "cannot make an AF_XDP socket");
    struct sender sender = {
        link, map_ring(link, at.tx, sizeof(struct xdp_desc), XDP_PGOFF_TX_RING),
        map_ring(link, at.cr, sizeof(uint64_t), XDP_UMEM_PGOFF_COMPLETION_RING)};
    if (bind(link, (struct sockaddr *)&address, sizeof address))
        err(1, "cannot send on %s", interface);
    return sender;
}

/* The kernel reads the ring only within the call, so it needs no barriers. */
static void flush(const struct sender *sender) {
    while (*sender->to_send.consumer != *sender->to_send.producer) {
        if (send(sender->socket, NULL, 0, MSG_DONTWAIT) < 0 && errno != EAGAIN)
            err(1, "cannot send");
        *sender->sent.consumer = __atomic_load_n(sender->sent.producer, __ATOMIC_ACQUIRE);
    }
}

static void send_round(const struct sender *sender, uint8_t *tape, size_t size, uint8_t round) {
    struct xdp_desc *slots = sender->to_send.slots;
    for (size_t at = FILE_HEADER; at < size;) {
        struct {
            uint32_t time[2], captured, length;
        } header;
        memcpy(&header, tape + at, sizeof header);
        at += sizeof header;
        tape[at + (tape[at + SOURCE + 1] == CLIENTS ? SOURCE : DESTINATION) + 2] = round;
        slots[*sender->to_send.producer % SLOTS] = (struct xdp_desc){at, header.length};
        if (++*sender->to_send.producer % SLOTS == 0)
            flush(sender);
        at += header.captured;
    }
    flush(sender);
}

int main(int argc, char **argv) {
    if (argc != 4)
        errx(2, "usage: send_frames INTERFACE CAPTURE ROUNDS");
    uint8_t *tape = map(TAPE_SIZE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int file = open(argv[2], O_RDONLY);
    ssize_t size = file < 0 ? -1 : read(file, tape, TAPE_SIZE);
    if (size < 0 || size > TAPE_SIZE - CHUNK)
        errx(1, "%s must be a readable file of under 256 MiB", argv[2]);
    struct sender sender = open_sender(argv[1], tape);
    nanos start = clock_steady();
    for (long round = 0, rounds = strtol(argv[3], NULL, 10); round < rounds; round++)
        send_round(&sender, tape, (size_t)size, (uint8_t)round);
    printf("%f\n", (double)(clock_steady() - start) / SECOND);
    return 0;
}
