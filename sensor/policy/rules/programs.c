/* Which agent, or which listed program, a process or a container is. */
#include "sensor/policy/rules/walk.h"

/* How a rule was found, from the weakest sign to the strongest. */
enum sign { SIGN_NONE, SIGN_SHARED_NAME, SIGN_NAME, SIGN_PLACE, SIGN_COUNT };

struct search {
    struct walk *walk;
    struct invocation *invocation;
    const char *names[3], *paths[2]; /* any may be NULL */
    bool namesakes;
    const struct program_rule *best;
    unsigned rank;
};

static void index_names(struct rules *rules, struct name_set *set, struct text_list names,
                        const struct program_rule *rule) {
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        name_set_add(set, name, rule, &rules->arena);
        if (rule->agent && set == &rules->program_names && strcspn(name, "*?") > NAME_CUT_LENGTH)
            name_set_add(set, arena_text(&rules->arena, name, NAME_CUT_LENGTH), rule,
                         &rules->arena);
    }
}

static void index_program(struct rules *rules, const struct program_rule *rule) {
    index_names(rules, &rules->program_names, rule->names, rule);
    index_names(rules, &rules->shared_names, rule->shared_names, rule);
    /* A runtime's packages are those of the system, which no launcher runs. */
    if (rule->role != PROCESS_CONTAINER_RUNTIME)
        index_names(rules, &rules->packages, rule->packages, rule);
    for (size_t i = 0; i < rule->paths.count; i++)
        path_set_add(&rules->program_paths, rule->paths.items[i], rule, &rules->arena);
    if (rule->agent)
        index_add(&rules->agents, rule->agent, strlen(rule->agent), rule, &rules->arena);
}

static void add_keyword(struct rules *rules, const char *keyword) {
    struct arena *arena = &rules->arena;
    struct program_rule *rule = arena_alloc(arena, sizeof *rule);
    const char **names = (const char **)arena_alloc(arena, 2 * sizeof *names);
    names[1] = text_lower(arena_strdup(arena, keyword));
    names[0] = *keyword == '@' ? names[1] : program_name(keyword, arena);
    *rule = (struct program_rule){.rule = {.id = keyword, .enabled = true},
                                  .agent = keyword,
                                  .names = {names, 1},
                                  .packages = {names + 1, 1}};
    struct rule_list *agents = &rules->lists[RULE_AGENT];
    ARENA_PUSH(arena, agents->items, agents->count, &rule->rule);
}

void program_rules_index(struct rules *rules) {
    RULES_EACH(struct program_rule, rule, rules, RULE_PROGRAM)
        index_program(rules, rule);
    for (size_t i = 0; i < rules->config->harness_keywords.count; i++)
        add_keyword(rules, rules->config->harness_keywords.items[i]);
    /* Keywords first, so that an agent that the rules know keeps its name and its flags. */
    RULES_EACH(struct program_rule, rule, rules, RULE_AGENT)
        if (!rule->rule.node)
            index_program(rules, rule);
    RULES_EACH(struct program_rule, rule, rules, RULE_AGENT)
        if (rule->rule.node)
            index_program(rules, rule);
}

/* An agent outranks an editor that it runs in, and an editor outranks a mere role. */
static unsigned rank_of(const struct program_rule *rule, enum sign sign) {
    return (rule->agent ? 2U - rule->editor : 0U) * SIGN_COUNT + sign;
}

static bool arguments_fit(struct search *search, struct patterns patterns) {
    return patterns.count &&
           patterns_find(patterns, invocation_arguments(search->walk, search->invocation));
}

static bool runs_under(const struct search *search, struct text_list interpreters) {
    const struct invocation *outer = search->invocation->launched_by;
    if (outer)
        return list_has_glob(interpreters, outer->name) ||
               list_has_glob(interpreters, outer->alias);
    /* A script that has renamed itself still has the interpreter for its executable. */
    const char *name = search->names[1];
    return name && list_has(interpreters,
                            arena_text(search->walk->arena, name, name_without_version(name)));
}

/* A script of a package that the rule does not list is a namesake, whatever runs it. */
static bool shared_name_counts(struct search *search, const struct program_rule *rule) {
    const char *package = search->paths[1] && rule->packages.count
                              ? path_package(search->paths[1], search->walk->arena)
                              : NULL;
    return (!package && runs_under(search, rule->under)) || arguments_fit(search, rule->arguments);
}

static void consider(struct search *search, const struct program_rule *rule, enum sign sign) {
    if (rank_of(rule, sign) <= search->rank || path_fits_any(rule->not_paths, search->paths[0]) ||
        path_fits_any(rule->not_paths, search->paths[1]))
        return;
    if (!search->namesakes && (arguments_fit(search, rule->not_arguments) ||
                               (sign == SIGN_SHARED_NAME && !shared_name_counts(search, rule))))
        return;
    search->best = rule;
    search->rank = rank_of(rule, sign);
}

static void consider_named(struct search *search, const struct name_set *set, const char *name,
                           enum sign sign) {
    for (const struct filed *at = name ? name_set_find(set, name) : NULL; at; at = at->next)
        consider(search, at->item, sign);
}

static void consider_placed(const void *rule, void *search) {
    consider(search, rule, SIGN_PLACE);
}

