#include "sensor/policy/rules/fingerprints.h"

#include "parsers/wire/ja4.h"
#include "sensor/base/hash.h"
#include "sensor/policy/rules/model.h"

enum { JA4_ALPN_AT = 8, JA4_CIPHERS_AT = 11, JA4_HASH_LENGTH = 12 };

static bool is_ja4(const char *text) {
    return text && strlen(text) == JA4_SIZE - 1;
}

uint64_t ja4_library(const char *ja4) {
    return is_ja4(ja4) ? hash_bytes(0, ja4 + JA4_CIPHERS_AT, JA4_HASH_LENGTH) : 0;
}

bool ja4_multiplexes(const char *ja4) {
    return is_ja4(ja4) &&
           (text_starts(ja4 + JA4_ALPN_AT, "h2") || text_starts(ja4 + JA4_ALPN_AT, "h3"));
}

void fingerprint_rules_index(struct rules *rules) {
    RULES_EACH(struct fingerprint_rule, rule, rules, RULE_FINGERPRINT)
        for (size_t i = 0; i < rule->side_hosts.count; i++)
            host_set_add(&rules->side_hosts, rule->side_hosts.items[i], rule, &rules->arena);
}

bool rules_is_side_host(const struct rules *rules, const char *name, size_t length) {
    return host_set_find(&rules->side_hosts, name, length) != NULL;
}

/* A browser on the same machine calls many of these hosts too, but with another TLS library. */
static bool called_side_host(const struct fingerprint_rule *rule,
                             const struct wire_client *client) {
    uint64_t library = ja4_library(client->prompts.ja4);
    for (size_t i = 0; i < client->side_count; i++) {
        struct hello side = client->sides[i];
        if (host_patterns_fit(rule->side_hosts, side.name) &&
            (rule->side_ja4.count ? list_has_glob(rule->side_ja4, side.ja4)
                                  : library && ja4_library(side.ja4) == library))
            return true;
    }
    return false;
}

/* 0 where the rule does not fit. Otherwise, the more that it spells out, the higher. */
static size_t closeness(const struct fingerprint_rule *rule, const struct wire_client *client) {
    if (client->request < rule->min_request ||
        (rule->hosts.count && !host_patterns_fit(rule->hosts, client->prompts.name)) ||
        !called_side_host(rule, client))
        return 0;
    size_t longest = 0;
    for (size_t i = 0; client->prompts.ja4 && i < rule->ja4.count; i++)
        if (text_glob(rule->ja4.items[i], client->prompts.ja4))
            longest = MAX(longest, strlen(rule->ja4.items[i]));
    return rule->ja4.count && !longest ? 0 : 1 + longest + (rule->hosts.count > 0);
}

const char *rules_likely_agent(const struct rules *rules, const struct wire_client *client) {
    const char *agent = NULL;
    size_t best = 0;
    RULES_EACH(struct fingerprint_rule, rule, rules, RULE_FINGERPRINT) {
        size_t fit = closeness(rule, client);
        if (fit > best)
            agent = rule->agent;
        else if (fit == best && !text_equal(agent, rule->agent))
            agent = NULL;
        best = MAX(best, fit);
    }
    return agent;
}
