/* Makes what was read safe, in this order: facts in the store, positions in the checkpoint, and
 * only then the reply to a sender. An alert leaves the store's outbox once the spools have it. A
 * crash between two steps repeats work under the same ids, and loses nothing. */
#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/cli/live/parts.h"

void live_observe(void *live, const struct observation *observation) {
    engine_observe(((struct live *)live)->engine, observation);
}

void live_event(void *context, const struct event *event) {
    struct live *live = context;
    live->has_network_logs |= event_is_network_log(event->kind);
    if (!event_is_network_log(event->kind) && !event->agent.name) /* which pauses between runs */
        roster_note(&live->roster, event, event->site ?: live->setup.config->site,
                    MAX(live->now, live->started));
    engine_event(live->engine, event);
}

static bool deliver(void *context, json_t *record) {
    struct live *live = context;
    bool taken = sinks_send(live->sinks, record);
    live->alerts_in_batch += taken && text_equal(record_text(record, "type"), "alert");
    return taken;
}

static bool sync_sinks(void *context) {
    struct live *live = context;
    bool synced = sinks_sync(live->sinks);
    live->alerts += synced ? live->alerts_in_batch : 0; /* otherwise they come again */
    live->alerts_in_batch = 0;
    return synced;
}

bool live_flush(struct live *live, nanos now, bool last) {
    struct store *store = live->store;
    live->now = now;
    enum store_status status =
        last ? engine_finish(live->engine, now) : engine_advance(live->engine, now);
    status = store->ops->flush(store, false) ?: status;
    if (status != STORE_UNAVAILABLE && sinks_count(live->sinks) &&
        store->ops->drain(store, deliver, sync_sinks, live) == STORE_UNAVAILABLE)
        status = STORE_UNAVAILABLE;
    live->store_down = status == STORE_UNAVAILABLE;
    live->flushed_at = clock_steady();
    return status == STORE_OK;
}

void live_checkpoint(struct live *live) {
    nanos start = clock_steady();
    if (live->store->ops->flush(live->store, true) != STORE_OK)
        return;
    struct buffer positions = {0}, trees = {0};
    follower_save(live->follower, &positions);
    engine_save(live->engine, &trees);
    struct checkpoint checkpoint = {cursor_of(positions.data, positions.size),
                                    cursor_of(trees.data, trees.size)};
    if (!live->state.folder || !live->restored ||
        state_save(&live->state, &checkpoint, &live->checkpoint_problem))
        *live->checkpoint_problem.text = '\0';
    buffer_free(&positions);
    buffer_free(&trees);
    /* Even on a full disk: the facts are stored, and refusing feeds would blind the sensor. */
    if (live->feed_server)
        feed_server_acknowledge(live->feed_server);
    live->checkpointed_at = clock_steady();
    live->checkpoint_cost = live->checkpointed_at - start;
}

/* A process without sinks has the others send its health records. */
static void share_health(struct live *live, json_t *records) {
    struct store_decision decision = {.messages = records};
    if (!live->store_down && live->store->ops->decide(live->store, &decision, NULL) == STORE_OK)
        json_array_clear(records);
}

void live_send_health(struct live *live) {
    json_t *records = live->health.unsent;
    if (!json_array_size(records))
        return;
    if (!sinks_count(live->sinks)) {
        share_health(live, records);
        return;
    }
    while (json_array_size(records) && sinks_send(live->sinks, json_array_get(records, 0)))
        json_array_remove(records, 0);
    sinks_sync(live->sinks);
}
