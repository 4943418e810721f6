/* What ties a server's record of an operation to the command that asked for it. */
#pragma once
#include "sensor/facts/fact.h"

/* How long after its start a command may still be at work on a server. */
#define COMMAND_REACH MINUTE

/* Whether `command` is a destructive one of that time which names the operation's object. */
bool operation_fits_command(const struct fact *operation, const struct fact *command);
