/* Spreads an interface's packets over several packet sockets, inside the kernel. */
#pragma once
#include "sensor/base/error.h"

/* Joins the sockets, all bound to one interface, in a new group. Socket i then gets the packets
 * for which packet_shard() % count is i, as far as the kernel can tell: it looks through VLAN tags
 * and one GRE, ERSPAN or VXLAN tunnel. The reader must pass on what it gets beyond that. */
MUST_USE bool fanout_join(const int *sockets, size_t count, struct error *error);
/* The same, with the kernel's filter choosing the socket. What it drops goes to one more socket,
 * which keeps nothing. Returns that socket for the caller to close after the others, or -1. */
int fanout_join_filtered(const int *sockets, size_t count, int program, struct error *error);
