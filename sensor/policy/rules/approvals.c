/* Approvals that name an agent or a provider which no rule can give. */
#include "sensor/policy/rules/model.h"

/* `usual` is the name that the operator is known to have meant, or NULL. */
static void check_name(const char *kind, const char *given, struct text_list known,
                       const char *usual, struct text_list *warnings, struct arena *arena) {
    for (size_t i = 0; i < known.count; i++)
        if (text_glob(given, known.items[i]))
            return;
    const char *fix = suggest_nearest(arena, usual ?: given, known);
    ARENA_PUSH(arena, warnings->items, warnings->count,
               arena_printf(arena, "no %s is named \"%s\", so nothing can match it; %s", kind,
                            given, fix ?: "'agenttap check --list' shows the names"));
}

static const char *agent_of_program(const struct rules *rules, const char *name) {
    const struct filed *at =
        name_set_find(&rules->program_names, name) ?: name_set_find(&rules->shared_names, name);
    return at ? ((const struct program_rule *)at->item)->agent : NULL;
}

struct text_list rules_approval_warnings(const struct rules *rules, const struct approval *approval,
                                         struct arena *arena) {
    struct text_list warnings = {0}, agents = {0}, providers = {0};
    RULES_EACH(struct program_rule, rule, rules, RULE_AGENT)
        ARENA_PUSH(arena, agents.items, agents.count, rule->agent);
    RULES_EACH(struct provider_rule, provider, rules, RULE_PROVIDER)
        ARENA_PUSH(arena, providers.items, providers.count, provider->rule.id);
    /* The engine gives these three without a rule. */
    ARENA_PUSH(arena, agents.items, agents.count, "unknown");
    ARENA_PUSH(arena, providers.items, providers.count, "self-hosted");
    if (rules->config->llm_domains.count)
        ARENA_PUSH(arena, providers.items, providers.count, "custom");
    if (approval->agent)
        check_name("agent", approval->agent, agents,
                   agent_of_program(rules, program_name(approval->agent, arena)), &warnings, arena);
    for (size_t i = 0; i < approval->providers.count; i++) {
        const char *given = approval->providers.items[i];
        const struct provider_name *host = rules_provider(rules, given, strlen(given));
        check_name("provider", given, providers, host ? host->provider : NULL, &warnings, arena);
    }
    return warnings;
}
