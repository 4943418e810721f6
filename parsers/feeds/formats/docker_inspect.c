/* `docker inspect` and `podman inspect` of containers. The output has no time of its own, so its
 * events carry the times at which the container was made, started and stopped. */
#include "parsers/feeds/formats.h"

static bool recognise(const struct value *record) {
    return value_at(record, "Id") && value_is_object(value_at(record, "State"));
}

static struct ip address_of(const struct value *settings) {
    for (const struct value *network = value_members(value_at(settings, "Networks")); network;
         network = network->next) {
        struct ip address = field_ip(VALUE_ANY(network, "IPAddress", "GlobalIPv6Address"));
        if (ip_is_known(address))
            return address;
    }
    return field_ip(value_at(settings, "IPAddress"));
}

static void read_container(struct arena *arena, const struct value *record, struct event *event) {
    const char *name = TEXT_AT(record, "Name");
    event->container = (struct event_container){
        .id = field_container_id(arena, TEXT_AT(record, "Id")),
        .name = name ? name + (name[0] == '/' && name[1]) : NULL,
        .image = TEXT_AT(record, "Config.Image", "ImageName"),
        .privileged = value_true(value_at(record, "HostConfig.Privileged")),
        .address = address_of(value_at(record, "NetworkSettings")),
    };
    event_set_pod(event, value_at(record, "Config.Labels"));
    VALUE_EACH(mount, value_at(record, "Mounts"))
        event_add_mount(arena, event, TEXT_AT(mount, "Source"));
}

static void emit_main_process(struct decoder *decoder, const struct value *record,
                              struct event event) {
    const char *program = TEXT_AT(record, "Path");
    if (!program)
        return;
    event.kind = EVENT_PROCESS_RUNNING;
    event.process = (struct event_process){
        .pid = field_pid(value_at(record, "State.Pid")),
        .start = event.time,
        .name = *path_base(program) ? path_base(program) : NULL,
        .path = path_base(program) != program ? program : NULL,
        .cwd = TEXT_AT(record, "Config.WorkingDir"),
        .user = TEXT_AT(record, "Config.User"),
    };
    event.process.command_line = command_from_list(
        &decoder->arena, program, value_at(record, "Args"), looks_like_windows(&event));
    decoder_emit(decoder, &event);
}

static void decode(struct decoder *decoder, const struct value *record) {
    const struct value *state = value_at(record, "State");
    /* What has not happened yet has the year 1, which reads as no time. */
    nanos started = field_time(value_at(state, "StartedAt"));
    nanos finished = field_time(value_at(state, "FinishedAt"));
    struct event event = {
        .kind = EVENT_CONTAINER,
        .time = started ? started : decoder_time(decoder, value_at(record, "Created")),
        .container_action = started ? CONTAINER_STARTED : CONTAINER_CREATED,
    };
    read_container(&decoder->arena, record, &event);
    decoder_emit(decoder, &event);
    if (!started)
        return;
    emit_main_process(decoder, record, event);
    if (finished >= started && !value_true(value_at(state, "Running"))) {
        event.time = finished;
        event.container_action = CONTAINER_STOPPED;
        decoder_emit(decoder, &event);
    }
}

const struct feed_format docker_inspect_format = {"docker-inspect", recognise, decode};
