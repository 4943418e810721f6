#include "parsers/packet/fragments.h"

#include <stdlib.h>

#include "parsers/packet/ranges.h"

enum { DATAGRAM_MAX = 65535, BUCKETS = 1024 };

struct datagram_key {
    struct ip source, destination;
    uint32_t id, protocol;
};

struct datagram {
    struct datagram_key key;
    struct datagram *next, **link; /* in its bucket; no link means unused */
    nanos begun;
    uint32_t size; /* 0 until the last fragment comes */
    uint8_t transport;
    struct ranges ranges;
    uint8_t bytes[DATAGRAM_MAX];
};

_Static_assert(sizeof(struct datagram) <= FRAGMENTS_MEMORY_EACH, "the caller budgets by this");

struct fragments {
    uint64_t secret, unfinished;
    size_t capacity, begun;
    struct datagram *buckets[BUCKETS];
    struct datagram *ring; /* not cleared, so that only the pages in use cost memory */
};

struct fragments *fragments_new(size_t capacity, uint64_t secret) {
    struct fragments *fragments = calloc(1, sizeof *fragments);
    struct datagram *ring = malloc(capacity * sizeof *ring);
    if (!fragments || !ring) {
        free(fragments);
        free(ring);
        return NULL;
    }
    fragments->secret = secret;
    fragments->capacity = capacity;
    fragments->ring = ring;
    return fragments;
}

void fragments_free(struct fragments *fragments) {
    if (fragments)
        free(fragments->ring);
    free(fragments);
}

static struct datagram **bucket_of(struct fragments *fragments, const struct datagram_key *key) {
    uint64_t words[sizeof *key / sizeof(uint64_t)], hash = fragments->secret;
    memcpy(words, key, sizeof words);
    for (size_t i = 0; i < COUNT(words); i++) {
        __uint128_t product = (__uint128_t)(hash ^ words[i]) * 0x9e3779b97f4a7c15;
        hash = (uint64_t)product ^ (uint64_t)(product >> 64);
    }
    return &fragments->buckets[hash % BUCKETS];
}

static void forget(struct datagram *datagram) {
    if (!datagram->link)
        return;
    *datagram->link = datagram->next;
    if (datagram->next)
        datagram->next->link = datagram->link;
    datagram->link = NULL;
}

static struct datagram *begin(struct fragments *fragments, struct datagram **bucket,
                              const struct datagram_key *key, nanos now) {
    struct datagram *datagram = &fragments->ring[fragments->begun % fragments->capacity];
    if (fragments->begun++ >= fragments->capacity)
        forget(datagram);
    datagram->key = *key;
    datagram->begun = now;
    datagram->size = datagram->ranges.count = 0;
    datagram->next = *bucket;
    datagram->link = bucket;
    if (*bucket)
        (*bucket)->link = &datagram->next;
    *bucket = datagram;
    fragments->unfinished++;
    return datagram;
}

/* In IPv6 only the first fragment's next header counts (RFC 8200 section 4.5). */
static struct datagram *find(struct fragments *fragments, const struct segment *fragment,
                             nanos now) {
    struct datagram_key key = {fragment->source, fragment->destination, fragment->ip_id,
                               ip_is_v4(fragment->source) ? fragment->transport : 0};
    struct datagram **bucket = bucket_of(fragments, &key), *datagram = *bucket;
    while (datagram && memcmp(&datagram->key, &key, sizeof key) != 0)
        datagram = datagram->next;
    if (datagram && now - datagram->begun <= FRAGMENTS_TIMEOUT)
        return datagram;
    if (datagram)
        forget(datagram);
    return begin(fragments, bucket, &key, now);
}

bool fragments_add(struct fragments *fragments, struct segment *fragment, nanos now) {
    if ((size_t)fragment->fragment_offset + fragment->length > DATAGRAM_MAX)
        return false;
    struct datagram *datagram = find(fragments, fragment, now);
    if (fragment->fragment_offset == 0 && ranges_prefix(&datagram->ranges) == 0)
        datagram->transport = fragment->transport;
    if (!fragment->more_fragments && datagram->size == 0)
        datagram->size = fragment->fragment_offset + fragment->length;
    ranges_fill(&datagram->ranges, datagram->bytes, fragment->fragment_offset,
                segment_payload(fragment));
    if (datagram->size == 0 || ranges_prefix(&datagram->ranges) < datagram->size)
        return false;
    forget(datagram);
    fragments->unfinished--;
    fragment->transport = datagram->transport;
    fragment->payload = datagram->bytes;
    fragment->captured = fragment->length = datagram->size;
    return true;
}

uint64_t fragments_unfinished(const struct fragments *fragments) {
    return fragments->unfinished;
}
