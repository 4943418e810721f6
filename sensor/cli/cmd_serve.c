#include <poll.h>
#include <unistd.h>

#include "sensor/cli/console_command.h"
#include "sensor/cli/triage_command.h"
#include "sensor/service/supervisor.h"

static int serve(const struct cli *cli, struct console *console) {
    struct error error;
    bool bad_settings;
    if (!console_load(console, &bad_settings, &error))
        return cli_fail(bad_settings ? EXIT_USAGE : EXIT_FAILED, "%s", error.text);
    int signals = supervisor_listen();
    if (signals < 0)
        return cli_fail(EXIT_FAILED, "cannot wait for signals");
    bool started = console_start(console, NULL, &error);
    if (started) {
        log_line("ready; Ctrl-C stops it");
        supervisor_notify("READY=1");
    }
    for (struct requests requests = {0}; started && !requests.stop;) {
        poll(&(struct pollfd){.fd = signals, .events = POLLIN}, 1, -1);
        requests = supervisor_requests(signals);
        if (requests.reload)
            log_line("%s", console_command_reload(cli, console) ? "reloaded" : "not reloaded");
    }
    close(signals);
    return started ? EXIT_DONE : cli_fail(EXIT_FAILED, "%s", error.text);
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    const char *listen = NULL;
    const struct cli_option options[] = {{"listen", 0, "[ADDRESS:]PORT",
                                          "where to serve; 8470 on loopback by default",
                                          .text = &listen},
                                         {0}};
    triage_parse(&triage, command, TRIAGE_FROM, options, argc, argv);
    cli_set(&triage.cli, "console.listen", listen);
    struct console *console = NULL;
    if (triage_check_options(&triage) || triage_check_no_arguments(&triage))
        log_line("%s", triage.error.text);
    else
        console = console_command_open(&triage.cli, triage.from);
    int status = console ? serve(&triage.cli, console) : EXIT_USAGE;
    console_close(console);
    cli_free(&triage.cli);
    return status;
}

const struct command cmd_serve = {
    "serve", "[OPTION...]",
    "Serve the console to a browser, on Redis, a state folder or saved output.\n"
    "Without console.accounts in the config, it prints a link that signs you in. SIGHUP reloads\n"
    "the config.",
    run};
