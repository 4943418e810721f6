#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sensor/cases/story.h"
#include "sensor/cli/triage_command.h"
#include "sensor/output/format/words.h"

enum { MOST_SUCCESSORS = 16, SESSIONS_LISTED = 20 };

static bool wants_colour(void) {
    return isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: "") &&
           !text_equal(getenv("TERM"), "dumb");
}

static void print_story(const struct triage *triage, const struct case_session *session,
                        const json_t *record, const json_t *trail) {
    struct buffer text = {0};
    story_tell(&text, triage->cli.rules, session, record, trail, wants_colour());
    if (case_is_superseded(session)) {
        const char *successor = view_record(record, NULL).superseded_by;
        buffer_add_char(&text, '\n');
        words_line(&text, "A later record showed that this evidence belongs to %s%s.",
                   successor ? "session " : "no session", successor ?: "");
        buffer_add_text(&text, successor ? "\n" : "");
    }
    fputs(text.data, stdout);
    buffer_free(&text);
}

/* Text tells the story of the first session only. Sets `successor` from the last record printed. */
static bool print_sessions(struct triage *triage, struct case_target target,
                           struct session_list sessions, const char **successor) {
    struct casebook *book = &triage->book;
    bool text = triage->cli.format == FORMAT_TEXT;
    json_t *trail = json_array();
    bool read = casebook_audits(book, casebook_trail(book, target, &triage->cli.arena), trail,
                                &triage->error);
    for (size_t i = 0; read && i < (text ? 1 : sessions.count); i++) {
        json_t *record = casebook_record(book, sessions.items[i], &triage->error);
        read = record != NULL;
        if (read && text)
            print_story(triage, sessions.items[i], record, trail);
        else if (read)
            cli_print_record(triage->cli.format, record);
        *successor = arena_strdup(&triage->cli.arena, view_record(record, NULL).superseded_by);
        json_decref(record);
    }
    if (read && !text)
        triage_print_audits(triage, trail, 0, json_array_size(trail));
    json_decref(trail);
    return read;
}

static bool print_target(struct triage *triage, struct case_target target, const char **successor) {
    struct session_list sessions = {0};
    if (!target.session)
        sessions = query_sessions(&triage->book, &triage->query, target.file, &triage->cli.arena);
    if (sessions.count > 1 && triage->cli.format == FORMAT_TEXT) {
        triage->limit = SESSIONS_LISTED;
        triage_print_sessions(triage, sessions);
        puts("The most urgent follows.\n");
    }
    if (!sessions.count)
        ARENA_PUSH(&triage->cli.arena, sessions.items, sessions.count,
                   target.session ?: target.file->sessions);
    return print_sessions(triage, target, sessions, successor);
}

static int show(struct triage *triage) {
    const char *id = triage->cli.arguments.items[0];
    for (size_t shown = 0; id && shown <= MOST_SUCCESSORS; shown++) {
        struct case_target target;
        bool found = casebook_find(&triage->book, id, &target, &triage->error);
        if (!found && shown) { /* a successor that never alerted is in no sink's file */
            log_line("%s", triage->error.text);
            break;
        }
        if (!found || !print_target(triage, target, &id))
            return EXIT_FAILED;
    }
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage;
    triage_parse(&triage, command, TRIAGE_FROM, NULL, argc, argv);
    return triage_run(&triage, triage_check_id, show, NULL);
}

const struct command cmd_show = {
    "show", "ID [OPTION...]", "Tell the story of a case or a session, from its id or an alert's.",
    run};
