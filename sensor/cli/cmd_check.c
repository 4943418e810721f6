#include <stdio.h>

#include "sensor/cli/cli.h"

static int run(const struct command *command, int argc, char **argv) {
    struct cli cli;
    struct error error;
    cli_parse(&cli, command, NULL, argc, argv);
    int status = EXIT_DONE;
    if (cli_load(&cli, &error))
        printf("The configuration and the rules (version %s) load.\n", rules_version(cli.rules));
    else
        status = cli_fail(EXIT_USAGE, "%s", error.text);
    cli_free(&cli);
    return cli_finish_output(status);
}

const struct command cmd_check = {"check", "[OPTIONS]", "Validate the configuration and the rules",
                                  run};
