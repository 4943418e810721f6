/* The commands of a script, each with the folder, variables and input that it would have. */
#include "sensor/rules/walk.h"

struct run {
    struct walk *walk;
    struct invocation *launched_by;
    struct source *source;
    struct shell_script script;
    struct setting setting;
    const char **folders; /* by scope; NULL where it is the outer one's */
    /* The command before, and the text that it is known to print. */
    const struct shell_command *previous;
    const char *output;
};

static const char *folder_of(const struct run *run, size_t scope) {
    while (!run->folders[scope])
        scope = run->script.outer_scopes[scope];
    return run->folders[scope];
}

static void assign(struct run *run, struct setting *setting, const struct shell_word *word) {
    struct shell_words *all = &run->source->assignments;
    ARENA_PUSH(run->walk->arena, all->items, all->count, *word);
    walk_assign(run->walk, setting, word->text);
}

/* Takes `$name = value` and `$env:NAME=value`. Gives how many words are no command. */
static size_t take_powershell_assignment(struct run *run, struct shell_words words) {
    if (!words.count || words.items[0].text[0] != '$')
        return 0;
    const char *name = words.items[0].text + 1;
    bool attached = strchr(name, '=') != NULL;
    if (!attached && (words.count < 2 || words.items[1].text[0] != '='))
        return 0;
    bool variable = strncasecmp(name, "env:", 4) == 0;
    if (!attached && !variable && words.count > 2 && !words.items[2].quoted)
        return 2;
    name += variable ? 4 : 0;
    const char *value = attached ? "" : words.items[words.count - 1].text;
    walk_assign(run->walk, &run->setting,
                arena_printf(run->walk->arena, "%s%s%s", name, attached || *value == '=' ? "" : "=",
                             value));
    walk_add_prose(run->walk, run->source, words, !attached);
    return words.count;
}

static void change_folder(struct run *run, struct invocation *invocation) {
    const struct arguments *arguments = invocation_arguments(run->walk, invocation);
    const char *to = invocation->setting.windows ? "." : "~";
    for (size_t i = 0; i < arguments->count; i++)
        if (argument_may_be_operand(&arguments->items[i]))
            to = arguments->items[i].word->text;
    run->folders[invocation->command->scope] =
        strcmp(to, "-") == 0 ? run->setting.folder : walk_path(run->walk, &invocation->setting, to);
}

static const char *printed_text(struct run *run, struct shell_words words) {
    size_t first = 0;
    while (first + 1 < words.count && strchr("-%", words.items[first].text[0]))
        first++;
    return words_join(words, first, run->walk->arena);
}

static void run_builtin(struct run *run, struct invocation *invocation) {
    struct shell_words words = invocation->words;
    if (invocation->tool->builtin == BUILTIN_CD)
        change_folder(run, invocation);
    if (invocation->tool->builtin == BUILTIN_ECHO)
        run->output = printed_text(run, words);
    else if (invocation->program.quoted && run->source->dialect == SHELL_POWERSHELL)
        run->output = invocation->program.text; /* a string alone prints itself */
    for (size_t i = 0; invocation->tool->builtin == BUILTIN_EXPORT && i < words.count; i++)
        if (shell_assignment(words.items[i].text)) {
            assign(run, &run->setting, &words.items[i]);
            if (run->source->dialect == SHELL_CMD) /* the value runs to the end of the line */
                walk_add_prose(run->walk, run->source, words, i + 1);
        }
}

static void run_command(struct run *run, const struct shell_command *command) {
    struct shell_words words = command->words;
    struct setting setting = run->setting;
    size_t first = 0;
    if (run->source->dialect == SHELL_POWERSHELL)
        first = take_powershell_assignment(run, words);
    else
        while (first < words.count && shell_assignment(words.items[first].text))
            assign(run, &setting, &words.items[first++]);
    if (first && first == words.count && run->source->dialect != SHELL_POWERSHELL)
        run->setting.environment = setting.environment;
    setting.folder = folder_of(run, command->scope);
    if (command->piped_from)
        setting.input = command->piped_from == run->previous ? run->output : NULL;
    if (command->input)
        setting.input = command->input;
    run->previous = command;
    run->output = command->input;
    words = (struct shell_words){words.count ? words.items + first : NULL, words.count - first};
    struct invocation *invocation =
        walk_add(run->walk, run->launched_by, run->source, words, &setting);
    if (!invocation)
        return;
    invocation->command = command;
    run_builtin(run, invocation);
    walk_follow(run->walk, invocation);
}

void walk_script(struct walk *walk, struct invocation *launched_by, struct source script,
                 struct setting setting) {
    struct source *source = arena_copy(walk->arena, &script, sizeof script);
    ARENA_PUSH(walk->arena, walk->sources, walk->source_count, source);
    size_t length = strlen(source->text);
    /* A substitution is read again in each script around it, which could double at every level. */
    if (length > walk->budget) {
        walk_add_prose(walk, source,
                       (struct shell_words){&(struct shell_word){.text = "", .end = length}, 1}, 0);
        return;
    }
    walk->budget -= length;
    setting.windows |= source->dialect != SHELL_POSIX;
    struct run run = {walk, launched_by, source, .setting = setting,
                      .script = shell_parse(source->text, source->dialect, walk->arena)};
    source->prose = run.script.prose;
    run.folders = (const char **)arena_alloc(walk->arena, run.script.scope_count * sizeof(char *));
    run.folders[0] = setting.folder;
    for (size_t i = 0; i < run.script.count; i++)
        run_command(&run, run.script.commands[i]);
}
