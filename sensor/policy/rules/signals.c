/* What the rules say of each signal. */
#include "sensor/policy/rules/model.h"

static const char *unknown_signal_complaint(const struct rules *rules, const char *name,
                                            struct arena *arena) {
    struct text_list names = {0};
    SIGNALS_EACH(signal, rules->declared_signals)
        ARENA_PUSH(arena, names.items, names.count, signal_name(signal));
    return arena_printf(arena, "is not known; %s", suggest(arena, name, names));
}

bool signal_rule_apply(struct rules *rules, struct reading *reading,
                       const struct signal_rule *rule) {
    enum signal signal;
    const struct node *node = rule->rule.node;
    if (!read_signal(reading, node_child(node, "id"), NULL, &signal))
        return false;
    struct signal_traits *traits = &rules->signals[signal];
    if (!traits->label && !rule->traits.label)
        return value_fail(
            reading, node_child(node, "id"),
            arena_printf(reading->arena, "%s (a new signal needs a label)",
                         unknown_signal_complaint(rules, rule->rule.id, reading->arena)));
    /* A key that is left out keeps its value, so a changed `attack` cannot switch off a risk. */
    traits->label = rule->traits.label ?: traits->label;
    traits->meaning = rule->traits.meaning ?: traits->meaning;
    traits->attack = rule->rule.enabled ? rule->traits.attack ?: traits->attack : NULL;
    traits->risk = node_child(node, "risk") ? rule->traits.risk : traits->risk;
    traits->act = node_child(node, "act") ? rule->traits.act : traits->act;
    traits->severity = node_child(node, "severity") ? rule->traits.severity : traits->severity;
    if (!(rules->declared_signals & SIGNAL_BIT(signal)) && traits->risk) {
        traits->act |= !node_child(node, "act");
        traits->severity = node_child(node, "severity") ? traits->severity : SEVERITY_MEDIUM;
    }
    rules->declared_signals |= SIGNAL_BIT(signal);
    return true;
}

static bool check_uses(const struct rules *rules, struct reading *reading,
                       const struct node *const *uses) {
    SIGNALS_EACH(signal, signals_registered() & ~rules->declared_signals)
        if (uses[signal])
            return value_fail(reading, uses[signal],
                              unknown_signal_complaint(rules, signal_name(signal), reading->arena));
    return true;
}

bool signal_rules_finish(struct rules *rules, struct reading *reading) {
    signal_set disabled = 0;
    RULES_EACH(struct rule, rule, rules, RULE_SIGNAL)
        disabled |= rule->enabled ? 0 : SIGNAL_BIT(signal_named(rule->id)) & ~FIXED_SIGNALS;
    RULES_EACH(struct command_rule, command, rules, RULE_COMMAND)
        ((struct rule *)command)->enabled &= !(disabled & SIGNAL_BIT(command->signal));
    RULES_EACH(struct file_rule, file, rules, RULE_FILE)
        ((struct rule *)file)->enabled &= !(disabled & SIGNAL_BIT(file->signal));

    rules->risk_signals = ~(rules->declared_signals | FIXED_SIGNALS);
    SIGNALS_EACH(signal, rules->declared_signals)
        rules->risk_signals |= rules->signals[signal].risk ? SIGNAL_BIT(signal) : 0;
    return check_uses(rules, reading, reading->signal_uses) &&
           check_uses(rules, reading, rules->config->signal_uses);
}

const struct signal_traits *rules_signal(const struct rules *rules, enum signal signal) {
    static const struct signal_traits undeclared = {
        .risk = true, .severity = SEVERITY_MEDIUM, .act = true};
    return !signal || (rules->declared_signals & SIGNAL_BIT(signal)) ? &rules->signals[signal]
                                                                     : &undeclared;
}

signal_set rules_signals(const struct rules *rules) {
    return rules->declared_signals;
}

signal_set rules_risk_signals(const struct rules *rules) {
    return rules->risk_signals;
}
