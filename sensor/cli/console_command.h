/* What `serve` and `watch --console` share. The console gets a config and rules of its own. */
#pragma once
#include "sensor/cli/cli.h"
#include "sensor/service/console/console.h"

/* Prints the cause on failure, which is bad usage. */
struct console *console_command_open(const struct cli *cli, struct text_list from);
/* Logs a failure, after which the old settings stay. Accepts NULL. */
bool console_command_reload(const struct cli *cli, struct console *console);
