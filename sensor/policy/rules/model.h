/* The rules as loaded; docs/rules.md and docs/command-lines.md describe each field. Private to
 * this folder, whose parts are:
 *   loading         load.c, kinds.c, readers.c, lists.c, signals.c; examples.c and
 *                   approvals.c for `check`
 *   patterns        index.c, names.c, hosts.c, paths.c, arguments.c, patterns.c
 *   recognising     network.c, fingerprints.c, programs.c, mcp.c, files.c, statements.c
 *   taking apart    walk.c, launch.c, scripts.c, expand.c, listings.c, code.c
 *   judging         judge.c, targets.c, assets.c, servers.c, dataflow.c, excuses.c, forwards.c
 *   redacting       redact.c, hide.c, hide_operands.c, secrets.c
 * The last three deal with command lines. Read walk.h first. */
#pragma once
#include "parsers/wire/sql.h"
#include "sensor/policy/config/schema.h"
#include "sensor/policy/rules/hosts.h"
#include "sensor/policy/rules/names.h"
#include "sensor/policy/rules/paths.h"
#include "sensor/policy/rules/patterns.h"
#include "sensor/policy/rules/rules.h"

/* Every kind of rule starts with this. */
struct rule {
    const char *id;
    const struct node *node;
    struct text_list match, no_match;
    bool enabled, built_in;
};

/* The rows of a table of keys that every kind has. */
#define ID_KEYS                                                                                    \
    FIELD(struct rule, "id", id, read_text, .required = true),                                     \
        FIELD(struct rule, "enabled", enabled, read_flag)

struct provider_rule {
    struct rule rule;
    struct text_list names[NAME_KIND_COUNT];
    struct text_list mixed;
    bool shared;
};

struct ports {
    uint16_t *items; /* none means any */
    size_t count;
};

struct destination_rule {
    struct rule rule;
    const char *class;
    struct target_list hosts;
    struct ports ports;
};

struct inference_rule {
    struct rule rule;
    struct text_list paths;
    struct ports ports;
};

/* An agent, or a program with a role. */
struct program_rule {
    struct rule rule;
    const char *agent; /* its name, or NULL */
    bool editor;
    enum process_role role;
    struct text_list names, paths, packages, images, containers;
    struct text_list shared_names, under;
    struct patterns arguments;
    struct text_list not_paths;
    struct patterns not_arguments;
    struct text_list helpers;
    struct text_list providers, back_ends;
    struct patterns bypass, inquiries;
    struct patterns housekeeping;
};

/* How a program's options take values. */
struct option_syntax {
    struct text_list valued, switches;
    bool single_dash, slashes;
};

/* Where a protected asset is looked for. */
enum naming { NAMING_WORDS, NAMING_NEVER, NAMING_HOSTS, NAMING_PARTS, NAMING_FOLDER };
enum builtin { BUILTIN_NONE, BUILTIN_CD, BUILTIN_EXPORT, BUILTIN_ECHO, BUILTIN_FOR, BUILTIN_READ };
/* Which paths a tool prints, for another to act on. */
enum listed_paths { LISTS_NOTHING, LISTS_CONTENTS, LISTS_MATCHES, LISTS_WORDS };

struct tool_rule {
    struct rule rule;
    struct text_list names;
    bool distinct; /* the names are not other names for the id */
    struct option_syntax syntax;
    struct text_list folder, text, statements;
    struct patterns selects;
    enum sql_dialect dialect;
    enum naming naming;
    enum builtin builtin;
    bool connects;
    enum listed_paths lists;
    struct text_list named; /* options that choose the listed files by name */
    struct ports port;      /* its server's usual one */
    struct patterns local;  /* arguments with which its server is on loopback */
};

enum launcher_kind { LAUNCHER_WRAPPER, LAUNCHER_INTERPRETER, LAUNCHER_PACKAGE };
enum place { PLACE_HERE, PLACE_CONTAINER, PLACE_REMOTE };

