#include "parsers/feeds/formats/windows.h"

const char *windows_provider(const struct value *record) {
    return TEXT_AT(record, "Provider.Name", "winlog.provider_name", "SourceName", "event.provider");
}

int64_t windows_event_id(const struct value *record) {
    return value_number(VALUE_ANY(record, "EventID", "winlog.event_id", "event.code"), 0);
}

const char *windows_computer(const struct value *record) {
    return TEXT_AT(record, "winlog.computer_name", "Hostname", "Computer", "host.name");
}

bool is_windows_event(const struct value *record) {
    if (value_at(record, "winlog.provider_name"))
        return true;
    const char *provider = windows_provider(record);
    return provider && (value_at(record, "EventID") || text_ends(provider, "-Sysmon"));
}

const struct value *windows_data(const struct value *record) {
    return value_at(record, "winlog.event_data") ?: record;
}

const struct value *windows_field(const struct value *record, const char *name, const char *moved) {
    const struct value *value = value_at(windows_data(record), name);
    if (!value && moved)
        value = value_at(record, moved);
    const char *text = value_text(value);
    bool unknown = !text || strcmp(text, "-") == 0 || strcmp(text, "(null)") == 0 ||
                   strcmp(text, "<unknown process>") == 0;
    return unknown ? NULL : value;
}

const char *windows_text(const struct value *record, const char *name, const char *moved) {
    return value_text(windows_field(record, name, moved));
}

const char *windows_account(struct arena *arena, const char *domain, const char *name) {
    return name && domain ? arena_printf(arena, "%s\\%s", domain, name) : name;
}

uint32_t windows_pid_in_message(struct arena *arena, const struct value *record,
                                const char *label) {
    const char *message = TEXT_AT(record, "Message");
    const char *digits = message ? strstr(message, label) : NULL;
    if (!digits)
        return 0;
    digits += strlen(label);
    digits += strspn(digits, " \t");
    const char *number = arena_text(arena, digits, strcspn(digits, " \t\r\n"));
    return field_pid(TEXT_VALUE(number));
}
