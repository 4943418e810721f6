#include <signal.h>
#include <stdio.h>

#include "parsers/base/text.h"
#include "sensor/cli/cli.h"

static void print_overview(FILE *out) {
    fputs("agenttap finds AI coding agents in network traffic and endpoint feeds.\n\n"
          "Usage: agenttap COMMAND [OPTION...]\n\nCommands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s %.*s\n", (*command)->name, (int)strcspn((*command)->summary, "\n"),
                (*command)->summary);
    fputs("\nSee 'agenttap COMMAND --help' for a command's options.\n", out);
}

int main(int argc, char **argv) {
    signal(SIGPIPE, SIG_IGN);
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    const char *word = argv[1];
    if (text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help")) {
        print_overview(stdout);
        return cli_finish_output(EXIT_DONE);
    }
    if (text_equal(word, "--version") || text_equal(word, "version")) {
        puts("agenttap " AGENTTAP_VERSION);
        return cli_finish_output(EXIT_DONE);
    }
    for (const struct command *const *command = commands; *command; command++)
        if (text_equal(word, (*command)->name))
            return (*command)->run(*command, argc - 1, argv + 1);
    return cli_fail(EXIT_USAGE, "unknown command \"%s\"; see 'agenttap --help'", word);
}
