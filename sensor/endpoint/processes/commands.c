#include "sensor/endpoint/processes/commands.h"

#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/endpoint/processes/containers.h"
#include "sensor/endpoint/processes/context.h"
#include "sensor/endpoint/processes/emit.h"
#include "sensor/endpoint/processes/forwards.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/items.h"
#include "sensor/endpoint/processes/lineage.h"
#include "sensor/endpoint/processes/operations.h"
#include "sensor/endpoint/processes/orphans.h"
#include "sensor/endpoint/processes/pids.h"
#include "sensor/endpoint/processes/servers.h"

enum { ECHO_DEPTH = 6 };
#define LISTING_PERIOD HOUR

static struct findings judge(struct tracker *tracker, const struct process *process,
                             const struct lineage *lineage) {
    if (!process->is.command_line && !process->is.name && !process->is.path)
        return (struct findings){0};
    const struct process *parent = process_unforked(process->parent);
    struct command_context context = {
        .parent = parent ? &parent->is : NULL,
        .workspace = lineage->root ? lineage->root->is.cwd : NULL,
        .forwards = forwards_at(tracker, process->item.source->host, process->item.cited.time),
        .windows = process->item.windows};
    return rules_judge_process(tracker->policy->rules, &process->is, &context, &tracker->scratch);
}

/* An agent's own command line holds its prompt, which is no action. */
static bool counts_for(const struct process *process, const struct lineage *lineage,
                       enum signal signal) {
    bool is_agent = process->match.agent || process == lineage->root;
    return !is_agent || signal == SIGNAL_OVERPRIVILEGED;
}

/* Whether a shell, a wrapper or a test runner above the process already showed this act. */
static bool is_echo(struct tracker *tracker, const struct process *process,
                    const struct lineage *lineage, const struct finding *finding) {
    const struct process *above = process;
    for (size_t depth = 0;
         depth < ECHO_DEPTH && above != lineage->root && (above = process_unforked(above->parent));
         depth++) {
        if (!counts_for(above, lineage, finding->signal))
            continue;
        struct findings theirs =
            above->restored ? (struct findings){0} : judge(tracker, above, lineage);
        for (size_t i = 0; i < theirs.count; i++) {
            const struct finding *other = &theirs.items[i];
            if (other->signal == finding->signal &&
                (finding->signal == SIGNAL_VALIDATION ||
                 (text_equal(other->rule, finding->rule) && other->asset == finding->asset)))
                return true;
        }
    }
    return false;
}

static void emit_findings(struct tracker *tracker, struct process *process,
                          const struct lineage *lineage) {
    struct findings findings = judge(tracker, process, lineage);
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = &findings.items[i];
        if (!counts_for(process, lineage, finding->signal) ||
            (!lineage_known(lineage) && finding->signal != SIGNAL_VALIDATION))
            continue;
        bool echo = is_echo(tracker, process, lineage, finding);
        if (echo && finding->signal == SIGNAL_VALIDATION) /* a test run has many workers */
            continue;
        struct fact fact =
            command_fact(tracker, &process->item, FACT_ACTION, process, lineage, finding->command);
        fact_set_finding(&fact, finding);
        fact.flags |= (echo ? FACT_ECHO : 0) | (lineage_known(lineage) ? 0 : FACT_UNPARENTED);
        emit_fact(tracker, &process->item, &fact, FOR_PARTITION);
        operations_note_command(tracker, &fact);
        if (finding->signal == SIGNAL_SANDBOX && lineage->root && lineage_is_agent(lineage))
            container_note_launch(tracker, lineage->root, finding, process->item.cited.time);
    }
}

static void emit_own_container(struct tracker *tracker, struct process *process,
                               const struct lineage *lineage) {
    const struct container *container = process->container;
    struct fact fact = item_fact(tracker, &process->item, FACT_ACTION, process, lineage);
    struct fact privileged = fact;
    fact_set_finding(&fact,
                     &(struct finding){.signal = SIGNAL_SANDBOX, .what = "runs in a container"});
    emit_fact(tracker, &process->item, &fact, FOR_PARTITION);
    if (!container->privilege.signal)
        return;
    fact_set_finding(&privileged, &container->privilege);
    privileged.cited = container->privilege_cited;
    privileged.known_at = MAX(privileged.cited.time, process->item.cited.time);
    emit_fact(tracker, &process->item, &privileged, FOR_PARTITION);
}

static bool heads_an_agent(const struct process *process, const struct lineage *lineage) {
    if (lineage->root)
        return lineage->root == process && !(lineage->flags & FACT_CANDIDATE);
    const struct process *parent = process_unforked(process->parent);
    return lineage->box && process->match.agent && !process->match.editor &&
           !(parent && parent->match.agent);
}

/* Processes that started since may be its orphans. */
static void enlist_root(struct tracker *tracker, struct process *process) {
    struct host *host = process->item.source->host;
    if (!process->entry && host->latest > process->since)
        host_invalidate(tracker, host);
    process_enlist(&host->roots, process);
}

static void emit_agent(struct tracker *tracker, struct process *process, struct lineage lineage) {
    lineage.flags &= ~(uint32_t)FACT_BY_PERSON;
    struct fact fact = item_fact(tracker, &process->item, FACT_AGENT, process, &lineage);
    /* Without process ids, only a start shows that the agent ran once more. */
    fact.flags |= !process->is.pid && process->sighting != SEEN_STARTING ? FACT_STILL_RUNNING : 0;
    if (process->restored) { /* for a store that did not outlast the restart */
        fact.flags |= FACT_STILL_RUNNING;
        fact.id = hash_number(fact.id, FACT_STILL_RUNNING);
    }
    emit_fact(tracker, &process->item, &fact, FOR_PARTITION);
    if (process->is.pid && lineage.root && lineage_is_agent(&lineage))
        enlist_root(tracker, process);
    if (process->restored)
        return;
    if (lineage.flags & FACT_EDITOR)
        context_inventory(tracker, process->item.source, INVENTORY_PROGRAM, process->match.agent,
                          process->is.user, FACT_EDITOR, process->item.cited);
    if (process->container && lineage.root)
        emit_own_container(tracker, process, &lineage);
    host_note_agent(tracker, process->item.source->host);
}

