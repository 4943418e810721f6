#include "sensor/network/loop/loops.h"

#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/hash.h"
#include "sensor/base/table.h"
#include "sensor/network/loop/side_hosts.h"
#include "sensor/network/loop/window.h"

/* TLS takes one exchange, and the upgrade another. */
enum { WEBSOCKET_HANDSHAKES = 2 };

struct conversation_key {
    struct ip client;
    uint64_t provider, library;
    uint64_t websocket; /* its connection's id; 0 for requests that any connection may carry */
};

struct conversation {
    struct window window;
    struct loop loop;      /* open while it has turns */
    uint64_t full_request; /* on a WebSocket: the first, which held the whole context */
};

struct loops {
    const struct rules *rules;
    struct loop_thresholds thresholds;
    nanos side_host_life;
    struct table conversations;
    struct side_hosts side_hosts;
    size_t max_clients;
    uint64_t evicted;
};

struct loops *loops_new(const struct rules *rules, size_t max_clients) {
    struct loops *loops = must_alloc(sizeof *loops);
    loops->max_clients = loops->side_hosts.cap = MAX(max_clients, 1);
    loops_set_rules(loops, rules);
    return loops;
}

void loops_free(struct loops *loops) {
    if (!loops)
        return;
    table_free(&loops->conversations);
    side_hosts_free(&loops->side_hosts);
    free(loops);
}

static nanos duration_of(const struct rules *rules, const char *key) {
    return (nanos)(rules_threshold(rules, key) * SECOND);
}

void loops_set_rules(struct loops *loops, const struct rules *rules) {
    loops->rules = rules;
    loops->side_host_life = duration_of(rules, "side_host_life");
    loops->thresholds = (struct loop_thresholds){
        .min_request = (uint64_t)rules_threshold(rules, "min_request"),
        .min_reply = (uint64_t)rules_threshold(rules, "min_reply"),
        .min_growth = (uint64_t)rules_threshold(rules, "min_growth"),
        .max_growth = (uint64_t)rules_threshold(rules, "max_growth"),
        .min_total_growth = (uint64_t)rules_threshold(rules, "min_total_growth"),
        .min_turns = rules_threshold(rules, "min_turns"),
        .fingerprint_credit = rules_threshold(rules, "fingerprint_credit"),
        .turns_per_rival = rules_threshold(rules, "turns_per_rival"),
        .long_pause_credit = rules_threshold(rules, "long_pause_credit"),
        .max_level_share = rules_threshold(rules, "max_level_share"),
        .turns_for_compaction = rules_threshold(rules, "turns_for_compaction"),
        .turns_to_resume = rules_threshold(rules, "turns_to_resume"),
        .max_increment_share = rules_threshold(rules, "max_increment_share"),
        .min_instant_pauses = rules_threshold(rules, "min_instant_pauses"),
        .min_pause_points = rules_threshold(rules, "min_pause_points"),
        .points_per_pause = rules_threshold(rules, "points_per_pause"),
        .instant_pause = duration_of(rules, "instant_pause"),
        .quick_pause = duration_of(rules, "quick_pause"),
        .tool_pause = duration_of(rules, "tool_pause"),
        .min_turn_time = duration_of(rules, "min_turn_time"),
        .max_pause = duration_of(rules, "max_pause"),
    };
}

void loops_note_hello(struct loops *loops, struct ip client, struct hello hello, nanos time) {
    if (hello.name && hello.ja4 && rules_is_side_host(loops->rules, hello.name, strlen(hello.name)))
        side_hosts_add(&loops->side_hosts, client, hello, time);
}

/* Forgetting one that has been silent for longer than any loop pauses loses nothing. */
static struct conversation *get_conversation(struct loops *loops,
                                             const struct conversation_key *key, nanos now) {
    struct table *table = &loops->conversations;
    if (table->count == loops->max_clients && !table_find(table, key, sizeof *key)) {
        struct conversation *oldest = table_oldest(table);
        nanos heard = oldest->window.turns[oldest->window.count - 1].busy_until;
        loops->evicted += now - heard <= loops->thresholds.max_pause;
        table_remove(table, oldest);
    }
    return table_get(table, key, sizeof *key, sizeof(struct conversation), NULL);
}

