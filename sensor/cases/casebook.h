/* What an analyst works on: the sessions, decisions, approvals and usage of a store, or of saved
 * `--format json` output. It keeps a small entry for each record in memory, and fetches the whole
 * record when asked. Pointers into it last until the next refresh. One thread at a time. */
#pragma once
#include <stdatomic.h>

#include "sensor/base/table.h"
#include "sensor/engine/correlate/approval_index.h"
#include "sensor/output/view.h"
#include "sensor/policy/rules/rules.h"
#include "sensor/store/store.h"

/* All that an approval looks at. Sessions that agree in it share one. */
struct subject {
    const char *host, *host_id, *host_known_from, *user, *agent;
    struct text_list providers, mcp_servers;
    struct approval_list candidates; /* use casebook_candidates() */
    uint64_t candidates_of; /* the casebook's `approvals_generation` when they were found */
};

/* An audit record. */
struct decision {
    const char *id, *action, *session, *host_id, *verdict, *result, *assignee, *batch;
    nanos time;
    int64_t revision;
    bool expired;
};

struct decisions { /* oldest first */
    const struct decision **items;
    size_t count;
};

enum case_status { CASE_OPEN, CASE_ISOLATED, CASE_CLOSED, CASE_REOPENED };

/* A session's judgement once decisions and later approvals are applied to the sensor's. */
struct outcome {
    enum case_status status;
    const char *verdict, *route;
    enum severity severity;
    bool approved, isolated;
    bool pending; /* it awaits a decision */
    const struct decision *closing;
    const struct approval *later_approval; /* covers it, though the record does not say so */
};

struct case_session {
    const char *id, *state, *stage;
    char *summary;
    struct subject *who;
    struct text_list addresses, blind_spots;
    signal_set signals; /* SIGNAL_NONE stands for any that no rule declares */
    nanos start, last_seen;
    int64_t revision;
    nanos alerted; /* when the casebook learnt of this revision */
    struct daily_view *daily;
    size_t daily_count;
    const char *nearest_approval; /* its id */
    struct outcome recorded;      /* as the record has it */
    bool has_triage;              /* a triage command saved the record, so `recorded` is final */
    struct outcome outcome;       /* use casebook_outcome() */
    uint64_t outcome_of;          /* the casebook's `generation` when it was worked out */
    struct case_file *file;
    struct case_session *next, **link; /* within the case */
};

/* The sessions of one host, user and agent. Its id is their `group`. */
struct case_file {
    const char *id;
    struct case_session *sessions;
};

struct casebook {
    const struct config *config;
    const struct rules *rules;
    struct store *store; /* NULL for saved output */
    const char *name;    /* for messages */
    bool incomplete;     /* part of a file could not be read, and a warning has said so */
    bool store_failed;   /* set by casebook_fail(); the caller clears it */
    bool loaded, outdated;
    const atomic_bool *stop; /* ends a load early; may be NULL */

    struct table sessions, cases, decisions; /* by id */
    struct table trails;     /* struct decisions, by the id of a session or a case */
    struct table isolations; /* struct decisions, by the id of a host */
    struct table usage;      /* struct usage_source */
    json_t *sensors;         /* by id */
    struct table prevalence; /* by agent */

    struct approval *approvals; /* the store's, then the config's */
    size_t approval_count;
    json_t *stored_approvals; /* the first of `approvals`, as stored */
    struct approval_index approval_index;
    struct arena approval_arena;

    uint64_t generation, approvals_generation; /* rise when what was worked out is stale */
    uint64_t cursor;                           /* in the store's list of changes */
    struct table texts, lists, subjects;       /* shared between entries, and never freed singly */
    size_t shared_at_load; /* index_shared_count() after loading, to tell how much has piled up */
    struct table saved, saved_pointers; /* the records of saved output; see saved.c */
    struct arena arena;
};

/* Reads the files and folders in `from`, or else opens the config's store and reads its decisions
 * and approvals. Set `stop` afterwards. Close it even on failure. */
MUST_USE bool casebook_open(struct casebook *book, const struct config *config,
                            const struct rules *rules, struct text_list from, bool *bad_settings,
                            struct error *error);
/* Reads all sessions, unless it has. Whatever walks `sessions` or `cases` needs this. */
MUST_USE bool casebook_load(struct casebook *book, struct error *error);
MUST_USE bool casebook_load_usage(struct casebook *book, struct error *error);
/* Takes in what has changed in the store. Sets `outdated` where a new casebook should replace this
 * one: changes were missed, or much of its memory is for records that have expired. */
MUST_USE bool casebook_refresh(struct casebook *book, struct error *error);
void casebook_close(struct casebook *book);
/* The store's last error. Returns false. */
bool casebook_fail(struct casebook *book, struct error *error);

/* What an id names: a whole case, where `session` is NULL, or one session. */
struct case_target {
    struct case_file *file;
    struct case_session *session;
};

/* By the id of a case, a session, an alert or a correction, or the start of one. */
MUST_USE bool casebook_find(struct casebook *book, const char *id, struct case_target *out,
                            struct error *error);
/* The stored record, unchanged. A new reference, or NULL. */
json_t *casebook_document(struct casebook *book, const char *type, const char *id,
                          struct error *error);

/* outcome.c */
const struct outcome *casebook_outcome(struct casebook *book, struct case_session *session);
/* The record with its outcome, today's `prevalence` and `triage`. A new reference, or NULL. */
json_t *casebook_record(struct casebook *book, struct case_session *session, struct error *error);
json_t *case_summary_json(const struct case_session *session); /* as its outcome has it */
/* The approvals that may fit, whatever the time. */
struct approval_list casebook_candidates(struct casebook *book, struct subject *who);
/* The approval that covers the subject from `first` to `last`, or NULL. */
const struct approval *approvals_cover(struct approval_list approvals, const struct subject *who,
                                       struct text_list providers, nanos first, nanos last,
                                       signal_set *allowed);
const char *case_status_name(enum case_status status);
enum case_status case_status_named(const char *name); /* CASE_OPEN for NULL or any other */
bool case_is_superseded(const struct case_session *session);

/* trail.c */
const struct decision *casebook_closing(const struct casebook *book, const char *session);
const char *casebook_assignee(const struct casebook *book, const struct case_file *file);
/* The isolations of the host that no release has undone. */
struct decisions casebook_isolations(const struct casebook *book, const char *host_id,
                                     struct arena *arena);
bool casebook_is_isolated(const struct casebook *book, const char *host_id);
/* What was decided about the session or each session of the case, the case, and its host. */
struct decisions casebook_trail(const struct casebook *book, struct case_target target,
                                struct arena *arena);
/* Appends their audit records to the array. */
MUST_USE bool casebook_audits(struct casebook *book, struct decisions decisions, json_t *out,
                              struct error *error);
