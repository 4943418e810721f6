/* A citation names the packet that completed a message. A ClientHello often takes two, and
 * Wireshark shows no name without the first, so the sender's packets just before it come along. */
#include <stdlib.h>

#include "parsers/base/buffer.h"
#include "parsers/base/memory.h"
#include "parsers/packet/packet.h"
#include "sensor/network/capture/file.h"
#include "sensor/output/report/excerpts.h"

enum { LOOK_BACK = 1024, LEAD_UP_MOST = 8 };
static const nanos lead_up_time = SECOND;

struct recent {
    uint64_t record;
    struct capture_packet packet; /* points into `bytes` */
    struct buffer bytes;
};

static void remember(struct recent *recents, uint64_t record, const struct capture_packet *packet) {
    struct recent *recent = &recents[record % LOOK_BACK];
    buffer_truncate(&recent->bytes, 0);
    buffer_add(&recent->bytes, packet->data, packet->captured);
    recent->record = record;
    recent->packet = *packet;
    recent->packet.data = (const uint8_t *)recent->bytes.data;
}

static bool carries_data(const struct capture_packet *packet, struct segment *out) {
    size_t missing = packet->length - MIN(packet->captured, packet->length);
    return packet_decode(packet->link, packet->data, packet->captured, missing, out) ==
               PACKET_SEGMENT &&
           out->length;
}

static bool same_way(const struct segment *a, const struct segment *b) {
    return a->transport == b->transport && a->source_port == b->source_port &&
           a->destination_port == b->destination_port && ip_equal(a->source, b->source) &&
           ip_equal(a->destination, b->destination);
}

static bool hand_over(const struct recent *recents, struct cited_record *citation,
                      const struct capture_packet *packet, const struct excerpt_sink *sink) {
    const struct recent *lead_up[LEAD_UP_MOST];
    size_t count = 0;
    struct segment cited, earlier;
    uint64_t reach = carries_data(packet, &cited) ? MIN(LOOK_BACK, citation->record - 1) : 0;
    for (uint64_t back = 1; back <= reach && count < LEAD_UP_MOST; back++) {
        const struct recent *recent = &recents[(citation->record - back) % LOOK_BACK];
        if (packet->time - recent->packet.time <= lead_up_time &&
            carries_data(&recent->packet, &earlier) && same_way(&earlier, &cited))
            lead_up[count++] = recent;
    }
    while (count--)
        if (!sink->take_packet(sink->context, citation, lead_up[count]->record,
                               &lead_up[count]->packet))
            return false;
    return sink->take_packet(sink->context, citation, citation->record, packet);
}

void excerpt_capture(struct input *input, struct citations citations,
                     const struct excerpt_sink *sink) {
    struct capture_file *file = capture_file_new(input);
    struct recent *recents = must_alloc(LOOK_BACK * sizeof *recents);
    struct cited_record *next = citations.items, *end = next + citations.count;
    struct capture_packet packet;
    for (bool goes_on = true; goes_on && next < end && capture_file_next(file, &packet);) {
        uint64_t record = capture_file_records(file);
        for (; goes_on && next < end && next->record == record; next++)
            if (!packet.time || !next->time || llabs(packet.time - next->time) < MILLISECOND)
                goes_on = hand_over(recents, next, &packet, sink);
        if (next < end && next->record - record <= LOOK_BACK)
            remember(recents, record, &packet);
    }
    for (size_t i = 0; i < LOOK_BACK; i++)
        buffer_free(&recents[i].bytes);
    free(recents);
    capture_file_free(file);
}
