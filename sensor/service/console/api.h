/* One call to the JSON API of docs/console.md. */
#pragma once
#include "sensor/cases/audit.h"
#include "sensor/cases/query.h"
#include "sensor/service/console/parts.h"

#define API_PREFIX "/api/v1/"

struct call {
    struct console *console;
    struct MHD_Connection *connection;
    const struct api_route *route;
    const char *id; /* what the route's * stands for */
    struct visitor visitor;
    struct buffer upload;
    bool too_large;
    json_t *parameters, *body; /* objects, with only what the route takes */
    struct casebook *book;     /* while the console's lock is held */

    unsigned status; /* 0 until it is answered */
    json_t *reply;
    struct error error; /* for any status but 200 */
    struct buffer file; /* in place of `reply`, with these two: */
    const char *file_name, *file_type;
    const char *cookie;
    struct arena arena;
};

enum route_flags {
    ROUTE_POSTS = 1 << 0,
    ROUTE_OPEN = 1 << 1,    /* it needs no account and no casebook */
    ROUTE_FILTERS = 1 << 2, /* it takes the filters of a query as parameters */
    ROUTE_SLOW = 1 << 3,    /* it runs on a thread of its own */
};

/* A handler fills in `reply`, and returns the HTTP status. */
typedef unsigned api_fn(struct call *call);

struct api_route {
    const char *path; /* after API_PREFIX */
    unsigned flags;
    api_fn *handle;
    const char *parameters, *fields; /* each between spaces; `fields` are those of the body */
};

/* api.c */
/* Finds the route, and checks the visitor, the parameters and the body. */
unsigned api_admit(struct call *call, const char *method, const char *path);
unsigned api_run(struct call *call);
/* A handler runs with the console's lock held, and lets go of it for a slow step. The casebook may
 * be replaced meanwhile, so after api_lock() nothing from the old `book` may be used. */
void api_lock(struct call *call);
void api_unlock(struct call *call);

/* Sets the error and returns the status. */
unsigned api_refuse(struct call *call, unsigned status, const char *format, ...) PRINTF_LIKE(3, 4);
const char *api_parameter(const struct call *call, const char *name); /* or NULL */
/* Each of these leaves the cause of a failure in the call's `error`. */
MUST_USE bool api_number(struct call *call, const char *name, size_t most, size_t *out);
MUST_USE bool api_query(struct call *call, struct query *out);
/* What the path's id names, narrowed to `session` where that is not NULL. */
MUST_USE bool api_target(struct call *call, const char *session, struct case_target *out);

/* api_cases.c */
api_fn api_get_cases, api_get_sessions, api_get_case, api_get_report, api_get_records;
/* api_fleet.c */
api_fn api_get_me, api_get_usage, api_get_approvals, api_get_coverage;
/* api_actions.c */
api_fn api_close, api_close_all, api_assign, api_note, api_isolate, api_release, api_add_approval,
    api_remove_approval;
