#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "parsers/base/text.h"
#include "sensor/cli/triage_command.h"
#include "sensor/format/words.h"
#include "sensor/triage/story.h"

enum { MOST_SUCCESSORS = 16 };

static int check(struct triage *triage, void *options) {
    (void)options;
    return triage->cli.arguments.count == 1
               ? EXIT_DONE
               : triage_misuse(triage, "name one ID, a session's or an alert's");
}

static bool wants_colour(void) {
    return isatty(STDOUT_FILENO) && !*(getenv("NO_COLOR") ?: "") &&
           !text_equal(getenv("TERM"), "dumb");
}

static void print_session(const struct triage *triage, const json_t *session) {
    const json_t *trail = casebook_trail(&triage->book, session);
    if (triage->cli.format != FORMAT_TEXT) {
        triage_print(triage, session);
        triage_print_audits(triage, trail);
        return;
    }
    struct buffer text = {0};
    story_tell(&text, session, trail, wants_colour());
    if (case_is_superseded(session)) {
        const char *successor = record_text(session, "superseded_by");
        buffer_add_char(&text, '\n');
        words_line(&text, "A later record showed that this evidence belongs to %s%s.",
                   successor ? "session " : "no session", successor ?: "");
        buffer_add_text(&text, successor ? "\n" : "");
    }
    fputs(text.data, stdout);
    buffer_free(&text);
}

static int show(struct triage *triage, void *options) {
    (void)options;
    const char *id = triage->cli.arguments.items[0];
    for (size_t shown = 0; id && shown <= MOST_SUCCESSORS; shown++) {
        json_t *session = casebook_session(&triage->book, id, &triage->error);
        if (!session && shown) /* a successor that never alerted is in no sink's file */
            log_line("%s", triage->error.text);
        if (!session)
            return shown ? EXIT_DONE : EXIT_FAILED;
        print_session(triage, session);
        id = arena_strdup(&triage->cli.arena, record_text(session, "superseded_by"));
        json_decref(session);
    }
    return EXIT_DONE;
}

static int run(const struct command *command, int argc, char **argv) {
    struct triage triage = {0};
    const struct cli_option options[] = {FROM_OPTION(triage), {0}};
    cli_parse(&triage.cli, command, options, argc, argv);
    return triage_run(&triage, check, show, NULL);
}

const struct command cmd_show = {"show", "ID [OPTION...]",
                                 "Tell the story of a session, from its id or an alert's.", run};
