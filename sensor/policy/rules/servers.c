#include "sensor/policy/rules/servers.h"

#include <stdlib.h>

#define HOST_BYTES "abcdefghijklmnopqrstuvwxyz0123456789.-_:"

static const struct {
    const char *scheme;
    uint16_t port; /* 0 where the URL names a bucket */
} schemes[] = {{"http:", 80},   {"https:", 443},    {"postgres", 5432}, {"mysql", 3306},
               {"redis", 6379}, {"mongodb", 27017}, {"s3:", 0},         {"gs:", 0},
               {"az:", 0},      {"b2:", 0},         {"r2:", 0},         {"oss:", 0}};

uint16_t port_read(const char *text, size_t length) {
    enum { MAX_DIGITS = 5 };
    if (!length || length > MAX_DIGITS || strspn(text, "0123456789") != length)
        return 0;
    unsigned long number = strtoul(text, NULL, 10);
    return number <= UINT16_MAX ? (uint16_t)number : 0;
}

static bool take_host(const char *at, size_t length, struct server *out) {
    if (!length || length >= sizeof out->name)
        return false;
    memcpy(out->name, at, length);
    out->name[length] = '\0';
    if (text_lower(out->name)[strspn(out->name, HOST_BYTES)] || strchr(".-", *out->name))
        return false;
    if (!ip_parse(out->name, &out->ip))
        out->ip = (struct ip){{0}};
    return !port_read(out->name, length);
}

/* Gives what follows the scheme, or NULL if the text is no URL. */
static const char *take_scheme(const char *text, struct server *out) {
    const char *separator = strstr(text, "://");
    if (!separator || strcspn(text, " \n") < (size_t)(separator - text))
        return NULL;
    for (size_t i = 0; i < COUNT(schemes); i++)
        if (text_starts(text, schemes[i].scheme)) {
            out->port = schemes[i].port;
            out->bucket = !out->port;
        }
    return separator + 3;
}

/* Gives what follows an address type of socat's, such as TCP4-CONNECT:, or NULL. */
static const char *after_socat_type(const char *text) {
    static const char *const protocols[] = {"tcp", "tcp4", "tcp6", "openssl", "openssl-dtls"};
    static const char *const roles[] = {":*",   "-connect:*", "-listen:*",
                                        "-l:*", "-client:*",  "-server:*"};
    for (size_t i = 0; i < COUNT(protocols); i++) {
        size_t length = strlen(protocols[i]);
        bool starts = strncasecmp(text, protocols[i], length) == 0;
        for (size_t j = 0; starts && j < COUNT(roles); j++)
            if (text_glob(roles[j], text + length))
                return strchr(text, ':') + 1;
    }
    return NULL;
}

bool server_read(const char *text, bool bare, struct server *out) {
    *out = (struct server){0};
    const char *at = take_scheme(text, out);
    if (text_starts(text, "/dev/tcp/") || text_starts(text, "/dev/udp/"))
        at = text + strlen("/dev/tcp/");
    else if (text_starts(text, "\\\\"))
        at = text + 2;
    else if (!at)
        at = after_socat_type(text);
    bare |= at != NULL;
    at = at ?: text;
    size_t authority = strcspn(at, "/\\?#,;\"' ");
    const char *user = memrchr(at, '@', authority), *end = at + authority;
    at = user ? user + 1 : at;
    const char *close = *at == '[' ? memchr(at, ']', (size_t)(end - at)) : NULL;
    const char *colon = memchr(close ?: at, ':', (size_t)(end - (close ?: at)));
    if (text_equal(at, "::1"))
        colon = NULL;
    if ((!bare && !colon) || path_looks_windows(text))
        return false;
    if (colon)
        out->port = port_read(colon + 1, (size_t)(end - colon - 1)) ?: out->port;
    return close ? take_host(at + 1, (size_t)(close - at - 1), out)
                 : take_host(at, (size_t)((colon ?: end) - at), out);
}

bool server_is_loopback(const struct server *server) {
    return ip_is_loopback(server->ip) || text_equal(server->name, "localhost") ||
           text_equal(server->name, "0.0.0.0") || text_ends(server->name, ".localhost");
}

