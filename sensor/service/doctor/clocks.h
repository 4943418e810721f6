/* Compares each host's clock with the wire's, by the connections that a feed and the wire both
 * show. They may come in any order. Of a large input it keeps a sample, chosen by addresses and
 * ports, so that both sides keep the same connections. A zeroed struct is empty. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/base/table.h"
#include "sensor/facts/observation.h"
#include "sensor/network/flows/flows.h"

#define CLOCK_FIX                                                                                  \
    "Set both clocks by NTP. Whole hours suggest a tool that writes local time with no zone."

struct clocks {
    struct table connections;
    uint64_t left_out; /* the bits of a connection's hash that keep it out of the sample */
};

struct host_clock {
    const char *host;
    nanos ahead; /* of the wire: the median over its connections */
    size_t connections;
    bool sure; /* a port that was used again cannot explain it */
};

struct host_clocks {
    struct host_clock *items; /* by name */
    size_t count;
};

void clocks_observe(struct clocks *clocks, const struct observation *observation);
void clocks_event(struct clocks *clocks, const struct event *event);
/* Of the hosts that could be compared. The names last as long as `clocks`. */
struct host_clocks clocks_compare(const struct clocks *clocks, struct arena *arena);
const char *clock_sentence(const struct host_clock *clock, struct arena *arena);
/* How long a feed's period starts after the wire's ends. Negative where it ends before the wire's
 * starts, and 0 where they overlap. */
nanos period_ahead(nanos first, nanos last, const struct flow_stats *wire);
void clocks_free(struct clocks *clocks);
