#include "sensor/endpoint/processes/items.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/list.h"
#include "sensor/endpoint/processes/citations.h"

void item_resize(struct tracker *tracker, struct item *item, size_t size) {
    tracker->bytes += size - item->size;
    tracker->item_bytes += size - item->size;
    item->source->host->bytes += size - item->size;
    item->size = (uint32_t)size;
}

static bool is_late(const struct tracker *tracker, const struct source *source, nanos time) {
    return time < source->host->latest - tracker->policy->config->limits.max_skew;
}

void *item_new(struct tracker *tracker, struct source *source, enum item_kind kind, size_t size,
               struct citation cited) {
    struct item *item = must_alloc(size);
    *item = (struct item){.source = source,
                          .cited = cited,
                          .heard = MAX(cited.time, tracker->queue->now),
                          .kind = kind,
                          .late = is_late(tracker, source, cited.time)};
    item_resize(tracker, item, size + ALLOCATION_OVERHEAD);
    LIST_LINK_NEWEST(source->host, item);
    source->host->item_count++;
    return item;
}

struct act *act_new(struct tracker *tracker, struct source *source, enum item_kind kind,
                    const struct event *event, struct process *process, const char *text) {
    struct act *act = item_new(tracker, source, kind, sizeof *act + strlen(text) + 1,
                               tracker_cite(tracker, event));
    stpcpy(act->texts, text);
    process_hold(&act->process, process);
    act->item.windows = event->windows;
    act->start_known = event->process.start != 0;
    act->guid_known = event->process.guid != NULL;
    return act;
}

void item_touch(struct tracker *tracker, struct item *item, nanos time) {
    item->heard = MAX(item->heard, MAX(time, tracker->queue->now));
    item->late = is_late(tracker, item->source, time);
    item->overdue = false;
    if (item->newer) {
        LIST_UNLINK(item->source->host, item);
        LIST_LINK_NEWEST(item->source->host, item);
    }
}

void item_set_text(struct tracker *tracker, struct item *item, char **owned, const char *text) {
    char *before = *owned;
    *owned = must_strdup(text);
    item_resize(tracker, item,
                item->size + (text ? strlen(text) + ALLOCATION_OVERHEAD : 0) -
                    (before ? strlen(before) + ALLOCATION_OVERHEAD : 0));
    free(before);
}

void process_enlist(struct process_list *list, struct process *process) {
    if (process->entry)
        return;
    struct process_entry *entry = process->entry = must_alloc(sizeof *entry);
    *entry = (struct process_entry){.list = list, .process = process};
    LIST_LINK_NEWEST(list, entry);
}

void process_delist(struct process *process) {
    struct process_entry *entry = process->entry;
    if (entry)
        LIST_UNLINK(entry->list, entry);
    free(entry);
    process->entry = NULL;
}

void process_hold(struct process **holder, struct process *process) {
    if (*holder)
        (*holder)->item.holders--;
    if (process)
        process->item.holders++;
    *holder = process;
}
