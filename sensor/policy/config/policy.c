/* Hosts, approvals, sandboxes, protected assets and freezes. */
#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"
#include "sensor/policy/config/sections.h"

static const struct field host_fields[] = {
    FIELD(struct declared_host, "address", address, read_network, .required = true),
    FIELD(struct declared_host, "name", name, read_text),
    FIELD(struct declared_host, "role", role, read_choice,
          CHOICES("host", "resolver", "proxy", "nat", "pool")),
    {0}};

const struct section host_section = {.fields = host_fields, .size = sizeof(struct declared_host)};

static bool read_time(struct reading *reading, const struct node *node, const struct field *field,
                      void *out) {
    const char *text;
    if (!read_text(reading, node, field, (void *)&text))
        return false;
    /* A short number would pass for a time in 1970. */
    bool short_number = strlen(text) < 8 && !text[strspn(text, "0123456789")];
    switch (short_number ? TIME_NOT_A_TIME : time_parse(text, strlen(text), out)) {
    case TIME_OK:
        return true;
    case TIME_AMBIGUOUS:
        return value_fail(reading, node, "is ambiguous; write the date as YYYY-MM-DD");
    case TIME_OUT_OF_RANGE:
        return value_fail(reading, node, "is out of range; write a date from 1970 to 2099");
    default:
        return value_fail(reading, node,
                          "is not a date or a time; write 2026-12-31 or 2026-12-31T18:00:00Z");
    }
}

/* A date alone lasts through that day. */
static bool read_end(struct reading *reading, const struct node *node, const struct field *field,
                     void *out) {
    nanos *end = out;
    if (!read_time(reading, node, field, end))
        return false;
    if (time_is_bare_date(node->text, *end))
        *end = MIN(*end + DAY, TIME_MAX);
    return true;
}

static bool read_signal_set(struct reading *reading, const struct node *node,
                            const struct field *field, void *out) {
    struct node list;
    if (!node_items(reading, node, true, &list))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        enum signal signal;
        if (!read_signal(reading, &list.children[i], field, &signal))
            return false;
        *(signal_set *)out |= SIGNAL_BIT(signal);
    }
    return true;
}

static bool finish_approval(struct reading *reading, const struct node *map, void *out) {
    static const char *const limits[] = {"agent", "host", "user", "provider", "providers"};
    for (size_t i = 0; i < COUNT(limits); i++) {
        const struct node *limit = node_child(map, limits[i]);
        if (limit &&
            (limit->kind == NODE_LIST ? !limit->count : limit->kind == NODE_EMPTY && !*limit->text))
            return node_fail(limit, reading->error,
                             "%s is blank, which would approve any; fill it in or remove the key",
                             limit->key);
    }
    struct approval *approval = out;
    struct error cause;
    return approval_complete(approval, reading->arena, &cause) ||
           node_fail(map, reading->error, "%s", cause.text);
}

static const struct field approval_fields[] = {
    FIELD(struct approval, "agent", agent, read_text),
    FIELD(struct approval, "host", host, read_text),
    FIELD(struct approval, "user", user, read_text),
    FIELD(struct approval, "provider", providers, read_texts),
    FIELD(struct approval, "providers", providers, read_texts, .alias = true),
    FIELD(struct approval, "allow_signals", allow_signals, read_signal_set),
    FIELD(struct approval, "starts", starts, read_time),
    FIELD(struct approval, "expires", expires, read_end),
    FIELD(struct approval, "reason", reason, read_text),
    {0}};

const struct section approval_section = {
    .fields = approval_fields, .size = sizeof(struct approval), .finish = finish_approval};

enum target_kinds { ONLY_NETWORKS, NAMES_TOO, WORDS_TOO };

/* So that a mistyped network is an error, and not a name that never matches. */
static bool meant_as_address(const char *text) {
    size_t digits = strspn(text, "0123456789.*/-");
    if (!text[digits] && strchr(text, '.'))
        return true;
    return strstr(text, "::") && !text[strspn(text, "0123456789abcdefABCDEF:./")];
}

