#include "sensor/engine/correlate/links.h"

#include "parsers/base/text.h"
#include "sensor/base/table.h"
#include "sensor/engine/correlate/operations.h"

/* Without the client's port, only nearness in time tells one connection from another. */
#define PORTLESS_SLACK (5 * SECOND)
/* How long the wire may take to name a connection that a socket record has shown. */
#define NAMING_WAIT (15 * SECOND)

struct linked_list {
    struct linked_fact **items;
    size_t count;
};

static bool names_a_process(const struct fact *fact) {
    return fact->process.pid || fact->process.name || fact->root.agent;
}

static bool same_process(const struct fact *a, const struct fact *b) {
    return a->process.pid == b->process.pid && text_equal(a->root.agent, b->root.agent) &&
           (a->process.pid || text_equal(a->process.name, b->process.name));
}

static struct linked_list *list_at(struct table *index, struct socket_key key) {
    return table_get(index, &key, sizeof key, sizeof(struct linked_list), NULL);
}

/* Two sensors or tools may report one connection, and each listing repeats a socket. */
static bool repeats(const struct fact *earlier, const struct fact *later) {
    if (later->kind == FACT_SOCKET)
        return same_process(earlier, later) &&
               ((later->flags & FACT_LISTED) ||
                (later->net.client.port &&
                 time_apart(earlier->cited.time, later->cited.time) <= CLOCK_SLACK));
    bool same_size = earlier->net.bytes_out == later->net.bytes_out &&
                     earlier->net.bytes_in == later->net.bytes_in;
    return text_equal(earlier->net.name, later->net.name) &&
           (later->net.client.port || same_size) &&
           time_apart(fact_start(earlier), fact_start(later)) <= CLOCK_SLACK &&
           ip_equal(earlier->net.client.ip, later->net.client.ip);
}

static void index_kind(struct host_model *host, enum fact_kind kind, struct table *index,
                       struct arena *arena) {
    for (size_t i = 0; i < host->fact_count; i++) {
        struct linked_fact *linked = &host->facts[i];
        if (linked->fact->kind != kind)
            continue;
        struct linked_list *list = list_at(index, socket_key_of(&linked->fact->net));
        struct linked_fact *last = list->count ? list->items[list->count - 1] : NULL;
        if (last && repeats(last->fact, linked->fact))
            linked->merged_into = last->merged_into ?: last;
        if (kind == FACT_SOCKET || !linked->merged_into)
            ARENA_PUSH(arena, list->items, list->count, linked);
    }
}

