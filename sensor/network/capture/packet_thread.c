#include "sensor/network/capture/packet_thread.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "sensor/base/clock.h"

enum { BATCH = 2048, IDLE_WAIT_MS = 40, TYPICAL_OBSERVATION_SIZE = 384, LARGEST_STAGED = 2048 };

/* An empty ring holds no packet older than this. */
#define RING_DELAY ((2 * RING_BLOCK_WAIT_MS + 10) * MILLISECOND)
#define PUBLISH_EVERY (250 * MILLISECOND)

static void queue_observation(void *context, const struct observation *observation) {
    struct packet_thread *thread = context;
    if (thread->observe_directly)
        thread->observe_directly(thread->context, observation);
    else if (!observation_queue_add(&thread->observations, observation))
        thread->observation_drops++;
}

bool packet_thread_init(struct packet_thread *thread, size_t ring_count,
                        const struct interest *interest, size_t flow_memory, size_t queue_memory) {
    thread->rings = must_alloc(ring_count * sizeof *thread->rings);
    thread->ring_count = ring_count;
    observation_queue_init(&thread->observations,
                           MAX(queue_memory / TYPICAL_OBSERVATION_SIZE, BATCH));
    packet_inbox_init(&thread->inbox);
    pthread_mutex_init(&thread->stats_lock, NULL);
    thread->wake = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    thread->flows = flows_new(interest, flow_memory, queue_observation, thread);
    return thread->wake >= 0 && thread->flows;
}

void packet_thread_free(struct packet_thread *thread) {
    flows_free(thread->flows);
    for (size_t i = 0; i < thread->ring_count; i++)
        ring_close(&thread->rings[i]);
    free(thread->rings);
    observation_queue_free(&thread->observations);
    packet_inbox_free(&thread->inbox);
    pthread_mutex_destroy(&thread->stats_lock);
    if (thread->wake >= 0)
        close(thread->wake);
}

void packet_thread_wake(struct packet_thread *thread) {
    eventfd_write(thread->wake, 1);
}

static void empty_stage(struct packet_thread *thread) {
    struct packet_stage *stage = &thread->stage;
    flows_add(thread->flows, stage->packets, stage->count);
    stage->count = stage->size = 0;
}

static void stage_packet(void *context, const struct packet *packet) {
    struct packet_thread *thread = context;
    struct packet_stage *stage = &thread->stage;
    bool too_large = packet->captured > LARGEST_STAGED;
    if (too_large || stage->count == STAGE_PACKETS || packet->captured > STAGE_BYTES - stage->size)
        empty_stage(thread);
    if (too_large) {
        flows_add(thread->flows, packet, 1);
        return;
    }
    struct packet *copy = &stage->packets[stage->count++];
    *copy = *packet;
    copy->data = memcpy(stage->bytes + stage->size, packet->data, packet->captured);
    stage->size += packet->captured;
}

static void route(void *context, const struct packet *packet) {
    struct packet_thread *thread = context, *owner = thread;
    thread->latest = packet->time;
    if (thread->team_size > 1)
        owner = &thread->team[packet_shard(packet) % thread->team_size];
    if (owner == thread) {
        stage_packet(thread, packet);
        return;
    }
    thread->handed_over_so_far++;
    enum inbox_result result = packet_inbox_add(&owner->inbox, packet);
    if (result == INBOX_FIRST)
        packet_thread_wake(owner);
    else if (result == INBOX_FULL)
        thread->handover_drops++;
}

void packet_thread_read_inbox(struct packet_thread *thread) {
    packet_inbox_read(&thread->inbox, stage_packet, thread);
    empty_stage(thread);
}

void packet_thread_finish(struct packet_thread *thread, observe_fn *observe, void *context) {
    thread->observe_directly = observe;
    thread->context = context;
    flows_finish(thread->flows);
}

/* A tap gives each direction its own interface, so several rings are merged by time. While one is
 * empty, the others' packets wait until it can no longer bring an earlier one. */
static size_t read_merged(struct packet_thread *thread, nanos now) {
    size_t count = 0;
    for (; count < BATCH; count++) {
        struct packet *first = NULL;
        bool some_empty = false;
        for (size_t i = 0; i < thread->ring_count; i++) {
            struct packet *head = &thread->heads[i];
            /* Asking an empty ring is a system call, so it is asked once a batch. */
            bool worth_asking = count == 0 || head->source;
            if (!head->data && !(worth_asking && ring_next(&thread->rings[i], head))) {
                head->source = NULL;
                some_empty = true;
            } else if (!first || head->time < first->time) {
                first = head;
            }
        }
        if (!first || (some_empty && llabs(now - first->time) < RING_DELAY))
            break;
        route(thread, first);
        first->data = NULL;
    }
    return count;
}

static void wait_for_packets(struct packet_thread *thread) {
    struct pollfd sources[MAX_INTERFACES + 1] = {{.fd = thread->wake, .events = POLLIN}};
    nfds_t count = 1;
    int wait_ms = IDLE_WAIT_MS;
    for (size_t i = 0; i < thread->ring_count; i++) {
        if (thread->heads[i].data)
            wait_ms = 5;
        else if (!thread->rings[i].broken)
            sources[count++] = (struct pollfd){.fd = thread->rings[i].socket, .events = POLLIN};
    }
    eventfd_t wakes;
    if (poll(sources, count, wait_ms) > 0 && sources[0].revents)
        eventfd_read(thread->wake, &wakes);
}

static void publish(struct packet_thread *thread) {
    for (size_t i = 0; i < thread->ring_count; i++)
        ring_publish_counts(&thread->rings[i]);
    thread->handed_over = thread->handed_over_so_far;
    struct flow_stats stats = flows_stats(&thread->flows, 1);
    if (pthread_mutex_trylock(&thread->stats_lock) == 0) {
        thread->stats = stats;
        pthread_mutex_unlock(&thread->stats_lock);
    }
}

static void follow_interest(struct packet_thread *thread) {
    const struct interest *interest = thread->next_interest;
    if (interest) {
        flows_set_interest(thread->flows, interest);
        thread->next_interest = NULL;
    }
}

void *packet_thread_run(void *context) {
    struct packet_thread *thread = context;
    nanos published = 0;
    for (;;) {
        follow_interest(thread);
        nanos now = clock_wall();
        for (size_t i = 0; i < thread->ring_count && thread->filters[i]; i++)
            kernel_filter_set_clock(thread->filters[i], now);
        flows_note_wall_clock(thread->flows, now);
        size_t count = thread->ring_count == 1 ? ring_read(thread->rings, BATCH, route, thread)
                                               : read_merged(thread, now);
        packet_thread_read_inbox(thread);
        bool caught_up = count < BATCH;
        nanos watermark = caught_up ? now - RING_DELAY : thread->latest;
        if (caught_up)
            flows_advance(thread->flows, watermark);
        thread->watermark = watermark;
        nanos stop_at = thread->stop_at;
        /* The second test ends it when the clock was set back. */
        if (stop_at && (watermark >= stop_at || stop_at - now > SECOND))
            break;
        if (llabs(now - published) >= PUBLISH_EVERY) {
            publish(thread);
            published = now;
        }
        if (caught_up)
            wait_for_packets(thread);
    }
    publish(thread);
    return NULL;
}
