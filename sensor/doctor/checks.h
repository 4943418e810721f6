/* The doctor's checks; docs/doctor.md gives each one's threshold. */
#pragma once
#include "sensor/doctor/diagnosis.h"
#include "sensor/doctor/survey.h"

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
/* Connects to Redis and to each sink. Stores and sends no record. */
void check_services(struct diagnoses *all, const struct config *config);