/* It may have been taken for a session of its own, and this shows which one it joined. */
static void emit_nested_agent(struct tracker *tracker, struct process *process,
                              const struct lineage *lineage) {
    struct fact fact = item_fact(tracker, &process->item, FACT_AGENT, process, lineage);
    fact.flags |= FACT_STILL_RUNNING;
    emit_fact(tracker, &process->item, &fact, FOR_PARTITION);
}

/* For the process that holds a root's id: its exit, or the start of the next with that id. */
static struct citation end_of(const struct process *process, const struct lineage *lineage) {
    if (!lineage->root || lineage->root->is.pid != process->is.pid ||
        (!process->is.pid && lineage->root != process))
        return (struct citation){0};
    const struct process *next = process->is.pid ? process_successor(process) : NULL;
    if (process->exit.time || !next)
        return process->exit;
    return (struct citation){next->since, next->item.cited.source, next->item.cited.record};
}

/* The run that ends with this process: the root's own, or a daemon's after the root has gone. */
static struct lineage run_of(struct tracker *tracker, struct process *process,
                             struct lineage lineage) {
    if (!process->exit.time || !lineage.root || lineage.root->is.pid == process->is.pid)
        return lineage;
    struct lineage last = lineage_at(tracker, process, process->exit.time);
    return last.root == process ? last : lineage;
}

static void emit_broken_ancestry(struct tracker *tracker, struct process *process,
                                 struct process *root) {
    struct fact fact =
        item_fact(tracker, &process->item, FACT_COVERAGE, NULL, &(struct lineage){.root = root});
    fact.coverage.of = COVERS_BROKEN_ANCESTRY;
    fact.id = hash_number(fact.id, process->is.pid);
    emit_fact(tracker, &process->item, &fact, FOR_PARTITION);
}

void process_report(struct tracker *tracker, struct process *process) {
    struct item *item = &process->item;
    const struct host *host = item->source->host;
    forwards_note(tracker, process);
    struct lineage lineage = lineage_of(tracker, process);
    bool known = lineage_known(&lineage);
    if (process->match.agent && process->match.inquiry && !lineage_is_agent(&lineage))
        context_inventory(tracker, item->source, INVENTORY_AGENT, process->match.agent,
                          process->is.user, 0, item->cited);
    bool unparented =
        !known && host->has_agent && !process->parent && process->sighting != SEEN_ACTING;
    struct process *suspect = known ? NULL : orphan_suspect(tracker, process);
    if (!known && !unparented && !suspect && !item->emitted_count) {
        item->basis = 0;
        return;
    }
    struct lineage acting = lineage_at(tracker, process, item->cited.time);
    struct lineage run = run_of(tracker, process, lineage);
    struct citation end = end_of(process, &run);
    uint64_t basis = hash_number(acting.basis + 2 * (uint64_t)unparented, (uint64_t)end.time);
    if (!emit_begin(tracker, item, hash_number(basis + host->forwards_edition, (uintptr_t)suspect)))
        return;
    if (heads_an_agent(process, &lineage))
        emit_agent(tracker, process, lineage);
    else if (process->match.agent && !process->restored && lineage_is_agent(&acting))
        emit_nested_agent(tracker, process, &acting);
    bool ran_a_command = !process->restored && !process->forked;
    if (ran_a_command && (lineage_known(&acting) || unparented))
        emit_findings(tracker, process, &acting);
    if (ran_a_command && (lineage_known(&acting) || (lineage.flags & FACT_EDITOR)))
        servers_emit_started(tracker, process, lineage_known(&acting) ? &acting : &lineage);
    if (suspect)
        emit_broken_ancestry(tracker, process, suspect);
    if (end.time) {
        struct fact fact = item_fact(tracker, item, FACT_EXIT, NULL, &run);
        fact.id = hash_number(fact.id, process->is.pid);
        fact.cited = end;
        emit_fact(tracker, item, &fact, FOR_PARTITION);
    }
    emit_end(tracker, item);
}

void process_report_listing(struct tracker *tracker, struct process *process,
                            struct citation cited) {
    struct lineage lineage = lineage_of(tracker, process);
    if (!process->is.pid || !heads_an_agent(process, &lineage))
        return;
    if (lineage.flags & FACT_EDITOR)
        context_inventory(tracker, process->item.source, INVENTORY_PROGRAM, process->match.agent,
                          process->is.user, FACT_EDITOR, cited);
    uint64_t id = hash_number(hash_number(process->item.source->hash, process->is.pid),
                              (uint64_t)(cited.time / LISTING_PERIOD));
    if (cited.time == process->item.cited.time ||
        !fact_queue_is_earliest(tracker->queue, id, cited.time))
        return;
    struct fact fact = item_fact(tracker, &process->item, FACT_AGENT, process, &lineage);
    fact.id = id;
    fact.cited = cited;
    fact.flags = (fact.flags & ~(uint32_t)FACT_BY_PERSON) | FACT_STILL_RUNNING;
    fact_queue_put_earliest(tracker->queue, process->item.source->group->partition, &fact,
                            FOR_PARTITION);
}
