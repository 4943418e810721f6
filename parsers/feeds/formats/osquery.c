/* osquery and Fleet result logs. A record names the operator's query and not the table, so each
 * row is told by its columns, or by a column "agenttap_table" that the query adds. */
#include <strings.h>

#include "parsers/feeds/formats.h"
#include "parsers/feeds/formats/osquery_text.h"

enum { FAMILY_UNIX = 1, FIRST_EPHEMERAL_PORT = 32768, UUID_SIZE = 36 };

struct row {
    struct decoder *decoder;
    struct arena *arena;
    const struct value *columns;
    struct event event;
};

#define COLUMN(row, ...) VALUE_ANY((row)->columns, __VA_ARGS__)
#define COLUMN_TEXT(row, ...) osquery_unescape((row)->arena, TEXT_AT((row)->columns, __VA_ARGS__))

static void emit(struct row *row, enum event_kind kind) {
    row->event.kind = kind;
    decoder_emit(row->decoder, &row->event);
}

static void read_actor(struct row *row, const char *path_column) {
    row->event.process = (struct event_process){
        .pid = field_pid(COLUMN(row, "pid")),
        .parent_pid = field_pid(COLUMN(row, "parent", "ppid")),
        .path = osquery_audit_path(row->arena, COLUMN_TEXT(row, path_column)),
        .cwd = osquery_audit_path(row->arena, COLUMN_TEXT(row, "cwd")),
        .user = field_user(row->arena, COLUMN(row, "username", "uid")),
        .login_user = field_user(row->arena, COLUMN(row, "auid")),
    };
}

/* `quote` is what the table puts around an argument with a space in it, or 0. */
static void read_process(struct row *row, char quote) {
    struct event_process *process = &row->event.process;
    read_actor(row, "path");
    process->command_line = COLUMN_TEXT(row, "cmdline");
    if (looks_like_windows(&row->event))
        return;
    if (quote)
        process->command_line =
            command_from_wrapped(row->arena, NULL, process->command_line, quote);
    else
        command_set_joined(row->arena, process, process->command_line);
}

static void decode_processes(struct row *row) {
    read_process(row, 0);
    row->event.process.name = COLUMN_TEXT(row, "name");
    row->event.process.start = field_time(COLUMN(row, "start_time"));
    emit(row, EVENT_PROCESS_RUNNING);
}

static void decode_audit_process(struct row *row) {
    const char *call = COLUMN_TEXT(row, "syscall");
    row->event.forked = call && (text_starts(call, "clone") || text_ends(call, "fork"));
    if (call && !text_starts(call, "exec") && !row->event.forked) {
        decoder_skip(row->decoder, SKIPPED_PROCESS_ACTION);
        return;
    }
    read_process(row, 0);
    struct event_process *process = &row->event.process;
    if (row->event.forked && process->pid <= process->parent_pid) {
        /* The row has the call's result, which inside a pid namespace is not the host's id. */
        *process = (struct event_process){.pid = process->parent_pid, .path = process->path};
        row->event.forked = false;
        emit(row, EVENT_PROCESS_RUNNING);
        return;
    }
    if (row->event.forked)
        event_add_ancestor(row->arena, &row->event, (struct event_process){.path = process->path});
    row->event.process.unshuffled_line = osquery_unshuffle(row->arena, COLUMN_TEXT(row, "cmdline"));
    emit(row, EVENT_PROCESS_START);
}

static void decode_bpf_process(struct row *row) {
    if (value_number(COLUMN(row, "exit_code"), 0) < 0) {
        decoder_skip(row->decoder, SKIPPED_FAILURE);
        return;
    }
    read_process(row, '\'');
    emit(row, EVENT_PROCESS_START);
}

