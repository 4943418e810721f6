/* Judges each program that a command line would run. */
#include "sensor/policy/rules/judge.h"

static const char *whole_line(struct judging *judging) {
    if (!judging->redacted)
        judging->redacted = walk_redact(&judging->walk);
    return judging->redacted;
}

static const char *cited_command(struct judging *judging) {
    const char **cited = &judging->cited[judging->fed];
    /* What one order of a shuffled line shows, the other may hide. */
    if (!*cited && judging->walk.invocations[0]->process->unshuffled_line)
        *cited = whole_line(judging);
    if (!*cited)
        *cited = walk_cite(&judging->walk, judging->judged, judging->fed, &judging->work);
    return *cited;
}

void judging_add(struct judging *judging, struct finding finding) {
    struct findings *all = &judging->findings;
    size_t same_signal = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct finding *earlier = &all->items[i];
        if (earlier->signal != finding.signal || earlier->asset != finding.asset)
            continue;
        /* The limit is by signal and asset, so that no flood of one kind can hide another. */
        if (++same_signal == MAX_FINDINGS || finding.signal == SIGNAL_PRODUCTION ||
            (text_equal(earlier->rule, finding.rule) &&
             text_equal(earlier->object, finding.object)))
            return;
    }
    finding.command =
        judging->walk.invocations[0]->process->command_line ? cited_command(judging) : NULL;
    ARENA_PUSH(judging->walk.arena, all->items, all->count, finding);
}

const char *judging_shown(struct judging *judging, const char *text) {
    enum { MAX_OBJECT = 256 };
    if (!text || !*text || strlen(text) > MAX_OBJECT)
        return NULL;
    if (strcasestr(cited_command(judging), text))
        return text;
    /* A variable that an earlier command set may have named it. */
    bool inherited = judging->judged->setting.environment.count > 0;
    return inherited && strcasestr(whole_line(judging), text) ? text : NULL;
}

const char *judging_path(struct judging *judging, const struct setting *setting, const char *text) {
    struct walk walk = judging->walk;
    walk.arena = walk.rules->scratch;
    arena_reset(walk.arena);
    walk.budget = judging->work < MAX_WORK;
    const char *path = walk_path(&walk, setting, text);
    judging->work += strlen(path);
    return path;
}

static const char *option_value(const struct arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->count; i++)
        if (text_equal(arguments->items[i].name, name))
            return arguments->items[i].value;
    return NULL;
}

static bool apply_pattern(struct judging *judging, const struct pattern *pattern) {
    struct invocation *invocation = judging->judged;
    const struct command_rule *rule = pattern->rule;
    /* First, since rules for any program ask this of every command. */
    if ((rule->target == TARGET_CODE && !invocation->runs_input) ||
        (rule->target == TARGET_SAVED_CODE && !dataflow_runs_saved_file(judging, rule)))
        return false;
    const struct arguments *arguments = invocation_arguments(&judging->walk, invocation);
    struct finding finding = {rule->signal, rule->rule.id, rule->what, .asset = judging->asset};
    size_t rest;
    /* After an unknown program, a bare name may be only a mention. */
    if ((invocation->guessed && !arguments->count &&
         (rule->signal != SIGNAL_VALIDATION || pattern->term_count)) ||
        !pattern_fits(pattern, arguments, &rest) || patterns_find(rule->unless, arguments))
        return false;
    judging->fed = rule->fed_by.count && rule->target != TARGET_SAVED_CODE;
    if ((judging->fed && !dataflow_is_fed(judging, rule)) ||
        (rule->before.count && !dataflow_is_followed(judging, rule)))
        return false;
    /* For a rule without a signal, target_found() itself adds the findings, so excuses go first. */
    if ((!rule->signal && finding_is_excused(judging, rule, &finding)) ||
        !target_found(judging, rule, rest, &finding) || finding_is_excused(judging, rule, &finding))
        return false;
    if (rule->signal == SIGNAL_SANDBOX) {
        finding.container_name = judging_shown(judging, option_value(arguments, "--name"));
        finding.container_image = judging_shown(judging, invocation->subject);
    }
    if (rule->signal != SIGNAL_DESTRUCTIVE && rule->signal != SIGNAL_PUBLISH)
        finding.asset = NULL;
    judging_add(judging, finding);
    if (finding.asset && finding.asset != judging->asset)
        judging_add(judging, (struct finding){SIGNAL_PRODUCTION, "protected-asset",
                                              "named a protected asset", finding.object,
                                              .asset = finding.asset});
    return true;
}

