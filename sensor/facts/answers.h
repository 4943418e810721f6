/* Each client's latest DNS answers, which name its connections that show no name. A zeroed struct
 * with a `cap` is empty. When full, it forgets the oldest answer. One thread at a time. */
#pragma once
#include "parsers/base/ip.h"
#include "sensor/base/table.h"

struct answer_cache {
    size_t cap;
    uint64_t evictions;
    struct table entries; /* private */
};

/* An address on the wire, or a number that stands for a host. */
struct answer_client {
    struct ip address;
    uint64_t host;
};

struct dns_answer {
    nanos time;
    const char *name; /* that was looked up */
    const struct ip *addresses;
    size_t address_count;
};

/* Copies the answer. One that does not matter is kept only to displace one that did. */
void answers_remember(struct answer_cache *cache, struct answer_client client,
                      struct dns_answer answer, bool matters);
/* What the client looked up to get `server` within ANSWER_LIFE before `time`, or NULL. The name
 * is valid until the cache next changes. */
const char *answers_find(const struct answer_cache *cache, struct answer_client client,
                         struct ip server, nanos time);
void answers_expire(struct answer_cache *cache, nanos horizon);
void answers_free(struct answer_cache *cache);
