/* Isolating a host and releasing it, through the operator's hooks. The approval is on record before
 * the hook runs, so no crash can leave either unaudited. The steps are apart, so that a caller need
 * not hold the casebook while the hook runs. */
#pragma once
#include "sensor/cases/audit.h"
#include "sensor/cases/hook.h"

struct isolation {
    bool release;
    struct actor approver; /* these two must outlive it */
    const char *note;
    bool force; /* isolate although the host is in doubt */

    json_t *target; /* the hook's input */
    struct hook_call call;
    enum hook_result result;
    struct error problem;
    struct receipt receipt;
    struct arena arena;
};

/* Why the session may be about another machine than the one that it names, or NULL. */
const char *isolation_doubt(const struct case_session *session);
/* The config's hook for it, or NULL with an error. */
const struct hook_config *isolation_hook(const struct config *config, bool release,
                                         struct error *error);

/* One of these two sets `target`. */
MUST_USE bool isolation_of_session(struct isolation *isolation, struct casebook *book,
                                   struct case_session *session, struct error *error);
/* All that was isolated on the host, as it was then. */
MUST_USE bool isolation_to_undo(struct isolation *isolation, struct casebook *book,
                                const char *host_id, struct error *error);

MUST_USE bool isolation_approve(struct isolation *isolation, struct casebook *book,
                                struct error *error);
void isolation_run(struct isolation *isolation, const atomic_bool *stop); /* as for hook_run() */
/* Records the result. False if that or the hook failed. */
MUST_USE bool isolation_finish(struct isolation *isolation, struct casebook *book,
                               struct error *error);
void isolation_free(struct isolation *isolation);

/* The latest audit record of each host that is isolated, as a new array; or NULL. */
json_t *isolated_hosts(struct casebook *book, struct error *error);
