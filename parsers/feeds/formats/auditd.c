/* Linux audit events, as auditd_lines.c gathers them. */
#include <stdlib.h>

#include "parsers/feeds/formats.h"
#include "parsers/feeds/syntax/encoding.h"

enum { FAMILY_IPV4 = 2, FAMILY_IPV6 = 10, IN_PROGRESS = -115, CLONES_THREAD = 0x10000 };

enum operation { EXECUTES, FORKS, EXITS, OPENS, CREATES, RENAMES, UNLINKS, MAKES_FOLDER, CONNECTS };

static const char *const architectures[] = {"c000003e", "c00000b7", "40000003"};

static const struct call {
    const char *name;
    int numbers[COUNT(architectures)]; /* x86-64, arm64, i386 */
    enum operation operation;
    /* The registers that hold the call's flags, and the folders that the names are relative to. */
    const char *flags, *folder, *old_folder;
} calls[] = {
    {"execve", {59, 221, 11}, EXECUTES, NULL, NULL, NULL},
    {"execveat", {322, 281, 358}, EXECUTES, NULL, NULL, NULL},
    {"exit_group", {231, 94, 252}, EXITS, NULL, NULL, NULL},
    {"clone", {56, 220, 120}, FORKS, "a0", NULL, NULL},
    {"clone3", {435, 435, 435}, FORKS, NULL, NULL, NULL},
    {"fork", {57, -1, 2}, FORKS, NULL, NULL, NULL},
    {"vfork", {58, -1, 190}, FORKS, NULL, NULL, NULL},
    {"open", {2, -1, 5}, OPENS, "a1", NULL, NULL},
    {"openat", {257, 56, 295}, OPENS, "a2", "a0", NULL},
    {"openat2", {437, 437, 437}, OPENS, NULL, "a0", NULL},
    {"creat", {85, -1, 8}, CREATES, NULL, NULL, NULL},
    {"rename", {82, -1, 38}, RENAMES, NULL, NULL, NULL},
    {"renameat", {264, 38, 302}, RENAMES, NULL, "a2", "a0"},
    {"renameat2", {316, 276, 353}, RENAMES, NULL, "a2", "a0"},
    {"unlink", {87, -1, 10}, UNLINKS, NULL, NULL, NULL},
    {"unlinkat", {263, 35, 301}, UNLINKS, NULL, "a0", NULL},
    {"mkdir", {83, -1, 39}, MAKES_FOLDER, NULL, NULL, NULL},
    {"mkdirat", {258, 34, 296}, MAKES_FOLDER, NULL, "a0", NULL},
    {"connect", {42, 203, 362}, CONNECTS, NULL, NULL, NULL},
};

struct reading {
    struct decoder *decoder;
    struct arena *arena;
    const struct value *lines, *syscall;
    const struct call *call;
    struct event event;
};

static const struct call *call_of(const struct value *syscall) {
    const char *architecture = TEXT_AT(syscall, "arch"), *name = TEXT_AT(syscall, "SYSCALL");
    int64_t number = value_number(value_at(syscall, "syscall"), -1);
    size_t column = 0;
    while (column < COUNT(architectures) && !text_equal(architecture, architectures[column]))
        column++;
    bool numbered = column < COUNT(architectures) && number >= 0;
    for (const struct call *call = calls; call < calls + COUNT(calls); call++)
        if (numbered ? call->numbers[column] == number : text_equal(name, call->name))
            return call;
    return NULL;
}

/* A text is "quoted" or bare hex. Anything else, such as (null), is no text. */
static const char *decode_text(struct arena *arena, const struct value *value, size_t *size) {
    const char *text = value_text(value);
    *size = 0;
    if (!text || *text != '"')
        return text ? hex_decode(arena, text, size) : NULL;
    *size = strcspn(text + 1, "\"");
    return arena_text(arena, text + 1, *size);
}

