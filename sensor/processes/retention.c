/* How long a host remembers its processes and acts, and what goes first when memory is short. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/processes/state.h"

enum { ALLOCATION_OVERHEAD = 32, SECOND_CHANCES = 64 };
#define SWEEP_INTERVAL (4 * HOUR)
/* Most feeds report no exits, and most processes are gone within seconds. */
#define IDLE_PROCESS_LIFE DAY

static void unlink_item(struct host *host, struct item *item) {
    *(item->older ? &item->older->newer : &host->oldest) = item->newer;
    *(item->newer ? &item->newer->older : &host->newest) = item->older;
}

static void append_item(struct host *host, struct item *item) {
    item->older = host->newest;
    item->newer = NULL;
    *(host->newest ? &host->newest->newer : &host->oldest) = item;
    host->newest = item;
}

void item_resize(struct tracker *tracker, struct item *item, size_t size) {
    tracker->bytes += size - item->size;
    item->source->host->bytes += size - item->size;
    item->size = (uint32_t)size;
}

void *item_new(struct tracker *tracker, struct source *source, enum item_kind kind, size_t size,
               struct citation cited) {
    struct item *item = must_alloc(size);
    *item = (struct item){.source = source,
                          .cited = cited,
                          .heard = MAX(cited.time, tracker->queue->now),
                          .kind = kind};
    item_resize(tracker, item, size + ALLOCATION_OVERHEAD + ENTRY_OVERHEAD);
    append_item(source->host, item);
    source->host->item_count++;
    return item;
}

void item_touch(struct tracker *tracker, struct item *item, nanos time) {
    item->heard = MAX(item->heard, MAX(time, tracker->queue->now));
    item->overdue = false;
    if (item->newer) {
        unlink_item(item->source->host, item);
        append_item(item->source->host, item);
    }
}

void process_hold(struct process **holder, struct process *process) {
    if (*holder)
        (*holder)->item.holders--;
    if (process)
        process->item.holders++;
    *holder = process;
}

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
    } else {
        process_hold(&((struct act *)item)->process, NULL);
    }
}

static void item_remove(struct tracker *tracker, struct host *host, struct item *item) {
    item_detach(item);
    if (item->kind == ITEM_PROCESS)
        process_release(tracker, (struct process *)item);
    else if (item->kind == ITEM_CONTAINER)
        container_release((struct container *)item);
    else if (item->kind != ITEM_FILE)
        network_release(tracker, (struct act *)item);
    item_resize(tracker, item, 0);
    unlink_item(host, item);
    host->item_count--;
    free(item->said);
    free(item);
}

void retention_clear(struct tracker *tracker, struct host *host) {
    launches_release(host, INT64_MAX);
    for (struct item *item = host->oldest; item; item = item->newer)
        item_detach(item);
    for (struct item *item = host->oldest, *next; item; item = next) {
        next = item->newer;
        item_remove(tracker, host, item);
    }
    table_free(&host->containers);
}

/* Whether later records may need it to be understood, however long it has been quiet. */
static bool is_notable(const struct item *item) {
    if (item->kind == ITEM_CONTAINER)
        return !((const struct container *)item)->stopped.time;
    const struct process *process = (const struct process *)item;
    return item->kind == ITEM_PROCESS && process->is.pid && !process->exit.time &&
           (process->match.agent || process->candidate || process->match.role == PROCESS_BROWSER ||
            process->match.role == PROCESS_FORWARDER);
}

static void count_eviction(struct tracker *tracker, struct item *item) {
    nanos horizon = tracker->queue->now - tracker->policy->config->limits.max_skew;
    struct process *process = item->kind == ITEM_PROCESS ? (struct process *)item : NULL;
    if (item->heard < horizon && !is_notable(item))
        return;
    tracker->stats.evictions++;
    struct lineage lineage = lineage_of(tracker, process);
    if (process && !process->exit.time && lineage_is_agent(&lineage))
        context_cover(tracker, item->source, COVERS_EVICTION, item->cited);
}

static void evict(struct tracker *tracker, struct host *host, struct item *item) {
    do {
        struct process *held = item->kind == ITEM_PROCESS     ? ((struct process *)item)->parent
                               : item->kind == ITEM_CONTAINER ? NULL
                                                              : ((struct act *)item)->process;
        count_eviction(tracker, item);
        item_remove(tracker, host, item);
        item = held ? &held->item : NULL;
    } while (item && item->overdue && !item->holders && !is_notable(item));
}

static bool evict_one(struct tracker *tracker, struct host *host) {
    for (size_t spared = 0; spared <= 2 * host->item_count && host->oldest; spared++) {
        struct item *item = host->oldest;
        if (!item->holders && (!is_notable(item) || spared >= SECOND_CHANCES)) {
            evict(tracker, host, item);
            return true;
        }
        item->overdue = true;
        unlink_item(host, item);
        append_item(host, item);
    }
    return false;
}

static struct group *quietest_group(const struct tracker *tracker) {
    unsigned passed = 0;
    TABLE_EACH(struct group, group, &tracker->groups)
        if (!group->sources->host->has_agent || ++passed > SECOND_CHANCES)
            return group;
    return table_oldest(&tracker->groups);
}

void retention_enforce(struct tracker *tracker, struct host *host) {
    if (!tracker->largest || host->bytes > tracker->largest->bytes)
        tracker->largest = host;
    if (host->item_count <= MAX_ITEMS_PER_HOST && tracker->bytes <= tracker->max_bytes)
        return;
    while (host->item_count > MAX_ITEMS_PER_HOST && evict_one(tracker, host))
        continue;
    /* Where no host holds much, there are too many hosts. */
    while (tracker->bytes > tracker->max_bytes && tracker->groups.count) {
        struct host *largest = tracker->largest;
        if (largest && largest->item_count > SECOND_CHANCES && evict_one(tracker, largest))
            continue;
        tracker_settle(tracker);
        group_remove(tracker, quietest_group(tracker));
        tracker->stats.evictions++;
    }
}

static nanos life_of(struct tracker *tracker, struct item *item) {
    const struct config *config = tracker->policy->config;
    nanos recent = settling_time(config->limits.max_lateness);
    struct process *process = item->kind == ITEM_PROCESS ? (struct process *)item : NULL;
    if (is_notable(item))
        return MAX(config->lookback_days * DAY, recent);
    if (!process || !process->is.pid || process->exit.time)
        return recent;
    struct lineage lineage = lineage_of(tracker, process);
    bool followed = lineage_is_agent(&lineage) && item->source->covered[COVERS_EXITS];
    return MAX(followed ? config->lookback_days * DAY : IDLE_PROCESS_LIFE, recent);
}

void tracker_expire(struct tracker *tracker, nanos now) {
    if (now - tracker->last_sweep < SWEEP_INTERVAL)
        return;
    tracker->last_sweep = now;
    tracker_settle(tracker);
    const struct config *config = tracker->policy->config;
    nanos horizon = now - settling_time(config->limits.max_lateness);
    TABLE_EACH(struct host, host, &tracker->hosts) {
        launches_release(host, horizon);
        /* Newest first, so that a child lets go of its parent in the same sweep. */
        for (struct item *item = host->newest, *next; item; item = next) {
            next = item->older;
            if (!item->holders && item->heard < horizon &&
                item->heard < now - life_of(tracker, item))
                item_remove(tracker, host, item);
        }
    }
    TABLE_EACH(struct group, group, &tracker->groups)
        if (group->heard < MIN(horizon, now - config->lookback_days * DAY))
            group_remove(tracker, group);
    network_expire(tracker, horizon);
}
