#include "sensor/cases/actions.h"
#include "sensor/cli/hook_command.h"

static int isolate(struct triage *triage) {
    struct hook_command *given = triage->options;
    struct case_target target;
    struct case_session *session = triage_target(triage, &target)
                                       ? action_session(&triage->book, target, &triage->error)
                                       : NULL;
    return session &&
                   isolation_of_session(&given->isolation, &triage->book, session, &triage->error)
               ? hook_command_carry_out(triage, given)
               : EXIT_FAILED;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    struct hook_command given = {0};
    const struct cli_option options[] = {HOOK_OPTIONS(given),
                                         {"force", 0, NULL,
                                          "even if the host is in doubt, as when known from DHCP",
                                          .flag = &given.isolation.force},
                                         {0}};
    triage_parse(&triage, command, TRIAGE_FROM, options, argc, argv);
    int status = triage_run(&triage, hook_command_check, isolate, &given);
    isolation_free(&given.isolation);
    return status;
}

const struct command cmd_isolate = {"isolate", "ID --approved-by NAME [OPTION...]",
                                    "Run the configured hook to isolate a case's host.", run};
