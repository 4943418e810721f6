#include "sensor/network/traffic/connections.h"

#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/network/traffic/kept.h"
#include "sensor/network/traffic/names.h"

#define SELF_HOSTED "self-hosted"
/* Only a connection that outlasts this keeps its session from going idle. */
#define LONG_LIVED (10 * MINUTE)
enum { FINISHED_SHARE = 8 };

struct flow_key {
    struct ip client;
    struct socket_key socket;
    uint32_t transport;
    nanos start;
};

struct socket_entry {
    nanos heard; /* first, for reporter_trim() */
    nanos asked; /* by a socket record; 0 if none has */
    struct flow_key flow;
};

static struct flow_key flow_key_of(const struct observation *observation) {
    return (struct flow_key){
        observation->client.ip,
        {observation->server.ip, observation->server.port, observation->client.port},
        observation->transport,
        observation->flow_start};
}

/* Spelled out, since stored ids must not depend on the machine's byte order. */
static uint64_t flow_id(const struct flow_key *key) {
    uint64_t id = hash_bytes(key->transport, &key->client, sizeof key->client);
    id = hash_bytes(id, &key->socket.server, sizeof key->socket.server);
    id = hash_number(id, (uint64_t)key->socket.server_port << 16 | key->socket.client_port);
    return hash_number(id, (uint64_t)key->start / 1000);
}

void connections_expire(struct connections *connections, nanos horizon) {
    struct reporter uncounted = {.table_cap = connections->reporter->table_cap / FINISHED_SHARE};
    kept_trim(&uncounted, &connections->finished, horizon);
    kept_trim(connections->reporter, &connections->by_flow, horizon);
    reporter_trim(connections->reporter, &connections->by_socket, horizon, NULL);
}

void connections_free(struct connections *connections) {
    connections_expire(connections, INT64_MAX);
    table_free(&connections->by_flow);
    table_free(&connections->finished);
    table_free(&connections->by_socket);
}

bool connections_find(const struct connections *connections, const struct observation *observation,
                      struct fact *out) {
    struct flow_key key = flow_key_of(observation);
    return kept_recall(table_find(&connections->by_flow, &key, sizeof key), out);
}

static bool keeps_every_connection(const struct config *config) {
    for (size_t i = 0; i < config->sandbox_count; i++)
        if (config->sandboxes[i].containers.count || config->sandboxes[i].namespaces.count)
            return true;
    return false;
}

/* Notes the connection for socket records that come later. True if one has already asked. */
static bool index_by_socket(struct connections *connections, const struct flow_key *key,
                            nanos time) {
    struct socket_entry *entry =
        table_get(&connections->by_socket, &key->socket, sizeof key->socket, sizeof *entry, NULL);
    entry->flow = *key;
    entry->heard = time;
    table_touch(&connections->by_socket, entry);
    return entry->asked &&
           time_apart(entry->asked, time) <= connections->reporter->policy->config->limits.max_skew;
}

void connections_ask(struct connections *connections, const struct fact *socket) {
    struct socket_key key = socket_key_of(&socket->net);
    struct socket_entry *entry =
        table_get(&connections->by_socket, &key, sizeof key, sizeof *entry, NULL);
    entry->asked = socket->cited.time;
    entry->heard = MAX(entry->heard, connections->reporter->queue->now);
    struct kept_fact *kept = table_find(&connections->by_flow, &entry->flow, sizeof entry->flow);
    struct fact fact;
    if (kept_recall(kept, &fact) && !kept->reported) {
        kept->reported = true;
        reporter_put(connections->reporter, &fact);
    }
    connections_expire(connections, 0);
}

/* Traffic that stays inside a sandbox only shows that its member is there. */
static bool leaves_sandbox(struct reporter *reporter, struct fact *fact) {
    const struct sandbox *sandbox = config_sandbox_named(reporter->policy->config, fact->sandbox);
    if (boundary_judge(reporter->policy, sandbox, fact) != BOUNDARY_INSIDE)
        return true;
    struct fact sample = *fact;
    if (!ip_is_multicast(fact->net.server.ip))
        reporter_put_earliest(reporter, &sample, NULL, HOUR);
    return false;
}

