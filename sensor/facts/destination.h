/* What policy says about where a connection or lookup goes. */
#pragma once
#include "sensor/facts/fact.h"
#include "sensor/policy/rules/rules.h"

struct policy {
    const struct config *config;
    const struct rules *rules;
};

/* Sets the provider, asset and metadata fields from the fact's name and server. True if any of
 * them applies, or the name is an MCP server's. */
bool destination_classify(const struct policy *policy, struct fact *fact);
void fact_set_asset(struct fact *fact, const struct asset *asset); /* accepts NULL */
/* "production", "internal", "package-registry" and so on; "external" for the rest. */
const char *destination_class(const struct policy *policy, const struct fact *fact);

enum boundary {
    BOUNDARY_INSIDE,
    BOUNDARY_OUTSIDE,
    BOUNDARY_OUTSIDE_NAME, /* only looked up, at a resolver that the sandbox may use */
    BOUNDARY_UNKNOWN,      /* the name that would decide it could not be seen */
};

enum boundary boundary_judge(const struct policy *policy, const struct sandbox *sandbox,
                             const struct fact *fact);

/* A connection as both the wire and a socket record know it, even behind a NAT. */
struct socket_key {
    struct ip server;
    uint16_t server_port, client_port;
};

static inline struct socket_key socket_key_of(const struct fact_net *net) {
    return (struct socket_key){net->server.ip, net->server.port, net->client.port};
}
