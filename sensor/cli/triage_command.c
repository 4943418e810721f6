#include "sensor/cli/triage_command.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sensor/cases/grid.h"
#include "sensor/output/format/words.h"

static void add_filters(struct query *query, struct cli_option **options, size_t *count,
                        struct arena *arena) {
    ARENA_PUSH(arena, *options, *count,
               (struct cli_option){"pending", 0, NULL, "only those that await a decision",
                                   .flag = &query->pending});
    ARENA_PUSH(arena, *options, *count,
               (struct cli_option){"isolated", 0, NULL, "only those whose host is isolated",
                                   .flag = &query->isolated});
    for (size_t i = 0; i < FILTERS; i++)
        ARENA_PUSH(arena, *options, *count,
                   (struct cli_option){filter_names[i].name, 0, filter_names[i].value,
                                       filter_names[i].help, .text = &query->wanted[i]});
}

void triage_parse(struct triage *triage, const struct command *command, unsigned shared,
                  const struct cli_option *own, int argc, char **argv) {
    *triage = (struct triage){.actor.name = audit_account()};
    const struct {
        unsigned when;
        struct cli_option option;
    } optional[] = {
        {TRIAGE_LIMIT, {"limit", 0, "N", "only the first N", .text = &triage->limit_text}},
        {TRIAGE_BY,
         {"by", 0, "NAME", "who decided, if not this account", .text = &triage->actor.name}},
        {TRIAGE_FROM,
         {"from", 0, "PATH", "a file or folder of saved --format json output; may be repeated",
          .list = &triage->from}},
        {0,
         {"state-dir", 0, "DIR", "the state folder of a sensor without Redis",
          .text = &triage->state_dir}},
        {0, {0}}};
    struct arena arena = {0};
    struct cli_option *options = NULL;
    size_t count = 0;
    for (; own && own->name; own++)
        ARENA_PUSH(&arena, options, count, *own);
    if (shared & TRIAGE_FILTERS)
        add_filters(&triage->query, &options, &count, &arena);
    for (size_t i = 0; i < COUNT(optional); i++)
        if (!optional[i].when || shared & optional[i].when)
            ARENA_PUSH(&arena, options, count, optional[i].option);
    cli_parse(&triage->cli, command, options, argc, argv);
    arena_free(&arena);
    cli_default_to_installed_config(&triage->cli);
    cli_set(&triage->cli, "state_dir", triage->state_dir);
}

int triage_misuse(struct triage *triage, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(triage->error.text, sizeof triage->error.text, format, args);
    va_end(args);
    return EXIT_USAGE;
}

int triage_check_options(struct triage *triage) {
    const char *limit = triage->limit_text;
    triage->limit = limit ? strtoul(limit, NULL, 10) : SIZE_MAX;
    if (limit && (!triage->limit || limit[strspn(limit, "0123456789")]))
        return triage_misuse(triage, "--limit takes a number from 1, not \"%s\"", limit);
    if (triage->from.count && (triage->cli.redis_given || triage->state_dir))
        return triage_misuse(triage, "give --from or %s, not both",
                             triage->state_dir ? "--state-dir" : "--redis");
    if (is_blank(triage->actor.name))
        return triage_misuse(triage, "--by needs a name");
    return query_prepare(&triage->query, "--", &triage->cli.arena, &triage->error) ? EXIT_DONE
                                                                                   : EXIT_USAGE;
}

static int open_casebook(struct triage *triage) {
    bool bad_settings;
    if (casebook_open(&triage->book, triage->cli.config, triage->cli.rules, triage->from,
                      &bad_settings, &triage->error))
        return EXIT_DONE;
    return bad_settings ? EXIT_USAGE : EXIT_FAILED;
}

int triage_run(struct triage *triage, triage_fn *check, triage_fn *work, void *options) {
    struct cli *cli = &triage->cli;
    triage->options = options;
    int status = cli_load(cli, &triage->error) ? triage_check_options(triage) : EXIT_USAGE;
    status = status ?: check(triage);
    status = status ?: open_casebook(triage);
    status = status ?: work(triage);
    status = cli_finish_output(status);
    audit_deliver(&triage->book, &triage->receipt);
    if (status && *triage->error.text)
        log_line("%s", triage->error.text);
    if (!status && triage->book.incomplete)
        status = EXIT_INCOMPLETE;
    receipt_free(&triage->receipt);
    casebook_close(&triage->book);
    cli_free(cli);
    return status;
}

int triage_check_id(struct triage *triage) {
    return triage->cli.arguments.count == 1
               ? EXIT_DONE
               : triage_misuse(triage, "name one ID: a case's, a session's or an alert's");
}

int triage_check_no_arguments(struct triage *triage) {
    struct text_list arguments = triage->cli.arguments;
    if (arguments.count && !triage->from.count)
        return triage_misuse(triage,
                             "\"%s\" is no option; name a file with --from, or see one case with "
                             "'agenttap show ID'",
                             arguments.items[0]);
    VIEW_EACH(path, arguments) {
        if (access(*path, F_OK) != 0)
            return triage_misuse(triage, "\"%s\" is neither an option nor a file", *path);
        ARENA_PUSH(&triage->cli.arena, triage->from.items, triage->from.count, *path);
    }
    return EXIT_DONE;
}

bool triage_target(struct triage *triage, struct case_target *out) {
    return casebook_find(&triage->book, triage->cli.arguments.items[0], out, &triage->error);
}

void triage_print_audits(const struct triage *triage, const json_t *audits, size_t from,
                         size_t to) {
    for (size_t i = from; i < to; i++) {
        if (triage->cli.format != FORMAT_TEXT) {
            cli_print_record(triage->cli.format, json_array_get(audits, i));
            continue;
        }
        struct buffer line = {0};
        words_line(&line, "%s", view_record(json_array_get(audits, i), NULL).summary ?: "");
        fputs(line.data, stdout);
        buffer_free(&line);
    }
}

const char *triage_next_step(const struct case_session *session, enum case_status status) {
    if (case_is_superseded(session))
        return "superseded";
    if (status != CASE_OPEN)
        return case_status_name(status);
    if (!session->outcome.pending)
        return NULL;
    return text_equal(session->outcome.route, "isolate") ? "to isolate" : "to review";
}

void triage_print_tally(const struct triage *triage, const char *noun, size_t count,
                        size_t pending) {
    printf("\n%zu %s%s, %zu awaiting a decision", count, noun, words_plural((int64_t)count),
           pending);
    if (triage->limit < count)
        printf("; %zu not shown", count - triage->limit);
    puts(".");
}

void triage_print_sessions(const struct triage *triage, struct session_list sessions) {
    struct grid grid = {.headings = (const char *const[]){"SESSION", "SEVERITY", "STAGE", "VERDICT",
                                                          "CASE", "AGENT", "HOST", "USER",
                                                          "LAST SEEN (UTC)", NULL}};
    size_t pending = 0;
    for (size_t i = 0; i < sessions.count; i++) {
        const struct case_session *session = sessions.items[i];
        pending += session->outcome.pending;
        if (i >= triage->limit)
            continue;
        char time[WORDS_SIZE];
        const char *cells[] = {session->id,
                               severity_name(session->outcome.severity),
                               session->stage,
                               session->outcome.verdict,
                               triage_next_step(session, session->outcome.status),
                               session->who->agent,
                               session->who->host,
                               session->who->user,
                               words_time(session->last_seen, time)};
        grid_add_row(&grid, cells, COUNT(cells));
    }
    grid_print(&grid, stdout);
    triage_print_tally(triage, "session", sessions.count, pending);
}
