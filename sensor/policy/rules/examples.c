#include "sensor/policy/rules/examples.h"

#include <stdlib.h>

#include "sensor/policy/rules/fingerprints.h"
#include "sensor/policy/rules/judge.h"

/* The folder that examples run in, and the text that a secret's example must lose. */
#define POSIX_FOLDER "/home/ana/shop"
#define WINDOWS_FOLDER "C:\\Users\\ana\\shop"
#define WINDOWS_PROMPT "C:> "
#define CANARY "s3cr3t"

struct trial {
    const struct rules *rules;
    struct arena *arena;
    const char *text;
    struct event_process process;
    bool windows;
};

static struct trial trial_of(const struct rules *rules, const char *text, struct arena *arena) {
    struct trial trial = {rules, arena, text, .windows = text_starts(text, WINDOWS_PROMPT)};
    trial.text += trial.windows ? strlen(WINDOWS_PROMPT) : 0;
    trial.process.command_line = trial.text;
    trial.process.cwd = trial.windows ? WINDOWS_FOLDER : POSIX_FOLDER;
    return trial;
}

static struct walk walk_of(const struct trial *trial) {
    struct walk walk = {.rules = trial->rules, .arena = trial->arena, .whole = true};
    walk_process(&walk, &trial->process, trial->text, trial->windows);
    return walk;
}

/* Splits "TEXT [PORT]". */
static const char *without_port(const struct trial *trial, uint16_t *port) {
    size_t length = strcspn(trial->text, " ");
    *port = (uint16_t)strtoul(trial->text + length, NULL, 10);
    return arena_text(trial->arena, trial->text, length);
}

static bool try_provider(const struct trial *trial, const struct rule *rule) {
    const char *name = text_lower(arena_strdup(trial->arena, trial->text));
    const struct provider_name *found = rules_provider(trial->rules, name, strlen(name));
    return found && text_equal(found->provider, rule->id);
}

static bool try_destination(const struct trial *trial, const struct rule *rule) {
    struct endpoint server = {0};
    const char *name = without_port(trial, &server.port);
    if (ip_parse(name, &server.ip))
        name = NULL;
    return (const void *)destination_find(trial->rules, name, server) == rule;
}

static bool try_inference(const struct trial *trial, const struct rule *rule) {
    uint16_t port;
    const char *path = without_port(trial, &port);
    return inference_fits((const void *)rule, cursor_of(path, strlen(path)), port);
}

/* What follows a label such as "(image) ", or NULL if the example does not start with it. */
static const char *after_label(const struct trial *trial, const char *label) {
    return text_starts(trial->text, label) ? trial->text + strlen(label) : NULL;
}

static bool try_program(const struct trial *trial, const struct rule *rule) {
    const struct program_rule *program = (const void *)rule;
    const char *container = after_label(trial, "(container) "),
               *image = after_label(trial, "(image) ");
    if (container || image) {
        const char *agent = rules_agent_of_container(trial->rules, container, image);
        return agent && text_equal(agent, program->agent);
    }
    const char *bypass = after_label(trial, "(bypass) "),
               *inquiry = after_label(trial, "(inquiry) ");
    const char *housekeeping = after_label(trial, "(housekeeping) ");
    struct event_process process = trial->process;
    process.command_line = bypass ?: inquiry ?: housekeeping ?: trial->text;
    if (bypass) {
        struct findings findings =
            rules_judge_process(trial->rules, &process,
                                &(struct command_context){.windows = trial->windows}, trial->arena);
        return findings.count && text_equal(findings.items[0].rule, rule->id);
    }
    if (housekeeping) {
        struct walk walk = {.rules = trial->rules, .arena = trial->arena, .whole = true};
        walk_process(&walk, &process, housekeeping, trial->windows);
        return invocation_fits(&walk, walk.invocations[0], program->housekeeping);
    }
    struct process_match match;
    return process_program(trial->rules, &process, trial->windows, &match) == program &&
           (!inquiry || match.inquiry);
}

static bool try_tool(const struct trial *trial, const struct rule *rule) {
    return (const void *)walk_of(trial).invocations[0]->tool == rule;
}

/* A launcher's example starts a program named `target`. */
static bool try_launcher(const struct trial *trial, const struct rule *rule) {
    struct walk walk = walk_of(trial);
    for (size_t i = 0; i < walk.count; i++) {
        const struct invocation *invocation = walk.invocations[i];
        bool target = text_equal(invocation->name, "target");
        for (; target && invocation; invocation = invocation->launched_by) {
            const struct invocation *outer = invocation->launched_by;
            const struct filed *any =
                invocation->guessed ? index_find(&walk.rules->launchers, "*", 1) : NULL;
            if (any ? ((const struct pattern *)any->item)->rule == (const void *)rule
                    : outer && (const void *)outer->launcher == rule)
                return true;
        }
    }
    return false;
}

static bool try_file(const struct trial *trial, const struct rule *rule) {
    const struct file_rule *file = (const void *)rule;
    if (file->use == USE_TEMPORARY)
        return trial->text[file_without_suffix(file, trial->text)] != '\0';
    struct walk walk = walk_of(trial);
    return file_rule_fits(file, walk_path(&walk, &walk.invocations[0]->setting, trial->text));
}

static bool try_command(const struct trial *trial, const struct rule *rule) {
    struct findings findings =
        command_judge(trial->rules, rule, &trial->process,
                      &(struct command_context){.windows = trial->windows}, trial->arena);
    /* One that changes files is reported under the file's rule. */
    if (!((const struct command_rule *)rule)->signal)
        return findings.count > 0;
    for (size_t i = 0; i < findings.count; i++)
        if (findings.items[i].rule == rule->id)
            return true;
    return false;
}

