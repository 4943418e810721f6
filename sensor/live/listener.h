/* What the HTTP listeners share. Each runs libmicrohttpd on a thread of its own. */
#pragma once
#include <microhttpd.h>

#include "sensor/live/tokens.h"

struct listener {
    const char *address; /* with the port that it got; NULL until it is bound */
    int socket;
    bool loopback;
    const char *certificate, *key; /* PEM, or NULL for plain HTTP */
    struct tokens *tokens;
    struct MHD_Daemon *daemon;
    struct arena arena;
};

/* Binds `address`, which is [ADDRESS:]PORT, and reads the certificate. Starts no thread, so
 * privileges can be dropped afterwards. Refuses any address but loopback while there is no token.
 * Close the listener after a failure too. */
MUST_USE bool listener_bind(struct listener *listener, const char *address,
                            const struct config *config, struct tokens *tokens,
                            struct error *error);
/* `completed` may be NULL. */
MUST_USE bool listener_start(struct listener *listener, MHD_AccessHandlerCallback handle,
                             MHD_RequestCompletedCallback completed, void *context,
                             struct error *error);
void listener_close(struct listener *listener); /* accepts a zeroed struct */
const char *listener_scheme(const struct listener *listener);

const char *request_header(struct MHD_Connection *connection, const char *name); /* or NULL */
enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                        const char *body);
