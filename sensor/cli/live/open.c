/* Starts a live process. All that needs privileges comes first, and no thread starts before they
 * are dropped. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "sensor/base/clock.h"
#include "sensor/base/hash.h"
#include "sensor/cli/cli.h"
#include "sensor/cli/live/parts.h"
#include "sensor/policy/config/budget.h"
#include "sensor/service/privileges.h"
#include "sensor/service/supervisor.h"
#include "sensor/store/open.h"
#include "sensor/store/redis.h"
#include "sensor/store/sqlite.h"

enum { BYTES_PER_REPORTER = 512 }; /* about what a host takes in the roster */

static uint64_t hash_list(uint64_t hash, struct text_list list) {
    for (size_t i = 0; i < list.count; i++)
        hash = hash_text(hash, list.items[i]);
    return hash;
}

/* The same command in the same folder finds its state again, and no other does. */
static uint64_t identity_of(const struct live_setup *setup) {
    const struct config *config = setup->config;
    char folder[PATH_MAX];
    uint64_t hash = hash_text(0, getcwd(folder, sizeof folder));
    hash = hash_list(hash_list(hash, setup->feeds), config->capture.interfaces);
    return hash_text(hash_text(hash_text(hash, setup->config_path), config->listen.feeds),
                     config->redis.url);
}

static bool open_state(struct live *live, const struct system_user *account, struct error *error) {
    static const char *const names[] = {
        [LIVE_WATCH] = "watch", [LIVE_FOLLOW] = "ingest", [LIVE_ONCE] = "ingest-once"};
    const struct config *config = live->setup.config;
    if (live->setup.role == LIVE_ONCE && !config->state_dir && !config->sink_count)
        return true;
    struct state_setup setup = {config->state_dir, names[live->setup.role],
                                identity_of(&live->setup), account->user, account->group};
    return state_open(&live->state, &setup, error);
}

static bool prepare_redis(struct live *live, struct error *error) {
    const struct config *config = live->setup.config;
    live->shared = store_is_redis(config);
    if (!live->shared)
        return live->setup.role == LIVE_WATCH ||
               error_set(error, "ingest writes to Redis; give --redis URL, or set redis.url");
    live->store = store_open(config, error);
    if (live->store && live->setup.role != LIVE_ONCE) /* which must leave no work behind */
        redis_store_share_work(live->store);
    return live->store != NULL;
}

/* SQLite's file is made after privileges are dropped, so that it belongs to the sensor's user. A
 * process that keeps running sits out a Redis that is away, or a full disk. */
static bool reach_store(struct live *live, struct error *error) {
    if (!live->shared)
        live->store = sqlite_store_new(live->state.folder, live->setup.config, true);
    enum store_status status = live->store->ops->check(live->store);
    live->store_down = status != STORE_OK;
    return status == STORE_OK || (status == STORE_UNAVAILABLE && live->setup.role != LIVE_ONCE) ||
           error_set(error, "%s", live->store->ops->last_error(live->store));
}

static bool bind_listeners(struct live *live, struct error *error) {
    const struct config *config = live->setup.config;
    if (live->setup.role == LIVE_ONCE)
        return true;
    struct token_set tokens;
    if (!token_set_read(&tokens, config, error))
        return false;
    tokens_replace(&live->tokens, tokens);
    if (config->listen.feeds) {
        live->feed_server =
            feed_server_new(config, &live->tokens, &live->roster, live_event, live, error);
        if (!live->feed_server)
            return false;
    }
    struct listener_setup metrics = listen_setup(config, config->listen.metrics);
    live->status.tokens = &live->tokens;
    return !metrics.address || listener_bind(&live->status.listener, &metrics, error);
}

static bool open_capture(struct live *live, bool *bad_settings, struct error *error) {
    const struct config *config = live->setup.config;
    if (live->setup.role != LIVE_WATCH || !config->capture.interfaces.count)
        return true;
    struct capture_setup setup = {.interfaces = config->capture.interfaces,
                                  .filter = config->capture.filter,
                                  .kernel_filter = config->capture.kernel_filter,
                                  .threads = live->setup.threads,
                                  .ring_size = config->capture.buffer,
                                  .flow_memory = memory_share(config, MEMORY_FLOWS),
                                  .queue_memory = memory_share(config, MEMORY_PACKET_QUEUES),
                                  .interest = live_interest(live)};
    *bad_settings = !capture_filter_check(setup.filter, error);
    live->capture = *bad_settings ? NULL : capture_open(&setup, error);
    if (!live->capture)
        return false;
    if (capture_why_unfiltered(live->capture))
        log_line("running without the kernel's filter, so every packet is copied: %s",
                 capture_why_unfiltered(live->capture));
    size_t count = capture_interface_count(live->capture);
    live->interfaces = arena_alloc(&live->arena, count * sizeof *live->interfaces);
    for (size_t i = 0; i < count; i++)
        live->interfaces[i].heard_at = clock_steady();
    return true;
}

static bool drop_privileges(const struct live *live, const struct system_user *account,
                            struct error *error) {
    if (live->setup.role != LIVE_WATCH && !account->name)
        return true;
    if (live->capture && account->user == 0)
        log_line("running as root without capabilities; set --user to leave root too");
    return privileges_drop(account, error);
}

