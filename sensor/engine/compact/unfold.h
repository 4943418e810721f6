/* Undoes as much of a host's folding as its newly arrived facts could change, so that its sessions
 * come out as if nothing had been folded. Facts that arrive in order undo nothing. */
#pragma once
#include "sensor/engine/correlate/partition.h"

/* Prepares a host's partition for partition_sort(). */
enum store_status unfold_host(struct partition *partition);

/* Within this, any two facts may be linked: a lookup, its connection and its command. */
#define LINK_REACH (MINUTE + CLOCK_SLACK)
