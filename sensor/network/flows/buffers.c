#include "sensor/network/flows/buffers.h"

#include "sensor/network/flows/dialogue.h"
#include "sensor/network/flows/extra.h"
#include "sensor/network/flows/messages.h"
#include "sensor/network/flows/quic_hello.h"

static void flush_streams(struct flows *flows, struct flow *flow) {
    struct side_reader reading = {flows, flow, CLIENT};
    stream_flush(&flow->extra->names, (struct stream_reader){messages_read, &reading});
    for (int side = CLIENT; flow->extra->dialogue && side <= SERVER; side++) {
        reading.side = (enum side)side;
        stream_flush(&flow->extra->dialogue->streams[side],
                     (struct stream_reader){dialogue_read, &reading});
    }
}

void buffers_read_overdue(struct flows *flows, struct flow *flow) {
    struct extra *extra = flow->extra;
    struct side_reader reading = {flows, flow, CLIENT};
    if (flow->transport == TRANSPORT_UDP)
        quic_hello_read_overdue(flows, flow);
    else if (extra->hole_since && flows->second >= extra->hole_since + HOLE_WAIT)
        flush_streams(flows, flow);
    else if (flows->clock - extra->names.ref.time >= SECOND)
        stream_remind(&extra->names, (struct stream_reader){messages_read, &reading});
    extra_update(flows, flow);
}

void buffers_give_up(struct flows *flows, struct flow *flow) {
    struct extra *extra = flow->extra;
    if (flow->transport == TRANSPORT_UDP)
        quic_hello_read_overdue(flows, flow);
    else
        flush_streams(flows, flow);
    stream_clear(&extra->names);
    dialogue_free(extra->dialogue);
    extra->dialogue = NULL;
    if (flow->stage == STAGE_HTTP2 || flow->stage == STAGE_CHUNKS)
        flow->stage = STAGE_SEARCH;
    extra_update(flows, flow);
}

void buffers_evict(struct flows *flows) {
    while (flows->buffer_memory > flows->buffer_cap) {
        flows->stats.buffers_evicted++;
        buffers_give_up(flows, flows->oldest->flow);
    }
}
