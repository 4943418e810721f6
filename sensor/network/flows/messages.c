#include "sensor/network/flows/messages.h"

#include "parsers/wire/proxy_header.h"
#include "parsers/wire/socks.h"
#include "sensor/network/flows/extra.h"
#include "sensor/network/flows/meter.h"
#include "sensor/network/flows/naming.h"

enum {
    WRAPPER_LONGEST = 40, /* MySQL's and SQL Server's bytes before a hello in its segment */
    TLS_HANDSHAKE = 22,
    LONG_MESSAGE = 4096,
    METHOD_LONGEST = 20,
};

/* One pass over a view. */
struct pass {
    struct flows *flows;
    struct flow *flow;
    const struct stream_view *view;
    struct cursor rest;
    uint64_t skip; /* what follows `rest` and is of no interest */
};

static bool is_capital(uint8_t byte) {
    return byte >= 'A' && byte <= 'Z';
}

/* Judges as many of the first bytes as there are. */
static bool could_start(struct cursor bytes) {
    if (bytes.left && bytes.at[0] == TLS_HANDSHAKE)
        return (bytes.left < 2 || bytes.at[1] == 3) && (bytes.left < 6 || bytes.at[5] == 1);
    size_t size = 0;
    while (size < MIN(bytes.left, METHOD_LONGEST) && is_capital(bytes.at[size]))
        size++;
    return size == bytes.left ? size > 0 : size >= 3 && bytes.at[size] == ' ';
}

bool messages_surely_start(struct cursor bytes) {
    if (bytes.left < 16 || !could_start(bytes))
        return false;
    if (bytes.at[0] == TLS_HANDSHAKE)
        return bytes.at[6] == 0 && bytes.at[9] == 3;
    struct http_request request;
    return http_read_request(&bytes, &request) != PARSE_OTHER && request.method.left;
}

static void stop_reading(struct flow *flow) {
    flow->stage = STAGE_DONE;
    flow->flags |= FLOW_NO_DATABASE;
}

static bool cannot_wait(const struct pass *pass) {
    return pass->view->last || pass->view->overdue;
}

static enum parse_status read_hello(struct pass *pass) {
    struct tls_hello hello;
    enum parse_status status = tls_read_hello(&pass->rest, &pass->flows->scratch, &hello);
    if (status == PARSE_OTHER)
        return status;
    /* The rest of the hello only gives a fingerprint, so few names are worth the wait. */
    if (status == PARSE_NEED_MORE &&
        (!hello.name.length ||
         (!cannot_wait(pass) && name_is_wanted(pass->flows, pass->flow, &hello.name))))
        return status;
    if (status != PARSE_OK && !hello.name.length) {
        pass->flow->flags |= FLOW_NAME_LOST;
        return PARSE_OTHER;
    }
    struct flow_name naming = {PROTOCOL_TLS, &hello.name, &hello, .whole_hello = status == PARSE_OK,
                               .ref = pass->view->ref};
    report_name(pass->flows, pass->flow, &naming);
    stop_reading(pass->flow);
    return PARSE_OK;
}

/* The target is answered only once the proxy agrees. */
static void open_tunnel(struct flow *flow) {
    flow->flags |= FLOW_TUNNELLED | FLOW_AWAITS_PROXY;
    flow->flags &= ~(uint32_t)FLOW_ANSWERED;
    flow->probes = 0;
}

void messages_take_proxy_reply(struct flows *flows, struct flow *flow, struct cursor bytes) {
    bool granted = true;
    unsigned code;
    struct cursor reply = bytes;
    if (http_read_reply(&reply, &code) != PARSE_OTHER)
        granted = code / 100 == 2;
    else if (socks_read_reply(bytes, &granted) == PARSE_NEED_MORE)
        return;
    flow->flags &= ~(uint32_t)FLOW_AWAITS_PROXY;
    if (granted)
        flow_note_answer(flows, flow);
}

static void report_request(struct pass *pass, enum protocol protocol,
                           const struct http_request *request) {
    struct flow *flow = pass->flow;
    if (request->connect && protocol == PROTOCOL_HTTP)
        open_tunnel(flow);
    else if (request->absolute || request->connect)
        flow->flags |= FLOW_TUNNELLED;
    if (!request->connect)
        flow->flags |= FLOW_NO_DATABASE;
    bool proxied = request->port && (flow->flags & FLOW_TUNNELLED);
    bool inference = rules_is_inference(pass->flows->interest.rules, request->method, request->path,
                                        proxied ? request->port : flow->ports[SERVER]);
    struct flow_name naming = {protocol, &request->name, .inference = inference,
                               .ref = pass->view->ref};
    report_name(pass->flows, flow, &naming);
}

static void skip_body(struct pass *pass, struct http_body body) {
    if (http_skip_body(&body, &pass->rest) != PARSE_NEED_MORE)
        return;
    if (http_body_is_counted(&body)) {
        pass->skip = body.left;
    } else if (extra_get(pass->flow)) {
        pass->flow->extra->body = body;
        pass->flow->stage = STAGE_CHUNKS;
    }
}

