/* Named lists of words, which other rules take in as ^ID. */
#include "sensor/policy/rules/model.h"
#include "sensor/policy/rules/readers.h"

enum { MAX_NESTING = 4, MAX_WORDS = 1 << 14 }; /* against lists that take each other in */

static const struct list_rule *list_at(const struct rules *rules, const char *caret,
                                       size_t *length) {
    *length = strspn(caret + 1, "abcdefghijklmnopqrstuvwxyz0123456789-");
    RULES_EACH(struct list_rule, list, rules, RULE_LIST)
        if (strncmp(list->rule.id, caret + 1, *length) == 0 && !list->rule.id[*length])
            return list;
    return NULL;
}

/* What stands before and after the name is kept on each word, as in refs/heads/^main-branches. */
static void add_expanded(struct rules *rules, const char *text, unsigned nesting,
                         struct text_list *out) {
    size_t length = 0;
    const char *caret = strchr(text, '^');
    const struct list_rule *list = caret ? list_at(rules, caret, &length) : NULL;
    if (!list || nesting == MAX_NESTING) {
        ARENA_PUSH(&rules->arena, out->items, out->count, text);
        return;
    }
    for (size_t i = 0; i < list->words.count && out->count < MAX_WORDS; i++) {
        const char *word = list->words.items[i], *after = caret + 1 + length;
        if (caret > text || *after)
            word = arena_printf(&rules->arena, "%.*s%s%s", (int)(caret - text), text, word, after);
        add_expanded(rules, word, nesting + 1, out);
    }
}

static void expand_texts(struct rules *rules, struct text_list *texts) {
    struct text_list all = {0};
    for (size_t i = 0; i < texts->count; i++)
        add_expanded(rules, texts->items[i], 0, &all);
    *texts = all;
}

static void expand_patterns(struct rules *rules, const struct patterns *patterns) {
    for (size_t i = 0; i < patterns->count; i++) {
        struct pattern *pattern = &patterns->items[i];
        expand_texts(rules, &pattern->programs);
        for (size_t j = 0; j < pattern->term_count; j++)
            expand_texts(rules, &pattern->terms[j].choices);
    }
}

static void expand_rule(struct rules *rules, struct rule *rule, const struct field *field) {
    for (; field->key; field++) {
        void *member = (char *)rule + field->offset;
        if (field->read == read_commands || field->read == read_arguments)
            expand_patterns(rules, member);
        else if (field->read == read_texts || field->read == read_paths ||
                 field->read == read_program_names || field->read == read_lowered)
            expand_texts(rules, member);
    }
}

void lists_expand(struct rules *rules) {
    for (enum rule_kind kind = 0; kind < RULE_KIND_COUNT; kind++)
        for (size_t i = 0; kind != RULE_LIST && i < rules->lists[kind].count; i++)
            expand_rule(rules, rules->lists[kind].items[i], rule_syntaxes[kind].section.fields);
}

struct text_list list_words(const struct rules *rules, const char *id) {
    RULES_EACH(struct list_rule, list, rules, RULE_LIST)
        if (text_equal(list->rule.id, id))
            return list->words;
    return (struct text_list){0};
}
