/* The operator's configuration, as docs/configuration.md describes it. Read-only once loaded, so
 * any thread may use it. A text that was not given is NULL; other values have their defaults. */
#pragma once
#include "parsers/base/arena.h"
#include "parsers/base/ip.h"
#include "parsers/base/text.h"
#include "sensor/base/error.h"
#include "sensor/base/record.h"
#include "sensor/policy/signals.h"

/* A list that the operator writes as a mix of names, patterns, addresses and networks. */
struct target_list {
    struct text_list names; /* lower case; in `protected`, one without a dot is a word */
    struct network *networks;
    size_t network_count;
};

/* Written as KEY, KEY_file or KEY_env. */
struct secret {
    const char *value, *file, *env;
};

enum host_role { ROLE_PLAIN, ROLE_RESOLVER, ROLE_PROXY, ROLE_NAT, ROLE_POOL };

struct declared_host {
    struct network address;
    const char *name;
    enum host_role role;
};

struct approval {
    const char *id;                  /* made from the other fields */
    const char *agent, *host, *user; /* patterns */
    struct text_list providers;      /* `provider`: one or a list; none means any */
    signal_set allow_signals;
    nanos starts;  /* the first instant covered; 0 reaches back for ever */
    nanos expires; /* the first instant not covered; 0 for never */
    const char *reason;
};

struct sandbox {
    const char *name;
    struct target_list networks;
    struct text_list containers, namespaces; /* patterns */
    struct target_list allow;
};

struct asset {
    const char *name;
    bool backup; /* the `kind`; otherwise production */
    struct target_list match;
};

struct freeze {
    const char *name;
    nanos from, to; /* `to` is the first instant outside */
};

struct feed_config {
    const char *path, *host;
    const char *site;               /* of its addresses; NULL for the configuration's `site` */
    const char *format;             /* NULL to recognise it by content */
    const struct node *format_node; /* only the rules can say whether it exists */
    bool force_host;                /* `host` overrules the one that records name */
};

struct redis_config {
    const char *url; /* NULL for the in-memory store */
    const char *user;
    struct secret password;
    const char *ca_file, *cert_file, *key_file;
    const char *prefix;         /* "agenttap" */
    struct text_list sentinels; /* HOST:PORT */
    const char *master;
    struct secret sentinel_password;
    nanos timeout; /* 2s */
};

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_OCSF, FORMAT_ECS, FORMAT_CEF };

/* The keys that any sink may have. Its type and that type's own keys are checked by
 * sinks_check_keys(), so that a new type needs no change here. */
struct sink_config {
    const struct node *node; /* where it was written, with all of its keys; may be NULL */
    const char *type;        /* lower case */
    const char *name;        /* unique; defaults to the type, with a number after the first */
    enum format format;
    bool format_given;
    const char *url, *user;
    struct secret token, password;
    const char *ca_file, *cert_file, *key_file;
    struct text_list headers; /* "Name: value" */
    struct text_list records; /* record types; none means the type's default */
    bool sessions_at_stop;    /* takes sessions only from sinks_send_summary() */
    enum severity min_severity;
    nanos repeat_after;
    nanos timeout;  /* 10s */
    uint64_t spool; /* bytes; 256MiB */
};

struct feed_token {
    struct secret token;
    struct text_list hosts;       /* patterns; none means any */
    struct target_list addresses; /* that its hosts may have; none means any */
    const char *site;
};

enum console_role { CONSOLE_VIEWER, CONSOLE_ANALYST };

struct console_account {
    const char *name; /* without a token, it may be a pattern for the names that the proxy gives */
    enum console_role role;
    struct secret token;
};

struct console_config {
    const char *listen; /* [ADDRESS:]PORT */
    const char *cert_file, *key_file;
    struct text_list names; /* by which browsers reach it, besides addresses and localhost */
    struct console_account *accounts;
    size_t account_count;
    struct target_list proxies; /* whose `proxy_header` names who signed in */
    const char *proxy_header;
};

struct hook_config {
    struct text_list command;
    nanos timeout; /* 60s */
};