static const char *text_at(struct reading *in, const struct value *line, const char *key) {
    size_t size;
    const char *text = decode_text(in->arena, value_at(line, key), &size);
    return text && *text ? text : NULL;
}

static const char *user_of(struct reading *in, const char *uid, const char *enriched) {
    const char *number = field_user(in->arena, value_at(in->syscall, uid));
    const char *name = number ? text_at(in, in->syscall, enriched) : NULL;
    return name && !text_starts(name, "unknown(") ? name : number;
}

/* "aN" is a whole argument, and "aN[0]", "aN[1]" and so on are the parts of a long one. */
static const char *command_of_exec(struct reading *in) {
    struct buffer line = {0}, word = {0};
    bool in_word = false;
    for (const struct value *record = in->lines->first; record; record = record->next) {
        if (strcmp(record->key, "EXECVE") != 0)
            continue;
        for (const struct value *field = record->first; field; field = field->next) {
            size_t digits = field->key[0] == 'a' ? strspn(field->key + 1, "0123456789") : 0, size;
            const char *part = digits ? field->key + 1 + digits : "_";
            const char *text = *part == '_' ? NULL : decode_text(in->arena, field, &size);
            if (!text)
                continue;
            if (in_word && (!*part || strcmp(part, "[0]") == 0)) {
                command_add_word(&line, word.data, word.size, false);
                buffer_truncate(&word, 0);
            }
            buffer_add_text(&word, text);
            in_word = true;
        }
    }
    if (in_word)
        command_add_word(&line, word.data, word.size, false);
    buffer_free(&word);
    return command_finish(in->arena, &line);
}

static const char *command_of_title(struct reading *in) {
    size_t size;
    const char *title = decode_text(in->arena, value_at(in->lines, "PROCTITLE.proctitle"), &size);
    struct buffer line = {0};
    for (size_t at = 0; title && at < size; at += strlen(title + at) + 1)
        if (title[at])
            command_add_word(&line, title + at, strlen(title + at), false);
    return command_finish(in->arena, &line);
}

static void read_process(struct reading *in) {
    static const char deleted[] = " (deleted)";
    const char *path = text_at(in, in->syscall, "exe"), *command = command_of_exec(in);
    if (path && text_ends(path, deleted) && strlen(path) > strlen(deleted))
        path = arena_text(in->arena, path, strlen(path) - strlen(deleted));
    in->event.process = (struct event_process){
        .pid = field_pid(value_at(in->syscall, "pid")),
        .parent_pid = field_pid(value_at(in->syscall, "ppid")),
        .name = text_at(in, in->syscall, "comm"),
        .path = path,
        .command_line = command ? command : command_of_title(in),
        .cwd = text_at(in, in->lines, "CWD.cwd"),
        .user = user_of(in, "uid", "UID"),
        .login_user = user_of(in, "auid", "AUID"),
    };
}

static bool is_item(const struct value *line, const char *type) {
    return strcmp(line->key, "PATH") == 0 &&
           value_holds(VALUE_ANY(line, "nametype", "objtype"), type);
}

/* The earliest PATH item of a type, or NULL. */
static const struct value *item_of(const struct reading *in, const char *type) {
    const struct value *best = NULL;
    int64_t best_item = INT64_MAX;
    for (const struct value *line = in->lines->first; line; line = line->next) {
        int64_t item = value_number(value_at(line, "item"), 0);
        if (item < best_item && is_item(line, type)) {
            best = line;
            best_item = item;
        }
    }
    return best;
}

/* What follows /proc/self/fd/N/ and its other spellings, or NULL. */
static const char *after_descriptor(const char *name) {
    if (text_starts(name, "/proc/"))
        name += strlen("/proc/") + strcspn(name + strlen("/proc/"), "/");
    else if (text_starts(name, "/dev/"))
        name += strlen("/dev");
    else
        return NULL;
    if (!text_starts(name, "/fd/"))
        return NULL;
    name += strlen("/fd/");
    name += strspn(name, "0123456789");
    return *name == '/' && name[1] ? name + 1 : NULL;
}

