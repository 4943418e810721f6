/* Gives the turns of providers' connections to the loop finder, and reports what it finds. */
#pragma once
#include "sensor/network/loop/loops.h"
#include "sensor/network/traffic/reporter.h"

struct loop_facts {
    struct reporter *reporter;
    struct loops *loops;
    struct table open; /* private */
};

/* `connection` is the fact of the one that the turn was on. */
void loop_facts_add_turn(struct loop_facts *facts, const struct fact *connection,
                         const struct observation *observation);
void loop_facts_expire(struct loop_facts *facts, nanos horizon);
void loop_facts_free(struct loop_facts *facts); /* with its `loops` */
