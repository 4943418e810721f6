/* Splits one encrypted connection into requests and replies, from sizes and times alone. Lives in
 * a flow on a packet thread. A zeroed meter is ready.
 *
 * HTTP/2 and QUIC carry several exchanges at once. Where a request starts while the reply before
 * it may still be coming, that turn's `overlapped_at` is exactly the next one's `request_start`. */
#pragma once
#include "sensor/facts/observation.h"

struct turn_meter {
    struct turn current; /* open while it has request bytes */
    nanos control_at;    /* the server's latest small packet, which may have been a window update */
    uint32_t last_size;  /* of the request's latest packet */
    bool mid_request;    /* its latest two packets were full, so more is on the way */
    bool past_handshakes;
    uint8_t handshakes;
    uint8_t trickle; /* the server's small packets in close succession */
};

/* Takes one packet's new payload bytes, repeats left out. True when that ended a turn. */
bool turn_meter_add(struct turn_meter *meter, enum protocol protocol, bool from_client,
                    uint32_t bytes, nanos time, struct turn *out);
/* When silence ends the open turn; TIME_NEVER if there is none. */
nanos turn_meter_deadline(const struct turn_meter *meter);
/* For the deadline and the flow's end. True when a turn was open. */
bool turn_meter_flush(struct turn_meter *meter, struct turn *out);
