#include "sensor/cases/allowance.h"
#include "sensor/cases/grid.h"
#include "sensor/cli/triage_command.h"
#include "sensor/output/format/words.h"

struct allow {
    struct approval approval;
    struct allowance_terms terms;
    bool only_unused;
};

static int check_addition(struct triage *triage, struct allow *allow) {
    struct arena *arena = &triage->cli.arena;
    if (is_blank(allow->approval.reason))
        return triage_misuse(triage, "give --reason, such as a ticket");
    if (!allow->terms.expires)
        return triage_misuse(triage, "give --expires: a date such as 2026-12-31, a duration such "
                                     "as 90d, or never");
    bool valid = allowance_parse(triage->cli.rules, &allow->terms, arena, &allow->approval,
                                 &triage->error) &&
                 approval_complete(&allow->approval, arena, &triage->error);
    return valid ? EXIT_DONE : EXIT_USAGE;
}

static int check(struct triage *triage) {
    struct allow *allow = triage->options;
    const struct approval *approval = &allow->approval;
    const struct allowance_terms *terms = &allow->terms;
    struct text_list words = triage->cli.arguments;
    const char *action = words.count ? words.items[0] : NULL;
    bool adds = text_equal(action, "add"), removes = text_equal(action, "remove");
    if (!(adds || removes || text_equal(action, "list")) || words.count != 1U + removes)
        return triage_misuse(triage, "write 'allow add', 'allow list' or 'allow remove ID'");
    if ((adds || removes) && (triage->from.count || allow->only_unused))
        return triage_misuse(triage, "--from and --unused go only with 'allow list'");
    if (adds)
        return check_addition(triage, allow);
    if (approval->agent || approval->host || approval->user || terms->providers.count ||
        terms->signals.count || terms->starts || terms->expires || (approval->reason && !removes))
        return triage_misuse(triage, "the terms of an approval go only with 'allow add'");
    if (!removes && !cli_wants_text_or_json(&triage->cli))
        return triage_misuse(triage, "'allow list' prints text or json");
    return EXIT_DONE;
}

static int change(struct triage *triage, struct allowance_change change) {
    change.actor = triage->actor;
    if (!change.approval ||
        !allowance_store(&triage->book, &change, &triage->receipt, &triage->error))
        return EXIT_FAILED;
    triage_print_audits(triage, triage->receipt.audits, 0, 1);
    if (triage->cli.format == FORMAT_TEXT)
        printf("It %s %zu stored session%s.\n", change.remove ? "fitted" : "fits", change.fitting,
               words_plural((int64_t)change.fitting));
    return EXIT_DONE;
}

static int add(struct triage *triage, const struct approval *approval) {
    struct text_list warnings =
        rules_approval_warnings(triage->cli.rules, approval, &triage->cli.arena);
    VIEW_EACH(warning, warnings)
        log_line("warning: %s", *warning);
    return change(triage, (struct allowance_change){.approval = approval});
}

static void add_row(struct grid *grid, const struct allowance_entry *entry) {
    const struct approval *approval = entry->approval;
    struct buffer providers = {0}, signals = {0};
    for (size_t i = 0; i < approval->providers.count; i++)
        buffer_printf(&providers, "%s%s", i ? "," : "", approval->providers.items[i]);
    allowance_name_signals(&signals, approval->allow_signals);
    char hits[WORDS_SIZE], starts[WORDS_SIZE], expires[WORDS_SIZE];
    const char *cells[] = {approval->id,
                           entry->status,
                           words_count((int64_t)entry->hits, hits),
                           approval->agent ?: "*",
                           approval->host ?: "*",
                           approval->user ?: "*",
                           providers.data ?: "*",
                           signals.data,
                           approval->starts ? words_time(approval->starts, starts) : NULL,
                           approval->expires ? words_time(approval->expires, expires) : "never",
                           entry->stored ? record_text(entry->stored, "added_by") : "(config)",
                           approval->reason};
    grid_add_row(grid, cells, COUNT(cells));
    buffer_free(&providers);
    buffer_free(&signals);
}

static int list(struct triage *triage, const struct allow *allow) {
    struct casebook *book = &triage->book;
    if (!casebook_load(book, &triage->error))
        return EXIT_FAILED;
    const struct allowance_entry *entries = allowance_entries(book, &triage->cli.arena);
    struct grid grid = {.headings = (const char *const[]){
                            "APPROVAL", "STATUS", "HITS", "AGENT", "HOST", "USER", "PROVIDER",
                            "ALLOWS", "STARTS", "EXPIRES (UTC)", "BY", "REASON", NULL}};
    for (size_t i = 0; i < book->approval_count; i++) {
        if (allow->only_unused && text_equal(entries[i].status, "used"))
            continue;
        if (triage->cli.format == FORMAT_TEXT) {
            add_row(&grid, &entries[i]);
            continue;
        }
        json_t *record = allowance_to_json(&entries[i]);
        cli_print_record(triage->cli.format, record);
        json_decref(record);
    }
    if (grid.count)
        grid_print(&grid, stdout);
    else if (triage->cli.format == FORMAT_TEXT)
        puts(book->approval_count ? "Every approval is in use." : "There are no approvals.");
    return EXIT_DONE;
}

static int work(struct triage *triage) {
    struct allow *allow = triage->options;
    struct text_list words = triage->cli.arguments;
    if (text_equal(words.items[0], "list"))
        return list(triage, allow);
    if (text_equal(words.items[0], "add"))
        return add(triage, &allow->approval);
    const struct approval *approval = allowance_find(&triage->book, words.items[1], &triage->error);
    return change(triage, (struct allowance_change){.approval = approval,
                                                    .remove = true,
                                                    .note = allow->approval.reason});
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    struct allow allow = {0};
    const struct cli_option options[] = {
        {"agent", 0, "PATTERN", "add: the agent; * and ? match anything",
         .text = &allow.approval.agent},
        {"host", 0, "PATTERN", "add: the host's name or id", .text = &allow.approval.host},
        {"user", 0, "PATTERN", "add: the user", .text = &allow.approval.user},
        {"provider", 0, "NAME,...", "add: the providers", .list = &allow.terms.providers},
        {"allow-signals", 0, "NAME,...", "add: such as overprivileged",
         .list = &allow.terms.signals},
        {"starts", 0, "WHEN", "add: a date or now; otherwise it covers all stored sessions",
         .text = &allow.terms.starts},
        {"expires", 0, "WHEN", "add: a date, a duration such as 90d, or never",
         .text = &allow.terms.expires},
        {"reason", 0, "TEXT", "add, remove: why", .text = &allow.approval.reason},
        {"unused", 0, NULL, "list: only those unused or expired", .flag = &allow.only_unused},
        {0}};
    triage_parse(&triage, command, TRIAGE_FROM | TRIAGE_BY, options, argc, argv);
    return triage_run(&triage, check, work, &allow);
}

const struct command cmd_allow = {"allow", "add|list|remove ID [OPTION...]",
                                  "Manage the approvals that running sensors share.", run};
