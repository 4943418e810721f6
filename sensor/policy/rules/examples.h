/* What `agenttap check` asks of the rules. */
#pragma once
#include "sensor/policy/rules/rules.h"

struct rule_summary {
    const char *kind, *id;
    const char *path; /* where it was written */
    size_t line;
    bool built_in;
    size_t examples;
    struct text_list failures; /* a sentence for each example that does not behave as listed */
};

struct rule_summaries {
    struct rule_summary *items;
    size_t count;
};

/* Lists every enabled rule, and runs the examples of the built-in ones or of the others. */
struct rule_summaries rules_run_examples(const struct rules *rules, bool built_in,
                                         struct arena *arena);
