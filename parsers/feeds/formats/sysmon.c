/* Sysmon for Windows and Linux: its own XML, NXLog's JSON, and Winlogbeat's before or after
 * Elastic's pipeline has moved the fields. */
#include "parsers/feeds/formats/windows.h"

enum {
    PROCESS_CREATE = 1,
    NETWORK_CONNECT = 3,
    PROCESS_TERMINATE = 5,
    FILE_CREATE = 11,
    DNS_QUERY = 22,
    FILE_DELETE = 23,
    FILE_DELETE_DETECTED = 26,
};

#define MAX_LOGGING_DELAY (10 * MINUTE)

struct reading {
    struct arena *arena;
    const struct value *record, *data;
};

static const struct value *field(const struct reading *in, const char *name, const char *moved) {
    return windows_field(in->record, name, moved);
}

static const char *text(const struct reading *in, const char *name, const char *moved) {
    return value_text(field(in, name, moved));
}

static const char *user_of(const struct reading *in) {
    if (value_at(in->data, "User"))
        return text(in, "User", "user.name");
    const char *name = TEXT_AT(in->record, "user.name"),
               *domain = TEXT_AT(in->record, "user.domain");
    return name && domain ? arena_printf(in->arena, "%s\\%s", domain, name) : name;
}

static void set_command(const struct reading *in, struct event_process *process, const char *line,
                        bool windows) {
    if (windows)
        process->command_line = line;
    else
        command_set_joined(in->arena, process, line);
}

static void read_process(const struct reading *in, struct event *event) {
    struct event_process *process = &event->process;
    *process = (struct event_process){
        .pid = field_pid(field(in, "ProcessId", "process.pid")),
        .guid = field_guid(in->arena, field(in, "ProcessGuid", "process.entity_id")),
        .path = text(in, "Image", "process.executable"),
        .cwd = text(in, "CurrentDirectory", "process.working_directory"),
        .user = user_of(in),
    };
    struct event_process parent = {
        .pid = field_pid(field(in, "ParentProcessId", "process.parent.pid")),
        .guid = field_guid(in->arena, field(in, "ParentProcessGuid", "process.parent.entity_id")),
        .path = text(in, "ParentImage", "process.parent.executable"),
        .user = text(in, "ParentUser", "process.parent.user.name"),
    };
    if (!process->pid)
        process->pid = windows_pid_in_message(in->arena, in->record, "\nProcessId:");
    if (!process->pid) { /* then the parent's own records have none either */
        process->pid = field_stand_in_pid(field(in, "ProcessGuid", "process.entity_id"));
        parent.pid = field_stand_in_pid(field(in, "ParentProcessGuid", "process.parent.entity_id"));
    }
    set_command(in, process, text(in, "CommandLine", "process.command_line"), event->windows);
    set_command(in, &parent, text(in, "ParentCommandLine", "process.parent.command_line"),
                event->windows);
    event_add_ancestor(in->arena, event, parent);
}

static void decode_connection(struct decoder *decoder, const struct reading *in,
                              struct event *event) {
    const struct value *initiated = field(in, "Initiated", "network.direction");
    if (initiated && !value_true(initiated) && !value_holds(initiated, "egress") &&
        !value_holds(initiated, "outbound")) {
        decoder_skip(decoder, SKIPPED_SOCKET);
        return;
    }
    event->kind = EVENT_SOCKET;
    event->net.transport = field_transport(field(in, "Protocol", "network.transport"));
    event->net.client =
        field_endpoint(field(in, "SourceIp", "source.ip"), field(in, "SourcePort", "source.port"));
    event->net.server = field_endpoint(field(in, "DestinationIp", "destination.ip"),
                                       field(in, "DestinationPort", "destination.port"));
    decoder_emit(decoder, event);
}

static void decode_lookup(struct decoder *decoder, const struct reading *in, struct event *event) {
    event->kind = EVENT_DNS;
    VALUE_EACH(results, field(in, "QueryResults", "dns.resolved_ip"))
        event_add_answers(in->arena, event, value_text(results));
    decoder_emit_lookup(decoder, event, text(in, "QueryName", "dns.question.name"));
}

/* NXLog's EventTime is local time without a zone, so it is never used. */
static const struct value *time_of(const struct reading *in, bool windows) {
    const struct value *own = value_at(in->data, "UtcTime");
    const struct value *logged = value_at(in->record, "TimeCreated.SystemTime");
    /* UtcTime is the more exact, but has been seen minutes off on Linux, and hours off after a
     * Windows host has slept. Nothing happens after it is logged. */
    nanos early = own && logged ? field_time(logged) - field_time(own) : 0;
    if (field_time(logged) && (early < -MINUTE || early > MAX_LOGGING_DELAY))
        return logged;
    logged = logged ? logged : value_at(in->record, "@timestamp");
    return own && (windows || !logged) ? own : logged;
}

static bool recognise(const struct value *record) {
    return is_windows_event(record) && !is_process_audit(record);
}

static void decode(struct decoder *decoder, const struct value *record) {
    const char *provider = windows_provider(record);
    bool windows = text_equal(provider, "Microsoft-Windows-Sysmon");
    if (!windows && !text_equal(provider, "Linux-Sysmon")) {
        decoder_skip(decoder, "a Windows event that is not Sysmon's");
        return;
    }
    const struct value *data = value_at(record, "winlog.event_data");
    const struct reading in = {&decoder->arena, record, data ? data : record};
    struct event event = {
        .time = decoder_time(decoder, time_of(&in, windows)),
        .windows = windows,
        .host.name = windows_computer(record),
    };
    read_process(&in, &event);
    int64_t id = windows_event_id(record);
    if (id == PROCESS_CREATE || id == PROCESS_TERMINATE) {
        event.kind = id == PROCESS_CREATE ? EVENT_PROCESS_START : EVENT_PROCESS_EXIT;
        decoder_emit(decoder, &event);
    } else if (id == FILE_CREATE || id == FILE_DELETE || id == FILE_DELETE_DETECTED) {
        decoder_emit_file(decoder, &event, id == FILE_CREATE ? FILE_CREATED : FILE_DELETED,
                          text(&in, "TargetFilename", "file.path"), NULL);
    } else if (id == NETWORK_CONNECT) {
        decode_connection(decoder, &in, &event);
    } else if (id == DNS_QUERY) {
        decode_lookup(decoder, &in, &event);
    } else {
        decoder_skip(decoder, "a Sysmon event other than 1, 3, 5, 11, 22, 23 and 26");
    }
}

const struct feed_format sysmon_format = {"sysmon", recognise, decode};
