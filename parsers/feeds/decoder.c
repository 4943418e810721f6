#include "parsers/feeds/decoder.h"

#include "parsers/base/timestamp.h"
#include "parsers/feeds/fields.h"
#include "parsers/feeds/unwrap/unwrap.h"

enum { SHOWN_TIME_SIZE = 40, MAX_TIME_SIZE = 255, MAX_TOOL_SIZE = 80 };

/* Reads no further than the limit, because a listing repeats one text for each of its rows. */
static bool exceeds(const char *text, size_t limit) {
    return text && strnlen(text, limit + 1) > limit;
}

void decoder_begin(struct decoder *decoder, const char *format, struct feed_position start) {
    decoder->outcome = (struct record_outcome){
        .kind = OUTCOME_IRRELEVANT, .line = start.line + 1, .format = format};
    decoder->time_fault = decoder->time_text = NULL;
    decoder->tool = format;
    decoder->timeless = decoder->declined = false;
}

void decoder_finish(struct decoder *decoder) {
    decoder_skip(decoder, "an empty listing");
    decoder->setup.report(decoder->setup.context, &decoder->outcome);
}

void decoder_report(struct decoder *decoder, const char *format, struct feed_position start,
                    enum outcome_kind kind, const char *reason) {
    decoder_begin(decoder, format, start);
    decoder->outcome.kind = kind;
    decoder->outcome.reason = reason;
    decoder_finish(decoder);
}

void decoder_skip(struct decoder *decoder, const char *reason) {
    if (decoder->outcome.kind == OUTCOME_IRRELEVANT && !decoder->outcome.reason)
        decoder->outcome.reason = reason;
}

void decoder_count_as_used(struct decoder *decoder) {
    if (decoder->outcome.kind == OUTCOME_IRRELEVANT) {
        decoder->outcome.kind = OUTCOME_USED;
        decoder->outcome.reason = NULL;
    }
}

void decoder_refuse(struct decoder *decoder, const char *reason) {
    if (decoder->outcome.kind == OUTCOME_UNREADABLE)
        return;
    decoder->outcome.kind = OUTCOME_UNREADABLE;
    decoder->outcome.reason = reason;
    if (reason == decoder->time_fault)
        decoder->outcome.detail = decoder->time_text;
}

void decoder_decline(struct decoder *decoder, enum outcome_kind kind, const char *reason) {
    decoder->declined = true;
    decoder->outcome.kind = kind;
    decoder->outcome.reason = reason;
}

void decoder_name_product(struct decoder *decoder, const char *product) {
    if (!product)
        return;
    char *tool = arena_alloc(&decoder->arena, MAX_TOOL_SIZE + 1);
    char *end = stpcpy(stpcpy(tool, decoder->outcome.format), "/");
    memcpy(end, product, strnlen(product, MAX_TOOL_SIZE - (size_t)(end - tool)));
    decoder->tool = tool;
}

/* Whether it is a time but for one word, such as IST or Europe/Berlin. */
static bool has_unknown_zone(struct arena *arena, const char *text) {
    for (const char *word = text; *word; word++) {
        if (word == text || *word < 'A' || *word > 'Z' || !strchr(" 0123456789", word[-1]))
            continue;
        char *rest =
            arena_printf(arena, "%.*s%s", (int)(word - text), text, word + strcspn(word, " "));
        nanos time;
        if (strchr(rest, ':') && time_parse(rest, strlen(rest), &time) == TIME_OK)
            return true;
    }
    return false;
}

nanos decoder_time(struct decoder *decoder, const struct value *value) {
    static const char *const faults[] = {
        [TIME_NOT_A_TIME] = "the time is neither a date nor an epoch number",
        [TIME_AMBIGUOUS] = "the date is ambiguous (day or month first, a two-digit year or a "
                           "spreadsheet's day number); write it as YYYY-MM-DD",
        [TIME_OUT_OF_RANGE] = "the time is not between 1970 and 2100",
    };
    const char *text = value_text(value);
    nanos time = 0;
    enum time_status status = TIME_OK;
    if (text)
        status =
            exceeds(text, MAX_TIME_SIZE) ? TIME_NOT_A_TIME : time_parse(text, strlen(text), &time);
    decoder->time_fault = faults[status];
    bool zoned = status == TIME_NOT_A_TIME && !exceeds(text, MAX_TIME_SIZE) &&
                 has_unknown_zone(&decoder->arena, text);
    if (zoned)
        decoder->time_fault = "the time zone's name is unknown or stands for several zones; write "
                              "an offset, such as +05:30";
    /* What is no time at all may be a secret that slipped into the wrong column. */
    decoder->time_text = zoned || status == TIME_AMBIGUOUS || status == TIME_OUT_OF_RANGE
                             ? arena_text(&decoder->arena, text, strnlen(text, SHOWN_TIME_SIZE))
                             : NULL;
    return status == TIME_OK ? time : 0;
}