bool live_restore(struct live *live, struct error *error) {
    struct buffer storage = {0};
    struct checkpoint saved = {0};
    bool loaded = !live->state.folder || state_load(&live->state, &storage, &saved, error);
    struct error cause;
    if (saved.engine.left && !engine_restore(live->engine, saved.engine, &cause))
        log_line("%s: %s; reading the feeds from their start", live->state.folder, cause.text);
    else
        follower_restore(live->follower, saved.positions);
    buffer_free(&storage);
    live->restored = loaded;
    return loaded;
}

static bool start_engine(struct live *live, struct error *error) {
    struct engine_setup setup = {.config = live->setup.config,
                                 .rules = live->setup.rules,
                                 .store = live->store,
                                 .sensor = live->sensor,
                                 .live = true};
    if (live->setup.role == LIVE_ONCE && live->setup.config->state_dir)
        setup.received_from = live->started;
    live->engine = engine_new(&setup, live->now);
    return live->setup.role == LIVE_ONCE || live_restore(live, error); /* see live_take() */
}

static bool start_threads(struct live *live, struct error *error) {
    if (live->setup.role == LIVE_ONCE)
        return true;
    live_check_vitals(live);
    return (!live->capture || capture_start(live->capture, error)) &&
           (!live->feed_server || feed_server_start(live->feed_server, error)) &&
           (!live->status.listener.address || status_server_start(&live->status, error));
}

static void announce(const struct live *live) {
    const struct listener *metrics = &live->status.listener;
    for (size_t i = 0; live->capture && i < capture_interface_count(live->capture); i++)
        log_line("capturing on %s; threads: %zu", capture_interface_stats(live->capture, i).name,
                 capture_thread_count(live->capture));
    for (size_t i = 0; i < follower_count(live->follower); i++)
        log_line("following %s", follower_stats(live->follower, i).source);
    if (live->feed_server) {
        const struct listener *feeds = feed_server_listener(live->feed_server);
        log_line("taking feeds at %s://%s/feed", listener_scheme(feeds), feeds->address);
    }
    if (metrics->address)
        log_line("serving metrics at %s://%s/metrics", listener_scheme(metrics), metrics->address);
    log_line("ready; sessions are kept in %s, positions and spools in %s", live->store->name,
             live->state.folder);
    supervisor_notify("READY=1");
}

static bool listen_for_signals(struct live *live, struct error *error) {
    live->signals = supervisor_listen();
    return live->signals >= 0 || error_set(error, "cannot wait for signals: %s", strerror(errno));
}

static bool assemble(struct live *live, bool *bad_settings, struct error *error) {
    const struct config *config = live->setup.config;
    struct system_user account;
    *bad_settings = true;
    if (!system_user_find(config->capture.user, &account, error) || !prepare_redis(live, error) ||
        !bind_listeners(live, error))
        return false;
    *bad_settings = false;
    if ((live->setup.role != LIVE_ONCE && !listen_for_signals(live, error)) ||
        !open_capture(live, bad_settings, error) || !open_state(live, &account, error) ||
        !drop_privileges(live, &account, error) ||
        (live->state.folder && !state_check_writable(&live->state, error)) ||
        !reach_store(live, error) || !start_engine(live, error))
        return false;
    *bad_settings = !live_apply_sinks(live, config, error);
    return !*bad_settings && start_threads(live, error);
}

struct live *live_open(const struct live_setup *setup, bool *bad_settings, struct error *error) {
    struct live *live = must_alloc(sizeof *live);
    *live = (struct live){.setup = *setup, .started = clock_wall(), .signals = -1};
    /* Feeds that end are taken in time order, and the engine's time follows theirs. */
    live->now = setup->role == LIVE_ONCE ? 0 : live->started;
    live->sensor = live->health.sensor = sensor_name(setup->config, &live->arena);
    live->roster.sensor = live->sensor;
    live->roster.capacity = memory_share(setup->config, MEMORY_ROSTER) / BYTES_PER_REPORTER;
    pthread_mutex_init(&live->tokens.lock, NULL);
    pthread_mutex_init(&live->status.lock, NULL);
    live->follower = follower_new(live_event, live);
    live_apply_feeds(live);
    if (!assemble(live, bad_settings, error)) {
        live_free(live);
        return NULL;
    }
    if (setup->role != LIVE_ONCE)
        announce(live);
    return live;
}

void live_free(struct live *live) {
    struct error ignored;
    feed_server_free(live->feed_server);
    status_server_close(&live->status);
    capture_free(live->capture);
    follower_free(live->follower);
    sinks_close(live->sinks, 0, &ignored);
    engine_free(live->engine);
    if (live->store)
        live->store->ops->free(live->store);
    state_close(&live->state);
    health_free(&live->health);
    table_free(&live->sink_losses);
    roster_free(&live->roster);
    json_decref(live->without_feed);
    arena_free(&live->tokens.set.arena);
    pthread_mutex_destroy(&live->tokens.lock);
    pthread_mutex_destroy(&live->status.lock);
    if (live->signals >= 0)
        close(live->signals);
    arena_free(&live->arena);
    free(live);
}
