/* ArcSight Common Event Format, version 0. */
#include <inttypes.h>

#include "sensor/output/format/finding.h"

enum { NAME_LIMIT = 512, VALUE_LIMIT = 1023 }; /* bytes, as the CEF dictionary allows */

static const int severities[] = {1, 3, 5, 8, 10};

/* CEF has no way to write other control characters, so they are spelled out as on a terminal. */
static void add_escaped(struct buffer *out, const char *text, size_t limit, char special) {
    struct buffer shown = {0};
    for (size_t at = 0, length = strlen(text); at < length;) {
        char character[5] = {0};
        size_t size = MAX(utf8_sequence(text + at, length - at), 1);
        if (at + size > limit)
            break;
        memcpy(character, text + at, size);
        at += size;
        if (special == '=' && (*character == '\n' || *character == '\r')) {
            buffer_add_text(out, *character == '\n' ? "\\n" : "\\r");
            continue;
        }
        buffer_truncate(&shown, 0);
        buffer_add_printable(&shown, character);
        for (const char *byte = shown.data; *byte; byte++) {
            if (*byte == '\\' || *byte == special)
                buffer_add_char(out, '\\');
            buffer_add_char(out, *byte);
        }
    }
    buffer_free(&shown);
}

static void add_text(struct buffer *out, const char *key, const char *text) {
    if (!text || !*text)
        return;
    buffer_printf(out, " %s=", key);
    add_escaped(out, text, VALUE_LIMIT, '=');
}

static void add_number(struct buffer *out, const char *key, int64_t number) {
    if (number)
        buffer_printf(out, " %s=%" PRId64, key, number);
}

/* One of CEF's custom fields, labelled with the native key. */
static void add_custom(struct buffer *out, const char *key, const char *label, const char *text) {
    add_text(out, key, text);
    if (text && *text)
        buffer_printf(out, " %sLabel=%s", key, label);
}

static void add_custom_number(struct buffer *out, const char *key, const char *label,
                              int64_t number) {
    if (number)
        buffer_printf(out, " %s=%" PRId64 " %sLabel=%s", key, number, key, label);
}

static const char *joined(struct text_list texts, struct arena *arena) {
    const char *all = NULL;
    VIEW_EACH(text, texts)
        all = all ? arena_printf(arena, "%s,%s", all, *text) : *text;
    return all;
}

/* Older receivers take only IPv4 in src and dst. */
static void add_address(struct buffer *out, const char *key, const char *v6_key, const char *label,
                        const char *address) {
    if (address && strchr(address, ':'))
        add_custom(out, v6_key, label, address);
    else
        add_text(out, key, address);
}

static void add_connection(struct buffer *out, const struct record_view *finding) {
    struct evidence_view item = finding_connection(finding);
    add_address(out, "src", "c6a2", "client_ip", item.client_ip);
    add_number(out, "spt", item.client_port);
    add_address(out, "dst", "c6a3", "server_ip", item.server_ip);
    add_number(out, "dpt", item.server_port);
    add_text(out, "dhost", item.name);
    add_text(out, "proto", item.transport);
    add_text(out, "app", item.protocol);
    /* CEF's `in` is what flowed from the source to the destination: the host's upload. */
    add_number(out, "in", finding->bytes_out);
    add_number(out, "out", finding->bytes_in);
}

static void add_customs(struct buffer *out, const struct record_view *finding,
                        struct arena *arena) {
    add_custom(out, "cs1", "session", finding->session);
    add_custom(out, "cs2", "agent", finding->agent);
    add_custom(out, "cs3", "providers", joined(finding->providers, arena));
    add_custom(out, "cs4", "verdict", finding->verdict);
    add_custom(out, "cs5", "signals", joined(finding->signals, arena));
    add_custom(out, "cs6", "blind_spots", joined(finding->blind_spots, arena));
    add_custom(out, "flexString1", "attack", joined(finding->attack, arena));
    if (finding->superseded_by)
        add_custom(out, "flexString2", "superseded_by", finding->superseded_by);
    else if (finding->subject)
        add_custom(out, "flexString2", "subject", finding->subject);
    else
        add_custom(out, "flexString2", "confidence", finding->confidence);
    add_custom_number(out, "cn1", "revision", finding->revision);
    add_custom_number(out, "cn2", "held_back", finding->held_back);
    /* The custom fields are used up. CEF lets a vendor add keys under its own name. */
    add_text(out, "AgenttapNewSignals", joined(finding->new_signals, arena));
    add_text(out, "AgenttapLikelyAgent", finding->likely_agent);
    add_text(out, "AgenttapMcpServers", joined(finding->mcp_servers, arena));
    add_text(out, "AgenttapUnlistedHosts", joined(finding->unlisted_hosts, arena));
    add_text(out, "AgenttapApproval", finding->approval.id);
}

void cef_line(const struct record_view *finding, struct arena *arena, struct buffer *out) {
    buffer_printf(out, "CEF:0|agenttap|agenttap|%s|%s:", AGENTTAP_VERSION, finding->type);
    add_escaped(out, finding_subtype(finding), NAME_LIMIT, '|');
    buffer_add_char(out, '|');
    add_escaped(out, finding_title(finding, arena), NAME_LIMIT, '|');
    buffer_printf(out, "|%d|rt=%" PRId64, severities[finding->severity],
                  finding->time / MILLISECOND);
    add_number(out, "start", finding->start / MILLISECOND);
    add_number(out, "end", finding->end / MILLISECOND);
    add_text(out, "externalId", finding->id);
    add_text(out, "cat", finding->type);
    add_text(out, "dvchost", finding->sensor);
    add_text(out, "shost", finding->host);
    add_text(out, "suser", finding->actor ?: finding->user);
    add_text(out, "duser", finding->details.assignee);
    add_text(out, "outcome", finding->details.result);
    add_text(out, "act", finding->route);
    add_text(out, "reason", finding->reason);
    add_text(out, "sproc", finding->process.name);
    add_number(out, "spid", finding->process.pid);
    add_connection(out, finding);
    add_customs(out, finding, arena);
    add_text(out, "msg", finding->summary);
}
