/* Approvals as records. */
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/policy/config/config.h"

static const char *make_id(const struct approval *approval, char id[ID_SIZE]) {
    uint64_t hash =
        hash_text(hash_text(hash_text(0, approval->agent), approval->host), approval->user);
    for (size_t i = 0; i < approval->providers.count; i++)
        hash = hash_text(hash, approval->providers.items[i]);
    hash = approval->starts ? hash_number(hash, (uint64_t)approval->starts) : hash;
    SIGNALS_EACH(signal, approval->allow_signals & ~FIXED_SIGNALS)
        hash = hash_text(hash, signal_name(signal));
    return id_make(id, "approval %jx %jx %jd %s", (uintmax_t)hash,
                   (uintmax_t)(approval->allow_signals & FIXED_SIGNALS),
                   (intmax_t)approval->expires, approval->reason ? approval->reason : "");
}

bool approval_complete(struct approval *approval, struct arena *arena, struct error *error) {
    if (!approval->agent && !approval->host && !approval->user && !approval->providers.count)
        return error_set(error, "this approval would cover everything; give it at least one of "
                                "agent, host, user and provider");
    if (approval->expires && approval->starts >= approval->expires)
        return error_set(error, "this approval expires before it starts");
    char id[ID_SIZE];
    approval->id = arena_strdup(arena, make_id(approval, id));
    return true;
}

json_t *approval_to_json(const struct approval *approval) {
    json_t *json = json_object(), *providers = json_array(), *signals = json_array();
    for (size_t i = 0; i < approval->providers.count; i++)
        json_array_append_new(providers, json_text(approval->providers.items[i]));
    SIGNALS_EACH(signal, approval->allow_signals)
        json_array_append_new(signals, json_text(signal_name(signal)));
    char id[ID_SIZE];
    record_set(json, "id", json_text(make_id(approval, id)));
    record_set(json, "agent", json_text(approval->agent));
    record_set(json, "host", json_text(approval->host));
    record_set(json, "user", json_text(approval->user));
    record_set(json, "providers", providers);
    record_set(json, "allow_signals", signals);
    record_set_known(json, "starts", json_time(approval->starts));
    record_set(json, "expires", json_time(approval->expires));
    record_set(json, "reason", json_text(approval->reason));
    return json;
}

bool approval_from_json(const json_t *json, struct arena *arena, struct approval *out,
                        struct error *error) {
    *out = (struct approval){.agent = arena_strdup(arena, record_text(json, "agent")),
                             .host = arena_strdup(arena, record_text(json, "host")),
                             .user = arena_strdup(arena, record_text(json, "user")),
                             .starts = record_time(json, "starts"),
                             .expires = record_time(json, "expires"),
                             .reason = arena_strdup(arena, record_text(json, "reason"))};
    const json_t *expires = json_object_get(json, "expires");
    if (expires && !json_is_null(expires) && !out->expires)
        return error_set(error, "the approval's expiry is not a time");
    const json_t *providers = json_object_get(json, "providers");
    for (size_t i = 0; i < json_array_size(providers); i++) {
        const char *name = json_string_value(json_array_get(providers, i));
        if (!name)
            return error_set(error, "the approval's providers are not all names");
        ARENA_PUSH(arena, out->providers.items, out->providers.count, arena_strdup(arena, name));
    }
    const json_t *signals = json_object_get(json, "allow_signals");
    for (size_t i = 0; i < json_array_size(signals); i++) {
        const char *name = json_string_value(json_array_get(signals, i));
        enum signal signal = signal_register(name);
        if (signal == SIGNAL_NONE)
            return error_set(error, "there is no signal \"%s\" to allow", name ? name : "");
        out->allow_signals |= SIGNAL_BIT(signal);
    }
    return approval_complete(out, arena, error);
}
