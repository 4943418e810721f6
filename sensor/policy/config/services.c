/* Feeds, Redis, sinks and listeners. No error here shows a URL or a secret. */
#include "parsers/base/text.h"
#include "sensor/policy/config/sections.h"

#define SECRET_FIELDS(type, name, member, is_alias)                                                \
    FIELD(type, name, member.value, read_text, .alias = (is_alias)),                               \
        FIELD(type, name "_file", member.file, read_text, .alias = (is_alias)),                    \
        FIELD(type, name "_env", member.env, read_text, .alias = (is_alias))

#define TLS_FIELDS(type)                                                                           \
    FIELD(type, "ca_file", ca_file, read_text), FIELD(type, "cert_file", cert_file, read_text),    \
        FIELD(type, "key_file", key_file, read_text)

static const char *const format_names[] = {"text", "json", "ocsf", "ecs", "cef", NULL};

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

static bool finish_feed(struct reading *reading, const struct node *map, void *out) {
    struct feed_config *feed = out;
    feed->format_node = feed->format ? node_child(map, "format") : NULL;
    return !feed->force_host || feed->host ||
           node_fail(map, reading->error, "this feed has force_host but no \"host\"; add one");
}

static const struct field feed_fields[] = {
    FIELD(struct feed_config, "site", site, read_text),
    FIELD(struct feed_config, "path", path, read_text, .required = true),
    FIELD(struct feed_config, "host", host, read_text),
    FIELD(struct feed_config, "format", format, read_text),
    FIELD(struct feed_config, "force_host", force_host, read_flag),
    {0}};

const struct section feed_section = {
    .fields = feed_fields, .size = sizeof(struct feed_config), .finish = finish_feed};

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

static bool finish_sink(struct reading *reading, const struct node *map, void *out) {
    struct sink_config *sink = out;
    const struct node *format = node_child(map, "format");
    sink->format_given = format && format->kind != NODE_EMPTY;
    sink->node = map;
    sink->type = text_lower(arena_strdup(reading->arena, sink->type));
    return check_secret(reading, map, "token", &sink->token) &&
           check_secret(reading, map, "password", &sink->password);
}

static const struct field sink_fields[] = {
    FIELD(struct sink_config, "type", type, read_text, .required = true),
    FIELD(struct sink_config, "name", name, read_text),
    FIELD(struct sink_config, "format", format, read_choice, .choices = format_names),
    FIELD(struct sink_config, "url", url, read_text),
    FIELD(struct sink_config, "user", user, read_text),
    FIELD(struct sink_config, "username", user, read_text, .alias = true),
    SECRET_FIELDS(struct sink_config, "token", token, false),
    SECRET_FIELDS(struct sink_config, "api_key", token, true),
    SECRET_FIELDS(struct sink_config, "password", password, false),
    TLS_FIELDS(struct sink_config),
    FIELD(struct sink_config, "headers", headers, read_headers),
    FIELD(struct sink_config, "records", records, read_texts),
    FIELD(struct sink_config, "min_severity", min_severity, read_severity),
    FIELD(struct sink_config, "repeat_after", repeat_after, read_duration),
    FIELD(struct sink_config, "timeout", timeout, read_duration),
    FIELD(struct sink_config, "spool", spool, read_size),
    {.others = true}};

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
        const char *name = sink->type;
        for (unsigned number = 2; !sink->name; number++) {
            if (!sinks_named(config, name))
                sink->name = name;
            name = arena_printf(reading->arena, "%s-%u", sink->type, number);
        }
    }
    return true;
}

static bool finish_token(struct reading *reading, const struct node *map, void *out) {
    const struct feed_token *token = out;
    return secret_sources(&token->token) == 1 ||
           node_fail(map, reading->error, "give exactly one of token, token_file and token_env");
}

static const struct field token_fields[] = {
    SECRET_FIELDS(struct feed_token, "token", token, false),
    FIELD(struct feed_token, "hosts", hosts, read_texts),
    FIELD(struct feed_token, "addresses", addresses, read_networks),
    FIELD(struct feed_token, "site", site, read_text),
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

static bool finish_account(struct reading *reading, const struct node *map, void *out) {
    const struct console_account *account = out;
    if (secret_sources(&account->token) && strpbrk(account->name, "*?"))
        return node_fail(map, reading->error,
                         "an account with a token needs one person's name, not a pattern");
    return check_secret(reading, map, "token", &account->token);
}

static const struct field account_fields[] = {
    FIELD(struct console_account, "name", name, read_text, .required = true),
    FIELD(struct console_account, "role", role, read_choice, CHOICES("viewer", "analyst")),
    SECRET_FIELDS(struct console_account, "token", token, false),
    {0}};

static const struct section account_section = {
    .fields = account_fields, .size = sizeof(struct console_account), .finish = finish_account};

static bool finish_console(struct reading *reading, const struct node *map, void *out) {
    const struct console_config *console = out;
    if (!console->proxies.network_count != !console->proxy_header)
        return node_fail(map, reading->error, "give both proxies and proxy_header, or neither");
    if (console->proxy_header && !console->account_count)
        return node_fail(map, reading->error, "list under accounts whom the proxy may sign in");
    for (size_t i = 0; i < console->account_count && !console->proxy_header; i++)
        if (!secret_sources(&console->accounts[i].token))
            return node_fail(&node_child(map, "accounts")->children[i], reading->error,
                             "this account cannot sign in; give it a token_file, or set proxies");
    return true;
}

static const struct field console_fields[] = {
    FIELD(struct console_config, "listen", listen, read_text),
    FIELD(struct console_config, "cert_file", cert_file, read_text),
    FIELD(struct console_config, "key_file", key_file, read_text),
    FIELD(struct console_config, "names", names, read_texts),
    SECTIONS(struct console_config, "accounts", accounts, account_count, account_section),
    FIELD(struct console_config, "proxies", proxies, read_networks),
    FIELD(struct console_config, "proxy_header", proxy_header, read_text),
    {0}};

const struct section console_section = {.fields = console_fields, .finish = finish_console};
