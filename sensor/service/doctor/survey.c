#include "sensor/service/doctor/survey.h"

#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/facts/fact.h"
#include "sensor/facts/identity.h"

enum { MAX_NAME = 64, MAX_HOSTS = 1 << 16, MAX_CONNECTIONS = 1 << 18 };

/* Two clients may use the same port to one server by chance, but hardly at the same time. */
#define SAME_CONNECTION_WITHIN (2 * SECOND)

/* Unlike the key in clocks.c, it leaves out the client's address, which a NAT changes. */
struct connection_key {
    struct ip server;
    uint16_t server_port, client_port;
};

struct connection {
    struct ip client;
    nanos start;
    bool repeated; /* so a socket record could mean either */
};

static void distinct_add(struct distinct *set, const void *bytes, size_t size) {
    uint32_t hash = (uint32_t)hash_bytes(0, bytes, size);
    for (unsigned i = 0; i < set->count; i++)
        if (set->hashes[i] == hash)
            return;
    if (set->count < COUNT(set->hashes))
        set->hashes[set->count++] = hash;
}

static void *entry_of(struct survey *survey, struct table *table, size_t most, struct cursor key,
                      size_t size) {
    if (table->count < most)
        return table_get(table, key.at, key.left, size, NULL);
    void *entry = table_find(table, key.at, key.left);
    survey->full |= !entry;
    return entry;
}

static struct surveyed_address *address_of(struct survey *survey, struct ip ip) {
    if (!ip_is_known(ip) || ip_is_multicast(ip) || ip_is_link_local(ip) || ip_is_loopback(ip))
        return NULL;
    struct surveyed_address *address =
        entry_of(survey, &survey->addresses, MAX_HOSTS, cursor_of(&ip, sizeof ip), sizeof *address);
    if (address)
        address->ip = ip;
    return address;
}

/* Gives false for a connection that was already noted. */
static bool note_connection(struct survey *survey, const struct observation *seen) {
    struct connection_key key = {seen->server.ip, seen->server.port, seen->client.port};
    struct connection *connection = entry_of(survey, &survey->connections, MAX_CONNECTIONS,
                                             cursor_of(&key, sizeof key), sizeof *connection);
    if (!connection)
        return true;
    if (connection->start == seen->flow_start && ip_equal(connection->client, seen->client.ip))
        return false;
    *connection = (struct connection){seen->client.ip, seen->flow_start, connection->start != 0};
    return true;
}

void survey_observe(void *context, const struct observation *seen) {
    struct survey *survey = context;
    struct surveyed_address *client = address_of(survey, seen->client.ip), *server;
    if (!client)
        return;
    clocks_observe(&survey->clocks, seen);
    client->is_client |= seen->kind == OBSERVED_PRESENCE;
    if (seen->kind == OBSERVED_LEASE && seen->name && !client->leased_to)
        client->leased_to = arena_strdup(&survey->arena, seen->name);
    if (seen->kind == OBSERVED_LOOKUP && (server = address_of(survey, seen->server.ip))) {
        survey->lookups++;
        client->lookups++;
        distinct_add(&client->dns_servers, &server->ip, sizeof server->ip);
        distinct_add(&server->dns_clients, &client->ip, sizeof client->ip);
    }
    if (seen->kind != OBSERVED_CONNECTION)
        return;
    client->connections += note_connection(survey, seen);
    if (seen->ja4)
        distinct_add(&client->fingerprints, seen->ja4, strlen(seen->ja4));
    if ((seen->flags & FLOW_TUNNELLED) && (server = address_of(survey, seen->server.ip)))
        distinct_add(&server->proxy_clients, &client->ip, sizeof client->ip);
}

static struct cursor short_name(const char *name, char out[MAX_NAME]) {
    size_t length = MIN(short_name_length(name), MAX_NAME);
    for (size_t i = 0; i < length; i++)
        out[i] = ascii_lower(name[i]);
    return cursor_of(out, length);
}

struct surveyed_host *survey_host(const struct survey *survey, const char *name) {
    char text[MAX_NAME];
    struct cursor key = short_name(name ? name : "", text);
    return name ? table_find(&survey->hosts, key.at, key.left) : NULL;
}

static void bind_address(struct survey *survey, struct surveyed_host *host, struct ip ip) {
    if (!ip_is_known(ip) || ip_is_loopback(ip) || ip_is_link_local(ip) ||
        rules_is_bridge_address(survey->rules, ip))
        return;
    host->has_address = true;
    struct surveyed_address *address = table_find(&survey->addresses, &ip, sizeof ip);
    if (address) {
        address->in_feed = true;
        host->on_wire |= address->is_client;
    }
}

static bool has_address(const struct event *event, struct ip ip) {
    for (size_t i = 0; i < event->host.address_count; i++)
        if (ip_equal(event->host.addresses[i], ip))
            return true;
    return ip_equal(event->net.client.ip, ip);
}

static void join_socket(struct survey *survey, struct surveyed_host *host,
                        const struct event *event) {
    const struct event_net *net = &event->net;
    struct connection_key key = {net->server.ip, net->server.port, net->client.port};
    const struct connection *connection = table_find(&survey->connections, &key, sizeof key);
    if (!connection || connection->repeated || net->listed)
        return;
    struct surveyed_address *seen_from = address_of(survey, connection->client);
    if (seen_from && !has_address(event, connection->client) &&
        time_apart(event->time, connection->start) <= SAME_CONNECTION_WITHIN) {
        distinct_add(&seen_from->hosts_behind, host->name, strlen(host->name));
        host->on_wire = true;
    }
}

void survey_event(void *context, const struct event *event) {
    struct survey *survey = context;
    const char *name = event->host.name ? event->host.name : event->host.id;
    char text[MAX_NAME];
    struct surveyed_host *host =
        name ? entry_of(survey, &survey->hosts, MAX_HOSTS, short_name(name, text), sizeof *host)
             : NULL;
    if (!host)
        return;
    if (!host->name)
        host->name = arena_text(&survey->arena, name, strnlen(name, MAX_NAME));
    for (size_t i = 0; i < event->host.address_count; i++)
        bind_address(survey, host, event->host.addresses[i]);
    if (event->kind == EVENT_SOCKET) {
        bind_address(survey, host, event->net.client.ip);
        join_socket(survey, host, event);
        clocks_event(&survey->clocks, event);
    }
}

void survey_free(struct survey *survey) {
    table_free(&survey->addresses);
    table_free(&survey->hosts);
    table_free(&survey->connections);
    clocks_free(&survey->clocks);
    arena_free(&survey->arena);
}