static bool any_exceeds(const char *const *texts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (exceeds(texts[i], FEED_MAX_TEXT))
            return true;
    return false;
}

static bool has_long_text(const struct event_process *process) {
    const char *texts[] = {process->name,       process->path, process->cwd,        process->user,
                           process->login_user, process->guid, process->parent_guid};
    return any_exceeds(texts, COUNT(texts));
}

static const char *broken_limit(const struct event *event) {
    const struct event_container *container = &event->container;
    const char *texts[] = {container->name,           container->image,     container->pod,
                           container->namespace_name, event->file.path,     event->file.old_path,
                           event->net.name,           event->net.ja4,       event->net.method,
                           event->net.path,           event->package.name,  event->package.version,
                           event->package.vendor,     event->net.user,      event->operation.name,
                           event->operation.object,   event->agent.session, event->agent.mcp_server,
                           event->agent.bypass,       event->agent.refused, event->agent.name};
    if (exceeds(event->process.command_line, FEED_MAX_COMMAND_LINE))
        return COMMAND_TOO_LONG;
    if (exceeds(event->host.name, FEED_MAX_HOST_NAME) ||
        exceeds(event->host.id, FEED_MAX_HOST_NAME))
        return "the host's name or id is longer than the limit of 255 bytes";
    if (has_long_text(&event->process) || any_exceeds(texts, COUNT(texts)) ||
        any_exceeds(container->mounts, container->mount_count))
        return "a name or path is longer than the limit of 64 KiB";
    return NULL;
}

static const char *missing_subject(const struct event *event) {
    const struct event_process *process = &event->process;
    switch (event->kind) {
    case EVENT_DEVICE:
    case EVENT_NET_OPERATION:
        return NULL;
    case EVENT_PACKAGE:
        return event->package.name ? NULL : "the record names no package";
    case EVENT_CONTAINER:
        return event->container.id ? NULL : "the record has no container id";
    case EVENT_PROCESS_RUNNING:
    case EVENT_PROCESS_START:
    case EVENT_PROCESS_EXIT:
        return process->pid || process->name || process->command_line || event->agent.name
                   ? NULL
                   : "the record names no process";
    case EVENT_FILE:
        return event->file.path ? NULL : "the record names no file";
    case EVENT_DNS:
    case EVENT_NET_LOOKUP:
        return event->net.name ? NULL : "the record has no query name";
    case EVENT_SOCKET:
    case EVENT_NET_CONNECTION:
        return ip_is_known(event->net.server.ip) || event->net.name
                   ? NULL
                   : "the remote address is missing or is no IP address";
    case EVENT_NET_LEASE:
        return event->net.name ? NULL : "the lease names no host";
    }
    return NULL;
}

static const char *fault_of(const struct decoder *decoder, const struct event *event) {
    const char *missing = missing_subject(event);
    if (missing)
        return missing;
    if (!event->time && decoder->time_fault)
        return decoder->time_fault;
    if (!event->time && !decoder->timeless)
        return "the record has no time";
    if (event_is_network_log(event->kind) && !ip_is_known(event->net.client.ip) &&
        !event->host.name)
        return "the client's address is missing or is no IP address";
    if (!event_is_network_log(event->kind) && !event->host.name && !event->host.id)
        return "the record names no host; give the feed as HOST=PATH";
    return broken_limit(event);
}

