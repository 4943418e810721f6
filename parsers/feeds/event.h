/* The one shape that every feed format is normalised to. Texts are NUL-ended, borrowed and not yet
 * redacted. What a record does not say is NULL or zero, never "". */
#pragma once
#include "parsers/base/ip.h"

enum event_kind {
    EVENT_DEVICE,          /* only `host` */
    EVENT_PACKAGE,         /* installed software */
    EVENT_CONTAINER,       /* `container` and `container_action` */
    EVENT_PROCESS_RUNNING, /* a listing of `process`, which started earlier */
    EVENT_PROCESS_START,
    EVENT_FILE,   /* `process` acted on `file` */
    EVENT_DNS,    /* `process` looked up `net.name` */
    EVENT_SOCKET, /* `process` opened or holds an outbound connection */
    EVENT_PROCESS_EXIT,
    /* From the log of a network sensor, a proxy or a server. These have `net`, and a host only
     * where the log knows the client's name. */
    EVENT_NET_LEASE,
    EVENT_NET_LOOKUP,
    EVENT_NET_CONNECTION,
    EVENT_NET_OPERATION, /* `net.client` asked a server for the destructive `operation` */
};

/* Whether it was seen from outside the host, so that it knows no process. */
static inline bool event_is_network_log(enum event_kind kind) {
    switch (kind) { /* no default, so that the compiler asks about a new kind */
    case EVENT_NET_LEASE:
    case EVENT_NET_LOOKUP:
    case EVENT_NET_CONNECTION:
    case EVENT_NET_OPERATION:
        return true;
    case EVENT_DEVICE:
    case EVENT_PACKAGE:
    case EVENT_CONTAINER:
    case EVENT_PROCESS_RUNNING:
    case EVENT_PROCESS_START:
    case EVENT_FILE:
    case EVENT_DNS:
    case EVENT_SOCKET:
    case EVENT_PROCESS_EXIT:
        break;
    }
    return false;
}

struct event_host {
    const char *name, *id;      /* at least one; `id` is the tool's device id */
    const struct ip *addresses; /* without those of container bridges, where the tool says so */
    size_t address_count;
};

/* Set in a `pid` that was made from the tool's own key, because the record has no real one. It
 * joins processes like any other, and is not worth printing. */
#define PID_STAND_IN 0x80000000U

struct event_process {
    uint32_t pid, parent_pid;
    /* The tool's own keys, which it never reuses as it does a pid. They compare byte for byte, and
     * only within one `tool`. Some tools keep the key across an exec and some make a new one. */
    const char *guid, *parent_guid;
    nanos start;
    const char *name; /* may be cut to 15 bytes */
    const char *path;
    /* With argv[0]. Where the tool gives an argument list, it is quoted as a POSIX shell would
     * need, or as CommandLineToArgvW would when the event is `windows`. */
    const char *command_line;
    /* Where the tool may have shuffled the words: their order if it did. For matching only. */
    const char *unshuffled_line;
    /* The tool joined the words with spaces, so one argument may now look like several, and quotes
     * or semicolons in `command_line` are plain text. */
    bool unquoted;
    const char *cwd;
    const char *user;       /* a name, else the uid in decimal */
    const char *login_user; /* who logged in, where that survives sudo (auid) */
};

struct event_container {
    const char *id; /* the first 12 hex digits */
    const char *name, *image;
    const char *pod, *namespace_name;
    bool privileged;
    struct ip address;         /* means something only on its host */
    const char *const *mounts; /* source paths on the host */
    size_t mount_count;
};

enum container_action { CONTAINER_CREATED, CONTAINER_STARTED, CONTAINER_LISTED, CONTAINER_STOPPED };
enum file_action {
    FILE_CREATED,
    FILE_WRITTEN,
    FILE_RENAMED,
    FILE_READ,
    FILE_DELETED,
    FILE_FOLDER_SEEN, /* only shows where a folder is, as mkdir does; never judged */
};

struct event_file {
    enum file_action action;
    const char *path;     /* for a rename, the new name */
    const char *old_path; /* rename only */
    /* Device and inode, or 0. `folder` identifies the folder that holds `path`, and a relative
     * `path` is then a name in it. `inode` identifies `path`, and only where that is a folder. */
    uint64_t folder, inode;
};

struct event_net {
    uint8_t transport;
    struct endpoint client, server; /* for a lease, `client.ip` is the leased address */
    const char *name;               /* lower case, no port or final dot; a lease's host name */
    const struct ip *answers;
    size_t answer_count;
    bool listed; /* a socket from a listing: it was opened at some earlier time */
    /* Network logs only. */
    const char *protocol; /* as `decode` prints it; NULL where the log does not say */
    const char *ja4;
    const char *method, *path;           /* of a cleartext request, without the query */
    const char *user, *client_name;      /* whom a proxy or resolver knows the client as */
    uint64_t bytes_sent, bytes_received; /* by the client */
    nanos lease_length;
};

struct event_package {
    const char *name, *version, *vendor;
};

struct event_operation {
    const char *name, *object; /* "DROP TABLE" and "orders"; never a value */
    bool succeeded, failed;
};

/* Set where the event is an agent's own word, from its telemetry. */
struct event_agent {
    const char *name, *session;
    const char *mcp_server;
    const char *bypass;  /* the mode in which it runs, if that asks for no permission */
    const char *refused; /* a tool that it was not allowed to use */
};

struct event {
    enum event_kind kind;
    nanos time;       /* 0 only for packages and devices from a table without times */
    const char *tool; /* the format, then any product that a shared schema names: "ecs/auditbeat" */
    const char *source; /* the path as given */
    uint64_t record;    /* the line where the record starts, from 1; 0 where there is no file */
    bool windows;       /* paths and quoting follow Windows */
    /* A start that is a fork with no exec. The new process still runs its parent's program, so its
     * name, path and command line, if given, are the parent's and it has run no command. */
    bool forked;
    const char *site; /* where the feed's addresses belong; NULL for the configuration's `site` */
    struct event_host host;
    struct event_process process;
    const struct event_process *ancestors; /* the parent first, as far as the record has them */
    size_t ancestor_count;
    struct event_container container; /* the subject, or where `process` runs */
    enum container_action container_action;
    struct event_file file;
    struct event_net net;
    struct event_package package;
    struct event_operation operation;
    struct event_agent agent;
};

/* `event` is valid only during the call. */
typedef void event_fn(void *context, const struct event *event);
