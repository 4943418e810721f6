/* Finds an agent's loop among the turns of one client with one provider, across connections.
 * Engine thread only. */
#pragma once
#include "sensor/flows/observation.h"
#include "sensor/rules/rules.h"

enum { LOOP_UPLOADS_KEPT = 64 };

struct loop {
    nanos start, last; /* the first request and the last reply; `start` stays fixed once found */
    uint32_t turns;
    uint64_t first_request, largest_request, bytes_uploaded;
    uint32_t uploads[LOOP_UPLOADS_KEPT]; /* request sizes of the first turns */
};

struct loops;

/* When full, forgets the client heard from longest ago and counts that. */
struct loops *loops_new(const struct rules *rules, size_t max_clients);
void loops_free(struct loops *loops); /* accepts NULL */
void loops_set_rules(struct loops *loops, const struct rules *rules);
/* Turns come in the order that they ended. Returns the loop that this turn revealed or extended,
 * valid until the next call, or NULL. */
const struct loop *loops_add(struct loops *loops, struct ip client, const char *provider,
                             const struct turn *turn);
uint64_t loops_evicted(const struct loops *loops);
