#include "sensor/loop/loops.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/hash.h"
#include "sensor/base/table.h"
#include "sensor/loop/window.h"

struct client_key {
    struct ip ip;
    uint64_t provider;
};

struct client {
    struct window window;
    struct loop loop; /* open while it has turns */
};

struct loops {
    struct loop_thresholds thresholds;
    struct table clients;
    size_t max_clients;
    uint64_t evicted;
};

struct loops *loops_new(const struct rules *rules, size_t max_clients) {
    struct loops *loops = must_alloc(sizeof *loops);
    loops->max_clients = MAX(max_clients, 1);
    loops_set_rules(loops, rules);
    return loops;
}

void loops_free(struct loops *loops) {
    if (!loops)
        return;
    table_free(&loops->clients);
    free(loops);
}

static nanos duration_of(const struct rules *rules, const char *key) {
    return (nanos)(rules_threshold(rules, key) * SECOND);
}

void loops_set_rules(struct loops *loops, const struct rules *rules) {
    loops->thresholds = (struct loop_thresholds){
        .min_request = (uint64_t)rules_threshold(rules, "min_request"),
        .min_growth = (uint64_t)rules_threshold(rules, "min_growth"),
        .max_growth = (uint64_t)rules_threshold(rules, "max_growth"),
        .min_total_growth = (uint64_t)rules_threshold(rules, "min_total_growth"),
        .min_turns = rules_threshold(rules, "min_turns"),
        .turns_per_rival = rules_threshold(rules, "turns_per_rival"),
        .long_pause_credit = rules_threshold(rules, "long_pause_credit"),
        .max_level_share = rules_threshold(rules, "max_level_share"),
        .turns_for_compaction = rules_threshold(rules, "turns_for_compaction"),
        .turns_to_resume = rules_threshold(rules, "turns_to_resume"),
        .min_pause_points = rules_threshold(rules, "min_pause_points"),
        .points_per_pause = rules_threshold(rules, "points_per_pause"),
        .instant_pause = duration_of(rules, "instant_pause"),
        .quick_pause = duration_of(rules, "quick_pause"),
        .tool_pause = duration_of(rules, "tool_pause"),
        .min_turn_time = duration_of(rules, "min_turn_time"),
        .max_pause = duration_of(rules, "max_pause"),
    };
}

/* Forgetting a client that has been silent for longer than any loop pauses loses nothing. */
static struct client *add_client(struct loops *loops, const struct client_key *key, nanos now) {
    if (loops->clients.count == loops->max_clients) {
        struct client *oldest = table_oldest(&loops->clients);
        nanos heard = oldest->window.turns[oldest->window.count - 1].busy_until;
        loops->evicted += now - heard <= loops->thresholds.max_pause;
        table_remove(&loops->clients, oldest);
    }
    return table_get(&loops->clients, key, sizeof *key, sizeof(struct client), NULL);
}

/* Turns between those of the run count too: they are sub-agents, or came just after compaction. */
static bool count_turns(struct client *client, struct run run) {
    struct loop *loop = &client->loop;
    uint32_t turns_before = loop->turns;
    for (size_t i = loop->turns ? 0 : run.first; i <= run.last; i++) {
        struct window_turn *turn = &client->window.turns[i];
        if (turn->counted || turn->start < loop->start)
            continue;
        turn->counted = true;
        if (!loop->turns)
            *loop = (struct loop){.start = turn->start, .first_request = turn->size};
        if (loop->turns < LOOP_UPLOADS_KEPT)
            loop->uploads[loop->turns] = turn->size;
        loop->turns++;
        loop->last = MAX(loop->last, turn->end);
        loop->largest_request = MAX(loop->largest_request, turn->size);
        loop->bytes_uploaded += turn->size;
    }
    return loop->turns != turns_before;
}

const struct loop *loops_add(struct loops *loops, struct ip client, const char *provider,
                             const struct turn *turn) {
    const struct loop_thresholds *thresholds = &loops->thresholds;
    struct client_key key = {client, hash_text(0, provider)};
    struct client *known = table_find(&loops->clients, &key, sizeof key);
    if (known)
        window_note_overlap(&known->window, turn);
    if (turn->request_bytes < thresholds->min_request)
        return NULL;
    if (!known)
        known = add_client(loops, &key, turn->request_start);
    table_touch(&loops->clients, known);
    if (turn->request_start - known->loop.last > thresholds->max_pause)
        known->loop = (struct loop){0};
    size_t place = window_add(&known->window, turn, thresholds);
    struct run run;
    bool found = window_find_run(&known->window, place, known->loop.turns > 0, thresholds, &run);
    return found && count_turns(known, run) ? &known->loop : NULL;
}

uint64_t loops_evicted(const struct loops *loops) {
    return loops->evicted;
}
