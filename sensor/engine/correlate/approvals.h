/* Whether the approvals cover a session at a moment. */
#pragma once
#include "sensor/engine/correlate/model.h"

struct applicant {
    const char *agent; /* NULL for an agentless session */
    const struct resolved_host *host;
    bool host_from_dhcp;
    struct text_list users; /* every one must fit; NULL stands for one that is not known */
    struct text_list providers;
    nanos time;
};

/* Sets `approval`, or else `nearest` and `mismatch`. Returns the signals that are allowed. */
signal_set approvals_apply(struct approval_list approvals, const struct applicant *applicant,
                           struct arena *arena, struct judgement *judgement);
