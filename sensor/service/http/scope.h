/* What a feed token may report. One that is limited to some hosts must not change what is reported
 * about any other: not by its name, its short name, its device id or its address. */
#pragma once
#include "sensor/endpoint/roster/roster.h"
#include "sensor/service/http/tokens.h"

struct scope_check {
    const struct token_scope *scope;
    const struct config *config;
    const struct roster *roster;
    nanos now;
    uint64_t addresses_ignored; /* counts up */
};

/* False for an event about a host that is not the token's. Otherwise it makes the event safe, with
 * any new parts in `arena`. */
MUST_USE bool scope_confine(struct scope_check *check, struct event *event, struct arena *arena);
