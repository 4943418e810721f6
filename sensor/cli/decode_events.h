/* `decode --events`: what was understood of each feed, as JSON Lines. */
#pragma once
#include "sensor/cli/cli.h"

/* Reads `cli->arguments`, after cli_load(). Returns the exit status. */
int decode_events(struct cli *cli);