struct launcher_rule {
    struct rule rule;
    struct patterns run;
    enum launcher_kind kind;
    enum place place;
    enum shell_dialect shell;
    struct option_syntax syntax;
    struct text_list script, encoded, code, module, package, environment, folder, after, stop;
    struct text_list input, until, calls;
    unsigned skip;
    bool joins, whole, appends;
};

enum file_use { USE_SIGNAL, USE_DISPOSABLE, USE_TEMPORARY, USE_HOUSEKEEPING, USE_WORKTREE };
/* What must happen to a file for a signal that rules declare. Emptying it is both. */
enum file_change { CHANGE_WRITE, CHANGE_REMOVE, CHANGE_ANY };

struct file_rule {
    struct rule rule;
    enum file_use use;
    enum signal signal;
    const char *what;
    struct text_list paths, except, readers, writers, suffixes;
    enum file_change on;
    bool commands_only, agents_too;
};

enum target {
    TARGET_ANY,
    TARGET_OUTSIDE,
    TARGET_TREE,
    TARGET_SECRET,
    TARGET_MOUNT,
    TARGET_SQL,
    TARGET_SQL_FILE,
    TARGET_ASSET,
    TARGET_WRITTEN,
    TARGET_REPLACED,
    TARGET_REMOVED,
    TARGET_EXTERNAL,
    TARGET_ELSEWHERE,
    TARGET_CODE,
    TARGET_SAVED_CODE,
    TARGET_VARIABLE,
    TARGET_VARIABLE_NAME
};

enum operands {
    OPERANDS_ALL,
    OPERANDS_NONE,
    OPERANDS_LAST,
    OPERANDS_BUT_FIRST,
    OPERANDS_BUT_LAST,
    OPERANDS_FOLDER,
    OPERANDS_FIRST,
    OPERANDS_DESTINATION,
    OPERANDS_LISTED,
    OPERANDS_REDIRECTIONS
};

struct command_rule {
    struct rule rule;
    enum signal signal;
    const char *what;
    struct patterns run, unless, fed_by, before;
    enum target target;
    enum operands operands;
    struct text_list from, excuses, destinations, variables;
};

struct statement_rule {
    struct rule rule;
    enum verb_form form;
    struct text_list phrases, except;
    const char *verb;
    unsigned min_keys;
};

struct excuse_rule {
    struct rule rule;
    struct patterns arguments, into, under;
    bool always, under_tests, names_nothing, loopback;
};

struct list_rule {
    struct rule rule;
    struct text_list words;
};

struct forward_rule {
    struct rule rule;
    struct patterns run, detaches;
    struct text_list from, after;
    bool operands;
    struct ports port;
};

struct mcp_rule {
    struct rule rule;
    struct text_list names, except, scripts, hosts;
    struct patterns run, bridges;
};

struct fingerprint_rule {
    struct rule rule;
    const char *agent;
    struct text_list hosts, ja4, side_hosts, side_ja4;
    uint64_t min_request;
};

struct secret_rule {
    struct rule rule;
    struct patterns run;
    struct text_list options, phrases, except;
    bool operands;
    struct text_list shown_variables, shown_words, shown_options;
    struct text_list safe_words, hidden_after;
    const char *regex;
    void *compiled;
};

struct signal_rule {
    struct rule rule;
    struct signal_traits traits;
};

enum rule_kind {
    RULE_PROVIDER,
    RULE_DESTINATION,
    RULE_INFERENCE,
    RULE_AGENT,
    RULE_PROGRAM,
    RULE_TOOL,
    RULE_LAUNCHER,
    RULE_FILE,
    RULE_COMMAND,
    RULE_EXCUSE,
    RULE_SECRET,
    RULE_SIGNAL,
    RULE_LIST,
    RULE_FORWARD,
    RULE_MCP,
    RULE_FINGERPRINT,
    RULE_FORMAT,
    RULE_STATEMENT,
    RULE_KIND_COUNT
};

struct rule_list {
    struct rule **items;
    size_t count;
};

