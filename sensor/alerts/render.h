/* Sessions, alerts and inventories as the records of docs/records.md. */
#pragma once
#include "sensor/correlate/model.h"

/* A session as it stood at one moment. */
struct view {
    const struct occasion *occasion;
    const struct host_model *host;
    const struct session *session;
    const struct standing *standing;
};

/* Both leave `prevalence` null. */
json_t *render_session(const struct occasion *occasion, const struct host_model *host,
                       const struct session *session);
json_t *render_alert(const struct occasion *occasion, const struct host_model *host,
                     const struct session *session, size_t index);
const char *alert_id(const struct session *session, size_t index, char out[ID_SIZE]);
/* NULL where the host has nothing to list. */
json_t *render_inventory(const struct host_model *host);
const char *inventory_id(const char *host_id, char out[ID_SIZE]);

const char *stage_name(enum stage stage);
const char *verdict_name(enum verdict verdict);

/* The parts of a record. */
json_t *render_evidence(const struct view *view);
json_t *render_pid(unsigned long pid); /* null where it is no real one */
json_t *render_container(const struct fact_container *container);
json_t *render_blind_spots(const struct view *view);
const char *word_summary(const struct view *view);
const char *word_reason(const struct view *view);
const char *word_mark(const struct view *view, const struct mark *mark);
