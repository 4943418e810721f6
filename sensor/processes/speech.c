/* Makes an item's facts, and keeps the store in step when they change. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/processes/state.h"

enum { ANCESTRY_KEPT = 16, NAME_SHOWN = 64 };

bool speech_begin(struct tracker *tracker, struct item *item, uint64_t basis) {
    if (item->basis == (basis | 1))
        return false;
    item->basis = basis | 1;
    tracker->saying = NULL;
    tracker->saying_count = 0;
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
    fact->signal = finding->signal;
    fact->rule = finding->rule;
    fact->what = finding->what;
    fact->object = finding->object;
    fact_set_asset(fact, finding->asset);
    fact->id = hash_text(hash_text(hash_number(fact->id, fact->signal), fact->rule), fact->object);
    fact->id = hash_text(fact->id, fact->asset);
}

struct fact speech_fact(struct tracker *tracker, const struct item *item, enum fact_kind kind,
                        struct process *process, const struct lineage *lineage) {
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
        .command = rules_redact_command(tracker->policy->rules, &process->is, process->item.windows,
                                        &tracker->scratch),
        .cwd = process->is.cwd,
        .user = process->is.user,
        .login_user = process->is.login_user,
        .ancestry = lineage_known(lineage) ? ancestry_of(tracker, process, lineage) : NULL};
    fact_set_container(&fact, lineage->box ?: process->container);
    return fact;
}

static const struct said *find_said(const struct said *said, size_t count, uint64_t id) {
    for (size_t i = 0; i < count; i++)
        if (said[i].id == id)
            return &said[i];
    return NULL;
}

void speech_say(struct tracker *tracker, const struct item *item, const struct fact *fact,
                enum audience audience) {
    bool is_context = fact->kind == FACT_AGENT || fact->kind == FACT_CONTAINER;
    if ((fact->cited.time < tracker->since && !is_context && fact->kind != FACT_EXIT) ||
        find_said(tracker->saying, tracker->saying_count, fact->id))
        return;
    struct said said = {fact->id, fact_digest(fact, &tracker->buffer)};
    const struct said *before = find_said(item->said, item->said_count, fact->id);
    if (!before || before->digest != said.digest)
        fact_queue_put(tracker->queue, item->source->group->partition, fact, audience);
    ARENA_PUSH(&tracker->scratch, tracker->saying, tracker->saying_count, said);
}

void speech_end(struct tracker *tracker, struct item *item) {
    for (size_t i = 0; i < item->said_count; i++)
        if (!find_said(tracker->saying, tracker->saying_count, item->said[i].id))
            fact_queue_withdraw(tracker->queue, item->source->group->partition, item->said[i].id);
    free(item->said);
    item->said = NULL;
    item->said_count = (uint32_t)tracker->saying_count;
    size_t size = tracker->saying_count * sizeof *item->said;
    if (size)
        item->said = memcpy(must_alloc(size), tracker->saying, size);
}
