#include "sensor/endpoint/processes/retention.h"

#include <stdlib.h>

#include "sensor/base/list.h"
#include "sensor/endpoint/processes/citations.h"
#include "sensor/endpoint/processes/containers.h"
#include "sensor/endpoint/processes/context.h"
#include "sensor/endpoint/processes/folders.h"
#include "sensor/endpoint/processes/forwards.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/items.h"
#include "sensor/endpoint/processes/joins.h"
#include "sensor/endpoint/processes/lineage.h"
#include "sensor/endpoint/processes/matching.h"
#include "sensor/endpoint/processes/network.h"
#include "sensor/endpoint/processes/operations.h"
#include "sensor/endpoint/processes/refresh.h"
#include "sensor/endpoint/processes/table.h"

enum {
    CROWDED_HOST = 1024, /* items, beyond which a host's agents do not outrank other hosts' needs */
    SLACK_SHARE = 64,    /* of the memory is freed at once, so that searches are rare */
};
#define SWEEP_INTERVAL (4 * HOUR)
/* Most feeds report no exits, and most processes are gone within seconds. */
#define IDLE_PROCESS_LIFE DAY

/* Lets go of the other items that this one holds. */
static void item_detach(struct item *item) {
    if (item->kind == ITEM_PROCESS) {
        struct process *process = (struct process *)item;
        process_hold(&process->parent, NULL);
        if (process->container)
            process->container->item.holders--;
        process->container = NULL;
    } else if (item->kind == ITEM_CONTAINER) {
        process_hold(&((struct container *)item)->launcher, NULL);
    } else if (item->kind == ITEM_FOLDER) {
        folder_hold(&((struct folder *)item)->parent, NULL);
    } else {
        process_hold(&((struct act *)item)->process, NULL);
        if (item->kind == ITEM_FILE)
            folder_hold(&((struct act *)item)->file.folder, NULL);
    }
}

static void item_remove(struct tracker *tracker, struct host *host, struct item *item) {
    item_detach(item);
    if (item->kind == ITEM_PROCESS)
        process_release((struct process *)item);
    else if (item->kind == ITEM_CONTAINER)
        container_release((struct container *)item);
    else if (item->kind == ITEM_FOLDER)
        folder_release(tracker, (struct folder *)item);
    else if (item->kind == ITEM_FILE)
        free(((struct act *)item)->file.path);
    else
        network_release(tracker, (struct act *)item);
    item_resize(tracker, item, 0);
    LIST_UNLINK(host, item);
    host->item_count--;
    free(item->emitted);
    free(item);
}

static void clear_host(struct tracker *tracker, struct host *host) {
    launches_release(host, INT64_MAX);
    for (struct item *item = host->oldest; item; item = item->newer)
        item_detach(item);
    for (struct item *item = host->oldest, *next; item; item = next) {
        next = item->newer;
        item_remove(tracker, host, item);
    }
    table_free(&host->containers);
}

void retention_drop(struct tracker *tracker, struct group *group) {
    for (struct source *source = group->sources; source; source = source->next_in_group) {
        clear_host(tracker, source->host);
        matching_forget(tracker, source);
    }
    group_remove(tracker, group);
}

/* How much later records may need an item to be understood, however long it has been quiet. */
enum rank { RANK_ORDINARY, RANK_NOTABLE, RANK_AGENT };

static enum rank rank_of(struct tracker *tracker, struct item *item) {
    if (item->kind == ITEM_CONTAINER) {
        const struct container *container = (const struct container *)item;
        return container->stopped.time                   ? RANK_ORDINARY
               : container->agent || container->launcher ? RANK_AGENT
                                                         : RANK_NOTABLE;
    }
    struct process *process = (struct process *)item;
    if (item->kind != ITEM_PROCESS || !process->is.pid)
        return RANK_ORDINARY;
    if (process->exit.time) /* a forward may outlive its process */
        return process_opens_forward(process) && tracker->queue->now < process->exit.time + DAY
                   ? RANK_NOTABLE
                   : RANK_ORDINARY;
    struct lineage lineage = lineage_of(tracker, process);
    bool followed = lineage_is_agent(&lineage) && item->source->covered[COVERS_EXITS];
    if (process->match.agent && !lineage.inquiry && (lineage.root == process || followed))
        return RANK_AGENT;
    return followed || (process->match.agent && !lineage.inquiry) || process->candidate ||
                   process_opens_forward(process) || process->match.role == PROCESS_BROWSER ||
                   process->match.role == PROCESS_FORWARDER
               ? RANK_NOTABLE
               : RANK_ORDINARY;
}

