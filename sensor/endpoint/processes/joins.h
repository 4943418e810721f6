/* Where a feed's sockets and the wire's connections find each other, whichever comes first. */
#pragma once
#include "sensor/endpoint/processes/types.h"

struct socket_join {
    struct act *sockets;
    nanos first, last; /* of the connections that asked; 0 if none has */
    nanos heard;
    struct ip shared_address;
    char *name; /* that the wire showed, where it is no provider's and they all agree */
    bool to_provider;
};

typedef void socket_fn(struct tracker *tracker, struct act *socket);

void joins_add_socket(struct tracker *tracker, struct act *socket);
void joins_remove_socket(struct tracker *tracker, struct act *socket);
/* Notes a fact from the wire, and calls `found` with each socket that may be its connection's. */
void joins_ask(struct tracker *tracker, const char *partition, const struct fact *fact,
               socket_fn *found);
/* Gives the name to the sockets that may be this connection's, without asking for them. */
void joins_name(struct tracker *tracker, uint64_t group, const struct fact_net *net,
                socket_fn *found);
void join_set_name(struct tracker *tracker, struct socket_join *join, const char *name);
bool socket_is_wanted(const struct tracker *tracker, const struct act *socket);
void joins_expire(struct tracker *tracker, nanos horizon);
