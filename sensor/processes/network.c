/* Lookups and sockets from feeds. Most sockets mean nothing until the wire names their connection,
 * so they wait here, and the wire's connections ask for them. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/processes/state.h"

enum { BYTES_PER_ENTRY = 1024 };

struct answer_key {
    uint64_t host;
    struct ip address;
};

struct answer {
    nanos time;
    char *name;
};

/* Behind a NAT the wire cannot tell the host, so the group counts only where the port is unknown.
 */
struct meeting_key {
    struct socket_key socket;
    uint32_t group;
};

struct meeting {
    struct act *sockets;
    nanos first, last; /* of the connections that asked; 0 if none has */
    nanos heard;
    struct ip shared_address;
    bool to_provider;
};

static struct meeting *meeting_get(struct tracker *tracker, struct socket_key socket,
                                   uint64_t group) {
    struct meeting_key key = {socket, socket.client_port ? 0 : (uint32_t)group};
    struct meeting *meeting =
        table_get(&tracker->meetings, &key, sizeof key, sizeof *meeting, NULL);
    meeting->heard = tracker->queue->now;
    return meeting;
}

void network_release(struct tracker *tracker, struct act *act) {
    free(act->net.name);
    struct meeting *meeting = act->net.meeting;
    if (!meeting)
        return;
    *act->net.link = act->net.next_at_meeting;
    if (act->net.next_at_meeting)
        act->net.next_at_meeting->net.link = act->net.link;
    if (!meeting->sockets && !meeting->first)
        table_remove(&tracker->meetings, meeting);
}

static void answer_remove(struct tracker *tracker, struct answer *answer) {
    free(answer->name);
    table_remove(&tracker->answers, answer);
}

void network_expire(struct tracker *tracker, nanos horizon) {
    TABLE_EACH(struct answer, answer, &tracker->answers)
        if (answer->time < horizon)
            answer_remove(tracker, answer);
    TABLE_EACH(struct meeting, meeting, &tracker->meetings)
        if (!meeting->sockets && meeting->heard < horizon)
            table_remove(&tracker->meetings, meeting);
}

/* An answer that does not matter is kept only to displace one that did. */
static void remember_answers(struct tracker *tracker, struct host *host, const struct event *event,
                             bool matters) {
    for (size_t i = 0; i < event->net.answer_count; i++) {
        struct answer_key key = {host->serial, event->net.answers[i]};
        struct answer *answer = table_find(&tracker->answers, &key, sizeof key);
        if (answer ? answer->time > event->time : !matters)
            continue;
        answer = table_get(&tracker->answers, &key, sizeof key, sizeof *answer, NULL);
        free(answer->name);
        *answer = (struct answer){event->time, must_strdup(event->net.name)};
        table_touch(&tracker->answers, answer);
        if (matters && host->last_socket >= event->time - CLOCK_SLACK)
            host_unsettle(tracker, host);
    }
    while (tracker->answers.count > tracker->max_bytes / BYTES_PER_ENTRY)
        answer_remove(tracker, table_oldest(&tracker->answers));
}

static void name_socket(const struct tracker *tracker, struct act *act) {
    if (act->net.name || !tracker->answers.count)
        return;
    struct answer_key key = {act->item.source->host->serial, act->net.server.ip};
    const struct answer *answer = table_find(&tracker->answers, &key, sizeof key);
    nanos age = answer ? act->item.cited.time - answer->time : TIME_NEVER;
    if (!answer || age < -CLOCK_SLACK || age > ANSWER_LIFE)
        return;
    act->net.name = must_strdup(answer->name);
    act->net.named_by_dns = true;
}