/* Whether records that need the item are probably still to come. A batch or a backlog is all heard
 * at once, so there the times of the records say how far the feed has moved on. */
static bool is_awaited(const struct tracker *tracker, const struct item *item) {
    nanos skew = tracker->policy->config->limits.max_skew, latest = item->source->host->latest;
    if (item->heard < tracker->queue->now - skew)
        return false;
    if (item->kind == ITEM_SOCKET) /* for its connection */
        return true;
    nanos seen =
        item->kind == ITEM_PROCESS ? ((const struct process *)item)->last_seen : item->cited.time;
    bool by_own_time = !item->late && item->kind != ITEM_CONTAINER;
    return (by_own_time ? seen : item->heard) >= latest - skew;
}

/* Forgetting what has ended, or has already been reported, loses nothing. */
static void count_eviction(struct tracker *tracker, struct item *item) {
    struct process *process = item->kind == ITEM_PROCESS ? (struct process *)item : NULL;
    bool done =
        process ? process->exit.time != 0 : item->emitted_count || item->kind == ITEM_FOLDER;
    if (done || (!is_awaited(tracker, item) && rank_of(tracker, item) == RANK_ORDINARY))
        return;
    tracker->stats.evictions++;
    struct lineage lineage = lineage_of(tracker, process);
    if (lineage_is_agent(&lineage))
        context_cover(tracker, item->source, COVERS_EVICTION, item->cited);
}

static struct item *held_by(struct item *item) {
    if (item->kind == ITEM_PROCESS)
        return (struct item *)((struct process *)item)->parent;
    if (item->kind == ITEM_FOLDER)
        return (struct item *)((struct folder *)item)->parent;
    return item->kind == ITEM_CONTAINER ? NULL : (struct item *)((struct act *)item)->process;
}

static void evict(struct tracker *tracker, struct host *host, struct item *item) {
    do {
        struct item *held = held_by(item);
        count_eviction(tracker, item);
        item_remove(tracker, host, item);
        item = held;
    } while (item && item->overdue && !item->holders && rank_of(tracker, item) == RANK_ORDINARY);
}

/* Evicts the host's oldest item of at most that rank. False if it has none. */
static bool evict_one(struct tracker *tracker, struct host *host, enum rank rank) {
    for (size_t spared = 0; spared < host->item_count; spared++) {
        struct item *item = host->oldest;
        if (!item->holders && rank_of(tracker, item) <= rank) {
            evict(tracker, host, item);
            return true;
        }
        item->overdue = true;
        LIST_UNLINK(host, item);
        LIST_LINK_NEWEST(host, item);
    }
    return false;
}

/* Goes round the hosts once at most, and takes from those that hold more than `floor` bytes. */
static void evict_around(struct tracker *tracker, size_t goal, size_t floor, size_t least_items,
                         enum rank rank) {
    for (size_t i = 0; i < tracker->hosts.count && tracker->bytes > goal; i++) {
        struct host *host = tracker->hand ?: table_oldest(&tracker->hosts);
        while (tracker->bytes > goal && host->bytes > floor && host->item_count > least_items &&
               evict_one(tracker, host, rank))
            continue;
        tracker->hand = tracker->bytes > goal ? table_newer(host) : host;
    }
}

static bool runs_an_agent(struct tracker *tracker, const struct group *group) {
    for (const struct source *source = group->sources; source; source = source->next_in_group)
        for (struct item *item = source->host->has_agent ? source->host->oldest : NULL; item;
             item = item->newer)
            if (rank_of(tracker, item) == RANK_AGENT)
                return true;
    return false;
}

