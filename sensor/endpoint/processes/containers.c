#include "sensor/endpoint/processes/containers.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/endpoint/processes/citations.h"
#include "sensor/endpoint/processes/emit.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/items.h"
#include "sensor/endpoint/processes/lineage.h"

enum { MAX_LAUNCH_TEXT = 512 };
#define LAUNCH_BY_NAME (10 * MINUTE) /* an image may have to be pulled first */
#define LAUNCH_BY_IMAGE MINUTE

static bool fill(struct tracker *tracker, struct container *container, const char **ours,
                 const char *theirs) {
    if (*ours || !theirs)
        return false;
    item_set_text(tracker, &container->item, (char **)ours, theirs);
    return true;
}

void container_release(struct container *container) {
    const char *owned[] = {
        container->is.id,          container->is.name,           container->is.image,
        container->is.pod,         container->is.namespace_name, container->privilege.rule,
        container->privilege.what, container->privilege.object};
    for (size_t i = 0; i < COUNT(owned); i++)
        free((void *)owned[i]);
    table_remove(&container->item.source->host->containers, container->slot);
}

static void container_changed(struct tracker *tracker, struct container *container) {
    container->edition++;
    if (container->item.holders)
        host_invalidate(tracker, container->item.source->host);
}

bool container_recognise(struct tracker *tracker, struct container *container) {
    const char *agent =
        tracker_intern(tracker, rules_agent_of_container(tracker->policy->rules, container->is.name,
                                                         container->is.image));
    if (agent == container->agent)
        return false;
    container->agent = agent;
    container_changed(tracker, container);
    return true;
}

/* A command may leave out the registry and the tag. */
static bool same_image(const char *a, const char *b) {
    a = path_base(a);
    b = path_base(b);
    size_t length = strcspn(a, ":@");
    return length == strcspn(b, ":@") && strncmp(a, b, length) == 0;
}

static bool claim(struct tracker *tracker, struct launch *launch, struct container *container) {
    nanos delay = container->item.cited.time - launch->time;
    if (!launch->root || launch->claimed || container->launcher || delay < -CLOCK_SLACK ||
        launch->root->container == container)
        return false;
    launch->claimed = launch->name
                          ? delay <= LAUNCH_BY_NAME && text_equal(launch->name, container->is.name)
                          : delay <= LAUNCH_BY_IMAGE && container->is.image &&
                                same_image(launch->image, container->is.image);
    if (launch->claimed) {
        process_hold(&container->launcher, launch->root);
        container_changed(tracker, container);
    }
    return launch->claimed;
}

static void launch_release(struct launch *launch) {
    process_hold(&launch->root, NULL);
    free(launch->name);
    free(launch->image);
    *launch = (struct launch){0};
}

void launches_release(struct host *host, nanos horizon) {
    bool any_left = false;
    for (size_t i = 0; host->launches && i < LAUNCHES_KEPT; i++) {
        if (host->launches[i].time < horizon)
            launch_release(&host->launches[i]);
        any_left |= host->launches[i].root != NULL;
    }
    if (!any_left) {
        free(host->launches);
        host->launches = NULL;
    }
}

void container_note_launch(struct tracker *tracker, struct process *root,
                           const struct finding *finding, nanos time) {
    struct host *host = root->item.source->host;
    const char *name = finding->container_name, *image = finding->container_image;
    if ((!name && !image) || strlen(name ?: "") + strlen(image ?: "") > MAX_LAUNCH_TEXT)
        return;
    if (!host->launches)
        host->launches = must_alloc(LAUNCHES_KEPT * sizeof *host->launches);
    for (size_t i = 0; i < LAUNCHES_KEPT; i++) { /* a shell and its command are one launch */
        const struct launch *known = &host->launches[i];
        if (known->root == root && time_apart(known->time, time) <= CLOCK_SLACK &&
            text_equal(known->name, name) && text_equal(known->image, image))
            return;
    }
    struct launch *launch = &host->launches[host->launch_count++ % LAUNCHES_KEPT];
    launch_release(launch);
    *launch = (struct launch){.name = must_strdup(name), .image = must_strdup(image), .time = time};
    process_hold(&launch->root, root);
    for (struct container **slot = table_oldest(&host->containers); slot; slot = table_newer(slot))
        if (claim(tracker, launch, *slot))
            host_invalidate(tracker, host);
}

