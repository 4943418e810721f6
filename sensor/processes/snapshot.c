/* The running agents' process trees, so that a restarted sensor still knows whose child a new
 * process is. The format: a version, then each process as a sized fact, with its parent in `root`.
 */
#include "sensor/processes/state.h"

enum { SNAPSHOT_FORMAT = 1, MAX_SAVED_PER_HOST = 2000 };
enum { SAVED_EDITOR = 1, SAVED_HELPER = 2, SAVED_CANDIDATE = 4, SAVED_START_KNOWN = 8 };

static void save_process(struct tracker *tracker, const struct process *process,
                         struct buffer *out) {
    const struct process *parent = process->parent;
    struct fact fact = {
        .cited = process->item.cited,
        .known_at = process->since,
        .flags = (process->match.editor ? SAVED_EDITOR : 0U) |
                 (process->match.agent_helper ? SAVED_HELPER : 0U) |
                 (process->candidate ? SAVED_CANDIDATE : 0U) |
                 (process->is.start ? SAVED_START_KNOWN : 0U),
        .host = process->item.source->identity,
        .root = {process->match.agent, parent ? parent->is.pid : 0, parent ? parent->is.start : 0},
        .process = {.pid = process->is.pid,
                    .name = process->is.name,
                    .cwd = process->is.cwd,
                    .user = process->is.user,
                    .login_user = process->is.login_user},
        .object = process->is.path};
    fact_set_container(&fact, process->container);
    buffer_truncate(&tracker->buffer, 0);
    fact_encode(&fact, &tracker->buffer);
    buffer_pack_number(out, tracker->buffer.size);
    buffer_add(out, tracker->buffer.data, tracker->buffer.size);
}

void tracker_save(struct tracker *tracker, struct buffer *out) {
    buffer_pack_number(out, SNAPSHOT_FORMAT);
    TABLE_EACH(struct host, host, &tracker->hosts) {
        size_t leaves = 0;
        for (struct item *item = host->has_agent ? host->newest : NULL; item; item = item->older) {
            struct process *process = (struct process *)item;
            if (item->kind != ITEM_PROCESS || !process->is.pid)
                continue;
            struct lineage lineage = lineage_of(tracker, process);
            if (!lineage_known(&lineage) || (lineage.root && lineage.root->exit.time))
                continue;
            if (item->holders || lineage.root == process ||
                (!process->exit.time && leaves++ < MAX_SAVED_PER_HOST))
                save_process(tracker, process, out);
        }
        arena_reset(&tracker->scratch);
    }
}

static void restore_process(struct tracker *tracker, const struct fact *saved) {
    struct event event = {
        .kind = EVENT_PROCESS_RUNNING,
        .time = saved->flags & SAVED_START_KNOWN ? saved->cited.time : saved->known_at,
        .source = saved->cited.source,
        .record = saved->cited.record,
        .process = {.pid = saved->process.pid,
                    .start = saved->flags & SAVED_START_KNOWN ? saved->known_at : 0,
                    .name = saved->process.name,
                    .path = saved->object,
                    .cwd = saved->process.cwd,
                    .user = saved->process.user,
                    .login_user = saved->process.login_user},
        .container = {.id = saved->container.id,
                      .name = saved->container.name,
                      .image = saved->container.image,
                      .pod = saved->container.pod,
                      .namespace_name = saved->container.namespace_name}};
    struct source *source = source_get(tracker, &saved->host);
    source->group->heard = tracker->queue->now;
    struct process *process = process_restore(tracker, source, &event);
    process->is.parent_pid = saved->root.pid;
    process->parent_start = saved->root.start;
    process->candidate = saved->flags & SAVED_CANDIDATE;
    process->match.agent = tracker_intern(tracker, saved->root.agent);
    process->match.editor = saved->flags & SAVED_EDITOR;
    process->match.agent_helper = saved->flags & SAVED_HELPER;
    struct container *container = container_observe(tracker, source, &event);
    if (container)
        container->restored = true;
    process_enter(tracker, process, container);
    source->host->has_agent = true;
    host_unsettle(tracker, source->host);
}

bool tracker_restore(struct tracker *tracker, struct cursor saved, struct error *error) {
    uint64_t format = cursor_unpack_number(&saved);
    if (format > SNAPSHOT_FORMAT)
        return error_set(error, "the saved processes have format %llu, from a later release",
                         (unsigned long long)format);
    bool whole = format == SNAPSHOT_FORMAT;
    while (whole && saved.left) {
        struct cursor bytes = cursor_take(&saved, cursor_unpack_number(&saved));
        struct fact fact;
        whole = !bytes.overrun && fact_decode(bytes, &fact) == PARSE_OK && fact.process.pid &&
                fact.host.tool && (fact.host.name || fact.host.id);
        if (whole)
            restore_process(tracker, &fact);
    }
    tracker_settle(tracker);
    return whole || error_set(error, "the saved processes are damaged");
}
