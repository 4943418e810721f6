/* Turns endpoint events, in any order, into facts about hosts. It keeps each host's processes and
 * recent acts, so that a late record can give an earlier one its meaning. Engine thread only.
 * Above its memory, the hosts that hold the most forget their oldest records. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/base/error.h"
#include "sensor/facts/destination.h"
#include "sensor/facts/queue.h"

struct tracker;

struct tracker_stats {
    uint64_t hosts, evictions, from_middlemen;
};

/* `policy` and `queue` must outlive it. Acts before `since` give no facts. */
struct tracker *tracker_new(const struct policy *policy, struct fact_queue *queue, size_t memory,
                            nanos since);
void tracker_free(struct tracker *tracker); /* accepts NULL */
void tracker_event(struct tracker *tracker, const struct event *event);
/* Takes an announced fact from the wire, which may call for a socket's owner. */
void tracker_hear(struct tracker *tracker, const char *partition, const struct fact *fact);
/* Takes the name that the wire shows for a connection, even one that gives no fact. It may be an
 * unlisted gateway that an agent calls. */
void tracker_observe(struct tracker *tracker, const struct observation *observation);
/* Matches the running processes and containers against rules that have been reloaded. */
void tracker_policy_changed(struct tracker *tracker);
/* Corrects the facts of hosts where a late record changed something. */
void tracker_refresh(struct tracker *tracker);
void tracker_expire(struct tracker *tracker, nanos now);
bool tracker_has_feed(const struct tracker *tracker, const char *partition);
struct tracker_stats tracker_stats(const struct tracker *tracker);

/* The running agents' process trees, without command lines. */
void tracker_save(struct tracker *tracker, struct buffer *out);
MUST_USE bool tracker_restore(struct tracker *tracker, struct cursor saved, struct error *error);
