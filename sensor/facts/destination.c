#include "sensor/facts/destination.h"

#include "parsers/base/text.h"

enum { HTTP_PORT = 80, HTTPS_PORT = 443 };

/* The server of a lookup or a tunnel is only a go-between. */
static struct ip final_address(const struct fact *fact) {
    struct ip address = {{0}};
    if (fact->net.name && ip_parse(fact->net.name, &address))
        return address;
    bool go_between = fact->kind == FACT_LOOKUP || (fact->flags & FACT_TUNNELLED);
    return go_between ? (struct ip){{0}} : fact->net.server.ip;
}

static const char *listed_class(const struct policy *policy, const struct fact *fact) {
    struct ip address = final_address(fact);
    uint16_t port = ip_equal(address, fact->net.server.ip) ? fact->net.server.port : 0;
    return rules_destination(policy->rules, fact->net.name, (struct endpoint){address, port});
}

void fact_set_asset(struct fact *fact, const struct asset *asset) {
    if (!asset)
        return;
    fact->asset = asset->name;
    fact->flags |= asset->backup ? FACT_BACKUP : 0;
}

bool destination_classify(const struct policy *policy, struct fact *fact) {
    const char *name = fact->net.name;
    const struct provider_name *provider =
        name ? rules_provider(policy->rules, name, strlen(name)) : NULL;
    if (provider_name_matters(provider) && !fact->net.provider) {
        fact->net.provider = provider->provider;
        fact->flags |= provider->kind == NAME_CHAT ? FACT_CHAT : 0;
        fact->flags |= provider->sharing == NAME_MIXED ? FACT_MIXED : 0;
    }
    struct ip address = final_address(fact);
    fact_set_asset(fact, config_asset(policy->config, name, address));
    const char *class = listed_class(policy, fact);
    /* Some clouds run their resolver on the metadata address. */
    if (text_equal(class, "cloud-metadata") &&
        (fact->net.server.port != DNS_PORT || fact->kind == FACT_LOOKUP))
        fact->flags |= FACT_METADATA;
    if (text_equal(class, "encrypted-dns") && fact->kind == FACT_CONNECTION)
        fact->flags |= FACT_ENCRYPTED_DNS;
    return fact->net.provider || fact->asset || (fact->flags & FACT_METADATA) ||
           (name && rules_is_mcp_host(policy->rules, name, strlen(name)));
}

const char *destination_class(const struct policy *policy, const struct fact *fact) {
    if (fact->asset)
        return "production";
    struct ip address = final_address(fact);
    const char *class = listed_class(policy, fact);
    if (class)
        return class;
    if (fact->net.provider)
        return "llm-provider";
    return ip_is_private(address) || ip_is_link_local(address) ? "internal" : "external";
}

static bool may_resolve_at(const struct policy *policy, const struct sandbox *sandbox,
                           struct ip server) {
    const struct declared_host *declared = config_host(policy->config, server);
    return targets_have_address(&sandbox->allow, server) || ip_is_multicast(server) ||
           (declared && declared->role == ROLE_RESOLVER);
}

enum boundary boundary_judge(const struct policy *policy, const struct sandbox *sandbox,
                             const struct fact *fact) {
    const struct fact_net *net = &fact->net;
    bool name_allowed = net->name && targets_have_name(&sandbox->allow, net->name);
    if (fact->kind == FACT_LOOKUP) {
        if (ip_is_known(net->server.ip) && !may_resolve_at(policy, sandbox, net->server.ip))
            return BOUNDARY_OUTSIDE;
        return name_allowed ? BOUNDARY_INSIDE : BOUNDARY_OUTSIDE_NAME;
    }
    if (name_allowed || targets_have_address(&sandbox->allow, final_address(fact)) ||
        ip_is_multicast(net->server.ip) ||
        (net->server.port == DNS_PORT && may_resolve_at(policy, sandbox, net->server.ip)))
        return BOUNDARY_INSIDE;
    /* A socket record shows no name, and on the web's ports the wire would have shown one. */
    bool unseen = fact->kind == FACT_SOCKET
                      ? net->server.port == HTTPS_PORT || net->server.port == HTTP_PORT
                      : fact->flags & (FACT_NAME_HIDDEN | FACT_NAME_LOST);
    bool known_anyway = fact->asset || (fact->flags & FACT_METADATA);
    if (!net->name && unseen && !known_anyway && sandbox->allow.names.count)
        return BOUNDARY_UNKNOWN;
    return BOUNDARY_OUTSIDE;
}