/* A name stays relative where the call gave a descriptor for its folder. */
static const char *path_of(struct reading *in, const struct value *item,
                           const char *folder_register) {
    const char *name = text_at(in, item, "name");
    if (!name)
        return NULL;
    size_t size = strlen(name);
    while (size > 1 && name[size - 1] == '/')
        size--;
    if (name[size])
        name = arena_text(in->arena, name, size);
    const char *folder = folder_register ? TEXT_AT(in->syscall, folder_register) : NULL;
    bool from_cwd = !folder || text_ends(folder, "ffffff9c"); /* AT_FDCWD */
    const char *cwd = from_cwd ? in->event.process.cwd : NULL;
    if (cwd && text_equal(name, "."))
        return cwd;
    return after_descriptor(name) ?: field_path(in->arena, cwd, name);
}

static uint64_t inode_of(const struct value *item) {
    const char *device = TEXT_AT(item, "dev");
    uint64_t inode = (uint64_t)value_number(value_at(item, "inode"), 0);
    for (; inode && device && *device; device++)
        inode = inode * 1099511628211U + (unsigned char)*device;
    return inode;
}

static bool is_folder(const struct value *item) {
    enum { TYPE_BITS = 0170000, TYPE_FOLDER = 0040000 };
    return (strtoul(TEXT_AT(item, "mode") ?: "", NULL, 8) & TYPE_BITS) == TYPE_FOLDER;
}

/* The folder that holds the item. A rename has two PARENT items, in no fixed order, and the name of
 * one is the working folder's wherever the item's own name has no slash. */
static uint64_t folder_of(struct reading *in, const struct value *item) {
    const char *name = text_at(in, item, "name"), *slash = strrchr(name, '/');
    const char *expected =
        slash ? arena_text(in->arena, name, (size_t)(slash + 1 - name)) : in->event.process.cwd;
    uint64_t any = 0, named = 0;
    bool any_differ = false, named_differ = false;
    for (const struct value *line = in->lines->first; line; line = line->next) {
        uint64_t inode = is_item(line, "PARENT") ? inode_of(line) : 0;
        if (!inode)
            continue;
        any_differ |= any && any != inode;
        any = inode;
        if (text_equal(text_at(in, line, "name"), expected)) {
            named_differ |= named && named != inode;
            named = inode;
        }
    }
    return !any_differ ? any : named_differ ? 0 : named;
}

/* The item that the call is about, or NULL where it shows no use of a file. */
static const struct value *subject_of(struct reading *in, enum file_action *action) {
    const struct call *call = in->call;
    *action = call->operation == RENAMES        ? FILE_RENAMED
              : call->operation == UNLINKS      ? FILE_DELETED
              : call->operation == MAKES_FOLDER ? FILE_FOLDER_SEEN
                                                : FILE_CREATED;
    const struct value *item = item_of(in, call->operation == UNLINKS ? "DELETE" : "CREATE");
    if (item || *action != FILE_CREATED)
        return item;
    item = item_of(in, "NORMAL");
    *action = is_folder(item) ? FILE_FOLDER_SEEN : FILE_WRITTEN;
    if (call->operation != OPENS || *action == FILE_FOLDER_SEEN)
        return item;
    const char *flags =
        call->flags ? TEXT_AT(in->syscall, call->flags) : TEXT_AT(in->lines, "OPENAT2.oflag");
    return flags && action_of_open_flags(strtoull(flags, NULL, call->flags ? 16 : 8), action)
               ? item
               : NULL;
}

