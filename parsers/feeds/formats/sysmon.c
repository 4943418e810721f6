/* Sysmon for Windows and Linux: its own XML, NXLog's JSON, and Winlogbeat's before or after
 * Elastic's pipeline has moved the fields. */
#include "parsers/feeds/formats.h"

enum {
    PROCESS_CREATE = 1,
    NETWORK_CONNECT = 3,
    PROCESS_TERMINATE = 5,
    FILE_CREATE = 11,
    DNS_QUERY = 22,
    FILE_DELETE = 23,
    FILE_DELETE_DETECTED = 26,
};

struct reading {
    struct arena *arena;
    const struct value *record, *data;
};

static const char *provider_of(const struct value *record) {
    return TEXT_AT(record, "winlog.provider_name", "SourceName", "Provider.Name", "event.provider");
}

bool is_windows_event(const struct value *record) {
    if (value_at(record, "winlog.provider_name"))
        return true;
    const char *provider = provider_of(record);
    return provider && (value_at(record, "EventID") || text_ends(provider, "-Sysmon"));
}

/* `name` is Sysmon's, and `moved` is where Elastic's pipeline puts it. */
static const struct value *field(const struct reading *in, const char *name, const char *moved) {
    const struct value *value = value_at(in->data, name);
    if (!value)
        value = value_at(in->record, moved);
    const char *text = value_text(value);
    bool unknown = !text || strcmp(text, "-") == 0 || strcmp(text, "(null)") == 0 ||
                   strcmp(text, "<unknown process>") == 0;
    return unknown ? NULL : value;
}

static const char *text(const struct reading *in, const char *name, const char *moved) {
    return value_text(field(in, name, moved));
}

/* NXLog lets Sysmon's own ProcessID displace the event's, which survives only in the message. */
static uint32_t pid_in_message(const struct reading *in) {
    static const char label[] = "\nProcessId: ";
    const char *message = TEXT_AT(in->record, "Message");
    const char *digits = message ? strstr(message, label) : NULL;
    if (!digits)
        return 0;
    digits += strlen(label);
    const char *number = arena_text(in->arena, digits, strspn(digits, "0123456789"));
    return field_pid(&(struct value){.type = VALUE_TEXT, .text = number});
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
        .path = text(in, "Image", "process.executable"),
        .cwd = text(in, "CurrentDirectory", "process.working_directory"),
        .user = user_of(in),
    };
    struct event_process parent = {
        .pid = field_pid(field(in, "ParentProcessId", "process.parent.pid")),
        .path = text(in, "ParentImage", "process.parent.executable"),
        .user = text(in, "ParentUser", "process.parent.user.name"),
    };
    if (!process->pid)
        process->pid = pid_in_message(in);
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
    const struct value *logged = VALUE_ANY(in->record, "TimeCreated.SystemTime", "@timestamp");
    /* On Linux, a start's UtcTime has been seen many minutes off. */
    return own && (windows || !logged) ? own : logged;
}

static void decode(struct decoder *decoder, const struct value *record) {
    const char *provider = provider_of(record);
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
        .host.name = TEXT_AT(record, "winlog.computer_name", "Hostname", "Computer", "host.name"),
    };
    read_process(&in, &event);
    int64_t id = value_number(VALUE_ANY(record, "winlog.event_id", "EventID", "event.code"), 0);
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

const struct feed_format sysmon_format = {"sysmon", is_windows_event, decode};
