/* Runs the operator's hook: an argument list, no shell, in a process group of its own. */
#pragma once
#include "sensor/config/config.h"

enum hook_result { HOOK_DONE, HOOK_FAILED, HOOK_TIMED_OUT, HOOK_INTERRUPTED };

/* Gives it `input` on stdin, and logs what it prints. At the time limit, or when we are told to
 * stop, it is ended with all that it started. `problem` follows "the hook". Main thread only. */
enum hook_result hook_run(struct text_list command, struct cursor input, nanos limit,
                          struct error *problem);
const char *hook_result_name(enum hook_result result);
