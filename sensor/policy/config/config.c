/* The configuration's top level. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/policy/config/sections.h"

enum { MAX_DAYS = 36500 };

/* Subdomains are always included, so a leading "*." adds nothing. */
static bool read_domains(struct reading *reading, const struct node *node,
                         const struct field *field, void *out) {
    (void)field;
    struct text_list *domains = out;
    struct node list;
    if (!node_items(reading, node, true, &list))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        const char *name;
        if (!node_host_name(reading, &list.children[i], &name))
            return false;
        name += text_starts(name, "*.") ? 2 : 0;
        const char *last_dot = strrchr(name, '.');
        if (strchr(last_dot ? last_dot : name, '*'))
            return value_fail(reading, &list.children[i],
                              "matches too much; write a name like llm.corp.example");
        ARENA_PUSH(reading->arena, domains->items, domains->count, name);
    }
    return true;
}

static bool read_lookback(struct reading *reading, const struct node *node,
                          const struct field *field, void *out) {
    struct config *config = out;
    config->lookback_given = true;
    return read_count(reading, node, field, &config->lookback_days);
}

static const struct field limit_fields[] = {
    FIELD(struct config, "memory", limits.memory, read_size),
    FIELD(struct config, "max_skew", limits.max_skew, read_duration),
    FIELD(struct config, "max_lateness", limits.max_lateness, read_duration),
    {0}};

static const struct field capture_fields[] = {
    FIELD(struct config, "interfaces", capture.interfaces, read_texts),
    FIELD(struct config, "filter", capture.filter, read_text),
    FIELD(struct config, "kernel_filter", capture.kernel_filter, read_choice,
          CHOICES("auto", "off", "xdp")),
    FIELD(struct config, "user", capture.user, read_text),
    FIELD(struct config, "buffer", capture.buffer, read_size),
    {0}};

static const struct field health_fields[] = {
    FIELD(struct config, "silent_after", health.silent_after, read_duration),
    FIELD(struct config, "feed_dead_after", health.feed_dead_after, read_duration),
    FIELD(struct config, "host_quiet_after", health.host_quiet_after, read_duration),
    {0}};

static const struct field hook_fields[] = {
    FIELD(struct hook_config, "command", command, read_phrases),
    FIELD(struct hook_config, "timeout", timeout, read_duration),
    {0}};

static const struct section hook_section = {.fields = hook_fields};

/* A mapping whose fields are members of the config itself. */
#define GROUP(name, table)                                                                         \
    {                                                                                              \
        .key = name, .read = read_section, .section = &(const struct section) {                    \
            .fields = (table)                                                                      \
        }                                                                                          \
    }

static const struct field config_fields[] = {
    {.key = "version", .read = read_elsewhere},
    FIELD(struct config, "llm_domains", llm_domains, read_domains),
    FIELD(struct config, "harness_keywords", harness_keywords, read_texts),
    FIELD(struct config, "scope_hosts", scope_hosts, read_texts),
    {.key = "lookback_days", .read = read_lookback, .least = 1, .most = MAX_DAYS},
    FIELD(struct config, "rules", rules, read_phrases),
    FIELD(struct config, "internal", internal, read_targets),
    FIELD(struct config, "unapproved", unapproved, read_choice, CHOICES("isolate", "review")),
    FIELD(struct config, "site", site, read_text),
    FIELD(struct config, "sensor", sensor, read_text),
    FIELD(struct config, "state_dir", state_dir, read_text),
    SECTIONS(struct config, "hosts", hosts, host_count, host_section),
    SECTIONS(struct config, "approvals", approvals, approval_count, approval_section),
    SECTIONS(struct config, "sandboxes", sandboxes, sandbox_count, sandbox_section),
    SECTIONS(struct config, "protected", assets, asset_count, asset_section),
    SECTIONS(struct config, "freezes", freezes, freeze_count, freeze_section),
    SECTIONS(struct config, "feeds", feeds, feed_count, feed_section),
    FIELD(struct config, "redis", redis, read_section, .section = &redis_section),
    SECTIONS(struct config, "sinks", sinks, sink_count, sink_section),
    GROUP("limits", limit_fields),
    GROUP("capture", capture_fields),
    {.key = "listen", .read = read_section, .section = &listen_section},
    GROUP("health", health_fields),
    FIELD(struct config, "isolate", isolate, read_section, .section = &hook_section),
    FIELD(struct config, "release", release, read_section, .section = &hook_section),
    FIELD(struct config, "console", console, read_section, .section = &console_section),
    FIELD(struct config, "usage_days", usage_days, read_count, .least = 1, .most = MAX_DAYS),
    {0}};

static const struct config defaults = {
    .lookback_days = 14,
    .site = "default",
    .redis = {.prefix = "agenttap", .timeout = 2 * SECOND},
    .limits = {.memory = 1 << 30, .max_skew = 5 * MINUTE, .max_lateness = HOUR},
    .capture = {.buffer = 64 << 20},
    .health = {.silent_after = 5 * MINUTE,
               .feed_dead_after = 15 * MINUTE,
               .host_quiet_after = HOUR},
    .isolate = {.timeout = MINUTE},
    .release = {.timeout = MINUTE},
    .usage_days = 400};

static bool read_config(struct config *config, const char *path, struct text_list sets,
                        struct error *error) {
    static const struct section top = {.fields = config_fields};
    struct reading reading = {&config->arena, error, config->signal_uses};
    struct node root = {.path = "--set"};
    if (path && !document_load(path, &config->arena, &root, error))
        return false;
    root.key = "the configuration";
    bool settable = root.kind == NODE_MAP || root.kind == NODE_EMPTY;
    for (size_t i = 0; settable && i < sets.count; i++)
        if (!document_set(&root, sets.items[i], &config->arena, error))
            return false;
    return check_version(&reading, &root) && section_read(&reading, &root, &top, config) &&
           sinks_name(&reading, node_child(&root, "sinks"), config);
}

struct config *config_load(const char *path, struct text_list sets, struct error *error) {
    struct config *config = must_alloc(sizeof *config);
    *config = defaults;
    if (read_config(config, path, sets, error))
        return config;
    config_free(config);
    return NULL;
}

void config_free(struct config *config) {
    if (config)
        arena_free(&config->arena);
    free(config);
}
