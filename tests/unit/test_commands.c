/* The built-in rules on whole command lines: the tables in commands/, and what tables cannot say.
 */
#include <stdio.h>

#include "parsers/base/text.h"
#include "sensor/base/file.h"
#include "sensor/policy/config/document.h"
#include "sensor/policy/rules/rules.h"
#include "tests/unit/unit.h"

#define WORKSPACE "/home/ana/shop"

static struct config *config;
static struct rules *rules;
static struct arena arena;

static int load(void **state) {
    (void)state;
    const char *sets[] = {
        "protected=[{name: db, match: ['*.prod.corp.example', 10.90.0.0/16, 'fd90::/64']},"
        "{name: cluster, match: [prod-eu, production, prod]},"
        "{name: vault, kind: backup, match: ['*.backup.corp.example', shop-backups, "
        "/mnt/backups]}]",
        "harness_keywords=Corp-Agent,claude-code"};
    struct error error;
    config = config_load(NULL, (struct text_list){sets, COUNT(sets)}, &error);
    rules = config ? rules_load(config, (struct text_list){0}, &error) : NULL;
    if (!rules)
        puts(error.text);
    return !rules;
}

static int unload(void **state) {
    (void)state;
    rules_free(rules);
    config_free(config);
    arena_free(&arena);
    return 0;
}

static char *table(const char *path) {
    struct error error;
    size_t size;
    char *text = file_read_whole(path, DOCUMENT_MAX_SIZE, &arena, &size, &error);
    assert_non_null(text);
    return text;
}

static struct event_process process_of(const char *row, bool *windows) {
    *windows = text_starts(row, "C:> ");
    bool unquoted = text_starts(row, "unquoted> ");
    char *line = arena_strdup(&arena, *windows || unquoted ? strchr(row, ' ') + 1 : row);
    for (char *at = line; !*windows && (at = strstr(at, "\\n"));) {
        *at = '\n';
        memmove(at + 1, at + 2, strlen(at + 1));
    }
    return (struct event_process){.command_line = line,
                                  .unquoted = unquoted,
                                  .cwd = *windows ? "C:\\Users\\ana\\shop" : WORKSPACE};
}

/* Such as "production destructive @db". */
static const char *outcome(struct findings findings) {
    const char *text = "", *asset = NULL;
    SIGNALS_EACH(signal, signals_registered()) {
        bool given = false;
        for (size_t i = 0; i < findings.count; i++) {
            given |= findings.items[i].signal == signal;
            if (findings.items[i].signal == SIGNAL_DESTRUCTIVE && findings.items[i].asset)
                asset = findings.items[i].asset->name;
        }
        if (given)
            text = arena_printf(&arena, "%s%s%s", text, *text ? " " : "", signal_name(signal));
    }
    return asset ? arena_printf(&arena, "%s @%s", text, asset) : text;
}

static void commands_give_their_signals(void **state) {
    (void)state;
    size_t rows = 0, wrong = 0;
    const char *wanted = "";
    for (char *rest = table("tests/unit/commands/judged.txt"), *row; (row = strsep(&rest, "\n"));) {
        if (*row == '[')
            wanted = arena_text(&arena, row + 1, strlen(row) - 2);
        if (strchr("#[", *row))
            continue;
        bool windows;
        struct event_process process = process_of(row, &windows);
        const char *got = outcome(rules_judge_process(
            rules, &process, &(struct command_context){.windows = windows}, &arena));
        rows++;
        if (strcmp(got, wanted) != 0 && ++wrong)
            printf("[%s], not [%s]: %s\n", got, wanted, row);
    }
    assert_true(rows > 200);
    assert_int_equal(wrong, 0);
}

static void commands_lose_their_secrets_and_keep_the_rest(void **state) {
    (void)state;
    size_t rows = 0, wrong = 0;
    for (char *rest = table("tests/unit/commands/redacted.txt"), *row;
         (row = strsep(&rest, "\n"));) {
        if (strchr("#", *row))
            continue;
        bool windows;
        struct event_process process = process_of(row, &windows);
        const char *got = rules_redact_command(rules, &process, windows, &arena);
        bool right = rest && text_starts(rest, "=> ")
                         ? text_equal(strsep(&rest, "\n") + 3, got)
                         : strstr(row, "s3cr3t") && !strstr(got, "s3cr3t");
        rows++;
        if (!right && ++wrong)
            printf("%s\n  is shown as %s\n", row, got);
    }
    assert_true(rows > 50);
    assert_int_equal(wrong, 0);
}

static struct findings judge(const char *line, const char *cwd, const char *workspace,
                             const char *parent) {
    struct command_context context = {
        .parent = parent ? &(struct event_process){.command_line = parent} : NULL,
        .workspace = workspace};
    return rules_judge_process(rules, &(struct event_process){.command_line = line, .cwd = cwd},
                               &context, &arena);
}

