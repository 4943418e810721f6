/* A QUIC hello that takes several datagrams. */
#pragma once
#include "sensor/network/flows/state.h"

struct cursor quic_hello_saved(const struct flow *flow); /* empty if nothing waits */
void quic_hello_save(struct flows *flows, struct flow *flow, const struct packet_ref *ref);
void quic_hello_report(struct flows *flows, struct flow *flow, const struct tls_hello *hello,
                       bool whole, const struct packet_ref *ref);
/* Reports the name, if the part that was saved holds it. */
void quic_hello_read_overdue(struct flows *flows, struct flow *flow);
