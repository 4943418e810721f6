#include "sensor/cli/hook_command.h"

/* An isolation outlasts its sessions, so the host's own name or id will do too. */
static const char *host_named(struct triage *triage) {
    const char *word = triage->cli.arguments.items[0], *host_id = NULL;
    json_t *audits = isolated_hosts(&triage->book, &triage->error);
    if (!audits)
        return NULL;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(audits); i++) {
        struct record_view audit = view_record(json_array_get(audits, i), NULL);
        if (text_equal(audit.host_id, word) || text_equal(audit.host, word) ||
            text_equal(audit.session, word) || text_equal(audit.group, word)) {
            host_id = arena_strdup(&triage->cli.arena, audit.host_id);
            count++;
        }
    }
    json_decref(audits);
    struct case_target target;
    if (count == 1)
        return host_id;
    if (!count && triage_target(triage, &target))
        return target.file->sessions->who->host_id;
    if (count)
        error_set(&triage->error, "%zu isolated hosts are called %s; name one by its id", count,
                  word);
    else if (word[strspn(word, "0123456789abcdef")])
        error_set(&triage->error, "%s is not isolated; see 'agenttap cases --isolated'", word);
    return NULL;
}

static int release(struct triage *triage) {
    struct hook_command *given = triage->options;
    const char *host_id = host_named(triage);
    return host_id && isolation_to_undo(&given->isolation, &triage->book, host_id, &triage->error)
               ? hook_command_carry_out(triage, given)
               : EXIT_FAILED;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    struct hook_command given = {.isolation.release = true};
    const struct cli_option options[] = {HOOK_OPTIONS(given), {0}};
    triage_parse(&triage, command, TRIAGE_FROM, options, argc, argv);
    int status = triage_run(&triage, hook_command_check, release, &given);
    isolation_free(&given.isolation);
    return status;
}

const struct command cmd_release = {"release", "ID|HOST --approved-by NAME [OPTION...]",
                                    "Run the configured hook to undo an isolation.", run};