static void decode_file(struct reading *in) {
    enum file_action action;
    const struct value *item = subject_of(in, &action);
    const char *path = path_of(in, item, in->call->folder);
    if (!path) {
        decoder_skip(in->decoder, "a file call whose PATH lines or flags show no use of a file");
        return;
    }
    in->event.file.folder = folder_of(in, item);
    in->event.file.inode = is_folder(item) ? inode_of(item) : 0;
    decoder_emit_file(in->decoder, &in->event, action, path,
                      path_of(in, item_of(in, "DELETE"), in->call->old_folder));
}

/* The record is the parent's, and the call's result is the child's id. Inside a pid namespace, as
 * in a sandbox, that id is not the host's, and is nearly always lower than the parent's. */
static void decode_fork(struct reading *in) {
    struct event *event = &in->event;
    const char *flags = in->call->flags ? TEXT_AT(in->syscall, in->call->flags) : NULL;
    uint32_t child = field_pid(value_at(in->syscall, "exit"));
    if (flags && (strtoull(flags, NULL, 16) & CLONES_THREAD)) {
        decoder_skip(in->decoder, "a new thread");
        return;
    }
    event->kind = EVENT_PROCESS_RUNNING;
    if (child > event->process.pid && event_add_ancestor(in->arena, event, event->process)) {
        event->kind = EVENT_PROCESS_START;
        event->forked = true;
        event->process.parent_pid = event->process.pid;
        event->process.pid = child;
    }
    decoder_emit(in->decoder, event);
}

static void decode_connect(struct reading *in) {
    size_t size;
    const char *bytes = decode_text(in->arena, value_at(in->lines, "SOCKADDR.saddr"), &size);
    struct cursor address = cursor_of(bytes, bytes ? size : 0);
    uint32_t family = cursor_uint(&address, 1); /* in the host's byte order */
    family |= cursor_uint(&address, 1);
    uint16_t port = (uint16_t)cursor_uint(&address, 2);
    cursor_take(&address, family == FAMILY_IPV6 ? 4 : 0);
    struct cursor ip = cursor_take(&address, family == FAMILY_IPV6 ? 16 : 4);
    if (ip.overrun || !port || (family != FAMILY_IPV4 && family != FAMILY_IPV6)) {
        decoder_skip(in->decoder, "a connect to no IP address and port");
        return;
    }
    in->event.kind = EVENT_SOCKET;
    in->event.net.server =
        (struct endpoint){family == FAMILY_IPV6 ? ip_from_v6(ip.at) : ip_from_v4(ip.at), port};
    decoder_emit(in->decoder, &in->event);
}

static void decode(struct decoder *decoder, const struct value *lines) {
    struct reading in = {decoder, &decoder->arena, lines, value_at(lines, "SYSCALL"), NULL, {0}};
    in.call = in.syscall && value_at(lines, "EXECVE") ? calls : call_of(in.syscall);
    if (!in.syscall && value_at(lines, "EXECVE")) {
        decoder_refuse(decoder, "the event has lost its SYSCALL line");
        return;
    }
    if (!in.call) {
        decoder_skip(decoder, "an audit event that is no exec, fork, connect or use of a file");
        return;
    }
    enum operation operation = in.call->operation;
    if (value_holds(value_at(in.syscall, "success"), "no") &&
        !(operation == CONNECTS && value_number(value_at(in.syscall, "exit"), 0) == IN_PROGRESS)) {
        decoder_skip(decoder, SKIPPED_FAILURE);
        return;
    }
    in.event.time = decoder_time(decoder, value_at(lines, "time"));
    in.event.host.name = TEXT_AT(lines, "node");
    read_process(&in);
    if (operation == EXECUTES || operation == EXITS) {
        in.event.kind = operation == EXITS ? EVENT_PROCESS_EXIT : EVENT_PROCESS_START;
        decoder_emit(decoder, &in.event);
    } else if (operation == FORKS) {
        decode_fork(&in);
    } else if (operation == CONNECTS) {
        decode_connect(&in);
    } else {
        decode_file(&in);
    }
}

const struct feed_format auditd_format = {"auditd", NULL, decode};
