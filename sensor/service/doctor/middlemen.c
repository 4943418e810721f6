/* Addresses that act for others, and would be blamed for them unless declared. */
#include "sensor/service/doctor/checks.h"

enum { MANY_DNS_SERVERS = 10, MANY_FINGERPRINTS = 20 };

static const char *count_of(const struct distinct *set, const char *one, struct arena *arena) {
    return arena_printf(arena, "%u%s %s%s", set->count,
                        set->count == COUNT(set->hashes) ? " or more" : "", one,
                        set->count == 1 ? "" : "s");
}

/* As the configuration names it, or NULL for a plain host. */
static const char *guess_role(const struct surveyed_address *address) {
    if (address->hosts_behind.count >= 2)
        return "nat";
    /* One that asks nothing itself is never taken for a client. */
    if ((address->dns_clients.count && address->lookups) ||
        address->dns_servers.count >= MANY_DNS_SERVERS)
        return "resolver";
    if (address->proxy_clients.count && address->connections)
        return "proxy";
    return address->fingerprints.count >= MANY_FINGERPRINTS && !address->in_feed ? "nat" : NULL;
}

static enum host_role declared_role(const struct survey *survey, struct ip ip) {
    const struct declared_host *declared = config_host(survey->config, ip);
    return declared && declared->role != ROLE_POOL ? declared->role : ROLE_PLAIN;
}

bool is_middleman(const struct survey *survey, const struct surveyed_address *address) {
    return declared_role(survey, address->ip) != ROLE_PLAIN || guess_role(address);
}

static const char *describe(const char *role, const struct surveyed_address *address,
                            struct arena *arena) {
    if (strcmp(role, "proxy") == 0)
        return arena_printf(arena, "a proxy: it takes tunnels from %s and connects onward",
                            count_of(&address->proxy_clients, "client", arena));
    if (strcmp(role, "resolver") == 0 && address->dns_clients.count)
        return arena_printf(arena, "a resolver: it takes lookups from %s and asks onward",
                            count_of(&address->dns_clients, "client", arena));
    if (strcmp(role, "resolver") == 0)
        return arena_printf(arena, "a resolver whose own clients are not mirrored: it asks %s",
                            count_of(&address->dns_servers, "DNS server", arena));
    if (address->hosts_behind.count >= 2)
        return arena_printf(arena, "a NAT: its connections are those of %s in the feeds",
                            count_of(&address->hosts_behind, "other host", arena));
    return arena_printf(arena, "a NAT or a proxy: it shows %s of TLS client",
                        count_of(&address->fingerprints, "kind", arena));
}

void check_middlemen(struct diagnoses *all, const struct survey *survey) {
    size_t found = 0;
    TABLE_EACH(const struct surveyed_address, address, &survey->addresses) {
        const char *role = guess_role(address);
        if (!role || declared_role(survey, address->ip) != ROLE_PLAIN || ++found > MAX_LISTED)
            continue;
        char text[IP_TEXT_SIZE];
        const char *fix =
            arena_printf(&all->arena, "If so, add to hosts: {address: \"%s\", role: %s}",
                         ip_format(address->ip, text), role);
        diagnose(all, (struct diagnosis){role, DIAGNOSIS_WARNING, text, .fix = fix},
                 "%s looks like %s. It would be blamed for what others do.", text,
                 describe(role, address, &all->arena));
    }
    if (found > MAX_LISTED)
        diagnose(all, (struct diagnosis){"middlemen", .status = DIAGNOSIS_WARNING},
                 "%zu more addresses look like resolvers, proxies or NATs.", found - MAX_LISTED);
    else if (!found && survey->addresses.count)
        diagnose(all, (struct diagnosis){.check = "middlemen"},
                 "No undeclared address looks like a resolver, a proxy or a NAT.");
}
