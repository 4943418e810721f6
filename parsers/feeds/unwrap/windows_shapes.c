/* Windows events as other tools export them, into the flat record that formats/windows.h reads. */
#include "parsers/feeds/syntax/json.h"
#include "parsers/feeds/unwrap/layers.h"

struct heading {
    const char *provider, *id, *time, *computer;
};

static void add_known(struct arena *arena, struct value *event, const char *key, const char *text) {
    if (text)
        value_add(arena, event, key, text);
}

/* Added last, so that lookups find these before any data of the same name. */
static const struct value *with_heading(struct arena *arena, struct value *event,
                                        struct heading heading) {
    add_known(arena, event, "TimeCreated.SystemTime", heading.time);
    add_known(arena, event, "Computer", heading.computer);
    add_known(arena, event, "EventID", heading.id);
    add_known(arena, event, "Provider.Name", heading.provider);
    return heading.provider && heading.id ? event : NULL;
}

/* Converters from XML give EventData either a member for each item, or a list of named items. */
static void add_data(struct arena *arena, struct value *event, const struct value *data) {
    for (const struct value *item = object_members(data); item; item = item->next)
        if (item->type == VALUE_TEXT)
            value_add(arena, event, item->key, item->text);
    VALUE_EACH(item, value_at(data, "Data")) {
        const char *name = TEXT_AT(item, "@Name", "#attributes.Name", "Name");
        if (name)
            add_known(arena, event, name, TEXT_AT(item, "#text", "Value"));
    }
}

/* evtx_dump, Chainsaw, Velociraptor, and XML that was converted element by element. */
static const struct value *from_elements(struct arena *arena, const struct value *record,
                                         const struct value *system) {
    struct value *event = value_new_object(arena);
    add_data(arena, event, value_at(record, "EventData"));
    return with_heading(
        arena, event,
        (struct heading){TEXT_AT(system, "Provider.#attributes.Name", "Provider_attributes.Name",
                                 "Provider.@Name", "Provider.Name"),
                         TEXT_AT(system, "EventID.#text", "EventID.Value", "EventID"),
                         TEXT_AT(system, "TimeCreated.#attributes.SystemTime",
                                 "TimeCreated_attributes.SystemTime", "TimeCreated.@SystemTime",
                                 "TimeCreated.SystemTime"),
                         TEXT_AT(system, "Computer")});
}

/* Wazuh escapes each value for JSON twice, and leaves XML's entities in it. */
static const char *unescape_wazuh(struct arena *arena, const char *text) {
    static const struct {
        const char *escape;
        char byte;
    } escapes[] = {{"\\\\", '\\'}, {"\\\"", '"'},   {"&amp;", '&'},  {"&lt;", '<'},
                   {"&gt;", '>'},  {"&quot;", '"'}, {"&apos;", '\''}};
    char *plain = arena_alloc(arena, strlen(text) + 1);
    for (char *to = plain; *text; to++) {
        size_t i = *text == '\\' || *text == '&' ? 0 : COUNT(escapes);
        while (i < COUNT(escapes) && !text_starts(text, escapes[i].escape))
            i++;
        *to = (char)(i < COUNT(escapes) ? escapes[i].byte : *text);
        text += i < COUNT(escapes) ? strlen(escapes[i].escape) : 1;
    }
    return plain;
}

static const struct value *from_wazuh(struct arena *arena, const struct value *record) {
    struct value *event = value_new_object(arena);
    const struct value *data = value_gather(arena, record, "eventdata");
    for (const struct value *item = object_members(data); item; item = item->next) {
        char *key = arena_strdup(arena, item->key);
        *key = (char)(*key >= 'a' && *key <= 'z' ? *key - 'a' + 'A' : *key);
        if (item->type == VALUE_TEXT)
            value_add(arena, event, key, unescape_wazuh(arena, item->text));
    }
    return with_heading(
        arena, event,
        (struct heading){TEXT_AT(record, "system.providerName"), TEXT_AT(record, "system.eventID"),
                         TEXT_AT(record, "system.systemTime"), TEXT_AT(record, "system.computer")});
}

/* A command line may hold line breaks, so it lasts until the last line that starts as the next
 * field does. */
static const char *end_of_value(const char *key, const char *value) {
    const char *next = strcmp(key, "CommandLine") == 0         ? "\nCurrentDirectory: "
                       : strcmp(key, "ParentCommandLine") == 0 ? "\nParentUser: "
                                                               : NULL;
    const char *end = strchrnul(value, '\n');
    for (const char *at = end; next && (at = strstr(at, next)); at++)
        end = at;
    return end;
}

/* Lines of "KEY: VALUE", as Sysmon renders its message, or of "KEY=VALUE". The first counts. */
static void add_lines(struct arena *arena, struct value *event, const char *text,
                      const char *separator) {
    enum { MAX_LINES = 256 };
    for (size_t count = 0; text && *text && count < MAX_LINES; count++) {
        size_t size = strcspn(text, ":= \n");
        const char *end = strchrnul(text, '\n');
        if (size && text_starts(text + size, separator)) {
            const char *key = arena_text(arena, text, size),
                       *value = text + size + strlen(separator);
            end = end_of_value(key, value);
            if (!value_at(event, key))
                value_add(arena, event, key,
                          arena_text(arena, value,
                                     (size_t)(end - value) - (end > value && end[-1] == '\r')));
        }
        text = end + (*end == '\n');
    }
}

