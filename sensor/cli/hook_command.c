#include "sensor/cli/hook_command.h"

#include <stdio.h>

#include "sensor/cases/story.h"
#include "sensor/output/format/words.h"

int hook_command_check(struct triage *triage) {
    const struct hook_command *given = triage->options;
    bool release = given->isolation.release;
    if (triage_check_id(triage))
        return EXIT_USAGE;
    if (!given->dry_run && is_blank(given->isolation.approver.name))
        return triage_misuse(triage,
                             "nothing is %s without a person's approval; give --approved-by NAME, "
                             "or --dry-run",
                             release ? "released" : "isolated");
    if (!given->dry_run && triage->from.count)
        return triage_misuse(
            triage, "--from goes only with --dry-run, since the audit trail is kept in the store");
    return isolation_hook(triage->cli.config, release, &triage->error) ? EXIT_DONE : EXIT_USAGE;
}

/* The hook's arguments may hold a token, so only their number is shown. */
static void print_plan(struct triage *triage, const struct isolation *isolation) {
    const struct hook_config *hook =
        isolation_hook(triage->cli.config, isolation->release, &triage->error);
    struct record_view target = view_record(isolation->target, &triage->cli.arena);
    struct buffer text = {0};
    char limit[WORDS_SIZE];
    size_t arguments = hook->command.count - 1;
    words_line(&text, "Dry run: nothing was run or recorded.");
    words_line(&text, "  Hook        %s, with %zu argument%s and a limit of %s",
               hook->command.items[0], arguments, words_plural((int64_t)arguments),
               words_duration(hook->timeout, limit));
    words_line(&text, "  Session     %s%s%s", target.session ?: "?", target.summary ? ": " : "",
               target.summary ?: "");
    words_line(&text, "  Host        %s%s%s", target.host ?: "?",
               target.host_known_from ? ", known from " : "", target.host_known_from ?: "");
    words_add(&text, "  Addresses   %s", target.addresses.count ? "" : "none known");
    words_list(&text, target.addresses);
    VIEW_EACH(container, target.containers) {
        buffer_printf(&text, "\n  %-12s", container == target.containers.items ? "Containers" : "");
        story_add_container(&text, container);
    }
    puts(text.data);
    buffer_free(&text);
}

static bool run_hook(struct triage *triage, struct isolation *isolation) {
    const struct receipt *receipt = &isolation->receipt;
    if (!isolation_approve(isolation, &triage->book, &triage->error))
        return false;
    triage_print_audits(triage, receipt->audits, 0, 1);
    fflush(stdout);
    isolation_run(isolation, NULL);
    bool done = isolation_finish(isolation, &triage->book, &triage->error);
    triage_print_audits(triage, receipt->audits, 1, receipt->stored);
    fflush(stdout);
    audit_deliver(&triage->book, receipt);
    return done;
}

int hook_command_carry_out(struct triage *triage, struct hook_command *given) {
    if (!given->dry_run)
        return run_hook(triage, &given->isolation) ? EXIT_DONE : EXIT_FAILED;
    if (triage->cli.format == FORMAT_TEXT)
        print_plan(triage, &given->isolation);
    else
        cli_print_record(triage->cli.format, given->isolation.target);
    return EXIT_DONE;
}
