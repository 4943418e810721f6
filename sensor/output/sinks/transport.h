/* How records reach one kind of receiver. A transport belongs to one thread at a time and may
 * block it. No error from one quotes a secret or a URL's path, which often is one. */
#pragma once
#include <stdatomic.h>

#include "sensor/output/sinks/filter.h"
#include "sensor/output/sinks/sinks.h"

enum delivery_status { DELIVERY_PENDING, DELIVERY_SENT, DELIVERY_REJECTED, DELIVERY_DAMAGED };

struct delivery {
    json_t *record;
    char id[DELIVERY_ID_SIZE];
    enum delivery_status status;
    char *cause; /* of a rejection */
};

/* One try at sending some pending deliveries. The transport sets the status of those it can. */
struct attempt {
    struct delivery **deliveries;
    size_t count;
    const atomic_bool *stop; /* set when it should give up early */
    struct error error;      /* for every outcome but OUTCOME_PROGRESS */
    nanos retry_after;       /* a pause that the receiver asked for */
};

enum send_outcome {
    OUTCOME_PROGRESS, /* some were finished; the rest can follow at once */
    OUTCOME_RETRY,    /* the receiver is away or busy */
    OUTCOME_REFUSED,  /* nothing will get through until someone changes a setting */
    OUTCOME_SPLIT,    /* the batch is too large, or holds a bad record that was not named */
};

struct transport_setup {
    const struct sink_config *sink;
    const struct sinks_setup *shared;
    enum format format;
    struct arena *arena; /* for the state; freed after `close`, or when `open` fails */
};

enum { TRANSPORT_KEYS_MAX = 8 };

/* One type of sink. docs/developer/adding-a-sink.md shows how to write one. */
struct transport_type {
    const char *name;                     /* its `type` in the config */
    const char *keys[TRANSPORT_KEYS_MAX]; /* beyond those of struct sink_config */
    const char *required, *example;       /* the key that it cannot do without, if any */
    bool over_http;                       /* it needs an http:// or https:// url */
    enum format format;                   /* where the sink names none */
    size_t batch;                         /* the most deliveries in one attempt */
    /* Checks the settings, reads the secrets and copies what it needs. Reaches no receiver. */
    void *(*open)(const struct transport_setup *setup, struct error *error);
    enum send_outcome (*send)(void *state, struct attempt *attempt);
    bool (*probe)(void *state, struct error *error);
    void (*close)(void *state);
};

/* The value of one of a type's own keys, or NULL. */
const char *sink_setting(const struct sink_config *sink, const char *key);

struct transport {
    const struct transport_type *type; /* NULL where there is none */
    void *state;
    struct arena arena;
    enum format format;
};

MUST_USE bool transport_open(const struct sink_config *sink, const struct sinks_setup *shared,
                             struct transport *out, struct error *error);
void transport_close(struct transport *transport); /* leaves none */

void delivery_reject(struct delivery *delivery, const char *cause);
enum send_outcome attempt_sent(struct attempt *attempt, size_t count); /* marks the first `count` */
