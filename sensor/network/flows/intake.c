#include "sensor/network/flows/intake.h"

#include <stdlib.h>

#include "parsers/packet/layers.h"
#include "parsers/wire/dhcp.h"
#include "sensor/network/flows/overlays.h"

enum { FEWEST_DATAGRAMS = 2, MOST_DATAGRAMS = 1024 };

void intake_init(struct intake *intake, size_t memory) {
    size_t datagrams = MIN(MAX(memory / FRAGMENTS_MEMORY_EACH, FEWEST_DATAGRAMS), MOST_DATAGRAMS);
    *intake = (struct intake){.key = hash_key_secret(), .fragment_capacity = datagrams};
}

void intake_free(struct intake *intake) {
    fragments_free(intake->fragments);
    free(intake->overlays);
}

struct flow_stats intake_stats(const struct intake *intake) {
    struct flow_stats stats = intake->stats;
    stats.unfinished_datagrams = intake->fragments ? fragments_unfinished(intake->fragments) : 0;
    return stats;
}

/* A joined datagram may be a tunnel's, with a fragment inside. */
static enum packet_status join(struct intake *intake, struct segment *segment) {
    intake->stats.fragments++;
    if (!intake->fragments)
        intake->fragments = fragments_new(intake->fragment_capacity, intake->key.words[0]);
    enum packet_status status = PACKET_FRAGMENT;
    for (int depth = 0; depth < PACKET_LAYERS_MAX && status == PACKET_FRAGMENT; depth++) {
        if (!intake->fragments || !fragments_add(intake->fragments, segment, intake->clock))
            break;
        status = packet_decode_joined(segment);
    }
    return status;
}

static void count_oddities(struct flow_stats *stats, uint8_t oddities) {
    stats->tunnelled += (oddities & PACKET_TUNNELLED) != 0;
    stats->zero_ip_length += (oddities & PACKET_ZERO_LENGTH) != 0;
    stats->bad_checksums += (oddities & PACKET_BAD_CHECKSUM) != 0;
}

static void note_overlay(struct intake *intake, const struct segment *segment) {
    if (!intake->overlays)
        intake->overlays = overlays_new();
    intake->stats.overlapping_addresses +=
        intake->overlays && overlays_note(intake->overlays, segment);
}

static nanos count_packet(struct intake *intake, const struct packet *packet) {
    struct flow_stats *stats = &intake->stats;
    stats->packets++;
    stats->bytes += packet->length;
    stats->truncated += packet->captured < packet->length;
    nanos time = packet->time;
    if (time <= 0 || time > TIME_MAX) {
        stats->absurd_times++;
        time = MAX(intake->clock, MILLISECOND); /* the time 0 would mean unknown */
    } else {
        stats->first = stats->first && stats->first < time ? stats->first : time;
        stats->last = MAX(stats->last, time);
    }
    intake->clock = MAX(intake->clock, time);
    return time;
}

static enum packet_status decode(const struct packet *packet, struct segment *out) {
    size_t missing = packet->length > packet->captured ? packet->length - packet->captured : 0;
    return packet_decode(packet->link, packet->data, packet->captured, missing, out);
}

enum intake_result intake_read(struct intake *intake, const struct packet *packet,
                               struct arrival *out) {
    struct flow_stats *stats = &intake->stats;
    struct segment *segment = &out->segment;
    out->ref = (struct packet_ref){count_packet(intake, packet), packet->source, packet->record};
    out->clock = intake->clock;
    out->order = stats->packets;
    enum packet_status status = decode(packet, segment);
    bool joined = status == PACKET_FRAGMENT;
    if (joined)
        status = join(intake, segment);
    count_oddities(stats, segment->oddities);
    if (status == PACKET_SEGMENT) {
        if (segment->oddities & PACKET_OVERLAY)
            note_overlay(intake, segment);
        out->hash = flow_hash(&intake->key, &segment->source, segment->source_port,
                              &segment->destination, segment->destination_port);
        return joined ? INTAKE_JOINED : INTAKE_ARRIVAL;
    }
    stats->not_ip += status == PACKET_NOT_IP;
    stats->malformed += status == PACKET_MALFORMED;
    stats->unknown_link += status == PACKET_UNKNOWN_LINK;
    return status == PACKET_UNKNOWN_LINK ? INTAKE_UNKNOWN_LINK : INTAKE_NOTHING;
}

/* The kernel computes the same, in capture/fanout.c and in capture/bpf/filter.bpf.c. */
static uint32_t pair_shard(const struct segment *segment) {
    uint32_t sum = big32(segment->source.bytes + 12) + big32(segment->destination.bytes + 12);
    return sum * 2654435761U >> 16;
}

/* A DHCP request and its answer have different addresses, and one reader must see both. */
uint32_t segment_shard(const struct segment *segment) {
    bool dhcp = segment->transport == TRANSPORT_UDP && has_port(segment, DHCP_SERVER_PORT);
    return dhcp ? 0 : pair_shard(segment);
}

uint32_t packet_shard(const struct packet *packet) {
    struct segment segment;
    enum packet_status status = decode(packet, &segment);
    if (status == PACKET_SEGMENT)
        return segment_shard(&segment);
    return status == PACKET_FRAGMENT ? pair_shard(&segment) : 0;
}
