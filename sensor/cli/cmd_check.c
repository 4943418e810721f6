#include <stdio.h>

#include "parsers/base/text.h"
#include "sensor/cli/cli.h"
#include "sensor/output/sinks/sinks.h"
#include "sensor/policy/rules/examples.h"

struct tally {
    size_t rules, examples, failures;
};

static void print_field(const char *label, const char *text) {
    struct buffer line = {0};
    buffer_add_printable(&line, text);
    printf("%-15s %s\n", label, line.data);
    buffer_free(&line);
}

static struct tally report(struct rule_summaries summaries, bool built_in) {
    struct tally tally = {0};
    for (size_t i = 0; i < summaries.count; i++) {
        const struct rule_summary *rule = &summaries.items[i];
        if (rule->built_in != built_in)
            continue;
        tally.rules++;
        tally.examples += rule->examples;
        tally.failures += rule->failures.count;
        for (size_t j = 0; j < rule->failures.count; j++)
            log_line("%s", rule->failures.items[j]);
    }
    return tally;
}

static void warn_of_approvals(struct cli *cli) {
    for (size_t i = 0; i < cli->config->approval_count; i++) {
        struct text_list warnings =
            rules_approval_warnings(cli->rules, &cli->config->approvals[i], &cli->arena);
        for (size_t j = 0; j < warnings.count; j++)
            log_line("warning: approval %zu: %s", i + 1, warnings.items[j]);
    }
}

/* The built-in examples describe the built-in rules, which the operator is free to override. */
static int check_examples(struct cli *cli) {
    struct error error;
    warn_of_approvals(cli);
    struct config *defaults = config_load(NULL, (struct text_list){0}, &error);
    struct rules *plain = defaults ? rules_load(defaults, (struct text_list){0}, &error) : NULL;
    if (!plain) {
        config_free(defaults);
        return cli_fail(EXIT_FAILED, "%s", error.text);
    }
    struct tally built_in = report(rules_run_examples(plain, true, &cli->arena), true), own = {0};
    rules_free(plain);
    config_free(defaults);
    if (cli->rule_folders.count)
        own = report(rules_run_examples(cli->rules, false, &cli->arena), false);
    size_t examples = built_in.examples + own.examples, failures = built_in.failures + own.failures;
    if (failures)
        return cli_fail(EXIT_USAGE, "%zu of %zu examples failed", failures, examples);
    print_field("configuration", cli->config_path ? cli->config_path : "none given");
    printf("%-15s %zu built in, %zu of your own, version %s\n%-15s all %zu pass\n", "rules",
           built_in.rules, own.rules, rules_version(cli->rules), "examples", examples);
    return EXIT_DONE;
}

static int list_rules(struct cli *cli) {
    struct rule_summaries all = rules_run_examples(cli->rules, false, &cli->arena);
    for (const struct rule_summary *rule = all.items; rule < all.items + all.count; rule++)
        print_field(rule->kind,
                    arena_printf(&cli->arena, "%-32s %s:%zu", rule->id, rule->path, rule->line));
    return EXIT_DONE;
}

static int explain_command(struct cli *cli, const char *line, const char *folder, bool windows) {
    struct event_process process = {.command_line = line, .cwd = folder};
    struct process_match match = rules_match_process(cli->rules, &process, windows);
    print_field("shown as", rules_redact_command(cli->rules, &process, windows, &cli->arena));
    if (match.agent)
        print_field(match.editor ? "editor" : "agent", match.agent);
    const char *server = rules_mcp_server(cli->rules, &process, windows, &cli->arena);
    if (server)
        print_field("MCP server", server);
    struct findings findings = rules_judge_process(
        cli->rules, &process, &(struct command_context){.windows = windows}, &cli->arena);
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = &findings.items[i];
        print_field(signal_name(finding->signal),
                    arena_printf(&cli->arena, "%s%s%s (rule %s%s%s)", finding->what,
                                 finding->object ? ": " : "",
                                 finding->object ? finding->object : "", finding->rule,
                                 finding->asset ? ", asset " : "",
                                 finding->asset ? finding->asset->name : ""));
        print_field("  cited as", finding->command);
    }
    if (!findings.count)
        print_field("signals", "none");
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    bool list = false, windows = false;
    const char *line = NULL, *folder = NULL;
    const struct cli_option options[] = {
        {"list", 0, NULL, "list the rules in force", .flag = &list},
        {"command", 0, "LINE", "show how a command line is judged and redacted", .text = &line},
        {"cwd", 0, "FOLDER", "the working folder for --command", .text = &folder},
        {"windows", 0, NULL, "read --command as Windows would", .flag = &windows},
        {0}};
    struct cli cli;
    struct error error;
    cli_parse(&cli, command, options, argc, argv);
    int status;
    if (cli.arguments.count)
        status = cli_fail(EXIT_USAGE, "check takes no paths; write --config FILE or --rules DIR");
    else if (!cli_load(&cli, &error) || (!line && !list && !sinks_check(cli.config, &error)))
        status = cli_fail(EXIT_USAGE, "%s", error.text);
    else if (line)
        status = explain_command(&cli, line, folder, windows);
    else
        status = list ? list_rules(&cli) : check_examples(&cli);
    cli_free(&cli);
    return cli_finish_output(status);
}

const struct command cmd_check = {
    "check", "[OPTION...]",
    "Validate the configuration and the rules, and run the rules' examples.", run};
