/* Takes a command line apart into every program that it would run: through wrappers, interpreters,
 * package launchers and nested scripts. Matching, judging and redaction all start from this. */
#pragma once
#include "sensor/policy/rules/model.h"

enum { WALK_MAX_INVOCATIONS = 4096, WALK_MAX_DEPTH = 16, WALK_MAX_VARIABLES = 64 };

/* Of a variable. */
#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* The program of a PowerShell expression, whose text is its one operand. */
#define EXPRESSION_PROGRAM "powershell-expression"

/* Under this name, rules apply to each program that no other rule knows. */
#define UNKNOWN_PROGRAM "unknown-program"

/* Stands in for a folder that the record or the script does not tell. */
#define UNKNOWN_FOLDER "/?/?"

/* A text that words were read from: the command line, or a script inside another source. */
struct script_source {
    const char *text;
    enum shell_dialect dialect;
    struct script_source *outer; /* NULL for the command line, and for a script on standard input */
    size_t start, end;           /* in the outer text */
    bool decoded;
    const struct invocation *launched_by; /* NULL for the command line */
    struct shell_words prose;             /* parts that were not read as commands */
    struct shell_words assignments;
    struct edit *edits; /* the redactor's */
    size_t edit_count;
};

/* What a program inherits. */
struct setting {
    const char *folder; /* in normal form */
    enum place place;
    bool windows;
    struct text_list environment;
    const char *input;
};

struct invocation {
    const char *name;  /* as program_name() gives it; "" for a redirection alone */
    const char *alias; /* another name under which rules know it, or NULL */
    const char *package;
    const struct tool_rule *tool;         /* never NULL */
    const struct launcher_rule *launcher; /* where it starts another program */
    const char *subject;                  /* a launcher's host, image or container */
    const struct event_process *process;  /* only for the process itself */
    const struct asset *reached;          /* where what it starts will run; the judge's */
    struct invocation *launched_by;
    unsigned depth;
    /* Places in the walk's list: its own, the end of those that it starts, and the first of those
     * before it whose output can reach it. */
    size_t index, end, upstream;
    bool runs_input; /* the code that it runs comes from those */
    bool guessed;    /* a program that no rule knows may be starting it */
    bool subcommand; /* it may be no program but its launcher's own verb, as in `yarn add` */
    struct script_source *source;
    const struct shell_command *command; /* what it is a part of; or NULL */
    struct shell_word program;
    struct setting setting;
    /* Read on demand, by invocation_arguments(). */
    struct shell_words words;
    struct arguments arguments;
    bool split, read;
};

struct walk {
    const struct rules *rules;
    struct arena *arena;
    bool whole; /* otherwise only what an interpreter or a package launcher runs as itself */
    const char *start, *home;        /* the process's folder and its user's, in normal form */
    struct invocation **invocations; /* each before those that it starts; never empty */
    size_t count;
    struct script_source **sources; /* each after its outer one */
    size_t source_count;
    size_t budget; /* bytes of scripts and folders that may still be made */
};

/* The patterns to try for one program, in this order. */
struct pattern_queue {
    const struct filed *by_name, *by_alias, *for_any;
};

/* NULL after the last. */
static inline const struct pattern *pattern_next(struct pattern_queue *queue) {
    const struct filed **list = queue->by_name    ? &queue->by_name
                                : queue->by_alias ? &queue->by_alias
                                                  : &queue->for_any;
    const struct filed *first = *list;
    if (!first)
        return NULL;
    *list = first->next;
    return first->item;
}

/* `line` is the process's command line in one of its forms, or NULL. */
void walk_process(struct walk *walk, const struct event_process *process, const char *line,
                  bool windows);
/* A launcher's arguments end where those of the program that it starts begin. */
const struct arguments *invocation_arguments(struct walk *walk, struct invocation *invocation);
/* Leaves `for_any` empty. */
struct pattern_queue invocation_patterns(const struct invocation *invocation,
                                         const struct index *index);
bool invocation_is_unknown(const struct walk *walk, const struct invocation *invocation);
/* The first of the patterns that names the invocation's program and fits it, or NULL. */
const struct pattern *invocation_fits(struct walk *walk, struct invocation *invocation,
                                      struct patterns patterns);
/* The value of option number `at`. Some tools report no quoting, so an unquoted value runs on to
 * the next option; `last` is set to its last word. */
const char *invocation_phrase(struct walk *walk, const struct invocation *invocation, size_t at,
                              size_t *last);
/* Where a path written in that setting leads, in normal form. In expand.c. */
const char *walk_path(struct walk *walk, const struct setting *setting, const char *text);
/* `text` with the value of a variable that starts it, where the command line set that. */
const char *walk_value(struct walk *walk, const struct setting *setting, const char *text);

/* The paths that the invocations from `first` to before `end` print, such as find's. In
 * listings.c. */
struct text_list walk_listed(struct walk *walk, size_t first, size_t end);
/* Its operands, with listed paths where xargs, find -exec, a substitution or a pipe puts them. */
struct text_list invocation_operands(struct walk *walk, const struct invocation *invocation,
                                     size_t rest);

/* Adds the first string of each call such as getenv( or environ[ in inline code. "open(w" asks for
 * a mode that writes, and "open(" for any other. In code.c. */
void code_add_strings(const char *code, const char *call, struct text_list *all,
                      struct arena *arena);
/* Follows the commands that the interpreter's inline code gives to a shell. */
void walk_code(struct walk *walk, struct invocation *interpreter);

/* The agent or listed program that this is, or NULL. A name that other programs share is enough
 * only with `namesakes`. In programs.c. */
const struct program_rule *invocation_program(struct walk *walk, struct invocation *invocation,
                                              bool namesakes);

/* Between walk.c and launch.c. */
struct invocation *walk_add(struct walk *walk, struct invocation *launched_by,
                            struct script_source *source, struct shell_words words,
                            const struct setting *setting);
void walk_name(struct walk *walk, struct invocation *invocation, const char *name);
struct shell_words invocation_words(struct walk *walk, struct invocation *invocation);
void walk_script(struct walk *walk, struct invocation *launched_by, struct script_source script,
                 struct setting setting);
void walk_assign(struct walk *walk, struct setting *setting, const char *assignment);
void walk_add_prose(struct walk *walk, struct script_source *source, struct shell_words words,
                    size_t first);
void walk_follow(struct walk *walk, struct invocation *invocation);
const char *words_join(struct shell_words words, size_t first, struct arena *arena);
/* In double quotes if it holds a single one. Nothing is escaped. */
const char *text_quoted(const char *text, struct arena *arena);
