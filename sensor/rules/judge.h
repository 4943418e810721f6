/* What the parts that judge a command line share. */
#pragma once
#include "sensor/rules/redact.h"

enum { MAX_FINDINGS = 64, MAX_PARENT_COMMANDS = 64, MAX_WORK = 8 << 20 };

struct judging {
    struct walk walk;
    const struct event_process *parent;
    struct walk parent_walk; /* once an excuse needs it */
    size_t work; /* bytes of paths, variables and input looked at, which commands may share */
    const char *workspace;           /* in normal form */
    const struct rule *only;         /* to try one command rule's examples; otherwise NULL */
    const char *redacted;            /* the line, once an object needs it */
    const struct invocation *judged; /* with `asset`, the one in hand */
    const struct asset *asset;
    /* The last choice of a context or a workspace, which holds for that tool's later commands. */
    const struct tool_rule *selecting_tool;
    const struct asset *selected;
    struct findings findings;
};

struct findings command_judge(const struct rules *rules, const struct rule *only,
                              const struct event_process *process,
                              const struct event_process *parent, bool windows,
                              const char *workspace, struct arena *arena);
bool excuse_fits(const struct excuse_rule *excuse, const struct arguments *arguments);
bool object_is_excused(const struct judging *judging, const struct command_rule *rule,
                       const char *object);
/* walk_path(), valid until the next call, since one line may hold very many. */
const char *judging_path(struct judging *judging, const struct setting *setting, const char *text);
/* Drops a repeat. */
void judging_add(struct judging *judging, struct finding finding);
/* `text` if the redacted line shows it, else NULL. */
const char *judging_shown(struct judging *judging, const char *text);

/* Whether the rule's target is among the arguments from `rest` on. If so, completes the finding's
 * object, and perhaps its wording and its asset. In targets.c. */
bool target_found(struct judging *judging, const struct command_rule *rule,
                  const struct invocation *invocation, size_t rest, struct finding *finding);

/* Adds `production` for each protected asset that the invocation names and `egress` for cloud
 * metadata, and gives the asset that its acts concern. In assets.c. */
const struct asset *assets_named(struct judging *judging, struct invocation *invocation);
const struct asset *asset_of_path(const struct judging *judging, const char *path);
