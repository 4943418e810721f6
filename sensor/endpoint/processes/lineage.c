#include "sensor/endpoint/processes/lineage.h"

#include "parsers/base/text.h"

#define LOOP_MARGIN (2 * MINUTE)

static uint64_t mix(uint64_t hash, uint64_t value) {
    return (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15) + (hash >> 29);
}

static struct lineage under_editor(struct process *process, struct lineage above) {
    const struct process_match *match = &process->match;
    bool same_editor = above.root && (above.flags & FACT_EDITOR) &&
                       (!match->agent || text_equal(match->agent, above.root->match.agent));
    if (match->agent && !same_editor)
        above = (struct lineage){.root = process, .flags = FACT_EDITOR | FACT_BY_PERSON};
    if (match->agent_helper)
        above.flags &= ~(uint32_t)FACT_BY_PERSON;
    return above;
}

static struct lineage descend(struct process *process, struct lineage above) {
    struct container *container = process->container;
    const struct process_match *match = &process->match;
    if (lineage_is_agent(&above))
        return above;
    if (container && container->launcher)
        return (struct lineage){.root = container->launcher};
    if (container && container->agent)
        return (struct lineage){.box = container};
    if (match->agent && (match->inquiry || above.inquiry)) {
        above.inquiry = true;
        return above;
    }
    if (match->agent && !match->editor)
        return (struct lineage){.root = process, .flags = process->daemon ? FACT_DAEMON : 0};
    bool unclaimed = !above.root || (above.flags & FACT_BY_PERSON);
    if (process->candidate && unclaimed && !match->agent && !match->agent_helper)
        return (struct lineage){.root = process, .flags = FACT_CANDIDATE};
    return match->agent || (above.flags & FACT_EDITOR) ? under_editor(process, above) : above;
}

static void refresh(struct process *process, uint64_t generation) {
    struct lineage above = process->parent ? process->parent->lineage : (struct lineage){0};
    const struct container *container = process->container;
    process->lineage = descend(process, above);
    process->lineage.basis = mix(mix(mix(above.basis, (uintptr_t)process), process->edition),
                                 container ? container->edition + 1 : 0);
    process->generation = generation;
}

struct lineage lineage_of(struct tracker *tracker, struct process *process) {
    if (!process)
        return (struct lineage){0};
    uint64_t generation = process->item.source->host->generation;
    /* No recursion, since the feed decides the depth. */
    struct process **stale = NULL;
    size_t count = 0;
    for (struct process *each = process->parent;
         process->generation != generation && each && each->generation != generation;
         each = each->parent)
        ARENA_PUSH(&tracker->scratch, stale, count, each);
    while (count)
        refresh(stale[--count], generation);
    if (process->generation != generation)
        refresh(process, generation);
    return process->lineage;
}

struct process *process_unforked(struct process *process) {
    while (process && process->forked)
        process = process->parent;
    return process;
}

/* The topmost of an agent's own programs that still runs, from `process` up to `root`. */
static struct process *surviving_agent(struct process *process, const struct process *root,
                                       nanos time) {
    struct process *found = NULL;
    for (uint32_t below = 0; process && process != root; process = process->parent) {
        struct process *program = process_unforked(process);
        bool replaced = process->is.pid == below; /* by an exec */
        bool ended = process->exit.time && process->exit.time < time;
        if (!replaced && !ended && program && program->match.agent && !program->match.editor &&
            !program->match.inquiry)
            found = process;
        below = process->is.pid;
    }
    return found;
}

struct lineage lineage_at(struct tracker *tracker, struct process *process, nanos time) {
    struct lineage lineage = lineage_of(tracker, process);
    if (!lineage.root)
        return lineage;
    const struct host *host = process->item.source->host;
    bool looping = time >= host->loop_start - LOOP_MARGIN && time <= host->loop_last + LOOP_MARGIN;
    nanos exit = lineage.root->exit.time;
    struct process *daemon = exit && time > exit + CLOCK_SLACK && lineage_is_agent(&lineage)
                                 ? surviving_agent(process, lineage.root, time)
                                 : NULL;
    if (daemon)
        return (struct lineage){
            .root = daemon, .flags = FACT_DAEMON, .basis = mix(lineage.basis, (uintptr_t)daemon)};
    if (((lineage.flags & FACT_BY_PERSON) && !looping) || (exit && time > exit + ORPHAN_LIFE))
        return (struct lineage){.basis = ~lineage.basis};
    return lineage;
}

const char *agent_of(struct process *process) {
    return (process_unforked(process) ?: process)->match.agent;
}

void lineage_describe(const struct lineage *lineage, struct fact *fact) {
    fact->flags |= lineage->flags;
    struct process *root = lineage->root;
    if (root)
        fact->root = (struct root){lineage->flags & FACT_CANDIDATE ? UNKNOWN_AGENT : agent_of(root),
                                   root->is.pid, root->is.pid ? root->since : 0};
    else if (lineage->box)
        fact->root = (struct root){.agent = lineage->box->agent};
}
