/* What a live process keeps in the store about itself, for the console and `doctor`: its coverage,
 * its health, and when each host last reported. */
#include "sensor/base/clock.h"
#include "sensor/base/hash.h"
#include "sensor/cli/live/parts.h"
#include "sensor/endpoint/roster/blind.h"

enum { LISTED_ADDRESSES = 1000, SAVES_BEFORE_QUIET = 4, STATUS_TIME_SHARE = 200 };

#define STATUS_EVERY (15 * SECOND)
#define NEWS_EVERY SECOND
#define LONGEST_ROSTER_PAUSE (5 * MINUTE)

static json_t *raised_records(const struct health *health) {
    json_t *records = json_array();
    TABLE_EACH(struct raised_condition, raised, &health->raised)
        if (raised->record)
            json_array_append(records, raised->record);
    return records;
}

static json_t *describe_process(const struct live *live, bool stopping) {
    char id[ID_SIZE];
    json_t *status = record_new(SENSOR_DOCUMENT);
    record_set(status, "id",
               json_text(id_make(id, "sensor %s %s", live->sensor, live->state.folder)));
    record_set(status, "sensor", json_text(live->sensor));
    record_set(status, "command", json_text(live->setup.role == LIVE_WATCH ? "watch" : "ingest"));
    record_set(status, "state", json_text(stopping ? "stopped" : "running"));
    record_set(status, "started", json_time(live->started));
    record_set(status, "time", json_time(clock_wall()));
    record_set(status, "health", raised_records(&live->health));
    record_set(status, "coverage", live_coverage(live));
    uint64_t listed = json_array_size(live->without_feed);
    record_set(status, "without_feed", json_incref(live->without_feed));
    record_set_count(status, "without_feed_unlisted",
                     MAX(live->engine_stats.wire_addresses_without_feed, listed) - listed);
    return status;
}

static enum store_status save_process(struct live *live, bool stopping) {
    json_t *status = describe_process(live, stopping);
    struct store_document document = {SENSOR_DOCUMENT, record_text(status, "id"), status, 0};
    struct store_decision decision = {.documents = &document, .document_count = 1};
    enum store_status saved = live->store->ops->decide(live->store, &decision, NULL);
    json_decref(status);
    return saved;
}

/* Differs when there is something that an operator should see without waiting. */
static uint64_t digest_of(const struct live *live) {
    return hash_number(hash_number(live->health.changes, live->roster.reporters.count),
                       live->engine_stats.wire_addresses_without_feed);
}

static nanos roster_pause(const struct config *config) {
    return MIN(config->health.host_quiet_after / SAVES_BEFORE_QUIET ?: TIME_NEVER,
               LONGEST_ROSTER_PAUSE);
}

bool live_status_is_due(const struct live *live) {
    nanos pause = digest_of(live) == live->status_digest
                      ? MIN(STATUS_EVERY, roster_pause(live->setup.config))
                      : NEWS_EVERY;
    return clock_steady() - live->status_at >=
           MIN(MAX(pause, live->status_cost * STATUS_TIME_SHARE), STATUS_EVERY);
}

void live_save_status(struct live *live, bool stopping) {
    const struct config *config = live->setup.config;
    nanos start = clock_steady(), now = clock_wall();
    roster_expire(&live->roster, now - config->lookback_days * DAY);
    bool saved = !live->store_down && roster_save(&live->roster, live->store, now,
                                                  stopping ? 0 : roster_pause(config)) == STORE_OK;
    if (live->setup.role == LIVE_ONCE)
        return;
    json_decref(live->without_feed);
    live->without_feed = engine_addresses_without_feed(live->engine, LISTED_ADDRESSES);
    if (saved && save_process(live, stopping) == STORE_OK)
        live->status_digest = digest_of(live);
    live->status_at = clock_steady();
    live->status_cost = live->status_at - start;
}
