#include "sensor/endpoint/processes/servers.h"

#include "sensor/base/hash.h"
#include "sensor/endpoint/processes/context.h"
#include "sensor/endpoint/processes/emit.h"
#include "sensor/endpoint/processes/lineage.h"

/* An agent starts a server itself, or through a shell and a launcher or two. */
enum { MAX_LAUNCHERS = 4 };

static const char *server_of(struct tracker *tracker, const struct process *process) {
    return rules_mcp_server(tracker->policy->rules, &process->is, process->item.windows,
                            &tracker->scratch);
}

static bool is_agent(const struct process *process, const struct lineage *lineage) {
    return process == lineage->root || process->match.agent || process->match.agent_helper;
}

/* Only the outermost launcher names the server, since those below it spell it in other ways. */
static const char *started_server(struct tracker *tracker, struct process *process,
                                  const struct lineage *lineage) {
    const struct process *launchers[MAX_LAUNCHERS];
    size_t count = 0;
    for (struct process *above = process_unforked(process->parent);
         above && !is_agent(above, lineage); above = process_unforked(above->parent)) {
        if (count == MAX_LAUNCHERS)
            return NULL;
        launchers[count++] = above;
    }
    const char *name = server_of(tracker, process);
    while (name && count)
        if (server_of(tracker, launchers[--count]))
            return NULL;
    return name;
}

static void emit_server(struct tracker *tracker, const struct item *item, struct fact *fact,
                        const char *name, bool remote) {
    fact->mcp.name = name;
    fact->mcp.remote = remote;
    fact->id = hash_text(fact->id, name);
    /* An editor's servers are in the inventory even while its agent is not at work. */
    if (!(fact->flags & FACT_BY_PERSON))
        emit_fact(tracker, item, fact, FOR_PARTITION);
    if (!(fact->flags & FACT_CANDIDATE))
        context_inventory(tracker, item->source, INVENTORY_MCP_SERVER, name, fact->process.user, 0,
                          item->cited);
}

void servers_emit_started(struct tracker *tracker, struct process *process,
                          const struct lineage *lineage) {
    const char *name = process == lineage->root || !process->is.command_line
                           ? NULL
                           : started_server(tracker, process, lineage);
    if (!name)
        return;
    struct fact fact = item_fact(tracker, &process->item, FACT_MCP, process, lineage);
    emit_server(tracker, &process->item, &fact, name, false);
}

void servers_emit_called(struct tracker *tracker, const struct act *act, const struct fact_net *net,
                         const struct lineage *lineage) {
    const struct rules *rules = tracker->policy->rules;
    size_t length = strlen(net->name);
    bool mcp = rules_is_mcp_host(rules, net->name, length);
    bool unlisted = lineage_is_agent(lineage) && act->process && agent_of(act->process) &&
                    !rules_provider(rules, net->name, length) &&
                    !rules_destination(rules, net->name, net->server);
    if (!mcp && !unlisted)
        return;
    struct fact fact =
        item_fact(tracker, &act->item, mcp ? FACT_MCP : FACT_UNLISTED, act->process, lineage);
    fact.net = *net;
    if (mcp) {
        emit_server(tracker, &act->item, &fact, net->name, true);
    } else {
        fact.id = hash_text(fact.id, net->name);
        emit_fact(tracker, &act->item, &fact, FOR_PARTITION);
    }
}
