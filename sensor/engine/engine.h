/* Observations and events in; alerts, corrections and sessions out, through the store. They may
 * come late, twice and in any order. One thread. It reads no clock. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/network/flows/flows.h"
#include "sensor/store/store.h"

struct engine;

struct engine_setup {
    const struct config *config; /* these three must outlive the engine, or its next reload */
    const struct rules *rules;
    struct store *store;
    const char *sensor; /* for evidence; may be NULL */
    /* Live, an alert goes to the outbox at once and is corrected if need be, and sessions are
     * documents. Otherwise a session and its alerts go to the outbox when nothing can change them.
     */
    bool live;
    nanos since; /* actions and traffic before this are left out; 0 for no bound */
    /* Where the engine's time follows an old feed whose next part may still come: the wall clock.
     * Facts count as received no earlier, so that their sessions stay open to that part. */
    nanos received_from;
    /* Runs after each commit with messages, so that a hunt can empty the outbox. May be NULL. */
    void (*committed)(void *context);
    void *context;
};

struct engine_stats {
    uint64_t observations, events, facts;
    uint64_t late_events, future_events;   /* past max_lateness or max_skew; used all the same */
    uint64_t facts_waiting, facts_dropped; /* while the store is unavailable */
    uint64_t evictions;
    uint64_t middleman_traffic; /* of declared resolvers and proxies, which is not blamed */
    uint64_t feed_hosts, hosts_out_of_scope;
    /* Only with `presence` in the interest: */
    uint64_t wire_addresses, feed_hosts_on_wire, wire_addresses_without_feed;
};

struct engine *engine_new(const struct engine_setup *setup, nanos now);
void engine_free(struct engine *engine); /* accepts NULL */
void engine_reload(struct engine *engine, const struct config *config, const struct rules *rules);
/* What the packet threads must report. `has_feeds` includes feeds read by other processes. */
struct interest engine_interest(const struct config *config, const struct rules *rules,
                                bool has_feeds);

/* These three copy what they keep, and never touch the store. */
void engine_observe(struct engine *engine, const struct observation *observation);
void engine_event(struct engine *engine, const struct event *event);
void engine_note_loss(struct engine *engine, nanos time); /* packets were dropped about then */
/* Takes in the facts and approvals of another store, and writes nothing there. */
enum store_status engine_import(struct engine *engine, struct store *from);

/* Moves the engine's time, writes waiting facts and evaluates what is due. STORE_OK means that
 * everything given so far is in the store; otherwise facts wait in a bounded buffer. Live, call it
 * about five times a second. */
enum store_status engine_advance(struct engine *engine, nanos now);
/* The same at the end of the input: it waits for nothing, such as a lookup's connection. */
enum store_status engine_finish(struct engine *engine, nanos now);
/* Writes waiting facts and finds their hosts, but leaves those for the next advance. */
enum store_status engine_unload(struct engine *engine, nanos now);
/* Moves a hunt's facts to an empty store, and goes on with that one. */
enum store_status engine_change_store(struct engine *engine, struct store *store);
/* Whether the buffer of waiting facts is half full, so that readers of files should pause. */
bool engine_backlogged(const struct engine *engine);
/* Counting visits every address, so the figures of the wire's hosts are those of the last count. */
void engine_count_hosts(struct engine *engine);
struct engine_stats engine_stats(const struct engine *engine);
/* Each has `address`, `site`, `last_seen`, and a `name` where a lease or the config gives one. */
json_t *engine_addresses_without_feed(const struct engine *engine, size_t limit);
/* `hosts` and `engine` of `coverage`. */
json_t *engine_stats_json(const struct engine_stats *stats);

/* The running agents' process trees, redacted and versioned. Save them with the feed positions,
 * and restore them before reading on from there. */
void engine_save(const struct engine *engine, struct buffer *out);
MUST_USE bool engine_restore(struct engine *engine, struct cursor saved, struct error *error);
