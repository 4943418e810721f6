#include <stdio.h>

#include "sensor/cases/actions.h"
#include "sensor/cases/allowance.h"
#include "sensor/cli/triage_command.h"

struct close_options {
    struct closing closing;
    struct allowance_terms terms;
    bool all, dry_run;
};

static int check_approval(struct triage *triage, struct close_options *options) {
    struct closing *closing = &options->closing;
    const struct allowance_terms *terms = &options->terms;
    if (!closing->approve)
        return terms->expires || terms->starts || terms->signals.count
                   ? triage_misuse(triage,
                                   "--expires, --starts and --allow-signals go only with --approve")
                   : EXIT_DONE;
    if (!text_equal(closing->verdict, "benign"))
        return triage_misuse(triage, "--approve goes only with --as benign");
    if (options->all)
        return triage_misuse(triage, "--approve is for one case; for many, use 'allow add'");
    if (!terms->expires)
        return triage_misuse(triage, "give --expires: a date, a duration such as 90d, or never");
    return allowance_parse(triage->cli.rules, terms, &triage->cli.arena, &closing->approval,
                           &triage->error)
               ? EXIT_DONE
               : EXIT_USAGE;
}

static int check(struct triage *triage) {
    struct close_options *options = triage->options;
    if (triage->cli.arguments.count != !options->all)
        return triage_misuse(triage, "name one ID, a case's, a session's or an alert's; or give "
                                     "--all, to close whatever passes the filters");
    if (!options->all && !query_is_empty(&triage->query))
        return triage_misuse(triage, "filters go only with --all");
    if (!is_closing_verdict(options->closing.verdict))
        return triage_misuse(triage, "give --as benign, --as malicious or --as inconclusive");
    if (is_blank(options->closing.note))
        return triage_misuse(triage, "give --note, to say why");
    return check_approval(triage, options);
}

static bool choose(struct triage *triage, bool all, struct session_list *sessions) {
    struct case_target target;
    if (!all)
        return triage_target(triage, &target) &&
               action_sessions(&triage->book, target, &triage->cli.arena, sessions, &triage->error);
    if (!casebook_load(&triage->book, &triage->error))
        return false;
    triage->query.pending = true;
    *sessions = query_sessions(&triage->book, &triage->query, NULL, &triage->cli.arena);
    return true;
}

static int close_sessions(struct triage *triage) {
    struct close_options *options = triage->options;
    struct closing *closing = &options->closing;
    struct receipt *receipt = &triage->receipt;
    struct arena *arena = &triage->cli.arena;
    struct session_list sessions;
    if (!choose(triage, options->all, &sessions))
        return EXIT_FAILED;
    bool in_brief = triage->cli.format == FORMAT_TEXT && (options->all || sessions.count > 1);
    const char *summary = closing_summary(options->dry_run ? "This would close" : "Closed",
                                          closing->verdict, sessions, arena);
    closing->actor = triage->actor;
    if (!options->dry_run &&
        !action_close(&triage->book, closing, sessions, receipt, arena, &triage->error))
        return EXIT_FAILED;
    VIEW_EACH(warning, closing->warnings)
        log_line("%s", *warning);
    if (in_brief || options->dry_run)
        puts(summary);
    triage_print_audits(triage, receipt->audits, in_brief ? sessions.count : 0, receipt->stored);
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    struct close_options given = {0};
    const struct cli_option options[] = {
        {"as", 0, "VERDICT", "benign, malicious or inconclusive", .text = &given.closing.verdict},
        {"note", 0, "TEXT", "why", .text = &given.closing.note},
        {"approve", 0, NULL, "also approve this agent, host, user and providers",
         .flag = &given.closing.approve},
        {"expires", 0, "WHEN", "of the approval: a date, a duration or never",
         .text = &given.terms.expires},
        {"starts", 0, "WHEN", "of the approval: a date or now", .text = &given.terms.starts},
        {"allow-signals", 0, "NAME,...", "of the approval, such as overprivileged",
         .list = &given.terms.signals},
        {"dry-run", 0, NULL, "say how much would be closed", .flag = &given.dry_run},
        {"all", 0, NULL, "every pending session that passes these filters:", .flag = &given.all},
        {0}};
    triage_parse(&triage, command, TRIAGE_BY | TRIAGE_FILTERS, options, argc, argv);
    return triage_run(&triage, check, close_sessions, &given);
}

const struct command cmd_close = {
    "close", "ID|--all --as VERDICT --note TEXT [OPTION...]",
    "Close a case, a session or many at once, and perhaps approve their like.", run};
