#include "sensor/service/health.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "sensor/base/clock.h"
#include "sensor/base/error.h"
#include "sensor/base/hash.h"

enum { MAX_UNSENT = 1000 };

/* The two durations keep a condition that comes and goes from raising an alert each time. */
static const struct {
    const char *name;
    enum severity severity;
    nanos raise_after, clear_after;
} conditions[CONDITION_COUNT] = {
    [CONDITION_PACKET_LOSS] = {"packet-loss", SEVERITY_MEDIUM, 0, MINUTE},
    [CONDITION_INTERFACE_SILENT] = {"interface-silent", SEVERITY_HIGH, 0, 0},
    [CONDITION_FEED_DEAD] = {"feed-dead", SEVERITY_MEDIUM, SECOND, 0},
    [CONDITION_FEED_UNUSABLE] = {"feed-unusable", SEVERITY_MEDIUM, 0, 0},
    [CONDITION_REDIS_UNAVAILABLE] = {"redis-unavailable", SEVERITY_HIGH, 0, SECOND},
    [CONDITION_STORE_UNAVAILABLE] = {"store-unavailable", SEVERITY_HIGH, 0, 5 * SECOND},
    [CONDITION_SINK_FAILING] = {"sink-failing", SEVERITY_MEDIUM, 3 * SECOND, 0},
    [CONDITION_SINK_LOSS] = {"sink-loss", SEVERITY_HIGH, 0, 10 * MINUTE},
    [CONDITION_STATE_LOSS] = {"state-loss", SEVERITY_MEDIUM, 0, 10 * MINUTE},
    [CONDITION_CHECKPOINT_FAILED] = {"checkpoint-failed", SEVERITY_MEDIUM, 0, 0},
    [CONDITION_RELOAD_FAILED] = {"reload-failed", SEVERITY_MEDIUM, 0, 0},
};

const char *condition_name(enum condition condition) {
    return conditions[condition].name;
}

/* The clearing has the severity of the raising, so that a sink's filter passes both or neither. */
static json_t *announce(struct health *health, enum condition condition, const char *subject,
                        const char *state, const char *summary) {
    nanos now = clock_wall();
    char id[ID_SIZE];
    id_make(id, "health %s %s %s %" PRId64, health->sensor, condition_name(condition), state, now);
    json_t *record = record_new("health");
    record_set(record, "id", json_text(id));
    record_set(record, "time", json_time(now));
    record_set(record, "sensor", json_text(health->sensor));
    record_set(record, "condition", json_text(condition_name(condition)));
    record_set(record, "subject", json_text(subject));
    record_set(record, "state", json_text(state));
    record_set(record, "severity", json_text(severity_name(conditions[condition].severity)));
    record_set(record, "summary", json_text(summary));
    log_line("%s: %s", condition_name(condition), summary);
    health->changes++;
    if (!health->unsent)
        health->unsent = json_array();
    if (json_array_size(health->unsent) == MAX_UNSENT)
        json_array_remove(health->unsent, 0);
    json_array_append(health->unsent, record);
    return record;
}

void health_report(struct health *health, enum condition condition, const char *subject,
                   const char *format, ...) {
    uint64_t key = hash_text(condition, subject);
    bool added;
    struct raised_condition *raised =
        table_get(&health->raised, &key, sizeof key, sizeof *raised, &added);
    raised->condition = condition;
    raised->reported = true;
    raised->last = clock_steady();
    if (added)
        raised->first = raised->last;
    if (raised->record || raised->last - raised->first < conditions[condition].raise_after)
        return;
    char summary[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(summary, sizeof summary, format, args);
    va_end(args);
    raised->record = announce(health, condition, subject, "raised", summary);
}

static void announce_clearing(struct health *health, const struct raised_condition *raised) {
    const char *subject = record_text(raised->record, "subject");
    char summary[2048];
    snprintf(summary, sizeof summary, "The condition %s%s%s, raised at %s, has cleared.",
             condition_name(raised->condition), subject ? " of " : "", subject ? subject : "",
             record_text(raised->record, "time"));
    json_decref(announce(health, raised->condition, subject, "cleared", summary));
}

void health_end_round(struct health *health) {
    nanos now = clock_steady();
    TABLE_EACH(struct raised_condition, raised, &health->raised) {
        if (raised->reported || now - raised->last < conditions[raised->condition].clear_after) {
            raised->reported = false;
            continue;
        }
        if (raised->record)
            announce_clearing(health, raised);
        json_decref(raised->record);
        table_remove(&health->raised, raised);
    }
}

void health_free(struct health *health) {
    TABLE_EACH(struct raised_condition, raised, &health->raised) {
        json_decref(raised->record);
    }
    table_free(&health->raised);
    json_decref(health->unsent);
}
