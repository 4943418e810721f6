#include "sensor/endpoint/processes/tracker.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/endpoint/processes/citations.h"
#include "sensor/endpoint/processes/commands.h"
#include "sensor/endpoint/processes/containers.h"
#include "sensor/endpoint/processes/context.h"
#include "sensor/endpoint/processes/files.h"
#include "sensor/endpoint/processes/forwards.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/joins.h"
#include "sensor/endpoint/processes/matching.h"
#include "sensor/endpoint/processes/network.h"
#include "sensor/endpoint/processes/operations.h"
#include "sensor/endpoint/processes/refresh.h"
#include "sensor/endpoint/processes/retention.h"
#include "sensor/endpoint/processes/table.h"
#include "sensor/endpoint/processes/telemetry.h"
#include "sensor/facts/addresses.h"

#define LOOP_GAP HOUR
enum { BYTES_PER_ANSWER = 4 * BYTES_PER_ENTRY };

struct tracker *tracker_new(const struct policy *policy, struct fact_queue *queue, size_t memory,
                            nanos since) {
    struct tracker *tracker = must_alloc(sizeof *tracker);
    *tracker = (struct tracker){.policy = policy,
                                .queue = queue,
                                .since = since,
                                .max_bytes = memory,
                                .answers.cap = memory / BYTES_PER_ANSWER,
                                .wire_names.cap = memory / BYTES_PER_ANSWER};
    return tracker;
}

void tracker_free(struct tracker *tracker) {
    if (!tracker)
        return;
    matching_free(tracker);
    TABLE_EACH(struct group, group, &tracker->groups)
        retention_drop(tracker, group);
    joins_expire(tracker, INT64_MAX);
    operations_expire(tracker, INT64_MAX);
    struct table *tables[] = {&tracker->sources,   &tracker->groups, &tracker->hosts,
                              &tracker->claimants, &tracker->joins,  &tracker->folders,
                              &tracker->texts,     &tracker->paths,  &tracker->operations};
    for (size_t i = 0; i < COUNT(tables); i++)
        table_free(tables[i]);
    answers_free(&tracker->answers);
    answers_free(&tracker->wire_names);
    programs_forget(tracker);
    arena_free(&tracker->scratch);
    buffer_free(&tracker->buffer);
    free(tracker);
}

static void note_context(struct tracker *tracker, struct source *source,
                         const struct event *event) {
    struct citation cited = tracker_cite(tracker, event);
    for (size_t i = 0; i < event->host.address_count; i++)
        context_claim(tracker, source, event->host.addresses[i], TIE_FEED, cited);
    context_claim(tracker, source, socket_host_address(event), TIE_SOCKET, cited);
    context_note_role(tracker, source->host, event);
    context_name(tracker, source, event->host.name, cited);
    if (event->process.parent_pid || event->ancestor_count)
        context_cover(tracker, source, COVERS_ANCESTRY, cited);
    if (event->kind == EVENT_PROCESS_EXIT)
        context_cover(tracker, source, COVERS_EXITS, cited);
    if (event->kind == EVENT_FILE)
        context_cover(tracker, source, COVERS_FILES, cited);
    if (event->kind == EVENT_CONTAINER && event->container_action != CONTAINER_LISTED)
        context_cover(tracker, source, COVERS_CONTAINER_EVENTS, cited);
}

static void note_activity(struct tracker *tracker, struct source *source,
                          const struct event *event) {
    enum sighting sighting = event->kind == EVENT_PROCESS_START     ? SEEN_STARTING
                             : event->kind == EVENT_PROCESS_RUNNING ? SEEN_LISTED
                                                                    : SEEN_ACTING;
    struct citation cited = tracker_cite(tracker, event);
    struct container *container = container_observe(tracker, source, event);
    if (container)
        container_report(tracker, container);
    struct process *process =
        event->kind == EVENT_CONTAINER
            ? NULL
            : process_observe(tracker, source, event, sighting, process_report);
    if (process) {
        process_enter(tracker, process, container);
        if (event->kind == EVENT_PROCESS_EXIT) {
            process_end(tracker, process, cited);
            forwards_note_exit(tracker, process);
        }
        process_report(tracker, process);
        if (process->earlier)
            process_report(tracker, process->earlier);
        if (sighting == SEEN_LISTED)
            process_report_listing(tracker, process, cited);
        if (process->match.role == PROCESS_CONTAINER_RUNTIME && process->is.name)
            context_inventory(tracker, source, INVENTORY_PROGRAM, process->is.name, NULL, 0, cited);
    }
    if (event->kind == EVENT_FILE)
        file_observe(tracker, source, event, process);
    else if (event->kind == EVENT_DNS || event->kind == EVENT_SOCKET)
        network_observe(tracker, source, event, process);
}

