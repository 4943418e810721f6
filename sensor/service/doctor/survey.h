/* What a sample of traffic and feeds shows of addresses, hosts and clocks. Give it all of the
 * traffic first, then the feeds. Each table stops growing at its limit, and `full` says so. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/network/flows/flows.h"
#include "sensor/service/doctor/clocks.h"

/* Counts distinct things exactly, up to its size. */
struct distinct {
    uint32_t hashes[24];
    unsigned count;
};

struct surveyed_address {
    struct ip ip;
    bool is_client, in_feed;
    const char *leased_to;
    uint64_t connections, lookups; /* that it made */
    struct distinct dns_clients, dns_servers, proxy_clients, fingerprints;
    struct distinct hosts_behind; /* whose feeds report, from another address, its connections */
};

struct surveyed_host {
    const char *name;
    bool has_address, on_wire;
};

struct survey {
    const struct config *config;
    const struct rules *rules;
    struct table addresses;   /* of struct surveyed_address */
    struct table hosts;       /* of struct surveyed_host, by short name in lower case */
    struct table connections; /* by the client's port and the server */
    struct clocks clocks;
    uint64_t lookups;
    bool full;
    struct arena arena;
};

observe_fn survey_observe;
void survey_event(void *context, const struct event *event); /* the context is the survey */
struct surveyed_host *survey_host(const struct survey *survey, const char *name);
void survey_free(struct survey *survey);