static bool add_target(struct reading *reading, const struct node *item, enum target_kinds kinds,
                       struct target_list *targets) {
    struct network network;
    if (kinds == ONLY_NETWORKS || meant_as_address(item->text) ||
        network_parse(item->text, &network)) {
        if (!read_network(reading, item, NULL, &network))
            return false;
        ARENA_PUSH(reading->arena, targets->networks, targets->network_count, network);
        return true;
    }
    const char *name = text_lower(arena_strdup(reading->arena, item->text));
    bool word = kinds == WORDS_TOO && (!strchr(name, '.') || strchr(name, '/'));
    if (!word && !node_host_name(reading, item, &name))
        return false;
    ARENA_PUSH(reading->arena, targets->names.items, targets->names.count, name);
    return true;
}

static bool add_targets(struct reading *reading, const struct node *node, enum target_kinds kinds,
                        struct target_list *targets) {
    struct node list;
    if (!node_items(reading, node, true, &list))
        return false;
    for (size_t i = 0; i < list.count; i++)
        if (!add_target(reading, &list.children[i], kinds, targets))
            return false;
    return true;
}

bool read_networks(struct reading *reading, const struct node *node, const struct field *field,
                   void *out) {
    (void)field;
    return add_targets(reading, node, ONLY_NETWORKS, out);
}

bool read_targets(struct reading *reading, const struct node *node, const struct field *field,
                  void *out) {
    (void)field;
    return add_targets(reading, node, NAMES_TOO, out);
}

static bool read_asset_match(struct reading *reading, const struct node *node,
                             const struct field *field, void *out) {
    (void)field;
    const struct target_list *match = out;
    return add_targets(reading, node, WORDS_TOO, out) &&
           (match->names.count || match->network_count ||
            node_fail(node, reading->error, "match is empty; list names, networks or words"));
}

static bool finish_sandbox(struct reading *reading, const struct node *map, void *out) {
    const struct sandbox *sandbox = out;
    return sandbox->networks.network_count || sandbox->containers.count ||
           sandbox->namespaces.count ||
           node_fail(map, reading->error,
                     "sandbox \"%s\" has no members; add networks, containers or namespaces",
                     sandbox->name);
}

static const struct field sandbox_fields[] = {
    FIELD(struct sandbox, "name", name, read_text, .required = true),
    FIELD(struct sandbox, "networks", networks, read_networks),
    FIELD(struct sandbox, "containers", containers, read_texts),
    FIELD(struct sandbox, "namespaces", namespaces, read_texts),
    FIELD(struct sandbox, "allow", allow, read_targets),
    {0}};

const struct section sandbox_section = {
    .fields = sandbox_fields, .size = sizeof(struct sandbox), .finish = finish_sandbox};

static bool read_asset_kind(struct reading *reading, const struct node *node,
                            const struct field *field, void *out) {
    unsigned kind = 0;
    bool ok = read_choice(reading, node, field, &kind);
    *(bool *)out = kind == 1;
    return ok;
}

static const struct field asset_fields[] = {
    FIELD(struct asset, "name", name, read_text, .required = true),
    FIELD(struct asset, "kind", backup, read_asset_kind, CHOICES("production", "backup")),
    FIELD(struct asset, "match", match, read_asset_match, .required = true),
    {0}};

const struct section asset_section = {.fields = asset_fields, .size = sizeof(struct asset)};

static bool finish_freeze(struct reading *reading, const struct node *map, void *out) {
    const struct freeze *freeze = out;
    return freeze->from < freeze->to ||
           node_fail(map, reading->error,
                     "freeze \"%s\" ends before it starts; make \"to\" later than \"from\"",
                     freeze->name);
}

static const struct field freeze_fields[] = {
    FIELD(struct freeze, "name", name, read_text),
    FIELD(struct freeze, "from", from, read_time, .required = true),
    FIELD(struct freeze, "to", to, read_end, .required = true),
    {0}};

const struct section freeze_section = {freeze_fields, sizeof(struct freeze),
                                       &(const struct freeze){.name = "freeze"}, finish_freeze};