/* Endpoint Security on macOS, and ETW on Windows. */
static void decode_typed_process(struct row *row) {
    const struct value *type = COLUMN(row, "event_type", "type");
    row->event.windows = COLUMN(row, "event_type") == NULL;
    read_process(row, '"');
    uint32_t child = value_holds(type, "fork") ? field_pid(COLUMN(row, "child_pid")) : 0;
    if (child) { /* the row is the parent's */
        event_add_ancestor(row->arena, &row->event, row->event.process);
        row->event.process.parent_pid = row->event.process.pid;
        row->event.process.pid = child;
        row->event.forked = true;
    }
    if (child || value_holds(type, "exec") || value_holds(type, "ProcessStart"))
        emit(row, EVENT_PROCESS_START);
    else if (value_holds(type, "exit") || value_holds(type, "ProcessStop"))
        emit(row, EVENT_PROCESS_EXIT);
    else
        decoder_skip(row->decoder, SKIPPED_PROCESS_ACTION);
}

/* `second` is the column that holds the new name of a rename or link, if the table has one. */
static void emit_file(struct row *row, const struct file_word *words, const struct value *word,
                      const char *first, const char *second) {
    const struct file_word *found = file_word_in(words, word);
    const char *path = COLUMN_TEXT(row, first),
               *new_path = second ? COLUMN_TEXT(row, second) : NULL;
    if (!found)
        decoder_skip(row->decoder, SKIPPED_FILE_ACTION);
    else if (new_path && (found->action == FILE_RENAMED || found->action == FILE_CREATED))
        decoder_emit_file(row->decoder, &row->event, found->action, new_path, path);
    else
        decoder_emit_file(row->decoder, &row->event, found->action, path, NULL);
}

static void decode_file(struct row *row) {
    static const struct file_word words[] = {{"CREATED", FILE_CREATED},  {"UPDATED", FILE_WRITTEN},
                                             {"MOVED_TO", FILE_RENAMED}, {"DELETED", FILE_DELETED},
                                             {"ACCESSED", FILE_READ},    {0}};
    emit_file(row, words, COLUMN(row, "action"), "target_path", NULL);
}

static void decode_audit_file(struct row *row) {
    static const struct file_word words[] = {
        {"write", FILE_WRITTEN},   {"open+truncate", FILE_WRITTEN},
        {"rename", FILE_RENAMED},  {"link", FILE_CREATED},
        {"symlink", FILE_CREATED}, {"unlink", FILE_DELETED},
        {"read", FILE_READ},       {0}};
    read_actor(row, "executable");
    emit_file(row, words, COLUMN(row, "operation"), "path", "dest_path");
}

static void decode_mac_file(struct row *row) {
    static const struct file_word words[] = {{"create", FILE_CREATED},   {"write", FILE_WRITTEN},
                                             {"truncate", FILE_WRITTEN}, {"rename", FILE_RENAMED},
                                             {"open", FILE_READ},        {0}};
    read_actor(row, "path");
    emit_file(row, words, COLUMN(row, "event_type"), "filename", "dest_filename");
}

static void decode_journal(struct row *row) {
    static const struct file_word words[] = {{"FileCreation", FILE_CREATED},
                                             {"FileWrite", FILE_WRITTEN},
                                             {"FileOverwrite", FILE_WRITTEN},
                                             {"FileTruncation", FILE_WRITTEN},
                                             {"FileRename_NewName", FILE_RENAMED},
                                             {"FileDeletion", FILE_DELETED},
                                             {0}};
    bool renamed = value_holds(COLUMN(row, "action"), "FileRename_NewName");
    row->event.windows = true;
    emit_file(row, words, COLUMN(row, "action"), renamed ? "old_path" : "path",
              renamed ? "path" : NULL);
}

