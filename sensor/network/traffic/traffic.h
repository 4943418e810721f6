/* Turns the packet threads' merged observations into facts about addresses. Engine thread only.
 * Its tables are capped; when one is full, the oldest entry goes and is counted. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/facts/destination.h"
#include "sensor/facts/queue.h"

struct traffic;

struct traffic_stats {
    uint64_t evictions, from_middlemen;
};

/* `policy` and `queue` must outlive it. Traffic before `since` gives only leases and names. */
struct traffic *traffic_new(const struct policy *policy, struct fact_queue *queue, size_t memory,
                            nanos since);
void traffic_free(struct traffic *traffic); /* accepts NULL */
void traffic_policy_changed(struct traffic *traffic);
void traffic_observe(struct traffic *traffic, const struct observation *observation);
/* Takes an EVENT_NET_ event from another sensor's log. */
void traffic_read_log(struct traffic *traffic, const struct event *event);
void traffic_note_loss(struct traffic *traffic, nanos time);
/* Takes an announced fact: a binding, or a sandbox member's socket that asks for its connection. */
void traffic_hear(struct traffic *traffic, const struct fact *fact);
void traffic_expire(struct traffic *traffic, nanos now);
struct traffic_stats traffic_stats(const struct traffic *traffic);

struct wire_hosts {
    uint64_t addresses, without_feed, hosts_with_feed;
};

typedef bool has_feed_fn(const void *context, const char *partition);

struct wire_hosts traffic_count_hosts(const struct traffic *traffic, has_feed_fn *has_feed,
                                      const void *context);
/* Up to `limit` of `without_feed`: those heard last, with other sites taken before our own. */
json_t *traffic_list_without_feed(const struct traffic *traffic, has_feed_fn *has_feed,
                                  const void *context, size_t limit);
