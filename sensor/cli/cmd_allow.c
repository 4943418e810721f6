#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/cli/triage_command.h"
#include "sensor/format/words.h"
#include "sensor/triage/allowance.h"
#include "sensor/triage/audit.h"
#include "sensor/triage/grid.h"

enum { SHORTEST_ID = 4 };

struct entry {
    struct approval approval;
    const json_t *stored; /* NULL for one of the config's */
    uint64_t hits;
    nanos last_hit;
};

struct allow {
    struct approval approval;
    struct text_list providers, signals;
    const char *expires, *actor;
    bool only_unused;
    json_t *stored;
    struct entry *entries;
    size_t count;
};

static bool has_blank_limit(const struct approval *approval) {
    const char *const limits[] = {approval->agent, approval->host, approval->user};
    bool blank = false;
    for (size_t i = 0; i < COUNT(limits); i++)
        blank |= limits[i] && triage_is_blank(limits[i]);
    for (size_t i = 0; i < approval->providers.count; i++)
        blank |= triage_is_blank(approval->providers.items[i]);
    return blank;
}

static int check_addition(struct triage *triage, struct allow *allow) {
    struct approval *approval = &allow->approval;
    struct arena *arena = &triage->cli.arena;
    approval->providers = allowance_split(allow->providers, arena);
    if (has_blank_limit(approval))
        return triage_misuse(
            triage, "--agent, --host, --user or --provider is blank; fill it in or leave it out");
    if (triage_is_blank(approval->reason))
        return triage_misuse(triage, "give --reason, such as a ticket");
    bool valid = allowance_parse_expiry(allow->expires, &approval->expires, &triage->error) &&
                 allowance_parse_signals(allowance_split(allow->signals, arena),
                                         &approval->allow_signals, &triage->error) &&
                 approval_complete(approval, arena, &triage->error);
    return valid ? EXIT_DONE : EXIT_USAGE;
}

static int check(struct triage *triage, void *options) {
    struct allow *allow = options;
    const struct approval *approval = &allow->approval;
    struct text_list words = triage->cli.arguments;
    const char *action = words.count ? words.items[0] : NULL;
    bool adds = text_equal(action, "add"), removes = text_equal(action, "remove");
    if (!(adds || removes || text_equal(action, "list")) || words.count != 1U + removes)
        return triage_misuse(triage, "write 'allow add', 'allow list' or 'allow remove ID'");
    if ((adds || removes) && (triage->from || allow->only_unused))
        return triage_misuse(triage, "--from and --unused go only with 'allow list'");
    if (triage_is_blank(allow->actor))
        return triage_misuse(triage, "--by needs a name");
    if (adds)
        return check_addition(triage, allow);
    if (approval->agent || approval->host || approval->user || allow->providers.count ||
        allow->signals.count || allow->expires || (approval->reason && !removes))
        return triage_misuse(triage, "the terms of an approval go only with 'allow add'");
    if (!removes && triage->cli.format > FORMAT_JSON)
        return triage_misuse(triage, "'allow list' prints text or json");
    return EXIT_DONE;
}

static bool gather(struct triage *triage, struct allow *allow) {
    struct store *store = triage->book.store;
    struct arena *arena = &triage->cli.arena;
    const struct config *config = triage->cli.config;
    if (store->ops->approvals(store, &allow->stored) != STORE_OK)
        return casebook_fail(&triage->book, &triage->error);
    for (size_t i = 0; i < json_array_size(allow->stored); i++) {
        struct entry entry = {.stored = json_array_get(allow->stored, i)};
        struct error cause;
        if (approval_from_json(entry.stored, arena, &entry.approval, &cause))
            ARENA_PUSH(arena, allow->entries, allow->count, entry);
        else
            log_line("a stored approval is left out: %s", cause.text);
    }
    for (size_t i = 0; i < config->approval_count; i++)
        ARENA_PUSH(arena, allow->entries, allow->count,
                   (struct entry){.approval = config->approvals[i]});
    return true;
}

static int change(struct triage *triage, struct allowance_change change) {
    json_t *audits = json_array(), *tickets = json_array();
    bool done = allowance_store(&triage->book, &change, audits, tickets, &triage->error);
    if (done) {
        triage_print_audits(triage, audits);
        if (triage->cli.format == FORMAT_TEXT)
            printf("It %s %zu stored session%s.\n", change.remove ? "fitted" : "fits",
                   change.fitting, words_plural((int64_t)change.fitting));
        audit_deliver(&triage->book, tickets);
    }
    json_decref(tickets);
    json_decref(audits);
    return done ? EXIT_DONE : EXIT_FAILED;
}

static const struct entry *find_stored(struct triage *triage, const struct allow *allow,
                                       const char *id) {
    const struct entry *found = NULL;
    size_t stored = 0;
    for (size_t i = 0; i < allow->count && strlen(id) >= SHORTEST_ID; i++) {
        const struct entry *entry = &allow->entries[i];
        if (text_starts(entry->approval.id, id)) {
            found = found ?: entry;
            stored += entry->stored != NULL;
        }
    }
    if (stored > 1)
        error_set(&triage->error, "%zu approvals fit %s; give more of the id", stored, id);
    else if (found && !stored)
        error_set(&triage->error, "approval %s is in the configuration; remove it there",
                  found->approval.id);
    else if (!found)
        error_set(&triage->error, "there is no approval %s; see 'agenttap allow list'", id);
    return stored == 1 ? found : NULL;
}

