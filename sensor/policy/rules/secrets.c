/* Secrets known by their shape. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "sensor/policy/rules/model.h"

bool secret_rule_compile(struct secret_rule *rule, struct error *error) {
    if (!rule->regex)
        return true;
    int code;
    PCRE2_SIZE offset;
    rule->compiled = pcre2_compile((PCRE2_SPTR)rule->regex, PCRE2_ZERO_TERMINATED, PCRE2_NEVER_UTF,
                                   &code, &offset, NULL);
    if (rule->compiled)
        return true;
    PCRE2_UCHAR cause[128];
    pcre2_get_error_message(code, cause, sizeof cause);
    return node_fail(node_child(rule->rule.node, "regex"), error,
                     "regex: %s at character %zu; write it in PCRE2 syntax, in single quotes",
                     (const char *)cause, offset + 1);
}

void secret_rule_free(const struct secret_rule *rule) {
    pcre2_code_free(rule->compiled);
}

void secret_rules_index(struct rules *rules) {
    RULES_EACH(struct secret_rule, rule, rules, RULE_SECRET) {
        list_add_all(&rules->shown_variables, rule->shown_variables, &rules->arena);
        list_add_all(&rules->shown_words, rule->shown_words, &rules->arena);
        list_add_all(&rules->shown_options, rule->shown_options, &rules->arena);
        list_add_all(&rules->safe_words, rule->safe_words, &rules->arena);
        list_add_all(&rules->hidden_after, rule->hidden_after, &rules->arena);
    }
}

static void strip(pcre2_code *regex, pcre2_match_data *match, struct buffer *text) {
    struct buffer out = {0};
    size_t copied = 0;
    /* On first use, since many runs redact nothing. If it fails, the regex is interpreted. */
    pcre2_jit_compile(regex, PCRE2_JIT_COMPLETE);
    while (copied < text->size) {
        int status = pcre2_match(regex, (PCRE2_SPTR)text->data, text->size, copied, PCRE2_NOTEMPTY,
                                 match, NULL);
        if (status == PCRE2_ERROR_NOMATCH)
            break;
        const PCRE2_SIZE *span = pcre2_get_ovector_pointer(match);
        /* Where the matcher gave up, nothing shows that the rest is safe. */
        bool found = status >= 0 && span[0] >= copied && span[1] > span[0];
        buffer_add(&out, text->data + copied, found ? span[0] - copied : 0);
        buffer_add_text(&out, REDACTED);
        copied = found ? span[1] : text->size;
    }
    if (!copied)
        return;
    buffer_add(&out, text->data + copied, text->size - copied);
    buffer_free(text);
    *text = out;
}

void secrets_strip(const struct rules *rules, struct buffer *text) {
    pcre2_match_data *match = pcre2_match_data_create(1, NULL);
    if (!match)
        buffer_truncate(text, 0);
    RULES_EACH(struct secret_rule, rule, rules, RULE_SECRET)
        if (rule->compiled)
            strip(rule->compiled, match, text);
    pcre2_match_data_free(match);
}
