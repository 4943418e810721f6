#include "sensor/network/flows/quic_hello.h"

#include <stdlib.h>

#include "sensor/network/flows/extra.h"
#include "sensor/network/flows/naming.h"

void quic_hello_report(struct flows *flows, struct flow *flow, const struct tls_hello *hello,
                       bool whole, const struct packet_ref *ref) {
    struct flow_name naming = {PROTOCOL_QUIC, &hello->name, hello, .whole_hello = whole,
                               .ref = *ref};
    report_name(flows, flow, &naming);
    flow->stage = STAGE_QUIC_HANDSHAKE;
}

struct cursor quic_hello_saved(const struct flow *flow) {
    return flow->extra ? cursor_of(flow->extra->names.bytes, flow->extra->names.held)
                       : cursor_of(NULL, 0);
}

void quic_hello_save(struct flows *flows, struct flow *flow, const struct packet_ref *ref) {
    struct cursor saved = quic_saved(flows->quic);
    struct extra *extra = extra_get(flow);
    uint8_t *bytes = extra ? realloc(extra->names.bytes, saved.left) : NULL;
    if (!bytes)
        return;
    extra->names.bytes = memcpy(bytes, saved.at, saved.left);
    extra->names.held = extra->names.capacity = (uint32_t)saved.left;
    extra->names.ref = *ref;
}

void quic_hello_read_overdue(struct flows *flows, struct flow *flow) {
    struct tls_hello hello;
    if (quic_hello_saved(flow).left && quic_saved_name(quic_hello_saved(flow), &hello))
        quic_hello_report(flows, flow, &hello, false, &flow->extra->names.ref);
}