static bool count_hits(void *context, json_t *session) {
    const struct allow *allow = context;
    for (size_t i = 0; i < allow->count; i++) {
        struct entry *entry = &allow->entries[i];
        if (allowance_fits(&entry->approval, session)) {
            entry->hits++;
            entry->last_hit = MAX(entry->last_hit, record_time(session, "last_seen"));
        }
    }
    return true;
}

static const char *status_of(const struct entry *entry) {
    if (entry->approval.expires && entry->approval.expires <= clock_wall())
        return "expired";
    return entry->hits ? "used" : "unused";
}

static void print_entry(const struct triage *triage, const struct entry *entry) {
    json_t *record = record_new("approval");
    json_object_update_new(record, approval_to_json(&entry->approval));
    record_set(record, "source", json_text(entry->stored ? "redis" : "config"));
    record_set(record, "added_by", json_text(record_text(entry->stored, "added_by")));
    record_set(record, "added", json_time(record_time(entry->stored, "added")));
    record_set(record, "status", json_text(status_of(entry)));
    record_set_count(record, "hits", entry->hits);
    record_set(record, "last_hit", json_time(entry->last_hit));
    triage_print(triage, record);
    json_decref(record);
}

static void add_row(struct grid *grid, const struct entry *entry) {
    const struct approval *approval = &entry->approval;
    struct buffer providers = {0}, signals = {0};
    for (size_t i = 0; i < approval->providers.count; i++)
        buffer_printf(&providers, "%s%s", i ? "," : "", approval->providers.items[i]);
    allowance_name_signals(&signals, approval->allow_signals);
    char hits[WORDS_SIZE], time[WORDS_SIZE];
    const char *cells[] = {approval->id,
                           status_of(entry),
                           words_count((int64_t)entry->hits, hits),
                           approval->agent ?: "*",
                           approval->host ?: "*",
                           approval->user ?: "*",
                           providers.data ?: "*",
                           signals.data,
                           approval->expires ? words_time(approval->expires, time) : "never",
                           entry->stored ? record_text(entry->stored, "added_by") : "(config)",
                           approval->reason};
    for (size_t i = 0; i < COUNT(cells); i++)
        grid_add(grid, cells[i]);
    buffer_free(&providers);
    buffer_free(&signals);
}

static int list(struct triage *triage, struct allow *allow) {
    if (!casebook_sessions(&triage->book, count_hits, allow, &triage->error))
        return EXIT_FAILED;
    struct grid grid = {.headings = (const char *const[]){"APPROVAL", "STATUS", "HITS", "AGENT",
                                                          "HOST", "USER", "PROVIDER", "ALLOWS",
                                                          "EXPIRES (UTC)", "BY", "REASON", NULL}};
    for (size_t i = 0; i < allow->count; i++) {
        const struct entry *entry = &allow->entries[i];
        if (allow->only_unused && text_equal(status_of(entry), "used"))
            continue;
        if (triage->cli.format == FORMAT_TEXT)
            add_row(&grid, entry);
        else
            print_entry(triage, entry);
    }
    if (grid.count)
        grid_print(&grid, stdout);
    else if (triage->cli.format == FORMAT_TEXT)
        puts(allow->count ? "Every approval is in use." : "There are no approvals.");
    return EXIT_DONE;
}

static int work(struct triage *triage, void *options) {
    struct allow *allow = options;
    struct text_list words = triage->cli.arguments;
    struct allowance_change wanted = {.approval = &allow->approval, .actor = allow->actor};
    if (text_equal(words.items[0], "add"))
        return change(triage, wanted);
    if (!gather(triage, allow))
        return EXIT_FAILED;
    if (text_equal(words.items[0], "list"))
        return list(triage, allow);
    const struct entry *entry = find_stored(triage, allow, words.items[1]);
    if (!entry)
        return EXIT_FAILED;
    wanted.approval = &entry->approval;
    wanted.remove = true;
    wanted.note = allow->approval.reason;
    return change(triage, wanted);
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage = {0};
    struct allow allow = {.actor = audit_account()};
    const struct cli_option options[] = {
        {"agent", 0, "PATTERN", "add: the agent; * and ? match anything",
         .text = &allow.approval.agent},
        {"host", 0, "PATTERN", "add: the host's name or id", .text = &allow.approval.host},
        {"user", 0, "PATTERN", "add: the user", .text = &allow.approval.user},
        {"provider", 0, "NAME,...", "add: the providers", .list = &allow.providers},
        {"allow-signals", 0, "NAME,...", "add: such as overprivileged", .list = &allow.signals},
        {"expires", 0, "WHEN", "add: a date, a duration such as 90d, or never",
         .text = &allow.expires},
        {"reason", 0, "TEXT", "add, remove: why", .text = &allow.approval.reason},
        {"by", 0, "NAME", "add, remove: who decided, if not this account", .text = &allow.actor},
        {"unused", 0, NULL, "list: only those unused or expired", .flag = &allow.only_unused},
        {"from", 0, "FILE", "list: count hits in saved --format json output", .text = &triage.from},
        {0}};
    cli_parse(&triage.cli, command, options, argc, argv);
    int status = triage_run(&triage, check, work, &allow);
    json_decref(allow.stored);
    return status;
}

const struct command cmd_allow = {"allow", "add|list|remove ID [OPTION...]",
                                  "Manage the approvals that running sensors share.", run};
