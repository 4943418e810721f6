/* A one-way connection over UDP, TCP or TLS, made when first used and again after a failure. */
#pragma once
#include <stdatomic.h>

#include "sensor/policy/config/config.h"

enum link_kind { LINK_UDP, LINK_TCP, LINK_TLS };

struct link;

/* Takes the timeout and the certificates from `sink`. Fails only on bad settings. */
struct link *link_new(enum link_kind kind, const char *host, int port,
                      const struct sink_config *sink, struct error *error);
void link_free(struct link *link); /* accepts NULL */

/* Connects, unless the receiver still holds the last connection. `stop` ends any wait from here to
 * link_confirm(), and may be NULL. */
MUST_USE bool link_begin(struct link *link, const atomic_bool *stop, struct error *error);
/* Over UDP, one datagram. */
MUST_USE bool link_write(struct link *link, struct cursor bytes, struct error *error);
/* The most that can be known without replies: the receiver's kernel has acknowledged every byte,
 * and no refusal or reset followed at once. */
MUST_USE bool link_confirm(struct link *link, struct error *error);
/* Whether the last failure was over a certificate. */
bool link_refused(const struct link *link);
