/* Which agent a client on the wire probably is. Any thread. */
#pragma once
#include "sensor/policy/rules/rules.h"

/* What a TLS hello showed. */
struct hello {
    const char *name, *ja4;
};

struct wire_client {
    struct hello prompts; /* of the connection that carries them */
    uint64_t request;     /* the size of one that holds the whole context */
    const struct hello *sides;
    size_t side_count;
};

/* Whether a rule lists the name under `side_hosts`. `name` needs no NUL. */
bool rules_is_side_host(const struct rules *rules, const char *name, size_t length);
/* NULL where no rule fits, or where the rules of two agents fit equally well. */
const char *rules_likely_agent(const struct rules *rules, const struct wire_client *client);

/* A hash of the part of a JA4 that covers the cipher suites, which all of a program's connections
 * share as long as it has one TLS library. 0 for NULL, or for a text that is no JA4. */
uint64_t ja4_library(const char *ja4);
/* Whether the client asked first for HTTP/2 or HTTP/3. */
bool ja4_multiplexes(const char *ja4);
