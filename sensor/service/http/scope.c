#include "sensor/service/http/scope.h"

#include "sensor/facts/identity.h"

/* Long enough to span a quiet host's records, and short enough for an address to pass on. */
#define ADDRESS_HELD_FOR HOUR

/* Addresses in a pool or behind a NAT change hands all the time. */
static bool is_held_by_another(const struct scope_check *check, const char *site,
                               struct ip address) {
    const struct declared_host *declared = config_host(check->config, address);
    if (declared && (declared->role == ROLE_POOL || declared->role == ROLE_NAT))
        return false;
    const struct roster_entry *holder = roster_holder(check->roster, site ?: check->config->site,
                                                      address, check->now - ADDRESS_HELD_FOR);
    return holder && !list_has_glob(check->scope->hosts, reporter_name(holder));
}

static bool may_claim(struct scope_check *check, const char *site, struct ip address) {
    const struct token_scope *scope = check->scope;
    if (!ip_is_known(address) || ip_is_loopback(address))
        return true;
    bool allowed = scope->addresses.network_count ? targets_have_address(&scope->addresses, address)
                                                  : !is_held_by_another(check, site, address);
    check->addresses_ignored += !allowed;
    return allowed;
}

static void confine_addresses(struct scope_check *check, struct event *event, struct arena *arena) {
    struct ip *kept = NULL;
    size_t count = 0;
    for (size_t i = 0; i < event->host.address_count; i++)
        if (may_claim(check, event->site, event->host.addresses[i]))
            ARENA_PUSH(arena, kept, count, event->host.addresses[i]);
    event->host.addresses = kept;
    event->host.address_count = count;
    struct ip *local = &event->net.client.ip;
    if (!ip_equal(*local, event->container.address) && !may_claim(check, event->site, *local))
        *local = (struct ip){0};
}

/* See SCOPED_ID_MARK. */
static void confine_id(const struct token_scope *scope, struct event_host *host,
                       struct arena *arena) {
    char *name = arena_text(arena, host->name, short_name_length(host->name));
    bool by_short_name = list_has_glob(scope->hosts, name);
    if (!by_short_name)
        name = arena_strdup(arena, host->name);
    if (host->id || !by_short_name)
        host->id = arena_printf(arena, "%s%c%s", text_lower(name), SCOPED_ID_MARK, host->id ?: "");
}

bool scope_confine(struct scope_check *check, struct event *event, struct arena *arena) {
    const struct token_scope *scope = check->scope;
    if (!scope_is_limited(scope))
        return true;
    /* A network log speaks about any host, whatever name it is posted under. */
    if (event_is_network_log(event->kind) ||
        (scope->hosts.count && !list_has_glob(scope->hosts, event->host.name ?: event->host.id)))
        return false;
    confine_addresses(check, event, arena);
    if (scope->hosts.count && event->host.name)
        confine_id(scope, &event->host, arena);
    return true;
}
