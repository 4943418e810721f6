/* Feeds, Redis, sinks and listeners. No error here shows a URL or a secret. */
#include "parsers/base/text.h"
#include "parsers/feeds/stream.h"
#include "sensor/config/sections.h"

#define SECRET_FIELDS(type, name, member, is_alias)                                                \
    FIELD(type, name, member.value, read_text, .alias = (is_alias)),                               \
        FIELD(type, name "_file", member.file, read_text, .alias = (is_alias)),                    \
        FIELD(type, name "_env", member.env, read_text, .alias = (is_alias))

#define TLS_FIELDS(type)                                                                           \
    FIELD(type, "ca_file", ca_file, read_text), FIELD(type, "cert_file", cert_file, read_text),    \
        FIELD(type, "key_file", key_file, read_text)

static const char *const format_names[] = {"text", "json", "ocsf", "ecs", "cef", NULL};
static const char *const severity_names[] = {"info", "low", "medium", "high", "critical", NULL};
static const char *const sink_names[] = {"stdout",  "file",    "syslog", "splunk",
                                         "elastic", "webhook", "redis",  NULL};

bool format_parse(const char *name, enum format *out) {
    for (unsigned i = 0; format_names[i]; i++)
        if (strcasecmp(name, format_names[i]) == 0) {
            *out = (enum format)i;
            return true;
        }
    return false;
}

static int secret_sources(const struct secret *secret) {
    return (secret->value != NULL) + (secret->file != NULL) + (secret->env != NULL);
}

static bool check_secret(struct reading *reading, const struct node *map, const char *key,
                         const struct secret *secret) {
    return secret_sources(secret) <= 1 ||
           node_fail(map, reading->error, "give only one of %s, %s_file and %s_env", key, key, key);
}

static bool read_feed_format(struct reading *reading, const struct node *node,
                             const struct field *field, void *out) {
    struct text_list names = {0};
    if (!read_text(reading, node, field, out))
        return false;
    if (feed_format_exists(node->text))
        return true;
    for (const char *name; (name = feed_format_name(names.count));)
        ARENA_PUSH(reading->arena, names.items, names.count, name);
    return value_fail(reading, node,
                      arena_printf(reading->arena, "is no feed format; %s",
                                   suggest(reading->arena, node->text, names)));
}

static const struct field feed_fields[] = {
    FIELD(struct feed_config, "path", path, read_text, .required = true),
    FIELD(struct feed_config, "host", host, read_text),
    FIELD(struct feed_config, "format", format, read_feed_format),
    {0}};

const struct section feed_section = {.fields = feed_fields, .size = sizeof(struct feed_config)};

static bool finish_redis(struct reading *reading, const struct node *map, void *out) {
    const struct redis_config *redis = out;
    if (redis->sentinels.count && !redis->master)
        return node_fail(map, reading->error,
                         "redis has sentinels but no \"master\"; add the name that they monitor");
    return check_secret(reading, map, "password", &redis->password) &&
           check_secret(reading, map, "sentinel_password", &redis->sentinel_password);
}

static const struct field redis_fields[] = {
    FIELD(struct redis_config, "url", url, read_text),
    FIELD(struct redis_config, "user", user, read_text),
    FIELD(struct redis_config, "username", user, read_text, .alias = true),
    SECRET_FIELDS(struct redis_config, "password", password, false),
    TLS_FIELDS(struct redis_config),
    FIELD(struct redis_config, "prefix", prefix, read_text),
    FIELD(struct redis_config, "sentinels", sentinels, read_texts),
    FIELD(struct redis_config, "master", master, read_text),
    SECRET_FIELDS(struct redis_config, "sentinel_password", sentinel_password, false),
    FIELD(struct redis_config, "timeout", timeout, read_duration),
    {0}};

const struct section redis_section = {.fields = redis_fields, .finish = finish_redis};

/* Either a mapping, or a list of "Name: value". */
static bool read_headers(struct reading *reading, const struct node *node,
                         const struct field *field, void *out) {
    struct text_list *headers = out;
    const struct node *items = node->kind == NODE_TEXT ? node : node->children;
    for (size_t i = 0; i < (node->kind == NODE_TEXT ? 1 : node->count); i++) {
        bool unquoted = node->kind == NODE_LIST && items[i].kind == NODE_MAP && items[i].count == 1;
        const struct node *item = unquoted ? items[i].children : &items[i];
        const char *header;
        if (!read_text(reading, item, field, (void *)&header))
            return false;
        if (unquoted || node->kind == NODE_MAP)
            header = arena_printf(reading->arena, "%s: %s", item->key, header);
        if (!strchr(header, ':') || strpbrk(header, "\r\n"))
            return node_fail(item, reading->error, "write each header on one line, as Name: value");
        ARENA_PUSH(reading->arena, headers->items, headers->count, header);
    }
    return true;
}

