#include <inttypes.h>

#include "parsers/base/text.h"
#include "sensor/cli/live_command.h"
#include "sensor/endpoint/feeds/file.h"
#include "sensor/policy/config/budget.h"

struct ingest_options {
    bool follow;
    const char *temp_dir;
    struct live_options live;
};

static bool find_feeds(struct cli *cli, struct input_files *files, struct error *error) {
    const struct config *config = cli->config;
    struct text_list paths = cli->arguments;
    for (size_t i = 0; !cli->arguments.count && i < config->feed_count; i++)
        ARENA_PUSH(&cli->arena, paths.items, paths.count, config->feeds[i].path);
    if (!input_find(paths, &cli->arena, files, error))
        return false;
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].capture && !files->items[i].from_folder)
            return error_set(error, "%s is a capture; use 'agenttap hunt --redis' for it",
                             files->items[i].path);
    feed_files_configure(files, config);
    return true;
}

static int ingest_once(struct cli *cli, const char *temp_dir) {
    struct error error, closing;
    struct input_files files;
    if (!find_feeds(cli, &files, &error))
        return cli_fail(EXIT_USAGE, "%s", error.text);
    int status = EXIT_DONE;
    struct live *live = live_command_open(cli, LIVE_ONCE, cli->arguments, &status);
    if (!live)
        return status;
    struct sort_options sorting = {.temp_dir = temp_dir,
                                   .memory = memory_share(cli->config, MEMORY_FEED_SORT)};
    struct sorted_feeds *feeds = sorted_feeds_open(&files, &sorting, &error);
    if (feeds)
        live_take(live, feeds);
    if (!live_close(live, &closing) || !feeds) {
        status = cli_fail(EXIT_FAILED, "%s", feeds ? closing.text : error.text);
    } else {
        log_line("events ingested: %" PRIu64, sorted_feeds_count(feeds));
        status = sorted_feeds_incomplete(feeds) ? EXIT_INCOMPLETE : EXIT_DONE;
    }
    sorted_feeds_close(feeds);
    return status;
}

/* Stdin may never end, so it is followed without being asked to. */
static bool is_only_stdin(struct text_list paths) {
    return paths.count == 1 && (text_equal(paths.items[0], "-") || text_ends(paths.items[0], "=-"));
}

static int ingest(struct cli *cli, const struct ingest_options *options) {
    struct error error;
    if (!live_command_load(cli, &options->live, &error))
        return cli_fail(EXIT_USAGE, "%s", error.text);
    const struct config *config = cli->config;
    bool has_paths = cli->arguments.count || config->feed_count;
    if (!has_paths && !config->listen.feeds)
        return cli_fail(EXIT_USAGE, "there is nothing to ingest; give a PATH, - or --listen PORT");
    if (options->follow || options->live.listen || !has_paths || is_only_stdin(cli->arguments))
        return live_command_run(cli, LIVE_FOLLOW, cli->arguments, NULL);
    return ingest_once(cli, options->temp_dir);
}

static int run(const struct command *command, int argc, char **argv) {
    struct ingest_options given = {0};
    const struct cli_option options[] = {
        {"follow", 'f', NULL, "keep reading, through rotation", .flag = &given.follow},
        {"temp-dir", 0, "DIR", "for sorting feeds that outgrow memory", .text = &given.temp_dir},
        LIVE_OPTIONS(given.live),
        {0}};
    struct cli cli;
    cli_parse(&cli, command, options, argc, argv);
    int status = ingest(&cli, &given);
    cli_free(&cli);
    return status;
}

const struct command cmd_ingest = {
    "ingest", "--redis URL [--follow] [HOST=]PATH... [OPTION...]",
    "Read endpoint feeds into Redis, for any number of sensors.\n"
    "Without sinks in the config, its alerts wait in Redis for a process that has some.",
    run};
