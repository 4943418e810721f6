/* What nearly every record shows in passing: the host's address, what its feed can see, and what it
 * has installed. One fact stands for a stretch of time, so ordinary records cost the store nothing.
 */
#pragma once
#include "sensor/endpoint/processes/types.h"

void context_cover(struct tracker *tracker, struct source *source, enum feed_coverage coverage,
                   struct citation cited);
/* Covers the host, under the name that this record gives it. */
void context_name(struct tracker *tracker, struct source *source, const char *name,
                  struct citation cited);
void context_claim(struct tracker *tracker, struct source *source, struct ip address,
                   enum tie_method tie, struct citation cited);
/* The hash of the group whose host last reported the address, or 0. */
uint64_t context_group_at(const struct tracker *tracker, struct ip address);
/* A host is a resolver or a proxy for as long as it reports an address that is declared as one. */
void context_note_role(const struct tracker *tracker, struct host *host, const struct event *event);
bool context_is_middleman(const struct host *host, nanos time);
void context_inventory(struct tracker *tracker, struct source *source, enum inventory_kind kind,
                       const char *name, const char *user, uint32_t flags, struct citation cited);