static void report_hidden_names(struct reporter *reporter, const struct fact *connection) {
    struct fact fact = {.kind = FACT_COVERAGE,
                        .coverage.of = COVERS_HIDDEN_NAMES,
                        .cited = connection->cited,
                        .net.client.ip = connection->net.client.ip};
    reporter_put_earliest(reporter, &fact, "hidden", COVERAGE_PERIOD);
}

/* Decides how a further name on a connection relates to the last. False if it adds nothing. */
static bool follow_earlier_name(struct reporter *reporter, const struct kept_fact *kept,
                                struct fact *fact, bool matters) {
    struct fact earlier;
    if (!kept_recall(kept, &earlier))
        return true;
    if (!earlier.net.name || (earlier.flags & FACT_NAMED_BY_DNS)) { /* a visible name wins */
        if (kept->reported && !matters)
            reporter_withdraw(reporter, &earlier);
        return true;
    }
    if (text_equal(earlier.net.name, fact->net.name)) { /* a tunnel's hello, or another request */
        fact->id = earlier.id;
        if (earlier.net.provider || !fact->net.provider)
            fact->cited = (struct citation){earlier.cited.time,
                                            arena_strdup(&reporter->scratch, earlier.cited.source),
                                            earlier.cited.record};
        return fact->net.provider || !earlier.net.provider;
    }
    fact->id = hash_text(fact->id, fact->net.name);
    return fact->net.name && matters;
}

/* A hello with no name, in a tunnel whose target named the connection, adds only its JA4. */
static bool add_tunnelled_hello(struct connections *connections,
                                const struct observation *observation) {
    if (!observation->ja4 || !(observation->flags & FLOW_TUNNELLED) ||
        (observation->name && !(observation->flags & FLOW_NAME_HIDDEN)))
        return false;
    struct flow_key key = flow_key_of(observation);
    struct kept_fact *kept = table_find(&connections->by_flow, &key, sizeof key);
    struct fact fact;
    if (!kept_recall(kept, &fact) || !fact.net.name)
        return false;
    fact.net.ja4 = observation->ja4;
    if (kept->reported)
        reporter_put(connections->reporter, &fact);
    kept_store(&connections->by_flow, kept, &fact, observation->seen_at);
    return true;
}

void connections_observe(struct connections *connections, const struct observation *observation) {
    const struct config *config = connections->reporter->policy->config;
    if (add_tunnelled_hello(connections, observation))
        return;
    /* Nearly all unnamed connections end here, so this comes before anything costly. */
    if (!observation->name && !config->sandbox_count && !config->asset_count &&
        !(observation->flags & FLOW_INFERENCE) && !observation->client_name &&
        !answers_find(connections->answers,
                      (struct answer_client){.address = observation->client.ip},
                      observation->server.ip, observation->time) &&
        !rules_destination(connections->reporter->policy->rules, NULL, observation->server))
        return;
    struct flow_key key = flow_key_of(observation);
    struct fact fact = reporter_fact(connections->reporter, FACT_CONNECTION, observation);
    fact.id = flow_id(&key);
    if (observation->tool && !observation->client.port &&
        (fact.net.bytes_out | fact.net.bytes_in)) {
        /* A proxy's requests of one second differ in little else. */
        fact.id = hash_number(hash_number(fact.id, fact.net.bytes_out), fact.net.bytes_in);
        key.start ^= (nanos)(fact.id >> 1);
    }
    if (observation->client_name) /* devices at home often have the same address */
        key.start ^= (nanos)(hash_text(0, observation->client_name) >> 1);
    names_fill_in(connections->answers, &fact);
    bool matters = destination_classify(connections->reporter->policy, &fact);
    if ((observation->flags & FLOW_INFERENCE) && !fact.net.provider) {
        fact.net.provider = SELF_HOSTED;
        matters = true;
    }
    if ((fact.flags & FACT_ENCRYPTED_DNS) || (observation->name && (fact.flags & FACT_NAME_HIDDEN)))
        report_hidden_names(connections->reporter, &fact);
    matters = matters || (fact.sandbox && leaves_sandbox(connections->reporter, &fact));
    bool keep_anyway = keeps_every_connection(config);
    if (keep_anyway && index_by_socket(connections, &key, observation->time))
        matters = true;

    struct table *table =
        observation->tool && !keep_anyway ? &connections->finished : &connections->by_flow;
    struct kept_fact *kept = table_find(table, &key, sizeof key);
    if (!follow_earlier_name(connections->reporter, kept, &fact, matters) ||
        !(kept || matters || keep_anyway))
        return;
    if (matters)
        reporter_put(connections->reporter, &fact);
    kept = table_get(table, &key, sizeof key, sizeof *kept, NULL);
    kept->reported = matters;
    kept_store(table, kept, &fact, observation->seen_at);
    connections_expire(connections, 0);
}

