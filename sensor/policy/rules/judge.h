/* What the parts that judge a command line share. */
#pragma once
#include "sensor/policy/rules/redact.h"

enum { MAX_FINDINGS = 64, MAX_WORK = 8 << 20 };

struct judging {
    struct walk walk;
    struct command_context context;
    struct walk parent_walk;  /* once an excuse needs it */
    struct forwards forwards; /* those that earlier commands of this line opened */
    size_t work; /* bytes of paths, variables and input looked at, which commands may share */
    const char *workspace;     /* in normal form */
    const struct rule *only;   /* to try one command rule's examples; otherwise NULL */
    const char *redacted;      /* the whole line, once something needs it */
    struct invocation *judged; /* the one in hand, which the members down to `forwarded` describe */
    const struct asset *asset;
    const char *cited[2]; /* alone and with its pipeline, once needed */
    bool fed;             /* its pipeline is a part of the act in hand */
    bool forwarded;       /* its server is on loopback, at a port that leads elsewhere */
    /* The last choice of a context or a workspace, which holds for that tool's later commands. */
    const struct tool_rule *selecting_tool;
    const struct asset *selected;
    struct findings findings;
};

struct findings command_judge(const struct rules *rules, const struct rule *only,
                              const struct event_process *process,
                              const struct command_context *context, struct arena *arena);
/* walk_path(), valid until the next call, since one line may hold very many. */
const char *judging_path(struct judging *judging, const struct setting *setting, const char *text);
/* Cites the invocation in hand. Drops a repeat. */
void judging_add(struct judging *judging, struct finding finding);
/* `text` if the redacted command shows it, else NULL. */
const char *judging_shown(struct judging *judging, const char *text);

/* In excuses.c. `judging->judged` is what they ask about. */
bool excuse_fits(struct judging *judging, const struct excuse_rule *excuse);
bool object_is_excused(const struct judging *judging, const struct command_rule *rule,
                       const char *object);
bool finding_is_excused(struct judging *judging, const struct command_rule *rule,
                        const struct finding *finding);
/* Whether the process is a helper command that its parent, an agent, runs for itself. */
bool judging_is_housekeeping(struct judging *judging);

/* Whether the rule's target is among the arguments from `rest` on. If so, completes the finding's
 * object, and perhaps its signal, its wording and its asset. In targets.c. */
bool target_found(struct judging *judging, const struct command_rule *rule, size_t rest,
                  struct finding *finding);
/* Adds the finding of the file rule that this change to the file meets, if there is one. */
bool judge_changed_file(struct judging *judging, const char *text, enum file_change change);

/* Whether the output of one of the rule's `fed_by` commands reaches the one in hand. In dataflow.c.
 */
bool dataflow_is_fed(struct judging *judging, const struct command_rule *rule);
/* Whether one of the rule's `before` commands comes later in the line. */
bool dataflow_is_followed(struct judging *judging, const struct command_rule *rule);
/* Whether the invocation's output reaches one of these commands. */
bool dataflow_reaches(struct walk *walk, const struct invocation *invocation,
                      struct patterns commands);
/* Whether the command in hand runs a file that one of the rule's `fed_by` commands saved. */
bool dataflow_runs_saved_file(struct judging *judging, const struct command_rule *rule);

/* Adds `production` for each protected asset that the invocation names or reaches through a
 * forwarded port, and `egress` for cloud metadata. Gives the asset that its acts concern. In
 * assets.c. */
const struct asset *assets_named(struct judging *judging, struct invocation *invocation);
const struct asset *asset_of_path(const struct judging *judging, const char *path);

/* Adds the ports that the invocation forwards, and gives the rule that fits, or NULL. */
const struct forward_rule *forwards_add(struct judging *judging, struct invocation *invocation,
                                        struct forwards *out);
