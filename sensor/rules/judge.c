/* Judges each program that a command line would run. */
#include "sensor/rules/judge.h"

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
    ARENA_PUSH(judging->walk.arena, all->items, all->count, finding);
}

const char *judging_shown(struct judging *judging, const char *text) {
    enum { MAX_OBJECT = 256 };
    if (!text || !*text || strlen(text) > MAX_OBJECT)
        return NULL;
    if (!judging->redacted)
        judging->redacted = walk_redact(&judging->walk);
    return strcasestr(judging->redacted, text) ? text : NULL;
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

bool excuse_fits(const struct excuse_rule *excuse, const struct arguments *arguments) {
    return patterns_find(excuse->arguments, arguments) != NULL;
}

static bool runs_tests(struct walk *walk, struct invocation *invocation) {
    const struct filed *lists[2];
    invocation_patterns(invocation, &walk->rules->commands, lists);
    for (size_t i = 0; i < COUNT(lists); i++)
        for (const struct filed *at = lists[i]; at; at = at->next) {
            const struct pattern *pattern = at->item;
            if (((const struct command_rule *)pattern->rule)->signal == SIGNAL_VALIDATION &&
                pattern_fits(pattern, invocation_arguments(walk, invocation), NULL))
                return true;
        }
    return false;
}

/* Only where the parent is the test run itself: a script that also runs tests excuses nothing. */
static bool parent_is_test(struct judging *judging, const struct excuse_rule *excuse) {
    struct walk *walk = &judging->parent_walk;
    if (judging->parent && !walk->count) {
        *walk = (struct walk){
            .rules = judging->walk.rules, .arena = judging->walk.arena, .whole = true};
        walk_process(walk, judging->parent, judging->parent->command_line,
                     judging->walk.invocations[0]->setting.windows);
    }
    for (size_t i = 0; i < MIN(walk->count, MAX_PARENT_COMMANDS); i++) {
        struct invocation *invocation = walk->invocations[i];
        bool in_script = invocation->source != walk->sources[0];
        /* A script's variables are known only to the command that they were set for. */
        if (in_script && !text_equal(invocation->name, judging->judged->name))
            continue;
        struct arguments variables = {.environment =
                                          invocation_arguments(walk, invocation)->environment};
        if (excuse_fits(excuse, &variables) || (!in_script && runs_tests(walk, invocation)))
            return true;
    }
    return false;
}

bool object_is_excused(const struct judging *judging, const struct command_rule *rule,
                       const char *object) {
    struct argument operand = {ARGUMENT_OPERAND, &(struct shell_word){.text = object},
                               .letters = ""};
    RULES_EACH(struct excuse_rule, excuse, judging->walk.rules, RULE_EXCUSE)
        if (object && list_has(rule->excuses, excuse->rule.id) &&
            excuse_fits(excuse, &(struct arguments){.items = &operand, .count = 1}))
            return true;
    return false;
}

static bool is_excused(struct judging *judging, const struct command_rule *rule,
                       const struct finding *finding) {
    RULES_EACH(struct excuse_rule, excuse, judging->walk.rules, RULE_EXCUSE) {
        bool listed = !finding->asset && list_has(rule->excuses, excuse->rule.id);
        if (((excuse->always || listed) && excuse_fits(excuse, &judging->judged->arguments)) ||
            (listed && excuse->under_tests && parent_is_test(judging, excuse)))
            return true;
    }
    return false;
}

static const char *option_value(const struct arguments *arguments, const char *name) {
    for (size_t i = 0; i < arguments->count; i++)
        if (text_equal(arguments->items[i].name, name))
            return arguments->items[i].value;
    return NULL;
}

static bool apply_pattern(struct judging *judging, struct invocation *invocation,
                          const struct pattern *pattern) {
    const struct command_rule *rule = pattern->rule;
    const struct arguments *arguments = invocation_arguments(&judging->walk, invocation);
    struct finding finding = {rule->signal, rule->rule.id, rule->what, .asset = judging->asset};
    size_t rest;
    if (!pattern_fits(pattern, arguments, &rest) || patterns_find(rule->unless, arguments) ||
        !target_found(judging, rule, invocation, rest, &finding) ||
        is_excused(judging, rule, &finding))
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
static void apply_commands(struct judging *judging, struct invocation *invocation) {
    const struct filed *lists[3];
    invocation_patterns(invocation, &judging->walk.rules->commands, lists);
    lists[2] = index_find(&judging->walk.rules->commands, "*", 1);
    uint32_t given = 0;
    for (size_t i = 0; i < COUNT(lists); i++)
        for (const struct filed *at = lists[i]; at; at = at->next) {
            const struct pattern *pattern = at->item;
            const struct command_rule *rule = pattern->rule;
            if ((!judging->only || judging->only == &rule->rule) &&
                !(given & SIGNAL_BIT(rule->signal)) && apply_pattern(judging, invocation, pattern))
                given |= SIGNAL_BIT(rule->signal);
        }
}

static void apply_redirections(struct judging *judging, const struct invocation *invocation,
                               struct shell_words files, enum signal signal) {
    for (size_t i = 0; invocation->setting.place != PLACE_CONTAINER && i < files.count; i++) {
        const char *path = judging_path(judging, &invocation->setting, files.items[i].text);
        const struct file_rule *rule =
            file_rule_find(judging->walk.rules, path, USE_SIGNAL, signal);
        if (rule)
            judging_add(
                judging,
                (struct finding){signal, rule->rule.id, rule->what,
                                 judging_shown(judging, files.items[i].text),
                                 .asset = signal == SIGNAL_DESTRUCTIVE ? judging->asset : NULL});
    }
}

static void judge_invocation(struct judging *judging, struct invocation *invocation) {
    struct walk *walk = &judging->walk;
    const struct program_rule *program = invocation_program(walk, invocation, false);
    bool agent = program && program->agent;
    if (agent && patterns_find(program->bypass, invocation_arguments(walk, invocation)))
        judging_add(judging,
                    (struct finding){SIGNAL_OVERPRIVILEGED, program->rule.id,
                                     "turned approval prompts off", .object = program->agent});
    judging->judged = invocation;
    judging->work += invocation->setting.input ? strlen(invocation->setting.input) : 0;
    /* An agent's arguments are its prompt, where a name is only talk. */
    judging->asset = agent ? NULL : assets_named(judging, invocation);
    if (!agent || program->editor)
        apply_commands(judging, invocation);
    if (invocation->command) {
        apply_redirections(judging, invocation, invocation->command->reads, SIGNAL_CREDENTIALS);
        apply_redirections(judging, invocation, invocation->command->writes, SIGNAL_DESTRUCTIVE);
    }
}

struct findings command_judge(const struct rules *rules, const struct rule *only,
                              const struct event_process *process,
                              const struct event_process *parent, bool windows,
                              const char *workspace, struct arena *arena) {
    struct judging judging = {.parent = parent, .only = only};
    struct event_process placed = *process;
    placed.cwd = process->cwd ? process->cwd : workspace;
    const char *lines[] = {process->command_line, process->unshuffled_line};
    if (process->unshuffled_line) /* what one order shows, the other may hide */
        judging.redacted = rules_redact_command(rules, process, windows, arena);
    for (size_t line = 0; line < (process->unshuffled_line ? 2U : 1U); line++) {
        judging.walk = (struct walk){.rules = rules, .arena = arena, .whole = true};
        walk_process(&judging.walk, &placed, lines[line], windows);
        judging.workspace =
            workspace ? path_normal(workspace, "/", windows, arena) : judging.walk.start;
        for (size_t i = 0; i < judging.walk.count && judging.work < MAX_WORK; i++)
            judge_invocation(&judging, judging.walk.invocations[i]);
    }
    return judging.findings;
}

struct findings rules_judge_command(const struct rules *rules, const struct event_process *process,
                                    const struct event_process *parent, bool windows,
                                    const char *workspace, struct arena *arena) {
    return command_judge(rules, NULL, process, parent, windows, workspace, arena);
}