static void decode_socket(struct row *row) {
    struct event_net *net = &row->event.net;
    const char *action = COLUMN_TEXT(row, "action", "syscall");
    read_actor(row, "executable");
    net->client = field_endpoint(COLUMN(row, "local_address"), COLUMN(row, "local_port"));
    net->server = field_endpoint(COLUMN(row, "remote_address"), COLUMN(row, "remote_port"));
    net->transport = field_transport(COLUMN(row, "protocol"));
    net->listed = !action;
    /* In a listing, `path` is a UNIX socket's, and only the ports tell who called whom. */
    if (action && !row->event.process.path)
        row->event.process.path = COLUMN_TEXT(row, "path");
    row->event.process.name = COLUMN_TEXT(row, "name");
    bool inbound = action ? strcasecmp(action, "connect") != 0
                          : net->client.port && net->client.port < FIRST_EPHEMERAL_PORT &&
                                net->server.port >= FIRST_EPHEMERAL_PORT;
    if (inbound || !net->server.port || value_number(COLUMN(row, "family"), 0) == FAMILY_UNIX)
        decoder_skip(row->decoder, SKIPPED_SOCKET);
    else
        emit(row, EVENT_SOCKET);
}

static void decode_lookup(struct row *row) {
    read_actor(row, "path");
    row->event.kind = EVENT_DNS;
    event_add_answers(row->arena, &row->event, COLUMN_TEXT(row, "response"));
    decoder_emit_lookup(row->decoder, &row->event, COLUMN_TEXT(row, "name"));
}

/* Containers, their networks and their mounts, or any join of the three. */
static void decode_container(struct row *row) {
    struct event_container *container = &row->event.container;
    const char *name = COLUMN_TEXT(row, "name"), *state = COLUMN_TEXT(row, "state");
    container->id = field_container_id(row->arena, COLUMN_TEXT(row, "id"));
    container->image = COLUMN_TEXT(row, "image");
    if (name && (container->image || *name == '/')) /* otherwise the network's or volume's */
        container->name = name + (name[0] == '/' && name[1]);
    container->privileged = value_true(COLUMN(row, "privileged"));
    container->address = field_ip(COLUMN(row, "ip_address", "ipv6_address"));
    event_add_mount(row->arena, &row->event, COLUMN_TEXT(row, "source"));
    row->event.container_action = CONTAINER_LISTED;
    if (text_equal(state, "exited") || text_equal(state, "dead") || text_equal(state, "created"))
        decoder_skip(row->decoder, "a container that is not running");
    else
        emit(row, EVENT_CONTAINER);
}

static void decode_interface(struct row *row) {
    if (!list_selects(row->decoder->catalog.bridges, COLUMN_TEXT(row, "interface")))
        event_add_address(row->arena, &row->event, COLUMN(row, "address"));
    if (row->event.host.address_count)
        emit(row, EVENT_DEVICE);
    else
        decoder_skip(row->decoder, "a loopback, link-local or container bridge address");
}

static void decode_system(struct row *row) {
    if (!row->event.host.name)
        row->event.host.name = COLUMN_TEXT(row, "hostname");
    emit(row, EVENT_DEVICE);
}

static void decode_package(struct row *row) {
    row->event.package = (struct event_package){
        COLUMN_TEXT(row, "name"), COLUMN_TEXT(row, "version", "bundle_short_version"),
        COLUMN_TEXT(row, "vendor", "maintainer", "publisher", "author")};
    if (row->event.package.name)
        emit(row, EVENT_PACKAGE);
    else
        decoder_skip(row->decoder, "a package without a name");
}