static bool is_wanted(const struct tracker *tracker, const struct act *act) {
    const struct meeting *meeting = act->net.meeting;
    nanos time = act->item.cited.time, skew = tracker->policy->config->limits.max_skew;
    return meeting && meeting->first && time >= meeting->first - skew &&
           (act->net.listed || time <= meeting->last + skew);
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

static void nominate(struct tracker *tracker, struct process *process) {
    if (!process || !process->is.pid || process->candidate || process->match.role != PROCESS_PLAIN)
        return;
    process->candidate = true;
    process_changed(tracker, process);
}

/* Ties one connection from a shared address to this host. */
static void bind_connection(struct tracker *tracker, const struct act *act, struct fact fact) {
    struct ip shared = act->net.meeting->shared_address;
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
    address_partition(tracker->policy->config->site, shared, partition);
    fact_queue_put(tracker->queue, partition, &binding, FOR_PARTITION);
}

static struct fact describe(const struct tracker *tracker, const struct act *act) {
    struct fact fact = {.kind = act->item.kind == ITEM_SOCKET ? FACT_SOCKET : FACT_LOOKUP,
                        .flags = FACT_FROM_FEED | (act->net.listed ? FACT_LISTED : 0) |
                                 (act->net.named_by_dns ? FACT_NAMED_BY_DNS : 0),
                        .net = {.transport = act->net.transport,
                                .client = act->net.client,
                                .server = act->net.server,
                                .protocol = act->item.kind == ITEM_LOOKUP ? PROTOCOL_DNS : 0,
                                .name = act->net.name}};
    destination_classify(tracker->policy, &fact);
    return fact;
}

static void say(struct tracker *tracker, struct act *act, const struct fact *described,
                const struct lineage *lineage, const struct sandbox *sandbox) {
    struct process *owner = act->process;
    enum process_role role = owner && !lineage_known(lineage) ? owner->match.role : PROCESS_PLAIN;
    if (role == PROCESS_FORWARDER)
        owner = NULL;
    struct fact fact = speech_fact(tracker, &act->item, described->kind, owner, lineage);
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
    speech_say(tracker, &act->item, &fact, asks ? FOR_EVERY_PROCESS : FOR_PARTITION);
    if (owner && is_wanted(tracker, act))
        bind_connection(tracker, act, fact);
}

void network_report(struct tracker *tracker, struct act *act) {
    struct item *item = &act->item;
    if (item->kind == ITEM_SOCKET)
        name_socket(tracker, act);
    bool wanted = is_wanted(tracker, act);
    const struct sandbox *sandbox = sandbox_of(tracker, act->process);
    struct lineage lineage = traffic_lineage(tracker, act);
    if (!wanted && !sandbox && !act->net.name && !lineage_known(&lineage) && !item->said_count)
        return;
    uint64_t state = (uint64_t)wanted + 2 * (uint64_t)act->net.named_by_dns;
    if (item->basis == (hash_number(lineage.basis, state) | 1))
        return;
    struct fact described = describe(tracker, act);
    bool middleman = item->source->host->middleman && !lineage_is_agent(&lineage);
    bool to_provider = described.net.provider || (wanted && act->net.meeting->to_provider);
    if (to_provider && !lineage_known(&lineage) && !middleman) {
        nominate(tracker, act->process);
        lineage = traffic_lineage(tracker, act);
    }
    if (!speech_begin(tracker, item, hash_number(lineage.basis, state)))
        return;
    tracker->stats.from_middlemen += middleman && to_provider;
    bool guarded = described.asset || (described.flags & FACT_METADATA);
    if (!middleman && (wanted || to_provider || sandbox || (guarded && lineage_known(&lineage))))
        say(tracker, act, &described, &lineage, sandbox);
    speech_end(tracker, item);
}

static void want(struct tracker *tracker, struct meeting *meeting, const struct fact *fact) {
    nanos time = fact->net.start ?: fact->cited.time;
    meeting->first = meeting->first ? MIN(meeting->first, time) : time;
    meeting->last = MAX(meeting->last, fact->cited.time);
    meeting->to_provider |= fact->net.provider != NULL;
    bool shared = fact->flags & FACT_SHARED_ADDRESS;
    if (shared)
        meeting->shared_address = fact->net.client.ip;
    for (struct act *act = meeting->sockets; act; act = act->net.next_at_meeting) {
        act->item.basis = shared ? 0 : act->item.basis;
        network_report(tracker, act);
    }
}

void network_want(struct tracker *tracker, const char *partition, const struct fact *fact) {
    uint64_t group = hash_text(0, partition);
    size_t cap = tracker->max_bytes / BYTES_PER_ENTRY + tracker->bytes / sizeof(struct act);
    for (struct meeting *oldest;
         tracker->meetings.count > cap && (oldest = table_oldest(&tracker->meetings));) {
        if (oldest->sockets)
            table_touch(&tracker->meetings, oldest);
        else
            table_remove(&tracker->meetings, oldest);
    }
    struct socket_key key = socket_key_of(&fact->net);
    if (key.client_port)
        want(tracker, meeting_get(tracker, key, group), fact);
    key.client_port = 0;
    want(tracker, meeting_get(tracker, key, group), fact);
}

static bool lookup_matters(const struct tracker *tracker, const struct event *event,
                           const struct process *process) {
    struct fact fact = {.kind = FACT_LOOKUP, .net.name = event->net.name};
    return destination_classify(tracker->policy, &fact) || sandbox_of(tracker, process);
}

static bool stays_on_host(const struct tracker *tracker, struct ip server) {
    return !ip_is_known(server) || ip_is_loopback(server) ||
           rules_is_bridge_address(tracker->policy->rules, server);
}

void network_observe(struct tracker *tracker, struct source *source, const struct event *event,
                     struct process *process) {
    const struct event_net *net = &event->net;
    bool socket = event->kind == EVENT_SOCKET;
    if (socket ? !ip_is_known(net->server.ip) : !net->name)
        return;
    if (!socket) {
        bool matters = lookup_matters(tracker, event, process);
        remember_answers(tracker, source->host, event,
                         matters || tracker->policy->config->sandbox_count);
        if (!matters)
            return;
    }
    struct act *act = item_new(tracker, source, socket ? ITEM_SOCKET : ITEM_LOOKUP, sizeof *act,
                               tracker_cite(tracker, event));
    process_hold(&act->process, process);
    act->start_known = event->process.start != 0;
    act->net.transport = net->transport;
    act->net.client = net->client;
    act->net.name = must_strdup(net->name);
    act->net.listed = net->listed;
    if (socket || !stays_on_host(tracker, net->server.ip))
        act->net.server = net->server;
    if (socket) {
        struct socket_key key = {net->server.ip, net->server.port, net->client.port};
        struct meeting *meeting = act->net.meeting = meeting_get(tracker, key, source->group->hash);
        act->net.next_at_meeting = meeting->sockets;
        if (meeting->sockets)
            meeting->sockets->net.link = &act->net.next_at_meeting;
        act->net.link = &meeting->sockets;
        meeting->sockets = act;
        source->host->last_socket = MAX(source->host->last_socket, event->time);
    }
    network_report(tracker, act);
}
