#include "sensor/base/clock.h"
#include "sensor/cases/allowance.h"
#include "sensor/cases/grid.h"
#include "sensor/cases/usage.h"
#include "sensor/cli/triage_command.h"
#include "sensor/engine/alerts/prevalence.h"
#include "sensor/output/format/words.h"

struct inventory_options {
    struct usage_query wanted;
    const char *format;
    bool totals, draft;
};

static int check(struct triage *triage) {
    const struct inventory_options *options = triage->options;
    const struct usage_query *wanted = &options->wanted;
    bool text = text_equal(options->format, "text");
    if (!text && !text_equal(options->format, "json") && !text_equal(options->format, "csv"))
        return triage_misuse(triage, "unknown format \"%s\"; choose text, json or csv",
                             options->format);
    if (wanted->kind && !is_choice(USAGE_KINDS, wanted->kind))
        return triage_misuse(triage, "--kind \"%s\" is none of:%.*s", wanted->kind,
                             (int)strlen(USAGE_KINDS) - 1, USAGE_KINDS);
    bool narrowed = wanted->kind || wanted->name || wanted->unapproved || wanted->by_day ||
                    options->totals || !query_is_empty(&triage->query);
    if (options->draft && (narrowed || !text))
        return triage_misuse(triage,
                             "--draft-approvals prints YAML, and goes with no filter or --format");
    return triage_check_no_arguments(triage);
}

static void add_csv_row(struct grid *grid, const json_t *record) {
    for (const char *const *key = grid->headings; *key; key++) {
        const json_t *value = json_object_get(record, *key);
        if (json_is_integer(value))
            grid_add_count(grid, (uint64_t)json_integer_value(value));
        else if (json_is_boolean(value))
            grid_add(grid, json_is_true(value) ? "true" : "false");
        else
            grid_add(grid, json_string_value(value));
    }
}

static void print_records(const struct usage *usage, const struct inventory_options *options) {
    static const char *const keys[] = {"day",       "kind",      "name",     "hosts",
                                       "users",     "rare",      "host",     "host_id",
                                       "user",      "count",     "approved", "first_seen",
                                       "last_seen", "bytes_out", "bytes_in", "unapproved_bytes_out",
                                       NULL};
    struct grid grid = {.headings = keys + !options->wanted.by_day};
    bool csv = text_equal(options->format, "csv");
    for (size_t i = 0; i < usage->count; i++) {
        if (options->totals != (usage->rows[i] == usage->rows[i]->total))
            continue;
        json_t *record = usage_to_json(usage->rows[i]);
        if (csv)
            add_csv_row(&grid, record);
        else
            cli_print_record(FORMAT_JSON, record);
        json_decref(record);
    }
    if (csv)
        grid_print_csv(&grid, stdout);
}

/* The kind, name and spread are left blank after their first row. */
static void add_text_row(struct grid *grid, const struct usage_row *row, bool first) {
    char text[WORDS_SIZE];
    int64_t hosts = row->total->hosts;
    if (row->day)
        grid_add(grid, arena_printf(&grid->arena, "%.10s", words_time(row->day, text)));
    grid_add(grid, first ? row->kind : "");
    grid_add(grid, first ? row->name : "");
    grid_add(grid, first ? arena_printf(&grid->arena, "%jd%s", (intmax_t)hosts,
                                        hosts < RARE_BELOW && !row->day ? " rare" : "")
                         : "");
    if (row == row->total) {
        grid_add_count(grid, (uint64_t)row->users);
    } else {
        grid_add(grid, row->host);
        grid_add(grid, row->user);
    }
    grid_add_count(grid, (uint64_t)row->count);
    if (usage_counts_sessions(row->kind))
        grid_add_count(grid, (uint64_t)row->approved);
    else
        grid_add(grid, NULL);
    grid_add(grid, row->bytes_out ? words_bytes(row->bytes_out, text) : NULL);
    grid_add(grid, words_time(row->first, text));
    grid_add(grid, words_time(row->last, text));
}

static void print_text(const struct usage *usage, const struct inventory_options *options) {
#define FIGURES "COUNT", "APPROVED", "SENT", "FIRST SEEN (UTC)", "LAST SEEN (UTC)", NULL
    static const char *const by_host[] = {"DAY", "KIND", "NAME", "HOSTS", "HOST", "USER", FIGURES};
    static const char *const totals[] = {"DAY", "KIND", "NAME", "HOSTS", "USERS", FIGURES};
    struct grid grid = {.headings = (options->totals ? totals : by_host) + !options->wanted.by_day};
    for (size_t i = 0; i < usage->count; i++) {
        const struct usage_row *row = usage->rows[i];
        if (options->totals == (row == row->total))
            add_text_row(&grid, row, row == row->total || usage->rows[i - 1] == row->total);
    }
    if (grid.count)
        grid_print(&grid, stdout);
    else
        puts("Nothing has been seen.");
}

static int draft(struct triage *triage) {
    if (!casebook_load(&triage->book, &triage->error))
        return EXIT_FAILED;
    struct buffer text = {0};
    allowance_draft(&triage->book, clock_wall(), &text);
    fputs(text.data, stdout);
    buffer_free(&text);
    return EXIT_DONE;
}

static int count(struct triage *triage) {
    const struct inventory_options *options = triage->options;
    if (!casebook_load_usage(&triage->book, &triage->error))
        return EXIT_FAILED;
    struct usage usage = {0};
    usage_count(&usage, &triage->book, &options->wanted);
    if (text_equal(options->format, "text"))
        print_text(&usage, options);
    else
        print_records(&usage, options);
    usage_free(&usage);
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    struct inventory_options chosen = {.wanted.query = &triage.query, .format = "text"};
    const char **filters = triage.query.wanted;
    const struct cli_option options[] = {
        {"kind", 0, "KIND", "agent, provider, mcp-server, chat, editor or container-runtime",
         .text = &chosen.wanted.kind},
        {"name", 0, "PATTERN", "by the name of what was used", .text = &chosen.wanted.name},
        {"host", 0, "PATTERN", "by the host's name or id", .text = &filters[BY_HOST]},
        {"user", 0, "PATTERN", "by user", .text = &filters[BY_USER]},
        {"since", 0, "DAY", "from this UTC day, or an age such as 30d", .text = &filters[BY_SINCE]},
        {"until", 0, "DAY", "through this UTC day", .text = &filters[BY_UNTIL]},
        {"unapproved", 0, NULL, "only use that no approval covers",
         .flag = &chosen.wanted.unapproved},
        {"by-day", 0, NULL, "count each day by itself", .flag = &chosen.wanted.by_day},
        {"totals", 0, NULL, "one row for each name, not for each host and user",
         .flag = &chosen.totals},
        {"draft-approvals", 0, NULL, "print config to start an allow-list from",
         .flag = &chosen.draft},
        {"format", 0, "FORMAT", "text, json or csv", .text = &chosen.format},
        {0}};
    triage_parse(&triage, command, TRIAGE_FROM, options, argc, argv);
    return triage_run(&triage, check, chosen.draft ? draft : count, &chosen);
}

const struct command cmd_inventory = {
    "inventory", "[OPTION...]",
    "Count agents, providers and MCP servers by host and user, rare ones first.", run};