/* Turns between those of the run count too: they are sub-agents, or came just after compaction. */
static bool count_turns(struct conversation *conversation, struct run run) {
    struct loop *loop = &conversation->loop;
    uint32_t turns_before = loop->turns;
    for (size_t i = loop->turns ? 0 : run.first; i <= run.last; i++) {
        struct window_turn *turn = &conversation->window.turns[i];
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

static const char *likely_agent(const struct loops *loops, const struct loop_connection *connection,
                                uint64_t request, nanos now) {
    struct hello sides[SIDE_HOSTS_KEPT];
    size_t count = side_hosts_since(&loops->side_hosts, connection->client,
                                    now - loops->side_host_life, sides);
    struct wire_client client = {connection->hello, request, sides, count};
    return count ? rules_likely_agent(loops->rules, &client) : NULL;
}

static const struct loop *add_prompt(struct loops *loops, struct conversation *conversation,
                                     const struct loop_connection *connection,
                                     const struct turn *turn) {
    struct loop *loop = &conversation->loop;
    table_touch(&loops->conversations, conversation);
    if (turn->request_start - loop->last > loops->thresholds.max_pause)
        *loop = (struct loop){0};
    const char *agent = likely_agent(
        loops, connection, conversation->full_request ?: turn->request_bytes, turn->request_start);
    size_t place = window_add(&conversation->window, turn, &loops->thresholds);
    struct run_search search = {.thresholds = &loops->thresholds,
                                .from = place,
                                .resuming = loop->turns > 0,
                                .named = agent || *loop->likely_agent,
                                .incremental = conversation->full_request > 0};
    struct run run;
    if (!window_find_run(&conversation->window, &search, &run) || !count_turns(conversation, run))
        return NULL;
    if (agent && !*loop->likely_agent)
        snprintf(loop->likely_agent, sizeof loop->likely_agent, "%s", agent);
    return loop;
}

/* Telemetry goes to the same host as prompts and is as large, but its reply is quick or short. */
static bool took_a_model(const struct turn *turn, const struct loop_thresholds *thresholds) {
    return turn->reply_end - turn->request_end >= thresholds->min_turn_time;
}

static bool is_full_prompt(const struct turn *turn, const struct loop_thresholds *thresholds) {
    bool still_awaited = turn->overlapped_at && !turn->reply_bytes;
    return turn->request_bytes >= thresholds->min_request && took_a_model(turn, thresholds) &&
           (turn->reply_bytes >= thresholds->min_reply || still_awaited);
}

/* TLS hides the upgrade, so this is a guess, which only small prompts after it bear out. */
static bool may_open_websocket(const struct loop_connection *connection, const struct turn *turn,
                               const struct loop_thresholds *thresholds) {
    return turn->handshakes >= WEBSOCKET_HANDSHAKES &&
           turn->request_bytes >= thresholds->min_request && connection->hello.ja4 &&
           !ja4_multiplexes(connection->hello.ja4);
}

/* What is new may be large now and then. Twice in a row, the context is being sent again. */
static bool is_increment(const struct conversation *websocket, const struct turn *turn,
                         const struct loop_thresholds *thresholds) {
    const struct window *window = &websocket->window;
    uint64_t smaller = MIN(turn->request_bytes, window->turns[window->count - 1].size);
    return took_a_model(turn, thresholds) && smaller < thresholds->min_request &&
           (double)smaller <= thresholds->max_increment_share * (double)websocket->full_request;
}

const struct loop *loops_add(struct loops *loops, const struct loop_connection *connection,
                             const struct turn *turn) {
    const struct loop_thresholds *thresholds = &loops->thresholds;
    struct conversation_key key = {connection->client, hash_text(0, connection->provider),
                                   ja4_library(connection->hello.ja4), connection->id};
    struct conversation *known = table_find(&loops->conversations, &key, sizeof key);
    if (known && is_increment(known, turn, thresholds))
        return add_prompt(loops, known, connection, turn);
    if (!known && may_open_websocket(connection, turn, thresholds)) {
        known = get_conversation(loops, &key, turn->request_start);
        known->full_request = turn->request_bytes;
        window_add(&known->window, turn, thresholds);
    }

    key.websocket = 0;
    known = table_find(&loops->conversations, &key, sizeof key);
    if (known)
        window_note_overlap(&known->window, turn);
    if (!is_full_prompt(turn, thresholds))
        return NULL;
    return add_prompt(loops, get_conversation(loops, &key, turn->request_start), connection, turn);
}

uint64_t loops_evicted(const struct loops *loops) {
    return loops->evicted;
}
