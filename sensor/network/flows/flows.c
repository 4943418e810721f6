#include <stdlib.h>

#include "sensor/network/flows/buffers.h"
#include "sensor/network/flows/bypass.h"
#include "sensor/network/flows/lifetime.h"
#include "sensor/network/flows/report.h"
#include "sensor/network/flows/transport.h"

enum { BATCH = 64, RUN = 16 };

struct flows *flows_new(const struct interest *interest, size_t memory, observe_fn *observe,
                        void *context) {
    struct flows *flows = calloc(1, sizeof *flows);
    if (!flows)
        return NULL;
    flows->interest = *interest;
    flows->observe = observe;
    flows->context = context;
    size_t share = memory / 32;
    intake_init(&flows->intake, share);
    flows->key = flows->intake.key;
    flows->buffer_cap = 5 * share;
    flows->meter_cap = 4 * share / sizeof(struct extra);
    flows->quic = quic_reader_new();
    flows->dhcp = dhcp_reader_new();
    if (flows->quic && flows->dhcp && flow_table_init(&flows->table, 18 * share) &&
        hash_set_init(&flows->present, 3 * share) &&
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
    quic_reader_free(flows->quic);
    dhcp_reader_free(flows->dhcp);
    intake_free(&flows->intake);
    free(flows);
}

void flows_set_interest(struct flows *flows, const struct interest *interest) {
    bypass_release_all(flows);
    flows->interest = *interest;
    memset(flows->verdicts, 0, sizeof flows->verdicts);
    memset(flows->routine, 0, sizeof flows->routine);
}

void flows_use_bypass(struct flows *flows, struct bypass_entry *entries, uint32_t count) {
    flows->bypass = entries;
    flows->bypass_mask = count - 1;
}

void flows_note_wall_clock(struct flows *flows, nanos now) {
    flows->wall_clock = now;
}

static inline bool is_lookup(const struct segment *segment) {
    return segment->transport == TRANSPORT_UDP && has_port(segment, DNS_PORT);
}

static struct flow *guess_flow(const struct flows *flows, const struct arrival *arrival) {
    const struct segment *segment = &arrival->segment;
    struct flow *guess = is_lookup(segment) ? NULL : flow_table_guess(&flows->table, arrival->hash);
    if (!guess && segment->source_port != DNS_PORT) { /* it will note a client */
        bool from_client = segment->source_port > segment->destination_port;
        const struct ip *client = from_client ? &segment->source : &segment->destination;
        __builtin_prefetch(&flows->client_bits[client_bit(client) / 64]);
        if (flows->interest.presence)
            __builtin_prefetch(hash_set_home(&flows->present, keyed_address(&flows->key, client)));
    }
    return guess;
}

static inline void take(struct flows *flows, const struct arrival *arrival, struct flow *guess) {
    if (arrival->clock >= flows->next_second)
        flows_run_timers(flows, arrival->clock);
    flows->clock = MAX(flows->clock, arrival->clock);
    flows->order = arrival->order;
    if (arrival->segment.transport == TRANSPORT_TCP)
        tcp_take(flows, arrival, guess);
    else
        udp_take(flows, arrival, guess);
    if (flows->buffer_memory > flows->buffer_cap)
        buffers_evict(flows);
}

/* A packet would wait for memory twice: for its slot, then for its flow. Each is asked for a run
 * earlier than the next. In tight loops, their TLB misses overlap too. */
void flows_take(struct flows *flows, const struct arrival *const *arrivals, size_t count) {
    struct flow *guesses[2 * RUN];
    for (size_t done = 0, guessed = 0, asked = 0; done < count;) {
        for (; asked < MIN(count, done + 3 * RUN); asked++)
            flow_table_prefetch_slot(&flows->table, arrivals[asked]->hash);
        size_t first = guessed, end = MIN(count, done + RUN);
        for (; guessed < MIN(count, done + 2 * RUN); guessed++)
            guesses[guessed % COUNT(guesses)] = guess_flow(flows, arrivals[guessed]);
        for (size_t i = first; i < guessed; i++) {
            const struct flow *flow = guesses[i % COUNT(guesses)] ?: flows->table.flows;
            __builtin_prefetch(flow);
            __builtin_prefetch(flow->bytes);
        }
        for (size_t i = done; i < end; i++)
            __builtin_prefetch(arrivals[i]->segment.payload);
        for (; done < end; done++)
            take(flows, arrivals[done], guesses[done % COUNT(guesses)]);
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
