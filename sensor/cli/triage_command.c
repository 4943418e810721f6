#include "sensor/cli/triage_command.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

#include "sensor/format/format.h"
#include "sensor/format/words.h"

int triage_misuse(struct triage *triage, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(triage->error.text, sizeof triage->error.text, format, args);
    va_end(args);
    return EXIT_USAGE;
}

bool triage_is_blank(const char *text) {
    return !text || !text[strspn(text, " \t\r\n")];
}

static int open_casebook(struct triage *triage) {
    const struct config *config = triage->cli.config;
    if (triage->from && triage->cli.redis_given)
        return triage_misuse(triage, "give --from or --redis, not both");
    if (!triage->from && !config->redis.url && !config->redis.sentinels.count)
        return triage_misuse(triage, "give --redis URL, or a --config with redis.url; a command "
                                     "that only reads also takes --from FILE");
    bool bad_settings;
    if (casebook_open(&triage->book, config, triage->from, &bad_settings, &triage->error))
        return EXIT_DONE;
    return bad_settings ? EXIT_USAGE : EXIT_FAILED;
}

int triage_run(struct triage *triage, triage_fn *check, triage_fn *work, void *options) {
    struct cli *cli = &triage->cli;
    signal(SIGPIPE, SIG_IGN);
    cli->config = config_load(cli->config_path, cli->sets, &triage->error);
    int status = !cli->config ? EXIT_USAGE : check ? check(triage, options) : EXIT_DONE;
    status = status ?: open_casebook(triage);
    status = status ?: work(triage, options);
    status = cli_finish_output(status);
    if (status && *triage->error.text)
        log_line("%s", triage->error.text);
    if (!status && triage->book.incomplete)
        status = EXIT_INCOMPLETE;
    casebook_close(&triage->book);
    cli_free(cli);
    return status;
}

json_t *triage_current_session(struct triage *triage) {
    json_t *session =
        casebook_session(&triage->book, triage->cli.arguments.items[0], &triage->error);
    if (!session || !case_is_superseded(session))
        return session;
    /* Its successor may be on another host, so the analyst has to look first. */
    if (record_text(session, "superseded_by"))
        error_set(&triage->error,
                  "the evidence of session %s now belongs to session %s; look at that one",
                  record_text(session, "id"), record_text(session, "superseded_by"));
    else
        error_set(&triage->error, "session %s was withdrawn", record_text(session, "id"));
    json_decref(session);
    return NULL;
}

void triage_print(const struct triage *triage, const json_t *record) {
    struct buffer line = {0};
    if (format_record(triage->cli.format, record, &line))
        puts(line.data);
    buffer_free(&line);
}

void triage_print_audits(const struct triage *triage, const json_t *audits) {
    for (size_t i = 0; i < json_array_size(audits); i++) {
        if (triage->cli.format != FORMAT_TEXT) {
            triage_print(triage, json_array_get(audits, i));
            continue;
        }
        struct buffer line = {0};
        words_line(&line, "%s", words_or(json_array_get(audits, i), "summary", ""));
        fputs(line.data, stdout);
        buffer_free(&line);
    }
}
