/* Runs the operator's hook: an argument list, no shell, in a process group of its own. */
#pragma once
#include <stdatomic.h>

#include "sensor/policy/config/config.h"

enum hook_result { HOOK_DONE, HOOK_FAILED, HOOK_TIMED_OUT, HOOK_INTERRUPTED };

struct hook_call {
    struct text_list command;
    struct cursor input; /* its stdin */
    const char *approver;
    nanos limit;
    const atomic_bool *stop; /* interrupts it; where NULL, a signal to this process does */
};

/* Logs what it prints. At the time limit, or when interrupted, it is ended with all that it
 * started. `problem` follows "the hook". With `stop`, any thread. */
enum hook_result hook_run(const struct hook_call *call, struct error *problem);
const char *hook_result_name(enum hook_result result);