/* Drops the hosts that were heard from longest ago. Their agents' sessions say so. */
static void drop_groups(struct tracker *tracker, const size_t *bytes, size_t goal,
                        bool with_agents) {
    for (size_t left = tracker->groups.count; left && *bytes > goal; left--) {
        struct group *group = table_oldest(&tracker->groups);
        if (!with_agents && runs_an_agent(tracker, group)) {
            table_touch(&tracker->groups, group);
            continue;
        }
        refresh_hosts(tracker);
        for (struct source *source = group->sources; source; source = source->next_in_group)
            while (with_agents && evict_one(tracker, source->host, RANK_AGENT))
                continue;
        retention_drop(tracker, group);
        tracker->stats.evictions++;
    }
}

void retention_enforce(struct tracker *tracker, struct host *host) {
    if (host->item_count > MAX_ITEMS_PER_HOST)
        for (enum rank rank = RANK_ORDINARY; rank <= RANK_AGENT; rank++)
            while (host->item_count > MAX_ITEMS_PER_HOST - MAX_ITEMS_PER_HOST / SLACK_SHARE &&
                   evict_one(tracker, host, rank))
                continue;
    if (tracker->bytes <= tracker->max_bytes)
        return;
    size_t goal = tracker->max_bytes - tracker->max_bytes / SLACK_SHARE;
    drop_groups(tracker, &tracker->source_bytes, goal / 2, false);
    size_t average = tracker->item_bytes / MAX(tracker->hosts.count, 1);
    size_t share = average - average / (SLACK_SHARE / 4);
    evict_around(tracker, goal, share, 0, RANK_ORDINARY);
    evict_around(tracker, goal, share, CROWDED_HOST, RANK_NOTABLE);
    evict_around(tracker, goal, share, CROWDED_HOST, RANK_AGENT);
    evict_around(tracker, goal, share / 2, 0, RANK_ORDINARY);
    evict_around(tracker, goal, share, 0, RANK_NOTABLE);
    evict_around(tracker, goal, 0, 0, RANK_NOTABLE);
    drop_groups(tracker, &tracker->bytes, goal, false);
    drop_groups(tracker, &tracker->bytes, goal, true);
}

/* For an item that no late record can need any more. */
static bool has_expired(struct tracker *tracker, struct item *item, nanos idle) {
    const struct process *process = item->kind == ITEM_PROCESS ? (struct process *)item : NULL;
    bool may_run = process && process->is.pid && !process->exit.time;
    if ((may_run || item->kind == ITEM_FOLDER) && idle <= IDLE_PROCESS_LIFE)
        return false;
    return idle > tracker->policy->config->lookback_days * DAY ||
           rank_of(tracker, item) == RANK_ORDINARY;
}

static void keep_citations(struct tracker *tracker, const struct item *item) {
    citation_keep(tracker, item->cited);
    if (item->kind == ITEM_PROCESS) {
        citation_keep(tracker, ((const struct process *)item)->exit);
    } else if (item->kind == ITEM_CONTAINER) {
        citation_keep(tracker, ((const struct container *)item)->privilege_cited);
        citation_keep(tracker, ((const struct container *)item)->stopped);
    }
}

void tracker_expire(struct tracker *tracker, nanos now) {
    if (now - tracker->last_sweep < SWEEP_INTERVAL)
        return;
    tracker->last_sweep = now;
    refresh_hosts(tracker);
    const struct config *config = tracker->policy->config;
    nanos horizon = now - finality_delay(config->limits.max_lateness);
    TABLE_EACH(struct host, host, &tracker->hosts) {
        launches_release(host, horizon);
        /* Newest first, so that a child lets go of its parent in the same sweep. */
        for (struct item *item = host->newest, *next; item; item = next) {
            next = item->older;
            __builtin_prefetch(next);
            if (!item->holders && item->heard < horizon &&
                has_expired(tracker, item, now - item->heard))
                item_remove(tracker, host, item);
            else
                keep_citations(tracker, item);
        }
    }
    TABLE_EACH(struct group, group, &tracker->groups)
        if (group->heard < MIN(horizon, now - config->lookback_days * DAY))
            retention_drop(tracker, group);
    answers_expire(&tracker->answers, horizon);
    answers_expire(&tracker->wire_names, horizon);
    joins_expire(tracker, horizon);
    operations_expire(tracker, horizon);
    matching_expire(tracker, horizon);
    matching_keep_citations(tracker);
    citations_sweep(tracker);
}
