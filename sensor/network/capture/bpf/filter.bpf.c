/* The kernel's filter: drops the packets of dismissed connections, as flows/bypass_entry.h says.
 * When in doubt it passes, since a packet too many costs only time. */
#include "sensor/network/capture/bpf/headers.h"
#include "sensor/network/capture/bpf/shared.h"
#include "sensor/network/flows/bypass_entry.h"

enum { CLIENT, SERVER };
enum { TCP_FIN = 0x01, TCP_SYN = 0x02, TCP_RST = 0x04, TCP_ACK = 0x10, TCP_SIZE = 20 };
enum { DNS_PORT = 53, DHCP_PORT = 67, LOOPBACK_INDEX = 1, PACKET_OUTGOING = 4 };
enum verdict { DROP, PASS, DISARM };

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __uint(max_entries, 1); /* the loader sets it */
    __type(key, __u32);
    __type(value, struct bypass_entry);
} entries SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(map_flags, BPF_F_MMAPABLE);
    __uint(max_entries, 1);
    __type(key, __u32);
    __type(value, struct filter_shared);
} shared SEC(".maps");

INLINE bool has_udp_port(const struct headers *packet, __u16 port) {
    return packet->transport == IPPROTO_UDP &&
           (packet->ports[0] == bpf_htons(port) || packet->ports[1] == bpf_htons(port));
}

/* As packet_shard(). */
INLINE __u32 thread_of(const struct headers *packet, const struct filter_shared *settings) {
    if (settings->threads <= 1 || has_udp_port(packet, DHCP_PORT))
        return 0;
    __u32 sum =
        (__u32)bpf_be64_to_cpu(packet->ips[0][1]) + (__u32)bpf_be64_to_cpu(packet->ips[1][1]);
    return (sum * 2654435761U >> 16) % settings->threads;
}

INLINE bool is_from(const struct bypass_entry *entry, const struct headers *packet, int side) {
    return ((entry->ips[side][0] ^ packet->ips[0][0]) | (entry->ips[side][1] ^ packet->ips[0][1]) |
            (entry->ips[!side][0] ^ packet->ips[1][0]) |
            (entry->ips[!side][1] ^ packet->ips[1][1]) |
            (__u64)(entry->ports[side] ^ bpf_ntohs(packet->ports[0])) |
            (__u64)(entry->ports[!side] ^ bpf_ntohs(packet->ports[1]))) == 0;
}

/* RFC 8999: a long header. RTP sets the same first bit, so without the fixed bit the version's
 * first byte must be one that QUIC uses. */
INLINE bool may_open_quic(const __u8 *payload) {
    __u8 version = payload[1];
    return payload[0] >= 0xc0 || (payload[0] >= 0x80 && (version == 0 || version == 0x6b ||
                                                         version == 0xfa || version == 0xff));
}

INLINE bool opens_or_closes(const struct headers *packet) {
    return packet->transport == IPPROTO_TCP ? packet->tcp.flags & (TCP_SYN | TCP_FIN | TCP_RST)
                                            : may_open_quic(packet->udp.payload);
}

INLINE bool in_method(__u8 byte) {
    return (byte >= 'A' && byte <= 'Z') || byte == '-' || byte == '_';
}

/* Whether each byte is below 0x80 and at least a tab. */
INLINE bool is_text(__u64 bytes) {
    const __u64 ones = 0x0101010101010101;
    return ((bytes | (bytes - '\t' * ones)) & 0x80 * ones) == 0;
}

/* A TLS record, an HTTP method, or text that could be a damaged request line. */
INLINE bool may_start_message(const struct frame *frame, __u32 offset) {
    union {
        __u8 at[8];
        __u64 all;
    } start;
    if (!load(frame, offset, &start, sizeof start) || is_text(start.all))
        return true;
    if (start.at[0] >= 20 && start.at[0] <= 23)
        return start.at[1] == 3;
    return in_method(start.at[0]) && in_method(start.at[1]) && in_method(start.at[2]);
}

INLINE bool is_far(__s32 ahead) {
    return ahead > BYPASS_LONGEST_JUMP || ahead < -BYPASS_LONGEST_JUMP;
}

INLINE bool crosses_a_gib(__u32 from, __u32 to) {
    return (from ^ to) >> BYPASS_COUNT_SHIFT;
}

/* Follows sequence numbers as flows/tcp.c does: one number alone is a FIN's, and no byte. */
INLINE enum verdict judge_segment(const struct frame *frame, const struct headers *packet,
                                  struct bypass_entry *entry, __u32 mode, int side, bool sampled) {
    __u32 size = (packet->tcp.words >> 4) * 4U, length = packet->length - size;
    __u32 sequence = bpf_ntohl(packet->tcp.sequence), end = sequence + length;
    __u32 acknowledged = bpf_ntohl(packet->tcp.acknowledged);
    __u32 sent = entry->next[side], received = entry->next[!side];
    __s32 added = (__s32)(end - sent), confirmed = (__s32)(acknowledged - received);
    if (size < TCP_SIZE || size > packet->length || !(packet->tcp.flags & TCP_ACK) ||
        is_far(added) || is_far(confirmed))
        return DISARM;
    bool sends = added > (length == 0), confirms = confirmed > 1;
    if (mode == BYPASS_REPLIES && (side == CLIENT ? sends || length : confirms))
        return DISARM;
    if (side == CLIENT && length) {
        bool outgrows_earlier = sends && (__u32)added < length;
        if (outgrows_earlier || (mode == BYPASS_OPAQUE && may_start_message(frame, size)))
            return DISARM;
    }
    if ((sends && crosses_a_gib(sent, end)) || (confirms && crosses_a_gib(received, acknowledged)))
        return DISARM;
    if (sampled)
        return PASS;
    if (sends)
        entry->next[side] = end;
    if (confirms)
        entry->next[!side] = acknowledged;
    return DROP;
}

