#include "sensor/endpoint/processes/forwards.h"

#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/items.h"
#include "sensor/endpoint/processes/pids.h"

enum { FORWARDERS_SEARCHED = 32 };
/* How long a forward is taken to be open where its end cannot be seen. */
#define UNSEEN_LIFE DAY

static struct forwards opened_by(struct tracker *tracker, const struct process *process) {
    return rules_forwards(tracker->policy->rules, &process->is, process->item.windows,
                          &tracker->scratch);
}

bool process_opens_forward(const struct process *process) {
    return process->entry && process->entry->list == &process->item.source->host->forwarders;
}

/* Commands that were seen after `time` must be judged again. */
static void note_change(struct tracker *tracker, const struct process *process, nanos time) {
    struct host *host = process->item.source->host;
    if (!process_opens_forward(process) || host->latest < time)
        return;
    host->forwards_edition++;
    host_invalidate(tracker, host);
}

void forwards_note(struct tracker *tracker, struct process *process) {
    struct host *host = process->item.source->host;
    if (process->forwards_read || !host->has_agent)
        return;
    process->forwards_read = true;
    if (process->is.command_line && !process->forked && !process->match.agent &&
        opened_by(tracker, process).count)
        process_enlist(&host->forwarders, process);
    note_change(tracker, process, process->since);
}

void forwards_note_exit(struct tracker *tracker, const struct process *process) {
    note_change(tracker, process, process->exit.time);
}

static nanos closes_at(const struct process *process, const struct forward *forward) {
    if (!forward->detached && process->exit.time)
        return process->exit.time;
    const struct process *next = forward->detached ? NULL : process_successor(process);
    if (next)
        return next->since;
    bool exit_expected = !forward->detached && process->item.source->covered[COVERS_EXITS];
    return exit_expected ? INT64_MAX : process->last_seen + UNSEEN_LIFE;
}

struct forwards forwards_at(struct tracker *tracker, const struct host *host, nanos time) {
    struct forwards open = {0};
    size_t searched = 0;
    for (const struct process_entry *entry = host->forwarders.newest;
         entry && searched++ < FORWARDERS_SEARCHED; entry = entry->older) {
        const struct process *process = entry->process;
        struct forwards own =
            process->since <= time ? opened_by(tracker, process) : (struct forwards){0};
        for (size_t i = 0; i < own.count; i++)
            if (time <= closes_at(process, &own.items[i]))
                ARENA_PUSH(&tracker->scratch, open.items, open.count, own.items[i]);
    }
    return open;
}
