/* What `watch` and `ingest` share. */
#pragma once
#include "sensor/cli/cli.h"
#include "sensor/cli/live/live.h"

/* Options that stand for keys of the config, so that they outlast a reload. */
struct live_options {
    const char *listen, *metrics, *user, *state_dir;
};

/* clang-format off */
#define LIVE_OPTIONS(into)                                                                         \
    {"listen", 0, "[ADDRESS:]PORT", "take feed records by HTTP", .text = &(into).listen},          \
    {"metrics", 0, "[ADDRESS:]PORT", "serve /metrics and /healthz", .text = &(into).metrics},      \
    {"user", 0, "NAME", "run as this user once everything is open", .text = &(into).user},         \
    {"state-dir", 0, "DIR", "for sessions, feed positions and spools", .text = &(into).state_dir}
/* clang-format on */

MUST_USE bool live_command_load(struct cli *cli, const struct live_options *options,
                                struct error *error);
/* Prints the cause and sets `status` on failure. */
struct live *live_command_open(const struct cli *cli, enum live_role role, struct text_list feeds,
                               int *status);
struct console;
/* Runs until it is stopped, reloading when asked. Returns the exit status. Takes over the
 * console, which may be NULL. */
int live_command_run(struct cli *cli, enum live_role role, struct text_list feeds,
                     struct console *console);
