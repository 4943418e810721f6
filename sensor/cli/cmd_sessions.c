#include <stdio.h>

#include "sensor/cli/triage_command.h"

static int print_records(struct triage *triage, struct session_list sessions) {
    for (size_t i = 0; i < MIN(sessions.count, triage->limit) && !ferror(stdout); i++) {
        json_t *record = casebook_record(&triage->book, sessions.items[i], &triage->error);
        if (triage->book.store_failed)
            return EXIT_FAILED;
        if (record) /* or else it has just expired */
            cli_print_record(triage->cli.format, record);
        json_decref(record);
    }
    return EXIT_DONE;
}

static int list(struct triage *triage) {
    if (!casebook_load(&triage->book, &triage->error))
        return EXIT_FAILED;
    struct session_list sessions =
        query_sessions(&triage->book, &triage->query, NULL, &triage->cli.arena);
    if (triage->cli.format != FORMAT_TEXT)
        return print_records(triage, sessions);
    if (sessions.count)
        triage_print_sessions(triage, sessions);
    else
        puts("No sessions found.");
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    triage_parse(&triage, command, TRIAGE_FROM | TRIAGE_FILTERS | TRIAGE_LIMIT, NULL, argc, argv);
    return triage_run(&triage, triage_check_no_arguments, list, NULL);
}

const struct command cmd_sessions = {"sessions", "[OPTION...]",
                                     "List sessions, the most urgent first.", run};
