/* Sessions, alerts and inventories as the records of docs/records.md. */
#pragma once
#include "sensor/engine/correlate/model.h"

/* A session as it stood at one moment. */
struct view {
    const struct evaluation *evaluation;
    const struct host_model *host;
    const struct session *session;
    const struct judgement *judgement;
};

static inline bool view_has(const struct view *view, enum signal signal) {
    return view->judgement->signals & SIGNAL_BIT(signal);
}

static inline const char *result_name(const struct linked_fact *linked) {
    return linked->flags & FACT_SUCCEEDED ? "succeeded"
           : linked->flags & FACT_FAILED  ? "failed"
                                          : "attempted";
}

/* Both leave `prevalence` null. */
json_t *render_session(const struct evaluation *evaluation, const struct host_model *host,
                       const struct session *session);
json_t *render_alert(const struct evaluation *evaluation, const struct host_model *host,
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
const char *word_evidence(const struct view *view, const struct evidence *piece);