/* Each signal is given once, by the last rule that fits. */
static void apply_commands(struct judging *judging, bool has_prompt) {
    const struct index *commands = &judging->walk.rules->commands;
    struct pattern_queue queue = invocation_patterns(judging->judged, commands);
    if (!queue.by_name && !has_prompt && !judging->judged->subcommand &&
        invocation_is_unknown(&judging->walk, judging->judged))
        queue.by_name = index_find(commands, UNKNOWN_PROGRAM, strlen(UNKNOWN_PROGRAM));
    queue.for_any = has_prompt ? NULL : index_find(commands, "*", 1);
    signal_set given = 0;
    for (const struct pattern *pattern; (pattern = pattern_next(&queue));) {
        const struct command_rule *rule = pattern->rule;
        if ((!judging->only || judging->only == &rule->rule) &&
            !(given & SIGNAL_BIT(rule->signal)) && apply_pattern(judging, pattern))
            given |= SIGNAL_BIT(rule->signal);
    }
    judging->fed = false;
}

static void apply_redirections(struct judging *judging, struct shell_words files,
                               enum signal signal) {
    for (size_t i = 0; i < files.count; i++) {
        const char *path = judging_path(judging, &judging->judged->setting, files.items[i].text);
        const struct file_rule *rule =
            file_rule_find(judging->walk.rules, path, USE_SIGNAL, signal);
        /* A shell loop that reads a project's variables loads them, as `source` would. */
        if (rule && (*judging->judged->name || !rule->agents_too))
            judging_add(
                judging,
                (struct finding){signal, rule->rule.id, rule->what,
                                 judging_shown(judging, files.items[i].text),
                                 .asset = signal == SIGNAL_DESTRUCTIVE ? judging->asset : NULL});
    }
}

static void judge_redirections(struct judging *judging, const struct shell_command *command) {
    apply_redirections(judging, command->reads, SIGNAL_CREDENTIALS);
    apply_redirections(judging, command->writes, SIGNAL_DESTRUCTIVE);
    for (size_t i = 0; i < command->writes.count; i++)
        judge_changed_file(judging, command->writes.items[i].text, CHANGE_ANY);
    for (size_t i = 0; i < command->appends.count; i++)
        judge_changed_file(judging, command->appends.items[i].text, CHANGE_WRITE);
}

static void judge_invocation(struct judging *judging, struct invocation *invocation) {
    struct walk *walk = &judging->walk;
    judging->judged = invocation;
    judging->cited[0] = judging->cited[1] = NULL;
    judging->forwarded = false;
    const struct program_rule *program = invocation_program(walk, invocation, false);
    bool agent = program && program->agent;
    if (agent && patterns_find(program->bypass, invocation_arguments(walk, invocation)))
        judging_add(judging,
                    (struct finding){SIGNAL_OVERPRIVILEGED, program->rule.id,
                                     "turned approval prompts off", .object = program->agent});
    judging->work += invocation->setting.input ? strlen(invocation->setting.input) : 0;
    /* An agent's arguments are its prompt, where a name is only talk. */
    judging->asset = agent ? NULL : assets_named(judging, invocation);
    apply_commands(judging, agent && !program->editor);
    if (invocation->command) {
        forwards_add(judging, invocation, &judging->forwards);
        const struct invocation *outer = invocation->launched_by;
        if (outer->command != invocation->command && invocation->setting.place != PLACE_CONTAINER)
            judge_redirections(judging, invocation->command);
    }
}

struct findings command_judge(const struct rules *rules, const struct rule *only,
                              const struct event_process *process,
                              const struct command_context *context, struct arena *arena) {
    struct judging judging = {.context = *context, .only = only};
    struct event_process placed = *process;
    placed.cwd = process->cwd ?: context->workspace;
    const char *lines[] = {process->command_line, process->unshuffled_line};
    if (process->unshuffled_line)
        judging.redacted = rules_redact_command(rules, process, context->windows, arena);
    for (size_t line = 0; line < (process->unshuffled_line ? 2U : 1U); line++) {
        judging.walk = (struct walk){.rules = rules, .arena = arena, .whole = true};
        walk_process(&judging.walk, &placed, lines[line], context->windows);
        judging.workspace = context->workspace
                                ? path_normal(context->workspace, "/", context->windows, arena)
                                : judging.walk.start;
        for (size_t i = 0; i < judging.walk.count && judging.work < MAX_WORK; i++)
            judge_invocation(&judging, judging.walk.invocations[i]);
    }
    bool housekeeping = judging.findings.count && judging_is_housekeeping(&judging);
    return housekeeping ? (struct findings){0} : judging.findings;
}

struct findings rules_judge_process(const struct rules *rules, const struct event_process *process,
                                    const struct command_context *context, struct arena *arena) {
    return command_judge(rules, NULL, process, context, arena);
}
