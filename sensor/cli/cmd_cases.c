#include "sensor/cases/grid.h"
#include "sensor/cli/triage_command.h"
#include "sensor/output/format/words.h"

static int check(struct triage *triage) {
    return cli_wants_text_or_json(&triage->cli)
               ? triage_check_no_arguments(triage)
               : triage_misuse(triage, "cases prints text or json");
}

static void add_row(struct grid *grid, const struct casebook *book,
                    const struct case_summary *summary) {
    const struct case_session *lead = summary->lead;
    char sessions[WORDS_SIZE], pending[WORDS_SIZE], time[WORDS_SIZE];
    const char *cells[] = {summary->file->id,
                           severity_name(lead->outcome.severity),
                           triage_next_step(lead, summary->status),
                           lead->who->agent,
                           lead->who->host,
                           lead->who->user,
                           words_count((int64_t)summary->sessions, sessions),
                           words_count((int64_t)summary->pending, pending),
                           casebook_assignee(book, summary->file),
                           words_time(summary->last_seen, time)};
    grid_add_row(grid, cells, COUNT(cells));
}

static int list(struct triage *triage) {
    struct casebook *book = &triage->book;
    if (!casebook_load(book, &triage->error))
        return EXIT_FAILED;
    struct case_list cases = query_cases(book, &triage->query, &triage->cli.arena);
    struct grid grid = {.headings = (const char *const[]){"CASE", "SEVERITY", "STATUS", "AGENT",
                                                          "HOST", "USER", "SESSIONS", "PENDING",
                                                          "ASSIGNEE", "LAST SEEN (UTC)", NULL}};
    size_t pending = 0;
    for (size_t i = 0; i < cases.count; i++) {
        pending += cases.items[i].pending > 0;
        if (i < triage->limit && triage->cli.format == FORMAT_TEXT) {
            add_row(&grid, book, &cases.items[i]);
        } else if (i < triage->limit) {
            json_t *record = case_to_json(book, &cases.items[i]);
            cli_print_record(triage->cli.format, record);
            json_decref(record);
        }
    }
    if (grid.count) {
        grid_print(&grid, stdout);
        triage_print_tally(triage, "case", cases.count, pending);
    } else if (triage->cli.format == FORMAT_TEXT) {
        puts("No cases found.");
    }
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    triage_parse(&triage, command, TRIAGE_FROM | TRIAGE_FILTERS | TRIAGE_LIMIT, NULL, argc, argv);
    return triage_run(&triage, check, list, NULL);
}

const struct command cmd_cases = {
    "cases", "[OPTION...]",
    "List cases, the most urgent first.\n"
    "A case holds the sessions of one host, user and agent. It is listed if one of them passes\n"
    "the filters.",
    run};