enum unapproved_route { UNAPPROVED_ISOLATE, UNAPPROVED_REVIEW };

enum kernel_filter_mode { KERNEL_FILTER_AUTO, KERNEL_FILTER_OFF, KERNEL_FILTER_XDP };

struct config {
    struct text_list rules;      /* folders, read before those of --rules */
    struct target_list internal; /* uploads there are no exfiltration */
    enum unapproved_route unapproved;
    struct text_list llm_domains, harness_keywords, scope_hosts;
    unsigned lookback_days; /* 14 */
    bool lookback_given;
    const char *site;      /* "default" */
    const char *sensor;    /* this sensor's name in evidence */
    const char *state_dir; /* spools and feed positions */
    struct declared_host *hosts;
    size_t host_count;
    struct approval *approvals;
    size_t approval_count;
    struct sandbox *sandboxes;
    size_t sandbox_count;
    struct asset *assets; /* `protected` */
    size_t asset_count;
    struct freeze *freezes;
    size_t freeze_count;
    struct feed_config *feeds;
    size_t feed_count;
    struct redis_config redis;
    struct sink_config *sinks;
    size_t sink_count;
    struct {
        uint64_t memory;              /* 1GiB */
        nanos max_skew, max_lateness; /* 5m, 1h */
    } limits;
    struct {
        struct text_list interfaces;
        const char *filter;
        enum kernel_filter_mode kernel_filter;
        const char *user; /* to run as once the interfaces are open */
        uint64_t buffer;  /* the kernel's ring, per thread; 64MiB */
    } capture;
    struct {
        const char *feeds, *metrics; /* [ADDRESS:]PORT */
        const char *cert_file, *key_file;
        struct feed_token *tokens;
        size_t token_count;
    } listen;
    struct {
        nanos silent_after, feed_dead_after, host_quiet_after; /* 5m, 15m, 1h */
    } health;
    struct hook_config isolate, release;
    struct console_config console;
    unsigned usage_days;                          /* 400 */
    const struct node *signal_uses[SIGNAL_LIMIT]; /* for rules_load() to check */
    struct arena arena;
};

/* `path` may be NULL. Each of `sets` is KEY=VALUE, with dots in KEY for nested keys. */
struct config *config_load(const char *path, struct text_list sets, struct error *error);
void config_free(struct config *config); /* accepts NULL */

/* Gives NULL in `out` where none is set. */
MUST_USE bool secret_read(const struct secret *secret, struct arena *arena, const char **out,
                          struct error *error);
MUST_USE bool duration_parse(const char *text, nanos *out); /* 90s, 5m, 24h, 14d */
MUST_USE bool size_parse(const char *text, uint64_t *out);  /* 512MiB, 2GB */
MUST_USE bool format_parse(const char *name, enum format *out);

/* The narrowest entry of `hosts` that holds the address, or NULL. */
const struct declared_host *config_host(const struct config *config, struct ip ip);
bool config_in_scope(const struct config *config, const char *host, const char *host_id);
const struct sandbox *config_sandbox_of_address(const struct config *config, struct ip ip);
/* Either may be NULL. */
const struct sandbox *config_sandbox_of_container(const struct config *config, const char *name,
                                                  const char *namespace_name);
const struct sandbox *config_sandbox_named(const struct config *config, const char *name);
/* The protected asset with that name or address, a backup first. Either may be unknown. */
const struct asset *config_asset(const struct config *config, const char *name, struct ip ip);
const struct freeze *config_freeze(const struct config *config, nanos time);
bool targets_have_name(const struct target_list *targets, const char *name);
bool targets_have_address(const struct target_list *targets, struct ip ip);

/* Checks that the approval is limited in some way, and fills in its id. */
MUST_USE bool approval_complete(struct approval *approval, struct arena *arena,
                                struct error *error);
/* The form in docs/records.md, which the store keeps too. Both fill in the id. */
json_t *approval_to_json(const struct approval *approval);
MUST_USE bool approval_from_json(const json_t *json, struct arena *arena, struct approval *out,
                                 struct error *error);
