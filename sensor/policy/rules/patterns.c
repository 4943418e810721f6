#include "sensor/policy/rules/patterns.h"

#include "parsers/base/text.h"
#include "sensor/policy/rules/model.h"

enum { MAX_TERMS = 16 };

static struct text_list split_choices(char *text, struct arena *arena) {
    size_t count = 1;
    for (const char *at = text; (at = strchr(at, '|')); at++)
        count++;
    struct text_list choices = {(const char **)arena_alloc(arena, count * sizeof(char *)), count};
    for (size_t i = 0; i < count; i++)
        choices.items[i] = strsep(&text, "|");
    return choices;
}

static enum term_kind kind_of(const char *text) {
    if (strcmp(text, "...") == 0)
        return TERM_SKIP;
    if (text[0] == '$')
        return text[1] ? TERM_VARIABLE : TERM_END;
    if (text[0] == '<')
        return TERM_INPUT;
    if (text[0] == '>' && text[1])
        return TERM_FILE;
    bool slash_option = text[0] == '/' && !text[1 + strcspn(text + 1, "/")];
    return (text[0] == '-' || slash_option) && text[1] ? TERM_OPTION : TERM_OPERAND;
}

static const char *compile_term(char *text, struct arena *arena, struct term *term) {
    term->negated = *text == '!';
    term->choices = split_choices(text + term->negated, arena);
    for (size_t i = 0; i < term->choices.count; i++) {
        const char **choice = &term->choices.items[i];
        if (!**choice)
            return "has an empty choice; leave no space around | or after !";
        if (i && kind_of(*choice) != term->kind)
            return "mixes options and operands in one choice; write two patterns";
        term->kind = kind_of(*choice);
        *choice +=
            term->kind == TERM_VARIABLE || term->kind == TERM_INPUT || term->kind == TERM_FILE;
    }
    return NULL;
}

const char *pattern_compile(const char *text, bool with_program, struct arena *arena,
                            struct pattern *out) {
    struct term terms[MAX_TERMS] = {0};
    char *rest = arena_strdup(arena, text);
    *out = (struct pattern){0};
    for (char *word; (word = strsep(&rest, " \n"));) {
        const char *complaint = NULL;
        if (!*word)
            continue;
        if (with_program && !out->programs.count)
            out->programs = split_choices(text_lower(word), arena);
        else if (out->term_count == MAX_TERMS)
            complaint = "has more than 16 words; shorten it";
        else
            complaint = compile_term(word, arena, &terms[out->term_count++]);
        if (complaint)
            return complaint;
    }
    if (!out->programs.count && !out->term_count)
        return "is blank; fill it in or remove it";
    for (size_t i = 0; i < out->programs.count; i++) {
        const char *name = out->programs.items[i];
        if (!*name || *name == '-' || (strpbrk(name, "*?/\\") && strcmp(name, "*") != 0))
            return "must start with a program's bare name, or with * for any";
    }
    out->terms = arena_copy(arena, terms, out->term_count * sizeof *terms);
    return NULL;
}

static bool is_switched_off(const struct argument *option) {
    static const char *const denials[] = {"false", "$false", "none", "no", "0"};
    for (size_t i = 0; option->attached && i < COUNT(denials); i++)
        if (strcasecmp(option->value, denials[i]) == 0)
            return true;
    return false;
}

static bool option_has_name(const struct argument *option, const char *choice, size_t length) {
    if (length == 2 && choice[0] == '-' && choice[1] != '*')
        return strchr(option->letters, choice[1]) ||
               (strncmp(option->name, choice, 2) == 0 && !option->name[2]);
    char name[64];
    if (choice[0] != option->name[0] || length >= sizeof name)
        return false;
    memcpy(name, choice, length);
    name[length] = '\0';
    return text_glob(name, option->name);
}

static bool option_fits(const struct argument *option, const char *choice) {
    size_t length = strcspn(choice, "=");
    if (!option_has_name(option, choice, length))
        return false;
    return choice[length] ? option->value && text_glob(choice + length + 1, option->value)
                          : !is_switched_off(option);
}

static bool any_word_fits(struct text_list choices, struct shell_words words) {
    for (size_t i = 0; i < words.count; i++)
        if (list_has_glob(choices, words.items[i].text))
            return true;
    return false;
}

/* Whether the term is met anywhere in the command. */
static bool is_present(const struct term *term, const struct arguments *arguments) {
    if (term->kind == TERM_INPUT)
        return list_has_glob(term->choices, arguments->input);
    const struct shell_command *command = arguments->command;
    if (term->kind == TERM_FILE)
        return command && (any_word_fits(term->choices, command->writes) ||
                           any_word_fits(term->choices, command->appends));
    if (term->kind == TERM_VARIABLE) {
        for (size_t i = 0; i < arguments->environment.count; i++)
            if (list_has_glob(term->choices, arguments->environment.items[i]))
                return true;
        return false;
    }
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        if (term->kind == TERM_OPERAND && argument_may_be_operand(argument) &&
            list_has_glob(term->choices, argument->word->text))
            return true;
        if (term->kind == TERM_OPTION && argument->kind == ARGUMENT_OPTION)
            for (size_t j = 0; j < term->choices.count; j++)
                if (option_fits(argument, term->choices.items[j]))
                    return true;
    }
    return false;
}

/* Finds the term's operand at or after `*at`. Only a word that may be a value can be passed. */
static bool take_operand(const struct term *term, const struct arguments *arguments, bool skipping,
                         size_t *at) {
    while (*at < arguments->count) {
        const struct argument *argument = &arguments->items[(*at)++];
        if (argument_may_be_operand(argument) && list_has_glob(term->choices, argument->word->text))
            return true;
        if (argument->kind == ARGUMENT_OPERAND && !skipping)
            break;
    }
    return false;
}

static bool no_operand_left(const struct arguments *arguments, size_t at) {
    while (at < arguments->count && arguments->items[at].kind != ARGUMENT_OPERAND)
        at++;
    return at == arguments->count;
}

bool pattern_fits(const struct pattern *pattern, const struct arguments *arguments, size_t *rest) {
    size_t at = 0;
    bool skipping = false;
    for (size_t i = 0; i < pattern->term_count; i++) {
        const struct term *term = &pattern->terms[i];
        if (term->kind == TERM_SKIP) {
            skipping = true;
        } else if (term->kind == TERM_END) {
            if (!no_operand_left(arguments, at))
                return false;
        } else if (term->kind == TERM_OPERAND && !term->negated) {
            if (!take_operand(term, arguments, skipping, &at))
                return false;
            skipping = false;
        } else if (is_present(term, arguments) == term->negated) {
            return false;
        }
    }
    if (rest)
        *rest = at;
    return true;
}

const struct pattern *patterns_find(struct patterns patterns, const struct arguments *arguments) {
    for (size_t i = 0; i < patterns.count; i++)
        if (pattern_fits(&patterns.items[i], arguments, NULL))
            return &patterns.items[i];
    return NULL;
}

static bool term_names_option(const struct term *term, const struct argument *option) {
    for (size_t i = 0; term->kind == TERM_OPTION && i < term->choices.count; i++) {
        const char *choice = term->choices.items[i];
        size_t length = strcspn(choice, "=");
        if (strncmp(choice, option->name, length) == 0 && !option->name[length])
            return true;
    }
    return false;
}

bool patterns_name_option(struct patterns patterns, const struct argument *option) {
    for (size_t i = 0; i < patterns.count; i++)
        for (size_t j = 0; j < patterns.items[i].term_count; j++)
            if (term_names_option(&patterns.items[i].terms[j], option))
                return true;
    return false;
}
