#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/processes/state.h"

enum { SETTLING_ROUNDS = 4 };
#define LOOP_GAP HOUR

struct tracker *tracker_new(const struct policy *policy, struct fact_queue *queue, size_t memory,
                            nanos since) {
    struct tracker *tracker = must_alloc(sizeof *tracker);
    *tracker =
        (struct tracker){.policy = policy, .queue = queue, .since = since, .max_bytes = memory};
    return tracker;
}

void tracker_free(struct tracker *tracker) {
    if (!tracker)
        return;
    TABLE_EACH(struct group, group, &tracker->groups)
        group_remove(tracker, group);
    network_expire(tracker, INT64_MAX);
    struct table *tables[] = {&tracker->sources,  &tracker->groups,    &tracker->hosts,
                              &tracker->pids,     &tracker->claimants, &tracker->answers,
                              &tracker->meetings, &tracker->texts};
    for (size_t i = 0; i < COUNT(tables); i++)
        table_free(tables[i]);
    arena_free(&tracker->scratch);
    buffer_free(&tracker->buffer);
    free(tracker);
}

static void note_context(struct tracker *tracker, struct source *source,
                         const struct event *event) {
    struct citation cited = tracker_cite(tracker, event);
    for (size_t i = 0; i < event->host.address_count; i++)
        context_claim(tracker, source, event->host.addresses[i], TIE_FEED, cited);
    if (event->kind == EVENT_SOCKET && !ip_equal(event->net.client.ip, event->container.address))
        context_claim(tracker, source, event->net.client.ip, TIE_SOCKET, cited);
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

static void note_exit(struct tracker *tracker, struct process *process, struct citation cited) {
    /* What it was before an exec ends too. */
    for (struct process *each = process; each; each = each->parent) {
        if (each != process && (!process->is.pid || each->is.pid != process->is.pid))
            return;
        if (each->exit.time && each->exit.time <= cited.time)
            return;
        each->exit = cited;
        if (each->item.source->host->latest > cited.time && lineage_of(tracker, each).root == each)
            process_changed(tracker, each);
    }
}

void process_enter(struct tracker *tracker, struct process *process, struct container *container) {
    if (!container || process->container)
        return;
    process->container = container;
    container->item.holders++;
    process_changed(tracker, process);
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
        event->kind == EVENT_CONTAINER ? NULL : process_observe(tracker, source, event, sighting);
    if (process) {
        process_enter(tracker, process, container);
        if (event->kind == EVENT_PROCESS_EXIT)
            note_exit(tracker, process, cited);
        process_report(tracker, process);
        if (process->earlier)
            process_report(tracker, process->earlier);
        if (sighting == SEEN_LISTED)
            process_report_listing(tracker, process, cited);
        if (process->match.role == PROCESS_CONTAINER_RUNTIME && process->is.name)
            context_stock(tracker, source, process->is.name, NULL, 0, cited);
    }
    if (event->kind == EVENT_FILE)
        file_observe(tracker, source, event, process);
    else if (event->kind == EVENT_DNS ||
             (event->kind == EVENT_SOCKET && !ip_is_loopback(event->net.server.ip)))
        network_observe(tracker, source, event, process);
}

void tracker_event(struct tracker *tracker, const struct event *event) {
    if (!event->host.name && !event->host.id)
        return;
    struct identity identity = {event->tool ?: "feed", event->host.name, event->host.id};
    struct source *source = source_get(tracker, &identity);
    source->group->heard = MAX(source->group->heard, MAX(event->time, tracker->queue->now));
    if (event->kind == EVENT_PACKAGE && event->package.name &&
        rules_is_runtime_package(tracker->policy->rules, &event->package))
        context_stock(tracker, source, event->package.name, NULL, 0, tracker_cite(tracker, event));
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
        tracker_settle(tracker); /* with the earlier loop, which is about to be forgotten */
        host->loop_start = loop->loop.start;
    }
    host->loop_start = MIN(host->loop_start, loop->loop.start);
    host->loop_last = MAX(host->loop_last, loop->until);
    host_unsettle(tracker, host);
}

void tracker_hear(struct tracker *tracker, const char *partition, const struct fact *fact) {
    if (fact->kind != FACT_CONNECTION && fact->kind != FACT_LOOP && fact->kind != FACT_STATEMENT)
        return;
    const struct group *group = table_find(&tracker->groups, partition, strlen(partition));
    network_want(tracker, partition, fact);
    for (struct source *source = group ? group->sources : NULL; source;
         source = source->next_in_group) {
        if (fact->kind == FACT_LOOP)
            note_loop(tracker, source->host, fact);
        if (fact->kind == FACT_LOOP || fact->sandbox)
            host_note_agent(tracker, source->host);
    }
    arena_reset(&tracker->scratch);
}

static void settle_item(struct tracker *tracker, struct item *item) {
    if (item->kind == ITEM_PROCESS) {
        process_report(tracker, (struct process *)item);
    } else if (item->kind == ITEM_CONTAINER) {
        container_report(tracker, (struct container *)item);
    } else {
        struct act *act = (struct act *)item;
        process_hold(&act->process, process_of_act(tracker, act));
        (item->kind == ITEM_FILE ? file_report : network_report)(tracker, act);
    }
    arena_reset(&tracker->scratch);
}

/* A round can find a new agent or container, which calls for another. */
static void settle_host(struct tracker *tracker, struct host *host) {
    for (struct item *item = host->oldest; item; item = item->newer)
        if (item->kind == ITEM_PROCESS && ((struct process *)item)->is.pid)
            process_link(tracker, (struct process *)item);
    uint64_t settled = 0;
    for (size_t round = 0; round < SETTLING_ROUNDS && settled != host->generation; round++) {
        settled = host->generation;
        for (struct item *item = host->oldest; item; item = item->newer)
            settle_item(tracker, item);
    }
}

void tracker_settle(struct tracker *tracker) {
    while (tracker->unsettled) {
        struct host *host = tracker->unsettled;
        tracker->unsettled = host->next_unsettled;
        settle_host(tracker, host);
        host->unsettled = false;
    }
}

bool tracker_has_feed(const struct tracker *tracker, const char *partition) {
    return table_find(&tracker->groups, partition, strlen(partition)) != NULL;
}

struct tracker_stats tracker_stats(const struct tracker *tracker) {
    return tracker->stats;
}
