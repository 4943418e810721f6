/* Connections that matter or may come to, with their totals, loops and database statements. */
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/traffic/state.h"

#define SELF_HOSTED "self-hosted"
/* Only a connection that outlasts this keeps its session from going idle. */
#define LONG_LIVED (10 * MINUTE)

struct flow_key {
    struct ip client;
    struct socket_key socket;
    uint32_t transport;
    nanos start;
};

struct socket_entry {
    nanos heard;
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

static void release_kept(void *kept) {
    buffer_free(&((struct kept_fact *)kept)->bytes);
}

void connections_expire(struct traffic *traffic, nanos horizon) {
    size_t heard = offsetof(struct kept_fact, heard);
    traffic_trim(traffic, &traffic->connections, heard, horizon, release_kept);
    traffic_trim(traffic, &traffic->open_loops, heard, horizon, release_kept);
    traffic_trim(traffic, &traffic->by_socket, offsetof(struct socket_entry, heard), horizon, NULL);
}

/* The fact's texts may point into the bytes that this replaces. */
static void keep(struct table *table, struct kept_fact *kept, const struct fact *fact, nanos now) {
    struct buffer bytes = {0};
    fact_encode(fact, &bytes);
    buffer_free(&kept->bytes);
    kept->bytes = bytes;
    kept->id = fact->id;
    kept->heard = now;
    table_touch(table, kept);
}

static bool recall(const struct kept_fact *kept, struct fact *out) {
    if (!kept || fact_decode(cursor_of(kept->bytes.data, kept->bytes.size), out) != PARSE_OK)
        return false;
    out->id = kept->id;
    return true;
}

static void name_from_dns(const struct traffic *traffic, struct fact *fact) {
    if (fact->net.name && !(fact->flags & FACT_NAME_HIDDEN))
        return;
    fact->net.name =
        fact->flags & FACT_TUNNELLED
            ? NULL
            : names_find(traffic, fact->net.client.ip, fact->net.server.ip, fact->cited.time);
    fact->flags |= fact->net.name ? FACT_NAMED_BY_DNS : 0;
}

static bool keeps_every_connection(const struct config *config) {
    for (size_t i = 0; i < config->sandbox_count; i++)
        if (config->sandboxes[i].containers.count || config->sandboxes[i].namespaces.count)
            return true;
    return false;
}

/* Notes the connection for socket records that come later. True if one has already asked. */
static bool index_by_socket(struct traffic *traffic, const struct flow_key *key, nanos time) {
    struct socket_entry *entry =
        table_get(&traffic->by_socket, &key->socket, sizeof key->socket, sizeof *entry, NULL);
    entry->flow = *key;
    entry->heard = time;
    table_touch(&traffic->by_socket, entry);
    return entry->asked &&
           time_apart(entry->asked, time) <= traffic->policy->config->limits.max_skew;
}

void connections_ask(struct traffic *traffic, const struct fact *socket) {
    struct socket_key key = socket_key_of(&socket->net);
    struct socket_entry *entry =
        table_get(&traffic->by_socket, &key, sizeof key, sizeof *entry, NULL);
    entry->asked = socket->cited.time;
    entry->heard = MAX(entry->heard, traffic->queue->now);
    struct kept_fact *kept = table_find(&traffic->connections, &entry->flow, sizeof entry->flow);
    struct fact fact;
    if (recall(kept, &fact) && !kept->reported) {
        kept->reported = true;
        traffic_report(traffic, &fact);
    }
    connections_expire(traffic, 0);
}

/* Traffic that stays inside a sandbox only shows that its member is there. */
static bool leaves_sandbox(struct traffic *traffic, struct fact *fact) {
    const struct sandbox *sandbox = config_sandbox_named(traffic->policy->config, fact->sandbox);
    if (boundary_judge(traffic->policy, sandbox, fact) != BOUNDARY_INSIDE)
        return true;
    struct fact sample = *fact;
    if (!ip_is_multicast(fact->net.server.ip))
        traffic_report_earliest(traffic, &sample, NULL, HOUR);
    return false;
}

static void report_hidden_names(struct traffic *traffic, const struct fact *connection) {
    struct fact fact = {.kind = FACT_COVERAGE,
                        .coverage = COVERS_HIDDEN_NAMES,
                        .cited = connection->cited,
                        .net.client.ip = connection->net.client.ip};
    traffic_report_earliest(traffic, &fact, "hidden", COVERAGE_PERIOD);
}

/* Decides how a further name on a connection relates to the last. False if it adds nothing. */
static bool follow_earlier_name(struct traffic *traffic, const struct kept_fact *kept,
                                struct fact *fact, bool matters) {
    struct fact earlier;
    if (!recall(kept, &earlier))
        return true;
    if (!earlier.net.name || (earlier.flags & FACT_NAMED_BY_DNS)) { /* a visible name wins */
        char partition[PARTITION_SIZE];
        address_partition(traffic->policy->config->site, fact->net.client.ip, partition);
        if (kept->reported && !matters)
            fact_queue_withdraw(traffic->queue, partition, kept->id);
        return true;
    }
    if (text_equal(earlier.net.name, fact->net.name)) { /* a tunnel's hello, or another request */
        fact->id = earlier.id;
        if (earlier.net.provider || !fact->net.provider)
            fact->cited = (struct citation){earlier.cited.time,
                                            arena_strdup(&traffic->scratch, earlier.cited.source),
                                            earlier.cited.record};
        return fact->net.provider || !earlier.net.provider;
    }
    fact->id = hash_text(fact->id, fact->net.name);
    return fact->net.name && matters;
}

void connections_observe(struct traffic *traffic, const struct observation *observation) {
    const struct config *config = traffic->policy->config;
    /* Nearly all unnamed connections end here, so this comes before anything costly. */
    if (!observation->name && !config->sandbox_count && !config->asset_count &&
        !(observation->flags & FLOW_INFERENCE) &&
        !names_find(traffic, observation->client.ip, observation->server.ip, observation->time) &&
        !rules_destination(traffic->policy->rules, NULL, observation->server))
        return;
    struct flow_key key = flow_key_of(observation);
    struct fact fact = traffic_fact(traffic, FACT_CONNECTION, observation);
    fact.id = flow_id(&key);
    name_from_dns(traffic, &fact);
    bool matters = destination_classify(traffic->policy, &fact);
    if ((observation->flags & FLOW_INFERENCE) && !fact.net.provider) {
        fact.net.provider = SELF_HOSTED;
        matters = true;
    }
    if ((fact.flags & FACT_ENCRYPTED_DNS) || (observation->name && (fact.flags & FACT_NAME_HIDDEN)))
        report_hidden_names(traffic, &fact);
    matters = matters || (fact.sandbox && leaves_sandbox(traffic, &fact));
    bool keep_anyway = keeps_every_connection(config);
    if (keep_anyway && index_by_socket(traffic, &key, observation->time))
        matters = true;

    struct kept_fact *kept = table_find(&traffic->connections, &key, sizeof key);
    if (!follow_earlier_name(traffic, kept, &fact, matters) || !(kept || matters || keep_anyway))
        return;
    if (matters)
        traffic_report(traffic, &fact);
    kept = table_get(&traffic->connections, &key, sizeof key, sizeof *kept, NULL);
    kept->reported = matters;
    keep(&traffic->connections, kept, &fact, observation->seen_at);
    connections_expire(traffic, 0);
}

void connections_progress(struct traffic *traffic, const struct observation *observation) {
    struct flow_key key = flow_key_of(observation);
    struct kept_fact *kept = table_find(&traffic->connections, &key, sizeof key);
    struct fact fact;
    if (!recall(kept, &fact))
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
        traffic_report(traffic, &fact);
    keep(&traffic->connections, kept, &fact, observation->seen_at);
}

static struct fact_loop describe_loop(const struct loop *loop, struct arena *arena) {
    struct buffer uploads = {0};
    for (size_t i = 0; i < MIN(loop->turns, LOOP_UPLOADS_KEPT); i++)
        buffer_printf(&uploads, "%u ", loop->uploads[i]);
    struct fact_loop described = {.start = loop->start,
                                  .turns = loop->turns,
                                  .first_request = loop->first_request,
                                  .largest_request = loop->largest_request,
                                  .bytes_uploaded = loop->bytes_uploaded,
                                  .uploads = arena_strdup(arena, uploads.data)};
    buffer_free(&uploads);
    return described;
}

void connections_turn(struct traffic *traffic, const struct observation *observation) {
    struct flow_key key = flow_key_of(observation);
    struct fact fact;
    if (!recall(table_find(&traffic->connections, &key, sizeof key), &fact) || !fact.net.provider)
        return;
    /* A person's chat must not be read as part of a program's exchange with the same vendor. */
    const char *peer = fact_is_plain_llm(&fact) ? fact.net.provider : fact.net.name;
    const struct loop *loop = loops_add(traffic->loops, key.client, peer, &observation->turn);
    if (!loop)
        return;
    uint64_t id = hash_text(hash_bytes(FACT_LOOP, &key.client, sizeof key.client), peer);
    id = hash_number(id, (uint64_t)loop->start / 1000);
    bool added;
    struct kept_fact *kept = table_get(&traffic->open_loops, &id, sizeof id, sizeof *kept, &added);
    if (added || !recall(kept, &fact)) { /* it goes on citing the connection that revealed it */
        fact.id = id;
        fact.kind = FACT_LOOP;
        fact.known_at = MAX(loop->last, fact.cited.time);
        fact.net.bytes_out = fact.net.bytes_in = 0;
    }
    fact.until = loop->last;
    fact.loop = describe_loop(loop, &traffic->scratch);
    traffic_report(traffic, &fact);
    keep(&traffic->open_loops, kept, &fact, observation->seen_at);
    connections_expire(traffic, 0);
}

void connections_statement(struct traffic *traffic, const struct observation *observation) {
    struct flow_key key = flow_key_of(observation);
    struct fact fact = traffic_fact(traffic, FACT_STATEMENT, observation), connection;
    if (recall(table_find(&traffic->connections, &key, sizeof key), &connection)) {
        fact.net.name = connection.net.name;
        fact.flags |= connection.flags & (FACT_NAMED_BY_DNS | FACT_TUNNELLED);
    }
    name_from_dns(traffic, &fact);
    destination_classify(traffic->policy, &fact);
    if (!fact.asset)
        return;
    fact.net.provider = NULL;
    fact.net.bytes_out = fact.net.bytes_in = 0;
    fact.what = observation->verb;
    fact.object = observation->object;
    fact.flags |= observation->result == STATEMENT_SUCCEEDED ? FACT_SUCCEEDED : 0;
    fact.flags |= observation->result == STATEMENT_FAILED ? FACT_FAILED : 0;
    fact.id = hash_number(flow_id(&key), (uint64_t)observation->time / 1000);
    fact.id = hash_text(hash_text(fact.id, fact.what), fact.object);
    traffic_report(traffic, &fact);
}
