/* What follows from the name that a flow has shown. */
#pragma once
#include "sensor/network/flows/state.h"

struct flow_name {
    enum protocol protocol;
    const struct host_name *name; /* may be empty */
    const struct tls_hello *hello;
    bool whole_hello, inference;
    struct packet_ref ref;
};

bool name_is_wanted(struct flows *flows, const struct flow *flow, const struct host_name *name);
void report_name(struct flows *flows, struct flow *flow, const struct flow_name *naming);
