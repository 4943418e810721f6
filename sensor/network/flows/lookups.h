/* DNS messages and DHCP leases. */
#pragma once
#include "sensor/network/flows/state.h"

/* True if the message is known to be of no interest, so that nothing more is to be done. */
bool lookup_take_routine(struct flows *flows, const struct arrival *arrival);
bool lookup_matters(struct flows *flows, const struct dns_message *message, const struct ip *client,
                    const struct ip *server);
void report_lookup(struct flows *flows, const struct flow *flow, enum side sender,
                   const struct dns_message *message, const struct packet_ref *ref);
bool lease_take(struct flows *flows, const struct arrival *arrival); /* false unless DHCP */
