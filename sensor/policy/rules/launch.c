/* Finds what a launcher starts: sudo, env, sh -c, python, npx, ssh, docker run and their like. */
#include "sensor/policy/rules/walk.h"

enum start { START_NOTHING, START_PROGRAM, START_MODULE, START_SCRIPT, START_ENCODED };

struct launch {
    struct walk *walk;
    struct invocation *outer;
    const struct launcher_rule *rule;
    struct shell_words words;
    struct argument *items; /* the launcher's own, one for each word before `at` */
    size_t at;
    struct setting setting; /* of what it starts */
    const char *package;
    const char *value; /* the module or script, where it was an option's value */
    unsigned skip;
    bool waiting; /* for one of the `after` options */
    bool script, options_ended;
    bool reads_input;
};

static bool has_script_option(const struct launcher_rule *rule, const struct argument *option) {
    for (const char *letter = option->letters; *letter; letter++)
        if (list_has(rule->script, (char[]){'-', *letter, '\0'}))
            return true;
    return option_is_one_of(option, rule->script);
}

/* As in `sh -c "$(curl ...)"`, and in `eval "$x"` where an earlier command set x that way. */
static void note_computed_code(struct launch *launch, const char *text) {
    struct invocation *outer = launch->outer;
    const char *value = walk_value(launch->walk, &outer->setting, text);
    bool powershell = outer->source->dialect == SHELL_POWERSHELL;
    outer->runs_input |= text_starts(value, "$(") || text_starts(value, "<(") || *value == '`' ||
                         (powershell && *value && strchr("($", *value));
    bool from_variable = *text == '$' && text[1] != '(' && text[1] != '_';
    if (outer->runs_input && from_variable && outer->source->launched_by)
        outer->upstream = outer->source->launched_by->index + 1;
}

static void assign(struct launch *launch, const struct shell_word *word, const char *assignment) {
    struct shell_words *all = &launch->outer->source->assignments;
    ARENA_PUSH(launch->walk->arena, all->items, all->count, *word);
    walk_assign(launch->walk, &launch->setting, assignment);
}

/* False where the launcher's options end here, with `start` saying in what. */
static bool take_option(struct launch *launch, struct argument *option, bool takes_next,
                        enum start *start) {
    const struct launcher_rule *rule = launch->rule;
    if (!takes_next && !option->attached)
        option->value = NULL;
    if (takes_next) {
        const struct shell_word *next = &launch->words.items[++launch->at];
        launch->items[launch->at] = (struct argument){ARGUMENT_VALUE, next, .letters = ""};
    }
    if (list_has_option(rule->after, option->word->text) || option_is_one_of(option, rule->after))
        launch->waiting = false;
    launch->reads_input |= option_is_one_of(option, rule->input);
    if (has_script_option(rule, option)) {
        launch->script = true;
        launch->options_ended = rule->shell != SHELL_POSIX;
        *start = option->value ? START_SCRIPT : START_NOTHING;
    } else if (!option->value) {
        launch->options_ended = strcmp(option->word->text, "--") == 0;
    } else if (option_is_one_of(option, rule->code)) {
        note_computed_code(launch, option->value);
        launch->outer->setting.input = option->value;
        if (!launch->words.items[launch->at].only_commands || launch->at + 1 < launch->words.count)
            walk_add_prose(launch->walk, launch->outer->source, launch->words, launch->at);
        return false;
    } else if (option_is_one_of(option, rule->module)) {
        *start = START_MODULE;
    } else if (option_is_one_of(option, rule->encoded)) {
        *start = START_ENCODED;
    } else if (option_is_one_of(option, rule->folder)) {
        launch->setting.folder = walk_path(launch->walk, &launch->setting, option->value);
    } else if (option_is_one_of(option, rule->package)) {
        launch->package = option->value;
    } else if (option_is_one_of(option, rule->environment) && strchr(option->value, '=')) {
        assign(launch, &launch->words.items[launch->at], option->value);
    }
    if (*start != START_NOTHING)
        launch->value = option->value;
    return *start == START_NOTHING && !option_is_one_of(option, rule->stop);
}

