/* Falco's JSON alerts. A record holds only the fields that its rule prints. */
#include <stdio.h>

#include "parsers/feeds/formats.h"

enum { CUT_NAME_SIZE = 15 };

static bool recognise(const struct value *record) {
    return value_at(record, "output_fields") && value_at(record, "rule");
}

static const char *known(const char *text) {
    return text_equal(text, "<NA>") ? NULL : text;
}

#define FIELD(fields, ...) known(TEXT_AT(fields, __VA_ARGS__))

/* proc.cmdline starts with the process's name, cut to 15 bytes, in the place of argv[0]. */
static void read_command(struct arena *arena, const char *line, const char *program,
                         struct event_process *process) {
    const char *name = process->name;
    size_t size = name ? strlen(name) : 0;
    if (!program && size == CUT_NAME_SIZE && process->path &&
        text_starts(path_base(process->path), name))
        program = path_base(process->path);
    if (line && program && size && text_starts(line, name) && (!line[size] || line[size] == ' '))
        line = arena_printf(arena, "%s%s", program, line + size);
    command_set_joined(arena, process, line);
}

static void read_ancestors(struct arena *arena, const struct value *fields, struct event *event) {
    struct event_process ancestor = {.pid = event->process.parent_pid,
                                     .start = field_time(value_at(fields, "proc.ppid.ts")),
                                     .name = FIELD(fields, "proc.pname"),
                                     .path = FIELD(fields, "proc.pexepath")};
    read_command(arena, FIELD(fields, "proc.pcmdline"), FIELD(fields, "proc.pexe"), &ancestor);
    for (unsigned level = 2; event_add_ancestor(arena, event, ancestor); level++) {
        char pid[32], name[32];
        snprintf(pid, sizeof pid, "proc.apid[%u]", level);
        snprintf(name, sizeof name, "proc.aname[%u]", level);
        ancestor = (struct event_process){.pid = field_pid(value_at(fields, pid)),
                                          .name = FIELD(fields, name)};
    }
}

static const char *user_of(struct arena *arena, const struct value *fields, const char *name,
                           const char *uid) {
    const char *text = FIELD(fields, name);
    return text ? text : field_user(arena, value_at(fields, uid));
}

static void read_process(struct arena *arena, const struct value *fields, struct event *event) {
    event->process = (struct event_process){
        .pid = field_pid(value_at(fields, "proc.pid")),
        .parent_pid = field_pid(value_at(fields, "proc.ppid")),
        .name = FIELD(fields, "proc.name"),
        .path = FIELD(fields, "proc.exepath"),
        .cwd = FIELD(fields, "proc.cwd"),
        .user = user_of(arena, fields, "user.name", "user.uid"),
        .login_user = user_of(arena, fields, "user.loginname", "user.loginuid"),
    };
    read_command(arena, FIELD(fields, "proc.cmdline"), FIELD(fields, "proc.exe"), &event->process);
    read_ancestors(arena, fields, event);
}

static void read_container(struct arena *arena, const struct value *fields, struct event *event) {
    const char *id = field_container_id(arena, FIELD(fields, "container.id"));
    if (!id)
        return;
    event->container = (struct event_container){
        .id = id,
        .name = FIELD(fields, "container.name"),
        .image = field_image(arena, FIELD(fields, "container.image.repository", "container.image"),
                             FIELD(fields, "container.image.tag")),
        .pod = FIELD(fields, "k8s.pod.name"),
        .namespace_name = FIELD(fields, "k8s.ns.name"),
        .privileged = value_true(value_at(fields, "container.privileged")),
        .address = field_ip(value_at(fields, "container.ip")),
    };
    /* source:destination:mode:rw:propagation, divided by spaces or commas */
    for (const char *at = FIELD(fields, "container.mounts"); at && *(at += strspn(at, " ,"));) {
        size_t size = strcspn(at, ":");
        event_add_mount(arena, event, arena_text(arena, at, size));
        at += size + strcspn(at + size, " ,");
    }
}

static struct endpoint read_endpoint(struct arena *arena, const char *text, size_t size) {
    char *address = arena_text(arena, text, size), *colon = strrchr(address, ':');
    if (!colon)
        return (struct endpoint){0};
    *colon = '\0';
    return field_endpoint(TEXT_VALUE(address), TEXT_VALUE(colon + 1));
}

static void decode_socket(struct decoder *decoder, const struct value *fields,
                          struct event *event) {
    struct event_net *net = &event->net;
    const char *name = FIELD(fields, "fd.name"), *arrow = name ? strstr(name, "->") : NULL;
    /* The "s" is for server. */
    net->client = field_endpoint(value_at(fields, "fd.cip"), value_at(fields, "fd.cport"));
    net->server = field_endpoint(value_at(fields, "fd.sip"), value_at(fields, "fd.sport"));
    if (arrow && !(net->server.port && net->client.port)) {
        net->client = read_endpoint(&decoder->arena, name, (size_t)(arrow - name));
        net->server = read_endpoint(&decoder->arena, arrow + 2, strlen(arrow + 2));
    }
    net->transport = field_transport(value_at(fields, "fd.l4proto"));
    event->kind = EVENT_SOCKET;
    if (ip_is_known(net->server.ip))
        decoder_emit(decoder, event);
    else
        decoder_skip(decoder, "a socket without a remote address");
}