static enum parse_status read_request(struct pass *pass) {
    struct http_request request;
    enum parse_status status = http_read_request(&pass->rest, &request);
    if (status == PARSE_OTHER || (status == PARSE_NEED_MORE && !cannot_wait(pass)))
        return status;
    if (status == PARSE_OK || request.name.length)
        report_request(pass, PROTOCOL_HTTP, &request);
    if (status == PARSE_OK)
        skip_body(pass, request.body);
    return status;
}

static enum parse_status read_preface(struct pass *pass) {
    enum parse_status status = http2_read_preface(&pass->rest);
    if (status != PARSE_OK)
        return status;
    struct extra *extra = extra_get(pass->flow);
    if (!extra)
        return PARSE_TOO_BIG;
    http2_reader_free(extra->http2);
    extra->http2 = http2_reader_new();
    pass->flow->stage = extra->http2 ? STAGE_HTTP2 : STAGE_SEARCH;
    pass->flow->flags |= FLOW_NO_DATABASE;
    return PARSE_OK;
}

static enum parse_status read_http2(struct pass *pass) {
    struct http_request request;
    enum parse_status status = http2_next_request(pass->flow->extra->http2, &pass->rest, &request);
    if (status == PARSE_OK)
        report_request(pass, PROTOCOL_HTTP2, &request);
    return status;
}

static enum parse_status read_socks(struct pass *pass) {
    struct socks_request request;
    enum parse_status status = socks_read_request(&pass->rest, &request);
    if (status != PARSE_OK || !request.connect)
        return status;
    if (!request.name.length)
        host_name_from_ip(request.target.ip, &request.name);
    open_tunnel(pass->flow);
    struct flow_name naming = {PROTOCOL_SOCKS, &request.name, .ref = pass->view->ref};
    report_name(pass->flows, pass->flow, &naming);
    return PARSE_OK;
}

/* A PROXY header's addresses are only a claim, so the flow keeps its own. */
static enum parse_status read_opening(struct pass *pass) {
    struct proxy_header header;
    if (pass->rest.at[0] == 4 || pass->rest.at[0] == 5)
        return read_socks(pass);
    return proxy_header_read(&pass->rest, &header);
}

/* On a port other than 53, DNS shows in a whole question that leaves no doubt. */
static enum parse_status read_lookup(struct pass *pass) {
    struct cursor rest = pass->rest;
    struct dns_message message;
    if (dns_read_stream(&rest, &message) != PARSE_OK || !dns_is_certain(&message))
        return PARSE_OTHER;
    pass->flow->protocol = PROTOCOL_DNS;
    pass->flow->stage = STAGE_DONE;
    return PARSE_OK;
}

static enum parse_status read_wrapped_hello(struct pass *pass) {
    const uint8_t *start =
        memchr(pass->rest.at, TLS_HANDSHAKE, MIN(pass->rest.left, WRAPPER_LONGEST));
    for (size_t at = start ? (size_t)(start - pass->rest.at) : WRAPPER_LONGEST;
         at < MIN(pass->rest.left, WRAPPER_LONGEST); at++) {
        struct cursor hello = cursor_of(pass->rest.at + at, pass->rest.left - at);
        if (at && hello.at[0] == TLS_HANDSHAKE && messages_surely_start(hello)) {
            pass->rest = hello;
            return PARSE_OK;
        }
    }
    return PARSE_OTHER;
}

static enum parse_status read_message(struct pass *pass) {
    struct flow *flow = pass->flow;
    uint8_t first = pass->rest.at[0];
    enum parse_status status = PARSE_OTHER;
    if (flow->probes == 0 && (flow->protocol == PROTOCOL_NONE || (flow->flags & FLOW_TUNNELLED)))
        status = read_opening(pass);
    if (status == PARSE_OTHER && first == 'P')
        status = read_preface(pass);
    if (status == PARSE_OTHER)
        status = first >= 20 && first <= TLS_HANDSHAKE ? read_hello(pass) : read_request(pass);
    if (status == PARSE_OTHER && flow->probes == 0 && flow->protocol == PROTOCOL_NONE)
        status = read_lookup(pass);
    if (status == PARSE_OTHER && flow->probes < EARLY_SEGMENTS)
        status = read_wrapped_hello(pass);
    return status;
}

/* Encrypted from its first byte on: DNS may still name it, and its turns still count. */
static void note_other_bytes(struct flows *flows, struct flow *flow, struct cursor bytes) {
    flow->stage = STAGE_SEARCH;
    flow->probes = (uint8_t)MIN(flow->probes + 1, UINT8_MAX);
    if (flow->protocol != PROTOCOL_NONE || !tls_is_record(bytes))
        return;
    flow->protocol = PROTOCOL_TLS;
    flow->flags |= FLOW_NO_DATABASE;
    meter_start(flows, flow);
}

