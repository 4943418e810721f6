#include "sensor/endpoint/processes/orphans.h"

#include "parsers/base/text.h"
#include "sensor/endpoint/processes/lineage.h"
#include "sensor/endpoint/processes/pids.h"

enum { ROOTS_SEARCHED = 32, NEIGHBOURS_SEARCHED = 16, UNSEEN_LINKS = 4 };

/* The kernel hands ids out in rising order, and starts again when they run out. */
static bool is_between(uint32_t first, uint32_t pid, uint32_t last) {
    return first < last ? first < pid && pid < last : first < pid || pid < last;
}

/* A parent whose start no record shows may be an unreported fork, if it began after the agent. */
static bool began_after(const struct process *parent, const struct process *root,
                        const struct process *child) {
    if (parent->is.start)
        return parent->is.start > root->since;
    return !child->item.windows && !((root->is.pid | child->is.pid) & PID_STAND_IN) &&
           is_between(root->is.pid, parent->is.pid, child->is.pid);
}

/* Where the known ancestry ends in a process that never had a start record, or NULL. Only its first
 * child asks, so that one gap gives one fact. */
static const struct process *loose_end(const struct process *process) {
    const struct process *above = process->parent;
    if (above->item.cited.time < process->item.cited.time)
        return NULL;
    for (size_t i = 0; i < UNSEEN_LINKS && above->sighting == SEEN_ACTING; i++) {
        if (!above->parent)
            return above;
        above = above->parent;
    }
    return NULL;
}

static bool works_in(const struct process *process, const struct process *root) {
    const char *folder = root->is.cwd, *cwd = process->is.cwd;
    return folder && cwd && folder[1] && text_starts(cwd, folder) &&
           (!cwd[strlen(folder)] || cwd[strlen(folder)] == '/');
}

/* Whether the agent's tree took one of the ids just before this one, at about the same time. */
static bool follows_work_of(struct tracker *tracker, const struct process *process,
                            const struct process *root) {
    const struct host *host = process->item.source->host;
    for (uint32_t back = 1; back <= NEIGHBOURS_SEARCHED && back < process->is.pid; back++) {
        struct process *neighbour =
            pids_find(host, (struct process_key){.pid = process->is.pid - back}, process->since);
        if (neighbour && neighbour != root && neighbour->last_seen >= process->since - MINUTE &&
            lineage_of(tracker, neighbour).root == root)
            return true;
    }
    return false;
}

/* An orphan passes to init or, in a desktop's session, to the user's own instance of it. */
static bool adopts(const struct process *parent) {
    return parent->is.pid == INIT_PID || text_equal(parent->is.name, "systemd");
}

static bool may_descend(struct tracker *tracker, const struct process *process,
                        const struct process *root) {
    if (process->since < root->since ||
        (root->exit.time && process->since > root->exit.time + CLOCK_SLACK) ||
        (process->item.source == root->item.source && process->is.user && root->is.user &&
         !text_equal(process->is.user, root->is.user)))
        return false;
    if (adopts(process->parent))
        return works_in(process, root) || follows_work_of(tracker, process, root);
    const struct process *end = loose_end(process);
    return end && began_after(end, root, process);
}

struct process *orphan_suspect(struct tracker *tracker, const struct process *process) {
    const struct process *parent = process->parent;
    if (process->sighting != SEEN_STARTING || !parent ||
        (parent->sighting != SEEN_ACTING && !adopts(parent)))
        return NULL;
    struct process *newest = NULL;
    size_t searched = 0;
    for (const struct process_entry *entry = process->item.source->host->roots.newest;
         entry && searched++ < ROOTS_SEARCHED; entry = entry->older) {
        struct process *root = entry->process;
        if ((!newest || root->since > newest->since) && lineage_of(tracker, root).root == root &&
            may_descend(tracker, process, root))
            newest = root;
    }
    return newest;
}