static bool check_sink_target(struct reading *reading, const struct node *map,
                              const struct sink_config *sink) {
    const char *type = sink_names[sink->type], *url = sink->url ? sink->url : "";
    switch (sink->type) {
    case SINK_FILE:
        return sink->path || node_fail(map, reading->error, "a file sink has no \"path\"; add one");
    case SINK_SYSLOG:
        return *url || node_fail(map, reading->error,
                                 "a syslog sink has no \"url\"; add one like tcp://HOST:514");
    case SINK_SPLUNK:
    case SINK_ELASTIC:
    case SINK_WEBHOOK:
        return text_glob("http://?*", url) || text_glob("https://?*", url) ||
               node_fail(*url ? node_child(map, "url") : map, reading->error,
                         "a %s sink needs a \"url\" that starts with https:// or http://", type);
    default:
        return true;
    }
}

static bool finish_sink(struct reading *reading, const struct node *map, void *out) {
    struct sink_config *sink = out;
    const struct node *format = node_child(map, "format");
    sink->format_given = format && format->kind != NODE_EMPTY;
    return check_sink_target(reading, map, sink) &&
           check_secret(reading, map, "token", &sink->token) &&
           check_secret(reading, map, "password", &sink->password);
}

static const struct field sink_fields[] = {
    FIELD(struct sink_config, "type", type, read_choice, .choices = sink_names, .required = true),
    FIELD(struct sink_config, "name", name, read_text),
    FIELD(struct sink_config, "format", format, read_choice, .choices = format_names),
    FIELD(struct sink_config, "url", url, read_text),
    FIELD(struct sink_config, "path", path, read_text),
    FIELD(struct sink_config, "user", user, read_text),
    FIELD(struct sink_config, "username", user, read_text, .alias = true),
    SECRET_FIELDS(struct sink_config, "token", token, false),
    SECRET_FIELDS(struct sink_config, "api_key", token, true),
    SECRET_FIELDS(struct sink_config, "password", password, false),
    TLS_FIELDS(struct sink_config),
    FIELD(struct sink_config, "index", index, read_text),
    FIELD(struct sink_config, "sourcetype", sourcetype, read_text),
    FIELD(struct sink_config, "stream", stream, read_text),
    FIELD(struct sink_config, "facility", facility, read_text),
    FIELD(struct sink_config, "framing", framing, read_text),
    FIELD(struct sink_config, "headers", headers, read_headers),
    FIELD(struct sink_config, "records", records, read_texts),
    FIELD(struct sink_config, "min_severity", min_severity, read_choice, .choices = severity_names),
    FIELD(struct sink_config, "repeat_after", repeat_after, read_duration),
    FIELD(struct sink_config, "timeout", timeout, read_duration),
    FIELD(struct sink_config, "spool", spool, read_size),
    {0}};

static const struct sink_config sink_defaults = {
    .format = FORMAT_JSON, .timeout = 10 * SECOND, .spool = 256 << 20};

const struct section sink_section = {sink_fields, sizeof(struct sink_config), &sink_defaults,
                                     finish_sink};

static size_t sinks_named(const struct config *config, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < config->sink_count; i++)
        count += text_equal(config->sinks[i].name, name);
    return count;
}

bool sinks_name(struct reading *reading, const struct node *list, struct config *config) {
    enum { MAX_SINKS = 64 };
    if (config->sink_count > MAX_SINKS)
        return node_fail(list, reading->error, "more than %d sinks; remove some", MAX_SINKS);
    for (size_t i = 0; i < config->sink_count; i++) {
        struct sink_config *sink = &config->sinks[i];
        if (sink->name && sinks_named(config, sink->name) > 1)
            return node_fail(&list->children[i], reading->error,
                             "two sinks are named \"%s\"; rename one", sink->name);
        const char *name = sink_names[sink->type];
        for (unsigned number = 2; !sink->name; number++) {
            if (!sinks_named(config, name))
                sink->name = name;
            name = arena_printf(reading->arena, "%s-%u", sink_names[sink->type], number);
        }
    }
    return true;
}

static bool finish_token(struct reading *reading, const struct node *map, void *out) {
    const struct feed_token *token = out;
    return secret_sources(&token->token) == 1 ||
           node_fail(map, reading->error, "give exactly one of token, token_file and token_env");
}

static const struct field token_fields[] = {SECRET_FIELDS(struct feed_token, "token", token, false),
                                            FIELD(struct feed_token, "hosts", hosts, read_texts),
                                            {0}};

static const struct section token_section = {
    .fields = token_fields, .size = sizeof(struct feed_token), .finish = finish_token};

static const struct field listen_fields[] = {
    FIELD(struct config, "feeds", listen.feeds, read_text),
    FIELD(struct config, "metrics", listen.metrics, read_text),
    FIELD(struct config, "cert_file", listen.cert_file, read_text),
    FIELD(struct config, "key_file", listen.key_file, read_text),
    SECTIONS(struct config, "tokens", listen.tokens, listen.token_count, token_section),
    {0}};

const struct section listen_section = {.fields = listen_fields};
