#include "sensor/network/capture/live.h"

#include <net/if.h>
#include <pcap/dlt.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "sensor/base/clock.h"
#include "sensor/network/capture/fanout.h"
#include "sensor/network/capture/mirror_port.h"
#include "sensor/network/capture/packet_thread.h"
#include "sensor/policy/config/budget.h"

enum { MAX_DEFAULT_THREADS = 8, COLLECT_LIMIT = 50000, SAMPLE_COLLECT_MS = 50 };
enum { FILTER_SHARE = 16 }; /* of the flows' memory */

#define MAX_HOLD (300 * MILLISECOND)

struct capture {
    struct packet_thread *threads;
    size_t thread_count, running;
    const char *names[MAX_INTERFACES];
    unsigned indexes[MAX_INTERFACES]; /* the kernel's; 0 for "any" */
    size_t interface_count;
    struct kernel_filter *filters[MAX_INTERFACES]; /* all NULL where there is none */
    int drains[MAX_INTERFACES];                    /* the sockets that take what they drop */
    size_t drain_count;
    struct error why_unfiltered;
    struct arena arena;
};

static size_t default_thread_count(void) {
    cpu_set_t usable;
    if (sched_getaffinity(0, sizeof usable, &usable) != 0)
        return 1;
    return (size_t)MIN(MAX(CPU_COUNT(&usable) / 2, 1), MAX_DEFAULT_THREADS);
}

static bool name_interfaces(struct capture *capture, struct text_list names, struct error *error) {
    for (size_t i = 0; i < names.count; i++) {
        size_t known = capture->interface_count;
        if (list_has((struct text_list){capture->names, known}, names.items[i]))
            continue;
        if (known == MAX_INTERFACES)
            return error_set(error, "one sensor takes at most %d interfaces", MAX_INTERFACES);
        capture->names[known] = arena_strdup(&capture->arena, names.items[i]);
        capture->indexes[known] = if_nametoindex(names.items[i]);
        capture->interface_count++;
    }
    return true;
}

static bool make_threads(struct capture *capture, const struct capture_setup *setup,
                         struct error *error) {
    size_t count = setup->threads ? setup->threads : default_thread_count();
    size_t flow_memory = setup->flow_memory - setup->flow_memory / FILTER_SHARE;
    capture->threads = must_alloc(count * sizeof *capture->threads);
    while (capture->thread_count < count) {
        struct packet_thread *thread = &capture->threads[capture->thread_count++];
        thread->team = capture->threads;
        thread->team_size = count;
        thread->filters = capture->filters;
        if (!packet_thread_init(thread, capture->interface_count, &setup->interest,
                                flow_memory / count, setup->queue_memory / count))
            return error_set(error, "cannot set up %zu packet threads; use fewer", count);
    }
    return true;
}

static void free_filters(struct capture *capture) {
    for (size_t i = capture->interface_count; i-- > 0;) {
        kernel_filter_free(capture->filters[i]);
        capture->filters[i] = NULL;
    }
}

/* The interfaces share one table, since a tap gives each direction its own. */
static bool load_filters(struct capture *capture, const struct capture_setup *setup,
                         struct error *error) {
    bool xdp = setup->kernel_filter == KERNEL_FILTER_XDP;
    if (setup->kernel_filter == KERNEL_FILTER_OFF)
        return true;
    for (size_t i = 0; i < capture->interface_count; i++) {
        struct kernel_filter_setup wanted = {
            xdp, capture->thread_count, setup->flow_memory / FILTER_SHARE, capture->filters[0]};
        capture->filters[i] = kernel_filter_load(&wanted, &capture->why_unfiltered);
        if (!capture->filters[i]) {
            free_filters(capture);
            return !xdp || error_set(error, "cannot use capture.kernel_filter xdp: %s",
                                     capture->why_unfiltered.text);
        }
    }
    for (size_t i = 0; i < capture->thread_count; i++)
        kernel_filter_lend(capture->filters[0], i, capture->threads[i].flows);
    return true;
}

static bool attach_to_driver(struct capture *capture, size_t index, struct error *error) {
    return (mirror_port_check(capture->names[index], error) &&
            kernel_filter_attach_xdp(capture->filters[index], capture->indexes[index], error)) ||
           error_set(error, "cannot use capture.kernel_filter xdp on %s: %s; use auto",
                     capture->names[index], error->text);
}

static bool join_sockets(struct capture *capture, const int *sockets, struct kernel_filter *filter,
                         struct error *error) {
    if (!filter)
        return capture->thread_count == 1 || fanout_join(sockets, capture->thread_count, error);
    int drain =
        fanout_join_filtered(sockets, capture->thread_count, kernel_filter_program(filter), error);
    if (drain >= 0)
        capture->drains[capture->drain_count++] = drain;
    return drain >= 0;
}

