#include "sensor/cases/actions.h"
#include "sensor/cli/triage_command.h"

static int check(struct triage *triage) {
    struct text_list words = triage->cli.arguments;
    return words.count == 2 && !is_blank(words.items[1])
               ? EXIT_DONE
               : triage_misuse(triage, "name one ID, and then the note in quotes");
}

static int note(struct triage *triage) {
    struct case_target target;
    if (!triage_target(triage, &target) ||
        !action_note(&triage->book, target, triage->cli.arguments.items[1], triage->actor,
                     &triage->receipt, &triage->error))
        return EXIT_FAILED;
    triage_print_audits(triage, triage->receipt.audits, 0, 1);
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    triage_parse(&triage, command, TRIAGE_BY, NULL, argc, argv);
    return triage_run(&triage, check, note, NULL);
}

const struct command cmd_note = {"note", "ID TEXT [OPTION...]", "Add a note to a case.", run};
