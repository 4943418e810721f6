/* The packet threads' counts, summed and as JSON. */
#include <math.h>

#include "sensor/network/flows/state.h"

#define COUNTER(name)                                                                              \
    { #name, offsetof(struct flow_stats, name) }

static const struct counter {
    const char *name;
    size_t offset;
} counters[] = {
    COUNTER(packets),
    COUNTER(bytes),
    COUNTER(skipped_packets),
    COUNTER(skipped_bytes),
    COUNTER(clients),
    COUNTER(flows),
    COUNTER(tcp_flows),
    COUNTER(names),
    COUNTER(not_ip),
    COUNTER(unknown_link),
    COUNTER(malformed),
    COUNTER(tunnelled),
    COUNTER(fragments),
    COUNTER(unfinished_datagrams),
    COUNTER(absurd_times),
    COUNTER(duplicates),
    COUNTER(one_way_flows),
    COUNTER(vlan_mismatches),
    COUNTER(no_syn_flows),
    COUNTER(reordered),
    COUNTER(bad_checksums),
    COUNTER(zero_ip_length),
    COUNTER(truncated),
    COUNTER(gaps),
    COUNTER(names_lost),
    COUNTER(names_hidden),
    COUNTER(flows_evicted),
    COUNTER(buffers_evicted),
    COUNTER(overlapping_addresses),
};

static uint64_t count_of(const struct flow_stats *stats, const struct counter *counter) {
    return load64((const char *)stats + counter->offset);
}

void flow_stats_add(struct flow_stats *sum, const struct flow_stats *part) {
    for (size_t i = 0; i < COUNT(counters); i++) {
        uint64_t total = count_of(sum, &counters[i]) + count_of(part, &counters[i]);
        memcpy((char *)sum + counters[i].offset, &total, sizeof total);
    }
    if (part->first && (!sum->first || part->first < sum->first))
        sum->first = part->first;
    sum->last = MAX(sum->last, part->last);
}

/* Linear counting (Whang and others, 1990), since one client's flows go to several threads. */
static uint64_t estimate_clients(struct flows *const *each, size_t count) {
    double clear = CLIENT_BITS;
    for (size_t word = 0; word < CLIENT_BITS / 64; word++) {
        uint64_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= each[i]->client_bits[word];
        clear -= bits ? __builtin_popcountll(bits) : 0;
    }
    return (uint64_t)llround(CLIENT_BITS * log(CLIENT_BITS / MAX(clear, 1)));
}

struct flow_stats flows_stats(struct flows *const *each, size_t count) {
    struct flow_stats sum = {.clients = estimate_clients(each, count)};
    for (size_t i = 0; i < count; i++) {
        struct flow_stats of_intake = intake_stats(&each[i]->intake);
        flow_stats_add(&sum, &of_intake);
        flow_stats_add(&sum, &each[i]->stats);
    }
    return sum;
}

json_t *flow_stats_json(const struct flow_stats *stats) {
    json_t *json = json_object();
    for (size_t i = 0; i < COUNT(counters); i++)
        record_set_count(json, counters[i].name, count_of(stats, &counters[i]));
    record_set(json, "first", json_time(stats->first));
    record_set(json, "last", json_time(stats->last));
    return json;
}