static bool action_of_open(const struct value *fields, enum file_action *out) {
    const struct value *writes = value_at(fields, "evt.is_open_write");
    const char *flags = FIELD(fields, "evt.arg.flags");
    *out = FILE_READ;
    if (value_true(value_at(fields, "evt.is_open_create")))
        *out = FILE_CREATED;
    else if (value_true(writes) ||
             (flags && (strstr(flags, "O_WRONLY") || strstr(flags, "O_RDWR"))))
        *out = FILE_WRITTEN;
    return *out != FILE_READ || writes || flags || value_true(value_at(fields, "evt.is_open_read"));
}

/* False if the record does not say what was done to which file. */
static bool decode_file(struct decoder *decoder, const char *call, const struct value *fields,
                        struct event *event) {
    const char *path = FIELD(fields, "fs.path.name", "fd.name", "evt.arg.path", "evt.arg.name");
    const char *old_path = FIELD(fields, "fs.path.source", "evt.arg.oldpath");
    enum file_action action = FILE_CREATED;
    if (text_starts(call, "rename")) {
        action = FILE_RENAMED;
        path = FIELD(fields, "fs.path.target", "evt.arg.newpath");
    } else if (text_starts(call, "unlink")) {
        action = FILE_DELETED;
    } else if (!text_equal(call, "creat") &&
               !((!*call || text_starts(call, "open")) && action_of_open(fields, &action))) {
        return false;
    }
    const char *cwd = event->process.cwd;
    if (path)
        decoder_emit_file(decoder, event, action, field_path(&decoder->arena, cwd, path),
                          field_path(&decoder->arena, cwd, old_path));
    return path;
}

static bool is_connection(const char *call, const struct value *fields) {
    const char *name = FIELD(fields, "fd.name");
    return text_equal(call, "connect") ||
           (!*call && (FIELD(fields, "fd.sip") || (name && *name != '/' && strstr(name, "->"))));
}

/* Falco reports a fork from both sides. In the child it returns 0, as it does in a new thread. */
static bool is_child_of_fork(const char *call, const struct value *fields) {
    return (text_starts(call, "clone") || text_ends(call, "fork")) &&
           value_number(value_at(fields, "evt.rawres"), -1) == 0 &&
           value_true(value_at(fields, "thread.ismain"));
}

static void decode_call(struct decoder *decoder, const char *call, const struct value *fields,
                        struct event *event) {
    const struct event_process *process = &event->process;
    if (text_equal(call, "container")) {
        *event = (struct event){.kind = EVENT_CONTAINER,
                                .time = event->time,
                                .host = event->host,
                                .container = event->container,
                                .container_action = CONTAINER_LISTED};
        decoder_emit(decoder, event);
    } else if (is_connection(call, fields)) {
        decode_socket(decoder, fields, event);
    } else if (decode_file(decoder, call, fields, event)) {
        return;
    } else if (process->pid || process->name || process->path || process->command_line) {
        /* Whatever else the rule saw, the process was running. */
        event->forked = is_child_of_fork(call, fields);
        event->kind = text_starts(call, "exec") || event->forked ? EVENT_PROCESS_START
                      : text_equal(call, "procexit")             ? EVENT_PROCESS_EXIT
                                                                 : EVENT_PROCESS_RUNNING;
        if (event->kind == EVENT_PROCESS_RUNNING)
            event->process.start = field_time(value_at(fields, "proc.pid.ts"));
        decoder_emit(decoder, event);
    } else {
        decoder_skip(decoder, "an alert whose rule prints no process, file or socket");
    }
}

static void decode(struct decoder *decoder, const struct value *record) {
    const struct value *fields = value_at(record, "output_fields"),
                       *time = value_at(record, "time");
    const char *source = TEXT_AT(record, "source"), *result = FIELD(fields, "evt.res");
    if (source && !text_equal(source, "syscall")) {
        decoder_skip(decoder, "metrics, or an alert that is not about system calls");
        return;
    }
    if (result && !text_equal(result, "SUCCESS") && !text_equal(result, "EINPROGRESS")) {
        decoder_skip(decoder, SKIPPED_FAILURE);
        return;
    }
    struct event event = {
        .time =
            decoder_time(decoder, time ? time : VALUE_ANY(fields, "evt.time", "evt.time.iso8601")),
        .host.name = TEXT_AT(record, "hostname"),
    };
    read_process(&decoder->arena, fields, &event);
    read_container(&decoder->arena, fields, &event);
    const char *call = FIELD(fields, "evt.type");
    decode_call(decoder, call ? call : "", fields, &event);
}

const struct feed_format falco_format = {"falco", recognise, decode};
