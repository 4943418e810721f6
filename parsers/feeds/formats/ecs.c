/* Elastic Defend and Auditbeat, in the Elastic Common Schema. */
#include <stdlib.h>

#include "parsers/feeds/formats.h"

struct reading {
    struct decoder *decoder;
    struct arena *arena;
    const struct value *record, *action;
    struct event event;
};

static bool recognise(const struct value *record) {
    return VALUE_ANY(record, "event.dataset", "event.module", "ecs.version") &&
           !is_windows_event(record);
}

static bool any_held(const struct value *value, const char *const *words) {
    while (*words && !value_holds(value, *words))
        words++;
    return *words;
}

#define HOLDS_ANY(value, ...) any_held(value, (const char *const[]){__VA_ARGS__, NULL})

static void emit(struct reading *in, enum event_kind kind) {
    in->event.kind = kind;
    decoder_emit(in->decoder, &in->event);
}

static struct event_process read_process(struct reading *in, const struct value *process) {
    struct event_process found = {
        .pid = field_pid(value_at(process, "pid")),
        .guid = field_guid(in->arena, value_at(process, "entity_id")),
        .start = field_time(value_at(process, "start")),
        .name = TEXT_AT(process, "name"),
        .path = TEXT_AT(process, "executable"),
        .command_line = TEXT_AT(process, "command_line"),
        .cwd = TEXT_AT(process, "working_directory"),
    };
    /* The original is the line on Windows, and the list elsewhere. */
    bool windows = in->event.windows || looks_like_windows(&(struct event){.process = found});
    const struct value *words = value_at(process, "args");
    if (value_members(words) && !(windows && found.command_line))
        found.command_line = command_from_list(in->arena, NULL, words, windows);
    else if (!windows)
        command_set_joined(in->arena, &found, TEXT_AT(process, "command_line", "title"));
    return found;
}

static void read_actor(struct reading *in) {
    const struct value *process = value_gather(in->arena, in->record, "process");
    struct event *event = &in->event;
    event->process = read_process(in, process);
    event->process.parent_pid = field_pid(VALUE_ANY(process, "parent.pid", "ppid"));
    event->process.user = field_user(in->arena, VALUE_ANY(in->record, "user.name", "user.id"));
    event->process.login_user =
        field_user(in->arena, VALUE_ANY(in->record, "user.audit.name", "user.audit.id"));
    struct event_process parent = read_process(in, value_gather(in->arena, process, "parent"));
    if (!event->process.pid) {
        event->process.pid = field_stand_in_pid(value_at(process, "entity_id"));
        event->process.parent_pid = parent.pid =
            field_stand_in_pid(value_at(process, "parent.entity_id"));
    }
    event_add_ancestor(in->arena, event, parent);

    const struct value *container = value_gather(in->arena, in->record, "container");
    event->container.id = field_container_id(in->arena, TEXT_AT(container, "id"));
    if (!event->container.id)
        return;
    event->container.name = TEXT_AT(container, "name");
    event->container.image =
        field_image(in->arena, TEXT_AT(container, "image.name"), TEXT_AT(container, "image.tag"));
    event->container.privileged = value_true(value_at(container, "security_context.privileged"));
    event->container.pod = TEXT_AT(in->record, "kubernetes.pod.name", "orchestrator.resource.name");
    event->container.namespace_name =
        TEXT_AT(in->record, "kubernetes.namespace", "orchestrator.namespace");
}

static void decode_process(struct reading *in) {
    /* Defend merges a short process's fork, exec and end into one record. */
    bool starts = HOLDS_ANY(in->action, "exec", "start", "executed", "process_started");
    in->event.forked = !starts && value_holds(in->action, "fork");
    starts |= in->event.forked;
    bool ends = HOLDS_ANY(in->action, "end", "process_stopped");
    if (starts)
        emit(in, EVENT_PROCESS_START);
    in->event.forked = false;
    if (starts && ends)
        in->event.time = MAX(in->event.time, field_time(value_at(in->record, "process.end")));
    if (ends)
        emit(in, EVENT_PROCESS_EXIT);
    else if (HOLDS_ANY(in->action, "already_running", "existing_process"))
        emit(in, EVENT_PROCESS_RUNNING);
    decoder_skip(in->decoder, SKIPPED_PROCESS_ACTION);
}

