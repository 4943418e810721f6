/* What is wrong with a live process. A condition gives one record when it is raised and one when it
 * clears, however long it lasts. A zeroed struct with `sensor` set is healthy. */
#pragma once
#include "sensor/base/record.h"
#include "sensor/base/table.h"

/* A running process saves its status every few seconds. After this long without, it is gone. */
#define SENSOR_SILENT_AFTER (2 * MINUTE)

enum condition {
    CONDITION_PACKET_LOSS,
    CONDITION_INTERFACE_SILENT,
    CONDITION_FEED_DEAD,
    CONDITION_FEED_UNUSABLE,
    CONDITION_REDIS_UNAVAILABLE,
    CONDITION_STORE_UNAVAILABLE,
    CONDITION_SINK_FAILING,
    CONDITION_SINK_LOSS,
    CONDITION_STATE_LOSS,
    CONDITION_CHECKPOINT_FAILED,
    CONDITION_RELOAD_FAILED,
    CONDITION_COUNT
};

struct health {
    const char *sensor;
    struct table raised; /* of struct raised_condition */
    json_t *unsent;      /* records, oldest first; the caller takes them out */
    uint64_t changes;    /* counts those records */
};

struct raised_condition {
    enum condition condition;
    json_t *record; /* NULL until it has lasted long enough to be raised */
    bool reported;  /* in this round */
    nanos first, last;
};

const char *condition_name(enum condition condition);
/* Says that the condition holds in this round. `subject` may be NULL. */
void health_report(struct health *health, enum condition condition, const char *subject,
                   const char *format, ...) PRINTF_LIKE(4, 5);
/* Clears the conditions that have not been reported for long enough. */
void health_end_round(struct health *health);
void health_free(struct health *health);
