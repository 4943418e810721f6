#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/cli/triage_command.h"
#include "sensor/format/words.h"
#include "sensor/triage/audit.h"
#include "sensor/triage/hook.h"
#include "sensor/triage/story.h"

struct isolation {
    const char *approver, *note;
    bool dry_run, force;
};

static int check(struct triage *triage, void *options) {
    const struct isolation *isolation = options;
    const struct config *config = triage->cli.config;
    if (triage->cli.arguments.count != 1)
        return triage_misuse(triage, "name one ID, a session's or an alert's");
    if (!isolation->dry_run && triage_is_blank(isolation->approver))
        return triage_misuse(triage, "nothing is isolated without a person's approval; give "
                                     "--approved-by NAME, or --dry-run");
    if (!isolation->dry_run && triage->from)
        return triage_misuse(
            triage, "--from goes only with --dry-run, since the audit trail is kept in Redis");
    if (!config->isolate.command.count || !config->isolate.timeout)
        return triage_misuse(triage, "set isolate.command in the configuration to the hook and its "
                                     "arguments, and isolate.timeout above 0");
    return EXIT_DONE;
}

/* The hook's arguments may hold a token, so only their number is shown. */
static void print_plan(const struct triage *triage, const json_t *session) {
    const struct config *config = triage->cli.config;
    if (triage->cli.format != FORMAT_TEXT) {
        triage_print(triage, session);
        return;
    }
    struct buffer text = {0};
    char limit[WORDS_SIZE];
    size_t arguments = config->isolate.command.count - 1;
    words_line(&text, "Dry run: nothing was run or recorded.");
    words_line(&text, "  Hook        %s, with %zu argument%s and a limit of %s",
               config->isolate.command.items[0], arguments, words_plural((int64_t)arguments),
               words_duration(config->isolate.timeout, limit));
    words_line(&text, "  Session     %s: %s", record_text(session, "id"),
               words_or(session, "summary", ""));
    words_line(&text, "  Host        %s, known from %s", words_or(session, "host", "?"),
               words_or(session, "host_known_from", "?"));
    const json_t *addresses = json_object_get(session, "addresses"),
                 *containers = json_object_get(session, "containers");
    words_add(&text, "  Addresses   %s", json_array_size(addresses) ? "" : "none known");
    words_list(&text, addresses);
    for (size_t i = 0; i < json_array_size(containers); i++) {
        buffer_printf(&text, "\n  %-12s", i ? "" : "Containers");
        story_add_container(&text, json_array_get(containers, i));
    }
    puts(text.data);
    buffer_free(&text);
}

/* Takes over `audit`. */
static bool put_on_record(struct triage *triage, const struct isolation *isolation, json_t *audit,
                          const char *result, json_t *tickets) {
    json_t *details = audit_details(audit), *audits = json_pack("[o]", audit);
    record_set(details, "result", json_text(result));
    record_set(details, "hook", json_text(triage->cli.config->isolate.command.items[0]));
    record_set(details, "forced", json_boolean(isolation->force));
    record_set_known(details, "note", json_text(isolation->note));
    bool stored =
        audit_store(&triage->book, (struct store_decision){0}, audits, tickets, &triage->error);
    if (stored)
        triage_print_audits(triage, audits);
    fflush(stdout);
    json_decref(audits);
    return stored;
}

/* The approval is on record before the hook runs, so no crash can leave an isolation unaudited. */
static bool carry_out(struct triage *triage, const struct isolation *isolation,
                      const json_t *session, json_t *tickets) {
    const struct config *config = triage->cli.config;
    const char *host = words_or(session, "host", "?"), *approver = isolation->approver;
    json_t *audit =
        audit_new("isolate", approver, session, SEVERITY_HIGH, "%s approved isolating %s%s%s%s",
                  approver, host, isolation->force ? ", with --force" : "",
                  isolation->note ? ": " : ".", isolation->note ?: "");
    if (!put_on_record(triage, isolation, audit, "approved", tickets))
        return false;
    struct buffer input = {0};
    record_dump(session, &input);
    buffer_add_char(&input, '\n');
    setenv("AGENTTAP_APPROVED_BY", approver, true);
    struct error problem;
    enum hook_result result = hook_run(config->isolate.command, cursor_of(input.data, input.size),
                                       config->isolate.timeout, &problem);
    buffer_free(&input);
    audit = result == HOOK_DONE
                ? audit_new("isolate", approver, session, SEVERITY_HIGH,
                            "The hook to isolate %s succeeded.", host)
                : audit_new("isolate", approver, session, SEVERITY_HIGH,
                            "%s may not be isolated: the hook %s.", host, problem.text);
    if (!put_on_record(triage, isolation, audit, hook_result_name(result), tickets)) {
        struct error cause = triage->error;
        return error_set(&triage->error, "the hook %s, but that could not be recorded: %s",
                         result == HOOK_DONE ? "succeeded" : problem.text, cause.text);
    }
    return result == HOOK_DONE || error_set(&triage->error, "the hook %s", problem.text);
}

static int isolate(struct triage *triage, void *options) {
    const struct isolation *isolation = options;
    json_t *session = triage_current_session(triage), *tickets = json_array();
    const char *doubt = session && !isolation->force ? story_host_doubt(session) : NULL;
    bool done = session && !doubt;
    if (doubt)
        error_set(&triage->error, "%s may be the wrong machine: %s. Check it, then add --force",
                  words_or(session, "host", "this"), doubt);
    else if (session && isolation->dry_run)
        print_plan(triage, session);
    else if (session)
        done = carry_out(triage, isolation, session, tickets);
    audit_deliver(&triage->book, tickets);
    json_decref(tickets);
    json_decref(session);
    return done ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage = {0};
    struct isolation isolation = {0};
    const struct cli_option options[] = {
        {"approved-by", 0, "NAME", "the person who approves it", .text = &isolation.approver},
        {"note", 0, "TEXT", "why", .text = &isolation.note},
        {"dry-run", 0, NULL, "say what would be done", .flag = &isolation.dry_run},
        {"force", 0, NULL, "even if the host is in doubt, as when known from DHCP",
         .flag = &isolation.force},
        {"from", 0, "FILE", "for --dry-run: read saved --format json output", .text = &triage.from},
        {0}};
    cli_parse(&triage.cli, command, options, argc, argv);
    return triage_run(&triage, check, isolate, &isolation);
}

const struct command cmd_isolate = {"isolate", "ID --approved-by NAME [OPTION...]",
                                    "Run the configured hook to isolate a session's host.", run};
