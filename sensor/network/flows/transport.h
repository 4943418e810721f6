/* Takes one packet. `guess` is NULL or from flow_table_guess(). */
#pragma once
#include "sensor/network/flows/state.h"

void tcp_take(struct flows *flows, const struct arrival *arrival, struct flow *guess);
void udp_take(struct flows *flows, const struct arrival *arrival, struct flow *guess);