INLINE enum verdict judge_datagram(const struct headers *packet, struct bypass_entry *entry,
                                   int side, bool sampled) {
    __u32 length = bpf_ntohs(packet->udp.length);
    bool asks_one_question = packet->udp.payload[4] == 0 && packet->udp.payload[5] == 1;
    if (sampled || length < UDP_SIZE || asks_one_question ||
        entry->next[side] >> BYPASS_COUNT_SHIFT)
        return PASS;
    __sync_fetch_and_add(&entry->next[side], length - UDP_SIZE);
    return DROP;
}

INLINE enum verdict judge_side(const struct frame *frame, const struct headers *packet,
                               struct bypass_entry *entry, __u32 mode, int side, __u32 second) {
    if (side == SERVER && (mode & BYPASS_CLIENT_ONLY))
        return DISARM;
    mode &= ~(__u32)BYPASS_CLIENT_ONLY;
    if ((mode == BYPASS_DATAGRAMS) != (packet->transport == IPPROTO_UDP))
        return PASS;
    __u32 heard = entry->heard;
    bool sampled = false;
    if (heard != second) {
        entry->heard = second;
        sampled = heard / BYPASS_SAMPLE_SECONDS != second / BYPASS_SAMPLE_SECONDS;
    }
    if (packet->fragmentary)
        return DISARM;
    return mode == BYPASS_DATAGRAMS ? judge_datagram(packet, entry, side, sampled)
                                    : judge_segment(frame, packet, entry, mode, side, sampled);
}

/* The stamp comes first. The thread arms and then reads it, so one of the two sees the other. */
INLINE void disturb(struct bypass_entry *entry, const struct headers *packet,
                    const struct filter_shared *settings) {
    __u32 stamp =
        (__u32)((bpf_ktime_get_ns() + (__u64)settings->clock_offset) >> BYPASS_STAMP_SHIFT);
    __sync_fetch_and_add(&entry->disturbed, stamp - entry->disturbed); /* also a barrier */
    if (*(volatile __u32 *)&entry->mode &&
        (is_from(entry, packet, CLIENT) || is_from(entry, packet, SERVER)))
        entry->mode = BYPASS_OFF;
}

/* The thread that is to read the packet, or the number of threads if none is. */
INLINE __u32 sort_packet(struct frame *frame, struct filter_shared *settings, __u32 wire_length) {
    struct headers packet;
    if (!read_headers(frame, &packet))
        return 0;
    __u32 thread = thread_of(&packet, settings);
    if ((packet.transport != IPPROTO_TCP && packet.transport != IPPROTO_UDP) ||
        has_udp_port(&packet, DNS_PORT))
        return thread;
    __u32 hash = bypass_hash(packet.ips[0], bpf_ntohs(packet.ports[0]), packet.ips[1],
                             bpf_ntohs(packet.ports[1]));
    __u32 index = thread * (settings->entry_mask + 1) + (hash & settings->entry_mask);
    struct bypass_entry *entry = bpf_map_lookup_elem(&entries, &index);
    if (!entry)
        return thread;
    __u32 mode = *(volatile __u32 *)&entry->mode;
    enum verdict verdict = PASS;
    if (opens_or_closes(&packet))
        verdict = DISARM;
    else if (mode && is_from(entry, &packet, CLIENT))
        verdict = judge_side(frame, &packet, entry, mode, CLIENT, settings->second);
    else if (mode && is_from(entry, &packet, SERVER))
        verdict = judge_side(frame, &packet, entry, mode, SERVER, settings->second);
    if (verdict == DISARM)
        disturb(entry, &packet, settings);
    if (verdict != DROP)
        return thread;
    struct filter_count *count = &settings->skipped[bpf_get_smp_processor_id() % FILTER_CORES];
    count->packets++;
    count->bytes += wire_length;
    return settings->threads;
}

INLINE struct filter_shared *find_settings(void) {
    __u32 only = 0;
    return bpf_map_lookup_elem(&shared, &only);
}

/* As a fanout group's program, it chooses a socket; the group's last one keeps nothing. That leaves
 * each socket's own filter to the user. The kernel then shows a packet that is being sent from its
 * link header on, and others from after it. As a lone socket's own filter, it gives the number of
 * bytes to keep, and always sees the link header. Loopback shows each packet both ways. */
SEC("socket") int choose_socket(struct __sk_buff *packet) {
    struct filter_shared *settings = find_settings();
    bool outgoing = packet->pkt_type == PACKET_OUTGOING;
    if (!settings)
        return 0;
    __u32 thread = settings->threads, link = outgoing || settings->on_socket ? ETH_HLEN : 0;
    if (!outgoing || packet->ifindex != LOOPBACK_INDEX) {
        struct frame frame = {packet, false, link, packet->len,
                              bpf_ntohs((__be16)packet->protocol)};
        __u32 hidden = ETH_HLEN - link + (packet->vlan_present ? 4 : 0);
        thread = sort_packet(&frame, settings, packet->len + hidden);
    }
    return settings->on_socket ? (thread ? 0 : -1) : (int)thread;
}

SEC("xdp.frags") int drop_in_driver(struct xdp_md *packet) {
    struct filter_shared *settings = find_settings();
    struct frame frame = {packet, true, 0, (__u32)bpf_xdp_get_buff_len(packet), 0};
    if (!settings || !skip_link_header(&frame, ETH_HLEN))
        return XDP_PASS;
    return sort_packet(&frame, settings, frame.length) == settings->threads ? XDP_DROP : XDP_PASS;
}