void container_report(struct tracker *tracker, struct container *container) {
    struct item *item = &container->item;
    struct lineage lineage = lineage_at(tracker, container->launcher, item->cited.time);
    if (!lineage_is_agent(&lineage))
        lineage = (struct lineage){.box = container->agent ? container : NULL};
    if (!emit_begin(tracker, item, hash_number(lineage.basis, container->edition)))
        return;
    if (lineage_known(&lineage) && !container->restored) {
        struct fact fact = item_fact(tracker, item, FACT_CONTAINER, NULL, &lineage);
        fact_set_container(&fact, container);
        fact.id = hash_text(fact.id, table_key(container->slot));
        emit_fact(tracker, item, &fact, FOR_PARTITION);
        fact.kind = FACT_ACTION;
        fact.cited = container->privilege_cited;
        fact_set_finding(&fact, &container->privilege);
        if (fact.action.signal)
            emit_fact(tracker, item, &fact, FOR_PARTITION);
        host_note_agent(tracker, item->source->host);
    }
    if (lineage_known(&lineage) && container->stopped.time) {
        struct fact fact = item_fact(tracker, item, FACT_EXIT, NULL, &(struct lineage){0});
        fact_set_container(&fact, container);
        fact.id = hash_text(fact.id, table_key(container->slot));
        fact.cited = container->stopped;
        emit_fact(tracker, item, &fact, FOR_PARTITION);
    }
    emit_end(tracker, item);
}

static bool merge_privilege(struct tracker *tracker, struct container *container,
                            const struct event_container *given, struct citation cited) {
    if ((!given->privileged && !given->mount_count) ||
        (container->privilege.signal && container->privilege_cited.time <= cited.time))
        return false;
    struct findings findings =
        rules_judge_container(tracker->policy->rules, given, &tracker->scratch);
    if (!findings.count)
        return false;
    container->privilege.signal = findings.items->signal;
    fill(tracker, container, &container->privilege.rule, findings.items->rule);
    fill(tracker, container, &container->privilege.what, findings.items->what);
    fill(tracker, container, &container->privilege.object, findings.items->object);
    container->privilege_cited = cited;
    return true;
}

/* A container that starts again after it stopped is running. */
static bool merge_state(struct container *container, const struct event *event,
                        struct citation cited) {
    if (event->kind != EVENT_CONTAINER)
        return false;
    nanos before = container->stopped.time;
    if (event->container_action == CONTAINER_STARTED)
        container->last_start = MAX(container->last_start, cited.time);
    if (container->stopped.time < container->last_start)
        container->stopped = (struct citation){0};
    if (event->container_action == CONTAINER_STOPPED && cited.time >= container->last_start &&
        (!container->stopped.time || cited.time < container->stopped.time))
        container->stopped = cited;
    return container->stopped.time != before;
}

struct container *container_observe(struct tracker *tracker, struct source *source,
                                    const struct event *event) {
    const struct event_container *given = &event->container;
    const char *key = given->id ?: given->name ?: given->pod;
    if (!key)
        return NULL;
    struct host *host = source->host;
    struct citation cited = tracker_cite(tracker, event);
    struct container **slot = table_get(&host->containers, key, strlen(key), sizeof(void *), NULL);
    if (!*slot) {
        *slot = item_new(tracker, source, ITEM_CONTAINER, sizeof **slot, cited);
        item_resize(tracker, &(*slot)->item,
                    sizeof **slot + strlen(key) + 2 * (size_t)ENTRY_OVERHEAD);
        (*slot)->slot = slot;
    }
    struct container *container = *slot;
    item_touch(tracker, &container->item, cited.time);
    struct event_container *is = &container->is;
    bool changed = fill(tracker, container, &is->id, given->id);
    changed |= fill(tracker, container, &is->name, given->name);
    changed |= fill(tracker, container, &is->image, given->image);
    changed |= fill(tracker, container, &is->pod, given->pod);
    changed |= fill(tracker, container, &is->namespace_name, given->namespace_name);
    if (changed)
        container_recognise(tracker, container);
    if (ip_is_known(given->address))
        is->address = given->address;
    if (cited.time < container->item.cited.time && !container->restored) {
        container->item.cited = cited;
        changed = true;
    }
    changed |= merge_privilege(tracker, container, given, cited);
    changed |= merge_state(container, event, cited);
    if (changed) {
        container_changed(tracker, container);
        for (size_t i = 0; host->launches && i < LAUNCHES_KEPT; i++)
            claim(tracker, &host->launches[i], container);
    }
    return container;
}
