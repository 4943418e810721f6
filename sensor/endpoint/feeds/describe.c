#include "sensor/endpoint/feeds/describe.h"

#include "parsers/feeds/event_words.h"

static void set_text(json_t *object, const char *key, const char *text) {
    record_set_known(object, key, json_text(text));
}

static void set_number(json_t *object, const char *key, uint64_t number) {
    if (number)
        record_set_count(object, key, number);
}

static void set_flag(json_t *object, const char *key, bool flag) {
    if (flag)
        record_set(object, key, json_true());
}

/* Takes over `part`, an object or array, and leaves it out if it is empty. */
static void set_part(json_t *object, const char *key, json_t *part) {
    if (json_object_size(part) || json_array_size(part))
        record_set(object, key, part);
    else
        json_decref(part);
}

static void set_addresses(json_t *object, const char *key, const struct ip *items, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_ip(items[i]));
    set_part(object, key, list);
}

static void set_pid(json_t *object, const char *key, const char *stand_in_key, uint32_t pid) {
    set_number(object, pid & PID_STAND_IN ? stand_in_key : key, pid);
}

static json_t *describe_process(const struct event_process *process, bool windows,
                                const struct rules *rules, struct arena *arena) {
    json_t *object = json_object();
    set_pid(object, "pid", "key", process->pid);
    set_pid(object, "parent_pid", "parent_key", process->parent_pid);
    set_text(object, "guid", process->guid);
    set_text(object, "parent_guid", process->parent_guid);
    record_set_known(object, "start", json_time(process->start));
    set_text(object, "name", process->name);
    set_text(object, "path", process->path);
    if (process->command_line)
        set_text(object, "command_line", rules_redact_command(rules, process, windows, arena));
    set_flag(object, "unquoted", process->unquoted);
    set_text(object, "cwd", process->cwd);
    set_text(object, "user", process->user);
    set_text(object, "login_user", process->login_user);
    return object;
}

static json_t *describe_container(const struct event *event) {
    const struct event_container *container = &event->container;
    json_t *object = json_object(), *mounts = json_array();
    if (event->kind == EVENT_CONTAINER)
        set_text(object, "action", container_action_words[event->container_action]);
    set_text(object, "id", container->id);
    set_text(object, "name", container->name);
    set_text(object, "image", container->image);
    set_text(object, "pod", container->pod);
    set_text(object, "namespace", container->namespace_name);
    set_flag(object, "privileged", container->privileged);
    record_set_known(object, "address", json_ip(container->address));
    for (size_t i = 0; i < container->mount_count; i++)
        json_array_append_new(mounts, json_text(container->mounts[i]));
    set_part(object, "mounts", mounts);
    return object;
}

static json_t *describe_file(const struct event_file *file) {
    json_t *object = json_object();
    set_text(object, "action", file->path ? file_action_words[file->action] : NULL);
    set_text(object, "path", file->path);
    set_text(object, "old_path", file->old_path);
    return object;
}

/* A request's path is left out, because it may hold a token. */
static json_t *describe_net(const struct event_net *net) {
    json_t *object = json_object();
    if (net->transport)
        set_text(object, "transport", net->transport == TRANSPORT_TCP ? "tcp" : "udp");
    set_text(object, "protocol", net->protocol);
    set_text(object, "name", net->name);
    record_set_known(object, "client_ip", json_ip(net->client.ip));
    set_number(object, "client_port", net->client.port);
    record_set_known(object, "server_ip", json_ip(net->server.ip));
    set_number(object, "server_port", net->server.port);
    set_addresses(object, "answers", net->answers, net->answer_count);
    set_flag(object, "listed", net->listed);
    set_text(object, "ja4", net->ja4);
    set_text(object, "method", net->method);
    set_text(object, "user", net->user);
    set_number(object, "bytes_sent", net->bytes_sent);
    set_number(object, "bytes_received", net->bytes_received);
    set_number(object, "lease_seconds", (uint64_t)(net->lease_length / SECOND));
    return object;
}

static json_t *describe_package(const struct event_package *package) {
    json_t *object = json_object();
    set_text(object, "name", package->name);
    set_text(object, "version", package->version);
    set_text(object, "vendor", package->vendor);
    return object;
}

static json_t *describe_operation(const struct event_operation *operation) {
    json_t *object = json_object();
    set_text(object, "name", operation->name);
    set_text(object, "object", operation->object);
    set_flag(object, "succeeded", operation->succeeded);
    set_flag(object, "failed", operation->failed);
    return object;
}

static json_t *describe_agent(const struct event_agent *agent) {
    json_t *object = json_object();
    set_text(object, "name", agent->name);
    set_text(object, "session", agent->session);
    set_text(object, "mcp_server", agent->mcp_server);
    set_text(object, "bypass", agent->bypass);
    set_text(object, "refused", agent->refused);
    return object;
}

json_t *event_describe(const struct event *event, const struct rules *rules, struct arena *arena) {
    json_t *record = record_new("event"), *ancestors = json_array();
    set_text(record, "kind", event_kind_words[event->kind]);
    record_set(record, "time", json_time(event->time));
    set_text(record, "tool", event->tool);
    set_text(record, "source", event->source);
    set_number(record, "record", event->record);
    set_flag(record, "forked", event->forked);
    set_text(record, "site", event->site);
    set_text(record, "host", event->host.name);
    set_text(record, "host_id", event->host.id);
    set_addresses(record, "addresses", event->host.addresses, event->host.address_count);
    set_flag(record, "windows", event->windows);
    set_part(record, "process", describe_process(&event->process, event->windows, rules, arena));
    for (size_t i = 0; i < event->ancestor_count; i++)
        json_array_append_new(ancestors,
                              describe_process(&event->ancestors[i], event->windows, rules, arena));
    set_part(record, "ancestors", ancestors);
    set_part(record, "container", describe_container(event));
    set_part(record, "file", describe_file(&event->file));
    set_part(record, "net", describe_net(&event->net));
    set_part(record, "package", describe_package(&event->package));
    set_part(record, "operation", describe_operation(&event->operation));
    set_part(record, "agent", describe_agent(&event->agent));
    return record;
}
