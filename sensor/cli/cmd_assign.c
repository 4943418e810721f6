#include "sensor/cases/actions.h"
#include "sensor/cli/triage_command.h"

static int check(struct triage *triage) {
    const char *const *assignee = triage->options;
    return is_blank(*assignee) ? triage_misuse(triage, "give --to NAME, or --to none")
                               : triage_check_id(triage);
}

static int assign(struct triage *triage) {
    const char *assignee = *(const char **)triage->options;
    struct case_target target;
    if (!triage_target(triage, &target) ||
        !action_assign(&triage->book, target.file, assignee, triage->actor, &triage->receipt,
                       &triage->error))
        return EXIT_FAILED;
    triage_print_audits(triage, triage->receipt.audits, 0, 1);
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    const char *assignee = NULL;
    const struct cli_option options[] = {
        {"to", 0, "NAME", "who takes the case, or none", .text = &assignee}, {0}};
    triage_parse(&triage, command, TRIAGE_BY, options, argc, argv);
    return triage_run(&triage, check, assign, (void *)&assignee);
}

const struct command cmd_assign = {"assign", "ID --to NAME [OPTION...]",
                                   "Give a case to an analyst.", run};