/* The Security log's messages are translated, but the order of their values is fixed. */
static void add_in_order(struct arena *arena, struct value *event, const char *id,
                         const struct value *values) {
    static const char *const created[] = {
        "SubjectUserSid",     "SubjectUserName",   "SubjectDomainName",
        "SubjectLogonId",     "NewProcessId",      "NewProcessName",
        "TokenElevationType", "ProcessId",         "CommandLine",
        "TargetUserSid",      "TargetUserName",    "TargetDomainName",
        "TargetLogonId",      "ParentProcessName", NULL};
    static const char *const exited[] = {
        "SubjectUserSid", "SubjectUserName", "SubjectDomainName", "SubjectLogonId",
        "Status",         "ProcessId",       "ProcessName",       NULL};
    const char *const *names = text_equal(id, "4688")   ? created
                               : text_equal(id, "4689") ? exited
                                                        : NULL;
    VALUE_EACH(item, values)
        if (names && *names)
            add_known(arena, event, *names++,
                      value_is_object(item) ? TEXT_AT(item, "Value") : value_text(item));
}

/* PowerShell 5 writes /Date(MILLISECONDS)/. */
static const char *plain_time(struct arena *arena, const char *time) {
    static const char opener[] = "/Date(";
    if (!time || !text_starts(time, opener))
        return time;
    time += strlen(opener);
    return arena_text(arena, time, strspn(time, "0123456789"));
}

/* EvtxECmd, Fluent Bit's winevtlog, and Get-WinEvent through ConvertTo-Json. */
static const struct value *from_summary(struct arena *arena, const struct value *record) {
    struct heading heading = {TEXT_AT(record, "ProviderName", "Provider"),
                              TEXT_AT(record, "EventID", "EventId", "Id"),
                              plain_time(arena, TEXT_AT(record, "TimeCreated")),
                              TEXT_AT(record, "Computer", "MachineName")};
    struct value *event = value_new_object(arena);
    const char *payload = TEXT_AT(record, "Payload"), *fault;
    const struct value *data = value_at(
        payload ? json_read(arena, payload, strlen(payload), &fault) : record, "EventData");
    add_data(arena, event, data);
    if (!event->first)
        add_in_order(arena, event, heading.id, VALUE_ANY(record, "StringInserts", "Properties"));
    if (!event->first)
        add_lines(arena, event, TEXT_AT(record, "Message"), ": ");
    return with_heading(arena, event, heading);
}

const struct value *windows_event_reshaped(struct arena *arena, const struct value *record) {
    const struct value *system = value_gather(arena, record, "System");
    if (value_is_object(system))
        return from_elements(arena, record, system);
    if (value_at(record, "system.providerName"))
        return from_wazuh(arena, record);
    return value_at(record, "TimeCreated") ? from_summary(arena, record) : NULL;
}

/* The Security log's message in English. The first account is the one that started the process. */
static void add_labelled(struct arena *arena, struct value *event, const char *text) {
    static const struct {
        const char *label, *key;
    } fields[] = {{"\tAccount Name:", "SubjectUserName"},
                  {"\tAccount Domain:", "SubjectDomainName"},
                  {"\tNew Process ID:", "NewProcessId"},
                  {"\tNew Process Name:", "NewProcessName"},
                  {"\tCreator Process ID:", "ProcessId"},
                  {"\tCreator Process Name:", "ParentProcessName"},
                  {"\tProcess Command Line:", "CommandLine"},
                  {"\tProcess ID:", "ProcessId"},
                  {"\tProcess Name:", "ProcessName"}};
    for (size_t i = 0; i < COUNT(fields); i++) {
        const char *value = strstr(text, fields[i].label);
        if (!value || value_at(event, fields[i].key))
            continue;
        value += strlen(fields[i].label);
        value += strspn(value, " \t");
        value_add(arena, event, fields[i].key, arena_text(arena, value, strcspn(value, "\r\n")));
    }
}

const struct value *windows_event_of_text(struct arena *arena, const char *text, const char *time) {
    const char *message = strstr(text, "\nMessage=");
    if (!message || !strstr(text, "\nEventCode="))
        return NULL;
    struct value *head = value_new_object(arena), *event = value_new_object(arena);
    add_lines(arena, head, arena_text(arena, text, (size_t)(message - text)), "=");
    if (text_equal(TEXT_AT(head, "LogName"), "Security"))
        add_labelled(arena, event, message);
    else
        add_lines(arena, event, message + 1, ": ");
    return with_heading(arena, event,
                        (struct heading){TEXT_AT(head, "SourceName"), TEXT_AT(head, "EventCode"),
                                         time, TEXT_AT(head, "ComputerName")});
}
