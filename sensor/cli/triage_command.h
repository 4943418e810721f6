/* What the triage commands share. */
#pragma once
#include "sensor/cases/audit.h"
#include "sensor/cases/query.h"
#include "sensor/cli/cli.h"

struct triage {
    struct cli cli;
    void *options;         /* the command's own, as given to triage_run() */
    struct text_list from; /* --from */
    const char *state_dir;
    struct actor actor; /* this account, unless an option names another */
    struct query query;
    size_t limit;
    const char *limit_text;
    struct casebook book;
    struct receipt receipt; /* delivered after the work */
    struct error error;
};

/* Options that several commands have. All have --state-dir. */
enum triage_options {
    TRIAGE_FROM = 1 << 0,
    TRIAGE_BY = 1 << 1,
    TRIAGE_FILTERS = 1 << 2,
    TRIAGE_LIMIT = 1 << 3,
};

/* As cli_parse(). `own` may be NULL. */
void triage_parse(struct triage *triage, const struct command *command, unsigned shared,
                  const struct cli_option *own, int argc, char **argv);

typedef int triage_fn(struct triage *triage);

/* `check` looks at the options, with the config loaded. Then the casebook is opened for `work`.
 * Each returns an exit status, and leaves the cause of a failure in `error`. Frees everything. */
int triage_run(struct triage *triage, triage_fn *check, triage_fn *work, void *options);
/* Sets the error and returns EXIT_USAGE. */
int triage_misuse(struct triage *triage, const char *format, ...) PRINTF_LIKE(2, 3);
/* Of the options that commands share. triage_run() does this itself. */
int triage_check_options(struct triage *triage);
/* A `check` for a command that takes one id. */
int triage_check_id(struct triage *triage);
/* For a command that takes no arguments. Files after --from, as a shell's pattern gives them, join
 * it. */
int triage_check_no_arguments(struct triage *triage);
/* What the first argument names. */
MUST_USE bool triage_target(struct triage *triage, struct case_target *out);

/* As records, or in text their summaries. */
void triage_print_audits(const struct triage *triage, const json_t *audits, size_t from, size_t to);
/* What is to be done, or was: "to review", "closed" and so on. NULL for nothing. */
const char *triage_next_step(const struct case_session *session, enum case_status status);
/* The line under a table. */
void triage_print_tally(const struct triage *triage, const char *noun, size_t count,
                        size_t pending);
/* As a table, with that line. */
void triage_print_sessions(const struct triage *triage, struct session_list sessions);