/* The first row whose columns are all there fits. */
static const struct table_kind {
    const char *name, *columns[3];
    void (*decode)(struct row *row);
} tables[] = {
    {"file_events", {"target_path", "action"}, decode_file},
    {"process_file_events", {"operation", "path"}, decode_audit_file},
    {"es_process_file_events", {"filename", "event_type"}, decode_mac_file},
    {"ntfs_journal_events", {"old_path", "action"}, decode_journal},
    {"socket_events", {"remote_address", "action"}, decode_socket},
    {"process_open_sockets", {"remote_address"}, decode_socket},
    {"dns_lookup_events", {"pid", "name", "response"}, decode_lookup},
    {"docker_containers", {"id", "image"}, decode_container},
    {"docker_container_networks", {"id", "ip_address"}, decode_container},
    {"docker_container_mounts", {"id", "source", "destination"}, decode_container},
    {"es_process_events", {"pid", "event_type"}, decode_typed_process},
    {"process_etw_events", {"pid", "type", "ppid"}, decode_typed_process},
    {"bpf_process_events", {"pid", "ntime", "cmdline"}, decode_bpf_process},
    {"processes", {"pid", "start_time", "path"}, decode_processes},
    {"process_events", {"pid", "time", "cmdline"}, decode_audit_process},
    {"process_events", {"pid", "syscall", "cmdline"}, decode_audit_process},
    {"processes", {"pid", "cmdline"}, decode_processes},
    {"processes", {"pid", "name"}, decode_processes},
    {"processes", {"pid", "path", "parent"}, decode_processes},
    {"interface_addresses", {"interface", "address"}, decode_interface},
    {"system_info", {"hostname", "uuid"}, decode_system},
    {"system_info", {"hostname", "cpu_brand"}, decode_system},
    {"os_version", {"name", "version", "major"}, NULL},
    {"packages", {"name", "version"}, decode_package},
    {"apps", {"name", "bundle_identifier"}, decode_package},
};

static const struct table_kind *table_of(const struct value *columns, const char *stated) {
    for (const struct table_kind *table = tables; table < tables + COUNT(tables); table++) {
        bool fits = !stated || text_equal(stated, table->name);
        for (size_t i = 0; !stated && fits && i < COUNT(table->columns) && table->columns[i]; i++)
            fits = value_at(columns, table->columns[i]);
        if (fits)
            return table;
    }
    return NULL;
}

static void decode_row(struct decoder *decoder, struct event_host host, const struct value *columns,
                       const struct value *query_time) {
    const char *stated = TEXT_AT(columns, "agenttap_table");
    const struct table_kind *table = table_of(columns, stated);
    if (stated && !table) {
        decoder_refuse(decoder, "agenttap_table names no table that agenttap reads");
    } else if (!table || !table->decode) {
        decoder_skip(decoder, "a row whose columns fit no table that agenttap reads");
    } else {
        const struct value *time = VALUE_ANY(columns, "time", "datetime");
        struct row row = {decoder, &decoder->arena, columns, {.host = host}};
        row.event.time = decoder_time(decoder, time && value_number(time, 1) ? time : query_time);
        table->decode(&row);
    }
}

static bool is_uuid(const char *text) {
    return text && strlen(text) == UUID_SIZE && text[8] == '-' &&
           strspn(text, "0123456789abcdefABCDEF-") == UUID_SIZE;
}

static struct event_host read_host(const struct value *record) {
    const char *identifier = TEXT_AT(record, "hostIdentifier");
    struct event_host host = {.name = TEXT_AT(record, "decorations.hostname", "hostname"),
                              .id = TEXT_AT(record, "decorations.host_uuid", "host_uuid")};
    if (is_uuid(identifier) && !host.id)
        host.id = identifier;
    else if (!is_uuid(identifier) && !host.name)
        host.name = identifier;
    return host;
}

static bool recognise(const struct value *record) {
    return value_at(record, "unixTime") && VALUE_ANY(record, "hostIdentifier", "hostname");
}

static void decode(struct decoder *decoder, const struct value *record) {
    const struct value *rows = VALUE_ANY(record, "columns", "snapshot", "diffResults.added");
    if (value_holds(value_at(record, "action"), "removed") ||
        (!value_members(rows) && value_members(value_at(record, "diffResults.removed")))) {
        decoder_skip(decoder, "a row that left a query's result");
        return;
    }
    if (value_at(record, "severity") && !rows)
        decoder_skip(decoder, "a status message of the tool itself");
    struct event_host host = read_host(record);
    const struct value *query_time = value_at(record, "unixTime");
    VALUE_EACH(columns, rows)
        decode_row(decoder, host, columns, query_time);
}

const struct feed_format osquery_format = {"osquery", recognise, decode};
