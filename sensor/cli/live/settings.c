/* Applies the config to a live process, at the start and at each reload. */
#include <sys/stat.h>

#include "parsers/base/text.h"
#include "sensor/cli/live/parts.h"

static bool has_stdout_sink(const struct config *config) {
    for (size_t i = 0; i < config->sink_count; i++)
        if (text_equal(config->sinks[i].type, "stdout"))
            return true;
    return false;
}

/* An alert goes to one process only, so an `ingest` that printed would keep it from the SIEM. */
static bool prints_unasked(const struct live *live, const struct config *config) {
    return live->setup.role == LIVE_WATCH && !has_stdout_sink(config) &&
           (!config->sink_count || live->setup.format_given);
}

static struct sink_config printing_sink(enum format format) {
    static const char *every_type[] = {"alert",   "correction", "health",  "audit",
                                       "session", "inventory",  "coverage"};
    struct sink_config sink = {
        .type = "stdout", .sessions_at_stop = true, .name = "(stdout)", .spool = 256 << 20};
    if (format != FORMAT_TEXT)
        sink.records = (struct text_list){every_type, COUNT(every_type)};
    return sink;
}

static bool takes_summary(const struct sink_config *sink) {
    return list_has(sink->records, "session") || list_has(sink->records, "inventory");
}

bool live_apply_sinks(struct live *live, const struct config *config, struct error *error) {
    struct arena arena = {0};
    struct sink_config *items = NULL;
    size_t count = 0;
    for (size_t i = 0; i < config->sink_count; i++)
        ARENA_PUSH(&arena, items, count, config->sinks[i]);
    if (prints_unasked(live, config))
        ARENA_PUSH(&arena, items, count, printing_sink(live->setup.format));
    const char *folder = live->state.folder;
    struct sinks_setup setup = {.items = items,
                                .count = count,
                                .stdout_format = live->setup.format,
                                .spool_dir = folder ? arena_printf(&arena, "%s/spool", folder) : 0,
                                .sensor = live->sensor,
                                .redis = &config->redis};
    bool applied = live->sinks ? sinks_reload(live->sinks, &setup, error)
                               : (live->sinks = sinks_open(&setup, error)) != NULL;
    if (applied) {
        live->only_prints = count == 1 && text_equal(items->type, "stdout");
        live->wants_summary = false;
        for (size_t i = 0; i < count; i++)
            live->wants_summary |= takes_summary(&items[i]);
    }
    arena_free(&arena);
    return applied;
}

/* A followed file need not exist yet. One that does wins over the reading as HOST=PATH. */
static struct feed_config feed_of_argument(const char *argument, struct arena *arena) {
    const char *equals = strchr(argument, '=');
    struct stat status;
    if (!equals || equals == argument || equals > strchrnul(argument, '/') ||
        stat(argument, &status) == 0)
        return (struct feed_config){.path = argument};
    return (struct feed_config){.path = equals + 1,
                                .host = arena_text(arena, argument, (size_t)(equals - argument))};
}

void live_apply_feeds(struct live *live) {
    if (live->setup.role == LIVE_ONCE)
        return;
    const struct config *config = live->setup.config;
    struct arena arena = {0};
    struct feed_config *feeds = NULL;
    size_t count = 0;
    for (size_t i = 0; i < config->feed_count; i++)
        ARENA_PUSH(&arena, feeds, count, config->feeds[i]);
    for (size_t i = 0; i < live->setup.feeds.count; i++)
        ARENA_PUSH(&arena, feeds, count, feed_of_argument(live->setup.feeds.items[i], &arena));
    follower_set(live->follower, feeds, count);
    arena_free(&arena);
}

struct interest live_interest(const struct live *live) {
    bool has_feeds = live->shared || live->feed_server || follower_count(live->follower);
    return engine_interest(live->setup.config, live->setup.rules, has_feeds);
}

static void warn_of_fixed_settings(const struct config *old, const struct config *new) {
#define SAME(key) text_equal(old->key, new->key)
    const struct {
        const char *key;
        bool same;
    } fixed[] = {
        {"capture", lists_equal(old->capture.interfaces, new->capture.interfaces) &&
                        SAME(capture.filter) && SAME(capture.user) &&
                        old->capture.buffer == new->capture.buffer &&
                        old->capture.kernel_filter == new->capture.kernel_filter},
        {"redis", SAME(redis.url) && SAME(redis.prefix) && SAME(redis.user) && SAME(redis.master) &&
                      lists_equal(old->redis.sentinels, new->redis.sentinels)},
        {"listen", SAME(listen.feeds) && SAME(listen.metrics) && SAME(listen.cert_file) &&
                       SAME(listen.key_file)},
        {"sensor", SAME(sensor)},
        {"state_dir", SAME(state_dir)},
        {"limits.memory", old->limits.memory == new->limits.memory},
        {"lookback_days", old->lookback_days == new->lookback_days},
    };
#undef SAME
    for (size_t i = 0; i < COUNT(fixed); i++)
        if (!fixed[i].same)
            log_line("the change to \"%s\" takes effect only after a restart", fixed[i].key);
}

bool live_reload(struct live *live, const struct config *config, const struct rules *rules,
                 struct error *error) {
    struct token_set tokens;
    if (!token_set_read(&tokens, config, error))
        return false;
    if (!live_apply_sinks(live, config, error)) {
        arena_free(&tokens.arena);
        return false;
    }
    warn_of_fixed_settings(live->setup.config, config);
    live->setup.config = config;
    live->setup.rules = rules;
    tokens_replace(&live->tokens, tokens);
    engine_reload(live->engine, config, rules);
    feed_formats_use(rules_feed_formats(rules));
    live_apply_feeds(live);
    struct interest interest = live_interest(live);
    if (live->capture)
        capture_set_interest(live->capture, &interest);
    *live->reload_problem.text = '\0';
    log_line("reloaded; rules version %s", rules_version(rules));
    return true;
}

void live_note_failed_reload(struct live *live, const struct error *error) {
    live->reload_problem = *error;
    log_line("not reloaded, so the old config and rules stay: %s", error->text);
}
