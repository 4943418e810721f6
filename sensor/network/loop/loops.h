/* Finds an agent's loop among the turns of one program with one provider, across connections. A
 * program is an address and a TLS library. Engine thread only. */
#pragma once
#include "sensor/facts/observation.h"
#include "sensor/policy/rules/fingerprints.h"

enum { LOOP_UPLOADS_KEPT = 64, LOOP_AGENT_SIZE = 64 };

struct loop {
    nanos start, last; /* the first request and the last reply; `start` stays fixed once found */
    uint32_t turns;
    uint64_t first_request, largest_request, bytes_uploaded;
    uint32_t uploads[LOOP_UPLOADS_KEPT]; /* request sizes of the first turns */
    char likely_agent[LOOP_AGENT_SIZE];  /* or empty */
};

/* The connection that a turn was on. */
struct loop_connection {
    uint64_t id;
    struct ip client;
    const char *provider;
    struct hello hello; /* its JA4 may be NULL */
};

struct loops;

/* Borrows the rules. When full, forgets the client heard from longest ago and counts that. */
struct loops *loops_new(const struct rules *rules, size_t max_clients);
void loops_free(struct loops *loops); /* accepts NULL */
void loops_set_rules(struct loops *loops, const struct rules *rules);
/* Takes any connection's hello, and keeps those to agents' side hosts. */
void loops_note_hello(struct loops *loops, struct ip client, struct hello hello, nanos time);
/* Turns come in the order that they ended. Returns the loop that this turn revealed or extended,
 * valid until the next call, or NULL. */
const struct loop *loops_add(struct loops *loops, const struct loop_connection *connection,
                             const struct turn *turn);
uint64_t loops_evicted(const struct loops *loops);
