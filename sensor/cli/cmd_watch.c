#include "sensor/cli/console_command.h"
#include "sensor/cli/live_command.h"

struct watch_options {
    struct text_list interfaces, feeds;
    const char *filter;
    bool console;
    struct live_options live;
};

static const char *comma_separated(struct text_list list, struct arena *arena) {
    const char *all = NULL;
    for (size_t i = 0; i < list.count; i++)
        all = all ? arena_printf(arena, "%s,%s", all, list.items[i]) : list.items[i];
    return all;
}

static int watch(struct cli *cli, const struct watch_options *options) {
    if (cli->arguments.count)
        return cli_fail(EXIT_USAGE, "\"%s\" is no option; write -i INTERFACE or --feed PATH",
                        cli->arguments.items[0]);
    cli_set(cli, "capture.interfaces", comma_separated(options->interfaces, &cli->arena));
    cli_set(cli, "capture.filter", options->filter);
    struct error error;
    if (!live_command_load(cli, &options->live, &error))
        return cli_fail(EXIT_USAGE, "%s", error.text);
    const struct config *config = cli->config;
    if (!config->capture.interfaces.count && !options->feeds.count && !config->feed_count &&
        !config->listen.feeds)
        return cli_fail(EXIT_USAGE, "there is nothing to watch; give -i INTERFACE, --feed PATH or "
                                    "--listen PORT, or set capture.interfaces");
    struct console *console = NULL;
    if (options->console && !(console = console_command_open(cli, (struct text_list){0})))
        return EXIT_USAGE;
    return live_command_run(cli, LIVE_WATCH, options->feeds, console);
}

static int run(const struct command *command, int argc, char **argv) {
    struct watch_options given = {0};
    const struct cli_option options[] = {
        {"interface", 'i', "NAME", "capture here; may be repeated", .list = &given.interfaces},
        {"filter", 0, "EXPRESSION", "a BPF filter; none by default", .text = &given.filter},
        {"feed", 0, "[HOST=]PATH", "follow a file, a folder or - for stdin; may be repeated",
         .list = &given.feeds},
        {"console", 0, NULL, "serve the console too, at console.listen or on port 8470",
         .flag = &given.console},
        LIVE_OPTIONS(given.live),
        {0}};
    struct cli cli;
    cli_parse(&cli, command, options, argc, argv);
    int status = watch(&cli, &given);
    cli_free(&cli);
    return status;
}

const struct command cmd_watch = {
    "watch", "-i INTERFACE [--feed PATH]... [OPTION...]",
    "Watch a span port and endpoint feeds, and send alerts as they arise.\n"
    "Without sinks in the config, or with --format, it prints them. SIGHUP reloads the config\n"
    "and rules; SIGTERM flushes everything and stops.",
    run};
