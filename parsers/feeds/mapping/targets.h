/* The parts of an event that a mapping can fill. A new one is a row in targets.c. */
#pragma once
#include "parsers/feeds/decoder.h"

/* How a tool wrote a command line of Linux or macOS. Windows has the line itself. */
enum command_quoting {
    QUOTING_NONE,   /* the arguments joined by spaces */
    QUOTING_DOUBLE, /* the same, with " around an argument that has a space */
    QUOTING_SHELL,
    QUOTING_SCRIPT, /* a whole script that a shell was given; on Windows, PowerShell */
};

enum { DRAFT_ANCESTORS = 2 };

/* An event that is being filled, with the values that can be read only once the rest is known. */
struct draft {
    struct event event;
    struct event_process ancestors[DRAFT_ANCESTORS];
    const struct value *arguments, *addresses, *interfaces;
    const char *name, *url, *sql;
    bool sql_may_go_on;
};

struct target;

const struct target *target_named(const char *name); /* or NULL */
const char *target_name(size_t number);              /* NULL after the last */
void target_set(const struct target *target, struct decoder *decoder, struct draft *draft,
                const struct value *value);
void draft_emit(struct draft *draft, struct decoder *decoder, enum command_quoting quoting);

/* What an event that was emitted holds there, as text; NULL for nothing. */
const char *target_show(const struct target *target, const struct event *event,
                        struct arena *arena);
