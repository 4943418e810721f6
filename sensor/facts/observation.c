#include "sensor/facts/observation.h"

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

size_t observation_size(const struct observation *observation) {
    size_t aliases_size = observation->alias_count * sizeof(char *);
    size_t answers_size = observation->answer_count * sizeof(struct ip);
    size_t size = sizeof *observation + aliases_size + answers_size + text_size(observation->name) +
                  text_size(observation->ja4) + text_size(observation->alpn) +
                  text_size(observation->verb) + text_size(observation->object);
    for (size_t i = 0; i < observation->alias_count; i++)
        size += text_size(observation->aliases[i]);
    return size;
}

struct observation *observation_place(const struct observation *observation, void *memory) {
    size_t aliases_size = observation->alias_count * sizeof(char *);
    size_t answers_size = observation->answer_count * sizeof(struct ip);
    struct observation *copy = memory;
    *copy = *observation;
    char *room = (char *)(copy + 1);
    const char **aliases =
        place(&room, observation->aliases, aliases_size); /* first, for alignment */
    for (size_t i = 0; aliases && i < observation->alias_count; i++)
        aliases[i] = place_text(&room, observation->aliases[i]);
    copy->aliases = aliases;
    copy->answers = place(&room, observation->answers, answers_size);
    copy->name = place_text(&room, observation->name);
    copy->ja4 = place_text(&room, observation->ja4);
    copy->alpn = place_text(&room, observation->alpn);
    copy->verb = place_text(&room, observation->verb);
    copy->object = place_text(&room, observation->object);
    return copy;
}

struct observation *observation_copy(const struct observation *observation) {
    void *memory = malloc(observation_size(observation));
    return memory ? observation_place(observation, memory) : NULL;
}
