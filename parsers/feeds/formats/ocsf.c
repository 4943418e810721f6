/* OCSF 1.x: process, file, DNS, network, HTTP, software and device classes. */
#include "parsers/feeds/formats.h"

enum { LAUNCH = 1, TERMINATE = 2 };
enum { LAUNCHED_BY_FORK = 2 };
enum { OPEN = 1, LISTEN = 7 };
enum { STATUS_FAILURE = 2, DIRECTION_INBOUND = 1, OS_WINDOWS = 100 };

static bool recognise(const struct value *record) {
    return value_number(VALUE_ANY(record, "class_uid", "type_uid"), -1) >= 0;
}

static int64_t activity_of(const struct value *record) {
    return value_number(value_at(record, "activity_id"),
                        value_number(value_at(record, "type_uid"), 0) % 100);
}

static const char *user_of(const struct value *holder) {
    const struct value *user = value_at(holder, "user");
    const char *name = TEXT_AT(user, "name");
    if (name && !text_equal(name, "-")) /* Windows' word for nobody, whose id is the null SID */
        return name;
    const char *id = TEXT_AT(user, "uid");
    return text_equal(id, "-") || text_equal(id, "NULL SID") || text_equal(id, "S-1-0-0") ? NULL
                                                                                          : id;
}

static struct event_process read_process(struct arena *arena, const struct value *process) {
    uint32_t pid = field_pid(value_at(process, "pid"));
    return (struct event_process){
        .pid = pid ? pid : field_stand_in_pid(value_at(process, "uid")),
        .guid = field_guid(arena, value_at(process, "uid")),
        .start = field_time(VALUE_ANY(process, "created_time", "created_time_dt")),
        .name = TEXT_AT(process, "name", "file.name"),
        .path = TEXT_AT(process, "file.path", "path"),
        .command_line = TEXT_AT(process, "cmd_line"),
        .cwd = TEXT_AT(process, "working_directory"),
        .user = user_of(process),
    };
}

static void read_container(struct arena *arena, const struct value *container,
                           struct event *event) {
    if (!container)
        return;
    event->container = (struct event_container){
        .id = field_container_id(arena, TEXT_AT(container, "uid")),
        .name = TEXT_AT(container, "name"),
        .image =
            field_image(arena, TEXT_AT(container, "image.name"), TEXT_AT(container, "image.tag")),
        .pod = TEXT_AT(container, "pod_uuid"),
    };
}

/* `launcher` stands in for the parent where the process names none. */
static void read_tree(struct arena *arena, const struct value *record, const struct value *process,
                      const struct value *launcher, struct event *event) {
    event->process = read_process(arena, process);
    if (!event->process.user)
        event->process.user = user_of(value_at(record, "actor"));
    const struct value *container = value_at(process, "container");
    read_container(arena, container ? container : value_at(record, "container"), event);
    const struct value *parent = value_at(process, "parent_process");
    const struct value *ancestry = value_at(process, "ancestry");
    if (!parent && !value_members(ancestry))
        parent = launcher;
    while (parent && event_add_ancestor(arena, event, read_process(arena, parent)))
        parent = value_at(parent, "parent_process");
    size_t known = event->ancestor_count;
    VALUE_EACH(ancestor, ancestry) {
        if (known)
            known--;
        else if (!event_add_ancestor(arena, event, read_process(arena, ancestor)))
            break;
    }
}

static void read_actor(struct arena *arena, const struct value *record, struct event *event) {
    read_tree(arena, record, value_at(record, "actor.process"), NULL, event);
}

static bool failed(const struct value *record) {
    return value_number(value_at(record, "status_id"), 0) == STATUS_FAILURE;
}