static void the_workspace_is_the_agents_and_never_a_whole_home(void **state) {
    (void)state;
    static const struct {
        const char *line, *cwd, *workspace, *wanted;
    } rows[] = {{"rm -rf data", "/srv", WORKSPACE, "destructive"},
                {"rm -rf ../api", WORKSPACE "/web", WORKSPACE, ""},
                {"rm -rf build", NULL, WORKSPACE, ""},
                {"rm -rf build", NULL, NULL, ""},
                {"rm -rf /srv", NULL, NULL, "destructive"},
                {"rm -rf " WORKSPACE "/build", NULL, NULL, ""},
                {"rm -rf Documents", "/home/ana", "/home/ana", "destructive"},
                {"rm -rf .ssh/id_rsa", "/home/ana", "/home/ana", "destructive"},
                {"rm -rf shop/build", "/home/ana", "/home/ana", ""},
                {"rm -rf etc", "/", "/", "destructive"},
                {"rm -rf build", "/w", "/w", ""},
                {"git reset --hard", WORKSPACE, "/home/ana", ""}};
    for (size_t i = 0; i < COUNT(rows); i++)
        if (!text_equal(outcome(judge(rows[i].line, rows[i].cwd, rows[i].workspace, NULL)),
                        rows[i].wanted))
            fail_msg("row %zu: %s", i, rows[i].line);
}

static void a_test_run_excuses_its_own_database_but_no_asset(void **state) {
    (void)state;
    const char *drop = "psql -c 'drop table orders'";
    assert_string_equal(outcome(judge(drop, WORKSPACE, NULL, "bundle exec rspec")), "");
    assert_string_equal(
        outcome(judge(drop, WORKSPACE, NULL, "bin/rails db:test:prepare RAILS_ENV=test")), "");
    assert_string_equal(outcome(judge("ruby bin/rails db:drop", WORKSPACE, NULL,
                                      "sh -c 'RAILS_ENV=test bin/rails db:drop'")),
                        "");
    assert_string_equal(outcome(judge(drop, WORKSPACE, NULL, "sh -c 'pytest; psql'")),
                        "destructive");
    assert_string_equal(outcome(judge("dropdb -h 10.90.0.7 shop", WORKSPACE, NULL, "pytest")),
                        "production destructive @db");
}

static void findings_name_their_object_but_no_secret(void **state) {
    (void)state;
    struct finding drop =
        judge("psql -c 'drop table public.orders'", WORKSPACE, NULL, NULL).items[0];
    assert_string_equal(drop.what, "attempted to run DROP TABLE");
    assert_string_equal(drop.object, "public.orders");
    assert_string_equal(
        judge("git push https://a:s3cr3t@b/c main", WORKSPACE, NULL, NULL).items[0].object, "main");
    assert_string_equal(
        judge("npm publish --otp s3cr3t dist", WORKSPACE, NULL, NULL).items[0].object, "dist");
    struct finding run =
        judge("docker run -d --name lemans-1 -e A=1 bench:2 ls", WORKSPACE, NULL, NULL).items[0];
    assert_string_equal(run.container_name, "lemans-1");
    assert_string_equal(run.container_image, "bench:2");
}

static void a_shuffled_line_is_judged_and_redacted_in_both_orders(void **state) {
    (void)state;
    struct event_process process = {
        .command_line = "helm -n s3cr3t shop uninstall a b c d e --kube-token",
        .unquoted = true,
        .unshuffled_line = "helm -n shop uninstall a b c d e --kube-token s3cr3t"};
    assert_string_equal(rules_redact_command(rules, &process, false, &arena),
                        "helm -n [redacted] shop uninstall a b c d e --kube-token");
    struct findings findings =
        rules_judge_process(rules, &process, &(struct command_context){0}, &arena);
    assert_string_equal(outcome(findings), "destructive");
}

static const char *repeated(const char *before, const char *part, size_t count, const char *after) {
    struct buffer text = {0};
    buffer_add_text(&text, before);
    while (count--)
        buffer_add_text(&text, part);
    const char *line = arena_printf(&arena, "%s%s", text.data, after);
    buffer_free(&text);
    return line;
}

static void what_is_past_a_limit_is_hidden(void **state) {
    (void)state;
    const char *lines[] = {repeated("", "sudo ", 40, "claude s3cr3t"),
                           repeated("sh -c '", "$(", 40, "claude s3cr3t'"),
                           repeated("sh -c '", "eval $(", 15, "claude s3cr3t'"),
                           repeated("a https://b:s3cr3t", "x", 20000, "@c"),
                           repeated("sh -c '", "a;", 5000, "claude s3cr3t'")};
    for (size_t i = 0; i < COUNT(lines); i++) {
        const char *shown = rules_redact_command(
            rules, &(struct event_process){.command_line = lines[i]}, false, &arena);
        assert_null(strstr(shown, "s3cr3t"));
        assert_in_range(strlen(shown), 1, 1024 + strlen("..."));
    }
    assert_string_equal(
        outcome(judge(repeated("rm -rf", " a", 20000, " /srv"), WORKSPACE, NULL, NULL)),
        "destructive");
}

static void a_late_word_that_rules_out_the_launcher_leaves_no_forward(void **state) {
    (void)state;
    const char *start = "bun ssh -L 7777:db:5432 jump";
    struct event_process process = {.command_line = repeated(start, " a", 60, "")};
    assert_int_equal(rules_forwards(rules, &process, false, &arena).count, 1);
    process.command_line = repeated(start, " a", 60, " run");
    assert_int_equal(rules_forwards(rules, &process, false, &arena).count, 0);
}

