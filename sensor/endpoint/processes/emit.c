#include "sensor/endpoint/processes/emit.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/endpoint/processes/lineage.h"

enum { ANCESTRY_KEPT = 16, NAME_SHOWN = 64 };

bool emit_begin(struct tracker *tracker, struct item *item, uint64_t basis) {
    if (item->basis == (basis | 1))
        return false;
    item->basis = basis | 1;
    tracker->emitting = NULL;
    tracker->emitting_count = 0;
    return true;
}

static const char *name_of(const struct process *process) {
    return process->is.name ?: process->is.path ? path_base(process->is.path) : NULL;
}

/* The root, then the nearest ancestors. */
static const char *ancestry_of(struct tracker *tracker, const struct process *process,
                               const struct lineage *lineage) {
    const struct process *chain[ANCESTRY_KEPT + 1];
    size_t count = 0;
    for (; process && process != lineage->root && count < ANCESTRY_KEPT;
         process = process->parent) {
        if (process->forked && count && chain[count - 1]->is.pid == process->is.pid)
            continue;
        if (lineage->box && process->container != lineage->box && count)
            break;
        if (name_of(process) || lineage->root)
            chain[count++] = process;
    }
    if (lineage->root)
        chain[count++] = lineage->root;
    struct buffer *text = &tracker->buffer;
    buffer_truncate(text, 0);
    while (count--) {
        const char *name = name_of(chain[count]) ?: "";
        buffer_printf(text, "%u %.*s\n", chain[count]->is.pid,
                      (int)MIN(strcspn(name, "\n"), NAME_SHOWN), name);
    }
    return text->size ? arena_strdup(&tracker->scratch, text->data) : NULL;
}

void fact_set_container(struct fact *fact, const struct container *container) {
    if (container)
        fact->container =
            (struct fact_container){container->is.id, container->is.name, container->is.image,
                                    container->is.pod, container->is.namespace_name};
}

void fact_set_finding(struct fact *fact, const struct finding *finding) {
    fact->action =
        (struct fact_action){finding->signal, finding->rule, finding->what, finding->object};
    fact_set_asset(fact, finding->asset);
    fact->id = hash_text(hash_number(fact->id, signal_hash(finding->signal)), finding->rule);
    fact->id = hash_text(fact->id, finding->object);
    fact->id = hash_text(fact->id, fact->asset);
}

struct fact item_fact(struct tracker *tracker, const struct item *item, enum fact_kind kind,
                      struct process *process, const struct lineage *lineage) {
    return command_fact(tracker, item, kind, process, lineage, NULL);
}

struct fact command_fact(struct tracker *tracker, const struct item *item, enum fact_kind kind,
                         struct process *process, const struct lineage *lineage,
                         const char *command) {
    struct fact fact = {.kind = kind,
                        .cited = item->cited,
                        .tool = item->source->identity.tool,
                        .host = item->source->identity};
    fact.id = hash_number(hash_number(item->source->hash, kind), (uint64_t)item->cited.time);
    lineage_describe(lineage, &fact);
    if (!process)
        return fact;
    /* An act stays the same act when its process gains a name. */
    bool by_name = item->kind == ITEM_PROCESS || !process->is.pid;
    fact.id = hash_text(hash_number(fact.id, process->is.pid), by_name ? name_of(process) : NULL);
    fact.process = (struct fact_process){
        .pid = process->is.pid,
        .name = name_of(process),
        .command = command
                       ?: rules_redact_command(tracker->policy->rules, &process->is,
                                               process->item.windows, &tracker->scratch),
        .cwd = process->is.cwd,
        .user = process->is.user,
        .login_user = process->is.login_user,
        .ancestry = lineage_known(lineage) ? ancestry_of(tracker, process, lineage) : NULL};
    fact_set_container(&fact, lineage->box ?: process->container);
    return fact;
}

static const struct emitted_fact *find_emitted(const struct emitted_fact *emitted, size_t count,
                                               uint64_t id) {
    for (size_t i = 0; i < count; i++)
        if (emitted[i].id == id)
            return &emitted[i];
    return NULL;
}

void emit_fact(struct tracker *tracker, const struct item *item, const struct fact *fact,
               enum audience audience) {
    bool is_context = fact->kind == FACT_AGENT || fact->kind == FACT_CONTAINER;
    if ((fact->cited.time < tracker->since && !is_context && fact->kind != FACT_EXIT) ||
        find_emitted(tracker->emitting, tracker->emitting_count, fact->id))
        return;
    struct emitted_fact emitted = {fact->id, fact_digest(fact, &tracker->buffer)};
    const struct emitted_fact *before = find_emitted(item->emitted, item->emitted_count, fact->id);
    if (!before || before->digest != emitted.digest)
        fact_queue_put(tracker->queue, item->source->group->partition, fact, audience);
    ARENA_PUSH(&tracker->scratch, tracker->emitting, tracker->emitting_count, emitted);
}

void emit_end(struct tracker *tracker, struct item *item) {
    for (size_t i = 0; i < item->emitted_count; i++)
        if (!find_emitted(tracker->emitting, tracker->emitting_count, item->emitted[i].id))
            fact_queue_withdraw(tracker->queue, item->source->group->partition,
                                item->emitted[i].id);
    free(item->emitted);
    item->emitted = NULL;
    item->emitted_count = (uint32_t)tracker->emitting_count;
    size_t size = tracker->emitting_count * sizeof *item->emitted;
    if (size)
        item->emitted = memcpy(must_alloc(size), tracker->emitting, size);
}