static void update_totals(struct connections *connections, struct kept_fact *kept,
                          const struct observation *observation) {
    struct fact fact;
    if (!kept_recall(kept, &fact))
        return;
    uint32_t flags = fact.flags | (observation->flags & FLOW_ANSWERED ? FACT_ANSWERED : 0) |
                     (observation->flags & FLOW_GAPS ? FACT_PACKET_LOSS : 0);
    bool grew =
        observation->bytes_out > fact.net.bytes_out || observation->bytes_in > fact.net.bytes_in;
    if (!grew && flags == fact.flags)
        return;
    fact.flags = flags;
    fact.net.bytes_out = MAX(fact.net.bytes_out, observation->bytes_out);
    fact.net.bytes_in = MAX(fact.net.bytes_in, observation->bytes_in);
    if (grew && !(observation->flags & FLOW_ENDED) &&
        observation->seen_at - fact.cited.time > LONG_LIVED)
        fact.until = observation->seen_at;
    if (kept->reported)
        reporter_put(connections->reporter, &fact);
    kept_store(&connections->by_flow, kept, &fact, observation->seen_at);
}

void connections_progress(struct connections *connections, const struct observation *observation) {
    struct flow_key key = flow_key_of(observation);
    struct kept_fact *kept = table_find(&connections->by_flow, &key, sizeof key);
    update_totals(connections, kept, observation);
    if (kept && kept->reported && (observation->flags & FLOW_ENDED))
        kept_forget(&connections->by_flow, kept);
}

void connections_statement(struct connections *connections, const struct observation *observation) {
    struct flow_key key = flow_key_of(observation);
    struct fact fact = reporter_fact(connections->reporter, FACT_STATEMENT, observation),
                connection;
    if (observation->tool) {
        fact.flags |= FACT_FROM_SERVER;
        fact.sandbox = NULL;
    } else {
        if (connections_find(connections, observation, &connection)) {
            fact.net.name = connection.net.name;
            fact.flags |= connection.flags & (FACT_NAMED_BY_DNS | FACT_TUNNELLED);
        }
        names_fill_in(connections->answers, &fact);
        destination_classify(connections->reporter->policy, &fact);
        if (!fact.asset)
            return;
    }
    fact.net.provider = NULL;
    fact.net.bytes_out = fact.net.bytes_in = 0;
    fact.statement.verb = observation->verb;
    fact.statement.table = observation->object;
    fact.flags |= observation->result == STATEMENT_SUCCEEDED ? FACT_SUCCEEDED : 0;
    fact.flags |= observation->result == STATEMENT_FAILED ? FACT_FAILED : 0;
    fact.id = hash_number(flow_id(&key), (uint64_t)observation->time / 1000);
    fact.id = hash_text(hash_text(fact.id, fact.statement.verb), fact.statement.table);
    if (observation->tool) /* a log has one line for the attempt and another for its result */
        fact.id = hash_number(fact.id, observation->result);
    reporter_put(connections->reporter, &fact);
}
