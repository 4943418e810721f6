/* Questions that the other stages ask of the configuration. */
#include "parsers/base/text.h"
#include "sensor/policy/config/config.h"

bool targets_have_name(const struct target_list *targets, const char *name) {
    return list_has_glob(targets->names, name);
}

bool targets_have_address(const struct target_list *targets, struct ip ip) {
    for (size_t i = 0; i < targets->network_count; i++)
        if (network_contains(&targets->networks[i], ip))
            return ip_is_known(ip);
    return false;
}

const struct declared_host *config_host(const struct config *config, struct ip ip) {
    const struct declared_host *best = NULL;
    for (size_t i = 0; i < config->host_count; i++) {
        const struct declared_host *host = &config->hosts[i];
        if (network_contains(&host->address, ip) &&
            (!best || host->address.prefix > best->address.prefix))
            best = host;
    }
    return best;
}

/* Whether `label` is the first label of `name`. The start of an address is no name. */
static bool is_short_name_of(const char *label, const char *name) {
    size_t length = strlen(label);
    return !strchr(label, '.') && strspn(label, "0123456789") < length &&
           strncasecmp(label, name, length) == 0 && name[length] == '.';
}

bool config_in_scope(const struct config *config, const char *host, const char *host_id) {
    struct text_list scope = config->scope_hosts;
    for (size_t i = 0; host && i < scope.count; i++)
        if (is_short_name_of(scope.items[i], host) || is_short_name_of(host, scope.items[i]))
            return true;
    return scope.count == 0 || list_has_glob(scope, host) || list_has_glob(scope, host_id);
}

const struct sandbox *config_sandbox_of_address(const struct config *config, struct ip ip) {
    for (size_t i = 0; i < config->sandbox_count; i++)
        if (targets_have_address(&config->sandboxes[i].networks, ip))
            return &config->sandboxes[i];
    return NULL;
}

const struct sandbox *config_sandbox_of_container(const struct config *config, const char *name,
                                                  const char *namespace_name) {
    for (size_t i = 0; i < config->sandbox_count; i++) {
        const struct sandbox *sandbox = &config->sandboxes[i];
        if (list_has_glob(sandbox->containers, name) ||
            list_has_glob(sandbox->namespaces, namespace_name))
            return sandbox;
    }
    return NULL;
}

const struct sandbox *config_sandbox_named(const struct config *config, const char *name) {
    for (size_t i = 0; i < config->sandbox_count; i++)
        if (text_equal(config->sandboxes[i].name, name))
            return &config->sandboxes[i];
    return NULL;
}

static bool asset_has_name(const struct asset *asset, const char *name) {
    for (size_t i = 0; name && i < asset->match.names.count; i++)
        if (is_short_name_of(asset->match.names.items[i], name))
            return true;
    return targets_have_name(&asset->match, name);
}

const struct asset *config_asset(const struct config *config, const char *name, struct ip ip) {
    const struct asset *found = NULL;
    for (size_t i = 0; i < config->asset_count; i++) {
        const struct asset *asset = &config->assets[i];
        if ((!found || asset->backup > found->backup) &&
            (asset_has_name(asset, name) || targets_have_address(&asset->match, ip)))
            found = asset;
    }
    return found;
}

const struct freeze *config_freeze(const struct config *config, nanos time) {
    for (size_t i = 0; i < config->freeze_count; i++)
        if (config->freezes[i].from <= time && time < config->freezes[i].to)
            return &config->freezes[i];
    return NULL;
}
