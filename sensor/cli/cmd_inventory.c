#include "parsers/base/text.h"
#include "sensor/alerts/prevalence.h"
#include "sensor/base/clock.h"
#include "sensor/cli/triage_command.h"
#include "sensor/format/words.h"
#include "sensor/triage/grid.h"
#include "sensor/triage/stack.h"

struct inventory_options {
    const char *format, *kind;
    bool totals, draft;
};

static bool is_among(const char *text, const char *const *choices) {
    while (*choices && !text_equal(text, *choices))
        choices++;
    return *choices != NULL;
}

static int check(struct triage *triage, void *context) {
    static const char *const formats[] = {"text", "json", "csv", NULL};
    static const char *const kinds[] = {"agent", "provider",          "editor",
                                        "chat",  "container-runtime", NULL};
    const struct inventory_options *options = context;
    if (triage->cli.arguments.count)
        return triage_misuse(triage, "inventory takes only options; name a file with --from");
    if (!is_among(options->format, formats))
        return triage_misuse(triage, "unknown format \"%s\"; choose text, json or csv",
                             options->format);
    if (options->kind && !is_among(options->kind, kinds))
        return triage_misuse(
            triage, "--kind \"%s\" is none of: agent provider editor chat container-runtime",
            options->kind);
    if (options->draft &&
        (options->kind || options->totals || !text_equal(options->format, "text")))
        return triage_misuse(
            triage,
            "--draft-approvals prints YAML, and goes with none of --format, --kind and --totals");
    return EXIT_DONE;
}

static bool is_wanted(const struct inventory_options *options, const struct stack_row *row) {
    return options->totals == (row == row->total) &&
           (!options->kind || text_equal(options->kind, row->kind));
}

static bool counts_sessions(const struct stack_row *row) {
    return text_equal(row->kind, "agent") || text_equal(row->kind, "provider");
}

static json_t *record_of(const struct stack_row *row) {
    json_t *record = record_new("usage");
    record_set(record, "kind", json_text(row->kind));
    record_set(record, "name", json_text(row->name));
    record_set_count(record, "hosts", row->total->hosts);
    record_set_count(record, "users", row->total->users);
    record_set(record, "rare", json_boolean(row->total->hosts < RARE_BELOW));
    record_set(record, "host", json_text(row->host));
    record_set(record, "host_id", json_text(row->host_id));
    record_set(record, "user", json_text(row->user));
    record_set_count(record, "count", row->count);
    record_set(record, "approved",
               counts_sessions(row) ? json_integer((json_int_t)row->approved) : NULL);
    record_set(record, "first_seen", json_time(row->first));
    record_set(record, "last_seen", json_time(row->last));
    return record;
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

static void print_records(struct triage *triage, const struct stack *stack,
                          const struct inventory_options *options) {
    struct grid grid = {.headings = (const char *const[]){
                            "kind", "name", "hosts", "users", "rare", "host", "host_id", "user",
                            "count", "approved", "first_seen", "last_seen", NULL}};
    bool csv = text_equal(options->format, "csv");
    triage->cli.format = FORMAT_JSON;
    for (size_t i = 0; i < stack->count; i++) {
        if (!is_wanted(options, stack->rows[i]))
            continue;
        json_t *record = record_of(stack->rows[i]);
        if (csv)
            add_csv_row(&grid, record);
        else
            triage_print(triage, record);
        json_decref(record);
    }
    if (csv)
        grid_print_csv(&grid, stdout);
}

/* The kind, name and spread are left blank after their first row. */
static void add_text_row(struct grid *grid, const struct stack_row *row, bool first) {
    char time[WORDS_SIZE];
    uint64_t hosts = row->total->hosts;
    grid_add(grid, first ? row->kind : "");
    grid_add(grid, first ? row->name : "");
    grid_add(grid, first ? arena_printf(&grid->arena, "%llu%s", (unsigned long long)hosts,
                                        hosts < RARE_BELOW ? " rare" : "")
                         : "");
    if (row == row->total) {
        grid_add_count(grid, row->users);
    } else {
        grid_add(grid, row->host);
        grid_add(grid, row->user);
    }
    grid_add_count(grid, row->count);
    if (counts_sessions(row))
        grid_add_count(grid, row->approved);
    else
        grid_add(grid, NULL);
    grid_add(grid, words_time(row->first, time));
    grid_add(grid, words_time(row->last, time));
}

static void print_text(const struct stack *stack, const struct inventory_options *options) {
    static const char *const by_host[] = {"KIND",
                                          "NAME",
                                          "HOSTS",
                                          "HOST",
                                          "USER",
                                          "COUNT",
                                          "APPROVED",
                                          "FIRST SEEN (UTC)",
                                          "LAST SEEN (UTC)",
                                          NULL};
    static const char *const totals[] = {"KIND",
                                         "NAME",
                                         "HOSTS",
                                         "USERS",
                                         "COUNT",
                                         "APPROVED",
                                         "FIRST SEEN (UTC)",
                                         "LAST SEEN (UTC)",
                                         NULL};
    struct grid grid = {.headings = options->totals ? totals : by_host};
    for (size_t i = 0; i < stack->count; i++) {
        const struct stack_row *row = stack->rows[i];
        if (is_wanted(options, row))
            add_text_row(&grid, row, row == row->total || stack->rows[i - 1] == row->total);
    }
    if (grid.count)
        grid_print(&grid, stdout);
    else
        puts("Nothing has been seen.");
}

static int draft(struct triage *triage, void *options) {
    (void)options;
    struct buffer text = {0};
    bool drafted = stack_draft_approvals(&triage->book, clock_wall(), &text, &triage->error);
    if (drafted)
        fputs(text.data, stdout);
    buffer_free(&text);
    return drafted ? EXIT_DONE : EXIT_FAILED;
}

static int count(struct triage *triage, void *context) {
    const struct inventory_options *options = context;
    struct stack stack = {0};
    bool counted = stack_count(&stack, &triage->book, &triage->error);
    if (counted && text_equal(options->format, "text"))
        print_text(&stack, options);
    else if (counted)
        print_records(triage, &stack, options);
    stack_free(&stack);
    return counted ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage = {0};
    struct inventory_options chosen = {.format = "text"};
    const struct cli_option options[] = {
        FROM_OPTION(triage),
        {"kind", 0, "KIND", "agent, provider, editor, chat or container-runtime",
         .text = &chosen.kind},
        {"totals", 0, NULL, "one row for each name, not for each host and user",
         .flag = &chosen.totals},
        {"draft-approvals", 0, NULL, "print config to start an allow-list from",
         .flag = &chosen.draft},
        {"format", 0, "FORMAT", "text, json or csv", .text = &chosen.format},
        {0}};
    cli_parse(&triage.cli, command, options, argc, argv);
    return triage_run(&triage, check, chosen.draft ? draft : count, &chosen);
}

const struct command cmd_inventory = {
    "inventory", "[OPTION...]", "Count agents and providers by host and user, rare ones first.",
    run};
