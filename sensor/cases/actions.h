/* Closing, assigning and annotating, for the commands and the console alike. */
#pragma once
#include "sensor/cases/audit.h"
#include "sensor/cases/query.h"

struct closing {
    const char *verdict, *note;
    struct actor actor;
    bool approve;              /* the sessions are of one case, whose like is then approved */
    struct approval approval;  /* the caller sets its expiry and signals */
    struct text_list warnings; /* out: what the approval will not cover, or covers too */
};

bool is_closing_verdict(const char *verdict); /* accepts NULL */
/* The session that the target names, or the case's most urgent. It refuses a superseded one, whose
 * successor may be on another host. */
struct case_session *action_session(struct casebook *book, struct case_target target,
                                    struct error *error);
/* The session that the target names, or those of the case that await a decision. */
MUST_USE bool action_sessions(struct casebook *book, struct case_target target, struct arena *arena,
                              struct session_list *out, struct error *error);

/* Each session gets an audit record of its own, since a SIEM knows findings by session. */
MUST_USE bool action_close(struct casebook *book, struct closing *closing,
                           struct session_list sessions, struct receipt *receipt,
                           struct arena *arena, struct error *error);
/* A blank assignee, or "none", gives the case back. */
MUST_USE bool action_assign(struct casebook *book, struct case_file *file, const char *assignee,
                            struct actor actor, struct receipt *receipt, struct error *error);
MUST_USE bool action_note(struct casebook *book, struct case_target target, const char *note,
                          struct actor actor, struct receipt *receipt, struct error *error);
/* "Closed 12 sessions in 3 cases as benign." */
const char *closing_summary(const char *verb, const char *verdict, struct session_list sessions,
                            struct arena *arena);
