/* Serves /metrics and /healthz from what was last published, so they answer while the engine's
 * thread waits for Redis. */
#pragma once
#include "sensor/service/http/listener.h"
#include "sensor/service/http/tokens.h"

/* Initialise `lock`, bind `listener`, publish once, and start it. */
struct status_server {
    struct listener listener;
    struct bearer_tokens *tokens;
    pthread_mutex_t lock;
    struct buffer metrics, problems;
    nanos published_at;
};

MUST_USE bool status_server_start(struct status_server *server, struct error *error);
/* Takes over both. `problems` has a line for each, and is empty when all is well. */
void status_server_publish(struct status_server *server, struct buffer metrics,
                           struct buffer problems);
void status_server_close(struct status_server *server); /* accepts a zeroed struct */