static const char *audited_path(struct reading *in, const char *type) {
    VALUE_EACH(item, value_at(in->record, "auditd.paths"))
        if (value_holds(value_at(item, "nametype"), type))
            return field_path(in->arena, in->event.process.cwd, TEXT_AT(item, "name"));
    return NULL;
}

static bool action_of_audited_open(struct reading *in, enum file_action *out) {
    const struct value *data = value_at(in->record, "auditd.data");
    bool at_folder = value_holds(value_at(data, "syscall"), "openat");
    const char *flags = TEXT_AT(data, at_folder ? "a2" : "a1");
    *out = FILE_CREATED;
    return audited_path(in, "CREATE") ||
           (flags && (at_folder || value_holds(value_at(data, "syscall"), "open")) &&
            action_of_open_flags(strtoull(flags, NULL, 16), out));
}

static void decode_file(struct reading *in) {
    /* In the order that decides among Auditbeat's merged actions. */
    static const struct file_word words[] = {
        {"creation", FILE_CREATED},     {"created", FILE_CREATED},
        {"modification", FILE_WRITTEN}, {"overwrite", FILE_WRITTEN},
        {"updated", FILE_WRITTEN},      {"wrote-to-file", FILE_WRITTEN},
        {"rename", FILE_RENAMED},       {"renamed", FILE_RENAMED},
        {"deletion", FILE_DELETED},     {"deleted", FILE_DELETED},
        {"moved", FILE_RENAMED},        {"open", FILE_READ},
        {"opened-file", FILE_READ},     {0}};
    const struct file_word *found = file_word_in(words, in->action);
    enum file_action action = found ? found->action : FILE_READ;
    if (!found ||
        (value_holds(in->action, "opened-file") && !action_of_audited_open(in, &action))) {
        decoder_skip(in->decoder, SKIPPED_FILE_ACTION);
        return;
    }
    const char *path = audited_path(in, "CREATE"), *old_path = audited_path(in, "DELETE");
    if (!path) {
        path = TEXT_AT(in->record, "file.path");
        path = looks_like_windows(&in->event) ? path
                                              : field_path(in->arena, in->event.process.cwd, path);
        old_path = TEXT_AT(in->record, "file.Ext.original.path");
    }
    decoder_emit_file(in->decoder, &in->event, action, path, old_path);
}

static void decode_lookup(struct reading *in) {
    in->event.kind = EVENT_DNS;
    VALUE_EACH(answer, value_at(in->record, "dns.resolved_ip"))
        event_add_answer(in->arena, &in->event, value_text(answer));
    decoder_emit_lookup(in->decoder, &in->event, TEXT_AT(in->record, "dns.question.name"));
}

static void decode_socket(struct reading *in) {
    const struct value *record = in->record, *direction = value_at(record, "network.direction");
    bool opened = HOLDS_ANY(in->action, "connection_attempted", "connected-to");
    bool outbound =
        opened || HOLDS_ANY(direction, "egress", "outbound", "outgoing") ||
        (value_holds(in->action, "network_flow") && !HOLDS_ANY(direction, "ingress", "inbound"));
    if (!outbound || !value_at(record, "destination.ip")) {
        decoder_skip(in->decoder, SKIPPED_SOCKET);
        return;
    }
    struct event_net *net = &in->event.net;
    net->client = field_endpoint(value_at(record, "source.ip"), value_at(record, "source.port"));
    net->server =
        field_endpoint(value_at(record, "destination.ip"), value_at(record, "destination.port"));
    net->transport = field_transport(value_at(record, "network.transport"));
    net->listed = !opened;
    emit(in, EVENT_SOCKET);
}

