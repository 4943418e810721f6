#include "sensor/output/sinks/sink.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/clock.h"
#include "sensor/base/hash.h"
#include "sensor/output/sinks/batch.h"
#include "sensor/output/sinks/rejected.h"

#define FIRST_PAUSE (200 * MILLISECOND)
#define LONGEST_PAUSE (10 * SECOND)
#define LONGEST_ASKED_PAUSE (5 * MINUTE)
#define STOP_GRACE (1200 * MILLISECOND) /* libcurl looks at the stop flag once a second */
#define WARNING_GAP MINUTE

struct sink {
    char *name;
    char stem[SPOOL_STEM_SIZE]; /* the name, fit for a file */
    int folder;
    pthread_t thread;
    bool started;
    atomic_bool stop;

    /* The caller's alone. */
    struct filter filter;
    nanos warned_of_drops;
    bool warned_of_disk;

    /* The thread's alone. */
    struct transport transport;
    struct batch batch;
    nanos warned_of_rejects, warned_of_cause;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    struct spool *spool;
    struct transport next_transport;
    uint64_t sent, rejected, damaged, sent_though_dropped;
    nanos oldest;                          /* when the first waiting record was spooled */
    nanos pause, resume_at, last_progress; /* on the steady clock */
    bool sending, failing, hurried, hopeless;
    bool ended, abandoned;
    struct error last_error;
};

static void wait_until(struct sink *sink, nanos time) {
    struct timespec limit = {.tv_sec = time / SECOND, .tv_nsec = time % SECOND};
    pthread_cond_timedwait(&sink->changed, &sink->lock, &limit);
}

static bool warning_due(nanos *last) {
    nanos now = clock_steady();
    if (*last && now - *last < WARNING_GAP)
        return false;
    *last = now;
    return true;
}

static void note_rejected(struct sink *sink, const struct delivery *delivery) {
    sink->rejected++;
    error_set(&sink->last_error, "%s", delivery->cause);
    if (sink->folder >= 0)
        rejected_add(sink->folder, sink->stem, delivery);
    if (warning_due(&sink->warned_of_rejects))
        log_line("sink %s: record %s was rejected%s: %s", sink->name, delivery->id,
                 sink->folder >= 0 ? " and is set aside for `agenttap resend`" : "",
                 delivery->cause);
}

/* Takes the finished records at the front out of the spool. */
static void retire(struct sink *sink) {
    struct batch *batch = &sink->batch;
    size_t before = batch->retired;
    for (; batch->retired < batch->count; batch->retired++) {
        const struct delivery *delivery = &batch->deliveries[batch->retired];
        if (delivery->status == DELIVERY_PENDING) {
            sink->oldest = batch->entries[batch->retired].queued;
            break;
        }
        if (delivery->status == DELIVERY_REJECTED)
            note_rejected(sink, delivery);
        if (delivery->status == DELIVERY_DAMAGED && !sink->damaged++)
            log_line("sink %s: skipped a damaged record in its spool", sink->name);
        sink->sent += delivery->status == DELIVERY_SENT;
        sink->sent_though_dropped += !spool_remove(sink->spool, batch->entries[batch->retired].end);
    }
    if (batch->retired > before) {
        spool_release(sink->spool);
        sink->last_progress = clock_steady();
        sink->pause = 0;
    }
}

static void note_failure(struct sink *sink, enum send_outcome outcome,
                         const struct attempt *attempt) {
    bool new_cause = strcmp(sink->last_error.text, attempt->error.text) != 0;
    if (!sink->failing || (new_cause && warning_due(&sink->warned_of_cause)))
        log_line("sink %s: %s; will try again", sink->name, attempt->error.text);
    sink->failing = true;
    sink->last_error = attempt->error;
    sink->pause = MIN(MAX(sink->pause * 2, FIRST_PAUSE), sink->hurried ? SECOND : LONGEST_PAUSE);
    /* Up to a quarter more, so that sensors do not all return at once. */
    nanos now = clock_steady();
    nanos spread = (nanos)(hash_number(0, (uint64_t)now) % (uint64_t)(sink->pause / 4));
    sink->resume_at =
        now + MAX(sink->pause + spread, MIN(attempt->retry_after, LONGEST_ASKED_PAUSE));
    /* At the end, records on disk can wait for the next run. */
    sink->hopeless = sink->hurried &&
                     (outcome == OUTCOME_REFUSED || (sink->folder >= 0 && spool_sync(sink->spool)));
}

