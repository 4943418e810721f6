/* Who uses which agent, provider, MCP server, chat site, editor and container runtime. It counts
 * the stored sessions and inventories, and for the time before them the totals by day. */
#pragma once
#include "sensor/cases/query.h"

#define USAGE_KINDS " agent provider mcp-server chat editor container-runtime "

struct usage_query {
    /* Only its host, user, since and until apply, the last two in whole days. */
    const struct query *query;
    const char *kind, *name; /* may be NULL */
    bool unapproved, by_day;
    struct usage_row *days; /* NULL, or room for the sum of each day from since to until */
};

struct usage_row {
    nanos day;                                       /* 0 unless by day */
    const char *kind, *name, *host, *host_id, *user; /* the last three are NULL in a total */
    int64_t count, approved;                         /* sessions, or else sightings */
    int64_t bytes_out, bytes_in, unapproved_bytes_out;
    nanos first, last;
    int64_t hosts, users, unapproved_hosts, unapproved_users; /* in a total */
    struct usage_row *total;                                  /* of its day, kind and name */
};

/* A zeroed struct is empty. */
struct usage {
    struct usage_row **rows; /* by day, then rare ones first; each total comes before its rows */
    size_t count;
    struct usage_row all; /* over all names */
    struct table by_key;
    struct arena arena;
};

/* The casebook has its usage loaded. The rows point into it. */
void usage_count(struct usage *usage, struct casebook *book, const struct usage_query *wanted);
void usage_free(struct usage *usage);
bool usage_counts_sessions(const char *kind); /* so an approval can cover it */
json_t *usage_to_json(const struct usage_row *row);