static bool open_interface(struct capture *capture, size_t index, const struct capture_setup *setup,
                           struct error *error) {
    int *sockets = arena_alloc(&capture->arena, capture->thread_count * sizeof *sockets);
    for (size_t i = 0; i < capture->thread_count; i++) {
        struct ring *ring = &capture->threads[i].rings[index];
        if (!ring_open(ring, capture->names[index], setup->filter, setup->ring_size, error))
            return false;
        sockets[i] = ring->socket;
    }
    bool xdp = setup->kernel_filter == KERNEL_FILTER_XDP;
    if (xdp && !attach_to_driver(capture, index, error))
        return false;
    if (!xdp && capture->filters[index] && capture->thread_count == 1 && !setup->filter &&
        capture->threads->rings[index].link == DLT_EN10MB)
        return kernel_filter_attach_socket(capture->filters[index], *sockets, error);
    if (!join_sockets(capture, sockets, xdp ? NULL : capture->filters[index], error))
        return error_set(error, "%s: %s", capture->names[index], error->text);
    nanos joined = clock_wall();
    for (size_t i = 1; i < capture->thread_count; i++)
        capture->threads[i].rings[index].skip_until = joined;
    return true;
}

struct capture *capture_open(const struct capture_setup *setup, struct error *error) {
    struct capture *capture = must_alloc(sizeof *capture);
    bool opened = name_interfaces(capture, setup->interfaces, error) &&
                  make_threads(capture, setup, error) && load_filters(capture, setup, error);
    for (size_t i = 0; opened && i < capture->interface_count; i++)
        opened = open_interface(capture, i, setup, error);
    if (opened)
        return capture;
    capture_free(capture);
    return NULL;
}

bool capture_start(struct capture *capture, struct error *error) {
    for (; capture->running < capture->thread_count; capture->running++) {
        struct packet_thread *thread = &capture->threads[capture->running];
        int failure = pthread_create(&thread->id, NULL, packet_thread_run, thread);
        if (failure)
            return error_set(error, "cannot start a packet thread: %s", strerror(failure));
        pthread_setname_np(thread->id, "packets");
    }
    return true;
}

static bool collect_until(struct capture *capture, nanos until, observe_fn *observe,
                          void *context) {
    for (size_t count = 0; count < COLLECT_LIMIT; count++) {
        struct observation_queue *from = NULL;
        const struct observation *first = NULL;
        for (size_t i = 0; i < capture->thread_count; i++) {
            struct observation_queue *queue = &capture->threads[i].observations;
            const struct observation *next = observation_queue_first(queue);
            if (next && (!first || next->seen_at < first->seen_at)) {
                first = next;
                from = queue;
            }
        }
        /* One from far ahead means that the clock was set back; waiting would stall the rest. */
        if (!first || (first->seen_at > until && first->seen_at < until + MAX_HOLD + SECOND))
            return false;
        observe(context, first);
        observation_queue_drop_first(from);
    }
    return true;
}

bool capture_collect(struct capture *capture, observe_fn *observe, void *context) {
    nanos until = TIME_NEVER;
    for (size_t i = 0; capture->thread_count > 1 && i < capture->thread_count; i++) {
        nanos watermark = capture->threads[i].watermark;
        until = MIN(until, watermark);
    }
    nanos overdue = clock_wall() - MAX_HOLD;
    return collect_until(capture, MAX(until, overdue), observe, context);
}

void capture_set_interest(struct capture *capture, const struct interest *interest) {
    for (size_t i = 0; i < capture->running; i++) {
        capture->threads[i].next_interest = interest;
        packet_thread_wake(&capture->threads[i]);
    }
    for (size_t i = 0; i < capture->running; i++)
        while (capture->threads[i].next_interest)
            poll(NULL, 0, 1);
}

static void stop_threads(struct capture *capture) {
    nanos now = clock_wall();
    for (size_t i = 0; i < capture->running; i++)
        capture->threads[i].stop_at = now;
    for (size_t i = 0; i < capture->running; i++)
        pthread_join(capture->threads[i].id, NULL);
    capture->running = 0;
}

void capture_finish(struct capture *capture, observe_fn *observe, void *context) {
    stop_threads(capture);
    for (size_t i = 0; i < capture->thread_count; i++)
        packet_thread_read_inbox(&capture->threads[i]);
    while (collect_until(capture, TIME_NEVER, observe, context))
        continue;
    for (size_t i = 0; i < capture->thread_count; i++)
        packet_thread_finish(&capture->threads[i], observe, context);
}

