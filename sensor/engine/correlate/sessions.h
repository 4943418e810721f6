/* Opens and finds a host's sessions, gives them evidence, and decides when each ends. */
#pragma once
#include "sensor/engine/correlate/model.h"

struct grouping {
    struct host_model *host;
    const struct evaluation *evaluation;
    struct session **recent; /* those that a later fact may still join */
    size_t recent_count;
    struct linked_fact **leftovers; /* what no agent's session took */
    size_t leftover_count;
};

struct session *session_open(struct grouping *grouping, enum session_kind kind,
                             const struct linked_fact *first, struct root root);
/* The session of the process or container that the fact's actor descends from, opened if need be.
 */
struct session *session_of_actor(struct grouping *grouping, struct linked_fact *linked);
bool session_is_live(const struct session *session, nanos time);
/* Also adds the `freeze` that the signal may imply. */
void session_add_evidence(struct grouping *grouping, struct session *session,
                          struct linked_fact *linked, enum signal signal);
void session_support(struct grouping *grouping, struct session *session,
                     struct linked_fact *linked);
void grouping_leave(struct grouping *grouping, struct linked_fact *linked);

/* The session that the actor's own root opened, or NULL. */
struct session *session_find(const struct grouping *grouping, const struct fact *actor, nanos time);
bool session_has_root(const struct session *session, const struct fact *actor, nanos time);
struct session_container *session_container_of(const struct session *session,
                                               const struct fact_container *container);
bool session_in_loop(const struct session *session, nanos time);

/* A loop takes over the lookup before its first request, and the tool call after its last. */
#define LOOP_LEAD MINUTE
