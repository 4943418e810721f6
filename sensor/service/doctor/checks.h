/* The doctor's checks; docs/doctor.md gives each one's threshold. */
#pragma once
#include "sensor/service/doctor/diagnosis.h"
#include "sensor/service/doctor/survey.h"
#include "sensor/store/store.h"

#define NO_FEED_FIX                                                                                \
    "Add their endpoint feed. If it is there but reports no address, name the host under hosts."

struct sample {
    struct flow_stats flows;
    uint64_t dropped;    /* by the kernel or a card */
    nanos now;           /* 0 where the traffic came from files */
    const json_t *feeds; /* as `inputs` in a coverage record */
};

/* Whether the mirror delivers whole traffic, once. */
void check_span(struct diagnoses *all, const struct sample *sample, const struct survey *survey);
/* Resolvers, proxies and NATs that the configuration does not declare. */
void check_middlemen(struct diagnoses *all, const struct survey *survey);
bool is_middleman(const struct survey *survey, const struct surveyed_address *address);
/* Whether the feeds can be read, cover the hosts on the wire, and agree with its clock. */
void check_feeds(struct diagnoses *all, const struct sample *sample, const struct survey *survey);
/* What the sensors that use this store say of themselves, and which hosts they are blind to. */
void check_sensors(struct diagnoses *all, struct store *store, const struct config *config);
/* Tries the store and each sink. Stores and sends no record. */
void check_services(struct diagnoses *all, const struct config *config);
