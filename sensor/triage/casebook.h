/* The records that an analyst works on: those in Redis, or saved `--format json` output. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/config/config.h"
#include "sensor/store/store.h"

struct casebook {
    const struct config *config;
    struct store *store;
    const char *path;    /* of the saved output; NULL for Redis */
    bool incomplete;     /* part of the file could not be read, and a warning has said so */
    json_t *trails;      /* each session's audit records, oldest first */
    json_t *corrections; /* in a file, the correction that came after each session's last record */
    json_t *spreads;     /* in a file, the most hosts that a record gives for each agent */
    struct table prevalence;
};

/* Reads the file at `path`, or else connects to the config's Redis. Close it even on failure. */
MUST_USE bool casebook_open(struct casebook *book, const struct config *config, const char *path,
                            bool *bad_settings, struct error *error);
void casebook_close(struct casebook *book);

/* Sessions come in no set order, with today's `prevalence` and with `triage` (docs/triage.md). */
MUST_USE bool casebook_sessions(struct casebook *book, record_fn *each, void *context,
                                struct error *error);
MUST_USE bool casebook_inventories(struct casebook *book, record_fn *each, void *context,
                                   struct error *error);
/* By its own id, an alert's or a correction's, or the start of one. A new reference, or NULL. */
json_t *casebook_session(struct casebook *book, const char *id, struct error *error);
const json_t *casebook_trail(const struct casebook *book, const json_t *session); /* or NULL */
/* The store's last error. Returns false. */
bool casebook_fail(const struct casebook *book, struct error *error);

/* "open", "isolated", "closed" or "reopened". */
const char *case_status(const json_t *session);
bool case_is_superseded(const json_t *session);
bool case_needs_a_person(const json_t *session);

/* saved.c */
MUST_USE bool casebook_read_file(struct casebook *book, struct error *error);
