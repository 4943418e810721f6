/* When each host last reported through each tool, and from which addresses. The store keeps it as
 * `reporter` documents, so it outlasts a restart and other commands can read it. Past its capacity,
 * it forgets who was heard longest ago. One thread. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/base/table.h"
#include "sensor/policy/config/config.h"
#include "sensor/store/store.h"

#define REPORTER_DOCUMENT "reporter"
enum { REPORTER_ADDRESSES = 4 };

/* One host, as one tool knows it. */
struct roster_entry {
    char *name, *id; /* at least one */
    char *tool, *source, *site;
    struct ip addresses[REPORTER_ADDRESSES]; /* the latest first */
    nanos last;                              /* its newest record's time, and never in the future */
    nanos saved_last, saved_at;
    bool ours; /* otherwise another process reads its feed */
};

/* Set `sensor` and `capacity` in a zeroed struct. */
struct roster {
    const char *sensor;
    size_t capacity;
    struct table reporters; /* of struct roster_entry */
    struct table holders;   /* by site and address */
    bool loaded;
};

/* `site` is that of the event's addresses. */
void roster_note(struct roster *roster, const struct event *event, const char *site, nanos now);
/* Who reported from that address last, if that was at or after `since`; otherwise NULL. */
const struct roster_entry *roster_holder(const struct roster *roster, const char *site,
                                         struct ip address, nanos since);
/* Writes each one that has changed and was not written within `pause`. The first call that reaches
 * the store also reads what earlier runs and other processes left there. */
enum store_status roster_save(struct roster *roster, struct store *store, nanos now, nanos pause);
void roster_expire(struct roster *roster, nanos horizon);
void roster_free(struct roster *roster);

static inline const char *reporter_name(const struct roster_entry *reporter) {
    return reporter->name ?: reporter->id;
}

static inline bool is_quiet(const struct config *config, nanos last, nanos now) {
    return config->health.host_quiet_after && now - last > config->health.host_quiet_after;
}
