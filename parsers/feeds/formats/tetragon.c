/* Tetragon's JSON export. */
#include "parsers/feeds/formats.h"
#include "parsers/feeds/syntax/encoding.h"

enum { MAY_WRITE = 2, MAY_READ = 4, MAX_PATHS = 4 };

static const struct value *hook_of(const struct value *record) {
    return VALUE_ANY(record, "process_kprobe", "process_lsm", "process_tracepoint");
}

static bool recognise(const struct value *record) {
    return VALUE_ANY(record, "process_exec", "process_exit") || hook_of(record) ||
           (value_at(record, "node_name") &&
            VALUE_ANY(record, "process_loader", "process_uprobe", "process_usdt",
                      "process_throttle", "rate_limit_info"));
}

/* An exec id is NODE:KTIME:PID in base64. */
static uint32_t pid_in_exec_id(struct arena *arena, const char *id) {
    const char *text = id ? base64_decode(arena, id) : NULL,
               *colon = text ? strrchr(text, ':') : NULL;
    return colon ? field_pid(TEXT_VALUE(colon + 1)) : 0;
}

/* A fork has no record of its own. It shows only as a parent, whose exec id leads further up. */
static struct event_process read_process(struct arena *arena, const struct value *process) {
    uint32_t pid = field_pid(value_at(process, "pid"));
    uint32_t parent = pid_in_exec_id(arena, TEXT_AT(process, "parent_exec_id"));
    const char *binary = TEXT_AT(process, "binary");
    return (struct event_process){
        .pid = pid,
        .parent_pid = parent == pid ? 0 : parent,
        .start = field_time(value_at(process, "start_time")),
        .path = binary,
        /* `arguments` leaves out argv[0]. */
        .command_line =
            binary ? command_from_wrapped(arena, binary, TEXT_AT(process, "arguments"), '"') : NULL,
        .cwd = TEXT_AT(process, "cwd"),
        .user = field_user(arena, VALUE_ANY(process, "user.name", "uid")),
        .login_user = field_user(arena, value_at(process, "auid")),
    };
}

static void read_tree(struct arena *arena, const struct value *body, struct event *event) {
    const struct value *process = value_at(body, "process"), *pod = value_at(process, "pod");
    event->process = read_process(arena, process);
    event->container = (struct event_container){
        .id = field_container_id(arena, TEXT_AT(process, "pod.container.id", "docker")),
        .name = TEXT_AT(pod, "container.name"),
        .image = TEXT_AT(pod, "container.image.name"),
        .pod = TEXT_AT(pod, "name"),
        .namespace_name = TEXT_AT(pod, "namespace"),
        .privileged = value_true(value_at(pod, "container.security_context.privileged")),
    };
    /* An exec without a fork names its earlier self as the parent. */
    struct event_process ancestor = read_process(arena, value_at(body, "parent"));
    uint32_t child = event->process.pid;
    for (const struct value *next = value_members(value_at(body, "ancestors"));;
         next = next->next) {
        if ((ancestor.pid != child && !event_add_ancestor(arena, event, ancestor)) || !next)
            break;
        child = ancestor.pid;
        ancestor = read_process(arena, next);
    }
}

/* The policy decides the order of a hook's arguments, so each is found by its type. */
struct arguments {
    const char *paths[MAX_PATHS];
    size_t path_count;
    int64_t mask;
    const struct value *socket;
};

static struct arguments read_arguments(const struct value *hook) {
    struct arguments found = {0};
    VALUE_EACH(argument, value_at(hook, "args")) {
        const char *path = TEXT_AT(argument, "file_arg.path", "path_arg.path", "string_arg");
        if (path && found.path_count < MAX_PATHS)
            found.paths[found.path_count++] = path;
        found.mask = value_number(value_at(argument, "int_arg"), found.mask);
        if (!found.socket)
            found.socket = value_at(argument, "sock_arg");
    }
    return found;
}

static void decode_socket(struct decoder *decoder, const struct value *socket,
                          struct event *event) {
    event->kind = EVENT_SOCKET;
    event->net.client = field_endpoint(value_at(socket, "saddr"), value_at(socket, "sport"));
    event->net.server = field_endpoint(value_at(socket, "daddr"), value_at(socket, "dport"));
    event->net.transport = field_transport(value_at(socket, "protocol"));
    decoder_emit(decoder, event);
}

static bool action_of(const char *name, int64_t mask, enum file_action *out) {
    if (text_ends(name, "file_permission")) {
        *out = mask & MAY_WRITE ? FILE_WRITTEN : FILE_READ;
        return mask & (MAY_WRITE | MAY_READ);
    }
    *out = strstr(name, "rename")   ? FILE_RENAMED
           : strstr(name, "unlink") ? FILE_DELETED
                                    : FILE_WRITTEN;
    return *out != FILE_WRITTEN || strstr(name, "truncate");
}

static void decode_hook(struct decoder *decoder, const struct value *hook, struct event *event) {
    const char *name = TEXT_AT(hook, "function_name", "event");
    struct arguments found = read_arguments(hook);
    enum file_action action;
    if (value_number(value_at(hook, "return.int_arg"), 0) < 0) {
        decoder_skip(decoder, SKIPPED_FAILURE);
    } else if (name && found.socket && strstr(name, "connect")) {
        decode_socket(decoder, found.socket, event);
    } else if (name && found.path_count && action_of(name, found.mask, &action)) {
        /* The new name comes last, and the old one ends the first half. */
        size_t count = found.path_count;
        const char *cwd = event->process.cwd, *old = count > 1 ? found.paths[count / 2 - 1] : NULL;
        decoder_emit_file(decoder, event, action,
                          field_path(&decoder->arena, cwd, found.paths[count - 1]),
                          field_path(&decoder->arena, cwd, old));
    } else {
        decoder_skip(decoder, "a hook that shows no connection and no file's use");
    }
}

static void decode(struct decoder *decoder, const struct value *record) {
    const struct value *exec = value_at(record, "process_exec"), *hook = hook_of(record);
    const struct value *body = exec ? exec : hook ? hook : value_at(record, "process_exit");
    if (!body) {
        decoder_skip(decoder, "a status message of the tool itself");
        return;
    }
    const struct value *time = value_at(record, "time");
    struct event event = {
        .kind = EVENT_PROCESS_EXIT,
        .time = decoder_time(decoder, time || !exec ? time : value_at(exec, "process.start_time")),
        .host.name = TEXT_AT(record, "node_name"),
    };
    read_tree(&decoder->arena, body, &event);
    const char *flags = TEXT_AT(exec, "process.flags");
    if (exec)
        event.kind = flags && strstr(flags, "procFS") ? EVENT_PROCESS_RUNNING : EVENT_PROCESS_START;
    if (body == hook)
        decode_hook(decoder, hook, &event);
    else
        decoder_emit(decoder, &event);
}

const struct feed_format tetragon_format = {"tetragon", recognise, decode};