static bool try_statement(const struct trial *trial, const struct rule *rule) {
    return statement_fits(trial->rules, (const void *)rule, trial->text, trial->arena);
}

static bool try_excuse(const struct trial *trial, const struct rule *rule) {
    struct judging judging = {.walk = walk_of(trial)};
    const struct excuse_rule *excuse = (const void *)rule;
    /* The last command, or where its output matters, any. */
    for (size_t i = excuse->into.count ? 0 : judging.walk.count - 1; i < judging.walk.count; i++) {
        judging.judged = judging.walk.invocations[i];
        if (excuse_fits(&judging, excuse))
            return true;
    }
    return false;
}

/* A forward's example opens the local port 7777. */
static bool try_forward(const struct trial *trial, const struct rule *rule) {
    enum { EXAMPLE_PORT = 7777 };
    struct judging judging = {.walk = walk_of(trial)};
    struct forwards forwards = {0};
    judging.judged = judging.walk.invocations[0];
    return (const void *)forwards_add(&judging, judging.judged, &forwards) == rule &&
           forwards.count && forwards.items[0].port == EXAMPLE_PORT;
}

/* "(host) NAME", or a command line, perhaps with " => " and the name that it must give. */
static bool try_mcp(const struct trial *trial, const struct rule *rule) {
    (void)rule;
    const char *text = trial->text, *arrow = strstr(text, " => ");
    const char *host = after_label(trial, "(host) ");
    if (host)
        return rules_is_mcp_host(trial->rules, host, strlen(host));
    struct event_process process = trial->process;
    process.command_line = arrow ? arena_text(trial->arena, text, (size_t)(arrow - text)) : text;
    const char *name = rules_mcp_server(trial->rules, &process, trial->windows, trial->arena);
    return name && (!arrow || text_equal(name, arrow + strlen(" => ")));
}

/* "BYTES HOST JA4" for the prompts, then "HOST JA4" for each other connection. */
static bool try_fingerprint(const struct trial *trial, const struct rule *rule) {
    char *rest;
    struct wire_client client = {.request =
                                     strtoull(arena_strdup(trial->arena, trial->text), &rest, 10)};
    struct hello *hellos = NULL;
    size_t count = 0;
    for (char *state, *name = strtok_r(rest, " ", &state); name; name = strtok_r(NULL, " ", &state))
        ARENA_PUSH(trial->arena, hellos, count,
                   ((struct hello){name, strtok_r(NULL, " ", &state)}));
    if (!count)
        return false;
    client.prompts = hellos[0];
    client.sides = hellos + 1;
    client.side_count = count - 1;
    return text_equal(rules_likely_agent(trial->rules, &client),
                      ((const struct fingerprint_rule *)rule)->agent);
}

static bool try_secret(const struct trial *trial, const struct rule *rule) {
    (void)rule;
    const char *line =
        rules_redact_command(trial->rules, &trial->process, trial->windows, trial->arena);
    return strcasestr(trial->text, CANARY) ? !strcasestr(line, CANARY)
                                           : strstr(line, REDACTED) != NULL;
}

static bool (*const trials[RULE_KIND_COUNT])(const struct trial *, const struct rule *) = {
    [RULE_PROVIDER] = try_provider,   [RULE_DESTINATION] = try_destination,
    [RULE_INFERENCE] = try_inference, [RULE_AGENT] = try_program,
    [RULE_PROGRAM] = try_program,     [RULE_TOOL] = try_tool,
    [RULE_LAUNCHER] = try_launcher,   [RULE_FILE] = try_file,
    [RULE_COMMAND] = try_command,     [RULE_EXCUSE] = try_excuse,
    [RULE_FORWARD] = try_forward,     [RULE_MCP] = try_mcp,
    [RULE_SECRET] = try_secret,       [RULE_FINGERPRINT] = try_fingerprint,
    [RULE_STATEMENT] = try_statement};

static void run_examples(const struct rules *rules, enum rule_kind kind, const struct rule *rule,
                         bool wanted, struct rule_summary *summary, struct arena *arena) {
    struct text_list examples = wanted ? rule->match : rule->no_match;
    for (size_t i = 0; i < examples.count; i++) {
        struct trial trial = trial_of(rules, examples.items[i], arena);
        summary->examples++;
        if (trials[kind](&trial, rule) == wanted)
            continue;
        const struct node *list = node_child(rule->node, wanted ? "match" : "no_match");
        const struct node *example = list->kind == NODE_LIST ? &list->children[i] : list;
        ARENA_PUSH(
            arena, summary->failures.items, summary->failures.count,
            arena_printf(arena, "%s:%u: the rule \"%s\" %s: %s", example->path, example->line,
                         rule->id,
                         wanted ? "must match this, and does not" : "must not match this, and does",
                         example->text));
    }
}

struct rule_summaries rules_run_examples(const struct rules *rules, bool built_in,
                                         struct arena *arena) {
    struct rule_summaries all = {0};
    for (enum rule_kind kind = 0; kind < RULE_KIND_COUNT; kind++)
        RULES_EACH(struct rule, rule, rules, kind) {
            if (!rule->node) /* made from the configuration */
                continue;
            struct rule_summary summary = {rule_syntaxes[kind].key, rule->id, rule->node->path,
                                           rule->node->line, .built_in = rule->built_in};
            if (rule->built_in == built_in && kind == RULE_FORMAT) {
                summary.examples =
                    feed_formats_run_examples(rules->formats, rule->id, &summary.failures, arena);
            } else if (rule->built_in == built_in) {
                run_examples(rules, kind, rule, true, &summary, arena);
                run_examples(rules, kind, rule, false, &summary, arena);
            }
            ARENA_PUSH(arena, all.items, all.count, summary);
        }
    return all;
}
