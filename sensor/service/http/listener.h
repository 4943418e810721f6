/* What the HTTP listeners share. Each runs libmicrohttpd on a thread of its own. */
#pragma once
#include <microhttpd.h>

#include "sensor/policy/config/config.h"

struct listener_setup {
    const char *address; /* [ADDRESS:]PORT */
    const char *cert_file, *key_file;
    const char *section;     /* of the config, for errors: "listen" */
    const char *credentials; /* the key that lists them, for errors: "tokens" */
    bool has_credentials;
};

struct listener {
    const char *address; /* with the port that it got; NULL until it is bound */
    int socket;
    bool loopback;
    const char *certificate, *key; /* PEM, or NULL for plain HTTP */
    const char *section;
    struct MHD_Daemon *daemon;
    struct arena arena;
};

/* Binds the address and reads the certificate. Starts no thread, so privileges can be dropped
 * afterwards. Refuses any address but loopback while there are no credentials. Close the listener
 * after a failure too. */
MUST_USE bool listener_bind(struct listener *listener, const struct listener_setup *setup,
                            struct error *error);
/* For one of the addresses in the config's `listen`. */
struct listener_setup listen_setup(const struct config *config, const char *address);
/* `completed` may be NULL. */
MUST_USE bool listener_start(struct listener *listener, MHD_AccessHandlerCallback handle,
                             MHD_RequestCompletedCallback completed, void *context,
                             struct error *error);
void listener_close(struct listener *listener); /* accepts a zeroed struct */
const char *listener_scheme(const struct listener *listener);

const char *request_header(struct MHD_Connection *connection, const char *name); /* or NULL */
enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                        const char *body);