static void decode_process(struct decoder *decoder, const struct value *record,
                           struct event *event) {
    int64_t activity = activity_of(record);
    if (activity != TERMINATE && (activity != LAUNCH || failed(record))) {
        decoder_skip(decoder, SKIPPED_PROCESS_ACTION);
        return;
    }
    /* The actor of an exit may be the process itself, or whatever killed it. */
    read_tree(&decoder->arena, record, value_at(record, "process"),
              activity == LAUNCH ? value_at(record, "actor.process") : NULL, event);
    event->kind = activity == LAUNCH ? EVENT_PROCESS_START : EVENT_PROCESS_EXIT;
    /* A tool that starts up reports what is already running as launches. */
    if (activity == LAUNCH && event->process.start && event->process.start < event->time - HOUR)
        event->kind = EVENT_PROCESS_RUNNING;
    event->forked = event->kind == EVENT_PROCESS_START &&
                    value_number(value_at(record, "launch_type_id"), 0) == LAUNCHED_BY_FORK;
    decoder_emit(decoder, event);
}

static const char *path_of(struct arena *arena, const struct value *file) {
    const char *path = TEXT_AT(file, "path");
    if (path)
        return path;
    const char *name = TEXT_AT(file, "name"), *folder = TEXT_AT(file, "parent_folder");
    if (name && folder && strchr(folder, '\\'))
        return arena_printf(arena, "%s%s%s", folder, text_ends(folder, "\\") ? "" : "\\", name);
    return field_path(arena, folder, name);
}

static void decode_file(struct decoder *decoder, const struct value *record, struct event *event) {
    enum file_action action;
    if (!action_of_ocsf_activity(activity_of(record), &action)) {
        decoder_skip(decoder, SKIPPED_FILE_ACTION);
        return;
    }
    if (failed(record)) {
        decoder_skip(decoder, SKIPPED_FAILURE);
        return;
    }
    read_actor(&decoder->arena, record, event);
    const char *path = path_of(&decoder->arena, value_at(record, "file"));
    const char *result = path_of(&decoder->arena, value_at(record, "file_result"));
    if (action == FILE_RENAMED && result)
        decoder_emit_file(decoder, event, FILE_RENAMED, result, path);
    else
        decoder_emit_file(decoder, event, action, path, NULL);
}

/* Returns whether an endpoint tool wrote the record, rather than a resolver or network sensor. */
static bool read_connection(struct decoder *decoder, const struct value *record,
                            struct event *event) {
    const struct value *source = value_at(record, "src_endpoint");
    const struct value *destination = value_at(record, "dst_endpoint");
    read_actor(&decoder->arena, record, event);
    event->net.client = field_endpoint(value_at(source, "ip"), value_at(source, "port"));
    event->net.server = field_endpoint(value_at(destination, "ip"), value_at(destination, "port"));
    event->net.transport = field_transport(
        VALUE_ANY(value_at(record, "connection_info"), "protocol_name", "protocol_num"));
    return event->host.name || event->host.id || event->process.pid || event->process.name ||
           !ip_is_known(event->net.client.ip);
}

static void decode_dns(struct decoder *decoder, const struct value *record, struct event *event) {
    event->kind = read_connection(decoder, record, event) ? EVENT_DNS : EVENT_NET_LOOKUP;
    VALUE_EACH(answer, value_at(record, "answers"))
        event_add_answer(&decoder->arena, event, TEXT_AT(answer, "rdata"));
    decoder_emit_lookup(decoder, event, TEXT_AT(record, "query.hostname"));
}

static void decode_network(struct decoder *decoder, const struct value *record,
                           struct event *event) {
    int64_t activity = activity_of(record);
    bool on_host = read_connection(decoder, record, event);
    int64_t direction = value_number(value_at(record, "connection_info.direction_id"), 0);
    if (activity == LISTEN || (on_host && direction == DIRECTION_INBOUND)) {
        decoder_skip(decoder, SKIPPED_SOCKET);
        return;
    }
    event->kind = on_host ? EVENT_SOCKET : EVENT_NET_CONNECTION;
    event->net.listed = on_host && activity != OPEN;
    const char *server_name = TEXT_AT(record, "tls.sni");
    event->net.protocol = server_name && !on_host ? "tls" : NULL;
    event->net.name = field_name(
        &decoder->arena, server_name ? server_name : TEXT_AT(record, "dst_endpoint.hostname"));
    decoder_emit(decoder, event);
}

