/* The clocks, for `cli/` and for code that does I/O. The engine is handed its time instead. */
#pragma once
#include <time.h>

#include "parsers/base/base.h"

static inline nanos clock_read(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static inline nanos clock_wall(void) {
    return clock_read(CLOCK_REALTIME);
}

static inline nanos clock_steady(void) {
    return clock_read(CLOCK_MONOTONIC);
}
