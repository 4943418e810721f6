/* RFC 5424 messages over UDP (RFC 5426), TCP (RFC 6587) and TLS (RFC 5425). */
#include <stdio.h>
#include <strings.h>

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"
#include "sensor/output/format/format.h"
#include "sensor/output/sinks/link.h"
#include "sensor/output/sinks/transport.h"
#include "sensor/store/redis/client/url.h"

enum {
    HOST_SIZE = 256,
    MESSAGE_SIZE = 8000, /* rsyslog and syslog-ng cut messages at about 8 KiB unless told not to */
    DATAGRAM_MAX = 65000,
    DATAGRAM_BURST = 10, /* few enough for a receiver's default socket buffer */
};

static const struct scheme {
    const char *prefix;
    enum link_kind kind;
    int port;
} schemes[] = {{"udp://", LINK_UDP, 514}, {"tcp://", LINK_TCP, 514}, {"tls://", LINK_TLS, 6514}};

static const char *const facilities[] = {
    "kern",   "user",   "mail",     "daemon", "auth",   "syslog", "lpr",    "news",
    "uucp",   "cron",   "authpriv", "ftp",    "ntp",    "audit",  "alert",  "clock",
    "local0", "local1", "local2",   "local3", "local4", "local5", "local6", "local7"};

/* Informational, notice, warning, error and critical. */
static const unsigned levels[] = {6, 5, 4, 3, 2};

struct syslog {
    struct link *link;
    enum link_kind kind;
    enum format format;
    unsigned facility;
    bool line_framing;
    char host[HOST_SIZE];
};

static bool read_facility(const char *name, unsigned *out, struct error *error) {
    for (*out = 0; *out < COUNT(facilities); ++*out)
        if (strcasecmp(name, facilities[*out]) == 0)
            return true;
    return error_set(error, "\"%s\" is no syslog facility; write one like daemon, auth or local0",
                     name);
}

static bool read_framing(const char *name, bool *lines, struct error *error) {
    *lines = text_equal(name, "newline");
    return *lines || !name || text_equal(name, "octet-counting") ||
           error_set(error, "\"%s\" is no framing; choose octet-counting or newline", name);
}

static bool make_link(struct syslog *syslog, const struct sink_config *sink, struct arena *arena,
                      struct error *error) {
    const struct scheme *scheme = schemes;
    while (scheme < schemes + COUNT(schemes) &&
           strncasecmp(sink->url, scheme->prefix, strlen(scheme->prefix)) != 0)
        scheme++;
    if (scheme == schemes + COUNT(schemes))
        return error_set(error, "its url must start with udp://, tcp:// or tls://");
    if (scheme->kind != LINK_TLS && (sink->ca_file || sink->cert_file))
        return error_set(error, "it has certificates but would send in the clear; use tls://");
    const char *rest = sink->url + strlen(scheme->prefix);
    struct redis_address address;
    if (strchr(rest, '@') || !redis_address_parse(arena_text(arena, rest, strcspn(rest, "/")),
                                                  scheme->port, arena, &address))
        return error_set(error, "write its url as %sHOST:PORT, with an IPv6 address in brackets",
                         scheme->prefix);
    syslog->kind = scheme->kind;
    syslog->link = link_new(scheme->kind, address.host, address.port, sink, error);
    return syslog->link != NULL;
}

static void *syslog_open(const struct transport_setup *setup, struct error *error) {
    const struct sink_config *sink = setup->sink;
    struct syslog *syslog = arena_alloc(setup->arena, sizeof *syslog);
    if (!read_facility(sink_setting(sink, "facility") ?: "local0", &syslog->facility, error) ||
        !read_framing(sink_setting(sink, "framing"), &syslog->line_framing, error) ||
        !make_link(syslog, sink, setup->arena, error))
        return NULL;
    syslog->format = setup->format;
    const char *sensor = setup->shared->sensor;
    snprintf(syslog->host, sizeof syslog->host, "%s", sensor && *sensor ? sensor : "-");
    for (char *byte = syslog->host; *byte; byte++)
        if (*byte <= ' ' || *byte > '~')
            *byte = '_';
    return syslog;
}

static void write_message(const struct syslog *syslog, const json_t *record, struct buffer *out) {
    char text[TIME_TEXT_SIZE];
    nanos time = record_time(record, "time");
    buffer_printf(out, "<%u>1 %s %s agenttap - %s - ",
                  syslog->facility * 8 + levels[format_severity(record)],
                  time ? time_format(time, text) : "-", syslog->host, record_text(record, "type"));
    format_record_within(syslog->format, record, MESSAGE_SIZE - MIN(out->size, MESSAGE_SIZE), out);
    for (char *end = out->data; (end = strchr(end, '\n'));) /* the text format has several lines */
        *end = ';';
}

static bool send_message(struct syslog *syslog, const struct buffer *message, struct error *error) {
    struct buffer frame = {0};
    bool stream = syslog->kind != LINK_UDP;
    if (stream && !syslog->line_framing)
        buffer_printf(&frame, "%zu ", message->size);
    buffer_add(&frame, message->data, message->size);
    if (stream && syslog->line_framing)
        buffer_add_char(&frame, '\n');
    bool sent = link_write(syslog->link, cursor_of(frame.data, frame.size), error);
    buffer_free(&frame);
    return sent;
}

/* After a failure nobody knows how far the receiver got, so every frame is sent again, whole. */
static enum send_outcome syslog_send(void *state, struct attempt *attempt) {
    struct syslog *syslog = state;
    size_t count = syslog->kind == LINK_UDP ? MIN(attempt->count, DATAGRAM_BURST) : attempt->count;
    struct buffer message = {0};
    bool sent = link_begin(syslog->link, attempt->stop, &attempt->error);
    for (size_t i = 0; i < count && sent; i++) {
        buffer_truncate(&message, 0);
        write_message(syslog, attempt->deliveries[i]->record, &message);
        if (syslog->kind == LINK_UDP && message.size > DATAGRAM_MAX)
            delivery_reject(attempt->deliveries[i], "it does not fit in a datagram; use tcp://");
        else
            sent = send_message(syslog, &message, &attempt->error);
    }
    buffer_free(&message);
    if (sent && link_confirm(syslog->link, &attempt->error))
        return attempt_sent(attempt, count);
    return link_refused(syslog->link) ? OUTCOME_REFUSED : OUTCOME_RETRY;
}

/* Over UDP, an empty datagram draws the refusal of a closed port. */
static bool syslog_probe(void *state, struct error *error) {
    struct syslog *syslog = state;
    return link_begin(syslog->link, NULL, error) &&
           (syslog->kind != LINK_UDP || link_write(syslog->link, cursor_of("", 0), error)) &&
           link_confirm(syslog->link, error);
}

static void syslog_close(void *state) {
    struct syslog *syslog = state;
    link_free(syslog->link);
}

const struct transport_type transport_syslog = {
    .name = "syslog",
    .keys = {"facility", "framing"},
    .required = "url",
    .example = "tcp://HOST:514",
    .format = FORMAT_JSON,
    .batch = 200,
    .open = syslog_open,
    .send = syslog_send,
    .probe = syslog_probe,
    .close = syslog_close,
};
