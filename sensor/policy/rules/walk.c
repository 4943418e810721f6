#include "sensor/policy/rules/walk.h"

#include "parsers/base/ascii.h"

enum { WORDS_TO_IDENTIFY = 48, BUDGET_FACTOR = 8, LEAST_BUDGET = 1 << 18, MOST_BUDGET = 2 << 20 };

static void index_patterns(struct rules *rules, struct index *index, struct patterns patterns,
                           const void *rule) {
    for (size_t i = 0; i < patterns.count; i++) {
        struct pattern *pattern = &patterns.items[i];
        pattern->rule = rule;
        for (size_t j = 0; j < pattern->programs.count; j++) {
            const char *name = pattern->programs.items[j];
            index_add(index, name, strlen(name), pattern, &rules->arena);
        }
    }
}

void command_rules_index(struct rules *rules) {
    RULES_EACH(struct tool_rule, tool, rules, RULE_TOOL) {
        if (!tool->distinct)
            name_set_add(&rules->tool_names, tool->rule.id, tool, &rules->arena);
        for (size_t i = 0; i < tool->names.count; i++)
            name_set_add(&rules->tool_names, tool->names.items[i], tool, &rules->arena);
    }
    RULES_EACH(struct launcher_rule, launcher, rules, RULE_LAUNCHER)
        index_patterns(rules, &rules->launchers, launcher->run, launcher);
    RULES_EACH(struct command_rule, command, rules, RULE_COMMAND)
        index_patterns(rules, &rules->commands, command->run, command);
    RULES_EACH(struct secret_rule, secret, rules, RULE_SECRET)
        index_patterns(rules, &rules->secrets, secret->run, secret);
    RULES_EACH(struct forward_rule, forward, rules, RULE_FORWARD)
        index_patterns(rules, &rules->forwards, forward->run, forward);
}

struct pattern_queue invocation_patterns(const struct invocation *invocation,
                                         const struct index *index) {
    const char *name = invocation->name, *alias = invocation->alias;
    return (struct pattern_queue){.by_name = index_find(index, name, strlen(name)),
                                  .by_alias =
                                      alias ? index_find(index, alias, strlen(alias)) : NULL};
}

const struct pattern *invocation_fits(struct walk *walk, struct invocation *invocation,
                                      struct patterns patterns) {
    for (size_t i = 0; i < patterns.count; i++) {
        const struct pattern *pattern = &patterns.items[i];
        bool named = list_has(pattern->programs, invocation->name) ||
                     list_has(pattern->programs, "*") ||
                     (invocation->alias && list_has(pattern->programs, invocation->alias));
        if (named && pattern_fits(pattern, invocation_arguments(walk, invocation), NULL))
            return pattern;
    }
    return NULL;
}

void walk_name(struct walk *walk, struct invocation *invocation, const char *name) {
    static const struct tool_rule unknown = {.distinct = true};
    const struct filed *found = name_set_find(&walk->rules->tool_names, name);
    size_t length = found ? 0 : name_without_version(name);
    invocation->name = name;
    invocation->alias = length && name[length] ? arena_text(walk->arena, name, length) : NULL;
    if (invocation->alias)
        found = name_set_find(&walk->rules->tool_names, invocation->alias);
    invocation->tool = found ? found->item : &unknown;
    if (!invocation->tool->distinct && strcmp(invocation->tool->rule.id, name) != 0)
        invocation->alias = invocation->tool->rule.id;
}

