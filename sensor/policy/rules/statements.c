/* Turns the rules under `statements` into the verbs that the readers of SQL and Redis look for. */
#include <ctype.h>
#include <stdio.h>

#include "parsers/wire/database.h"
#include "sensor/policy/rules/model.h"

enum { PHRASE_LONGEST = 35 }; /* so that it fits a verb after "ALTER TABLE " */

static bool is_redis(enum verb_form form) {
    return form == VERB_REDIS || form == VERB_REDIS_SCRIPT;
}

/* Puts the phrase in upper case. Returns what is wrong with it, or NULL. */
static const char *normalise(enum verb_form form, char *phrase) {
    const char *inner = is_redis(form) ? "0123456789_.-" : "0123456789_";
    size_t spaces = 0;
    for (char *at = phrase; *at; at++) {
        bool follows_word = at > phrase && at[-1] != ' ';
        if (!isalpha((uint8_t)*at) &&
            !(follows_word && (*at == ' ' ? at[1] != '\0' : strchr(inner, *at) != NULL)))
            return "must be plain keywords with one space between them";
        *at = (char)toupper((uint8_t)*at);
        spaces += *at == ' ';
    }
    if (!*phrase || strlen(phrase) > PHRASE_LONGEST)
        return "must have 1 to 35 characters";
    if (form == VERB_SQL_ROWS && !text_equal(phrase, "DELETE") && !text_equal(phrase, "UPDATE"))
        return "does not fit this form; write DELETE or UPDATE";
    return form == VERB_REDIS && spaces > 1
               ? "is too exact; write a command and at most its first argument"
               : NULL;
}

static bool normalise_all(struct reading *reading, const struct node *node, enum verb_form form,
                          struct text_list phrases) {
    for (size_t i = 0; i < phrases.count; i++) {
        char *phrase = arena_strdup(reading->arena, phrases.items[i]);
        const char *fault = normalise(form, phrase);
        if (fault)
            return node_fail(node, reading->error, "%s: \"%s\" %s", node->key, phrases.items[i],
                             fault);
        phrases.items[i] = phrase;
    }
    return true;
}

bool statement_rule_finish(struct reading *reading, const struct node *map, void *out) {
    const struct statement_rule *rule = out;
    if (!rule->phrases.count && !rule->except.count)
        return node_fail(map, reading->error, "the rule \"%s\" needs phrases or except",
                         rule->rule.id);
    if (rule->verb && (!*rule->verb || strlen(rule->verb) >= VERB_SIZE))
        return value_fail(reading, node_child(map, "verb"), "must have 1 to 47 bytes");
    if (rule->min_keys && rule->form != VERB_REDIS)
        return value_fail(reading, node_child(map, "min_keys"), "needs the form redis");
    return normalise_all(reading, node_child(map, "phrases"), rule->form, rule->phrases) &&
           normalise_all(reading, node_child(map, "except"), rule->form, rule->except);
}

static struct verb verb_of(const struct statement_rule *rule, const char *phrase) {
    static const char *const leads[VERB_FORM_COUNT] = {
        [VERB_SQL_ALTERATION] = "ALTER TABLE ", [VERB_REDIS_SCRIPT] = "EVAL "};
    struct verb verb = {.min_keys = rule->min_keys};
    snprintf(verb.phrase, sizeof verb.phrase, "%s", phrase);
    if (rule->verb)
        snprintf(verb.name, sizeof verb.name, "%s", rule->verb);
    else
        snprintf(verb.name, sizeof verb.name, "%s%s", leads[rule->form] ?: "", phrase);
    return verb;
}

/* The longest phrase decides, and among equals a harmless one. A script may fit several that have
 * nothing in common, so there only the harmless ones go before the order of the rules. */
static size_t rank_of(enum verb_form form, const struct verb *verb) {
    return (form == VERB_REDIS_SCRIPT ? 0 : 2 * strlen(verb->phrase)) + !*verb->name;
}

static void add_verb(struct rules *rules, enum verb_form form, struct verb verb) {
    struct verb_list *list = &rules->verbs.forms[form];
    size_t at = list->count;
    ARENA_PUSH(&rules->arena, list->items, list->count, verb);
    for (; at && rank_of(form, &list->items[at - 1]) < rank_of(form, &verb); at--)
        list->items[at] = list->items[at - 1];
    list->items[at] = verb;
}

void statement_rules_index(struct rules *rules) {
    RULES_EACH(struct statement_rule, rule, rules, RULE_STATEMENT) {
        for (size_t i = 0; i < rule->phrases.count; i++)
            add_verb(rules, rule->form, verb_of(rule, rule->phrases.items[i]));
        for (size_t i = 0; i < rule->except.count; i++) {
            struct verb harmless = verb_of(rule, rule->except.items[i]);
            memset(harmless.name, 0, sizeof harmless.name);
            add_verb(rules, rule->form, harmless);
        }
    }
}

const struct verbs *rules_verbs(const struct rules *rules) {
    return &rules->verbs;
}

static void keep_action(void *action, const struct database_statement *statement) {
    *(struct sql_action *)action = statement->action;
}

/* Sends it as an inline command, after one that shows the reader that this is Redis. */
static void judge_redis(const struct verbs *verbs, const char *text, struct sql_action *action,
                        struct arena *arena) {
    const char *lines = arena_printf(arena, "PING\r\n%s\r\n", text);
    struct database_bytes input = {.bytes = cursor_of(lines, strlen(lines)), .from_client = true};
    struct database_reader *reader = database_reader_new();
    if (reader)
        database_read(reader, &input, verbs, keep_action, action);
    database_reader_free(reader);
}

bool statement_fits(const struct rules *rules, const struct statement_rule *rule, const char *text,
                    struct arena *arena) {
    struct sql_action action = {0};
    if (is_redis(rule->form))
        judge_redis(&rules->verbs, text, &action, arena);
    else
        sql_find_destructive(cursor_of(text, strlen(text)), SQL_STANDARD, &rules->verbs, &action);
    for (size_t i = 0; i < rule->phrases.count; i++)
        if (text_equal(verb_of(rule, rule->phrases.items[i]).name, action.verb))
            return true;
    return !rule->phrases.count && *action.verb;
}
