#include "sensor/network/flows/lookups.h"

#include "sensor/network/flows/interest.h"
#include "sensor/network/flows/report.h"

static bool alias_matters(struct flows *flows, const struct dns_message *message) {
    struct host_name alias;
    for (struct dns_alias_walk walk = dns_walk_aliases(message); dns_next_alias(&walk, &alias);)
        if (judge_name(flows, &alias) & NAME_MATTERS)
            return true;
    return false;
}

static bool chain_matters(struct flows *flows, const struct dns_message *message) {
    return (judge_name(flows, &message->name) & NAME_MATTERS) ||
           (message->answer_count && alias_matters(flows, message));
}

static uint64_t pair_hash(const struct flows *flows, const struct ip *client,
                          const struct ip *server) {
    return keyed_block(&flows->key, server, keyed_address(&flows->key, client));
}

/* After an answer that matters, a later one may give the same address to another name. */
static bool wants_all_answers(const struct flows *flows, const struct ip *client,
                              const struct ip *server) {
    if (flows->interest.every_connection)
        return true;
    uint64_t pair = pair_hash(flows, client, server);
    return hash_set_has(&flows->followed[0], pair) || hash_set_has(&flows->followed[1], pair);
}

bool lookup_matters(struct flows *flows, const struct dns_message *message, const struct ip *client,
                    const struct ip *server) {
    if (!message->name.length)
        return false;
    if (flows->interest.every_name || client_is_watched(flows, client))
        return true;
    if (!chain_matters(flows, message))
        return message->answer_count && wants_all_answers(flows, client, server);
    if (message->answer_count)
        hash_set_add(&flows->followed[0], pair_hash(flows, client, server));
    return true;
}

static __attribute__((noinline)) bool
proves_routine(struct flows *flows, const struct segment *segment, size_t name_size) {
    struct dns_message message;
    return dns_read_question(segment_payload(segment), &message) == PARSE_OK &&
           message.name.length + 2 == name_size &&
           message.question_end == DNS_HEADER_SIZE + name_size + 4 &&
           !chain_matters(flows, &message);
}

/* Nearly every message repeats a question and a chain that were judged before. Those are known by
 * the hash of their bytes, without spelling out a name. */
bool lookup_take_routine(struct flows *flows, const struct arrival *arrival) {
    const struct segment *segment = &arrival->segment;
    struct dns_outline outline;
    if (flows->interest.every_name ||
        !dns_read_outline(segment->payload, segment->captured, &outline))
        return false;
    const struct ip *client = outline.response ? &segment->destination : &segment->source;
    if (client_is_watched(flows, client) ||
        (outline.has_answers && wants_all_answers(flows, client, &segment->source)))
        return false;
    uint64_t hash = 0;
    for (size_t i = 0; i < outline.count; i++)
        hash = 3 * hash + keyed_bytes(&flows->key, outline.names[i].at, outline.names[i].size);
    uint64_t *kept = &flows->routine[(hash >> 32) % VERDICTS_KEPT];
    if (*kept != hash && !proves_routine(flows, segment, outline.names[0].size))
        return false;
    *kept = hash;
    if (!outline.response)
        count_question(flows, arrival);
    return true;
}

void report_lookup(struct flows *flows, const struct flow *flow, enum side sender,
                   const struct dns_message *message, const struct packet_ref *ref) {
    enum side asker = message->response ? !sender : sender;
    struct observation observation =
        observation_at(flows, message->response ? OBSERVED_ANSWER : OBSERVED_LOOKUP, ref);
    observation.transport = flow->transport;
    observation.client = (struct endpoint){flow->ips[asker], flow->ports[asker]};
    observation.server = (struct endpoint){flow->ips[!asker], flow->ports[!asker]};
    observation.flow_start = flow->first.time;
    observation.protocol = PROTOCOL_DNS;
    observation.name = message->name.text;
    struct dns_answers answers;
    const char *aliases[DNS_MAX_ALIASES];
    if (message->response) {
        dns_read_answers(message, &answers);
        for (size_t i = 0; i < answers.alias_count; i++)
            aliases[i] = answers.aliases[i].text;
        observation.flags = FLOW_ANSWERED;
        observation.answers = answers.addresses;
        observation.answer_count = answers.address_count;
        observation.aliases = aliases;
        observation.alias_count = answers.alias_count;
    }
    flows->observe(flows->context, &observation);
}

bool lease_take(struct flows *flows, const struct arrival *arrival) {
    struct dhcp_lease lease;
    enum parse_status status = dhcp_read(flows->dhcp, segment_payload(&arrival->segment), &lease);
    if (status == PARSE_OK) {
        struct observation observation = observation_at(flows, OBSERVED_LEASE, &arrival->ref);
        observation.client.ip = lease.address;
        observation.name = lease.name.length ? lease.name.text : NULL;
        observation.lease_length = lease.length;
        flows->observe(flows->context, &observation);
    }
    return status != PARSE_OTHER;
}
