#include "sensor/base/signals.h"

#include "parsers/base/text.h"

static const char *const names[SIGNAL_COUNT] = {
    NULL,         "harness", "sandbox",    "instructions",   "edits",
    "validation", "llm",     "agent_loop", "overprivileged", "credentials",
    "publish",    "egress",  "production", "destructive",    "freeze"};

const char *signal_name(enum signal signal) {
    return names[signal];
}

enum signal signal_named(const char *name) {
    for (enum signal signal = SIGNAL_NONE; signal < SIGNAL_COUNT; signal++)
        if (text_equal(names[signal], name))
            return signal;
    return SIGNAL_NONE;
}
