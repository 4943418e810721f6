/* Merges captures and feeds by time, and hands them and the input's own clock to the engine. */
#include "sensor/cli/hunt/hunt.h"
#include "sensor/facts/fact.h"
#include "sensor/policy/config/budget.h"
#include "sensor/store/memory.h"
#include "sensor/store/redis.h"
#include "sensor/store/sqlite.h"

/* The clock leaps more than a day only when this many records agree that it should. */
enum { WITNESSES_OF_A_LEAP = 3 };
/* Judging a host costs little more for many new facts than for one, so a backlog is only stored
 * until there have been this many. */
enum { BACKLOGS_PER_ADVANCE = 8 };

struct input_clock {
    nanos latest, advanced;
    nanos leap, last_witness;
    unsigned witnesses, backlogs;
};

static bool keep_record(void *context, json_t *record) {
    struct hunt *hunt = context;
    if (!config_in_scope(hunt->cli->config, record_text(record, "host"),
                         record_text(record, "host_id")))
        results_add_hidden(hunt->results, record);
    else if (!hunt->failed)
        hunt->failed = !results_add(hunt->results, record, &hunt->error);
    return true;
}

static void check_store(struct hunt *hunt, enum store_status status) {
    if (status != STORE_OK && !hunt->failed)
        hunt->failed = !error_set(&hunt->error, "%s; choose a folder with more room by --temp-dir",
                                  hunt->store->ops->last_error(hunt->store));
}

static void drain(void *context) {
    struct hunt *hunt = context;
    check_store(hunt, hunt->store->ops->drain(hunt->store, keep_record, NULL, hunt));
}

static void clock_note(struct hunt *hunt, struct input_clock *clock, nanos time) {
    if (!clock->latest || time <= clock->latest + DAY) {
        clock->latest = MAX(clock->latest, time);
        hunt->start = hunt->start ?: time;
        return;
    }
    if (time == clock->last_witness)
        return;
    clock->last_witness = time;
    if (clock->leap <= clock->latest)
        clock->witnesses = 0;
    clock->leap = clock->witnesses++ ? MIN(clock->leap, time) : time;
    if (clock->witnesses >= WITNESSES_OF_A_LEAP)
        clock->latest = time <= clock->leap + DAY ? time : clock->leap;
}

/* Once facts outgrow their share of memory, the hunt goes on with a temporary SQLite file. */
static void spill_if_full(struct hunt *hunt) {
    const struct config *config = hunt->cli->config;
    struct store *memory = hunt->store;
    size_t share = memory_share(config, MEMORY_STORE);
    if (hunt->spilled || hunt->failed || memory->ops->stats(memory).bytes <= share)
        return;
    struct store *file = sqlite_store_temporary(hunt->options.temp_dir, share,
                                                config->lookback_days * DAY, &hunt->error);
    hunt->failed = !file;
    if (!file)
        return;
    hunt->spilled = true;
    hunt->store = file;
    check_store(hunt, engine_change_store(hunt->engine, file));
    memory->ops->free(memory);
}

static void tick(struct hunt *hunt, struct input_clock *clock, nanos time) {
    clock_note(hunt, clock, time);
    bool step = clock->latest - clock->advanced >= ENGINE_STEP;
    if (!step && !engine_backlogged(hunt->engine))
        return;
    if (step || ++clock->backlogs % BACKLOGS_PER_ADVANCE == 0) {
        clock->advanced = clock->latest;
        check_store(hunt, engine_advance(hunt->engine, clock->latest));
    } else {
        check_store(hunt, engine_unload(hunt->engine, clock->latest));
    }
    spill_if_full(hunt);
}

