/* Plays captures and feeds to two live engines that share a store, on a simulated clock. One gets
 * the packets on time. The other gets each feed record late, and some twice. Prints what they sent,
 * then the sessions. On stderr it prints the work of each hour: the bytes loaded from the store,
 * the documents written, and the most of them in any 20 seconds.
 *   simulate_watch CONFIG SEED MAX-DELAY-SECONDS PATH... */
#include <stdio.h>
#include <stdlib.h>

#include "sensor/endpoint/feeds/packed.h"
#include "sensor/endpoint/feeds/sorted.h"
#include "sensor/engine/engine.h"
#include "sensor/network/capture/replay.h"
#include "sensor/policy/formats/formats.h"
#include "sensor/store/memory.h"
#include "tests/unit/unit.h"

enum { WIRE, FEEDS, ENGINES, REPEAT_ONE_IN = 4 };
#define TICK (200 * MILLISECOND)
#define BURST (20 * SECOND)
#define IDLE_TICK (20 * MINUTE)

struct delivery {
    nanos time;
    uint64_t order;
    struct observation *observation; /* or else a packed event */
    struct cursor event;
};

static struct {
    struct arena arena;
    struct delivery *deliveries;
    size_t count;
    nanos end;
    struct store *store;
    const struct store_ops *plain_ops;
    struct engine *engines[ENGINES];
    struct store_entries unheard[ENGINES];
    size_t turn;
    nanos hour_ends, burst_ends;
    size_t bytes_loaded, documents_written, burst, largest_burst;
} world;

/* The in-memory store has one listener, where Redis has many. */
static enum store_status news_for_each(struct store *store, struct arena *arena,
                                       struct store_entries *out) {
    (void)arena;
    struct store_entries fresh;
    enum store_status status = world.plain_ops->news(store, &world.arena, &fresh);
    for (size_t i = 0; i < fresh.count; i++)
        for (size_t j = 0; j < ENGINES; j++)
            ARENA_PUSH(&world.arena, world.unheard[j].items, world.unheard[j].count,
                       fresh.items[i]);
    *out = world.unheard[world.turn];
    world.unheard[world.turn] = (struct store_entries){0};
    return status;
}

static enum store_status counting_load(struct store *store, const char *partition,
                                       struct arena *arena, struct store_partition *out) {
    enum store_status status = world.plain_ops->load(store, partition, arena, out);
    for (size_t i = 0; i < out->entries.count; i++)
        world.bytes_loaded += out->entries.items[i].bytes.left;
    return status;
}

static enum store_status counting_load_block(struct store *store, const char *partition,
                                             uint64_t id, struct arena *arena, struct cursor *out) {
    enum store_status status = world.plain_ops->load_block(store, partition, id, arena, out);
    world.bytes_loaded += out->left;
    return status;
}

static enum store_status counting_commit(struct store *store, const struct store_commit *commit) {
    world.documents_written += commit->document_count;
    world.burst += commit->document_count;
    return world.plain_ops->commit(store, commit);
}

static void print_work(nanos now) {
    world.largest_burst = MAX(world.largest_burst, world.burst);
    if (now >= world.burst_ends) {
        world.burst_ends = now + BURST;
        world.burst = 0;
    }
    world.hour_ends = world.hour_ends ?: now + HOUR;
    for (; now >= world.hour_ends; world.hour_ends += HOUR) {
        if (world.bytes_loaded)
            fprintf(stderr, "%zu %zu %zu\n", world.bytes_loaded, world.documents_written,
                    world.largest_burst);
        world.bytes_loaded = world.documents_written = world.largest_burst = 0;
    }
}

static bool print_record(void *context, json_t *record) {
    (void)context;
    return json_dumpf(record, stdout, JSON_COMPACT) == 0 && puts("") >= 0;
}

/* Each session is printed once, at the end. */
static bool print_unless_session(void *context, json_t *record) {
    return text_equal(record_text(record, "type"), "session") || print_record(context, record);
}

static void advance_all(nanos now, enum store_status (*step)(struct engine *, nanos)) {
    print_work(now);
    for (world.turn = 0; world.turn < ENGINES; world.turn++)
        if (step(world.engines[world.turn], now) != STORE_OK)
            abort();
    world.store->ops->drain(world.store, print_unless_session, NULL, NULL);
}

static void schedule_packets(struct replay *replay) {
    for (const struct observation *seen; (seen = replay_next(replay));) {
        struct delivery delivery = {seen->seen_at, world.count, observation_copy(seen), {0}};
        ARENA_PUSH(&world.arena, world.deliveries, world.count, delivery);
        world.end = MAX(world.end, seen->seen_at);
    }
    world.end = MAX(world.end, replay_stats(replay).last);
}