static void decode_package(struct reading *in) {
    in->event.package = (struct event_package){
        .name = TEXT_AT(in->record, "system.audit.package.name", "package.name"),
        .version = TEXT_AT(in->record, "system.audit.package.version", "package.version")};
    in->event.process = (struct event_process){0};
    if (value_holds(in->action, "package_removed"))
        decoder_skip(in->decoder, "a package that was removed");
    else
        emit(in, EVENT_PACKAGE);
}

static void decode_audited_call(struct reading *in) {
    if (value_holds(in->action, "connected-to"))
        decode_socket(in);
    else if (value_holds(value_at(in->record, "auditd.result"), "fail"))
        decoder_skip(in->decoder, SKIPPED_FAILURE);
    else if (value_holds(in->action, "executed")) /* its file.path is the program, not a write */
        decode_process(in);
    else if (value_at(in->record, "file.path"))
        decode_file(in);
    else
        decoder_skip(in->decoder, "an audit event that is no exec, connect or use of a file");
}

static void decode_host(struct reading *in) {
    emit(in, EVENT_DEVICE);
}

static void decode_network(struct reading *in) {
    if (HOLDS_ANY(in->action, "lookup_requested", "lookup_result"))
        decode_lookup(in);
    else
        decode_socket(in);
}

/* The part of a dataset's name that says what it holds, or NULL for another product's. */
static const char *subject_of(const struct value *record) {
    static const char defend[] = "endpoint.events.";
    const char *dataset = TEXT_AT(record, "event.dataset", "data_stream.dataset");
    const char *module = TEXT_AT(record, "event.module");
    if (dataset && text_starts(dataset, defend))
        return dataset + strlen(defend);
    if (text_equal(dataset, "auditd.log")) /* Filebeat's: one line of an event */
        return NULL;
    if (text_equal(module, "auditd") || text_equal(dataset, "auditd_manager.auditd"))
        return "auditd";
    if (text_equal(module, "file_integrity") || text_equal(dataset, "fim.event"))
        return "file";
    if (text_equal(module, "endpoint") && !dataset)
        return TEXT_AT(record, "event.category");
    if (!dataset || !(text_equal(module, "system") || text_starts(dataset, "system_audit.")))
        return NULL;
    return text_starts(dataset, "system_audit.") ? strchr(dataset, '.') + 1 : dataset;
}

static void decode(struct decoder *decoder, const struct value *record) {
    static const struct {
        const char *name;
        void (*decode)(struct reading *in);
    } subjects[] = {{"process", decode_process}, {"file", decode_file},
                    {"network", decode_network}, {"dns", decode_lookup},
                    {"socket", decode_socket},   {"package", decode_package},
                    {"host", decode_host},       {"auditd", decode_audited_call}};
    const char *subject = subject_of(record);
    size_t i = 0;
    while (i < COUNT(subjects) && !text_equal(subject, subjects[i].name))
        i++;
    if (i == COUNT(subjects)) {
        if (VALUE_ANY(record, "process.command_line", "process.args", "auditd.log.record_type",
                      "auditd.log.sequence"))
            decoder_decline(decoder, OUTCOME_UNREADABLE,
                            "the ECS record tells of a process in a way that is not known; keep "
                            "event.original, or describe its dataset under formats in a rule file");
        else
            decoder_decline(decoder, OUTCOME_IRRELEVANT,
                            "an ECS dataset that holds no evidence of agents");
        return;
    }
    struct reading in = {decoder, &decoder->arena, record, value_at(record, "event.action"), {0}};
    in.event.time = decoder_time(decoder, value_at(record, "@timestamp"));
    in.event.windows = value_holds(VALUE_ANY(record, "host.os.type", "host.os.family"), "windows");
    in.event.host.name = TEXT_AT(record, "host.hostname", "host.name", "system.audit.host.hostname",
                                 "agent.hostname");
    in.event.host.id = TEXT_AT(record, "host.id", "system.audit.host.id");
    event_add_address(in.arena, &in.event, VALUE_ANY(record, "host.ip", "system.audit.host.ip"));
    decoder_name_product(decoder, TEXT_AT(record, "agent.type"));
    read_actor(&in);
    subjects[i].decode(&in);
}

const struct feed_format ecs_format = {"ecs", recognise, decode};
