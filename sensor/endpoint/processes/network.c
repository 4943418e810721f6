#include "sensor/endpoint/processes/network.h"

#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/endpoint/processes/context.h"
#include "sensor/endpoint/processes/emit.h"
#include "sensor/endpoint/processes/forwards.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/items.h"
#include "sensor/endpoint/processes/joins.h"
#include "sensor/endpoint/processes/lineage.h"
#include "sensor/endpoint/processes/matching.h"
#include "sensor/endpoint/processes/servers.h"
#include "sensor/endpoint/processes/table.h"

void network_release(struct tracker *tracker, struct act *act) {
    free(act->net.name);
    if (act->net.join)
        joins_remove_socket(tracker, act);
}

static void remember_answer(struct tracker *tracker, struct host *host, const struct event *event,
                            bool matters) {
    const struct event_net *net = &event->net;
    answers_remember(&tracker->answers, (struct answer_client){.host = host->serial},
                     (struct dns_answer){event->time, net->name, net->answers, net->answer_count},
                     matters);
    if (matters && net->answer_count && host->last_socket >= event->time - CLOCK_SLACK)
        host_invalidate(tracker, host);
}

static void name_socket(struct tracker *tracker, struct act *act) {
    if (act->net.name)
        return;
    struct answer_client client = {.host = act->item.source->host->serial};
    item_set_text(
        tracker, &act->item, &act->net.name,
        answers_find(&tracker->answers, client, act->net.server.ip, act->item.cited.time));
    act->net.named_by_dns = act->net.name != NULL;
}

static const struct sandbox *sandbox_of(const struct tracker *tracker,
                                        const struct process *process) {
    const struct container *container = process ? process->container : NULL;
    return container ? config_sandbox_of_container(tracker->policy->config, container->is.name,
                                                   container->is.namespace_name)
                     : NULL;
}

/* Whose traffic it is. What the person runs in an editor's terminal is not the editor's. */
static struct lineage traffic_lineage(struct tracker *tracker, const struct act *act) {
    struct lineage lineage = lineage_of(tracker, act->process);
    if (!(lineage.flags & FACT_BY_PERSON))
        return lineage_at(tracker, act->process, act->item.cited.time);
    const struct process *process = act->process;
    if (!process->match.agent && (process->is.name || process->is.path) &&
        !(act->net.name && rules_agent_has_back_end(tracker->policy->rules,
                                                    lineage.root->match.agent, act->net.name)) &&
        !text_equal(process->is.path ?: process->is.name, lineage.root->is.path))
        return (struct lineage){.basis = lineage.basis};
    lineage.flags &= ~(uint32_t)FACT_BY_PERSON;
    return lineage;
}

static void make_candidate(struct tracker *tracker, struct process *process) {
    if (!process || !process->is.pid || process->candidate || process->match.role != PROCESS_PLAIN)
        return;
    process->candidate = true;
    process_changed(tracker, process);
}

/* Ties one connection from a shared address to this host. */
static void bind_connection(struct tracker *tracker, const struct act *act, struct fact fact) {
    struct ip shared = act->net.join->shared_address;
    if (!ip_is_known(shared) || !act->net.client.port)
        return;
    struct fact binding = {
        .id = fact.id,
        .kind = FACT_BINDING,
        .flags = fact.flags & FACT_LISTED,
        .cited = fact.cited,
        .host = fact.host,
        .net = {.client = {shared, act->net.client.port}, .server = act->net.server},
        .tie = TIE_SOCKET};
    char partition[PARTITION_SIZE];
    address_partition(source_site(tracker, act->item.source), shared, partition);
    fact_queue_put(tracker->queue, partition, &binding, FOR_PARTITION);
}

/* A connection to a forwarded port goes where the forward leads. */
static void follow_forward(struct tracker *tracker, const struct act *act, struct fact *fact) {
    struct forwards open = forwards_at(tracker, act->item.source->host, act->item.cited.time);
    for (size_t i = 0; i < open.count; i++)
        if (open.items[i].port == act->net.server.port) {
            fact->net.name = open.items[i].host;
            fact->flags |= FACT_TUNNELLED;
            fact_set_asset(fact, open.items[i].asset);
            return;
        }
}

static struct fact describe(struct tracker *tracker, const struct act *act) {
    struct fact fact = {.kind = act->item.kind == ITEM_SOCKET ? FACT_SOCKET : FACT_LOOKUP,
                        .flags = FACT_FROM_FEED | (act->net.listed ? FACT_LISTED : 0) |
                                 (act->net.named_by_dns ? FACT_NAMED_BY_DNS : 0),
                        .net = {.transport = act->net.transport,
                                .client = act->net.client,
                                .server = act->net.server,
                                .protocol = act->item.kind == ITEM_LOOKUP ? PROTOCOL_DNS : 0,
                                .name = act->net.name}};
    if (ip_is_loopback(act->net.server.ip))
        follow_forward(tracker, act, &fact);
    else
        destination_classify(tracker->policy, &fact);
    return fact;
}

static void emit_traffic(struct tracker *tracker, struct act *act, const struct fact *described,
                         const struct lineage *lineage, const struct sandbox *sandbox) {
    struct process *owner = act->process;
    enum process_role role = owner && !lineage_known(lineage) ? owner->match.role : PROCESS_PLAIN;
    if (role == PROCESS_FORWARDER)
        owner = NULL;
    struct fact fact = item_fact(tracker, &act->item, described->kind, owner, lineage);
    fact.flags |= described->flags;
    fact.flags |= role == PROCESS_BROWSER || role == PROCESS_NON_AGENT ? FACT_EXPLAINED : 0;
    fact.net = described->net;
    fact.asset = described->asset;
    fact.sandbox = sandbox ? sandbox->name : NULL;
    fact.id = hash_bytes(
        hash_number(fact.id, (uint64_t)fact.net.client.port << 16 | fact.net.server.port),
        &fact.net.server.ip, sizeof fact.net.server.ip);
    fact.id = hash_text(fact.id, fact.kind == FACT_LOOKUP ? fact.net.name : NULL);
    bool asks = sandbox && fact.kind == FACT_SOCKET;
    emit_fact(tracker, &act->item, &fact, asks ? FOR_EVERY_PROCESS : FOR_PARTITION);
    if (owner && socket_is_wanted(tracker, act))
        bind_connection(tracker, act, fact);
}