struct invocation *walk_add(struct walk *walk, struct invocation *launched_by,
                            struct script_source *source, struct shell_words words,
                            const struct setting *setting) {
    unsigned depth = launched_by ? launched_by->depth + 1 : 0;
    if (walk->count == WALK_MAX_INVOCATIONS || depth > WALK_MAX_DEPTH) {
        walk_add_prose(walk, source, words, 0);
        return NULL;
    }
    struct invocation *invocation = arena_alloc(walk->arena, sizeof *invocation);
    invocation->launched_by = launched_by;
    invocation->depth = depth;
    invocation->source = source;
    invocation->index = invocation->upstream = walk->count;
    invocation->end = walk->count + 1;
    for (struct invocation *outer = launched_by; outer; outer = outer->launched_by)
        outer->end = invocation->end;
    if (launched_by && launched_by->source == source) {
        invocation->command = launched_by->command;
        invocation->upstream = launched_by->upstream;
        invocation->guessed = launched_by->guessed;
    }
    invocation->setting = *setting;
    invocation->split = true;
    invocation->program.text = "";
    if (words.count) {
        invocation->program = words.items[0];
        invocation->words = (struct shell_words){words.items + 1, words.count - 1};
    }
    walk_name(walk, invocation, program_name(invocation->program.text, walk->arena));
    ARENA_PUSH(walk->arena, walk->invocations, walk->count, invocation);
    return invocation;
}

void walk_add_prose(struct walk *walk, struct script_source *source, struct shell_words words,
                    size_t first) {
    if (first >= words.count)
        return;
    struct shell_word prose = words.items[first];
    prose.end = words.items[words.count - 1].end;
    ARENA_PUSH(walk->arena, source->prose.items, source->prose.count, prose);
}

void walk_assign(struct walk *walk, struct setting *setting, const char *assignment) {
    struct text_list old = setting->environment, *all = &setting->environment;
    size_t name_length = strcspn(assignment, "=") + 1;
    /* A copy, since other invocations share the old list. The oldest variable makes room. */
    *all = (struct text_list){
        (const char **)arena_alloc(walk->arena, (old.count + 1) * sizeof(char *)), 0};
    for (size_t i = old.count == WALK_MAX_VARIABLES; i < old.count; i++)
        if (strncmp(old.items[i], assignment, name_length) != 0)
            all->items[all->count++] = old.items[i];
    all->items[all->count++] = assignment;
}

const char *words_join(struct shell_words words, size_t first, struct arena *arena) {
    size_t size = 1;
    for (size_t i = first; i < words.count; i++)
        size += strlen(words.items[i].text) + 1;
    char *joined = arena_alloc(arena, size), *out = joined;
    for (size_t i = first; i < words.count; i++)
        out = stpcpy(i > first ? stpcpy(out, " ") : out, words.items[i].text);
    return joined;
}

const char *text_quoted(const char *text, struct arena *arena) {
    char quote = strchr(text, '\'') ? '"' : '\'';
    return arena_printf(arena, "%c%s%c", quote, text, quote);
}

struct shell_words invocation_words(struct walk *walk, struct invocation *invocation) {
    if (!invocation->split)
        shell_split(invocation->source->text, invocation->program.end, invocation->setting.windows,
                    walk->whole ? SIZE_MAX : WORDS_TO_IDENTIFY, walk->arena, &invocation->words);
    invocation->split = true;
    return invocation->words;
}

static bool starts_another_option(const struct shell_word *word) {
    const char *name = word->text + strspn(word->text, "-");
    return !word->quoted && name > word->text && is_letter(*name);
}

const char *invocation_phrase(struct walk *walk, const struct invocation *invocation, size_t at,
                              size_t *last) {
    const struct arguments *arguments = &invocation->arguments;
    const struct argument *option = &arguments->items[at];
    size_t first = at + !option->attached;
    const struct shell_word *word = arguments->items[first].word;
    for (*last = first; !word->quoted && *last + 1 < arguments->count; ++*last)
        if (starts_another_option(arguments->items[*last + 1].word))
            break;
    if (*last == first)
        return option->value;
    size_t start = word->start + strlen(word->text) - strlen(option->value);
    return arena_text(walk->arena, invocation->source->text + start,
                      arguments->items[*last].word->end - start);
}

/* Takes in what the tool's options say of its folder and its statements. */
static void apply_options(struct walk *walk, struct invocation *invocation) {
    struct arguments *arguments = &invocation->arguments;
    struct setting *setting = &invocation->setting;
    struct buffer statements = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        if (argument->kind == ARGUMENT_OPERAND && shell_assignment(argument->word->text) &&
            *argument->word->text <= 'Z') /* as make and rake take variables */
            walk_assign(walk, setting, argument->word->text);
        if (!argument->value)
            continue;
        if (option_is_one_of(argument, invocation->tool->folder))
            setting->folder = walk_path(walk, setting, argument->value);
        else if (option_is_one_of(argument, invocation->tool->statements))
            buffer_printf(&statements, "%s\n;", invocation_phrase(walk, invocation, i, &i));
    }
    if (statements.size)
        setting->input = arena_text(walk->arena, statements.data, statements.size);
    buffer_free(&statements);
}