/* Holds the lock, except while it talks to the receiver. */
static void send_some(struct sink *sink) {
    struct batch *batch = &sink->batch;
    if (batch->retired == batch->count)
        batch_fill(batch, sink->spool);
    if (!batch->count) { /* the spool's file cannot be opened just now */
        sink->resume_at = clock_steady() + SECOND;
        return;
    }
    sink->oldest = batch->entries[batch->retired].queued;
    struct attempt attempt = {.stop = &sink->stop};
    sink->sending = true;
    pthread_mutex_unlock(&sink->lock);
    enum send_outcome outcome = batch_send(batch, &sink->transport, &attempt);
    pthread_mutex_lock(&sink->lock);
    sink->sending = false;
    if (sink->abandoned)
        return;
    retire(sink);
    if (outcome == OUTCOME_PROGRESS) {
        if (sink->failing)
            log_line("sink %s: delivering again", sink->name);
        sink->failing = false;
    } else if (!sink->stop && !sink->next_transport.type) {
        note_failure(sink, outcome, &attempt);
    }
    pthread_cond_broadcast(&sink->changed);
}

static void take_next_transport(struct sink *sink) {
    struct transport old = sink->transport;
    sink->transport = sink->next_transport;
    sink->next_transport = (struct transport){0};
    sink->pause = sink->resume_at = 0;
    sink->batch.most = 0;
    pthread_mutex_unlock(&sink->lock);
    transport_close(&old);
    pthread_mutex_lock(&sink->lock);
}

static void destroy(struct sink *sink) {
    transport_close(&sink->transport);
    transport_close(&sink->next_transport);
    batch_clear(&sink->batch);
    pthread_cond_destroy(&sink->changed);
    pthread_mutex_destroy(&sink->lock);
    free(sink->name);
    free(sink);
}

static void *run(void *argument) {
    struct sink *sink = argument;
    pthread_mutex_lock(&sink->lock);
    while (!sink->stop) {
        if (sink->next_transport.type)
            take_next_transport(sink);
        else if (!spool_waiting(sink->spool) || sink->hopeless)
            pthread_cond_wait(&sink->changed, &sink->lock);
        else if (clock_steady() < sink->resume_at)
            wait_until(sink, sink->resume_at);
        else
            send_some(sink);
    }
    bool abandoned = sink->abandoned;
    sink->ended = true;
    pthread_cond_broadcast(&sink->changed);
    pthread_mutex_unlock(&sink->lock);
    if (abandoned)
        destroy(sink);
    return NULL;
}

struct sink *sink_new(const struct sink_config *config, int folder, struct error *error) {
    struct sink *sink = must_alloc(sizeof *sink);
    sink->name = must_strdup(config->name);
    sink->folder = folder;
    spool_stem(config->name, sink->stem);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&sink->changed, &steady);
    pthread_condattr_destroy(&steady);
    pthread_mutex_init(&sink->lock, NULL);
    sink->spool = spool_open(folder, sink->stem, config->spool, error);
    if (!sink->spool) {
        destroy(sink);
        return NULL;
    }
    if (folder >= 0)
        closings_load(&sink->filter.closings, folder, sink->stem);
    return sink;
}

static void start(struct sink *sink) {
    sigset_t all, before; /* signals are for the caller's threads */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&sink->thread, NULL, run, sink);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    sink->started = cause == 0;
    if (cause) {
        sink->failing = sink->hopeless = true;
        error_set(&sink->last_error, "cannot start its thread: %s", strerror(cause));
        log_line("sink %s: %s", sink->name, sink->last_error.text);
    }
}

void sink_configure(struct sink *sink, const struct sink_config *config,
                    struct transport transport) {
    filter_configure(&sink->filter, config, transport.format);
    pthread_mutex_lock(&sink->lock);
    spool_set_limit(sink->spool, config->spool);
    transport_close(&sink->next_transport);
    sink->next_transport = transport;
    sink->hopeless = false;
    if (!sink->started)
        start(sink);
    pthread_cond_broadcast(&sink->changed);
    pthread_mutex_unlock(&sink->lock);
}

const char *sink_name(const struct sink *sink) {
    return sink->name;
}

