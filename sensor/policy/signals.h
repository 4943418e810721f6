/* Numbers for signals, so that a set of them fits in one word. What a signal means, and how grave
 * it is, is in rules/signals.yaml. Any thread. */
#pragma once
#include "parsers/base/base.h"

/* The signals that the engine itself gives or tests for. These numbers are stored. Every other
 * signal is stored by name, and gets a number that holds only within this process. */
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
    SIGNALS_FIXED,
    SIGNAL_LIMIT = 64
};

typedef uint64_t signal_set;
#define SIGNAL_BIT(signal) ((signal_set)1 << (signal))
#define FIXED_SIGNALS (SIGNAL_BIT(SIGNALS_FIXED) - 1)

const char *signal_name(enum signal signal); /* NULL for SIGNAL_NONE */
enum signal signal_named(const char *name);  /* SIGNAL_NONE if it has no number; accepts NULL */
/* Numbers the name if it is new. SIGNAL_NONE if it is not a name of up to 31 lower-case letters,
 * digits and underscores, or if SIGNAL_LIMIT is reached. */
enum signal signal_register(const char *name);
signal_set signals_registered(void);

static inline bool signal_is_fixed(enum signal signal) {
    return SIGNAL_BIT(signal) & FIXED_SIGNALS;
}

/* These three give the same result in every process: fixed signals by number, the rest by name. */
uint64_t signal_hash(enum signal signal);
int signal_order(enum signal a, enum signal b);
enum signal signal_after(signal_set set, enum signal previous); /* SIGNAL_NONE after the last */

#define SIGNALS_EACH(signal, set)                                                                  \
    for (enum signal signal = SIGNAL_NONE; (signal = signal_after(set, signal));)
