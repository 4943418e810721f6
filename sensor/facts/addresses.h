/* Whose traffic an address carries. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/policy/config/config.h"

/* A resolver or a proxy, which speaks for its clients. Accepts NULL. */
static inline bool is_middleman(const struct declared_host *declared) {
    return declared && (declared->role == ROLE_RESOLVER || declared->role == ROLE_PROXY);
}

/* The host's own address, as a socket shows it. Unknown for a container's, and for other events. */
static inline struct ip socket_host_address(const struct event *event) {
    bool own =
        event->kind == EVENT_SOCKET && !ip_equal(event->net.client.ip, event->container.address);
    return own ? event->net.client.ip : (struct ip){{0}};
}
