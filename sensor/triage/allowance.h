/* Approvals as an analyst makes, counts and withdraws them. */
#pragma once
#include "sensor/triage/casebook.h"

/* A date, which lasts through that UTC day, a time, a duration from now, or "never". */
MUST_USE bool allowance_parse_expiry(const char *text, nanos *out, struct error *error);
/* Each item may be a comma-separated list. */
struct text_list allowance_split(struct text_list lists, struct arena *arena);
MUST_USE bool allowance_parse_signals(struct text_list names, uint32_t *out, struct error *error);

/* Whether it fits the session's agent, host, user and start, and one of its providers. */
bool allowance_fits(const struct approval *approval, const json_t *session);
/* Adds the session's providers to those of an approval for just its agent, host and user. Fails
 * where no approval can be that narrow, or would fit. Copies the texts. */
MUST_USE bool allowance_for_session(const json_t *session, struct arena *arena,
                                    struct approval *approval, struct error *error);
/* The session's signals that an approval covers only through `allow_signals`. */
uint32_t allowance_needed(const json_t *session);
void allowance_name_signals(struct buffer *out, uint32_t signals);

struct allowance_change {
    const struct approval *approval;
    bool remove;
    const char *actor, *note; /* the note may be NULL */
    const json_t *session;    /* that it was made for, or NULL */
    size_t fitting;           /* out: how many stored sessions it fits */
};

/* Stores the change in one step with `audits`, to which it adds its own. The sensors then judge
 * the sessions that it fits again. */
MUST_USE bool allowance_store(struct casebook *book, struct allowance_change *change,
                              json_t *audits, json_t *tickets, struct error *error);