void capture_free(struct capture *capture) {
    if (!capture)
        return;
    stop_threads(capture);
    for (size_t i = 0; i < capture->thread_count; i++)
        packet_thread_free(&capture->threads[i]);
    for (size_t i = 0; i < capture->drain_count; i++)
        close(capture->drains[i]);
    free_filters(capture);
    free(capture->threads);
    arena_free(&capture->arena);
    free(capture);
}

const char *capture_why_unfiltered(const struct capture *capture) {
    return *capture->why_unfiltered.text ? capture->why_unfiltered.text : NULL;
}

size_t capture_interface_count(const struct capture *capture) {
    return capture->interface_count;
}

struct interface_stats capture_interface_stats(const struct capture *capture, size_t index) {
    struct flow_stats skipped = {0};
    if (capture->filters[index])
        kernel_filter_count(capture->filters[index], &skipped);
    struct interface_stats stats = {.name = capture->names[index],
                                    .packets = skipped.packets,
                                    .skipped_packets = skipped.packets,
                                    .skipped_bytes = skipped.bytes,
                                    .interface_drops =
                                        capture->threads[0].rings[index].counts.interface_drops};
    for (size_t i = 0; i < capture->thread_count; i++) {
        stats.packets += capture->threads[i].rings[index].counts.packets;
        stats.kernel_drops += capture->threads[i].rings[index].counts.kernel_drops;
    }
    return stats;
}

enum link_state capture_link_state(const struct capture *capture, size_t index) {
    if (!capture->indexes[index])
        return LINK_UP;
    int socket = capture->threads[0].rings[index].socket;
    struct ifreq request = {0};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", capture->names[index]);
    if (ioctl(socket, SIOCGIFFLAGS, &request) != 0 || !(request.ifr_flags & IFF_UP) ||
        ioctl(socket, SIOCGIFINDEX, &request) != 0)
        return LINK_DOWN;
    return (unsigned)request.ifr_ifindex == capture->indexes[index] ? LINK_UP : LINK_REPLACED;
}

size_t capture_thread_count(const struct capture *capture) {
    return capture->thread_count;
}

struct thread_stats capture_thread_stats(const struct capture *capture, size_t index) {
    struct packet_thread *thread = &capture->threads[index];
    struct thread_stats stats = {.handed_over = thread->handed_over,
                                 .handover_drops = thread->handover_drops,
                                 .queued = observation_queue_length(&thread->observations),
                                 .queue_drops = thread->observation_drops};
    pthread_mutex_lock(&thread->stats_lock);
    stats.flows = thread->stats;
    pthread_mutex_unlock(&thread->stats_lock);
    return stats;
}

struct flow_stats capture_flow_stats(const struct capture *capture) {
    struct flows **each = must_alloc(capture->thread_count * sizeof(struct flows *));
    for (size_t i = 0; i < capture->thread_count; i++)
        each[i] = capture->threads[i].flows;
    struct flow_stats stats = flows_stats(each, capture->thread_count);
    free(each);
    for (size_t i = 0; i < capture->interface_count && capture->filters[i]; i++)
        kernel_filter_count(capture->filters[i], &stats);
    return stats;
}

bool capture_sample(struct text_list interfaces, const struct interest *interest, nanos duration,
                    observe_fn *observe, void *context, struct capture_sample *out,
                    struct error *error) {
    const struct config *config = interest->config;
    struct capture_setup setup = {.interfaces = interfaces,
                                  .filter = config->capture.filter,
                                  .kernel_filter = KERNEL_FILTER_OFF,
                                  .threads = 1,
                                  .ring_size = config->capture.buffer,
                                  .flow_memory = memory_share(config, MEMORY_FLOWS),
                                  .queue_memory = memory_share(config, MEMORY_PACKET_QUEUES),
                                  .interest = *interest};
    struct capture *capture = capture_open(&setup, error);
    bool started = capture && capture_start(capture, error);
    if (started) {
        for (nanos end = clock_steady() + duration; clock_steady() < end;)
            if (!capture_collect(capture, observe, context))
                poll(NULL, 0, SAMPLE_COLLECT_MS);
        capture_finish(capture, observe, context);
        *out = (struct capture_sample){.flows = capture_flow_stats(capture)};
        for (size_t i = 0; i < capture->interface_count; i++) {
            struct interface_stats stats = capture_interface_stats(capture, i);
            out->dropped += stats.kernel_drops + stats.interface_drops;
        }
    }
    capture_free(capture);
    return started;
}
