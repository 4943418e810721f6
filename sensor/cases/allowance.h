/* Approvals as an analyst makes, counts and withdraws them. These functions are named after the
 * `allow` command; the approval_ ones, which define and match an approval, belong to policy and
 * the engine. */
#pragma once
#include "sensor/cases/audit.h"

/* The terms of an approval as they were typed. Any may be left out. */
struct allowance_terms {
    struct text_list providers, signals; /* each item may be a comma-separated list */
    const char *starts;                  /* a date, a time or "now" */
    const char *expires; /* a date, which lasts through that day, a time, a duration or "never" */
};

/* Reads the terms into the approval. */
MUST_USE bool allowance_parse(const struct rules *rules, const struct allowance_terms *terms,
                              struct arena *arena, struct approval *approval, struct error *error);
/* Adds the subject's providers to those of an approval for just its agent, host and user. Fails
 * where no approval can be that narrow, or would fit. */
MUST_USE bool allowance_for_subject(const struct subject *who, struct arena *arena,
                                    struct approval *approval, struct error *error);
/* The session's signals that an approval covers only through `allow_signals`. */
signal_set allowance_needed(const struct rules *rules, const struct case_session *session);
void allowance_name_signals(struct buffer *out, signal_set signals);

struct allowance_change {
    const struct approval *approval;
    bool remove;
    struct actor actor;
    const char *note, *session; /* may be NULL; the id of the session that it was made for */
    size_t fitting;             /* out: how many stored sessions it fits */
};

/* Stores the change in one step with the receipt's records, to which it adds its own. The sensors
 * then judge the sessions that it fits again. */
MUST_USE bool allowance_store(struct casebook *book, struct allowance_change *change,
                              struct receipt *receipt, struct error *error);
/* One of the store's, by its id or the start of it. */
const struct approval *allowance_find(const struct casebook *book, const char *id,
                                      struct error *error);

struct allowance_entry {
    const struct approval *approval;
    const json_t *stored; /* NULL for one of the config's */
    const char *status;   /* used, unused or expired */
    uint64_t hits;
    nanos last_hit;
};

/* One for each of the loaded casebook's approvals. */
struct allowance_entry *allowance_entries(struct casebook *book, struct arena *arena);
json_t *allowance_to_json(const struct allowance_entry *entry);

/* draft.c: a configuration with an approval for each unapproved agent, host and user. */
void allowance_draft(struct casebook *book, nanos now, struct buffer *out);
