/* Which host a record is about. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* Never freed, so only for texts from the rules or the configuration. Accepts NULL. */
const char *tracker_intern(struct tracker *tracker, const char *text);
struct source *source_get(struct tracker *tracker, const struct identity *identity);
const char *source_site(const struct tracker *tracker, const struct source *source);
void hosts_read_config(struct tracker *tracker); /* after a reload */
/* No host of the group may be dirty or have an item left. */
void group_remove(struct tracker *tracker, struct group *group);
/* Makes it dirty, so that the next refresh reports all of its items again. */
void host_invalidate(struct tracker *tracker, struct host *host);
void host_keep_saved(struct tracker *tracker, struct host *host, struct cursor bytes); /* copies */
void host_note_agent(struct tracker *tracker, struct host *host);
