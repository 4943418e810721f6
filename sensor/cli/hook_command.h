/* What `isolate` and `release` share. */
#pragma once
#include "sensor/cases/isolation.h"
#include "sensor/cli/triage_command.h"

struct hook_command {
    struct isolation isolation;
    bool dry_run;
};

/* clang-format off */
#define HOOK_OPTIONS(into)                                                                         \
    {"approved-by", 0, "NAME", "the person who approves it",                                       \
     .text = &(into).isolation.approver.name},                                                     \
    {"note", 0, "TEXT", "why", .text = &(into).isolation.note},                                    \
    {"dry-run", 0, NULL, "say what would be done", .flag = &(into).dry_run}
/* clang-format on */

/* For triage_run(), whose options are a struct hook_command. */
int hook_command_check(struct triage *triage);
/* Call it once the isolation has its target. */
int hook_command_carry_out(struct triage *triage, struct hook_command *given);
