#include "sensor/network/capture/fanout.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* Without the kernel's filter the program is classic BPF, which needs no privilege. X holds the
 * offset of the header being read. A load past the end of the packet gives the first socket. */

enum { MAX_STEPS = 255, MAX_LABELS = 64 }; /* a jump reaches 255 steps */
enum { NEXT };                             /* the label of the following step */
enum scratch { ADDRESS_SUM, TRANSPORT, ETHER_TYPE, GRE_FLAGS };
enum { GRE_CHECKSUM = 0x8000, GRE_KEY = 0x2000, GRE_SEQUENCE = 0x1000, VXLAN_PORT = 4789 };

#define SHARD_MULTIPLIER 2654435761U /* as in packet_shard() */

typedef uint8_t label;

struct program {
    struct sock_filter steps[MAX_STEPS];
    uint8_t places[MAX_LABELS];
    uint8_t step_count, label_count;
};

static label new_label(struct program *program) {
    return ++program->label_count;
}

static void place(struct program *program, label name) {
    program->places[name] = program->step_count;
}

static void step(struct program *program, uint16_t code, uint32_t operand) {
    program->steps[program->step_count++] = (struct sock_filter){.code = code, .k = operand};
}

static void branch(struct program *program, uint16_t test, uint32_t operand, label yes, label no) {
    program->steps[program->step_count++] = (struct sock_filter){BPF_JMP | test, yes, no, operand};
}

static void jump(struct program *program, label to) {
    branch(program, BPF_JEQ, 0, to, to);
}

static void resolve_labels(struct program *program) {
    for (uint8_t i = 0; i < program->step_count; i++) {
        struct sock_filter *at = &program->steps[i];
        at->jt = at->jt == NEXT ? 0 : (uint8_t)(program->places[at->jt] - i - 1);
        at->jf = at->jf == NEXT ? 0 : (uint8_t)(program->places[at->jf] - i - 1);
    }
}

static void load(struct program *program, uint16_t width, uint32_t offset) {
    step(program, BPF_LD | BPF_IND | width, offset);
}

static void recall(struct program *program, enum scratch from) {
    step(program, BPF_LD | BPF_MEM, from);
}

static void keep(struct program *program, uint16_t width, uint32_t offset, enum scratch into) {
    load(program, width, offset);
    step(program, BPF_ST, into);
}

static void skip(struct program *program, uint32_t size) {
    step(program, BPF_MISC | BPF_TXA, 0);
    step(program, BPF_ALU | BPF_ADD, size);
    step(program, BPF_MISC | BPF_TAX, 0);
}

static void skip_if_set(struct program *program, uint32_t bit, uint32_t size) {
    label after = new_label(program);
    branch(program, BPF_JSET, bit, NEXT, after);
    skip(program, size);
    place(program, after);
}

static void skip_vlan_tag(struct program *program) {
    label tagged = new_label(program), after = new_label(program);
    recall(program, ETHER_TYPE);
    branch(program, BPF_JEQ, ETH_P_8021Q, tagged, NEXT);
    branch(program, BPF_JEQ, ETH_P_8021AD, tagged, after);
    place(program, tagged);
    keep(program, BPF_H, 2, ETHER_TYPE);
    skip(program, 4);
    place(program, after);
}

/* An addition takes X as its operand, so the offset waits in scratch memory meanwhile. */
static void sum_addresses(struct program *program, uint32_t source_at, uint32_t destination_at) {
    const uint32_t offset = BPF_MEMWORDS - 1;
    step(program, BPF_STX, offset);
    keep(program, BPF_W, source_at, ADDRESS_SUM);
    load(program, BPF_W, destination_at);
    step(program, BPF_LDX | BPF_MEM, ADDRESS_SUM);
    step(program, BPF_ALU | BPF_ADD | BPF_X, 0);
    step(program, BPF_ST, ADDRESS_SUM);
    step(program, BPF_LDX | BPF_MEM, offset);
}

/* Leaves X at the transport header, or goes to `done` when this is not IP. */
static void read_ip(struct program *program, label done) {
    label v6 = new_label(program), after = new_label(program);
    skip_vlan_tag(program);
    skip_vlan_tag(program);
    recall(program, ETHER_TYPE);
    branch(program, BPF_JEQ, ETH_P_IPV6, v6, NEXT);
    branch(program, BPF_JEQ, ETH_P_IP, NEXT, done);
    sum_addresses(program, 12, 16);
    keep(program, BPF_B, 9, TRANSPORT);
    load(program, BPF_B, 0);
    step(program, BPF_ALU | BPF_AND, 0x0f);
    step(program, BPF_ALU | BPF_LSH, 2);
    step(program, BPF_ALU | BPF_ADD | BPF_X, 0);
    step(program, BPF_MISC | BPF_TAX, 0);
    jump(program, after);
    place(program, v6);
    sum_addresses(program, 20, 36);
    keep(program, BPF_B, 6, TRANSPORT);
    skip(program, 40);
    place(program, after);
}

