/* The memory that few flows need, for buffers and turn meters. */
#pragma once
#include "sensor/network/flows/state.h"

struct extra *extra_get(struct flow *flow); /* NULL if it cannot allocate */
/* Call it after any change: it counts the memory, sets the timer, and frees what is empty. */
void extra_update(struct flows *flows, struct flow *flow);
void dialogue_free(struct dialogue *dialogue); /* accepts NULL */
