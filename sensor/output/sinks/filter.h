/* Which records one sink takes. A zeroed struct is ready for filter_configure(). One thread. */
#pragma once
#include "sensor/output/sinks/closings.h"
#include "sensor/policy/config/config.h"

struct filter {
    uint32_t types; /* a bit for each record type */
    bool sessions_at_stop;
    enum severity min_severity;
    nanos repeat_after;
    struct table seen;    /* the newest records, so that offering one again is harmless */
    struct table repeats; /* by group, stage and verdict; the stalest is forgotten first */
    bool keeps_findings;  /* its format is OCSF */
    struct closings closings;
    uint64_t held_back;
};

MUST_USE bool filter_check(const struct sink_config *sink, struct error *error);
void filter_configure(struct filter *filter, const struct sink_config *sink, enum format format);
void filter_free(struct filter *filter);
/* The record to spool, with `held_back` where repeats came before it, or NULL. A new reference.
 * `summary` is true for the stored records that a live process sends when it stops. */
json_t *filter_offer(struct filter *filter, const json_t *json, bool summary);
/* Notes that the offered record was spooled. */
void filter_taken(struct filter *filter, const json_t *json);

enum { DELIVERY_ID_SIZE = 129 };
/* What receivers can tell repeats by: the record's id, or a hash where a record's content changes
 * under one id, as a session's does. */
const char *delivery_id(const json_t *record, char out[DELIVERY_ID_SIZE]);
