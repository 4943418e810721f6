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

static const char *user_of(struct arena *arena, const struct value *record) {
    if (value_at(windows_data(record), "User"))
        return windows_text(record, "User", "user.name");
    return windows_account(arena, TEXT_AT(record, "user.domain"), TEXT_AT(record, "user.name"));
}

static void read_process(struct arena *arena, const struct value *record, struct event *event) {
    const struct value *guid = windows_field(record, "ProcessGuid", "process.entity_id");
    const struct value *parent_guid =
        windows_field(record, "ParentProcessGuid", "process.parent.entity_id");
    struct event_process *process = &event->process;
    *process = (struct event_process){
        .pid = field_pid(windows_field(record, "ProcessId", "process.pid")),
        .guid = field_guid(arena, guid),
        .path = windows_text(record, "Image", "process.executable"),
        .command_line = windows_text(record, "CommandLine", "process.command_line"),
        .cwd = windows_text(record, "CurrentDirectory", "process.working_directory"),
        .user = user_of(arena, record),
    };
    struct event_process parent = {
        .pid = field_pid(windows_field(record, "ParentProcessId", "process.parent.pid")),
        .guid = field_guid(arena, parent_guid),
        .path = windows_text(record, "ParentImage", "process.parent.executable"),
        .command_line = windows_text(record, "ParentCommandLine", "process.parent.command_line"),
        .user = windows_text(record, "ParentUser", "process.parent.user.name"),
    };
    if (!process->pid)
        process->pid = windows_pid_in_message(arena, record, "\nProcessId:");
    if (!process->pid) { /* then the parent's own records have none either */
        process->pid = field_stand_in_pid(guid);
        parent.pid = field_stand_in_pid(parent_guid);
    }
    if (!event->windows) {
        command_set_joined(arena, process, process->command_line);
        command_set_joined(arena, &parent, parent.command_line);
    }
    event_add_ancestor(arena, event, parent);
}

static void decode_connection(struct decoder *decoder, const struct value *record,
                              struct event *event) {
    const struct value *initiated = windows_field(record, "Initiated", "network.direction");
    if (initiated && !value_true(initiated) && !value_holds(initiated, "egress") &&
        !value_holds(initiated, "outbound")) {
        decoder_skip(decoder, SKIPPED_SOCKET);
        return;
    }
    event->kind = EVENT_SOCKET;
    event->net.transport = field_transport(windows_field(record, "Protocol", "network.transport"));
    event->net.client = field_endpoint(windows_field(record, "SourceIp", "source.ip"),
                                       windows_field(record, "SourcePort", "source.port"));
    event->net.server =
        field_endpoint(windows_field(record, "DestinationIp", "destination.ip"),
                       windows_field(record, "DestinationPort", "destination.port"));
    decoder_emit(decoder, event);
}

static void decode_lookup(struct decoder *decoder, const struct value *record,
                          struct event *event) {
    event->kind = EVENT_DNS;
    VALUE_EACH(results, windows_field(record, "QueryResults", "dns.resolved_ip"))
        event_add_answers(&decoder->arena, event, value_text(results));
    decoder_emit_lookup(decoder, event, windows_text(record, "QueryName", "dns.question.name"));
}

/* NXLog's EventTime is local time without a zone, so it is never used. */
static const struct value *time_of(const struct value *record, bool windows) {
    const struct value *own = value_at(windows_data(record), "UtcTime");
    const struct value *logged = value_at(record, "TimeCreated.SystemTime");
    /* UtcTime is the more exact, but has been seen minutes off on Linux, and hours off after a
     * Windows host has slept. Nothing happens after it is logged. */
    nanos early = own && logged ? field_time(logged) - field_time(own) : 0;
    if (field_time(logged) && (early < -MINUTE || early > MAX_LOGGING_DELAY))
        return logged;
    logged = logged ? logged : value_at(record, "@timestamp");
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
    struct event event = {
        .time = decoder_time(decoder, time_of(record, windows)),
        .windows = windows,
        .host.name = windows_computer(record),
    };
    read_process(&decoder->arena, record, &event);
    int64_t id = windows_event_id(record);
    if (id == PROCESS_CREATE || id == PROCESS_TERMINATE) {
        event.kind = id == PROCESS_CREATE ? EVENT_PROCESS_START : EVENT_PROCESS_EXIT;
        decoder_emit(decoder, &event);
    } else if (id == FILE_CREATE || id == FILE_DELETE || id == FILE_DELETE_DETECTED) {
        decoder_emit_file(decoder, &event, id == FILE_CREATE ? FILE_CREATED : FILE_DELETED,
                          windows_text(record, "TargetFilename", "file.path"), NULL);
    } else if (id == NETWORK_CONNECT) {
        decode_connection(decoder, record, &event);
    } else if (id == DNS_QUERY) {
        decode_lookup(decoder, record, &event);
    } else {
        decoder_skip(decoder, "a Sysmon event other than 1, 3, 5, 11, 22, 23 and 26");
    }
}

const struct feed_format sysmon_format = {"sysmon", recognise, decode};
