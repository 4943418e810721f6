#include "sensor/output/sinks/sinks.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/output/format/words.h"
#include "sensor/output/sinks/sink.h"
#include "sensor/policy/config/document.h"

struct sinks {
    struct sink **items;
    size_t count;
    int folder; /* locked, or -1 */
    bool patient;
};

/* A sink under new settings, before any of them takes effect. */
struct plan {
    struct transport transport;
    struct sink *sink;
    bool fresh;
};

static void make_folders(const char *path) {
    char *prefix = must_strdup(path);
    for (char *slash = prefix; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(prefix, 0750);
        *slash = '/';
    }
    free(prefix);
}

static int lock_folder(const char *path, struct error *error) {
    make_folders(path);
    bool made = mkdir(path, 0700) == 0 || errno == EEXIST;
    int folder = made ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder < 0) {
        error_set(error, "cannot use the spool folder %s: %s; set state_dir to a writable folder",
                  path, strerror(errno));
    } else if (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        error_set(error, "another agenttap uses the spool folder %s; give each its own state_dir",
                  path);
        close(folder);
        folder = -1;
    }
    return folder;
}

static struct sink *sink_named(const struct sinks *sinks, const char *name) {
    for (size_t i = 0; i < sinks->count; i++)
        if (text_equal(sink_name(sinks->items[i]), name))
            return sinks->items[i];
    return NULL;
}

static bool prepare(const struct sinks *sinks, const struct sinks_setup *setup, struct plan *plans,
                    struct error *error) {
    for (size_t i = 0; i < setup->count; i++) {
        if (!transport_open(&setup->items[i], setup, &plans[i].transport, error))
            return false;
        plans[i].sink = sink_named(sinks, setup->items[i].name);
        if (plans[i].sink)
            continue;
        plans[i].sink = sink_new(&setup->items[i], sinks->folder, error);
        if (!plans[i].sink)
            return false;
        plans[i].fresh = true;
    }
    return true;
}

static void remove_unplanned(struct sinks *sinks, const struct plan *plans, size_t count) {
    for (size_t old = 0; old < sinks->count; old++) {
        bool kept = false;
        for (size_t i = 0; i < count; i++)
            kept = kept || plans[i].sink == sinks->items[old];
        if (kept)
            continue;
        struct sink_stats stats = sink_stats(sinks->items[old]);
        bool safe = sinks->folder >= 0 && sink_sync(sinks->items[old]);
        if (stats.waiting)
            log_line("sink %s was removed with %" PRIu64 " unsent, which %s", stats.name,
                     stats.waiting, safe ? "stay in its spool" : "are lost");
        sink_free(sinks->items[old]);
    }
}

bool sinks_reload(struct sinks *sinks, const struct sinks_setup *setup, struct error *error) {
    struct plan *plans = must_alloc((setup->count + 1) * sizeof *plans);
    bool ready = prepare(sinks, setup, plans, error);
    if (ready) {
        remove_unplanned(sinks, plans, setup->count);
        sinks->count = setup->count;
        sinks->items =
            (struct sink **)must_realloc((void *)sinks->items, (setup->count + 1) * sizeof(void *));
        for (size_t i = 0; i < setup->count; i++) {
            sinks->items[i] = plans[i].sink;
            sink_configure(plans[i].sink, &setup->items[i], plans[i].transport);
        }
    } else {
        for (size_t i = 0; i < setup->count; i++) {
            transport_close(&plans[i].transport);
            if (plans[i].fresh)
                sink_free(plans[i].sink);
        }
    }
    free(plans);
    return ready;
}

static void free_sinks(struct sinks *sinks) {
    for (size_t i = 0; i < sinks->count; i++)
        sink_free(sinks->items[i]);
    if (sinks->folder >= 0)
        close(sinks->folder);
    free((void *)sinks->items);
    free(sinks);
}