struct rules {
    struct host_set provider_names, destination_names, side_hosts;
    uint64_t destination_blocks[(1 << 16) / 64]; /* see address_block() */
    struct name_set program_names, shared_names, packages, tool_names, mcp_hosts;
    bool mcp_pattern_lacks_mcp; /* so no name can be ruled out for lacking those letters */
    struct path_set program_paths, file_paths;
    /* Of struct pattern, by program; "*" holds those for any. */
    struct index launchers, commands, secrets, forwards;
    struct index agents; /* by name */
    struct rule_list lists[RULE_KIND_COUNT];
    struct signal_traits signals[SIGNAL_LIMIT];
    signal_set declared_signals, risk_signals;
    /* Each of these joins that list of all secret rules. */
    struct text_list shown_variables, shown_words, shown_options, safe_words, hidden_after;
    struct verbs verbs;
    struct node thresholds;
    struct feed_formats *formats;
    const struct config *config;
    char version[17];
    struct arena arena;
    struct arena *scratch; /* for one call that is given no arena */
};

#define RULES_EACH(type, name, rules, kind)                                                        \
    for (const type *name, *const *name##_at = (const type *const *)(rules)->lists[kind].items;    \
         name##_at &&                                                                              \
         name##_at <                                                                               \
             (const type *const *)(rules)->lists[kind].items + (rules)->lists[kind].count &&       \
         (name = *name##_at, true);                                                                \
         name##_at++)

/* How each kind is written in a file, in kinds.c. */
struct rule_syntax {
    const char *key;
    struct section section;
};
extern const struct rule_syntax rule_syntaxes[RULE_KIND_COUNT];

/* Lays a signal's rule over what earlier files said of that signal. */
MUST_USE bool signal_rule_apply(struct rules *rules, struct reading *reading,
                                const struct signal_rule *rule);
/* Checks that each signal that was named is declared, and disables the rules of disabled ones. */
MUST_USE bool signal_rules_finish(struct rules *rules, struct reading *reading);

/* Puts each list's words where a pattern or a path names it as ^ID. */
void lists_expand(struct rules *rules);
/* The words of a list that the code itself reads; none if it is disabled. */
struct text_list list_words(const struct rules *rules, const char *id);

/* Each builds its part's indexes once the rules are read. */
void network_rules_index(struct rules *rules);
void program_rules_index(struct rules *rules);
void file_rules_index(struct rules *rules);
void command_rules_index(struct rules *rules);
void mcp_rules_index(struct rules *rules);
void fingerprint_rules_index(struct rules *rules);
void statement_rules_index(struct rules *rules);
void secret_rules_index(struct rules *rules);
MUST_USE bool statement_rule_finish(struct reading *reading, const struct node *map, void *out);
void secret_rule_free(const struct secret_rule *rule);
MUST_USE bool secret_rule_compile(struct secret_rule *rule, struct error *error);

const struct destination_rule *destination_find(const struct rules *rules, const char *name,
                                                struct endpoint server);
const struct program_rule *process_program(const struct rules *rules,
                                           const struct event_process *process, bool windows,
                                           struct process_match *match);
/* Whether this rule makes the SQL statement or the Redis command destructive. One that only
 * exempts stands for all rules. */
bool statement_fits(const struct rules *rules, const struct statement_rule *rule, const char *text,
                    struct arena *arena);
bool inference_fits(const struct inference_rule *rule, struct cursor path, uint16_t port);
/* A rule with that use and signal that a path in normal form fits, or NULL. */
const struct file_rule *file_rule_find(const struct rules *rules, const char *path,
                                       enum file_use use, enum signal signal);
/* The same for any signal that rules declare, which a command gives by this change. */
const struct file_rule *changed_file_rule(const struct rules *rules, const char *path,
                                          enum file_change change);
bool file_rule_fits(const struct file_rule *rule, const char *path);
/* The length of `path` without the temporary suffix that `rule` describes. */
size_t file_without_suffix(const struct file_rule *rule, const char *path);

/* A secret or a part of the host that a container should not have, or NULL. */
const struct file_rule *mount_rule_find(const struct rules *rules, const char *path);
/* Replaces what any rule's regex matches. */
void secrets_strip(const struct rules *rules, struct buffer *text);

#define REDACTED "[redacted]"

/* Letter case matters only in options of one letter. */
bool list_has_option(struct text_list list, const char *name);