static void complete_process(struct arena *arena, struct event_process *process) {
    if (!process->name && process->path && *path_base(process->path))
        process->name = path_base(process->path);
    /* Some tools end a folder with its separator. A root, such as / or C:\, keeps it. */
    const char *cwd = process->cwd;
    size_t size = cwd ? strlen(cwd) : 0;
    if (size > 1 && (cwd[size - 1] == '/' || cwd[size - 1] == '\\') && cwd[size - 2] != ':')
        process->cwd = arena_text(arena, cwd, size - 1);
}

/* An ancestor that breaks a limit is refused in its own record, and must not hide its children. */
static void complete_ancestors(struct arena *arena, struct event *event) {
    struct event_process *ancestors = (struct event_process *)event->ancestors;
    for (size_t i = 0; i < event->ancestor_count; i++) {
        struct event_process *child = i ? &ancestors[i - 1] : &event->process;
        if (has_long_text(&ancestors[i]))
            ancestors[i] = (struct event_process){.pid = ancestors[i].pid};
        if (exceeds(ancestors[i].command_line, FEED_MAX_COMMAND_LINE))
            ancestors[i].command_line = NULL;
        if (!ancestors[i].pid)
            ancestors[i].pid = child->parent_pid;
        if (!child->parent_pid)
            child->parent_pid = ancestors[i].pid;
        if (!ancestors[i].guid)
            ancestors[i].guid = child->parent_guid;
        if (!child->parent_guid)
            child->parent_guid = ancestors[i].guid;
        complete_process(arena, &ancestors[i]);
    }
    /* Bare ids at the end say no more than the child does. */
    const struct event_process *last =
        event->ancestor_count ? &ancestors[event->ancestor_count - 1] : NULL;
    event->ancestor_count -= last && !last->name && !last->command_line && !last->start;
}

/* A padded name would make a second host. */
static const char *trimmed(struct arena *arena, const char *text) {
    if (!text || exceeds(text, FEED_MAX_HOST_NAME))
        return text;
    text += strspn(text, " \t");
    size_t size = strlen(text);
    while (size && (text[size - 1] == ' ' || text[size - 1] == '\t'))
        size--;
    return !size ? NULL : text[size] ? arena_text(arena, text, size) : text;
}

/* A record that has a device id may have come through a collector, whose name is not its host's. */
static const char *host_around(const struct decoder *decoder, const struct event *event) {
    return decoder->setup.host || event->host.id ? decoder->setup.host
                                                 : wrapping_host(decoder->wrapping);
}

void decoder_emit(struct decoder *decoder, struct event *event) {
    event->tool = decoder->tool;
    event->source = decoder->setup.source;
    event->site = decoder->setup.site;
    event->record = decoder->outcome.line;
    event->windows = event->windows || looks_like_windows(event);
    event->host.name = trimmed(&decoder->arena, event->host.name);
    if (event_is_network_log(event->kind))
        event->host = (struct event_host){.name = trimmed(&decoder->arena, event->net.client_name)};
    else if (decoder->setup.force_host && decoder->setup.host)
        event->host = (struct event_host){.name = decoder->setup.host,
                                          .addresses = event->host.addresses,
                                          .address_count = event->host.address_count};
    else if (!event->host.name)
        event->host.name = host_around(decoder, event);
    if (event->kind == EVENT_PROCESS_START && !event->process.start)
        event->process.start = event->time;
    complete_process(&decoder->arena, &event->process);
    complete_ancestors(&decoder->arena, event);
    const char *fault = fault_of(decoder, event);
    if (fault) {
        decoder_refuse(decoder, fault);
        return;
    }
    decoder_count_as_used(decoder);
    decoder->setup.emit(decoder->setup.context, event);
}

void decoder_emit_lookup(struct decoder *decoder, struct event *event, const char *query) {
    event->net.name = field_name(&decoder->arena, query);
    event->net.protocol = event->kind == EVENT_NET_LOOKUP ? "dns" : NULL;
    if (query && !event->net.name)
        decoder_skip(decoder, "a lookup of an address or of the root");
    else
        decoder_emit(decoder, event);
}

void decoder_emit_file(struct decoder *decoder, struct event *event, enum file_action action,
                       const char *path, const char *old_path) {
    event->kind = EVENT_FILE;
    event->file.action = action;
    event->file.path = path;
    event->file.old_path = action == FILE_RENAMED ? old_path : NULL;
    decoder_emit(decoder, event);
}