static void merge(struct hunt *hunt) {
    struct input_clock clock = {0};
    const struct event *event = sorted_feeds_next(hunt->feeds);
    const struct observation *observation = replay_next(hunt->replay);
    while ((event || observation) && !hunt->failed) {
        bool event_first = event && (!observation || event->time <= observation->seen_at);
        nanos time = event_first ? event->time : observation->seen_at;
        if (time && time <= hunt->options.until)
            tick(hunt, &clock, time);
        if (event_first) {
            stretches_add(&hunt->feed_times, (struct span){time, time});
            clocks_event(&hunt->clocks, event);
            hunt->has_network_logs |= event_is_network_log(event->kind);
            if (time <= hunt->options.until)
                engine_event(hunt->engine, event);
            event = sorted_feeds_next(hunt->feeds);
        } else {
            clocks_observe(&hunt->clocks, observation);
            if (observation->time <= hunt->options.until)
                engine_observe(hunt->engine, observation);
            observation = replay_next(hunt->replay);
        }
    }
    struct flow_stats packets = replay_stats(hunt->replay);
    if (packets.first)
        hunt->start = MIN(hunt->start ?: packets.first, packets.first);
    hunt->end = MIN(MAX(clock.latest, packets.last), hunt->options.until);
}

static bool import_redis(struct hunt *hunt) {
    struct store *redis = redis_store_new(hunt->cli->config, &hunt->error);
    if (!redis)
        return false;
    bool done = engine_import(hunt->engine, redis) == STORE_OK;
    if (!done)
        error_set(&hunt->error, "%s", redis->ops->last_error(redis));
    redis->ops->free(redis);
    return done;
}

static bool open_stages(struct hunt *hunt) {
    const struct cli *cli = hunt->cli;
    const struct config *config = cli->config;
    struct sort_options sort = {hunt->options.temp_dir, memory_share(config, MEMORY_FEED_SORT),
                                progress_of_feeds, &hunt->progress, cli->threads};
    hunt->feeds = sorted_feeds_open(&hunt->files, &sort, &hunt->error);
    if (!hunt->feeds)
        return false;
    hunt->has_feeds = sorted_feeds_count(hunt->feeds) || cli->redis_given;
    struct interest interest = engine_interest(config, cli->rules, hunt->has_feeds);
    hunt->replay = replay_open(&hunt->files, &interest, cli->threads,
                               memory_share(config, MEMORY_FLOWS), &hunt->error);
    if (!hunt->replay)
        return false;
    replay_on_progress(hunt->replay, progress_of_captures, &hunt->progress);
    hunt->results = results_new(hunt->options.temp_dir);
    hunt->store = memory_store_new(config->lookback_days * DAY);
    struct engine_setup setup = {.config = config,
                                 .rules = cli->rules,
                                 .store = hunt->store,
                                 .sensor = config->sensor ?: "hunt",
                                 .since = hunt->options.since,
                                 .committed = drain,
                                 .context = hunt};
    hunt->engine = engine_new(&setup, 0);
    return !cli->redis_given || import_redis(hunt);
}

bool hunt_run(struct hunt *hunt) {
    progress_start(&hunt->progress, &hunt->files);
    hunt->failed = !open_stages(hunt);
    if (!hunt->failed)
        merge(hunt);
    if (!hunt->failed)
        check_store(hunt, engine_finish(hunt->engine, hunt->end));
    progress_end(&hunt->progress);
    if (hunt->failed || sorted_feeds_failed(hunt->feeds, &hunt->error))
        return false;
    const struct config *config = hunt->cli->config;
    hunt->horizon = config->lookback_given ? hunt->end - config->lookback_days * DAY : 0;
    nanos from = MAX(hunt->options.since, hunt->horizon), to = hunt->options.until;
    if (hunt->cli->redis_given) { /* Redis holds other days' sessions too */
        from = MAX(from, hunt->start - CLOCK_SLACK);
        to = MIN(to, hunt->end + CLOCK_SLACK);
    }
    results_finish(hunt->results, from, to);
    return true;
}

void hunt_release(struct hunt *hunt) {
    /* The process is about to exit, and freeing a fleet's processes one by one takes a while. */
    static struct engine *volatile left_to_exit;
    left_to_exit = hunt->engine;
    (void)left_to_exit;
    if (hunt->store)
        hunt->store->ops->free(hunt->store);
    results_free(hunt->results);
    replay_close(hunt->replay);
    sorted_feeds_close(hunt->feeds);
    stretches_free(&hunt->feed_times);
    clocks_free(&hunt->clocks);
}
