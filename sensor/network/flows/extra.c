#include "sensor/network/flows/extra.h"

#include <stdlib.h>

#include "sensor/base/list.h"

void dialogue_free(struct dialogue *dialogue) {
    if (!dialogue)
        return;
    stream_clear(&dialogue->streams[CLIENT]);
    stream_clear(&dialogue->streams[SERVER]);
    database_reader_free(dialogue->database);
    free(dialogue);
}

struct extra *extra_get(struct flow *flow) {
    if (!flow->extra && (flow->extra = malloc(sizeof *flow->extra)))
        *flow->extra = (struct extra){.flow = flow, .names.at = flow->read_at};
    return flow->extra;
}

static size_t buffer_memory(const struct flow *flow) {
    const struct extra *extra = flow->extra;
    const struct dialogue *dialogue = extra->dialogue;
    size_t memory = stream_memory(&extra->names) + (extra->http2 ? HTTP2_READER_MEMORY : 0);
    if (dialogue)
        memory += sizeof *dialogue + stream_memory(&dialogue->streams[CLIENT]) +
                  stream_memory(&dialogue->streams[SERVER]) +
                  (dialogue->database ? DATABASE_READER_MEMORY : 0);
    return memory || flow->stage == STAGE_CHUNKS ? memory + sizeof *extra : 0;
}

static bool has_hole(const struct extra *extra) {
    const struct dialogue *dialogue = extra->dialogue;
    return extra->names.pieces ||
           (dialogue && (dialogue->streams[CLIENT].pieces || dialogue->streams[SERVER].pieces));
}

static void drop_finished_readers(struct flow *flow) {
    struct extra *extra = flow->extra;
    if (flow->stage == STAGE_DONE || flow->stage == STAGE_QUIC_HANDSHAKE)
        stream_clear(&extra->names);
    if (extra->http2 && flow->stage != STAGE_HTTP2) {
        http2_reader_free(extra->http2);
        extra->http2 = NULL;
    }
    if (extra->dialogue && extra->dialogue->database && (flow->flags & FLOW_NO_DATABASE)) {
        dialogue_free(extra->dialogue);
        extra->dialogue = NULL;
    }
}

void extra_update(struct flows *flows, struct flow *flow) {
    struct extra *extra = flow->extra;
    if (!extra)
        return;
    drop_finished_readers(flow);
    if (extra->memory)
        LIST_UNLINK(flows, extra);
    flows->buffer_memory -= extra->memory;
    extra->memory = buffer_memory(flow);
    flows->buffer_memory += extra->memory;
    if (extra->memory)
        LIST_LINK_NEWEST(flows, extra);

    if (!has_hole(extra))
        extra->hole_since = 0;
    else if (!extra->hole_since)
        extra->hole_since = flows->second + 1;
    if (extra->hole_since)
        flow_table_wake(&flows->table, flow, MAX(extra->hole_since + HOLE_WAIT, flows->second + 1));
    if (extra->names.held && flows->second < flow->last_heard + TAIL_WAIT)
        flow_table_wake(&flows->table, flow, flow->last_heard + TAIL_WAIT);

    flow->read_at = extra->names.at;
    if (!extra->memory && !(flow->flags & FLOW_METERED)) {
        free(extra);
        flow->extra = NULL;
    }
}
