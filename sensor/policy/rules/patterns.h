/* A command's arguments, and patterns for them such as "git push --force|-f". */
#pragma once
#include "parsers/shell/shell.h"
#include "sensor/policy/config/config.h"

struct option_syntax;

enum argument_kind {
    ARGUMENT_OPERAND,
    ARGUMENT_OPTION,
    ARGUMENT_VALUE,  /* of the option before it */
    ARGUMENT_EITHER, /* follows an option that no rule describes: its value, or an operand */
};

struct argument {
    enum argument_kind kind;
    const struct shell_word *word;
    /* Options only. */
    const char *name;    /* with its dashes */
    const char *letters; /* of -abc, where that may mean -a -b -c; else "" */
    const char *value;   /* attached or in the next word; or NULL */
    bool attached;
};

struct arguments {
    struct argument *items;
    size_t count;
    struct text_list environment;        /* NAME=VALUE */
    const char *input;                   /* text known to be on standard input, or NULL */
    const struct shell_command *command; /* for its redirections; or NULL */
};

/* Reads one option or operand. `next` may be NULL. True if the option surely takes `next`. */
bool argument_read(const struct shell_word *word, const struct shell_word *next,
                   const struct option_syntax *syntax, bool windows, struct arena *arena,
                   struct argument *out);
struct arguments arguments_read(struct shell_words words, const struct option_syntax *syntax,
                                bool windows, struct arena *arena);
static inline bool argument_may_be_operand(const struct argument *argument) {
    return argument->kind == ARGUMENT_OPERAND || argument->kind == ARGUMENT_EITHER;
}
/* Whether the argument is one of these options, and its value would belong to that one. */
bool option_is_one_of(const struct argument *argument, struct text_list names);

enum term_kind {
    TERM_OPERAND,
    TERM_SKIP,
    TERM_END,
    TERM_OPTION,
    TERM_VARIABLE,
    TERM_INPUT,
    TERM_FILE
};

struct term {
    enum term_kind kind;
    bool negated;
    struct text_list choices;
};

struct pattern {
    struct text_list programs; /* none in a pattern for arguments alone */
    struct term *terms;
    size_t term_count;
    const void *rule;
};

struct patterns {
    struct pattern *items;
    size_t count;
};

/* Gives a complaint, or NULL. */
const char *pattern_compile(const char *text, bool with_program, struct arena *arena,
                            struct pattern *out);
/* `rest` is set to the index after the last operand that the pattern named; it may be NULL. */
bool pattern_fits(const struct pattern *pattern, const struct arguments *arguments, size_t *rest);
const struct pattern *patterns_find(struct patterns patterns, const struct arguments *arguments);
/* Whether a term of these patterns names the option, whatever its value. */
bool patterns_name_option(struct patterns patterns, const struct argument *option);
