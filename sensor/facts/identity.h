/* Who a record says that it is about, and which records are about the same host. */
#pragma once
#include "parsers/base/arena.h"
#include "parsers/base/ip.h"

struct identity {
    const char *tool; /* a feed format, "dhcp" or "config"; NULL where an address stands in */
    const char *name, *id;
};

/* A token that is limited to some hosts cannot vouch for a device id, which might be any host's.
 * Its hosts get the id NAME#ID, where NAME is the shortest form of the name that it covers. */
#define SCOPED_ID_MARK '#'

#define HOST_PARTITION "h:"
#define ADDRESS_PARTITION "a:"
enum { PARTITION_SIZE = 320 };

/* Every identity that could be the same host lands in one partition: that of its short name. */
const char *host_partition(const struct identity *identity, char out[PARTITION_SIZE]);
const char *address_partition(const char *site, struct ip address, char out[PARTITION_SIZE]);
size_t short_name_length(const char *name);

bool identity_equal(const struct identity *a, const struct identity *b);
bool identity_from_feed(const struct identity *identity);
/* For two identities of one partition: whether they cannot be one host. */
bool identities_conflict(const struct identity *a, const struct identity *b);

struct resolved_host {
    const char *id, *name;
    bool ambiguous; /* known by name only, and several hosts have that name */
};

/* Fills `out[i]` for each of one partition's distinct identities, whatever their order. */
void identities_resolve(const struct identity *identities, size_t count, struct resolved_host *out,
                        struct arena *arena);