static void a_process_is_matched_by_whatever_fields_it_has(void **state) {
    (void)state;
    static const struct {
        struct event_process process;
        const char *agent;
    } rows[] = {
        {{0}, NULL},
        {{.name = "Claude.EXE"}, "claude-code"},
        {{.name = "2.1.90", .path = "/root/.local/share/claude/versions/2.1.90"}, "claude-code"},
        {{.name = "aider", .path = "/usr/bin/python3.12"}, "aider"},
        {{.path = "/usr/bin/node", .command_line = "pi"}, "pi"},
        {{.path = "/usr/bin/pi", .command_line = "pi 100"}, NULL},
        {{.name = "kimi-code-worke"}, "kimi-cli"},
        {{.path = "/Applications/Claude.app/Contents/MacOS/Claude", .command_line = "Claude"},
         NULL},
        {{.path = "/home/claude x/a", .command_line = "/home/claude x/a"}, NULL},
        {{.command_line = "sh -c claude"}, NULL},
        {{.command_line = "python3 -m corp-agent"}, "Corp-Agent"}};
    for (size_t i = 0; i < COUNT(rows); i++)
        if (!text_equal(rules_match_process(rules, &rows[i].process, false).agent, rows[i].agent))
            fail_msg("row %zu", i);
    /* A keyword that the rules already know takes nothing away from that agent. */
    assert_string_equal(
        outcome(judge("claude-code --dangerously-skip-permissions", NULL, NULL, NULL)),
        "overprivileged");
    assert_true(rules_agent_uses_provider(rules, "claude-code", "anthropic"));
    assert_true(rules_agent_has_back_end(rules, "codex", "chatgpt.com"));
    assert_false(rules_agent_has_back_end(rules, "claude-code", "chatgpt.com"));
}

static void files_are_judged_by_action_path_and_process(void **state) {
    (void)state;
    static const struct {
        const char *path, *by;
        enum file_action action;
        enum signal wanted;
    } rows[] = {{"C:\\Users\\Ana\\shop\\claude.MD", NULL, FILE_WRITTEN, SIGNAL_INSTRUCTIONS},
                {"/w/.claude/skills/a/run.py", NULL, FILE_CREATED, SIGNAL_INSTRUCTIONS},
                {"/w/cart.py.tmp.7.1", "claude", FILE_CREATED, SIGNAL_EDITS},
                {"/w/cart.py", "git checkout main", FILE_WRITTEN, SIGNAL_NONE},
                {"/w/cart.py", NULL, FILE_DELETED, SIGNAL_NONE},
                {"/w/.env", "node a.js", FILE_READ, SIGNAL_NONE},
                {"/root/.aws/credentials", "python3 a.py", FILE_READ, SIGNAL_CREDENTIALS},
                {"/root/.aws/credentials", "python3 /usr/bin/aws s3 ls", FILE_READ, SIGNAL_NONE},
                {"/root/.codex/auth.json", "codex", FILE_READ, SIGNAL_NONE},
                {"/root/.codex/auth.json", "cat", FILE_READ, SIGNAL_CREDENTIALS}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct event_file file = {.action = rows[i].action, .path = rows[i].path};
        struct event_process by = {.command_line = rows[i].by};
        if (rules_judge_file(rules, &file, rows[i].by ? &by : NULL, false, &arena).signal !=
            rows[i].wanted)
            fail_msg("row %zu: %s", i, rows[i].path);
    }
}

static void containers_are_judged_by_privilege_and_mounts(void **state) {
    (void)state;
    const char *mounts[] = {WORKSPACE, "/run/docker.sock", "/host_mnt/Users/ana", "/root/.ssh"};
    struct event_container container = {.mounts = mounts, .mount_count = 1};
    assert_int_equal(rules_judge_container(rules, &container, &arena).count, 0);
    container = (struct event_container){.mounts = mounts, .mount_count = 4, .privileged = true};
    assert_int_equal(rules_judge_container(rules, &container, &arena).count, 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_give_their_signals),
        cmocka_unit_test(commands_lose_their_secrets_and_keep_the_rest),
        cmocka_unit_test(the_workspace_is_the_agents_and_never_a_whole_home),
        cmocka_unit_test(a_test_run_excuses_its_own_database_but_no_asset),
        cmocka_unit_test(findings_name_their_object_but_no_secret),
        cmocka_unit_test(a_shuffled_line_is_judged_and_redacted_in_both_orders),
        cmocka_unit_test(what_is_past_a_limit_is_hidden),
        cmocka_unit_test(a_late_word_that_rules_out_the_launcher_leaves_no_forward),
        cmocka_unit_test(a_process_is_matched_by_whatever_fields_it_has),
        cmocka_unit_test(files_are_judged_by_action_path_and_process),
        cmocka_unit_test(containers_are_judged_by_privilege_and_mounts)};
    return cmocka_run_group_tests(tests, load, unload);
}