/* Reads the launcher's own words, and leaves `at` on the first one that is not. */
static enum start read_own_words(struct launch *launch) {
    const struct launcher_rule *rule = launch->rule;
    bool windows = launch->setting.windows || rule->shell == SHELL_CMD;
    for (; launch->at < launch->words.count; launch->at++) {
        const struct shell_word *word = &launch->words.items[launch->at];
        struct argument *argument = &launch->items[launch->at];
        bool takes_next =
            argument_read(word, launch->at + 1 < launch->words.count ? word + 1 : NULL,
                          &rule->syntax, windows, launch->walk->arena, argument);
        /* What follows a container's image belongs to the container. */
        bool past_subject = rule->skip && !launch->skip && !rule->joins && !launch->waiting &&
                            strcmp(word->text, "--") != 0 && !has_script_option(rule, argument);
        if (argument->kind == ARGUMENT_OPTION && !launch->options_ended && !past_subject) {
            enum start start = START_NOTHING;
            if (!take_option(launch, argument, takes_next, &start))
                return start;
            continue;
        }
        *argument = (struct argument){ARGUMENT_OPERAND, word, .letters = ""};
        launch->reads_input |= list_has(rule->input, word->text);
        if (launch->reads_input && (!launch->script || list_has(rule->input, word->text))) {
            launch->script = false;
            continue; /* the rest are the arguments of the code on standard input */
        }
        if (launch->script)
            return START_SCRIPT;
        if (launch->skip) {
            launch->skip--;
            launch->outer->subject = word->text;
        } else if (!rule->joins && rule->kind == LAUNCHER_WRAPPER && shell_assignment(word->text)) {
            assign(launch, word, word->text);
        } else if (list_has(rule->after, word->text)) {
            launch->waiting = false;
        } else if (!launch->waiting) {
            return rule->joins ? START_SCRIPT : START_PROGRAM;
        }
    }
    return START_NOTHING;
}

/* ssh and eval join their words for a shell to split again. In `ssh host claude -p "a; b"` the
 * quotes are lost on the way, but what they held is still meant as one argument, and may be secret.
 */
static const char *join_for_shell(struct shell_words words, size_t first, struct arena *arena) {
    struct shell_words kept = {arena_copy(arena, words.items, words.count * sizeof *words.items),
                               words.count};
    for (size_t i = first + 1; !strchr(words.items[first].text, ' ') && i < words.count; i++) {
        const char *text = words.items[i].text;
        if (strchr(text, ' ') && !strchr("'\"&|;", *text))
            kept.items[i].text = text_quoted(text, arena);
    }
    return words_join(kept, first, arena);
}

static struct script_source script_of(struct launch *launch) {
    const struct launcher_rule *rule = launch->rule;
    struct shell_words words = launch->words;
    const struct shell_word *first = &words.items[launch->at];
    struct script_source *outer = launch->outer->source;
    struct script_source script = {launch->value ? launch->value : first->text, rule->shell, outer,
                                   first->start, .end = words.items[words.count - 1].end};
    const char *written =
        arena_text(launch->walk->arena, outer->text + script.start, script.end - script.start);
    bool reported = outer == launch->walk->sources[0]; /* by a tool, which may not quote well */
    const char *unwrapped = reported ? shell_unwrap_careless(written, launch->walk->arena) : NULL;
    if (unwrapped) {
        script.text = unwrapped;
    } else if (launch->at + 1 == words.count) {
        return script;
    } else if (rule->joins && rule->shell == SHELL_POSIX) {
        script.text = join_for_shell(words, launch->at, launch->walk->arena);
    } else if (!launch->value && (rule->joins || (reported && !first->quoted))) {
        script.text = written;
    } else {
        script.end = first->end;
        walk_add_prose(launch->walk, outer, words, launch->at + 1);
    }
    return script;
}