void tracker_event(struct tracker *tracker, const struct event *event) {
    if (!event->host.name && !event->host.id)
        return;
    struct identity identity = {event->tool ?: "feed", event->host.name, event->host.id};
    if (event->agent.name) {
        telemetry_observe(tracker, identity, event);
        arena_reset(&tracker->scratch);
        return;
    }
    struct source *source = source_get(tracker, &identity);
    if (!text_equal(source->site, event->site))
        source->site = tracker_intern(tracker, event->site);
    source->first_seen = MIN(source->first_seen ?: event->time, event->time ?: source->first_seen);
    source->group->heard = MAX(source->group->heard, MAX(event->time, tracker->queue->now));
    if (event->kind == EVENT_PACKAGE && event->package.name &&
        rules_is_runtime_package(tracker->policy->rules, &event->package))
        context_inventory(tracker, source, INVENTORY_PROGRAM, event->package.name, NULL, 0,
                          tracker_cite(tracker, event));
    if (event->time)
        note_context(tracker, source, event);
    if (event->time && event->kind != EVENT_DEVICE && event->kind != EVENT_PACKAGE)
        note_activity(tracker, source, event);
    source->host->latest = MAX(source->host->latest, event->time);
    retention_enforce(tracker, source->host);
    arena_reset(&tracker->scratch);
}

/* During a loop, what runs under an editor is its agent's work. */
static void note_loop(struct tracker *tracker, struct host *host, const struct fact *loop) {
    if (loop->loop.start > host->loop_last + LOOP_GAP) {
        refresh_hosts(tracker); /* with the earlier loop, which is about to be forgotten */
        host->loop_start = loop->loop.start;
    }
    host->loop_start = MIN(host->loop_start, loop->loop.start);
    host->loop_last = MAX(host->loop_last, loop->until);
    host_invalidate(tracker, host);
}

void tracker_hear(struct tracker *tracker, const char *partition, const struct fact *fact) {
    if (fact->kind != FACT_CONNECTION && fact->kind != FACT_LOOP && fact->kind != FACT_STATEMENT)
        return;
    if (fact->flags & FACT_FROM_SERVER) {
        operations_hear(tracker, fact);
        return;
    }
    const struct group *group = table_find(&tracker->groups, partition, strlen(partition));
    joins_ask(tracker, partition, fact, network_report);
    if (fact->kind == FACT_CONNECTION)
        matching_add_connection(tracker, fact);
    for (struct source *source = group ? group->sources : NULL; source;
         source = source->next_in_group) {
        if (fact->kind == FACT_LOOP)
            note_loop(tracker, source->host, fact);
        if (fact->kind == FACT_LOOP || fact->sandbox)
            host_note_agent(tracker, source->host);
    }
    arena_reset(&tracker->scratch);
}

void tracker_observe(struct tracker *tracker, const struct observation *observation) {
    if ((observation->kind != OBSERVED_CONNECTION && observation->kind != OBSERVED_NAME) ||
        !observation->name || !tracker->hosts.count || (observation->flags & FLOW_NAME_HIDDEN))
        return;
    network_note_name(tracker,
                      &(struct fact_net){.client = observation->client,
                                         .server = observation->server,
                                         .start = observation->flow_start ?: observation->time,
                                         .name = observation->name});
    arena_reset(&tracker->scratch);
}

void tracker_refresh(struct tracker *tracker) {
    matching_decide(tracker);
    refresh_hosts(tracker);
}

bool tracker_has_feed(const struct tracker *tracker, const char *partition) {
    return table_find(&tracker->groups, partition, strlen(partition)) != NULL;
}

struct tracker_stats tracker_stats(const struct tracker *tracker) {
    return tracker->stats;
}
