#include "sensor/cli/live_command.h"

#include "sensor/cli/console_command.h"

bool live_command_load(struct cli *cli, const struct live_options *options, struct error *error) {
    cli_set(cli, "listen.feeds", options->listen);
    cli_set(cli, "listen.metrics", options->metrics);
    cli_set(cli, "capture.user", options->user);
    cli_set(cli, "state_dir", options->state_dir);
    return cli_load(cli, error);
}

struct live *live_command_open(const struct cli *cli, enum live_role role, struct text_list feeds,
                               int *status) {
    struct live_setup setup = {.role = role,
                               .config = cli->config,
                               .rules = cli->rules,
                               .config_path = cli->config_path,
                               .feeds = feeds,
                               .threads = cli->threads,
                               .format = cli->format,
                               .format_given = cli->format_given};
    struct error error;
    bool bad_settings;
    struct live *live = live_open(&setup, &bad_settings, &error);
    if (!live)
        *status = cli_fail(bad_settings ? EXIT_USAGE : EXIT_FAILED, "%s", error.text);
    return live;
}

static void reload(struct cli *cli, struct live *live) {
    struct config *config = NULL;
    struct rules *rules = NULL;
    struct error error;
    if (!cli_read_settings(cli, &config, &rules, &error) ||
        !live_reload(live, config, rules, &error)) {
        live_note_failed_reload(live, &error);
        rules_free(rules);
        config_free(config);
        return;
    }
    rules_free(cli->rules);
    config_free(cli->config);
    cli->config = config;
    cli->rules = rules;
}

int live_command_run(struct cli *cli, enum live_role role, struct text_list feeds,
                     struct console *console) {
    int status = EXIT_DONE;
    struct live *live = live_command_open(cli, role, feeds, &status);
    struct error error;
    if (live && console && !console_start(console, live_state_folder(live), &error))
        status = cli_fail(EXIT_FAILED, "%s", error.text);
    while (!status && live_run(live) == LIVE_RELOAD) {
        console_command_reload(cli, console);
        reload(cli, live);
    }
    console_close(console); /* first, so that the sinks still get the audit records of its hooks */
    return !live || live_close(live, &error) ? status : cli_fail(EXIT_FAILED, "%s", error.text);
}
