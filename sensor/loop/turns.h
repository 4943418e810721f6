/* Splits one encrypted connection into requests and replies, from sizes and times alone. Lives in
 * a flow on a packet thread. A zeroed meter is ready. */
#pragma once
#include "sensor/flows/observation.h"

struct turn_meter {
    struct turn current;
};

/* Takes one packet's new payload bytes, repeats left out. True when that ended a turn. */
bool turn_meter_add(struct turn_meter *meter, enum protocol protocol, bool from_client,
                    uint32_t bytes, nanos time, struct turn *out);
/* When silence ends the open turn; TIME_NEVER if there is none. */
nanos turn_meter_deadline(const struct turn_meter *meter);
/* For the deadline and the flow's end. True when a turn was open. */
bool turn_meter_flush(struct turn_meter *meter, struct turn *out);
