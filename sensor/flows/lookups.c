/* DNS messages and DHCP leases. */
#include "sensor/flows/state.h"

static bool alias_matters(struct flows *flows, const struct dns_message *message) {
    struct host_name alias;
    for (struct dns_alias_walk walk = dns_walk_aliases(message); dns_next_alias(&walk, &alias);)
        if (judge_name(flows, &alias) & NAME_MATTERS)
            return true;
    return false;
}

bool lookup_matters(struct flows *flows, const struct dns_message *message, const struct ip *client,
                    const struct ip *server) {
    if (!message->name.length)
        return false;
    if (flows->interest.every_name || client_is_watched(flows, client))
        return true;
    bool matters = judge_name(flows, &message->name) & NAME_MATTERS;
    if (!message->answer_count)
        return matters;
    if (flows->interest.every_connection)
        return true;
    /* A later answer may give a provider's address to another name. */
    uint64_t pair = keyed_block(&flows->key, server, keyed_address(&flows->key, client));
    if (matters || alias_matters(flows, message)) {
        hash_set_add(&flows->followed[0], pair);
        return true;
    }
    return hash_set_has(&flows->followed[0], pair) || hash_set_has(&flows->followed[1], pair);
}

void report_lookup(struct flows *flows, const struct flow *flow, enum side sender,
                   const struct dns_message *message, const struct mark *mark) {
    enum side asker = message->response ? !sender : sender;
    struct observation observation =
        observation_at(flows, message->response ? OBSERVED_ANSWER : OBSERVED_LOOKUP, mark);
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
        struct observation observation = observation_at(flows, OBSERVED_LEASE, &arrival->mark);
        observation.client.ip = lease.address;
        observation.name = lease.name.length ? lease.name.text : NULL;
        observation.lease_length = lease.length;
        flows->observe(flows->context, &observation);
    }
    return status != PARSE_OTHER;
}