/* RFC 2890 and draft-foschiano-erspan. Goes on to one of the two labels. */
static void skip_gre(struct program *program, label ethernet, label network) {
    static const uint32_t optional_words[] = {GRE_CHECKSUM, GRE_KEY, GRE_SEQUENCE};
    label type_three = new_label(program);
    keep(program, BPF_H, 0, GRE_FLAGS);
    keep(program, BPF_H, 2, ETHER_TYPE);
    skip(program, 4);
    for (size_t i = 0; i < COUNT(optional_words); i++) {
        recall(program, GRE_FLAGS);
        skip_if_set(program, optional_words[i], 4);
    }
    recall(program, ETHER_TYPE);
    branch(program, BPF_JEQ, ETH_P_TEB, ethernet, NEXT);
    branch(program, BPF_JEQ, ETH_P_ERSPAN2, type_three, NEXT);
    branch(program, BPF_JEQ, ETH_P_ERSPAN, NEXT, network);
    recall(program, GRE_FLAGS);
    skip_if_set(program, GRE_SEQUENCE, 8); /* type I has no header */
    jump(program, ethernet);
    place(program, type_three);
    load(program, BPF_B, 11);
    skip_if_set(program, 1, 8);
    skip(program, 12);
    jump(program, ethernet);
}

/* Leaves X after the inner link header, or goes to `done` when this is no tunnel. */
static void enter_tunnel(struct program *program, label done) {
    label udp = new_label(program), ethernet = new_label(program), network = new_label(program);
    recall(program, TRANSPORT);
    branch(program, BPF_JEQ, IPPROTO_UDP, udp, NEXT);
    branch(program, BPF_JEQ, IPPROTO_GRE, NEXT, done);
    skip_gre(program, ethernet, network);
    place(program, udp);
    load(program, BPF_H, 2);
    branch(program, BPF_JEQ, VXLAN_PORT, NEXT, done);
    skip(program, 16);
    place(program, ethernet);
    keep(program, BPF_H, 12, ETHER_TYPE);
    skip(program, ETH_HLEN);
    place(program, network);
}

static void write_program(struct program *program) {
    label incoming = new_label(program), done = new_label(program);
    step(program, BPF_LDX | BPF_IMM, 0);
    step(program, BPF_STX, ADDRESS_SUM);
    /* The kernel shows a packet that is being sent from its link header on, others from after. */
    step(program, BPF_LD | BPF_ABS, (uint32_t)(SKF_AD_OFF + SKF_AD_PKTTYPE));
    branch(program, BPF_JEQ, PACKET_OUTGOING, NEXT, incoming);
    skip(program, ETH_HLEN);
    place(program, incoming);
    step(program, BPF_LD | BPF_ABS, (uint32_t)(SKF_AD_OFF + SKF_AD_PROTOCOL));
    step(program, BPF_ST, ETHER_TYPE);
    read_ip(program, done);
    enter_tunnel(program, done);
    read_ip(program, done);
    place(program, done);
    recall(program, ADDRESS_SUM);
    step(program, BPF_ALU | BPF_MUL, SHARD_MULTIPLIER);
    step(program, BPF_ALU | BPF_RSH, 16);
    step(program, BPF_RET | BPF_A, 0);
    resolve_labels(program);
}

static bool join(int socket, uint32_t group, uint32_t mode) {
    uint32_t request = (group & UINT16_MAX) | mode << 16;
    return setsockopt(socket, SOL_PACKET, PACKET_FANOUT, &request, sizeof request) == 0;
}

/* `data` is the mode's program. Leaves the new group's number in `group`. */
static bool join_all(const int *sockets, size_t count, uint32_t mode, const void *data,
                     socklen_t data_size, uint32_t *group) {
    socklen_t size = sizeof *group;
    bool joined = join(sockets[0], 0, mode | PACKET_FANOUT_FLAG_UNIQUEID) &&
                  getsockopt(sockets[0], SOL_PACKET, PACKET_FANOUT, group, &size) == 0 &&
                  setsockopt(sockets[0], SOL_PACKET, PACKET_FANOUT_DATA, data, data_size) == 0;
    for (size_t i = 1; joined && i < count; i++)
        joined = join(sockets[i], *group, mode);
    return joined;
}

/* Only an IPv4 packet's first fragment would show a tunnel's inner addresses. */
static uint32_t defragment_for(size_t count) {
    return count > 1 ? PACKET_FANOUT_FLAG_DEFRAG : 0;
}

bool fanout_join(const int *sockets, size_t count, struct error *error) {
    struct program program = {0};
    write_program(&program);
    struct sock_fprog code = {program.step_count, program.steps};
    uint32_t group;
    return join_all(sockets, count, PACKET_FANOUT_CBPF | defragment_for(count), &code, sizeof code,
                    &group) ||
           error_set(error, "the kernel cannot share out packets (%s); use --threads 1",
                     strerror(errno));
}

/* A group takes only sockets that are bound alike. */
static bool bind_deaf(int socket, int model) {
    struct sock_filter keep_nothing = {BPF_RET | BPF_K, 0, 0, 0};
    struct sock_fprog code = {1, &keep_nothing};
    struct sockaddr_ll address;
    socklen_t size = sizeof address;
    return setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &code, sizeof code) == 0 &&
           getsockname(model, (struct sockaddr *)&address, &size) == 0 &&
           bind(socket, (struct sockaddr *)&address, sizeof address) == 0;
}

int fanout_join_filtered(const int *sockets, size_t count, int program, struct error *error) {
    uint32_t mode = PACKET_FANOUT_EBPF | defragment_for(count), group;
    int last = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
    if (last >= 0 && bind_deaf(last, sockets[0]) &&
        join_all(sockets, count, mode, &program, sizeof program, &group) && join(last, group, mode))
        return last;
    error_set(error, "cannot attach the kernel's filter (%s); set capture.kernel_filter to off",
              strerror(errno));
    if (last >= 0)
        close(last);
    return -1;
}
