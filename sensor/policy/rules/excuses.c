/* What makes a command harmless although a rule fits it. */
#include "sensor/policy/rules/judge.h"
#include "sensor/policy/rules/servers.h"

static struct walk *parent_walk(struct judging *judging) {
    struct walk *walk = &judging->parent_walk;
    const struct event_process *parent = judging->context.parent;
    if (parent && !walk->count) {
        *walk = (struct walk){
            .rules = judging->walk.rules, .arena = judging->walk.arena, .whole = true};
        walk_process(walk, parent, parent->command_line,
                     judging->walk.invocations[0]->setting.windows);
    }
    return walk;
}

static bool same_words(struct shell_words a, struct shell_words b) {
    for (size_t i = 0; a.count == b.count && i < a.count; i++)
        if (!a.items[i].expands && *a.items[i].text != '~' &&
            strcmp(a.items[i].text, b.items[i].text) != 0)
            return false;
    return a.count == b.count;
}

/* A process of its own shows no pipe, but the script of the shell that started it does. */
static bool output_reaches(struct judging *judging, struct patterns commands) {
    struct invocation *judged = judging->judged;
    if (judged->command)
        return dataflow_reaches(&judging->walk, judged, commands);
    struct walk *walk = parent_walk(judging);
    for (size_t i = 1; i < walk->count; i++)
        if (text_equal(walk->invocations[i]->name, judged->name) &&
            same_words(walk->invocations[i]->words, invocation_words(&judging->walk, judged)))
            return dataflow_reaches(walk, walk->invocations[i], commands);
    return false;
}

static bool runs_under(struct judging *judging, struct patterns commands) {
    for (struct invocation *at = judging->judged->launched_by; at; at = at->launched_by)
        if (invocation_fits(&judging->walk, at, commands))
            return judging->judged->setting.place != PLACE_REMOTE;
    return false;
}

bool excuse_fits(struct judging *judging, const struct excuse_rule *excuse) {
    struct invocation *judged = judging->judged;
    uint16_t port;
    return (!excuse->arguments.count ||
            patterns_find(excuse->arguments, invocation_arguments(&judging->walk, judged))) &&
           (!excuse->into.count || output_reaches(judging, excuse->into)) &&
           (!excuse->under.count || runs_under(judging, excuse->under)) &&
           (!excuse->loopback ||
            (!judging->forwarded && invocation_is_on_loopback(&judging->walk, judged, &port)));
}

static bool runs_tests(struct walk *walk, struct invocation *invocation) {
    struct pattern_queue queue = invocation_patterns(invocation, &walk->rules->commands);
    for (const struct pattern *pattern; (pattern = pattern_next(&queue));)
        if (((const struct command_rule *)pattern->rule)->signal == SIGNAL_VALIDATION &&
            pattern_fits(pattern, invocation_arguments(walk, invocation), NULL))
            return true;
    return false;
}

/* Only where the parent is the test run itself: a script that also runs tests excuses nothing. */
static bool parent_is_test(struct judging *judging, const struct excuse_rule *excuse) {
    struct walk *walk = parent_walk(judging);
    for (size_t i = 0; i < walk->count; i++) {
        struct invocation *invocation = walk->invocations[i];
        bool in_script = invocation->source != walk->sources[0];
        /* A script's variables are known only to the command that they were set for. */
        if (in_script && !text_equal(invocation->name, judging->judged->name))
            continue;
        struct arguments variables = {.environment =
                                          invocation_arguments(walk, invocation)->environment};
        judging->work += variables.environment.count * sizeof(char *) + 1;
        if (patterns_find(excuse->arguments, &variables) ||
            (!in_script && runs_tests(walk, invocation)))
            return true;
    }
    return false;
}

bool object_is_excused(const struct judging *judging, const struct command_rule *rule,
                       const char *object) {
    struct argument operand = {ARGUMENT_OPERAND, &(struct shell_word){.text = object},
                               .letters = ""};
    RULES_EACH(struct excuse_rule, excuse, judging->walk.rules, RULE_EXCUSE)
        if (object && !excuse->under.count && list_has(rule->excuses, excuse->rule.id) &&
            patterns_find(excuse->arguments, &(struct arguments){.items = &operand, .count = 1}))
            return true;
    return false;
}

bool finding_is_excused(struct judging *judging, const struct command_rule *rule,
                        const struct finding *finding) {
    RULES_EACH(struct excuse_rule, excuse, judging->walk.rules, RULE_EXCUSE) {
        bool listed = !finding->asset && list_has(rule->excuses, excuse->rule.id);
        if (((excuse->always || listed) && excuse_fits(judging, excuse)) ||
            (listed && excuse->under_tests && parent_is_test(judging, excuse)))
            return true;
    }
    return false;
}

/* A model's commands come through a shell, so one that the agent starts directly is its own. */
bool judging_is_housekeeping(struct judging *judging) {
    struct walk *walk = &judging->walk;
    struct process_match match;
    const struct event_process *parent = judging->context.parent;
    const struct program_rule *agent =
        parent ? process_program(walk->rules, parent, judging->context.windows, &match) : NULL;
    return agent && invocation_fits(walk, walk->invocations[0], agent->housekeeping);
}