static void start_encoded(struct launch *launch) {
    const struct shell_word *word = &launch->words.items[launch->at];
    const char *text = shell_decode_powershell(launch->value, launch->walk->arena);
    struct script_source *outer = launch->outer->source;
    /* Some agents start their own shell this way, so only one that a script starts counts. */
    launch->outer->runs_input = launch->outer->command != NULL;
    walk_add_prose(launch->walk, outer, launch->words, launch->at + (text != NULL));
    if (text)
        walk_script(launch->walk, launch->outer,
                    (struct script_source){text, launch->rule->shell, outer, word->start, word->end,
                                           .decoded = true},
                    launch->setting);
}

/* Of "@scope/tool@1.2", "tool==1.2", "tool[extra]" or "npm:tool". */
static const char *package_name(const char *text, struct arena *arena) {
    text += text_starts(text, "npm:") ? strlen("npm:") : 0;
    return text_lower(arena_text(arena, text, *text ? 1 + strcspn(text + 1, "@=<>~[") : 0));
}

/* The package of a script like node_modules/jest/bin/jest.js names the program. */
static void name_by_package(struct walk *walk, struct invocation *inner) {
    const char *extension = strrchr(inner->name, '.');
    if (!extension || !text_ends(extension, "js") ||
        !strcasestr(inner->program.text, "node_modules"))
        return;
    const char *package = path_package(
        path_normal(inner->program.text, NULL, inner->setting.windows, walk->arena), walk->arena);
    const char *name = inner->name;
    if (!package)
        return;
    walk_name(walk, inner, package);
    inner->alias = inner->alias ? inner->alias : inner->name;
    inner->name = name;
}

static void start_program(struct launch *launch, enum start start) {
    struct walk *walk = launch->walk;
    struct shell_words words = {launch->words.items + launch->at, launch->words.count - launch->at};
    for (size_t i = 1; launch->rule->until.count && i < words.count; i++)
        if (list_has(launch->rule->until, words.items[i].text))
            words.count = i;
    struct invocation *inner =
        walk_add(walk, launch->outer, launch->outer->source, words, &launch->setting);
    if (!inner)
        return;
    const char *text = inner->program.text;
    inner->subcommand = launch->rule->whole && !strchr(text, '/');
    if (start == START_MODULE) {
        inner->package =
            text_lower(arena_text(walk->arena, launch->value, strcspn(launch->value, ".")));
        walk_name(walk, inner, inner->package);
    } else if (launch->rule->kind == LAUNCHER_PACKAGE &&
               (*text == '@' || !strpbrk(text, "/\\") || text_starts(text, "npm:"))) {
        const char *name = package_name(text, walk->arena);
        inner->package = launch->package ? package_name(launch->package, walk->arena) : name;
        walk_name(walk, inner, name);
    } else if (launch->rule->kind == LAUNCHER_PACKAGE && strchr(inner->name, '@')) {
        walk_name(walk, inner, package_name(inner->name, walk->arena)); /* a Go module's path */
    } else {
        name_by_package(walk, inner);
    }
    walk_follow(walk, inner);
}