const struct arguments *invocation_arguments(struct walk *walk, struct invocation *invocation) {
    if (!invocation->read) {
        invocation->arguments =
            arguments_read(invocation_words(walk, invocation), &invocation->tool->syntax,
                           invocation->setting.windows, walk->arena);
        invocation->read = true;
        if (walk->whole)
            apply_options(walk, invocation);
    }
    invocation->arguments.environment = invocation->setting.environment;
    invocation->arguments.command = invocation->command;
    invocation->arguments.input = invocation->setting.input;
    return &invocation->arguments;
}

/* The length of a program's path or name that starts the line unquoted and holds spaces, or 0. */
static size_t spaced_program_length(const char *line, const char *path, bool windows) {
    const char *forms[] = {path, path ? path_base(path) : NULL};
    for (size_t i = 0; path && strchr(path, ' ') && i < COUNT(forms); i++) {
        size_t length = strlen(forms[i]);
        if (strncasecmp(line, forms[i], length) == 0 && (!line[length] || line[length] == ' '))
            return length;
    }
    if (!windows || *line == '"' || !path_looks_windows(line))
        return 0;
    const char *end = strcasestr(line, ".exe");
    size_t length = end ? (size_t)(end - line) + 4 : 0;
    /* A second drive, an option or a quote before it shows that the program ended sooner. */
    bool plain = length > 4 && 2 + strcspn(line + 2, ":/\"") >= length;
    return plain && !memmem(line, length, " -", 2) ? length : 0;
}

static struct shell_word first_word(const char *line, const char *path, bool windows,
                                    struct arena *arena) {
    size_t length = spaced_program_length(line, path, windows);
    if (!length) {
        length = strcspn(line, windows ? " \t\r\n\"" : " \t\r\n\"'\\");
        length = !line[length] || line[length] == ' ' ? length : 0;
    }
    if (length)
        return (struct shell_word){.text = arena_text(arena, line, length), .end = length};
    struct shell_words words = {0};
    shell_split(line, 0, windows, 1, arena, &words);
    return words.count ? words.items[0] : (struct shell_word){.text = ""};
}

void walk_process(struct walk *walk, const struct event_process *process, const char *line,
                  bool windows) {
    struct setting setting = {.folder = UNKNOWN_FOLDER, .windows = windows};
    setting.windows |= path_looks_windows(process->path ? process->path : line);
    struct script_source *source = arena_alloc(walk->arena, sizeof *source);
    source->text = line ? line : "";
    ARENA_PUSH(walk->arena, walk->sources, walk->source_count, source);
    if (walk->whole) {
        if (process->cwd)
            setting.folder = path_normal(process->cwd, "/", setting.windows, walk->arena);
        walk->start = setting.folder;
        size_t home = path_home_length(setting.folder);
        walk->home = home ? arena_text(walk->arena, setting.folder, home) : "/home/?";
        walk->budget = MIN(LEAST_BUDGET + BUDGET_FACTOR * strlen(source->text), MOST_BUDGET);
    }
    struct shell_word word = first_word(source->text, process->path, setting.windows, walk->arena);
    struct invocation *first =
        walk_add(walk, NULL, source, (struct shell_words){&word, 1}, &setting);
    first->process = process;
    first->words = (struct shell_words){0};
    first->split = false;
    /* The first word may be missing, or cut short like the process's name. */
    const char *known = process->path ? process->path : process->name;
    size_t length = strlen(first->name);
    if (known && (!length || (length == NAME_CUT_LENGTH &&
                              strncasecmp(path_base(known), first->name, length) == 0)))
        walk_name(walk, first, program_name(known, walk->arena));
    walk_follow(walk, first);
}
