/* The running agents' process trees, so that a restarted sensor still knows whose child a new
 * process is. The format: a version, then the size and the stored form of each process. */
#include "sensor/endpoint/processes/containers.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/lineage.h"
#include "sensor/endpoint/processes/refresh.h"
#include "sensor/endpoint/processes/table.h"
#include "sensor/facts/stored.h"

enum { SNAPSHOT_FORMAT = 1, MAX_SAVED_PER_HOST = 2000 };
enum {
    SAVED_EDITOR = 1,
    SAVED_HELPER = 2,
    SAVED_CANDIDATE = 4,
    SAVED_START_KNOWN = 8,
    SAVED_FORK = 16,
    SAVED_DAEMON = 32
};

struct saved_process {
    uint32_t flags;
    struct citation cited;
    nanos since, parent_start;
    struct identity host;
    const char *agent;
    struct event_process is;
    struct event_container container;
};

#define FIELD(number, type, member) STORED_FIELD(struct saved_process, number, type, member, 0)
static const struct stored_field fields[] = {
    FIELD(1, NUMBER, flags),
    FIELD(2, TIME, cited.time),
    FIELD(3, TEXT, cited.source),
    FIELD(4, NUMBER, cited.record),
    FIELD(7, TIME, since),
    FIELD(10, TEXT, host.tool),
    FIELD(11, TEXT, host.name),
    FIELD(12, TEXT, host.id),
    FIELD(13, TEXT, agent),
    FIELD(14, NUMBER, is.parent_pid),
    FIELD(15, TIME, parent_start),
    FIELD(16, NUMBER, is.pid),
    FIELD(17, TEXT, is.name),
    FIELD(19, TEXT, is.cwd),
    FIELD(20, TEXT, is.user),
    FIELD(21, TEXT, is.login_user),
    FIELD(23, TEXT, container.id),
    FIELD(24, TEXT, container.name),
    FIELD(25, TEXT, container.image),
    FIELD(26, TEXT, container.pod),
    FIELD(27, TEXT, container.namespace_name),
    FIELD(31, TEXT, is.path),
};
static const struct stored_layout layout = {fields, COUNT(fields)};

/* A daemon comes back as a root, since the run that began it is not saved. */
static void save_process(struct tracker *tracker, struct process *process, bool daemon,
                         struct buffer *out) {
    const struct process *parent = daemon ? NULL : process->parent;
    struct saved_process saved = {.cited = process->item.cited,
                                  .since = process->since,
                                  .flags = (process->match.editor ? SAVED_EDITOR : 0U) |
                                           (process->match.agent_helper ? SAVED_HELPER : 0U) |
                                           (process->candidate ? SAVED_CANDIDATE : 0U) |
                                           (daemon            ? SAVED_DAEMON
                                            : process->forked ? SAVED_FORK
                                                              : 0U) |
                                           (process->is.start ? SAVED_START_KNOWN : 0U),
                                  .host = process->item.source->identity,
                                  .agent = daemon ? agent_of(process) : process->match.agent,
                                  .parent_start = parent ? parent->is.start : 0,
                                  .is = process->is,
                                  .container = process->container ? process->container->is
                                                                  : (struct event_container){0}};
    saved.is.parent_pid = parent ? parent->is.pid : 0;
    buffer_truncate(&tracker->buffer, 0);
    stored_encode(layout, 0, &saved, &tracker->buffer);
    buffer_pack_number(out, tracker->buffer.size);
    buffer_add(out, tracker->buffer.data, tracker->buffer.size);
}

static void save_host(struct tracker *tracker, struct host *host, struct buffer *out) {
    size_t leaves = 0;
    for (struct item *item = host->newest; item; item = item->older) {
        struct process *process = (struct process *)item;
        if (item->kind != ITEM_PROCESS || !process->is.pid)
            continue;
        struct lineage lineage = lineage_of(tracker, process);
        if (lineage.root && lineage.root->exit.time)
            lineage = lineage_at(tracker, process, INT64_MAX);
        if (!lineage_known(&lineage))
            continue;
        if (item->holders || lineage.root == process ||
            (!process->exit.time && leaves++ < MAX_SAVED_PER_HOST))
            save_process(tracker, process, lineage.root == process && (lineage.flags & FACT_DAEMON),
                         out);
    }
    arena_reset(&tracker->scratch);
}

void tracker_save(struct tracker *tracker, struct buffer *out) {
    buffer_pack_number(out, SNAPSHOT_FORMAT);
    TABLE_EACH(struct host, host, &tracker->hosts) {
        size_t start = out->size;
        if (!host->has_agent || host->saved_generation == host->generation) {
            buffer_add(out, host->saved.at, host->saved.left);
            continue;
        }
        save_host(tracker, host, out);
        host_keep_saved(tracker, host, cursor_of(out->data + start, out->size - start));
    }
}

static void restore_process(struct tracker *tracker, const struct saved_process *saved) {
    struct event event = {.kind = EVENT_PROCESS_RUNNING,
                          .time =
                              saved->flags & SAVED_START_KNOWN ? saved->cited.time : saved->since,
                          .forked = saved->flags & SAVED_FORK,
                          .source = saved->cited.source,
                          .record = saved->cited.record,
                          .process = saved->is,
                          .container = saved->container};
    event.process.parent_pid = 0; /* linked once every process is back */
    event.process.start = saved->flags & SAVED_START_KNOWN ? saved->since : 0;
    struct source *source = source_get(tracker, &saved->host);
    source->group->heard = tracker->queue->now;
    struct process *process = process_restore(tracker, source, &event);
    process->is.parent_pid = saved->is.parent_pid;
    process->parent_start = saved->parent_start;
    process->daemon = saved->flags & SAVED_DAEMON;
    process->candidate = saved->flags & SAVED_CANDIDATE;
    process->match.agent = tracker_intern(tracker, saved->agent);
    process->match.editor = saved->flags & SAVED_EDITOR;
    process->match.agent_helper = saved->flags & SAVED_HELPER;
    struct container *container = container_observe(tracker, source, &event);
    if (container)
        container->restored = true;
    process_enter(tracker, process, container);
    source->host->has_agent = true;
    host_invalidate(tracker, source->host);
}

bool tracker_restore(struct tracker *tracker, struct cursor saved, struct error *error) {
    uint64_t format = cursor_unpack_number(&saved);
    if (format > SNAPSHOT_FORMAT)
        return error_set(error, "the saved processes have format %llu, from a later release",
                         (unsigned long long)format);
    bool whole = format == SNAPSHOT_FORMAT;
    while (whole && saved.left) {
        struct cursor bytes = cursor_take(&saved, cursor_unpack_number(&saved));
        struct saved_process process = {0};
        whole = !bytes.overrun && stored_decode(layout, bytes, &process) == PARSE_OK &&
                process.is.pid && process.host.tool && (process.host.name || process.host.id);
        if (whole)
            restore_process(tracker, &process);
    }
    refresh_hosts(tracker);
    return whole || error_set(error, "the saved processes are damaged");
}
