/* The console of docs/console.md: its pages and its JSON API, served by threads of its own. Call
 * these from the main thread. */
#pragma once
#include "sensor/policy/rules/rules.h"

struct console;

/* The console takes over both, since it may need them after its caller has reloaded. */
struct console_settings {
    struct config *config;
    struct rules *rules;
};

/* Binds the address and reads the tokens. It starts no thread, so privileges can be dropped
 * afterwards. `from` lists saved output to serve in place of a store, and must outlive it. */
struct console *console_open(struct console_settings settings, struct text_list from,
                             struct error *error);
/* Serves at once, and reads the sessions meanwhile, trying again while that fails. `state_folder`
 * holds the store where that is not Redis. It may be NULL, to go by the config. */
MUST_USE bool console_start(struct console *console, const char *state_folder, struct error *error);
/* Reads the sessions first, for a caller that would rather wait and see a failure. */
MUST_USE bool console_load(struct console *console, bool *bad_settings, struct error *error);
/* New accounts hold at once. The address and the certificate stay. On failure nothing changes. */
MUST_USE bool console_reload(struct console *console, struct console_settings settings,
                             struct error *error);
void console_close(struct console *console); /* accepts NULL */
