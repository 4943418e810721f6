/* Windows' own process auditing: events 4688 (start) and 4689 (exit) of the Security log. */
#include "parsers/feeds/formats/windows.h"

enum { PROCESS_CREATED = 4688, PROCESS_EXITED = 4689 };

bool is_process_audit(const struct value *record) {
    int64_t id = windows_event_id(record);
    const char *provider =
        id == PROCESS_CREATED || id == PROCESS_EXITED ? windows_provider(record) : NULL;
    return provider && text_glob("Microsoft?Windows?Security?Auditing*", provider);
}

static void read_start(struct arena *arena, const struct value *record, struct event *event) {
    struct event_process parent = {
        .pid = field_pid(windows_field(record, "ProcessId", "process.parent.pid")),
        .path = windows_text(record, "ParentProcessName", "process.parent.executable"),
    };
    if (!parent.pid)
        parent.pid = windows_pid_in_message(arena, record, "Creator Process ID:");
    event_add_ancestor(arena, event, parent);
    event->kind = EVENT_PROCESS_START;
    event->process.pid = field_pid(windows_field(record, "NewProcessId", "process.pid"));
    event->process.path = windows_text(record, "NewProcessName", "process.executable");
    event->process.command_line = windows_text(record, "CommandLine", "process.command_line");
    /* The target is set only where the process runs as another user than its creator. */
    const char *target = windows_text(record, "TargetUserName", NULL);
    if (target)
        event->process.user =
            windows_account(arena, windows_text(record, "TargetDomainName", NULL), target);
}

static void decode(struct decoder *decoder, const struct value *record) {
    struct arena *arena = &decoder->arena;
    /* NXLog's EventTime is local, and has a zone only in newer versions. */
    const struct value *time =
        VALUE_ANY(record, "TimeCreated.SystemTime", "@timestamp", "EventTime");
    struct event event = {
        .kind = EVENT_PROCESS_EXIT,
        .time = decoder_time(decoder, time),
        .windows = true,
        .host.name = windows_computer(record),
        .process.user =
            windows_account(arena, windows_text(record, "SubjectDomainName", "user.domain"),
                            windows_text(record, "SubjectUserName", "user.name")),
    };
    if (windows_event_id(record) == PROCESS_CREATED) {
        read_start(arena, record, &event);
    } else {
        event.process.pid = field_pid(windows_field(record, "ProcessId", "process.pid"));
        event.process.path = windows_text(record, "ProcessName", "process.executable");
        if (!event.process.pid)
            event.process.pid = windows_pid_in_message(arena, record, "Process ID:");
    }
    decoder_emit(decoder, &event);
}

const struct feed_format windows_security_format = {"windows-security", is_process_audit, decode};
