/* What sessions.c and traffic.c share while they walk a host's clues in time order. */
#pragma once
#include "sensor/correlate/model.h"

struct grouping {
    struct host_model *host;
    const struct occasion *occasion;
    struct session **recent; /* those that a later clue may still join */
    size_t recent_count;
    struct clue **leftovers; /* what no agent's session took */
    size_t leftover_count;
};

struct session *session_open(struct grouping *grouping, enum session_kind kind,
                             const struct clue *first, struct root root);
/* The session of the process or container that the clue's actor descends from, opened if need be.
 */
struct session *session_of_actor(struct grouping *grouping, struct clue *clue);
bool session_is_live(const struct session *session, nanos time);
/* Also adds the `freeze` that the signal may imply. */
void session_mark(struct grouping *grouping, struct session *session, struct clue *clue,
                  enum signal signal);
void session_support(struct grouping *grouping, struct session *session, struct clue *clue);
void grouping_leave(struct grouping *grouping, struct clue *clue);

/* Gives traffic to an agent's session, or leaves it. */
void traffic_place(struct grouping *grouping, struct clue *clue);
/* Gives what was left to the agent of a loop, the agentless session or the inventory. */
void traffic_place_leftover(struct grouping *grouping, struct clue *clue);
/* Gives an action without ancestry to each agent that is live. False if there is none. */
bool action_place_by_time(struct grouping *grouping, struct clue *clue);
