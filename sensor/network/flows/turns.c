/* The numbers here describe TLS, HTTP/2 and QUIC. What describes an agent is in rules/loop.yaml. */
#include "sensor/network/flows/turns.h"

enum {
    CONTROL_OVER_TCP = 96,   /* window updates, pings, settings, alerts */
    CONTROL_OVER_QUIC = 128, /* acknowledgements too */
    FULL_PACKET = 1000,
    HELLO_LARGEST = 4096,
    WINDOW_SMALLEST = 30000,     /* servers top up HTTP/2's 64 KB window once half of it is used */
    INTERJECTION_LARGEST = 1400, /* session tickets and settings, sent while a request goes up */
    TRICKLE_SHORTEST = 4,        /* so many small packets in a row are no control frames */
};

static const nanos round_trip = 300 * MILLISECOND; /* a request waits this long for its window */
static const nanos stall = 5 * SECOND;             /* or this long for a slow or lossy path */
static const nanos stream_gap = 250 * MILLISECOND; /* between the events of a streamed reply */
static const nanos handshake_wait = SECOND;
static const nanos reply_wait = 2 * MINUTE, reply_silence = 30 * SECOND;

static bool is_open(const struct turn_meter *meter) {
    return meter->current.request_bytes > 0;
}

static bool is_answered(const struct turn_meter *meter) {
    return meter->current.reply_bytes > INTERJECTION_LARGEST;
}

static bool continues_request(const struct turn_meter *meter, nanos time) {
    const struct turn *turn = &meter->current;
    if (!is_open(meter) || is_answered(meter) ||
        (turn->reply_bytes && turn->request_bytes <= HELLO_LARGEST))
        return false;
    bool window_opened =
        turn->request_bytes >= WINDOW_SMALLEST && time - meter->control_at <= round_trip;
    bool stalled =
        (meter->mid_request || window_opened) && turn->reply_end - turn->request_end <= round_trip;
    return time - turn->request_end <= (stalled ? stall : round_trip);
}

static void add_to_request(struct turn_meter *meter, uint32_t bytes, nanos time) {
    meter->mid_request = bytes >= FULL_PACKET && bytes == meter->last_size;
    meter->last_size = bytes;
    meter->trickle = 0;
    meter->current.request_bytes += bytes;
    meter->current.reply_bytes = 0;
    meter->current.request_end = meter->current.reply_end = time;
}

/* A keep-alive must not prolong a reply. But small packets may be a stream's last events, and on a
 * compressed WebSocket they may be all of it. */
static bool small_packet_is_reply(struct turn_meter *meter, nanos time) {
    const struct turn *turn = &meter->current;
    bool close = time - meter->control_at <= stream_gap;
    meter->trickle = close ? MIN(meter->trickle + 1, TRICKLE_SHORTEST) : 1;
    meter->control_at = time;
    return (turn->reply_bytes && time - turn->reply_end <= stream_gap) ||
           (meter->trickle == TRICKLE_SHORTEST && time - turn->request_end > round_trip);
}

static void add_to_reply(struct turn_meter *meter, uint32_t bytes, bool is_small, nanos time) {
    if (is_small && !small_packet_is_reply(meter, time))
        return;
    meter->current.reply_bytes += bytes;
    meter->current.reply_end = time;
}

static bool begin_turn(struct turn_meter *meter, uint32_t bytes, nanos time, struct turn *out) {
    struct turn *turn = &meter->current;
    if (is_open(meter) && !turn->reply_bytes && time < turn_meter_deadline(meter))
        turn->reply_end = time; /* it is still awaited */
    if (time - turn->reply_end <= stream_gap)
        turn->overlapped_at = time;
    bool ended = turn_meter_flush(meter, out);
    turn->request_start = time;
    add_to_request(meter, bytes, time);
    return ended;
}

bool turn_meter_add(struct turn_meter *meter, enum protocol protocol, bool from_client,
                    uint32_t bytes, nanos time, struct turn *out) {
    bool is_small = bytes <= (protocol == PROTOCOL_QUIC ? CONTROL_OVER_QUIC : CONTROL_OVER_TCP);
    /* Metering starts at the hello's last packet, which may be too small to open a turn. */
    if (!from_client && !is_small && !is_open(meter) && !meter->past_handshakes)
        meter->handshakes = MAX(meter->handshakes, 1);
    if (!bytes || (!is_open(meter) && (is_small || !from_client)))
        return false;
    time = MAX(time, meter->current.reply_end); /* merged taps can be out of order */
    if (!from_client)
        add_to_reply(meter, bytes, is_small, time);
    else if (continues_request(meter, time) && !(is_small && meter->current.reply_bytes))
        add_to_request(meter, bytes, time);
    else if (!is_small)
        return begin_turn(meter, bytes, time, out);
    return false;
}

nanos turn_meter_deadline(const struct turn_meter *meter) {
    if (!is_open(meter))
        return TIME_NEVER;
    return meter->current.reply_end + (is_answered(meter) ? reply_silence : reply_wait);
}

/* TLS's own, which brings certificates, or one such as an upgrade to a WebSocket. */
static bool is_handshake(const struct turn *turn) {
    return turn->reply_bytes && turn->reply_end - turn->request_end <= handshake_wait &&
           (!turn->handshakes || turn->reply_bytes <= HELLO_LARGEST);
}

bool turn_meter_flush(struct turn_meter *meter, struct turn *out) {
    if (!is_open(meter))
        return false;
    *out = meter->current;
    out->handshakes = meter->handshakes;
    bool past = meter->past_handshakes || out->request_bytes > HELLO_LARGEST;
    unsigned handshakes = past ? 0 : out->handshakes + is_handshake(out);
    *meter = (struct turn_meter){.past_handshakes = past,
                                 .handshakes = (uint8_t)MIN(handshakes, UINT8_MAX)};
    return true;
}
