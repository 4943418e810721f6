#include "sensor/service/doctor/clocks.h"

#include <stdio.h>
#include <stdlib.h>

#include "sensor/base/hash.h"
#include "sensor/facts/fact.h"
#include "sensor/service/doctor/diagnosis.h"

enum { SAMPLE_SIZE = 1 << 15, NAME_SIZE = 64, ADDRESSES_TRIED = 4 };
#define ZONE_STEP (15 * MINUTE) /* every time zone is a multiple of it */

struct connection_key {
    struct ip client, server;
    uint16_t client_port, server_port;
};

struct connection {
    uint64_t hash;
    nanos on_wire, in_feed;
    bool reused; /* so a record could mean either use */
    char host[NAME_SIZE];
};

static void halve_sample(struct clocks *clocks) {
    clocks->left_out = clocks->left_out << 1 | 1;
    TABLE_EACH(struct connection, connection, &clocks->connections)
        if (connection->hash & clocks->left_out)
            table_remove(&clocks->connections, connection);
}

/* `host` is NULL for the wire. */
static void note(struct clocks *clocks, struct endpoint client, struct endpoint server, nanos time,
                 const char *host) {
    if (!time || !client.port || !ip_is_known(client.ip))
        return;
    struct connection_key key = {client.ip, server.ip, client.port, server.port};
    uint64_t hash = hash_bytes(0, &key, sizeof key);
    if (hash & clocks->left_out)
        return;
    struct connection *connection =
        table_get(&clocks->connections, &key, sizeof key, sizeof *connection, NULL);
    connection->hash = hash;
    nanos *seen = host ? &connection->in_feed : &connection->on_wire;
    connection->reused |= *seen && time_apart(*seen, time) > CLOCK_SLACK;
    *seen = *seen ?: time;
    if (host)
        snprintf(connection->host, sizeof connection->host, "%s", host);
    if (clocks->connections.count > SAMPLE_SIZE)
        halve_sample(clocks);
}

void clocks_observe(struct clocks *clocks, const struct observation *observation) {
    if (observation->kind == OBSERVED_CONNECTION || observation->kind == OBSERVED_NAME)
        note(clocks, observation->client, observation->server, observation->flow_start, NULL);
}

void clocks_event(struct clocks *clocks, const struct event *event) {
    const struct event_net *net = &event->net;
    const char *host = event->host.name ?: event->host.id;
    if (event->kind == EVENT_NET_CONNECTION)
        note(clocks, net->client, net->server, event->time, NULL);
    if (event->kind != EVENT_SOCKET || net->listed || !host)
        return;
    note(clocks, net->client, net->server, event->time, host);
    /* The wire shows a container's connection under its host's address. */
    for (size_t i = 0; i < MIN(event->host.address_count, ADDRESSES_TRIED); i++)
        if (!ip_equal(event->host.addresses[i], net->client.ip))
            note(clocks, (struct endpoint){event->host.addresses[i], net->client.port}, net->server,
                 event->time, host);
}

static int by_host_and_offset(const void *left, const void *right) {
    const struct host_clock *a = left, *b = right;
    return strcmp(a->host, b->host) ?: ORDER(a->ahead, b->ahead);
}

/* From one host's connections, in order of their offsets. */
static struct host_clock summarise(const struct host_clock *each, size_t count) {
    struct host_clock clock = {each->host, each[count / 2].ahead, count, false};
    size_t agreeing = 0;
    for (size_t i = 0; i < count; i++)
        agreeing += time_apart(each[i].ahead, clock.ahead) <= CLOCK_SLACK;
    bool whole_zones = (time_apart(clock.ahead, 0) + CLOCK_SLACK) % ZONE_STEP <= 2 * CLOCK_SLACK;
    clock.sure = 2 * agreeing > count && (agreeing > 1 || whole_zones);
    return clock;
}

struct host_clocks clocks_compare(const struct clocks *clocks, struct arena *arena) {
    struct host_clocks pairs = {0}, hosts = {0};
    TABLE_EACH(struct connection, connection, &clocks->connections)
        if (connection->on_wire && connection->in_feed && !connection->reused)
            ARENA_PUSH(arena, pairs.items, pairs.count,
                       (struct host_clock){.host = connection->host,
                                           .ahead = connection->in_feed - connection->on_wire});
    if (pairs.count)
        qsort(pairs.items, pairs.count, sizeof *pairs.items, by_host_and_offset);
    for (size_t first = 0, end = 0; first < pairs.count; first = end) {
        while (end < pairs.count && strcmp(pairs.items[end].host, pairs.items[first].host) == 0)
            end++;
        ARENA_PUSH(arena, hosts.items, hosts.count, summarise(pairs.items + first, end - first));
    }
    return hosts;
}

const char *clock_sentence(const struct host_clock *clock, struct arena *arena) {
    return arena_printf(
        arena, "The clock of %s is %s %s the wire's, going by %zu connection%s that both saw.",
        clock->host, duration_words(clock->ahead, arena), clock->ahead > 0 ? "ahead of" : "behind",
        clock->connections, clock->connections == 1 ? "" : "s");
}

nanos period_ahead(nanos first, nanos last, const struct flow_stats *wire) {
    return first > wire->last ? first - wire->last : MIN(last - wire->first, 0);
}

void clocks_free(struct clocks *clocks) {
    table_free(&clocks->connections);
}
