/* Decides whether a request is let in, and as whom. Any thread. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/service/console/accounts.h"
#include "sensor/service/http/listener.h"

enum { SECRET_SIZE = 49 };

struct guard {
    pthread_mutex_t lock;
    struct accounts accounts;
    struct table sign_ins; /* by the digest of a cookie */
    struct table failures; /* by address */
    char starter_token[SECRET_SIZE], cookie_name[32];
    const char *starter;
    bool tls;
};

struct visitor {
    const char *name, *address;
    enum console_role role;
    const char *signed_in_by; /* "token", "cookie" or "proxy" */
};

/* `starter` names the one account there is where the config lists none, and must outlive it. */
MUST_USE bool guard_open(struct guard *guard, const struct config *config,
                         const struct listener *listener, const char *starter, struct error *error);
MUST_USE bool guard_reload(struct guard *guard, const struct config *config, struct error *error);
void guard_close(struct guard *guard);                      /* accepts a zeroed struct */
const char *guard_starter_token(const struct guard *guard); /* or NULL */
json_t *guard_analysts(struct guard *guard);                /* their names, as a new array */

/* Each returns an HTTP status: 200, or another with the cause in `error`. */

/* Refuses a name that is not the console's, and with `is_api` a request from another site. */
unsigned guard_check_source(struct guard *guard, struct MHD_Connection *connection, bool is_api,
                            struct error *error);
unsigned guard_identify(struct guard *guard, struct MHD_Connection *connection, struct arena *arena,
                        struct visitor *out, struct error *error);
/* Both give the value of a Set-Cookie header. */
unsigned guard_sign_in(struct guard *guard, struct MHD_Connection *connection, const char *token,
                       struct arena *arena, const char **cookie, struct error *error);
const char *guard_sign_out(struct guard *guard, struct MHD_Connection *connection,
                           struct arena *arena);
