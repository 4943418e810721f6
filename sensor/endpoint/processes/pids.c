#include "sensor/endpoint/processes/pids.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"

/* A listing or a socket table may be written this long after it was taken. */
#define LINGER MINUTE

enum { FIRST_SLOTS = 16 };

/* The kernel cuts a name short, and Windows ignores its case. */
static uint32_t name_hash(const char *name) {
    uint32_t hash = 0;
    for (size_t i = 0; name && name[i] && i < SHORT_NAME; i++)
        hash = hash * 131 + (uint8_t)ascii_lower(name[i]);
    return hash;
}

struct fingerprint fingerprint_of(const struct source *source,
                                  const struct event_process *process) {
    return (struct fingerprint){
        (uint32_t)source->tool_hash, process->guid ? (uint32_t)hash_text(0, process->guid) : 0,
        process->path ? name_hash(path_base(process->path)) : 0, name_hash(process->name)};
}

bool fingerprints_conflict(struct fingerprint a, struct fingerprint b) {
    if (a.tool != b.tool)
        return false;
    if (a.guid && b.guid)
        return a.guid != b.guid;
    return a.image && b.image && a.image != b.image && a.name != b.name;
}

/* The feed chooses the ids, so the multiplier is secret. */
static uint32_t home_of(const struct pid_index *index, uint32_t pid) {
    return (uint32_t)(pid * index->multiplier >> 32);
}

/* The id's slot, or the free one that it would get. */
static struct pid_slot *slot_of(const struct pid_index *index, uint32_t pid) {
    uint32_t at = home_of(index, pid);
    while (index->slots[at & index->mask].pid && index->slots[at & index->mask].pid != pid)
        at++;
    return &index->slots[at & index->mask];
}

static void resize(struct pid_index *index, uint32_t size) {
    struct pid_index old = *index;
    index->slots = size ? must_alloc(size * sizeof *index->slots) : NULL;
    index->mask = size - 1;
    index->multiplier = hash_secret()[0] | 1;
    for (uint32_t i = 0; old.count && i <= old.mask; i++)
        if (old.slots[i].pid)
            *slot_of(index, old.slots[i].pid) = old.slots[i];
    free(old.slots);
}

/* Later slots move up, so that no search stops early at the hole. */
static void free_slot(struct pid_index *index, const struct pid_slot *slot) {
    uint32_t mask = index->mask, hole = (uint32_t)(slot - index->slots);
    for (uint32_t at = hole + 1; index->slots[at & mask].pid; at++)
        if (((at - home_of(index, index->slots[at & mask].pid)) & mask) >= at - hole) {
            index->slots[hole & mask] = index->slots[at & mask];
            hole = at;
        }
    index->slots[hole & mask] = (struct pid_slot){0};
    if (--index->count <= mask / 8 && (mask >= FIRST_SLOTS || !index->count))
        resize(index, index->count ? (mask + 1) / 2 : 0);
}

struct process *pids_newest(const struct host *host, uint32_t pid) {
    return host->pids.count ? slot_of(&host->pids, pid)->newest : NULL;
}

static bool started_together(const struct process *a, const struct process *b) {
    return a->is.start && b->is.start && time_apart(a->since, b->since) <= CLOCK_SLACK;
}

/* A fork comes before its exec, whatever a coarse clock says. */
static bool comes_after(const struct process *a, const struct process *b) {
    if (a->forked != b->forked && started_together(a, b))
        return b->forked;
    return a->since > b->since || (a->since == b->since && process_began(a) > process_began(b));
}

void pids_add(struct process *process) {
    struct pid_index *index = &process->item.source->host->pids;
    if (!index->slots || index->count > index->mask / 2)
        resize(index, index->slots ? 2 * (index->mask + 1) : FIRST_SLOTS);
    struct pid_slot *slot = slot_of(index, process->is.pid);
    index->count += !slot->pid;
    slot->pid = process->is.pid;
    struct process **link = &slot->newest;
    while (*link && comes_after(*link, process))
        link = &(*link)->earlier;
    process->earlier = *link;
    *link = process;
}

void pids_remove(struct process *process) {
    struct pid_index *index = &process->item.source->host->pids;
    struct pid_slot *slot = slot_of(index, process->is.pid);
    struct process **link = &slot->newest;
    while (*link != process)
        link = &(*link)->earlier;
    *link = process->earlier;
    if (!slot->newest)
        free_slot(index, slot);
}

static bool fits(const struct process *process, struct process_key key) {
    if (key.start && process->is.start)
        return time_apart(process->since, key.start) <= CLOCK_SLACK;
    return (!key.start || process->since >= key.start - CLOCK_SLACK) &&
           !fingerprints_conflict(process->fingerprint, key.fingerprint);
}

struct process *pids_find(const struct host *host, struct process_key key, nanos time) {
    struct process *found = NULL;
    size_t searched = 0;
    for (struct process *each = pids_newest(host, key.pid);
         each && searched++ < MAX_REUSES_SEARCHED; each = each->earlier) {
        if (!fits(each, key))
            continue;
        if (process_began(each) <= time) {
            bool gone = !key.start && each->exit.time && time > each->exit.time + LINGER;
            return gone ? found : each;
        }
        /* One whose start is unknown may have been there all along. */
        found = key.start || !each->is.start || each->since <= time + CLOCK_SLACK ? each : NULL;
    }
    return found;
}

struct process *process_of_act(const struct act *act) {
    struct process *process = act->process;
    if (!process || !process->is.pid)
        return process;
    const struct host *host = process->item.source->host;
    if (!pids_newest(host, process->is.pid)->earlier)
        return process;
    struct process_key key = {
        .pid = process->is.pid,
        .start = act->start_known ? process->is.start : 0,
        .fingerprint = {.tool = process->fingerprint.tool,
                        .guid = act->guid_known ? process->fingerprint.guid : 0}};
    return pids_find(host, key, act->item.cited.time) ?: process;
}

/* Whether its later records may name whoever adopted it, in place of its parent. */
static bool was_adopted(const struct process *process, const struct process *earlier) {
    const struct process *parent = earlier;
    while (parent && parent->is.pid == earlier->is.pid)
        parent = parent->parent;
    return process->is.parent_pid == INIT_PID || (parent && parent->exit.time);
}

bool process_is_exec_of(const struct process *process, const struct process *earlier) {
    if (!earlier || process->forked || !process->is.start || !earlier->is.start)
        return false;
    uint32_t parent = process->is.parent_pid;
    bool same_parent = !parent || !earlier->is.parent_pid || parent == earlier->is.parent_pid ||
                       parent == process->is.pid;
    if (started_together(process, earlier))
        return same_parent || earlier->forked || was_adopted(process, earlier);
    if (earlier->exit.time && earlier->exit.time < process->since)
        return false;
    /* A feed that shows forks would have shown another, had the id been reused. */
    if (earlier->forked)
        return same_parent || was_adopted(process, earlier);
    /* A detached shell executes its last command, however long the others took. */
    return parent == INIT_PID && !earlier->match.agent &&
           earlier->item.source->covered[COVERS_EXITS] &&
           process->since - earlier->since <= ORPHAN_LIFE;
}

struct process *process_successor(const struct process *process) {
    struct process *later = pids_newest(process->item.source->host, process->is.pid);
    while (later && later->earlier != process)
        later = later->earlier;
    return later && later->is.start && !process_is_exec_of(later, process) ? later : NULL;
}
