/* Typed views of the native records in docs/records.md. A member has the name of its JSON key.
 * What is missing, null or of another type reads as NULL, 0, false or an empty list, so any JSON
 * is safe to read. A view borrows its texts from the record. Any thread. */
#pragma once
#include "parsers/base/arena.h"
#include "parsers/base/text.h"
#include "sensor/base/record.h"

#define VIEW_LIST(type)                                                                            \
    struct {                                                                                       \
        const type *items;                                                                         \
        size_t count;                                                                              \
    }
/* Points `item` at each item of a VIEW_LIST or a text_list. */
#define VIEW_EACH(item, list)                                                                      \
    for (__typeof__(*(list).items) *item = (list).items;                                           \
         item && item < (list).items + (list).count; item++)

struct citation_view {
    nanos time;
    const char *source;
    int64_t record;
};

struct process_view {
    int64_t pid;
    const char *name, *command_line, *cwd;
    nanos start;
};

struct container_view {
    const char *id, *name, *image, *pod, *namespace;
};

struct evidence_view {
    const json_t *json;
    struct citation_view cited; /* `time`, `source` and `record` */
    const char *signal, *summary, *sensor, *user, *login_user;
    struct process_view process;
    VIEW_LIST(struct process_view) ancestry;
    struct container_view container;
    const char *path, *object;
    const char *protocol, *name, *named_by, *transport, *community_id, *ja4;
    const char *client_ip, *server_ip;
    int64_t client_port, server_port, bytes_out, bytes_in;
    bool has_bytes; /* a connection, whose byte counts may be 0 */
    struct attribution_view {
        const char *method;
        struct citation_view cited;
    } attribution;
};

struct approval_view {
    const json_t *json; /* NULL where there is no approval */
    const char *id, *agent, *host, *user, *reason, *mismatch;
    struct text_list providers;
    nanos starts, expires;
};

struct asset_view {
    const char *name, *kind, *result;
    bool harmed;
};

struct file_view {
    const char *path, *signal;
};

struct daily_view {
    nanos day;
    const char *provider;
    int64_t count, bytes_out, bytes_in;
};

struct inventory_item_view {
    const char *kind, *name, *user;
    nanos first_seen, last_seen;
    int64_t count, bytes_out, bytes_in;
    VIEW_LIST(struct daily_view) daily;
};

enum record_type {
    RECORD_OTHER,
    RECORD_ALERT,
    RECORD_SESSION,
    RECORD_CORRECTION,
    RECORD_HEALTH,
    RECORD_AUDIT,
    RECORD_INVENTORY,
    RECORD_COVERAGE,
    RECORD_TYPES
};

/* Any record but coverage, which has a view of its own. */
struct record_view {
    const json_t *json;
    enum record_type kind;
    const char *type, *id, *summary, *state;
    nanos time;
    enum severity severity; /* SEVERITY_INFO where there is none */

    /* Alerts and sessions. Corrections, audits and inventories have some of these. */
    const char *session, *group, *superseded_by, *rules_version;
    int64_t revision, held_back;
    nanos start, last_seen, end;
    const char *host, *host_id, *host_known_from, *site, *user, *agent, *likely_agent;
    struct text_list addresses, providers, mcp_servers, unlisted_hosts;
    struct process_view process;
    VIEW_LIST(struct container_view) containers;
    struct approval_view approval, nearest_approval;
    const char *stage, *verdict, *confidence, *route, *reason;
    struct text_list signals, new_signals, attack, blind_spots;
    const json_t *counts; /* by signal, for record_number() */
    VIEW_LIST(struct asset_view) assets;
    VIEW_LIST(struct file_view) changed_files;
    VIEW_LIST(struct daily_view) daily;
    int64_t bytes_out, bytes_in;
    struct prevalence_view {
        int64_t hosts;
        bool rare;
        nanos first_seen;
    } prevalence;
    VIEW_LIST(struct evidence_view) evidence;
    struct triage_view { /* added by the triage commands */
        const char *status, *by, *note, *sensor_verdict, *assignee;
        bool isolated;
    } triage;

    /* Corrections. */
    const char *change;
    struct previous_view {
        const char *stage, *verdict, *route;
        enum severity severity;
    } previous;

    /* Health. */
    const char *sensor, *condition, *subject;

    /* Audits. */
    const char *action, *actor;
    struct details_view {
        const char *note, *result, *assignee, *batch;
        int64_t revision;
    } details;

    /* Inventories. */
    VIEW_LIST(struct inventory_item_view) items;
};

struct input_view {
    const char *source, *kind, *format, *error;
    int64_t records, used, unreadable;
};

struct hole_view { /* also the time that was left out, which has a `cause` and no `side` */
    const char *side, *cause;
    nanos start, end;
};

struct coverage_view {
    nanos start, end, since, until;
    VIEW_LIST(struct input_view) inputs;
    VIEW_LIST(struct hole_view) holes;
    struct hole_view left_out;
    int64_t covered_seconds;
    struct packets_view {
        int64_t packets, bytes, names;
    } packets;
    struct hosts_view {
        int64_t in_feeds, on_wire, in_both, without_feed, out_of_scope;
    } hosts;
    struct text_list gaps;
};

/* Lists are built in `arena`. With a NULL arena they are left empty, which is much quicker for a
 * caller that needs none of them. */
struct record_view view_record(const json_t *record, struct arena *arena);
struct coverage_view view_coverage(const json_t *record, struct arena *arena);
struct approval_view view_approval(const json_t *json, struct arena *arena);

enum record_type record_type_named(const char *name); /* accepts NULL */
bool view_has_key(const char *key);                   /* whether view_record() reads it */