static void schedule_events(struct sorted_feeds *feeds, uint64_t seed, nanos max_delay) {
    struct buffer bytes = {0};
    for (const struct event *event; (event = sorted_feeds_next(feeds));) {
        buffer_truncate(&bytes, 0);
        event_pack(event, &bytes);
        struct cursor packed =
            cursor_of(arena_copy(&world.arena, bytes.data, bytes.size), bytes.size);
        do {
            nanos delay = (nanos)random_below(&seed, (size_t)max_delay + 1);
            struct delivery delivery = {event->time + delay, random_next(&seed), NULL, packed};
            ARENA_PUSH(&world.arena, world.deliveries, world.count, delivery);
        } while (random_below(&seed, REPEAT_ONE_IN) == 0);
        world.end = MAX(world.end, event->time);
    }
    buffer_free(&bytes);
}

static int by_arrival(const void *left, const void *right) {
    const struct delivery *a = left, *b = right;
    return ORDER(a->time, b->time) ?: ORDER(a->order, b->order);
}

static void deliver(const struct delivery *delivery) {
    struct event event;
    if (delivery->observation)
        engine_observe(world.engines[WIRE], delivery->observation);
    else if (event_unpack(delivery->event, &world.arena, &event))
        engine_event(world.engines[FEEDS], &event);
    free(delivery->observation);
}

/* The clock stops at the end of the input, as a hunt's does. */
static void play(void) {
    qsort(world.deliveries, world.count, sizeof *world.deliveries, by_arrival);
    nanos now = 0, arrival = 0;
    for (size_t i = 0; i < world.count; i++) {
        nanos time = world.deliveries[i].time;
        if (time >= arrival + TICK) {
            for (nanos step = TICK; now && now + step < MIN(time, world.end);
                 step = MIN(4 * step, IDLE_TICK))
                advance_all(now += step, engine_advance);
            advance_all(now = MIN(time, world.end), engine_advance);
            arrival = time;
        }
        deliver(&world.deliveries[i]);
    }
    for (size_t round = 0; round < ENGINES + 1; round++)
        advance_all(world.end, engine_finish);
    world.store->ops->documents(world.store, "session", "", print_record, NULL);
}

static void simulate(const struct config *config, const struct rules *rules) {
    world.store = memory_store_new(TIME_MAX);
    world.plain_ops = world.store->ops;
    static struct store_ops ops;
    ops = *world.plain_ops;
    ops.news = news_for_each;
    ops.load = counting_load;
    ops.load_block = counting_load_block;
    ops.commit = counting_commit;
    world.store->ops = &ops;
    struct engine_setup setup = {config, rules, world.store, "simulated", .live = true};
    for (size_t i = 0; i < ENGINES; i++)
        world.engines[i] = engine_new(&setup, 0);
    play();
    for (size_t i = 0; i < ENGINES; i++)
        engine_free(world.engines[i]);
    ops.free(world.store);
}

int main(int argc, char **argv) {
    struct error error = {"usage: simulate_watch CONFIG SEED MAX-DELAY-SECONDS PATH..."};
    struct input_files files;
    struct config *config = argc > 4 ? config_load(argv[1], (struct text_list){0}, &error) : NULL;
    struct rules *rules = config ? rules_load(config, (struct text_list){0}, &error) : NULL;
    if (rules)
        feed_formats_use(rules_feed_formats(rules));
    struct text_list paths = {(const char **)argv + 4, (size_t)argc - 4};
    struct sorted_feeds *feeds = rules && input_find(paths, &world.arena, &files, &error)
                                     ? sorted_feeds_open(&files, &(struct sort_options){0}, &error)
                                     : NULL;
    struct replay *replay = NULL;
    if (feeds) {
        struct interest interest = engine_interest(config, rules, true);
        replay = replay_open(&files, &interest, 1, config->limits.memory, &error);
    }
    if (replay) {
        schedule_packets(replay);
        schedule_events(feeds, strtoull(argv[2], NULL, 10), strtoll(argv[3], NULL, 10) * SECOND);
        simulate(config, rules);
    } else {
        log_line("%s", error.text);
    }
    replay_close(replay);
    sorted_feeds_close(feeds);
    rules_free(rules);
    config_free(config);
    arena_free(&world.arena);
    return replay ? EXIT_SUCCESS : EXIT_FAILURE;
}
