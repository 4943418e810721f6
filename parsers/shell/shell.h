/* Command lines and scripts, read as a shell would read them. Nothing is expanded or run, and any
 * text parses: an unclosed quote or bracket ends with the text. Results live in the arena. */
#pragma once
#include "parsers/base/arena.h"

enum { SHELL_MAX_DEPTH = 16 };

enum shell_dialect { SHELL_POSIX, SHELL_POWERSHELL, SHELL_CMD };

struct shell_word {
    const char *text;   /* without quotes and escapes; variables and substitutions as written */
    size_t start, end;  /* where it was written */
    bool quoted;        /* in whole or in part */
    bool substitutes;   /* holds commands, which the script lists too */
    bool only_commands; /* and nothing else, as "$(pwd)" does */
    bool expands;       /* has a $ that no single quote or escape protects */
};

struct shell_words {
    struct shell_word *items;
    size_t count;
};

/* The script's commands from number `first` up to a command are those whose output can reach it,
 * through pipes or substitutions. */
struct shell_pipeline {
    size_t first;
    size_t start; /* where the pipeline was written */
    bool piped;   /* the command is not the pipeline's first */
};

struct shell_command {
    struct shell_words words;   /* leading assignments too, but no keyword such as `then` */
    struct shell_words reads;   /* files after < */
    struct shell_words writes;  /* files after >, which it empties */
    struct shell_words appends; /* files after >> or <> */
    const char *input;          /* a here-document or here-string, or NULL */
    const struct shell_command *piped_from;
    struct shell_pipeline pipeline;
    size_t start, end; /* where it was written, without the body of a here-document */
    size_t scope;      /* 0, or the number of its subshell or substitution */
};

struct shell_script {
    struct shell_command **commands; /* in the order that they would run */
    size_t count;
    /* What is no command: comments, here-documents, and all that is nested too deeply. */
    struct shell_words prose;
    size_t *outer_scopes; /* of each scope */
    size_t scope_count;
};

/* A process's arguments, quoted for a POSIX shell or for CommandLineToArgvW, from byte `start` on.
 * No shell has seen them, so `;` and `|` are ordinary. Appends to `words`, up to `max_count`. */
void shell_split(const char *line, size_t start, bool windows, size_t max_count,
                 struct arena *arena, struct shell_words *words);
struct shell_script shell_parse(const char *text, enum shell_dialect dialect, struct arena *arena);

/* The length of NAME in NAME=VALUE, or 0. */
size_t shell_assignment(const char *word);
/* Some tools put quotes around an argument and escape none inside: sh -c "grep "a b" c". Gives
 * what is between the outer quotes if `text` looks like that, else NULL. */
const char *shell_unwrap_careless(const char *text, struct arena *arena);
/* The script of PowerShell's -EncodedCommand, with `?` for what is not ASCII; NULL if it is bad. */
const char *shell_decode_powershell(const char *base64, struct arena *arena);