static void decode_http(struct decoder *decoder, const struct value *record, struct event *event) {
    const struct value *request = value_at(record, "http_request");
    const char *method = TEXT_AT(request, "http_method"), *host = TEXT_AT(request, "url.hostname");
    const char *target = TEXT_AT(request, host ? "url.path" : "url.url_string");
    bool tunnel = text_equal(method, "CONNECT");
    read_connection(decoder, record, event);
    /* The device is the proxy or the firewall, unless the record knows the process. */
    event->kind = event->process.pid ? EVENT_SOCKET : EVENT_NET_CONNECTION;
    event->net.transport = TRANSPORT_TCP;
    event->net.protocol = "http";
    event->net.user =
        event->process.user ? event->process.user : TEXT_AT(record, "src_endpoint.owner.name");
    event->net.bytes_sent = (uint64_t)MAX(
        value_number(VALUE_ANY(record, "traffic.bytes_out", "http_request.length"), 0), 0);
    event->net.bytes_received = (uint64_t)MAX(
        value_number(VALUE_ANY(record, "traffic.bytes_in", "http_response.length"), 0), 0);
    event_set_request(&decoder->arena, event, method, tunnel && host ? NULL : target,
                      host ? host : TEXT_AT(record, "dst_endpoint.hostname"));
    decoder_emit(decoder, event);
}

static void emit_package(struct decoder *decoder, const struct value *package,
                         struct event *event) {
    event->kind = EVENT_PACKAGE;
    event->package = (struct event_package){TEXT_AT(package, "name"), TEXT_AT(package, "version"),
                                            TEXT_AT(package, "vendor_name", "author")};
    decoder_emit(decoder, event);
}

static void decode_software(struct decoder *decoder, const struct value *record,
                            struct event *event) {
    const struct value *package = VALUE_ANY(record, "package", "sbom.package", "product");
    const struct value *components = value_at(record, "sbom.software_components");
    if (package || !components)
        emit_package(decoder, package, event);
    VALUE_EACH(component, components)
        emit_package(decoder, component, event);
}

static void decode_device(struct decoder *decoder, const struct value *record,
                          struct event *event) {
    (void)record;
    event->kind = EVENT_DEVICE;
    decoder_emit(decoder, event);
}

static void decode_listed_process(struct decoder *decoder, const struct value *record,
                                  struct event *event) {
    read_tree(&decoder->arena, record, value_at(record, "process"), NULL, event);
    event->kind = EVENT_PROCESS_RUNNING;
    decoder_emit(decoder, event);
}

static void read_device(struct decoder *decoder, const struct value *device, struct event *event) {
    struct arena *arena = &decoder->arena;
    event->host.name = TEXT_AT(device, "hostname", "name");
    event->host.id = TEXT_AT(device, "uid");
    event->windows = value_number(value_at(device, "os.type_id"), 0) == OS_WINDOWS;
    event_add_address(arena, event, value_at(device, "ip"));
    VALUE_EACH(interface, value_at(device, "network_interfaces"))
        if (!list_selects(decoder->catalog.bridges, TEXT_AT(interface, "name")))
            event_add_address(arena, event, value_at(interface, "ip"));
}

static void decode(struct decoder *decoder, const struct value *record) {
    static const struct {
        int64_t uid;
        void (*decode)(struct decoder *, const struct value *, struct event *);
    } classes[] = {{1007, decode_process},        {1001, decode_file},     {4003, decode_dns},
                   {4001, decode_network},        {5020, decode_software}, {5001, decode_device},
                   {5015, decode_listed_process}, {4002, decode_http}};
    int64_t uid = value_number(value_at(record, "class_uid"), -1);
    if (uid < 0)
        uid = value_number(value_at(record, "type_uid"), 0) / 100;
    for (size_t i = 0; i < COUNT(classes); i++) {
        if (classes[i].uid != uid)
            continue;
        struct event event = {.time = decoder_time(decoder, VALUE_ANY(record, "time", "time_dt"))};
        decoder_name_product(decoder, TEXT_AT(record, "metadata.product.name"));
        read_device(decoder, value_at(record, "device"), &event);
        classes[i].decode(decoder, record, &event);
        return;
    }
    decoder_skip(decoder, "an OCSF class that holds no evidence of agents");
}

const struct feed_format ocsf_format = {"ocsf", recognise, decode};