static enum parse_status read_step(struct pass *pass) {
    struct flow *flow = pass->flow;
    if (flow->stage == STAGE_HTTP2)
        return read_http2(pass);
    bool in_body = flow->stage == STAGE_CHUNKS;
    if (!in_body)
        flow->stage = STAGE_MESSAGE;
    enum parse_status status =
        in_body ? http_skip_body(&flow->extra->body, &pass->rest) : read_message(pass);
    if (in_body && status == PARSE_OK)
        flow->stage = STAGE_MESSAGE;
    return status;
}

/* Reading a long message again for each of its bytes would take quadratic time. A timer shows the
 * bytes again if no more come. */
static bool is_dripping(const struct pass *pass) {
    size_t size = pass->view->bytes.left, added = size - pass->view->older;
    return size >= LONG_MESSAGE && !cannot_wait(pass) && added < 16 && size % 256 >= added;
}

size_t messages_read(void *reading, const struct stream_view *view) {
    const struct side_reader *of = reading;
    struct flow *flow = of->flow;
    struct pass pass = {of->flows, flow, view, cursor_of(view->bytes.at, view->bytes.left), 0};
    if (view->after_gap && flow->stage != STAGE_DONE) {
        flow->flags |= flow->stage != STAGE_SEARCH ? FLOW_NAME_LOST : 0;
        flow->stage = STAGE_SEARCH;
        flow->probes = MAX(flow->probes, 1);
    }
    if (is_dripping(&pass))
        return 0;
    while (pass.rest.left && flow->stage != STAGE_DONE) {
        struct cursor before = pass.rest;
        enum parse_status status = read_step(&pass);
        if (status == PARSE_NEED_MORE)
            break;
        if (status == PARSE_OK)
            continue;
        note_other_bytes(pass.flows, flow, before);
        /* What was held may have been a false start, before a segment that is a true one. */
        pass.rest = view->bytes;
        cursor_take(&pass.rest, view->older);
        if (pass.rest.left >= before.left)
            return view->bytes.left;
    }
    if (flow->stage == STAGE_DONE)
        return view->bytes.left;
    if (view->last && flow->stage != STAGE_SEARCH)
        flow->flags |= FLOW_NAME_LOST;
    return view->bytes.left - pass.rest.left + pass.skip;
}

/* Without a SYN, the first segments that are seen need not be the first that were sent. */
static bool is_adrift(const struct flow *flow) {
    return !(flow->flags & (FLOW_OPENED | FLOW_NAMED)) && flow->probes < EARLY_SEGMENTS &&
           flow->protocol == PROTOCOL_NONE;
}

static void take_segment(struct side_reader *reading, struct stream *stream,
                         const struct chunk *chunk) {
    struct flow *flow = reading->flow;
    int32_t ahead = sequence_ahead(chunk->sequence, stream->at);
    bool before_start = !(flow->flags & FLOW_NAMED) && flow->bytes[CLIENT] < INT32_MAX &&
                        sequence_ahead(chunk->sequence, flow->start) < 0 &&
                        (flow->stage == STAGE_MESSAGE || flow->stage == STAGE_SEARCH);
    bool out_of_turn = before_start || (flow->stage == STAGE_SEARCH && !stream->held && ahead > 0);
    bool may_be_tail = is_adrift(flow) && !stream->held;
    if (out_of_turn && !could_start(chunk->bytes)) {
        note_other_bytes(reading->flows, flow, chunk->bytes);
        bool kept = flow->probes <= EARLY_SEGMENTS && flow->protocol == PROTOCOL_NONE &&
                    stream_park(stream, chunk);
        if (!kept && !before_start)
            stream->at = chunk_end(chunk);
        return;
    }
    if (out_of_turn) /* a message may start at any segment */
        stream_restart(stream, chunk->sequence);
    if (before_start)
        flow->start = chunk->sequence;
    stream_add(stream, chunk, (struct stream_reader){messages_read, reading});
    if (may_be_tail && is_adrift(flow) && chunk->sequence == flow->start)
        stream_park(stream, chunk);
}

void messages_take(struct flows *flows, struct flow *flow, const struct chunk *chunk) {
    if (flow->protocol == PROTOCOL_TLS && flow->stage == STAGE_SEARCH &&
        flow->probes >= EARLY_SEGMENTS && chunk->bytes.left && chunk->bytes.at[0] != TLS_HANDSHAKE)
        return; /* encrypted, and joined late */
    struct side_reader reading = {flows, flow, CLIENT};
    struct stream unbuffered = {.at = flow->read_at};
    struct stream *stream = flow->extra ? &flow->extra->names : &unbuffered;
    take_segment(&reading, stream, chunk);
    if (stream != &unbuffered)
        return;
    flow->read_at = stream->at;
    if (flow->extra || (stream_memory(stream) && extra_get(flow))) {
        flow->extra->names = unbuffered;
        return;
    }
    if ((stream->after_gap || stream_memory(stream)) && flow->stage != STAGE_DONE)
        flow->stage = STAGE_SEARCH;
    if (stream_memory(stream))
        stream_clear(stream);
}
