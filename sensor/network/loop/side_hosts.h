/* Each client's latest hellos to the hosts that agents call besides their provider. A zeroed struct
 * with a `cap` is empty. When full, it forgets the client heard from longest ago. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/policy/rules/fingerprints.h"

enum { SIDE_HOSTS_KEPT = 24 }; /* for each client, which is one for each name and TLS library */

struct side_hosts {
    size_t cap;
    struct table clients; /* private */
};

/* Copies the hello, which must have a name and a JA4. */
void side_hosts_add(struct side_hosts *hosts, struct ip client, struct hello hello, nanos time);
/* Returns how many. Their texts are valid until the next change. */
size_t side_hosts_since(const struct side_hosts *hosts, struct ip client, nanos since,
                        struct hello out[SIDE_HOSTS_KEPT]);
void side_hosts_free(struct side_hosts *hosts);
