/* What the triage commands share. */
#pragma once
#include "sensor/cli/cli.h"
#include "sensor/triage/casebook.h"

struct triage {
    struct cli cli;
    const char *from; /* --from */
    struct casebook book;
    struct error error;
};

#define FROM_OPTION(triage)                                                                        \
    { "from", 0, "FILE", "read saved --format json output, not Redis", .text = &(triage).from }

typedef int triage_fn(struct triage *triage, void *options);

/* Call it after cli_parse(). `check` looks at the options, with the config loaded, and may be NULL.
 * Then the casebook is opened for `work`. Each returns an exit status, and leaves the cause of a
 * failure in `error`. Frees everything. */
int triage_run(struct triage *triage, triage_fn *check, triage_fn *work, void *options);
/* Sets the error and returns EXIT_USAGE. */
int triage_misuse(struct triage *triage, const char *format, ...) PRINTF_LIKE(2, 3);
bool triage_is_blank(const char *text); /* NULL too */

/* The session that the only argument names, for a command that acts. A new reference, or NULL. */
json_t *triage_current_session(struct triage *triage);
/* In the format asked for. */
void triage_print(const struct triage *triage, const json_t *record);
/* As records, or in text their summaries. */
void triage_print_audits(const struct triage *triage, const json_t *audits);
