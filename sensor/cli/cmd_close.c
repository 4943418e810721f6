#include <stdio.h>

#include "parsers/base/text.h"
#include "sensor/cli/triage_command.h"
#include "sensor/format/format.h"
#include "sensor/format/words.h"
#include "sensor/triage/allowance.h"
#include "sensor/triage/audit.h"

struct closing {
    const char *verdict, *note, *actor, *expires;
    bool approve;
    struct text_list signals;
    struct approval approval;
};

static int check(struct triage *triage, void *options) {
    struct closing *closing = options;
    bool benign = text_equal(closing->verdict, "benign");
    if (triage->cli.arguments.count != 1)
        return triage_misuse(triage, "name one ID, a session's or an alert's");
    if (!benign && !text_equal(closing->verdict, "malicious") &&
        !text_equal(closing->verdict, "inconclusive"))
        return triage_misuse(triage, "give --as benign, --as malicious or --as inconclusive");
    if (triage_is_blank(closing->note))
        return triage_misuse(triage, "give --note, to say why");
    if (triage_is_blank(closing->actor))
        return triage_misuse(triage, "--by needs a name");
    if (!closing->approve)
        return closing->expires || closing->signals.count
                   ? triage_misuse(triage, "--expires and --allow-signals go only with --approve")
                   : EXIT_DONE;
    if (!benign)
        return triage_misuse(triage, "--approve goes only with --as benign");
    closing->approval.reason = closing->note;
    bool valid =
        allowance_parse_expiry(closing->expires, &closing->approval.expires, &triage->error) &&
        allowance_parse_signals(allowance_split(closing->signals, &triage->cli.arena),
                                &closing->approval.allow_signals, &triage->error);
    return valid ? EXIT_DONE : EXIT_USAGE;
}

static json_t *audit_of(const struct closing *closing, const json_t *session) {
    struct buffer title = {0};
    words_title(&title, session);
    bool malicious = text_equal(closing->verdict, "malicious");
    json_t *audit = audit_new(
        "close", closing->actor, session,
        malicious ? MAX(format_severity(session), SEVERITY_HIGH) : SEVERITY_INFO,
        "%s closed %s as %s: %s", closing->actor, title.data, closing->verdict, closing->note);
    record_set(audit, "verdict", json_text(closing->verdict));
    record_set(audit_details(audit), "note", json_text(closing->note));
    record_set_count(audit_details(audit), "revision",
                     (uint64_t)record_number(session, "revision"));
    buffer_free(&title);
    return audit;
}

static void warn_of_reach(const struct approval *approval, const json_t *session) {
    struct buffer beyond = {0};
    allowance_name_signals(&beyond, allowance_needed(session) & ~approval->allow_signals);
    if (text_equal(record_text(session, "stage"), "impact"))
        log_line("no approval covers impact, so the same acts will alert again");
    else if (beyond.size)
        log_line(
            "a session like this one will alert again, unless an approval has --allow-signals %s",
            beyond.data);
    if (!approval->agent)
        log_line("the session has no agent, so the approval covers any agent on that host too");
    buffer_free(&beyond);
}

static bool store_with_approval(struct triage *triage, struct closing *closing,
                                const json_t *session, json_t *audits, json_t *tickets) {
    struct approval *approval = &closing->approval;
    struct error cause;
    if (!allowance_for_session(session, &triage->cli.arena, approval, &cause) ||
        !approval_complete(approval, &triage->cli.arena, &cause))
        return error_set(&triage->error, "not closed, since it cannot be approved: %s", cause.text);
    warn_of_reach(approval, session);
    struct allowance_change change = {
        .approval = approval, .actor = closing->actor, .session = session};
    return allowance_store(&triage->book, &change, audits, tickets, &triage->error);
}

static int close_case(struct triage *triage, void *options) {
    struct closing *closing = options;
    json_t *session = triage_current_session(triage);
    if (!session)
        return EXIT_FAILED;
    json_t *audits = json_pack("[o]", audit_of(closing, session)), *tickets = json_array();
    bool done = closing->approve ? store_with_approval(triage, closing, session, audits, tickets)
                                 : audit_store(&triage->book, (struct store_decision){0}, audits,
                                               tickets, &triage->error);
    if (done) {
        triage_print_audits(triage, audits);
        audit_deliver(&triage->book, tickets);
    }
    json_decref(tickets);
    json_decref(audits);
    json_decref(session);
    return done ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage = {0};
    struct closing closing = {.actor = audit_account()};
    const struct cli_option options[] = {
        {"as", 0, "VERDICT", "benign, malicious or inconclusive", .text = &closing.verdict},
        {"note", 0, "TEXT", "why", .text = &closing.note},
        {"by", 0, "NAME", "who decided, if not this account", .text = &closing.actor},
        {"approve", 0, NULL, "also approve this agent, host, user and providers",
         .flag = &closing.approve},
        {"expires", 0, "WHEN", "of the approval: a date, a duration or never",
         .text = &closing.expires},
        {"allow-signals", 0, "NAME,...", "of the approval, such as overprivileged",
         .list = &closing.signals},
        {0}};
    cli_parse(&triage.cli, command, options, argc, argv);
    return triage_run(&triage, check, close_case, &closing);
}

const struct command cmd_close = {"close", "ID --as VERDICT --note TEXT [OPTION...]",
                                  "Close a session's case, and perhaps approve its like.", run};