static struct search search_for(struct walk *walk, struct invocation *invocation, bool namesakes) {
    struct search search = {walk, invocation, {invocation->name}, .namesakes = namesakes};
    const struct event_process *process = invocation->process;
    const char *written = invocation->program.text;
    bool windows = invocation->setting.windows;
    if (process && process->path) {
        search.paths[0] = path_normal(process->path, NULL, windows, walk->arena);
        search.names[1] = program_name(process->path, walk->arena);
    }
    if (process && process->name && !text_equal(process->name, search.names[0]))
        search.names[2] = program_name(process->name, walk->arena);
    if (strpbrk(written, "/\\") && !(process && text_equal(process->path, written)))
        search.paths[1] = path_normal(written, NULL, windows, walk->arena);
    const struct rules *rules = walk->rules;
    for (size_t i = 0; i < COUNT(search.paths); i++)
        if (search.paths[i]) {
            path_set_search(&rules->program_paths, search.paths[i], consider_placed, &search);
            consider_named(&search, &rules->packages, path_package(search.paths[i], walk->arena),
                           SIGN_PLACE);
        }
    consider_named(&search, &rules->packages, invocation->package, SIGN_PLACE);
    for (size_t i = 0; i < COUNT(search.names); i++)
        if (!i || !text_equal(search.names[i], search.names[0])) {
            consider_named(&search, &rules->program_names, search.names[i], SIGN_NAME);
            consider_named(&search, &rules->shared_names, search.names[i], SIGN_SHARED_NAME);
        }
    return search;
}

const struct program_rule *invocation_program(struct walk *walk, struct invocation *invocation,
                                              bool namesakes) {
    return search_for(walk, invocation, namesakes).best;
}

/* Only a few subcommands may come first, so that no prompt or option's value can pass for this. */
static bool is_inquiry(struct search *search) {
    enum { MAX_WORDS = 3, MAX_SUBCOMMAND = 16 };
    struct arguments last = *invocation_arguments(search->walk, search->invocation);
    if (!last.count || last.count > MAX_WORDS)
        return false;
    for (; last.count > 1; last.items++, last.count--)
        if (last.items->kind != ARGUMENT_OPERAND || strlen(last.items->word->text) > MAX_SUBCOMMAND)
            return false;
    const char *text = last.items->word->text;
    return text_equal(text, "--version") || text_equal(text, "--help") || text_equal(text, "-h") ||
           (strlen(last.items->letters) <= 1 && patterns_find(search->best->inquiries, &last));
}

static void search_line(struct walk *walk, const struct event_process *process, const char *line,
                        bool windows, struct search *best) {
    walk_process(walk, process, line, windows);
    for (size_t i = 0; i < walk->count; i++) {
        struct search search = search_for(walk, walk->invocations[i], false);
        if (search.rank > best->rank)
            *best = search;
    }
}

const struct program_rule *process_program(const struct rules *rules,
                                           const struct event_process *process, bool windows,
                                           struct process_match *match) {
    struct search search = {0};
    arena_reset(rules->scratch);
    struct walk walk = {.rules = rules, .arena = rules->scratch}, other = walk;
    search_line(&walk, process, process->command_line, windows, &search);
    if (process->unshuffled_line)
        search_line(&other, process, process->unshuffled_line, windows, &search);
    const struct program_rule *rule = search.best;
    *match = (struct process_match){0};
    if (!rule)
        return NULL;
    *match = (struct process_match){rule->agent, rule->editor, .role = rule->role,
                                    .inquiry = rule->agent && is_inquiry(&search)};
    for (size_t i = 0; i < COUNT(search.names); i++)
        match->agent_helper |= list_has_glob(rule->helpers, search.names[i]);
    return rule;
}

struct process_match rules_match_process(const struct rules *rules,
                                         const struct event_process *process, bool windows) {
    struct process_match match;
    process_program(rules, process, windows, &match);
    return match;
}

static bool is_named_after(const char *name, const char *agent) {
    size_t length = strlen(agent);
    return strncasecmp(name, agent, length) == 0 && (!name[length] || name[length] == '-');
}

const char *rules_agent_of_container(const struct rules *rules, const char *name,
                                     const char *image) {
    char repository[256] = "";
    if (image) { /* without tag or digest */
        const char *base = path_base(image);
        size_t length = (size_t)(base - image) + strcspn(base, ":@");
        memcpy(repository, image, MIN(length, sizeof repository - 1));
    }
    name = name ? name + (*name == '/') : "";
    const char *found = NULL;
    RULES_EACH(struct program_rule, rule, rules, RULE_AGENT) {
        /* A name that other programs share says as little for a container as for a process. */
        bool named = !rule->editor && !list_has(rule->shared_names, rule->agent) &&
                     is_named_after(name, rule->agent);
        if ((named || list_has_glob(rule->containers, name) ||
             list_has_glob(rule->images, repository)) &&
            (!found || strlen(rule->agent) > strlen(found)))
            found = rule->agent;
    }
    return found;
}

bool rules_agent_uses_provider(const struct rules *rules, const char *agent, const char *provider) {
    const struct filed *at = agent ? index_find(&rules->agents, agent, strlen(agent)) : NULL;
    while (at && !list_has_glob(((const struct program_rule *)at->item)->providers, provider))
        at = at->next;
    return at != NULL;
}

bool rules_agent_has_back_end(const struct rules *rules, const char *agent, const char *name) {
    const struct filed *at = agent ? index_find(&rules->agents, agent, strlen(agent)) : NULL;
    while (at && !host_patterns_fit(((const struct program_rule *)at->item)->back_ends, name))
        at = at->next;
    return at != NULL;
}

bool rules_is_runtime_package(const struct rules *rules, const struct event_package *package) {
    RULES_EACH(struct program_rule, rule, rules, RULE_PROGRAM)
        if (rule->role == PROCESS_CONTAINER_RUNTIME && list_has_glob(rule->packages, package->name))
            return true;
    return false;
}