bool server_is_internal(const struct rules *rules, const struct server *server) {
    const struct config *config = rules->config;
    if (server_is_loopback(server) || targets_have_name(&config->internal, server->name) ||
        targets_have_address(&config->internal, server->ip) ||
        config_asset(config, server->name, server->ip))
        return true;
    if (ip_is_known(server->ip))
        return ip_is_private(server->ip) || ip_is_link_local(server->ip);
    return (!server->bucket && !strchr(server->name, '.')) ||
           list_selects(list_words(rules, "private-names"), server->name);
}

struct sighting {
    bool loopback, other;
    uint16_t port;
};

static void sight(const char *text, bool surely_a_host, struct sighting *sighting) {
    struct server server;
    bool socket = surely_a_host && *text == '/';
    if (socket || (server_read(text, true, &server) && server_is_loopback(&server))) {
        sighting->loopback = true;
        sighting->port = socket ? sighting->port : server.port ?: sighting->port;
    } else if (surely_a_host || (strstr(text, "://") && !strchr(text, ' '))) {
        sighting->other = true;
    }
}

/* A connection string, such as "host=localhost port=5433" or "Server=localhost;Database=shop". */
static void sight_pairs(struct walk *walk, const char *text, struct sighting *sighting) {
    const char *host = strcasestr(text, "host=") ?: strcasestr(text, "server=");
    const char *port = strcasestr(text, "port=");
    if (!host)
        return;
    host = strchr(host, '=') + 1;
    sight(arena_text(walk->arena, host, strcspn(host, " ;")), true, sighting);
    if (port) {
        port += strlen("port=");
        sighting->port = port_read(port, strcspn(port, " ;"));
    }
}

static struct sighting sight_arguments(struct walk *walk, const struct invocation *invocation,
                                       uint16_t *port) {
    struct sighting sighting = {0};
    const struct arguments *arguments = &invocation->arguments;
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        const char *name = argument->name ?: "";
        const char *text =
            argument->kind == ARGUMENT_OPTION ? argument->value : argument->word->text;
        if (!text || argument->kind == ARGUMENT_VALUE ||
            option_is_one_of(argument, invocation->tool->statements) ||
            option_is_one_of(argument, invocation->tool->text))
            continue;
        text = walk_value(walk, &invocation->setting, text);
        if (strcasecmp(name, "-p") == 0 || text_equal(name, "--port"))
            *port = port_read(text, strlen(text)) ?: *port;
        sight(text, text_equal(name, "-h") || text_equal(name, "--host"), &sighting);
        sight_pairs(walk, text, &sighting);
    }
    return sighting;
}

static struct sighting sight_variables(struct text_list environment, uint16_t *port) {
    struct sighting sighting = {0};
    for (size_t i = 0; i < environment.count; i++) {
        const char *variable = environment.items[i], *value = strchrnul(variable, '=');
        if (!*value++)
            continue;
        bool host = value - variable > 4 && text_starts(value - 5, "HOST=");
        if (host || (strstr(value, "://") && !text_starts(value, "http")))
            sight(value, host, &sighting);
        if (text_starts(variable, "PGPORT="))
            *port = *port ?: port_read(value, strlen(value));
    }
    return sighting;
}

bool invocation_is_on_loopback(struct walk *walk, struct invocation *invocation, uint16_t *port) {
    const struct tool_rule *tool = invocation->tool;
    const struct arguments *arguments = invocation_arguments(walk, invocation);
    *port = 0;
    struct sighting sighting = sight_arguments(walk, invocation, port);
    sighting.loopback |= patterns_find(tool->local, arguments) != NULL;
    struct sighting inherited = sight_variables(arguments->environment, port);
    if (!sighting.loopback && !sighting.other)
        sighting = inherited;
    *port = *port ?: sighting.port ?: tool->port.count ? tool->port.items[0] : 0;
    return invocation->setting.place != PLACE_REMOTE && sighting.loopback && !sighting.other;
}
