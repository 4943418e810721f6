#include "sensor/endpoint/processes/joins.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/facts/matching.h"

enum { JOIN_BYTES = sizeof(struct socket_join) + ENTRY_OVERHEAD, MEMORY_SHARE = 8 };
#define SLOT (2 * MATCH_OFFSET)

/* Behind a NAT the wire cannot tell the host, so the group counts only where the port is unknown.
 * Then so does the time, or every connection to a server would visit all of the host's sockets. */
struct join_key {
    struct socket_key socket;
    uint32_t group, slot;
};

static struct join_key key_of(struct socket_key socket, uint64_t group, nanos time) {
    if (socket.client_port)
        return (struct join_key){.socket = socket};
    return (struct join_key){socket, (uint32_t)group, (uint32_t)(time / SLOT)};
}

static struct socket_join *join_get(struct tracker *tracker, struct join_key key) {
    bool added;
    struct socket_join *join = table_get(&tracker->joins, &key, sizeof key, sizeof *join, &added);
    tracker->bytes += added ? JOIN_BYTES : 0;
    join->heard = tracker->queue->now;
    return join;
}

void join_set_name(struct tracker *tracker, struct socket_join *join, const char *name) {
    tracker->bytes += (name ? strlen(name) : 0) - (join->name ? strlen(join->name) : 0);
    free(join->name);
    join->name = must_strdup(name);
}

static void join_remove(struct tracker *tracker, struct socket_join *join) {
    join_set_name(tracker, join, NULL);
    tracker->bytes -= JOIN_BYTES;
    table_remove(&tracker->joins, join);
}

void joins_add_socket(struct tracker *tracker, struct act *socket) {
    struct socket_key key = {socket->net.server.ip, socket->net.server.port,
                             socket->net.client.port};
    nanos time = socket->net.listed ? 0 : socket->item.cited.time;
    struct socket_join *join = socket->net.join =
        join_get(tracker, key_of(key, socket->item.source->group->hash, time));
    socket->net.next_in_join = join->sockets;
    if (join->sockets)
        join->sockets->net.link = &socket->net.next_in_join;
    else
        tracker->joins_with_sockets++;
    socket->net.link = &join->sockets;
    join->sockets = socket;
}

void joins_remove_socket(struct tracker *tracker, struct act *socket) {
    struct socket_join *join = socket->net.join;
    *socket->net.link = socket->net.next_in_join;
    if (socket->net.next_in_join)
        socket->net.next_in_join->net.link = socket->net.link;
    tracker->joins_with_sockets -= !join->sockets;
    if (!join->sockets && !join->first)
        join_remove(tracker, join);
}

void joins_expire(struct tracker *tracker, nanos horizon) {
    TABLE_EACH(struct socket_join, join, &tracker->joins)
        if (!join->sockets && join->heard < horizon)
            join_remove(tracker, join);
}

bool socket_is_wanted(const struct tracker *tracker, const struct act *socket) {
    const struct socket_join *join = socket->net.join;
    nanos time = socket->item.cited.time, skew = tracker->policy->config->limits.max_skew;
    return join && join->first && time >= join->first - skew &&
           (socket->net.listed || time <= join->last + skew);
}

static void ask(struct tracker *tracker, struct join_key key, const struct fact *fact,
                socket_fn *found) {
    struct socket_join *join = join_get(tracker, key);
    struct socket_join before = *join;
    nanos time = fact->net.start ?: fact->cited.time;
    const char *name = fact->net.provider ? NULL : fact->net.name;
    bool renamed = (!join->first || join->name) && !text_equal(join->name, name);
    if (renamed)
        join_set_name(tracker, join, join->first ? NULL : name);
    join->first = MIN(join->first ?: time, time);
    join->last = MAX(join->last, fact->cited.time);
    join->to_provider |= fact->net.provider != NULL;
    bool shared = fact->flags & FACT_SHARED_ADDRESS;
    if (shared)
        join->shared_address = fact->net.client.ip;
    /* Without a port, the first connection to ask has already visited them all. */
    if (!key.socket.client_port && before.first && join->first >= before.first - SLOT &&
        join->to_provider == before.to_provider && !renamed)
        return;
    for (struct act *socket = join->sockets; socket; socket = socket->net.next_in_join) {
        socket->item.basis = shared || renamed ? 0 : socket->item.basis;
        found(tracker, socket);
    }
}

/* Those with sockets are bounded with them. */
static void trim(struct tracker *tracker) {
    size_t cap = tracker->max_bytes / MEMORY_SHARE / JOIN_BYTES;
    while (tracker->joins.count - tracker->joins_with_sockets > cap) {
        struct socket_join *oldest = table_oldest(&tracker->joins);
        if (oldest->sockets)
            table_touch(&tracker->joins, oldest);
        else
            join_remove(tracker, oldest);
    }
}

void joins_ask(struct tracker *tracker, const char *partition, const struct fact *fact,
               socket_fn *found) {
    trim(tracker);
    uint64_t group = hash_text(0, partition);
    nanos time = fact->net.start ?: fact->cited.time;
    struct socket_key socket = socket_key_of(&fact->net);
    if (socket.client_port)
        ask(tracker, key_of(socket, group, 0), fact, found);
    socket.client_port = 0;
    const nanos times[] = {0 /* for listings */, time - MATCH_OFFSET, time + MATCH_OFFSET};
    for (size_t i = 0; i < COUNT(times); i++)
        ask(tracker, key_of(socket, group, times[i]), fact, found);
}

static void give_name(struct tracker *tracker, struct join_key key, const struct fact_net *net,
                      socket_fn *found) {
    struct socket_join *join = table_find(&tracker->joins, &key, sizeof key);
    if (!join || join->first || join->name)
        return;
    join_set_name(tracker, join, net->name);
    for (struct act *socket = join->sockets; socket; socket = socket->net.next_in_join) {
        socket->item.basis = 0;
        found(tracker, socket);
    }
}

void joins_name(struct tracker *tracker, uint64_t group, const struct fact_net *net,
                socket_fn *found) {
    struct socket_key socket = socket_key_of(net);
    give_name(tracker, key_of(socket, group, 0), net, found);
    socket.client_port = 0;
    give_name(tracker, key_of(socket, group, net->start - MATCH_OFFSET), net, found);
    give_name(tracker, key_of(socket, group, net->start + MATCH_OFFSET), net, found);
}
