#include "sensor/cases/grid.h"
#include "sensor/cli/triage_command.h"
#include "sensor/output/format/words.h"

void triage_print_sessions(const struct triage *triage, struct session_list sessions) {
    struct grid grid = {.headings = (const char *const[]){"SESSION", "SEVERITY", "STAGE", "VERDICT",
                                                          "CASE", "AGENT", "HOST", "USER",
                                                          "LAST SEEN (UTC)", NULL}};
    size_t pending = 0;
    for (size_t i = 0; i < sessions.count; i++) {
        const struct case_session *session = sessions.items[i];
        pending += session->outcome.pending;
        if (i >= triage->limit)
            continue;
        char time[WORDS_SIZE];
        const char *cells[] = {session->id,
                               severity_name(session->outcome.severity),
                               session->stage,
                               session->outcome.verdict,
                               triage_next_step(session, session->outcome.status),
                               session->who->agent,
                               session->who->host,
                               session->who->user,
                               words_time(session->last_seen, time)};
        grid_add_row(&grid, cells, COUNT(cells));
    }
    grid_print(&grid, stdout);
    triage_print_tally(triage, "session", sessions.count, pending);
}

static int print_records(struct triage *triage, struct session_list sessions) {
    for (size_t i = 0; i < MIN(sessions.count, triage->limit) && !ferror(stdout); i++) {
        json_t *record = casebook_record(&triage->book, sessions.items[i], &triage->error);
        if (triage->book.store_failed)
            return EXIT_FAILED;
        if (record) /* or else it has just expired */
            triage_print(triage, record);
        json_decref(record);
    }
    return EXIT_DONE;
}

static int list(struct triage *triage, void *options) {
    (void)options;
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
