/* A process that keeps running, `watch` or `ingest`: capture and feeds in, through the engine and
 * the store, to the sinks. Call these from the main thread, before it has started any other. */
#pragma once
#include "sensor/endpoint/feeds/sorted.h"
#include "sensor/policy/rules/rules.h"

struct live;

enum live_role {
    LIVE_WATCH,  /* captures and follows feeds */
    LIVE_FOLLOW, /* follows feeds */
    LIVE_ONCE,   /* is handed feeds that end */
};

struct live_setup {
    enum live_role role;
    const struct config *config; /* these two must outlive it, or its next reload */
    const struct rules *rules;
    const char *config_path; /* or NULL */
    struct text_list feeds;  /* PATH or HOST=PATH, besides the config's; must outlive it */
    unsigned threads;        /* 0 for the default */
    enum format format;      /* on stdout */
    bool format_given;
};

enum live_request { LIVE_STOP, LIVE_RELOAD };

/* Opens everything, drops privileges and starts the threads. On failure, `bad_settings` says
 * whether the command line or the config is at fault. */
struct live *live_open(const struct live_setup *setup, bool *bad_settings, struct error *error);
const char *live_state_folder(const struct live *live);
/* Runs until a signal comes or nothing more can arrive. */
enum live_request live_run(struct live *live);
/* On failure the old config and rules stay in use. */
MUST_USE bool live_reload(struct live *live, const struct config *config, const struct rules *rules,
                          struct error *error);
/* Raises a health alert that lasts until a reload succeeds. */
void live_note_failed_reload(struct live *live, const struct error *error);
/* For LIVE_ONCE, in place of live_run(). */
void live_take(struct live *live, struct sorted_feeds *feeds);
/* Flushes everything and frees it. False, with the cause, if it failed or lost something. */
MUST_USE bool live_close(struct live *live, struct error *error);