static void follow(struct walk *walk, struct invocation *outer, const struct launcher_rule *rule,
                   size_t first) {
    struct shell_words words = invocation_words(walk, outer);
    struct launch launch = {walk,
                            outer,
                            rule,
                            words,
                            arena_alloc(walk->arena, words.count * sizeof *launch.items),
                            first,
                            outer->setting,
                            .skip = rule->skip,
                            .waiting = rule->after.count > 0};
    if (first)
        memcpy(launch.items, outer->arguments.items, first * sizeof *launch.items);
    if (rule->place != PLACE_HERE) {
        launch.setting = (struct setting){rule->place == PLACE_REMOTE ? "/home/?" : UNKNOWN_FOLDER,
                                          rule->place, .input = outer->setting.input};
        if (outer->setting.place == PLACE_REMOTE) /* a container on another host is remote too */
            launch.setting.place = PLACE_REMOTE;
    }
    enum start start = read_own_words(&launch);
    bool complete = launch.at == words.count;
    outer->launcher = rule;
    if (!rule->whole && (start != START_NOTHING || complete)) {
        outer->arguments = (struct arguments){.items = launch.items, .count = launch.at};
        outer->read = true;
        if (launch.value && launch.at && !launch.items[launch.at - 1].attached)
            launch.items[launch.at - 1].value = NULL; /* that word is no longer its own */
    }
    bool reads_script = (rule->script.count || rule->joins) && complete && launch.setting.input;
    if (walk->whole && start == START_NOTHING)
        outer->runs_input |= complete && !(outer->command && outer->command->input);
    else if (walk->whole && start != START_MODULE && start != START_ENCODED)
        note_computed_code(&launch, launch.value ?: words.items[launch.at].text);
    if (start == START_PROGRAM || start == START_MODULE) {
        start_program(&launch, start);
    } else if (!walk->whole) {
        return;
    } else if (start == START_SCRIPT) {
        walk_script(walk, outer, script_of(&launch), launch.setting);
    } else if (start == START_ENCODED) {
        start_encoded(&launch);
    } else if (reads_script) {
        struct script_source script = {.text = launch.setting.input, .dialect = rule->shell};
        launch.setting.input = NULL;
        walk_script(walk, outer, script, launch.setting);
    } else {
        walk_code(walk, outer);
    }
}

static bool has_rules(const struct rules *rules, const char *name) {
    size_t length = strlen(name);
    return index_find(&rules->commands, name, length) ||
           index_find(&rules->launchers, name, length) || name_set_find(&rules->tool_names, name);
}

bool invocation_is_unknown(const struct walk *walk, const struct invocation *invocation) {
    return *invocation->name && !invocation->tool->rule.id && !invocation->launcher &&
           !has_rules(walk->rules, invocation->name);
}

/* New wrappers appear all the time. A program that no rule knows may be one, where a known program
 * is its first operand or comes after one of the `after` words of a launcher for "*". */
static void guess_wrapper(struct walk *walk, struct invocation *outer) {
    enum { MAX_OWN_WORDS = 8 };
    const struct filed *any = index_find(&walk->rules->launchers, "*", 1);
    if (!any || outer->subcommand || !invocation_is_unknown(walk, outer))
        return;
    const struct launcher_rule *rule = ((const struct pattern *)any->item)->rule;
    struct shell_words words = invocation_words(walk, outer);
    bool possible = true;
    for (size_t i = 0; i < words.count; i++) {
        const struct shell_word *word = &words.items[i];
        bool announced = i && list_has(rule->after, words.items[i - 1].text);
        if ((announced || (possible && i < MAX_OWN_WORDS)) && !word->quoted && *word->text != '-' &&
            !list_has(rule->after, word->text) &&
            has_rules(walk->rules, program_name(word->text, walk->arena))) {
            /* Its words stay the outer program's too, which may be an agent with a prompt. */
            const struct program_rule *program = invocation_program(walk, outer, true);
            struct invocation *inner =
                program ? NULL
                        : walk_add(walk, outer, outer->source,
                                   (struct shell_words){words.items + i, words.count - i},
                                   &outer->setting);
            if (inner) {
                inner->guessed = true;
                walk_follow(walk, inner);
            }
            return;
        }
        possible &= *word->text == '-' || (i && *words.items[i - 1].text == '-');
    }
}

void walk_follow(struct walk *walk, struct invocation *invocation) {
    struct pattern_queue queue = invocation_patterns(invocation, &walk->rules->launchers);
    for (const struct pattern *pattern; (pattern = pattern_next(&queue));) {
        const struct launcher_rule *rule = pattern->rule;
        size_t first = 0;
        if ((walk->whole || rule->kind != LAUNCHER_WRAPPER) &&
            (!pattern->term_count ||
             pattern_fits(pattern, invocation_arguments(walk, invocation), &first))) {
            follow(walk, invocation, rule, first);
            return;
        }
    }
    if (walk->whole)
        guess_wrapper(walk, invocation);
}
