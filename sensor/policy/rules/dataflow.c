/* Where a command's input comes from and where its output goes: pipes, substitutions and files. */
#include "sensor/policy/rules/judge.h"

enum { MAX_DISTANCE = 64 }; /* in invocations, so that a long script does not cost its square */

static size_t nearest(size_t first, size_t index) {
    return index - first > MAX_DISTANCE ? index - MAX_DISTANCE : first;
}

static bool reads_file_like_cat(const struct invocation *invocation, struct patterns commands) {
    struct shell_words files =
        invocation->command ? invocation->command->reads : (struct shell_words){0};
    for (size_t i = 0;
         files.count && !text_starts(files.items[0].text, "/dev/") && i < commands.count; i++)
        if (list_has(commands.items[i].programs, "cat"))
            return true;
    return false;
}

bool dataflow_is_fed(struct judging *judging, const struct command_rule *rule) {
    const struct invocation *judged = judging->judged;
    for (size_t i = nearest(judged->upstream, judged->index); i < judged->index; i++) {
        struct invocation *earlier = judging->walk.invocations[i];
        if (earlier->end <= judged->index && invocation_fits(&judging->walk, earlier, rule->fed_by))
            return true;
    }
    return reads_file_like_cat(judged, rule->fed_by);
}

bool dataflow_is_followed(struct judging *judging, const struct command_rule *rule) {
    struct walk *walk = &judging->walk;
    size_t first = judging->judged->end;
    for (size_t i = first; i < MIN(walk->count, first + MAX_DISTANCE); i++)
        if (invocation_fits(walk, walk->invocations[i], rule->before))
            return true;
    return false;
}

bool dataflow_reaches(struct walk *walk, const struct invocation *invocation,
                      struct patterns commands) {
    for (size_t i = invocation->end; i < MIN(walk->count, invocation->end + MAX_DISTANCE); i++)
        if (walk->invocations[i]->upstream <= invocation->index &&
            invocation_fits(walk, walk->invocations[i], commands))
            return true;
    return false;
}

static bool names_file(struct shell_words words, const char *name) {
    for (size_t i = 0; i < words.count; i++)
        if (strcasecmp(path_base(words.items[i].text), name) == 0)
            return true;
    return false;
}

/* A downloaded program that is run from where it was put to stay is an installed tool. */
static bool may_be_script(const struct invocation *invocation) {
    const struct invocation *outer = invocation->launched_by;
    const char *text = invocation->program.text, *name = path_base(text);
    if (outer && outer->source == invocation->source && outer->launcher &&
        outer->launcher->kind == LAUNCHER_INTERPRETER)
        return !invocation->package;
    return (name > text || invocation->setting.windows) &&
           (strchr(name, '.') || text_starts(text, "/tmp/"));
}

bool dataflow_runs_saved_file(struct judging *judging, const struct command_rule *rule) {
    const struct invocation *judged = judging->judged;
    if (!judged->command || !may_be_script(judged))
        return false;
    const char *name = path_base(judged->program.text);
    for (size_t i = nearest(0, judged->index); i < judged->index; i++) {
        struct invocation *earlier = judging->walk.invocations[i];
        if (earlier->command && earlier->end <= judged->index &&
            (names_file(earlier->words, name) || names_file(earlier->command->writes, name)) &&
            invocation_fits(&judging->walk, earlier, rule->fed_by))
            return true;
    }
    return false;
}
