#include "sensor/network/traffic/names.h"

#include "sensor/base/hash.h"

/* A device that a log names may be anywhere, so its address may also be someone else's. */
static struct answer_client client_of(const struct fact *fact) {
    return fact->host.name ? (struct answer_client){.host = hash_text(0, fact->host.name)}
                           : (struct answer_client){.address = fact->net.client.ip};
}

/* A private name that is an alias of a provider's is that provider's. */
static bool classify_chain(const struct reporter *reporter, const struct observation *observation,
                           struct fact *fact) {
    if (destination_classify(reporter->policy, fact))
        return true;
    for (size_t i = 0; i < observation->alias_count; i++) {
        fact->net.name = observation->aliases[i];
        if (destination_classify(reporter->policy, fact))
            return true;
    }
    fact->net.name = observation->name;
    return false;
}

void names_observe_lookup(struct reporter *reporter, struct answer_cache *answers,
                          const struct observation *observation) {
    if (!observation->name)
        return;
    const struct config *config = reporter->policy->config;
    struct fact fact = reporter_fact(reporter, FACT_LOOKUP, observation);
    fact.net.bytes_out = fact.net.bytes_in = 0;
    bool matters = classify_chain(reporter, observation, &fact);
    const struct sandbox *sandbox =
        fact.sandbox ? config_sandbox_named(config, fact.sandbox) : NULL;
    /* A sandbox's allow-list is written in the names that its members ask for. */
    if (sandbox && !fact.net.provider)
        fact.net.name = observation->name;
    answers_remember(answers, client_of(&fact),
                     (struct dns_answer){observation->time, fact.net.name, observation->answers,
                                         observation->answer_count},
                     matters || config->sandbox_count);

    if (fact.net.provider)
        reporter_put_earliest(reporter, &fact, fact.net.name, MINUTE);
    else if (sandbox && boundary_judge(reporter->policy, sandbox, &fact) != BOUNDARY_INSIDE)
        reporter_put_earliest(reporter, &fact, fact.net.name, HOUR);
    else if (sandbox)
        reporter_put_earliest(reporter, &fact, NULL, HOUR);
}

void names_fill_in(const struct answer_cache *answers, struct fact *fact) {
    if (fact->net.name && !(fact->flags & FACT_NAME_HIDDEN))
        return;
    struct answer_client client = client_of(fact);
    fact->net.name = fact->flags & FACT_TUNNELLED
                         ? NULL
                         : answers_find(answers, client, fact->net.server.ip, fact->cited.time);
    fact->flags |= fact->net.name ? FACT_NAMED_BY_DNS : 0;
}
