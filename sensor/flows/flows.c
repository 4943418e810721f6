#include <stdlib.h>

#include "sensor/flows/region.h"
#include "sensor/flows/state.h"

enum { BATCH = 64, SLOT_LEAD = 16, FLOW_LEAD = 8 };

struct flows *flows_new(const struct interest *interest, size_t memory, observe_fn *observe,
                        void *context) {
    struct flows *flows = calloc(1, sizeof *flows);
    if (!flows)
        return NULL;
    flows->interest = *interest;
    flows->observe = observe;
    flows->context = context;
    size_t share = memory / 32;
    intake_init(&flows->intake, 2 * share);
    flows->key = flows->intake.key;
    flows->buffer_cap = 8 * share;
    flows->meter_cap = 2 * share / sizeof(struct extra);
    flows->client_bits = region_new(CLIENT_BITS / 8);
    flows->quic = quic_reader_new();
    flows->dhcp = dhcp_reader_new();
    if (flows->client_bits && flows->quic && flows->dhcp &&
        flow_table_init(&flows->table, 14 * share) && hash_set_init(&flows->present, 4 * share) &&
        hash_set_init(&flows->followed[0], share / 2) &&
        hash_set_init(&flows->followed[1], share / 2))
        return flows;
    flows_free(flows);
    return NULL;
}

static void ignore(void *context, const struct observation *observation) {
    (void)context;
    (void)observation;
}

void flows_free(struct flows *flows) {
    if (!flows)
        return;
    flows->observe = ignore;
    flows_finish(flows);
    flow_table_free(&flows->table);
    hash_set_free(&flows->present);
    hash_set_free(&flows->followed[0]);
    hash_set_free(&flows->followed[1]);
    region_free(flows->client_bits, CLIENT_BITS / 8);
    quic_reader_free(flows->quic);
    dhcp_reader_free(flows->dhcp);
    intake_free(&flows->intake);
    free(flows);
}

void flows_set_interest(struct flows *flows, const struct interest *interest) {
    flows->interest = *interest;
    memset(flows->verdicts, 0, sizeof flows->verdicts);
    memset(flows->routine, 0, sizeof flows->routine);
}

static inline bool is_lookup(const struct segment *segment) {
    return segment->transport == TRANSPORT_UDP &&
           (segment->source_port == DNS_PORT || segment->destination_port == DNS_PORT);
}

/* Inlined by force, since a compiler drops calls to a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_place(const struct flows *flows,
                                                                 const struct arrival *arrival) {
    const struct segment *segment = &arrival->segment;
    if (is_lookup(segment) || flow_table_prefetch_flow(&flows->table, arrival->hash))
        return;
    const struct ip *client =
        segment->source_port > segment->destination_port ? &segment->source : &segment->destination;
    __builtin_prefetch(hash_set_home(&flows->present, keyed_address(&flows->key, client)));
}

static inline __attribute__((always_inline)) void prefetch_first(const struct flows *flows,
                                                                 const struct arrival *arrival) {
    const struct segment *segment = &arrival->segment;
    if (is_lookup(segment))
        __builtin_prefetch(
            hash_set_home(&flows->present, keyed_address(&flows->key, &segment->source)));
    else
        flow_table_prefetch_slot(&flows->table, arrival->hash);
    __builtin_prefetch(segment->payload);
}

static void take(struct flows *flows, const struct arrival *arrival) {
    if (arrival->clock >= flows->next_second)
        flows_run_timers(flows, arrival->clock);
    flows->clock = MAX(flows->clock, arrival->clock);
    flows->order = arrival->order;
    if (arrival->segment.transport == TRANSPORT_TCP)
        tcp_take(flows, arrival);
    else
        udp_take(flows, arrival);
    if (flows->buffer_memory > flows->buffer_cap)
        extras_evict(flows);
}

void flows_take(struct flows *flows, const struct arrival *const *arrivals, size_t count) {
    for (size_t i = 0; i < MIN(count, SLOT_LEAD); i++)
        prefetch_first(flows, arrivals[i]);
    for (size_t i = 0; i < MIN(count, FLOW_LEAD); i++)
        prefetch_place(flows, arrivals[i]);
    for (size_t i = 0; i < count; i++) {
        if (i + SLOT_LEAD < count)
            prefetch_first(flows, arrivals[i + SLOT_LEAD]);
        if (i + FLOW_LEAD < count)
            prefetch_place(flows, arrivals[i + FLOW_LEAD]);
        take(flows, arrivals[i]);
    }
}

void flows_add(struct flows *flows, const struct packet *packets, size_t count) {
    struct arrival batch[BATCH];
    const struct arrival *list[BATCH];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        enum intake_result result = intake_read(&flows->intake, &packets[i], &batch[size]);
        if (result == INTAKE_ARRIVAL || result == INTAKE_JOINED) {
            list[size] = &batch[size];
            size++;
        }
        /* A fragment may overwrite the datagram that was joined before it. */
        if (size == BATCH || result == INTAKE_JOINED || i + 1 == count) {
            flows_take(flows, list, size);
            size = 0;
        }
    }
}

void flows_advance(struct flows *flows, nanos now) {
    now = MIN(MAX(now, 0), TIME_MAX);
    if (now < flows->clock - MINUTE) { /* the clock was set back, and no timer would run */
        flows_finish(flows);
        flows->clock = flows->intake.clock = flows->next_second = 0;
    }
    if (now >= flows->next_second)
        flows_run_timers(flows, now);
    flows->clock = MAX(flows->clock, now);
}
