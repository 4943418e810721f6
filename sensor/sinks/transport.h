/* How records reach one kind of receiver. A transport belongs to one thread at a time and may
 * block it. No error from one quotes a secret or a URL's path, which often is one. */
#pragma once
#include <stdatomic.h>

#include "sensor/sinks/filter.h"
#include "sensor/sinks/sinks.h"

enum fate { FATE_PENDING, FATE_SENT, FATE_REJECTED, FATE_DAMAGED };

struct parcel {
    json_t *record;
    char id[DELIVERY_ID_SIZE];
    enum fate fate;
    char *cause; /* of a rejection */
};

/* One try at sending some pending parcels. The transport settles the fate of those it can. */
struct attempt {
    struct parcel **parcels;
    size_t count;
    const atomic_bool *stop; /* set when it should give up early */
    struct error error;      /* for every outcome but OUTCOME_PROGRESS */
    nanos retry_after;       /* a pause that the receiver asked for */
};

enum outcome {
    OUTCOME_PROGRESS, /* some were settled; the rest can follow at once */
    OUTCOME_RETRY,    /* the receiver is away or busy */
    OUTCOME_REFUSED,  /* nothing will get through until someone changes a setting */
    OUTCOME_SPLIT,    /* the batch is too large, or holds a bad record that was not named */
};

struct transport_setup {
    const struct sink_config *sink;
    const struct sinks_setup *shared;
    enum format format;
};

struct transport_type {
    size_t batch; /* the most parcels in one attempt */
    /* Checks the settings, reads the secrets and copies what it needs. Reaches no receiver. */
    void *(*open)(const struct transport_setup *setup, struct error *error);
    enum outcome (*send)(void *state, struct attempt *attempt);
    bool (*probe)(void *state, struct error *error);
    void (*close)(void *state);
};

extern const struct transport_type transport_stdout, transport_file, transport_syslog,
    transport_splunk, transport_elastic, transport_webhook, transport_redis;

struct transport {
    const struct transport_type *type; /* NULL where there is none */
    void *state;
    enum format format;
};

MUST_USE bool transport_open(const struct sink_config *sink, const struct sinks_setup *shared,
                             struct transport *out, struct error *error);
void transport_close(struct transport *transport); /* leaves none */

void parcel_reject(struct parcel *parcel, const char *cause);
enum outcome attempt_sent(struct attempt *attempt, size_t count); /* marks the first `count` */
