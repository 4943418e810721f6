/* DNS: lookups that matter, and each client's answers, which name its unnamed connections. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/traffic/state.h"

struct name_key {
    struct ip client, server;
};

struct answer {
    nanos time;
    char *name;
};

static void release_answer(void *answer) {
    free(((struct answer *)answer)->name);
}

void names_expire(struct traffic *traffic, nanos horizon) {
    traffic_trim(traffic, &traffic->names, offsetof(struct answer, time), horizon, release_answer);
}

const char *names_find(const struct traffic *traffic, struct ip client, struct ip server,
                       nanos time) {
    struct name_key key = {client, server};
    const struct answer *answer = table_find(&traffic->names, &key, sizeof key);
    return answer && time_apart(time, answer->time) <= ANSWER_LIFE ? answer->name : NULL;
}

/* An answer that does not matter is kept only to displace one that did. */
static void remember(struct traffic *traffic, const struct observation *response, const char *name,
                     bool matters) {
    for (size_t i = 0; i < response->answer_count; i++) {
        struct name_key key = {response->client.ip, response->answers[i]};
        if (!matters && !table_find(&traffic->names, &key, sizeof key))
            continue;
        struct answer *answer = table_get(&traffic->names, &key, sizeof key, sizeof *answer, NULL);
        free(answer->name);
        *answer = (struct answer){response->time, must_strdup(name)};
        table_touch(&traffic->names, answer);
    }
    names_expire(traffic, 0);
}

/* A private name that is an alias of a provider's is that provider's. */
static bool classify_chain(const struct traffic *traffic, const struct observation *observation,
                           struct fact *fact) {
    if (destination_classify(traffic->policy, fact))
        return true;
    for (size_t i = 0; i < observation->alias_count; i++) {
        fact->net.name = observation->aliases[i];
        if (destination_classify(traffic->policy, fact))
            return true;
    }
    fact->net.name = observation->name;
    return false;
}

void names_observe_lookup(struct traffic *traffic, const struct observation *observation) {
    if (!observation->name)
        return;
    const struct config *config = traffic->policy->config;
    struct fact fact = traffic_fact(traffic, FACT_LOOKUP, observation);
    fact.net.bytes_out = fact.net.bytes_in = 0;
    bool matters = classify_chain(traffic, observation, &fact);
    const struct sandbox *sandbox =
        fact.sandbox ? config_sandbox_named(config, fact.sandbox) : NULL;
    /* A sandbox's allow-list is written in the names that its members ask for. */
    if (sandbox && !fact.net.provider)
        fact.net.name = observation->name;
    remember(traffic, observation, fact.net.name, matters || config->sandbox_count);

    if (fact.net.provider)
        traffic_report_earliest(traffic, &fact, fact.net.name, MINUTE);
    else if (sandbox && boundary_judge(traffic->policy, sandbox, &fact) != BOUNDARY_INSIDE)
        traffic_report_earliest(traffic, &fact, fact.net.name, HOUR);
    else if (sandbox)
        traffic_report_earliest(traffic, &fact, NULL, HOUR);
}
