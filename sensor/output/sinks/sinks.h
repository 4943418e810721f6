/* Delivery to every configured sink, at least once. Each sink has its own thread and bounded
 * spool, so none waits for another. Call these from one thread. The process must ignore SIGPIPE. */
#pragma once
#include "sensor/policy/config/config.h"

struct sinks;

struct sinks_setup {
    const struct sink_config *items; /* copied */
    size_t count;
    enum format stdout_format;        /* for a stdout sink that names none */
    const char *spool_dir;            /* made if need be, and locked; NULL keeps spools in memory */
    const char *sensor;               /* the host name in syslog and HEC */
    const struct redis_config *redis; /* for a redis sink without a url; may be NULL */
    /* For a run that ends: while a receiver keeps taking records, wait for it instead of dropping
     * any, also past the patience of sinks_close(). */
    bool patient;
};

struct sink_stats {
    const char *name;
    uint64_t sent, waiting, held_back, dropped, rejected;
    nanos lag; /* the age of the oldest waiting record */
    bool failing;
    struct error last_error;
};

/* Checks each sink's type and that type's own keys. Call it before any other function here. */
MUST_USE bool sinks_check_keys(const struct config *config, struct error *error);
/* Refuses all that sinks_open() would, such as an unreadable secret. Reaches no receiver. */
MUST_USE bool sinks_check(const struct config *config, struct error *error);

/* Starts sending what earlier runs left in the spools. Reaching a receiver is not required. */
struct sinks *sinks_open(const struct sinks_setup *setup, struct error *error);
/* Filters and spools a record, never waiting for a receiver. On a full disk it is delivered from
 * memory; false once that is full too. Offering a record again repeats it in no sink. */
bool sinks_send(struct sinks *sinks, const json_t *record);
/* The same, for the stored records that a live process sends when it stops. */
bool sinks_send_summary(struct sinks *sinks, const json_t *record);
bool sinks_sync(struct sinks *sinks); /* true once all that was taken survives a crash */
/* Takes new settings and reopens files. On failure the old settings stay. */
MUST_USE bool sinks_reload(struct sinks *sinks, const struct sinks_setup *setup,
                           struct error *error);
size_t sinks_count(const struct sinks *sinks);
struct sink_stats sinks_stats(struct sinks *sinks, size_t index);
/* Sends for up to `patience`, then frees. False, with the cause, if records were left unsent or
 * refused. Accepts NULL. */
bool sinks_close(struct sinks *sinks, nanos patience, struct error *error);
/* Whether the receiver can be reached and accepts our credentials. Sends no record. */
MUST_USE bool sink_probe(const struct sink_config *sink, struct error *error);
