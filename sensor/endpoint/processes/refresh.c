#include "sensor/endpoint/processes/refresh.h"

#include "sensor/endpoint/processes/commands.h"
#include "sensor/endpoint/processes/containers.h"
#include "sensor/endpoint/processes/files.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/items.h"
#include "sensor/endpoint/processes/network.h"
#include "sensor/endpoint/processes/pids.h"
#include "sensor/endpoint/processes/table.h"

enum { REFRESH_ROUNDS = 4 };

static void refresh_item(struct tracker *tracker, struct item *item) {
    if (item->kind == ITEM_PROCESS) {
        process_report(tracker, (struct process *)item);
    } else if (item->kind == ITEM_CONTAINER) {
        container_report(tracker, (struct container *)item);
    } else if (item->kind != ITEM_FOLDER) {
        struct act *act = (struct act *)item;
        process_hold(&act->process, process_of_act(act));
        (item->kind == ITEM_FILE ? file_report : network_report)(tracker, act);
    }
    arena_reset(&tracker->scratch);
}

/* A round can find a new agent or container, which calls for another. */
static void refresh_host(struct tracker *tracker, struct host *host) {
    for (struct item *item = host->oldest; item; item = item->newer)
        if (item->kind == ITEM_PROCESS && ((struct process *)item)->is.pid)
            process_link(tracker, (struct process *)item);
    uint64_t refreshed = 0;
    for (size_t round = 0; round < REFRESH_ROUNDS && refreshed != host->generation; round++) {
        refreshed = host->generation;
        for (struct item *item = host->oldest; item; item = item->newer)
            refresh_item(tracker, item);
    }
}

void tracker_policy_changed(struct tracker *tracker) {
    hosts_read_config(tracker);
    programs_forget(tracker);
    TABLE_EACH(struct host, host, &tracker->hosts) {
        bool changed = false;
        for (struct item *item = host->oldest; item; item = item->newer) {
            struct process *process = (struct process *)item;
            struct container *container = (struct container *)item;
            if (item->kind == ITEM_PROCESS && !process->exit.time &&
                process_recognise(tracker, process)) {
                process_changed(tracker, process);
                changed = true;
            } else if (item->kind == ITEM_CONTAINER && !container->stopped.time) {
                changed |= container_recognise(tracker, container);
            }
        }
        if (changed)
            host_invalidate(tracker, host);
    }
}

void refresh_hosts(struct tracker *tracker) {
    while (tracker->dirty) {
        struct host *host = tracker->dirty;
        tracker->dirty = host->next_dirty;
        refresh_host(tracker, host);
        host->dirty = false;
    }
}
