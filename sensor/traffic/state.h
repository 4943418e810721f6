/* What the files of this folder share. */
#pragma once
#include "sensor/loop/loops.h"
#include "sensor/traffic/traffic.h"

/* A fact that outlives the observation that it came from. */
struct kept_fact {
    struct buffer bytes;
    uint64_t id;
    nanos heard;
    bool reported;
};

struct traffic {
    const struct policy *policy;
    struct fact_queue *queue;
    nanos since, last_loss;
    size_t table_cap;
    struct table names;       /* client and address: the client's latest DNS answer */
    struct table connections; /* flow_key: kept_fact */
    struct table by_socket;   /* socket_key: where a late socket record finds its connection */
    struct table open_loops;  /* fact id: kept_fact */
    struct table addresses;   /* ip: who was seen on the wire, and who claims to be there */
    struct loops *loops;
    struct traffic_stats stats;
    struct arena scratch;
};

/* Starts a fact with the observation's citation, addresses and name. */
struct fact traffic_fact(const struct traffic *traffic, enum fact_kind kind,
                         const struct observation *observation);
void traffic_report(struct traffic *traffic, const struct fact *fact);
/* Reports the fact only if it is the client's earliest about `subject` in its `period`. */
void traffic_report_earliest(struct traffic *traffic, struct fact *fact, const char *subject,
                             nanos period);
/* Removes entries that are past `horizon` or over the cap. `time_at` is the offset of each one's
 * time, and `release` may be NULL. */
void traffic_trim(struct traffic *traffic, struct table *table, size_t time_at, nanos horizon,
                  void (*release)(void *entry));

void names_observe_lookup(struct traffic *traffic, const struct observation *observation);
/* What the client last looked up to get that address, or NULL. */
const char *names_find(const struct traffic *traffic, struct ip client, struct ip server,
                       nanos time);
void names_expire(struct traffic *traffic, nanos horizon);

void connections_observe(struct traffic *traffic, const struct observation *observation);
void connections_progress(struct traffic *traffic, const struct observation *observation);
void connections_turn(struct traffic *traffic, const struct observation *observation);
void connections_statement(struct traffic *traffic, const struct observation *observation);
void connections_ask(struct traffic *traffic, const struct fact *socket);
void connections_expire(struct traffic *traffic, nanos horizon);

void presence_observe(struct traffic *traffic, const struct observation *observation);
void presence_claim(struct traffic *traffic, const struct fact *binding);
void presence_expire(struct traffic *traffic, nanos horizon);
