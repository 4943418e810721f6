#include "parsers/feeds/mapping/targets.h"

#include <inttypes.h>

#include "parsers/base/timestamp.h"
#include "parsers/feeds/formats.h"
#include "parsers/wire/sql.h"

enum target_type {
    AS_TEXT,
    AS_OWN_TIME,
    AS_TIME,
    AS_SECONDS,
    AS_PID,
    AS_GUID,
    AS_USER,
    AS_FLAG,
    AS_COUNT,
    AS_IP,
    AS_PORT,
    AS_TRANSPORT,
    AS_CONTAINER_ID,
    AS_ANSWERS,
    AS_MOUNTS,
    AS_VALUE, /* kept as it is, for draft_emit() */
};

struct target {
    const char *name;
    enum target_type type;
    size_t offset; /* in a draft */
};

#define DRAFT(name, type, member)                                                                  \
    { name, type, offsetof(struct draft, member) }
#define EVENT(member, type) DRAFT(#member, type, event.member)
#define PART(prefix, place, member, type)                                                          \
    {                                                                                              \
        prefix "." #member, type,                                                                  \
            offsetof(struct draft, place) + offsetof(struct event_process, member)                 \
    }
#define PROCESS(prefix, place)                                                                     \
    PART(prefix, place, pid, AS_PID), PART(prefix, place, guid, AS_GUID),                          \
        PART(prefix, place, start, AS_TIME), PART(prefix, place, name, AS_TEXT),                   \
        PART(prefix, place, path, AS_TEXT), PART(prefix, place, command_line, AS_TEXT),            \
        PART(prefix, place, user, AS_USER)

static const struct target targets[] = {
    EVENT(time, AS_OWN_TIME),
    DRAFT("host", AS_TEXT, event.host.name),
    DRAFT("host_id", AS_TEXT, event.host.id),
    DRAFT("addresses", AS_VALUE, addresses),
    DRAFT("interfaces", AS_VALUE, interfaces),
    EVENT(windows, AS_FLAG),
    PROCESS("process", event.process),
    DRAFT("process.arguments", AS_VALUE, arguments),
    EVENT(process.cwd, AS_TEXT),
    EVENT(process.login_user, AS_USER),
    PROCESS("parent", ancestors[0]),
    PROCESS("grandparent", ancestors[1]),
    EVENT(container.id, AS_CONTAINER_ID),
    EVENT(container.name, AS_TEXT),
    EVENT(container.image, AS_TEXT),
    EVENT(container.pod, AS_TEXT),
    DRAFT("container.namespace", AS_TEXT, event.container.namespace_name),
    EVENT(container.privileged, AS_FLAG),
    EVENT(container.address, AS_IP),
    EVENT(container.mounts, AS_MOUNTS),
    EVENT(file.path, AS_TEXT),
    EVENT(file.old_path, AS_TEXT),
    DRAFT("net.name", AS_TEXT, name),
    DRAFT("net.url", AS_TEXT, url),
    EVENT(net.method, AS_TEXT),
    EVENT(net.protocol, AS_TEXT),
    EVENT(net.transport, AS_TRANSPORT),
    DRAFT("net.client_ip", AS_IP, event.net.client.ip),
    DRAFT("net.client_port", AS_PORT, event.net.client.port),
    DRAFT("net.server_ip", AS_IP, event.net.server.ip),
    DRAFT("net.server_port", AS_PORT, event.net.server.port),
    EVENT(net.answers, AS_ANSWERS),
    EVENT(net.listed, AS_FLAG),
    EVENT(net.ja4, AS_TEXT),
    EVENT(net.user, AS_TEXT),
    EVENT(net.client_name, AS_TEXT),
    EVENT(net.bytes_sent, AS_COUNT),
    EVENT(net.bytes_received, AS_COUNT),
    DRAFT("net.lease_seconds", AS_SECONDS, event.net.lease_length),
    EVENT(package.name, AS_TEXT),
    EVENT(package.version, AS_TEXT),
    EVENT(package.vendor, AS_TEXT),
    EVENT(operation.name, AS_TEXT),
    EVENT(operation.object, AS_TEXT),
    EVENT(operation.succeeded, AS_FLAG),
    EVENT(operation.failed, AS_FLAG),
    DRAFT("operation.sql", AS_TEXT, sql),
    DRAFT("operation.sql_may_go_on", AS_FLAG, sql_may_go_on),
    EVENT(agent.name, AS_TEXT),
    EVENT(agent.session, AS_TEXT),
    EVENT(agent.mcp_server, AS_TEXT),
    EVENT(agent.bypass, AS_TEXT),
    EVENT(agent.refused, AS_TEXT),
};

