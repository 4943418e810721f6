/* The signals of docs/detection.md. Their numbers are stored, so add new ones at the end. */
#pragma once
#include "parsers/base/base.h"

enum signal {
    SIGNAL_NONE,
    SIGNAL_HARNESS,
    SIGNAL_SANDBOX,
    SIGNAL_INSTRUCTIONS,
    SIGNAL_EDITS,
    SIGNAL_VALIDATION,
    SIGNAL_LLM,
    SIGNAL_AGENT_LOOP,
    SIGNAL_OVERPRIVILEGED,
    SIGNAL_CREDENTIALS,
    SIGNAL_PUBLISH,
    SIGNAL_EGRESS,
    SIGNAL_PRODUCTION,
    SIGNAL_DESTRUCTIVE,
    SIGNAL_FREEZE,
    SIGNAL_COUNT
};

#define SIGNAL_BIT(signal) (1U << (signal))

const char *signal_name(enum signal signal); /* NULL for SIGNAL_NONE */
enum signal signal_named(const char *name);  /* SIGNAL_NONE if there is no such signal */
