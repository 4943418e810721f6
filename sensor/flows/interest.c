/* Which names and addresses are worth an observation. */
#include "parsers/base/text.h"
#include "sensor/flows/state.h"

static bool is_guarded(const struct interest *interest, const char *name, struct ip ip) {
    return (interest->config->asset_count && config_asset(interest->config, name, ip)) ||
           text_equal(rules_destination(interest->rules, name, (struct endpoint){ip, 0}),
                      "cloud-metadata");
}

static unsigned judge_afresh(const struct interest *interest, const struct host_name *name) {
    if (provider_name_matters(rules_provider(interest->rules, name->text, name->length)))
        return NAME_MATTERS | NAME_OF_PROVIDER;
    struct ip ip = {{0}};
    char last = name->text[name->length - 1];
    if (((last >= '0' && last <= '9') || memchr(name->text, ':', name->length)) &&
        !ip_parse(name->text, &ip))
        ip = (struct ip){{0}};
    if (is_guarded(interest, name->text, ip))
        return NAME_MATTERS;
    return rules_is_cover_name(interest->rules, name->text, name->length) ? NAME_IS_COVER : 0;
}

/* A few thousand names make up most of any network's traffic, so verdicts are kept by hash. */
unsigned judge_name(struct flows *flows, const struct host_name *name) {
    uint64_t hash = keyed_bytes(&flows->key, name->text, name->length) | VERDICT_BITS;
    uint64_t *kept = &flows->verdicts[(hash >> 32) % VERDICTS_KEPT];
    if ((*kept | VERDICT_BITS) != hash)
        *kept = (hash ^ VERDICT_BITS) | judge_afresh(&flows->interest, name);
    return *kept & VERDICT_BITS;
}

bool client_is_watched(const struct flows *flows, const struct ip *client) {
    const struct config *config = flows->interest.config;
    return config->sandbox_count && config_sandbox_of_address(config, *client);
}

bool flow_is_watched(const struct flows *flows, const struct flow *flow) {
    return client_is_watched(flows, &flow->ips[CLIENT]) ||
           is_guarded(&flows->interest, NULL, flow->ips[SERVER]);
}
