#include "sensor/facts/operation.h"

#include <ctype.h>
#include <strings.h>

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

static bool mentions(const char *text, const char *name) {
    size_t length = strlen(name);
    for (const char *at = text; at && (at = strcasestr(at, name)); at++)
        if ((at == text || !is_word_byte(at[-1])) && !is_word_byte(at[length]))
            return true;
    return false;
}

bool operation_fits_command(const struct fact *operation, const struct fact *command) {
    const char *object = operation->statement.table;
    /* An agent's telemetry tells of a command once it has ended. */
    nanos after = command->flags & FACT_SELF_REPORTED ? command->cited.time - operation->cited.time
                                                      : operation->cited.time - command->cited.time;
    return command->kind == FACT_ACTION && command->action.signal == SIGNAL_DESTRUCTIVE &&
           command->root.agent && !(command->flags & FACT_BY_PERSON) && after >= -CLOCK_SLACK &&
           after <= COMMAND_REACH && object && *object &&
           (mentions(command->process.command, object) || mentions(command->action.target, object));
}