const struct target *target_named(const char *name) {
    for (size_t i = 0; i < COUNT(targets); i++)
        if (strcmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

const char *target_name(size_t number) {
    return number < COUNT(targets) ? targets[number].name : NULL;
}

void target_set(const struct target *target, struct decoder *decoder, struct draft *draft,
                const struct value *value) {
    struct arena *arena = &decoder->arena;
    void *out = (char *)draft + target->offset;
    switch (target->type) {
    case AS_TEXT:
        *(const char **)out = value_text(value);
        break;
    case AS_OWN_TIME:
        *(nanos *)out = decoder_time(decoder, value);
        break;
    case AS_TIME:
        *(nanos *)out = field_time(value);
        break;
    case AS_SECONDS:
        *(nanos *)out = field_lease_length(value_text(value));
        break;
    case AS_PID:
        *(uint32_t *)out = field_pid(value);
        break;
    case AS_GUID:
        *(const char **)out = field_guid(arena, value);
        break;
    case AS_USER:
        *(const char **)out = field_user(arena, value);
        break;
    case AS_FLAG:
        *(bool *)out = value_true(value);
        break;
    case AS_COUNT:
        *(uint64_t *)out = (uint64_t)MAX(value_number(value, 0), 0);
        break;
    case AS_IP:
        *(struct ip *)out = field_ip(value);
        break;
    case AS_PORT:
        *(uint16_t *)out = field_endpoint(NULL, value).port;
        break;
    case AS_TRANSPORT:
        *(uint8_t *)out = field_transport(value);
        break;
    case AS_CONTAINER_ID:
        *(const char **)out = field_container_id(arena, value_text(value));
        break;
    case AS_ANSWERS:
        VALUE_EACH(item, value)
            event_add_answers(arena, &draft->event, value_text(item));
        break;
    case AS_MOUNTS:
        VALUE_EACH(item, value)
            event_add_mount(arena, &draft->event, value_text(item));
        break;
    case AS_VALUE:
        *(const struct value **)out = value;
        break;
    }
}

static void quote_command(struct arena *arena, struct event_process *process,
                          enum command_quoting quoting) {
    const char *line = process->command_line;
    if (!line || quoting == QUOTING_SHELL || quoting == QUOTING_SCRIPT)
        return;
    line += strspn(line, " ");
    if (quoting == QUOTING_DOUBLE)
        process->command_line = command_from_wrapped(arena, NULL, line, '"');
    else
        command_set_joined(arena, process, *line ? line : NULL);
}

static void stand_in_for_pid(struct event_process *process) {
    process->pid = field_stand_in_pid(TEXT_VALUE(process->guid ? process->guid : ""));
}

static const struct value *shell_arguments(struct arena *arena, const char *script, bool windows) {
    struct value list = {.type = VALUE_LIST,
                         .first = value_new_text(arena, windows ? "powershell" : "sh")};
    list.first->next = value_new_text(arena, windows ? "-Command" : "-c");
    list.first->next->next = value_new_text(arena, script);
    return arena_copy(arena, &list, sizeof list);
}

static void finish_processes(struct draft *draft, struct arena *arena,
                             enum command_quoting quoting) {
    struct event *event = &draft->event;
    event->windows = event->windows || looks_like_windows(event);
    if (quoting == QUOTING_SCRIPT && event->process.command_line) {
        draft->arguments = shell_arguments(arena, event->process.command_line, event->windows);
        event->process.command_line = NULL;
    }
    if (draft->arguments && !(event->windows && event->process.command_line))
        event->process.command_line =
            command_from_list(arena, NULL, draft->arguments, event->windows);
    else if (!event->windows)
        quote_command(arena, &event->process, quoting);
    bool keyed = !event->process.pid && event->process.guid;
    if (keyed)
        stand_in_for_pid(&event->process);
    for (size_t i = 0; i < DRAFT_ANCESTORS; i++) {
        if (keyed)
            stand_in_for_pid(&draft->ancestors[i]);
        if (!event->windows)
            quote_command(arena, &draft->ancestors[i], quoting);
        if (!event_add_ancestor(arena, event, draft->ancestors[i]))
            break;
    }
}

/* The interfaces go with the addresses in order, and the last with all that are left. */
static void finish_addresses(struct draft *draft, struct decoder *decoder) {
    const struct value *interface = value_items(draft->interfaces);
    VALUE_EACH(address, draft->addresses) {
        if (!list_selects(decoder->catalog.bridges, value_text(interface)))
            event_add_address(&decoder->arena, &draft->event, address);
        if (interface && interface != draft->interfaces && interface->next)
            interface = interface->next;
    }
}

/* Most of what a server logs is harmless, and a log that has nothing else is still of use. */
static void emit_operations(struct draft *draft, struct decoder *decoder) {
    struct event *event = &draft->event;
    decoder_count_as_used(decoder);
    if (event->operation.name)
        decoder_emit(decoder, event);
    struct cursor text = cursor_of(draft->sql, draft->sql ? strlen(draft->sql) : 0);
    for (struct sql_action action;
         sql_next_statement(&text, SQL_STANDARD, &decoder->catalog.verbs, &action);) {
        if (!*action.verb || (draft->sql_may_go_on && action.rests_on_end && !action.terminated))
            continue;
        event->operation.name = action.verb;
        event->operation.object = *action.object ? action.object : NULL;
        decoder_emit(decoder, event);
    }
}

void draft_emit(struct draft *draft, struct decoder *decoder, enum command_quoting quoting) {
    struct event *event = &draft->event;
    struct arena *arena = &decoder->arena;
    if (!event_is_network_log(event->kind)) {
        finish_processes(draft, arena, quoting);
        finish_addresses(draft, decoder);
    }
    if (event->kind == EVENT_DNS || event->kind == EVENT_NET_LOOKUP) {
        decoder_emit_lookup(decoder, event, draft->name);
        return;
    }
    if (event->kind == EVENT_NET_OPERATION) {
        emit_operations(draft, decoder);
        return;
    }
    if (draft->url || draft->name)
        event_set_request(arena, event, event->net.method, draft->url, draft->name);
    decoder_emit(decoder, event);
}

static const char *show_addresses(const struct ip *items, size_t count, struct arena *arena) {
    const char *all = NULL;
    char text[IP_TEXT_SIZE];
    for (size_t i = 0; i < count && ip_is_known(items[i]); i++)
        all = arena_printf(arena, "%s%s%s", i ? all : "", i ? " " : "", ip_format(items[i], text));
    return all;
}

static const char *show_number(uint64_t number, struct arena *arena) {
    return number ? arena_printf(arena, "%" PRIu64, number) : NULL;
}

static const char *show_mounts(const struct event_container *container, struct arena *arena) {
    const char *all = NULL;
    for (size_t i = 0; i < container->mount_count; i++)
        all = arena_printf(arena, "%s%s%s", i ? all : "", i ? " " : "", container->mounts[i]);
    return all;
}

const char *target_show(const struct target *target, const struct event *event,
                        struct arena *arena) {
    struct draft draft = {.event = *event, .name = event->net.name, .url = event->net.path};
    for (size_t i = 0; i < MIN(event->ancestor_count, DRAFT_ANCESTORS); i++)
        draft.ancestors[i] = event->ancestors[i];
    if (!event->ancestor_count)
        draft.ancestors[0] = (struct event_process){.pid = event->process.parent_pid,
                                                    .guid = event->process.parent_guid};
    const void *in = (const char *)&draft + target->offset;
    switch (target->type) {
    case AS_TEXT:
    case AS_GUID:
    case AS_USER:
    case AS_CONTAINER_ID:
        return *(const char *const *)in;
    case AS_OWN_TIME:
    case AS_TIME:
        return *(const nanos *)in
                   ? time_format(*(const nanos *)in, arena_alloc(arena, TIME_TEXT_SIZE))
                   : NULL;
    case AS_SECONDS:
        return show_number((uint64_t)(*(const nanos *)in / SECOND), arena);
    case AS_PID:
        return show_number(*(const uint32_t *)in, arena);
    case AS_FLAG:
        return *(const bool *)in ? "true" : "false";
    case AS_COUNT:
        return show_number(*(const uint64_t *)in, arena);
    case AS_IP:
        return show_addresses(in, 1, arena);
    case AS_PORT:
        return show_number(*(const uint16_t *)in, arena);
    case AS_TRANSPORT:
        return !event->net.transport ? NULL : event->net.transport == TRANSPORT_TCP ? "tcp" : "udp";
    case AS_ANSWERS:
        return show_addresses(event->net.answers, event->net.answer_count, arena);
    case AS_MOUNTS:
        return show_mounts(&event->container, arena);
    case AS_VALUE:
        break;
    }
    return in == (const void *)&draft.addresses
               ? show_addresses(event->host.addresses, event->host.address_count, arena)
               : NULL;
}