struct sinks *sinks_open(const struct sinks_setup *setup, struct error *error) {
    struct sinks *sinks = must_alloc(sizeof *sinks);
    sinks->patient = setup->patient;
    sinks->folder = setup->spool_dir ? lock_folder(setup->spool_dir, error) : -1;
    if ((!setup->spool_dir || sinks->folder >= 0) && sinks_reload(sinks, setup, error))
        return sinks;
    free_sinks(sinks);
    return NULL;
}

static bool offer(struct sinks *sinks, const json_t *record, bool summary) {
    bool taken = true;
    for (size_t i = 0; i < sinks->count; i++)
        taken = sink_offer(sinks->items[i], record, summary, sinks->patient) && taken;
    return taken;
}

bool sinks_send(struct sinks *sinks, const json_t *record) {
    return offer(sinks, record, false);
}

bool sinks_send_summary(struct sinks *sinks, const json_t *record) {
    return offer(sinks, record, true);
}

bool sinks_sync(struct sinks *sinks) {
    bool synced = true;
    for (size_t i = 0; i < sinks->count; i++)
        synced = sink_sync(sinks->items[i]) && synced;
    return synced;
}

size_t sinks_count(const struct sinks *sinks) {
    return sinks->count;
}

struct sink_stats sinks_stats(struct sinks *sinks, size_t index) {
    return sink_stats(sinks->items[index]);
}

static void add_loss(struct buffer *out, const char **lead, uint64_t count, const char *what) {
    if (!count)
        return;
    buffer_printf(out, "%s%" PRIu64 " record%s %s", *lead, count, words_plural((int64_t)count),
                  what);
    *lead = ", ";
}

static void describe_losses(struct buffer *out, struct sink *sink, bool on_disk) {
    bool kept = sink_sync(sink) && on_disk;
    struct sink_stats stats = sink_stats(sink);
    if (!stats.waiting && !stats.rejected && !stats.dropped)
        return;
    const char *lead = ": ";
    buffer_printf(out, "%ssink %s", out->size ? "; " : "", stats.name);
    add_loss(out, &lead, stats.waiting, kept ? "left in the spool for the next run" : "not sent");
    add_loss(out, &lead, stats.rejected, "rejected");
    add_loss(out, &lead, stats.dropped, "dropped from the spool");
    if (stats.waiting || stats.rejected)
        buffer_printf(out, " (%s)",
                      *stats.last_error.text ? stats.last_error.text : "the receiver was too slow");
}

bool sinks_close(struct sinks *sinks, nanos patience, struct error *error) {
    if (!sinks)
        return true;
    nanos since = clock_steady();
    for (size_t i = 0; i < sinks->count; i++)
        sink_hurry(sinks->items[i]);
    for (size_t i = 0; i < sinks->count; i++)
        sink_drain(sinks->items[i], since, patience, sinks->patient);
    struct buffer losses = {0};
    for (size_t i = 0; i < sinks->count; i++)
        describe_losses(&losses, sinks->items[i], sinks->folder >= 0);
    free_sinks(sinks);
    bool whole = !losses.size || error_set(error, "%s", losses.data);
    buffer_free(&losses);
    return whole;
}

bool sinks_check(const struct config *config, struct error *error) {
    struct sinks_setup setup = {.sensor = config->sensor, .redis = &config->redis};
    for (size_t i = 0; i < config->sink_count; i++) {
        struct transport transport;
        struct error cause;
        if (!transport_open(&config->sinks[i], &setup, &transport, &cause))
            return node_fail(config->sinks[i].node, error, "%s", cause.text);
        transport_close(&transport);
    }
    return true;
}

bool sink_probe(const struct sink_config *sink, struct error *error) {
    /* Without a url, a redis sink uses the sensor's own Redis, which has a check of its own. */
    if (text_equal(sink->type, "redis") && !sink->url)
        return true;
    struct transport transport;
    if (!transport_open(sink, &(struct sinks_setup){0}, &transport, error))
        return false;
    bool reached = transport.type->probe(transport.state, error);
    transport_close(&transport);
    return reached;
}
