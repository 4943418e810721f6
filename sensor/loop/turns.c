/* The numbers here describe TLS, HTTP/2 and QUIC. What describes an agent is in rules/loop.yaml. */
#include "sensor/loop/turns.h"

enum {
    CONTROL_OVER_TCP = 96,   /* window updates, pings, settings, alerts */
    CONTROL_OVER_QUIC = 128, /* acknowledgements too */
    FULL_PACKET = 1000,
    HELLO_LARGEST = 4096,
    WINDOW_SMALLEST = 30000,     /* servers top up HTTP/2's 64 KB window once half of it is used */
    INTERJECTION_LARGEST = 1400, /* session tickets and settings, sent while a request goes up */
};

static const nanos round_trip = 300 * MILLISECOND; /* a request waits this long for its window */
static const nanos stall = 5 * SECOND;             /* or this long for a slow or lossy path */
static const nanos stream_gap = 250 * MILLISECOND; /* between the events of a streamed reply */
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
        (meter->mid_request || window_opened) && turn->reply_end - meter->request_end <= round_trip;
    return time - meter->request_end <= (stalled ? stall : round_trip);
}

static void add_to_request(struct turn_meter *meter, uint32_t bytes, nanos time) {
    meter->mid_request = bytes >= FULL_PACKET && bytes == meter->last_size;
    meter->last_size = bytes;
    meter->request_end = time;
    meter->current.request_bytes += bytes;
    meter->current.reply_bytes = 0;
    meter->current.reply_start = meter->current.reply_end = time;
}

/* Small packets may be the last events of a stream, but a keep-alive must not prolong it. */
static void add_to_reply(struct turn *turn, uint32_t bytes, bool is_small, nanos time) {
    if (is_small && (!turn->reply_bytes || time - turn->reply_end > stream_gap))
        return;
    if (!turn->reply_bytes)
        turn->reply_start = time;
    turn->reply_bytes += bytes;
    turn->reply_end = time;
}

static bool begin_turn(struct turn_meter *meter, uint32_t bytes, nanos time, struct turn *out) {
    struct turn *turn = &meter->current;
    bool awaits_reply = !turn->reply_bytes && time < turn_meter_deadline(meter);
    if (awaits_reply || time - turn->reply_end <= stream_gap)
        turn->reply_end = time;
    bool ended = turn_meter_flush(meter, out);
    turn->request_start = time;
    add_to_request(meter, bytes, time);
    return ended;
}

bool turn_meter_add(struct turn_meter *meter, enum protocol protocol, bool from_client,
                    uint32_t bytes, nanos time, struct turn *out) {
    bool is_small = bytes <= (protocol == PROTOCOL_QUIC ? CONTROL_OVER_QUIC : CONTROL_OVER_TCP);
    if (!bytes || (!is_open(meter) && (is_small || !from_client)))
        return false;
    time = MAX(time, meter->current.reply_end); /* merged taps can be out of order */
    if (!from_client && is_small)
        meter->control_at = time;
    if (!from_client)
        add_to_reply(&meter->current, bytes, is_small, time);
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

bool turn_meter_flush(struct turn_meter *meter, struct turn *out) {
    bool was_open = is_open(meter);
    if (was_open)
        *out = meter->current;
    *meter = (struct turn_meter){0};
    return was_open;
}