void network_report(struct tracker *tracker, struct act *act) {
    struct item *item = &act->item;
    if (item->kind == ITEM_SOCKET)
        name_socket(tracker, act);
    bool wanted = socket_is_wanted(tracker, act);
    bool local = ip_is_loopback(act->net.server.ip);
    const struct sandbox *sandbox = local ? NULL : sandbox_of(tracker, act->process);
    struct lineage lineage = traffic_lineage(tracker, act);
    if (!wanted && !sandbox && !act->net.name && !lineage_known(&lineage) && !item->emitted_count)
        return;
    uint64_t state = (uint64_t)wanted + 2 * (uint64_t)act->net.named_by_dns;
    state += local ? 4 * (uint64_t)item->source->host->forwards_edition : 0;
    if (item->basis == (hash_number(lineage.basis, state) | 1))
        return;
    struct fact described = describe(tracker, act);
    bool middleman = act->net.by_middleman && !lineage_is_agent(&lineage);
    bool to_provider = described.net.provider || (wanted && act->net.join->to_provider);
    if (to_provider && !lineage_known(&lineage) && !middleman) {
        make_candidate(tracker, act->process);
        lineage = traffic_lineage(tracker, act);
    }
    if (!emit_begin(tracker, item, hash_number(lineage.basis, state)))
        return;
    tracker->stats.from_middlemen += middleman && to_provider;
    bool guarded = described.asset || (described.flags & FACT_METADATA);
    if (!middleman && (wanted || to_provider || sandbox || (guarded && lineage_known(&lineage))))
        emit_traffic(tracker, act, &described, &lineage, sandbox);
    if (act->net.join && act->net.join->name)
        described.net.name = act->net.join->name;
    if (described.net.name && lineage_known(&lineage) && !to_provider && !guarded && !local)
        servers_emit_called(tracker, act, &described.net, &lineage);
    emit_end(tracker, item);
}

/* Any name that an agent looks up itself may be an MCP server's or an unlisted gateway's. */
static bool lookup_matters(const struct tracker *tracker, const struct event *event,
                           struct process *process) {
    struct fact fact = {.kind = FACT_LOOKUP, .net.name = event->net.name};
    return destination_classify(tracker->policy, &fact) || sandbox_of(tracker, process) ||
           (process && agent_of(process));
}

void network_note_name(struct tracker *tracker, const struct fact_net *net) {
    answers_remember(&tracker->wire_names, (struct answer_client){.address = net->client.ip},
                     (struct dns_answer){net->start, net->name, &net->server.ip, 1}, true);
    joins_name(tracker, context_group_at(tracker, net->client.ip), net, network_report);
}

/* For a socket that is reported after the wire showed its name. */
static void name_from_wire(struct tracker *tracker, struct act *act) {
    struct socket_join *join = act->net.join;
    struct answer_client client = {.address = ip_is_known(act->net.client.ip)
                                                  ? act->net.client.ip
                                                  : act->item.source->bound_address};
    if (!join->first && !join->name)
        join_set_name(
            tracker, join,
            answers_find(&tracker->wire_names, client, act->net.server.ip, act->item.cited.time));
}

static bool stays_on_host(const struct tracker *tracker, struct ip server) {
    return !ip_is_known(server) || ip_is_loopback(server) ||
           rules_is_bridge_address(tracker->policy->rules, server);
}

void network_observe(struct tracker *tracker, struct source *source, const struct event *event,
                     struct process *process) {
    const struct event_net *net = &event->net;
    bool socket = event->kind == EVENT_SOCKET;
    bool local = socket && ip_is_loopback(net->server.ip);
    struct lineage lineage = lineage_of(tracker, process);
    /* A host's forwards may be found only at its next refresh. */
    bool forwarded =
        lineage_known(&lineage) && (source->host->forwarders.newest || source->host->dirty);
    if ((socket ? !ip_is_known(net->server.ip) : !net->name) || (local && !forwarded))
        return;
    if (!socket) {
        bool matters = lookup_matters(tracker, event, process);
        remember_answer(tracker, source->host, event,
                        matters || tracker->policy->config->sandbox_count);
        if (!matters)
            return;
    }
    struct act *act =
        act_new(tracker, source, socket ? ITEM_SOCKET : ITEM_LOOKUP, event, process, "");
    act->net.transport = net->transport;
    act->net.client = net->client;
    item_set_text(tracker, &act->item, &act->net.name, net->name);
    act->net.listed = net->listed;
    act->net.by_middleman = context_is_middleman(source->host, event->time);
    if (socket || !stays_on_host(tracker, net->server.ip))
        act->net.server = net->server;
    if (socket && !local) {
        joins_add_socket(tracker, act);
        source->host->last_socket = MAX(source->host->last_socket, event->time);
        if (process && agent_of(process))
            name_from_wire(tracker, act);
        if (!net->listed && !ip_is_known(net->client.ip) && !event->host.address_count)
            matching_add_socket(tracker, source, net->server, act->item.cited,
                                lineage_is_agent(&lineage));
    }
    network_report(tracker, act);
}