/* The place of the first at or after `time`, in a list that is in time order. */
static size_t first_from(const struct linked_list *list, nanos time) {
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (list->items[middle]->moment < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Sockets without a client port all share one key for each server, so a list can be long. */
static struct linked_fact *nearest_socket(struct table *sockets, struct socket_key key, nanos start,
                                          nanos slack, nanos listing_reach) {
    const struct linked_list *list = table_find(sockets, &key, sizeof key);
    if (!list)
        return NULL;
    size_t after = first_from(list, start);
    struct linked_fact *best = NULL;
    if (after && start - list->items[after - 1]->moment <= slack)
        best = list->items[first_from(list, list->items[after - 1]->moment)];
    nanos reach = best ? start - best->moment - 1 : MAX(slack, listing_reach);
    for (size_t i = after; i < list->count && list->items[i]->moment - start <= reach; i++) {
        struct linked_fact *socket = list->items[i];
        if (socket->moment - start <= (socket->flags & FACT_LISTED ? listing_reach : slack))
            return socket;
    }
    return best;
}

static void find_owner(struct linked_fact *linked, struct table *sockets, nanos skew) {
    struct socket_key key = socket_key_of(&linked->fact->net);
    nanos start = fact_start(linked->fact);
    struct linked_fact *socket = nearest_socket(sockets, key, start, skew, DAY);
    key.client_port = 0;
    socket = socket ?: nearest_socket(sockets, key, start, PORTLESS_SLACK, skew);
    if (!socket)
        return;
    linked->owner = socket->owner;
    linked->sandbox = linked->sandbox ?: socket->sandbox;
    if (linked->owner)
        linked->flags &= ~(uint32_t)(FACT_SHARED_ADDRESS | FACT_CONTESTED);
    if (socket->merged_into && socket->merged_into->fact->kind == FACT_SOCKET)
        socket = socket->merged_into;
    if (linked->fact->kind == FACT_CONNECTION && !socket->merged_into)
        socket->merged_into = linked;
}

static void link_sockets(struct host_model *host, const struct evaluation *evaluation) {
    struct table sockets = {.arena = evaluation->arena}, connections = {.arena = evaluation->arena};
    index_kind(host, FACT_SOCKET, &sockets, evaluation->arena);
    index_kind(host, FACT_CONNECTION, &connections, evaluation->arena);
    for (size_t i = 0; i < host->fact_count && sockets.count; i++) {
        struct linked_fact *linked = &host->facts[i];
        if (fact_has(linked->fact, TRAIT_ON_CONNECTION) && !linked->merged_into &&
            !(linked->flags & FACT_FROM_SERVER))
            find_owner(linked, &sockets, evaluation->policy->config->limits.max_skew);
    }
}

static bool follows_lookup(const struct linked_fact *lookup, const struct linked_fact *linked) {
    enum fact_kind kind = linked->fact->kind;
    if (linked->merged_into || (kind != FACT_CONNECTION && kind != FACT_SOCKET) ||
        !text_equal(lookup->fact->net.name, linked->fact->net.name))
        return false;
    /* A browser looks names up in one process and connects in another. */
    return !lookup->owner || !linked->owner || same_process(lookup->fact, linked->owner->fact) ||
           (text_equal(lookup->fact->root.agent, linked->owner->fact->root.agent) &&
            lookup->fact->root.pid == linked->owner->fact->root.pid);
}

static bool repeats_lookup(const struct linked_fact *lookup, const struct linked_fact *other) {
    return other != lookup && other->fact->kind == FACT_LOOKUP && !other->merged_into &&
           text_equal(lookup->fact->net.name, other->fact->net.name) &&
           time_apart(lookup->moment, other->moment) <= CLOCK_SLACK &&
           (lookup->owner
                ? other < lookup && other->owner && same_process(lookup->fact, other->fact)
                : other->owner || other < lookup);
}

static struct linked_fact *
find_near(struct host_model *host, struct linked_fact *lookup, nanos reach,
          bool (*fits)(const struct linked_fact *lookup, const struct linked_fact *other)) {
    EACH_NEAR(each, host, lookup, CLOCK_SLACK, reach)
        if (fits(lookup, each))
            return each;
    return NULL;
}

static void wait_for_more(struct host_model *host, const struct evaluation *evaluation,
                          struct linked_fact *linked, nanos wait) {
    nanos until = MIN(linked->moment, linked->fact->received) + wait;
    linked->pending = evaluation->live && !evaluation->last && evaluation->now < until;
    if (linked->pending)
        host->next_change = MIN(host->next_change, until);
}

static void link_lookup(struct host_model *host, const struct evaluation *evaluation,
                        struct linked_fact *lookup) {
    const struct fact *fact = lookup->fact;
    /* A lookup at a resolver that a sandbox may not use is egress in itself. */
    const struct sandbox *sandbox =
        lookup->sandbox ? config_sandbox_named(evaluation->policy->config, lookup->sandbox) : NULL;
    if (sandbox && boundary_judge(evaluation->policy, sandbox, fact) == BOUNDARY_OUTSIDE)
        return;
    struct linked_fact *connection = find_near(host, lookup, LOOKUP_WAIT, follows_lookup);
    if (connection && !connection->owner && !(connection->flags & FACT_SHARED_ADDRESS))
        connection->owner = lookup->owner;
    lookup->merged_into = connection ?: find_near(host, lookup, CLOCK_SLACK, repeats_lookup);
    if (!lookup->merged_into && !fact->root.agent && fact->net.provider)
        wait_for_more(host, evaluation, lookup, LOOKUP_WAIT);
}

/* A client's command says what it destroys, and its connection says where. */
static void link_command(struct host_model *host, struct linked_fact *command) {
    EACH_NEAR(each, host, command, CLOCK_SLACK, COMMAND_REACH) {
        if (!each->fact->asset || !each->owner || each->merged_into || !linked_is_traffic(each) ||
            (each->flags & FACT_FROM_SERVER) || !same_process(command->fact, each->owner->fact))
            continue;
        if (each->fact->kind == FACT_STATEMENT)
            each->flags |= FACT_ECHO;
        else if (!command->fact->asset && each->fact->kind != FACT_LOOKUP)
            each->command = command;
    }
}

void links_make(struct host_model *host, const struct evaluation *evaluation) {
    for (size_t i = 0; i < host->fact_count; i++) {
        struct linked_fact *linked = &host->facts[i];
        const struct fact *fact = linked->fact;
        /* A bare name such as "node" could be the agent's own process. */
        bool telling = fact->process.pid || fact->root.agent || (fact->flags & FACT_EXPLAINED);
        if (names_a_process(fact) && (telling || !linked_is_traffic(linked)))
            linked->owner = linked;
    }
    link_sockets(host, evaluation);
    for (size_t i = 0; i < host->fact_count; i++) {
        struct linked_fact *linked = &host->facts[i];
        const struct fact *fact = linked->fact;
        if (fact->kind == FACT_LOOKUP)
            link_lookup(host, evaluation, linked);
        if (fact->kind == FACT_ACTION && fact->action.signal == SIGNAL_DESTRUCTIVE &&
            fact->process.pid)
            link_command(host, linked);
        if (fact->kind == FACT_SOCKET && fact->sandbox && !linked->merged_into &&
            host_covers(host, COVERS_WIRE, NULL, linked->moment, linked->moment))
            wait_for_more(host, evaluation, linked, NAMING_WAIT);
    }
    operations_join(host);
}
