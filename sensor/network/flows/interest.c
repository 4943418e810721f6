#include "sensor/network/flows/interest.h"

#include "parsers/base/ascii.h"
#include "parsers/base/text.h"
#include "sensor/policy/rules/fingerprints.h"

static unsigned judge_destination(const struct interest *interest, const char *name,
                                  struct endpoint server) {
    if (interest->config->asset_count && config_asset(interest->config, name, server.ip))
        return NAME_MATTERS;
    const char *class = rules_destination(interest->rules, name, server);
    if (!class)
        return 0;
    if (text_equal(class, "cloud-metadata"))
        return NAME_MATTERS;
    return text_equal(class, "encrypted-dns") ? NAME_HIDES_LOOKUPS : 0;
}

static unsigned judge_afresh(const struct interest *interest, const struct host_name *name) {
    if (provider_name_matters(rules_provider(interest->rules, name->text, name->length)))
        return NAME_MATTERS | NAME_OF_PROVIDER;
    if (rules_is_mcp_host(interest->rules, name->text, name->length))
        return NAME_MATTERS;
    struct ip ip = {{0}};
    char last = name->text[name->length - 1];
    if ((is_digit(last) || memchr(name->text, ':', name->length)) && !ip_parse(name->text, &ip))
        ip = (struct ip){{0}};
    bool cover = rules_is_cover_name(interest->rules, name->text, name->length);
    return judge_destination(interest, name->text, (struct endpoint){ip, 0}) |
           (cover ? NAME_IS_COVER : 0) |
           (rules_is_side_host(interest->rules, name->text, name->length) ? NAME_MATTERS : 0);
}

/* A few thousand names make up most of any network's traffic, so verdicts are kept by hash. */
unsigned judge_name(struct flows *flows, const struct host_name *name) {
    uint64_t hash = keyed_bytes(&flows->key, name->text, name->length) | VERDICT_BITS;
    uint64_t *kept = &flows->verdicts[(hash >> 32) % VERDICTS_KEPT];
    if ((*kept | VERDICT_BITS) != hash)
        *kept = (hash ^ VERDICT_BITS) | judge_afresh(&flows->interest, name);
    return *kept & VERDICT_BITS;
}

bool flow_is_watched(const struct flows *flows, const struct flow *flow) {
    return client_is_watched(flows, &flow->ips[CLIENT]) ||
           judge_destination(&flows->interest, NULL,
                             (struct endpoint){flow->ips[SERVER], flow->ports[SERVER]});
}
