/* The commands of a script, each with the folder, variables and input that it would have. */
#include "sensor/policy/rules/walk.h"

struct run {
    struct walk *walk;
    struct invocation *launched_by;
    struct script_source *source;
    struct shell_script script;
    struct setting setting;
    const char **folders; /* by scope; NULL where it is the outer one's */
    size_t *places;       /* by command: where its invocations start in the walk's list */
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

/* A loop's variable stands for one of its values: one that leaves the folder, if there is one. */
static void assign_loop_variable(struct run *run, struct invocation *invocation) {
    struct walk *walk = run->walk;
    invocation_arguments(walk, invocation);
    struct text_list values = invocation_operands(walk, invocation, 0);
    if (!values.count)
        return;
    const char *name = values.items[0], *value = NULL;
    size_t first = 2; /* after NAME in */
    if (invocation->tool->builtin == BUILTIN_READ) {
        values = walk_listed(walk, invocation->upstream, invocation->index);
        first = 0;
    }
    for (size_t i = first; i < values.count; i++)
        if (!value || strchr("/~", *values.items[i]) || text_starts(values.items[i], "../"))
            value = values.items[i];
    /* Only paths, since a variable that names a protected asset would count for every command. */
    if (value && strchr(value, '/') && !strstr(value, "://"))
        walk_assign(walk, &run->setting, arena_printf(walk->arena, "%s=%s", name, value));
}

/* `builtin cd` and `command cd` move the shell as cd does. */
static void run_builtin(struct run *run, struct invocation *invocation) {
    struct shell_words words = invocation->words;
    if (invocation->tool->builtin == BUILTIN_FOR || invocation->tool->builtin == BUILTIN_READ)
        assign_loop_variable(run, invocation);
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

/* Such as $env:KEY, [IO.File]::Delete(...) or (New-Object Net.WebClient).UploadFile(...). */
static bool is_expression(const struct run *run, const struct shell_word *word) {
    return run->source->dialect == SHELL_POWERSHELL && *word->text &&
           (strchr("[(", *word->text) || (*word->text == '$' && !strpbrk(word->text, "/\\")) ||
            (*word->text == '$' && strchr(word->text, '(')));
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
    invocation->upstream = run->places[command->pipeline.first];
    if (!words.count) {
        invocation->alias = ":"; /* which also does nothing but its redirections */
    } else if (is_expression(run, &invocation->program)) {
        invocation->words = words;
        invocation->setting.input = invocation->program.text;
        walk_name(run->walk, invocation, EXPRESSION_PROGRAM);
    } else if (run->source->dialect == SHELL_POSIX &&
               !(run->launched_by->runs_input && run->launched_by->command)) {
        invocation->runs_input = invocation->program.only_commands;
    }
    walk_follow(run->walk, invocation);
    struct invocation *last = run->walk->invocations[invocation->end - 1];
    run_builtin(run, last->source == run->source ? last : invocation);
}

void walk_script(struct walk *walk, struct invocation *launched_by, struct script_source script,
                 struct setting setting) {
    struct script_source *source = arena_copy(walk->arena, &script, sizeof script);
    ARENA_PUSH(walk->arena, walk->sources, walk->source_count, source);
    source->launched_by = launched_by;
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
    run.places = arena_alloc(walk->arena, (run.script.count + 1) * sizeof *run.places);
    for (size_t i = 0; i < run.script.count; i++) {
        run.places[i] = walk->count;
        run_command(&run, run.script.commands[i]);
    }
}