static bool add_to_spool(struct sink *sink, struct cursor json, bool patient) {
    pthread_mutex_lock(&sink->lock);
    while (patient && !spool_has_room(sink->spool, json.left) &&
           (!sink->failing || clock_steady() - sink->last_progress < LONGEST_PAUSE))
        wait_until(sink, clock_steady() + FIRST_PAUSE);
    uint64_t dropped = spool_dropped(sink->spool);
    nanos now = clock_wall();
    if (!spool_waiting(sink->spool))
        sink->oldest = now;
    bool taken = spool_add(sink->spool, json, now);
    dropped = spool_dropped(sink->spool) - dropped;
    pthread_cond_broadcast(&sink->changed);
    pthread_mutex_unlock(&sink->lock);
    if (dropped && warning_due(&sink->warned_of_drops))
        log_line("sink %s: its spool is full, so the oldest records are being dropped", sink->name);
    return taken;
}

bool sink_offer(struct sink *sink, const json_t *record, bool summary, bool patient) {
    json_t *wanted = filter_offer(&sink->filter, record, summary);
    if (!wanted)
        return true;
    struct buffer json = {0};
    record_dump(wanted, &json);
    json_decref(wanted);
    bool taken = add_to_spool(sink, cursor_of(json.data, json.size), patient);
    buffer_free(&json);
    if (taken)
        filter_taken(&sink->filter, record);
    return taken;
}

bool sink_sync(struct sink *sink) {
    pthread_mutex_lock(&sink->lock);
    bool synced = spool_sync(sink->spool);
    int cause = errno;
    pthread_mutex_unlock(&sink->lock);
    if (!synced && !sink->warned_of_disk)
        log_line("sink %s: cannot write its spool: %s; records wait in memory", sink->name,
                 strerror(cause));
    sink->warned_of_disk = sink->warned_of_disk || !synced;
    return synced;
}

struct sink_stats sink_stats(struct sink *sink) {
    pthread_mutex_lock(&sink->lock);
    struct sink_stats stats = {
        .name = sink->name,
        .sent = sink->sent,
        .waiting = spool_waiting(sink->spool),
        .held_back = sink->filter.held_back,
        .dropped = spool_dropped(sink->spool) + sink->damaged - sink->sent_though_dropped,
        .rejected = sink->rejected,
        .failing = sink->failing,
        .last_error = sink->last_error,
    };
    if (stats.waiting && sink->oldest)
        stats.lag = MAX(clock_wall() - sink->oldest, 0);
    pthread_mutex_unlock(&sink->lock);
    return stats;
}

void sink_hurry(struct sink *sink) {
    pthread_mutex_lock(&sink->lock);
    sink->hurried = true;
    if (sink->resume_at - clock_steady() <= sink->pause * 5 / 4) /* not the receiver's own wish */
        sink->resume_at = 0;
    sink->pause = 0;
    pthread_cond_broadcast(&sink->changed);
    pthread_mutex_unlock(&sink->lock);
}

void sink_drain(struct sink *sink, nanos since, nanos patience, bool patient) {
    pthread_mutex_lock(&sink->lock);
    while (spool_waiting(sink->spool) && !sink->hopeless) {
        nanos deadline = MAX(since, patient ? sink->last_progress : 0) + patience;
        if (patient && sink->sending && !sink->failing) /* such as for an acknowledgement */
            deadline = MAX(deadline, clock_steady() + FIRST_PAUSE);
        if (clock_steady() >= deadline || sink->resume_at >= deadline)
            break;
        wait_until(sink, deadline);
    }
    sink->stop = true;
    pthread_cond_broadcast(&sink->changed);
    pthread_mutex_unlock(&sink->lock);
}

void sink_free(struct sink *sink) {
    filter_free(&sink->filter);
    pthread_mutex_lock(&sink->lock);
    sink->stop = true;
    pthread_cond_broadcast(&sink->changed);
    nanos deadline = clock_steady() + STOP_GRACE;
    while (sink->started && !sink->ended && clock_steady() < deadline)
        wait_until(sink, deadline);
    spool_close(sink->spool);
    sink->spool = NULL;
    bool stuck = sink->abandoned = sink->started && !sink->ended;
    if (stuck)
        pthread_detach(sink->thread);
    pthread_mutex_unlock(&sink->lock);
    if (stuck)
        return;
    if (sink->started)
        pthread_join(sink->thread, NULL);
    destroy(sink);
}
