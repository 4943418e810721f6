/* Providers, destinations and cleartext inference. */
#include "parsers/base/text.h"
#include "sensor/policy/rules/model.h"

const char *name_kind_name(enum name_kind kind) {
    static const char *const names[] = {"api",  "agent",     "gateway", "chat",
                                        "site", "telemetry", "models"};
    return names[kind];
}

static void index_provider(struct rules *rules, const struct provider_rule *provider) {
    for (enum name_kind kind = 0; kind < NAME_KIND_COUNT; kind++)
        for (size_t i = 0; i < provider->names[kind].count; i++) {
            const char *pattern = provider->names[kind].items[i];
            struct provider_name name = {provider->rule.id, kind, NAME_DEDICATED};
            if (provider->shared || list_has(provider->mixed, pattern))
                name.sharing = provider->shared ? NAME_SHARED : NAME_MIXED;
            host_set_add(&rules->provider_names, pattern,
                         arena_copy(&rules->arena, &name, sizeof name), &rules->arena);
        }
}

/* The first 16 bits, of either family. Most addresses share them with no destination's network. */
static unsigned address_block(struct ip ip) {
    const uint8_t *first = ip.bytes + (ip_is_v4(ip) ? 12 : 0);
    return (unsigned)first[0] << 8 | first[1];
}

static void add_blocks(struct rules *rules, const struct network *network) {
    enum { V4_START = 96, BLOCK_BITS = 16 };
    int bits = network->prefix - (ip_is_v4(network->base) ? V4_START : 0);
    /* A network of zeros, such as ::/0, may hold all of IPv4. */
    bool all = bits < 0 || (!ip_is_v4(network->base) && address_block(network->base) == 0);
    unsigned count = 1U << (BLOCK_BITS - (all ? 0 : MIN(bits, BLOCK_BITS)));
    for (unsigned block = address_block(network->base) & ~(count - 1); count--; block++)
        rules->destination_blocks[block / 64] |= (uint64_t)1 << block % 64;
}

void network_rules_index(struct rules *rules) {
    static const struct provider_name custom = {"custom", NAME_API, NAME_DEDICATED};
    struct arena *arena = &rules->arena;
    /* First, so that a name that the rules know just as well keeps its provider. */
    for (size_t i = 0; i < rules->config->llm_domains.count; i++) {
        const char *domain = rules->config->llm_domains.items[i];
        host_set_add(&rules->provider_names, arena_printf(arena, "*.%s", domain), &custom, arena);
    }
    RULES_EACH(struct provider_rule, provider, rules, RULE_PROVIDER)
        index_provider(rules, provider);
    for (size_t i = 0; i < rules->config->llm_domains.count; i++) {
        const char *domain = rules->config->llm_domains.items[i];
        const struct provider_name *known = rules_provider(rules, domain, strlen(domain));
        if (!known || !name_kind_is_llm(known->kind) || known->sharing != NAME_DEDICATED)
            host_set_add(&rules->provider_names, domain, &custom, arena);
    }
    RULES_EACH(struct destination_rule, destination, rules, RULE_DESTINATION) {
        for (size_t i = 0; i < destination->hosts.network_count; i++)
            add_blocks(rules, &destination->hosts.networks[i]);
        for (size_t i = 0; i < destination->hosts.names.count; i++)
            host_set_add(&rules->destination_names, destination->hosts.names.items[i], destination,
                         arena);
    }
}

const struct provider_name *rules_provider(const struct rules *rules, const char *name,
                                           size_t length) {
    return host_set_find(&rules->provider_names, name, length);
}

static bool ports_have(struct ports ports, uint16_t port) {
    for (size_t i = 0; i < ports.count; i++)
        if (ports.items[i] == port)
            return true;
    return ports.count == 0;
}

const struct destination_rule *destination_find(const struct rules *rules, const char *name,
                                                struct endpoint server) {
    const struct destination_rule *named =
        name ? host_set_find(&rules->destination_names, name, strlen(name)) : NULL;
    if (named && (!server.port || ports_have(named->ports, server.port)))
        return named;
    unsigned block = address_block(server.ip);
    if (!(rules->destination_blocks[block / 64] >> block % 64 & 1))
        return NULL;
    const struct destination_rule *found = NULL;
    RULES_EACH(struct destination_rule, destination, rules, RULE_DESTINATION)
        if (destination->hosts.network_count &&
            targets_have_address(&destination->hosts, server.ip) &&
            (!server.port || ports_have(destination->ports, server.port)))
            found = destination;
    return found;
}

static bool has_class(const struct destination_rule *destination, const char *class) {
    return destination && strcmp(destination->class, class) == 0;
}

const char *rules_destination(const struct rules *rules, const char *name, struct endpoint server) {
    const struct destination_rule *found = destination_find(rules, name, server);
    return found && !has_class(found, "container-bridge") ? found->class : NULL;
}

bool rules_is_cover_name(const struct rules *rules, const char *name, size_t length) {
    return has_class(host_set_find(&rules->destination_names, name, length), "ech-cover");
}

bool rules_is_bridge_address(const struct rules *rules, struct ip ip) {
    return has_class(destination_find(rules, NULL, (struct endpoint){ip, 0}), "container-bridge");
}

bool inference_fits(const struct inference_rule *rule, struct cursor path, uint16_t port) {
    if (path.left > 1 && path.at[path.left - 1] == '/')
        path.left--;
    for (size_t i = 0; ports_have(rule->ports, port) && i < rule->paths.count; i++) {
        const char *pattern = rule->paths.items[i];
        if (part_fits(pattern, strlen(pattern), (const char *)path.at, path.left))
            return true;
    }
    return false;
}

bool rules_is_inference(const struct rules *rules, struct cursor method, struct cursor path,
                        uint16_t port) {
    if (method.left != 4 || memcmp(method.at, "POST", 4) != 0)
        return false;
    RULES_EACH(struct inference_rule, rule, rules, RULE_INFERENCE)
        if (inference_fits(rule, path, port))
            return true;
    return false;
}
