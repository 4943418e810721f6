/* What a live process hears from and tells whoever runs it. */
#pragma once
#include "parsers/base/base.h"

struct requests {
    bool stop;   /* SIGTERM or SIGINT */
    bool reload; /* SIGHUP */
};

/* Blocks those signals, so call it before any thread starts. Returns a file that is readable while
 * one waits, or -1. */
int supervisor_listen(void);
struct requests supervisor_requests(int listener);
/* Sends a line of sd_notify(3), such as "READY=1". Does nothing outside systemd. */
void supervisor_notify(const char *message);
