#include "sensor/flows/observation.h"

#include <stdlib.h>

const char *protocol_name(enum protocol protocol) {
    static const char *const names[] = {
        [PROTOCOL_DNS] = "dns",           [PROTOCOL_TLS] = "tls",     [PROTOCOL_QUIC] = "quic",
        [PROTOCOL_HTTP] = "http",         [PROTOCOL_HTTP2] = "http2", [PROTOCOL_SOCKS] = "socks",
        [PROTOCOL_POSTGRES] = "postgres", [PROTOCOL_MYSQL] = "mysql", [PROTOCOL_REDIS] = "redis",
    };
    return (size_t)protocol < COUNT(names) ? names[protocol] : NULL;
}

static size_t text_size(const char *text) {
    return text ? strlen(text) + 1 : 0;
}

static void *place(char **room, const void *bytes, size_t size) {
    if (size == 0)
        return NULL;
    void *copy = memcpy(*room, bytes, size);
    *room += size;
    return copy;
}

static const char *place_text(char **room, const char *text) {
    return place(room, text, text_size(text));
}

struct observation *observation_copy(const struct observation *from) {
    size_t aliases_size = from->alias_count * sizeof(char *);
    size_t answers_size = from->answer_count * sizeof(struct ip);
    size_t size = sizeof *from + aliases_size + answers_size + text_size(from->name) +
                  text_size(from->ja4) + text_size(from->alpn) + text_size(from->verb) +
                  text_size(from->object);
    for (size_t i = 0; i < from->alias_count; i++)
        size += text_size(from->aliases[i]);
    struct observation *copy = malloc(size);
    if (!copy)
        return NULL;
    *copy = *from;
    char *room = (char *)(copy + 1);
    const char **aliases = place(&room, from->aliases, aliases_size); /* first, for alignment */
    for (size_t i = 0; aliases && i < from->alias_count; i++)
        aliases[i] = place_text(&room, from->aliases[i]);
    copy->aliases = aliases;
    copy->answers = place(&room, from->answers, answers_size);
    copy->name = place_text(&room, from->name);
    copy->ja4 = place_text(&room, from->ja4);
    copy->alpn = place_text(&room, from->alpn);
    copy->verb = place_text(&room, from->verb);
    copy->object = place_text(&room, from->object);
    return copy;
}
