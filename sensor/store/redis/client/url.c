#include "sensor/store/redis/client/url.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "parsers/base/text.h"

enum url_kind { URL_TCP, URL_SOCKET, URL_SENTINEL };

static const struct scheme {
    const char *prefix;
    enum url_kind kind;
    bool tls;
} schemes[] = {
    {"redis://", URL_TCP, false},
    {"rediss://", URL_TCP, true},
    {"unix://", URL_SOCKET, false},
    {"redis+unix://", URL_SOCKET, false},
    {"unix:", URL_SOCKET, false},
    {"redis+sentinel://", URL_SENTINEL, false},
    {"rediss+sentinel://", URL_SENTINEL, true},
};

static bool parse_number(const char *text, unsigned limit, unsigned *out) {
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    *out = (unsigned)number;
    return isdigit((unsigned char)*text) && !*end && number <= limit;
}

/* In place. A % that starts no escape stands for itself. NULL for an empty text. */
static const char *percent_decode(char *text) {
    if (!text || !*text)
        return NULL;
    char *to = text;
    for (const char *from = text; *from; from++) {
        if (*from == '%' && isxdigit((unsigned char)from[1]) && isxdigit((unsigned char)from[2])) {
            *to++ = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return text;
}

bool redis_address_parse(const char *text, int default_port, struct arena *arena,
                         struct redis_address *out) {
    char *host = arena_strdup(arena, text), *port = host;
    if (*host == '[') {
        port = strchr(++host, ']');
        if (!port || (port[1] && port[1] != ':'))
            return false;
        *port++ = '\0';
    }
    strsep(&port, ":");
    unsigned number = (unsigned)default_port;
    if (port && !parse_number(port, UINT16_MAX, &number))
        return false;
    *out = (struct redis_address){host, (int)number};
    return *host && number;
}

static bool parse_database(const char *text, struct redis_url *out, struct error *error) {
    return !text || !*text || parse_number(text, UINT16_MAX, &out->database) ||
           error_set(error, "the Redis URL's database is not a number; write redis://HOST:PORT/0");
}

static bool parse_query(char *query, struct redis_url *out, struct error *error) {
    while (query && *query) {
        char *value = strsep(&query, "&");
        const char *key = strsep(&value, "=");
        if (text_equal(key, "db")) {
            if (!parse_database(value, out, error))
                return false;
        } else if (text_equal(key, "user") || text_equal(key, "username")) {
            out->user = percent_decode(value);
        } else if (text_equal(key, "password")) {
            out->password = percent_decode(value);
        } else {
            return error_set(error,
                             "the Redis URL has an unknown option; use db, user or password");
        }
    }
    return true;
}

/* Returns what follows them. The last @ ends them, so a password may hold one unescaped. */
static char *take_credentials(char *text, struct redis_url *out) {
    char *at = strrchr(text, '@');
    const char *option = strstr(text, "password=");
    if (!at || *text == '/' || (option && option < at && strchr(text, '?')))
        return text;
    *at = '\0';
    char *colon = strchr(text, ':');
    if (colon) {
        *colon = '\0';
        out->user = percent_decode(text);
        out->password = percent_decode(colon + 1);
    } else {
        out->lone_word = percent_decode(text);
    }
    return at + 1;
}

static bool parse_sentinels(char *text, struct arena *arena, struct redis_url *out,
                            struct error *error) {
    char *list = strsep(&text, "/");
    out->master = percent_decode(strsep(&text, "/"));
    bool valid = out->master != NULL;
    while (valid && list) {
        struct redis_address address = {0};
        valid = redis_address_parse(strsep(&list, ","), SENTINEL_PORT, arena, &address);
        ARENA_PUSH(arena, out->sentinels, out->sentinel_count, address);
    }
    if (!valid)
        return error_set(error, "the Redis URL is not redis+sentinel://HOST:PORT,.../MASTER[/DB]");
    return parse_database(text, out, error);
}

static bool parse_location(enum url_kind kind, char *text, struct arena *arena,
                           struct redis_url *out, struct error *error) {
    if (kind == URL_SENTINEL)
        return parse_sentinels(text, arena, out, error);
    if (kind == URL_SOCKET || (text[0] == '/' && text[1] && !isdigit((unsigned char)text[1]))) {
        out->server.host = percent_decode(text);
        return out->server.host ||
               error_set(error, "the Redis URL names no socket; write unix:///PATH");
    }
    if (!redis_address_parse(strsep(&text, "/"), REDIS_PORT, arena, &out->server))
        return error_set(error, "the Redis URL has a bad host or port; write redis://HOST:PORT/DB");
    return parse_database(text, out, error);
}

bool redis_url_parse(const char *text, struct arena *arena, struct redis_url *out,
                     struct error *error) {
    *out = (struct redis_url){0};
    static const struct scheme bare_path = {"", URL_SOCKET, false};
    const struct scheme *scheme = *text == '/' ? &bare_path : NULL;
    for (size_t i = 0; !scheme && i < COUNT(schemes); i++)
        if (strncasecmp(text, schemes[i].prefix, strlen(schemes[i].prefix)) == 0)
            scheme = &schemes[i];
    if (!scheme)
        return error_set(error, "a Redis URL starts with redis://, rediss://, unix:// or "
                                "redis+sentinel://");
    out->tls = scheme->tls;
    char *query = take_credentials(arena_strdup(arena, text + strlen(scheme->prefix)), out);
    char *location = strsep(&query, "?");
    return parse_location(scheme->kind, location, arena, out, error) &&
           parse_query(query, out, error);
}
