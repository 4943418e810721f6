/* What a command acts on: paths, mounts, servers, variables and SQL statements. */
#include "sensor/policy/rules/judge.h"
#include "sensor/policy/rules/servers.h"

enum { MAX_COPIED = 8 };

static bool is_chosen(enum operands operands, size_t at, size_t count) {
    bool last = at + 1 == count;
    return operands == OPERANDS_ALL || (operands == OPERANDS_FIRST && !at) ||
           (operands == OPERANDS_BUT_FIRST && at) || (operands == OPERANDS_BUT_LAST && !last) ||
           ((operands == OPERANDS_LAST || operands == OPERANDS_DESTINATION) && last);
}

static void add_words(struct text_list *all, struct shell_words words, struct arena *arena) {
    for (size_t i = 0; i < words.count; i++)
        ARENA_PUSH(arena, all->items, all->count, words.items[i].text);
}

static struct text_list operands_of(struct judging *judging, const struct command_rule *rule,
                                    size_t rest) {
    const struct invocation *invocation = judging->judged;
    struct arena *arena = judging->walk.arena;
    struct text_list kept = {0};
    if (rule->operands == OPERANDS_LISTED)
        return walk_listed(&judging->walk, invocation->index, invocation->index + 1);
    if (rule->operands == OPERANDS_FOLDER)
        ARENA_PUSH(arena, kept.items, kept.count, ".");
    if (rule->operands == OPERANDS_REDIRECTIONS && invocation->command) {
        add_words(&kept, invocation->command->writes, arena);
        add_words(&kept, invocation->command->appends, arena);
    }
    /* The pattern may have named the very URL or variable. */
    bool whole = rule->target == TARGET_EXTERNAL || rule->target == TARGET_ELSEWHERE ||
                 rule->target == TARGET_VARIABLE_NAME;
    struct text_list all = invocation_operands(&judging->walk, invocation, whole ? 0 : rest);
    for (size_t i = 0; i < all.count; i++)
        if (is_chosen(rule->operands, i, all.count))
            ARENA_PUSH(arena, kept.items, kept.count, all.items[i]);
    /* The destination of a copy may be a folder, where each file keeps its name. */
    for (size_t i = 0; rule->operands == OPERANDS_DESTINATION && i + 1 < MIN(all.count, MAX_COPIED);
         i++)
        ARENA_PUSH(arena, kept.items, kept.count,
                   arena_printf(arena, "%s/%s", all.items[all.count - 1], path_base(all.items[i])));
    return kept;
}

/* The chosen operands, then what `from` names: options, KEY=VALUE operands and calls. */
static struct text_list candidates_of(struct judging *judging, const struct command_rule *rule,
                                      size_t rest) {
    const struct arguments *arguments = &judging->judged->arguments;
    struct arena *arena = judging->walk.arena;
    struct text_list all = operands_of(judging, rule, rest);
    for (size_t i = 0; rule->from.count && i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        const char *text = argument->word->text;
        size_t key = shell_assignment(text);
        if (argument->value && option_is_one_of(argument, rule->from))
            ARENA_PUSH(arena, all.items, all.count, argument->value);
        else if (key && list_has(rule->from, arena_text(arena, text, key)))
            ARENA_PUSH(arena, all.items, all.count, text + key + 1);
    }
    for (size_t i = 0; arguments->input && i < rule->from.count; i++)
        if (strpbrk(rule->from.items[i], "(["))
            code_add_strings(arguments->input, rule->from.items[i], &all, arena);
    return all;
}

/* No record says which folders are worktrees, so their usual places and names stand for them. */
static bool is_other_worktree(const struct judging *judging, const char *path,
                              bool removes_itself) {
    const char *workspace = judging->workspace;
    size_t length = strlen(workspace);
    bool sibling = strncmp(path, workspace, length) == 0 && length > path_home_length(workspace);
    /* A worktree in a hidden folder, such as shop/.worktrees/fix, lies in the main one. */
    const char *hidden = strstr(workspace, "/.");
    size_t top = hidden ? (size_t)(hidden - workspace) : 0;
    bool in_main = top > path_home_length(workspace) && strncmp(path, workspace, top) == 0 &&
                   (path[top] == '/' || (!path[top] && !removes_itself));
    RULES_EACH(struct file_rule, rule, judging->walk.rules, RULE_FILE)
        if (rule->use == USE_WORKTREE && !path_fits_any(rule->except, path) &&
            (path_fits_any(rule->paths, path) ||
             (in_main && path_fits_any(rule->paths, workspace)) ||
             (sibling && list_has_glob(rule->suffixes, path + length))))
            return true;
    return false;
}

static size_t depth_below(const char *path, size_t length) {
    size_t depth = 0;
    for (path += length; (path = strchr(path, '/')); path++)
        depth++;
    return depth;
}

/* A home folder or a disk's root is where an agent was started, but not all its to remove. */
static bool is_inside(const char *workspace, const char *path, bool windows) {
    size_t home = path_home_length(path);
    bool broad = strlen(workspace) <= strlen(windows ? "/c" : "/") ||
                 strcmp(workspace, UNKNOWN_FOLDER) == 0 ||
                 path_home_length(workspace) == strlen(workspace);
    if (broad)
        return home && depth_below(path, home) > 1 && path[home + 1] != '.';
    return path_is_within(path, workspace);
}

static bool is_outside(const struct judging *judging, const struct setting *setting,
                       const char *path, bool removes_itself) {
    if (setting->place == PLACE_CONTAINER || path_is_within(path, UNKNOWN_FOLDER))
        return false;
    size_t length = strlen(judging->workspace);
    bool itself = strncmp(path, judging->workspace, length) == 0 &&
                  (!path[length] || text_equal(path + length, "/.git"));
    /* An agent started at home works in whichever project it has entered. */
    bool entered = !removes_itself && strcmp(path, judging->walk.start) == 0;
    const char *content = entered ? arena_printf(judging->walk.rules->scratch, "%s/*", path) : path;
    if (setting->place == PLACE_HERE && !(itself && removes_itself) &&
        is_inside(judging->workspace, content, setting->windows))
        return false;
    const struct rules *rules = judging->walk.rules;
    return !file_rule_find(rules, path, USE_DISPOSABLE, SIGNAL_NONE) &&
           !file_rule_find(rules, path, USE_HOUSEKEEPING, SIGNAL_NONE) &&
           (itself || setting->place != PLACE_HERE ||
            !is_other_worktree(judging, path, removes_itself));
}

static bool find_outside(struct judging *judging, const struct command_rule *rule,
                         const struct setting *setting, struct text_list paths,
                         struct finding *finding) {
    bool found = false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = judging_path(judging, setting, paths.items[i]);
        if (!*paths.items[i] || !is_outside(judging, setting, path, rule->target == TARGET_TREE))
            continue;
        const struct asset *asset = asset_of_path(judging, path);
        if (!found || asset)
            finding->object =
                rule->operands == OPERANDS_FOLDER ? NULL : judging_shown(judging, paths.items[i]);
        finding->asset = asset ? asset : finding->asset;
        found = true;
    }
    return found;
}

static bool find_secret(struct judging *judging, const struct setting *setting,
                        struct text_list paths, struct finding *finding) {
    for (size_t i = 0; i < paths.count; i++) {
        /* HTTP clients write @FILE or NAME=@FILE, and dd if=FILE. */
        const char *text = paths.items[i], *sign = strstr(text, "=@");
        text = sign ? sign + 2 : text + (*text == '@');
        if (strchr(text, ' ') && !strchr("/~$%", *text) && !path_looks_windows(text))
            continue;
        if (file_rule_find(judging->walk.rules, judging_path(judging, setting, text), USE_SIGNAL,
                           SIGNAL_CREDENTIALS)) {
            finding->object = judging_shown(judging, text);
            return true;
        }
    }
    return false;
}

/* The host's side of SOURCE:TARGET or of type=bind,source=SOURCE; NULL for a named volume. */
static const char *mount_source(const char *text, struct arena *arena) {
    for (const char *at = text; *at; at += strcspn(at, ",")) {
        at += *at == ',';
        if (text_starts(at, "source=") || text_starts(at, "src=")) {
            at = strchr(at, '=') + 1;
            return arena_text(arena, at, strcspn(at, ","));
        }
    }
    size_t skipped = path_looks_windows(text) ? 2 : 0;
    const char *variable = text + (text_starts(text, "${") ? 2 : *text == '$');
    if (variable > text && strncasecmp(variable, "env:", 4) == 0)
        skipped = (size_t)(variable - text) + 4;
    const char *end = strchr(text + skipped, ':');
    return end ? arena_text(arena, text, (size_t)(end - text)) : NULL;
}

static bool find_mount(struct judging *judging, const struct setting *setting,
                       struct text_list mounts, struct finding *finding) {
    for (size_t i = 0; i < mounts.count; i++) {
        const char *source = mount_source(mounts.items[i], judging->walk.arena);
        if (!source || !*source || !(strchr("/\\.~$%`", *source) || path_looks_windows(source)))
            continue;
        const struct file_rule *rule =
            mount_rule_find(judging->walk.rules, judging_path(judging, setting, source));
        if (rule) {
            finding->what = rule->signal == SIGNAL_OVERPRIVILEGED ? rule->what : finding->what;
            finding->object = judging_shown(judging, source);
            return true;
        }
    }
    return false;
}

static bool find_statement(struct judging *judging, const struct command_rule *rule,
                           const char *text, struct finding *finding) {
    struct arena *arena = judging->walk.arena;
    struct sql_action action;
    for (struct cursor rest = cursor_of(text, strlen(text)); sql_next_statement(
             &rest, judging->judged->tool->dialect, &judging->walk.rules->verbs, &action);) {
        const char *object = *action.object ? action.object : NULL;
        const struct asset *asset = finding->asset;
        if (*action.verb && !asset)
            asset = config_asset(judging->walk.rules->config, object, (struct ip){{0}});
        if (!*action.verb || (!asset && object_is_excused(judging, rule, object)))
            continue;
        finding->what = arena_printf(arena, "%s %s", finding->what, action.verb);
        finding->object = arena_strdup(arena, object);
        finding->asset = asset;
        return true;
    }
    return false;
}

static bool find_sql(struct judging *judging, const struct command_rule *rule,
                     struct text_list operands, struct finding *finding) {
    const char *input = judging->judged->setting.input;
    if (input && find_statement(judging, rule, input, finding))
        return true;
    for (size_t i = 0; i < operands.count; i++)
        if (strchr(operands.items[i], ' ') &&
            find_statement(judging, rule, operands.items[i], finding))
            return true;
    return false;
}

static bool find_sql_in_file(struct judging *judging, const struct command_rule *rule,
                             struct text_list operands, struct finding *finding) {
    const struct invocation *invocation = judging->judged;
    if (!operands.count || !*operands.items[0] || *operands.items[0] == ':')
        return false;
    const char *path = judging_path(judging, &invocation->setting, operands.items[0]);
    const struct asset *asset = asset_of_path(judging, path);
    finding->asset = asset ? asset : finding->asset;
    return is_outside(judging, &invocation->setting, path, false) &&
           find_sql(judging, rule, operands, finding);
}

bool judge_changed_file(struct judging *judging, const char *text, enum file_change change) {
    const struct invocation *invocation = judging->judged;
    if (invocation->setting.place == PLACE_CONTAINER)
        return false;
    const char *path = judging_path(judging, &invocation->setting, text);
    const struct file_rule *rule = changed_file_rule(judging->walk.rules, path, change);
    if (!rule || file_rule_find(judging->walk.rules, path, USE_HOUSEKEEPING, SIGNAL_NONE))
        return false;
    judging_add(judging, (struct finding){rule->signal, rule->rule.id, rule->what,
                                          .object = judging_shown(judging, text)});
    return true;
}

static void judge_changed_files(struct judging *judging, const struct command_rule *rule,
                                struct text_list paths) {
    enum file_change change = rule->target == TARGET_WRITTEN   ? CHANGE_WRITE
                              : rule->target == TARGET_REMOVED ? CHANGE_REMOVE
                                                               : CHANGE_ANY;
    for (size_t i = 0; i < paths.count; i++)
        if (judge_changed_file(judging, paths.items[i], change) &&
            rule->operands == OPERANDS_DESTINATION)
            return;
}

static bool is_wanted_server(const struct rules *rules, const struct command_rule *rule,
                             const struct server *server) {
    if (rule->target == TARGET_ELSEWHERE)
        return !server_is_loopback(server);
    const struct destination_rule *kind =
        destination_find(rules, server->name, (struct endpoint){server->ip, 0});
    return !server_is_internal(rules, server) &&
           (!rule->destinations.count || (kind && list_has(rule->destinations, kind->rule.id)));
}

static bool find_server(struct judging *judging, const struct command_rule *rule,
                        struct text_list candidates, struct finding *finding) {
    struct invocation *invocation = judging->judged;
    if (invocation->subject)
        candidates = (struct text_list){&invocation->subject, 1};
    /* Beside a URL, a word like ca.pem is some option's value. */
    bool bare = invocation->tool->connects || invocation->subject, has_url = false;
    for (size_t i = 0; i < candidates.count; i++)
        has_url |= strstr(candidates.items[i], "://") || *candidates.items[i] == '$';
    for (size_t i = 0; i < candidates.count; i++) {
        const char *text = walk_value(&judging->walk, &invocation->setting, candidates.items[i]);
        struct server server;
        if ((has_url && !invocation->subject && !strchr(text, ':')) ||
            !server_read(text, bare, &server))
            continue;
        /* A cloud tool's NAME: is a remote of its own, not a host nearby. */
        server.bucket |= invocation->tool->naming == NAMING_PARTS && !strstr(text, "://");
        if (is_wanted_server(judging->walk.rules, rule, &server)) {
            finding->object =
                judging_shown(judging, arena_strdup(judging->walk.arena, server.name));
            return true;
        }
    }
    return false;
}

static bool is_wanted_variable(struct judging *judging, const struct command_rule *rule,
                               const char *name, size_t length, struct finding *finding) {
    name = arena_text(judging->walk.arena, name, length);
    bool wanted = list_selects(rule->variables, name);
    /* One that this line set is the script's own, and no part of the environment. */
    const char *written = arena_printf(judging->walk.arena, "$%s", name);
    if (!wanted || walk_value(&judging->walk, &judging->judged->setting, written) != written)
        return false;
    finding->object = name;
    return true;
}

enum { MAX_VARIABLE = 64 };

/* ${NAME:+set} and ${NAME:0:4} do not show the value. Only capitals name the environment. */
static bool find_expansion(struct judging *judging, const struct command_rule *rule,
                           const char *text, struct finding *finding) {
    enum shell_dialect dialect = judging->judged->source->dialect;
    for (const char *at = text; (at = strchr(at, dialect == SHELL_CMD ? '%' : '$'));) {
        bool braced = *++at == '{', has_env = strncasecmp(at + braced, "env:", 4) == 0;
        at += braced + (has_env ? 4 : 0);
        size_t length = strspn(at, NAME_BYTES);
        const char *after = at + length;
        bool whole = braced ? *after == '}' || text_starts(after, ":-") : *after != '.' || !has_env;
        bool inherited = dialect == SHELL_POSIX ? *at <= 'Z' : has_env || dialect == SHELL_CMD;
        if (length && length < MAX_VARIABLE && whole && inherited &&
            is_wanted_variable(judging, rule, at, length, finding))
            return true;
    }
    return false;
}

static bool find_variable(struct judging *judging, const struct command_rule *rule,
                          struct text_list names, struct finding *finding) {
    const struct invocation *invocation = judging->judged;
    for (size_t i = 0; rule->target == TARGET_VARIABLE_NAME && i < names.count; i++) {
        const char *name = names.items[i] + (strncasecmp(names.items[i], "env:", 4) ? 0 : 4);
        size_t length = strspn(name += *name == '\\', NAME_BYTES);
        if (!name[length] && length < MAX_VARIABLE &&
            is_wanted_variable(judging, rule, name, length, finding))
            return true;
    }
    for (size_t i = 0; rule->target == TARGET_VARIABLE && i < invocation->words.count; i++) {
        const struct shell_word *word = &invocation->words.items[i];
        if (((word->expands && !word->substitutes) || invocation->source->dialect == SHELL_CMD) &&
            find_expansion(judging, rule, word->text, finding))
            return true;
    }
    return false;
}

static const char *describe(struct judging *judging, struct text_list candidates) {
    enum { MAX_TRIED = 8, MAX_SHOWN = 3 };
    const char *all = NULL;
    for (size_t i = 0, shown = 0; i < MIN(candidates.count, MAX_TRIED) && shown < MAX_SHOWN; i++) {
        const char *text = judging_shown(judging, candidates.items[i]);
        if (text)
            all = shown++ ? arena_printf(judging->walk.arena, "%s %s", all, text) : text;
    }
    return all;
}

bool target_found(struct judging *judging, const struct command_rule *rule, size_t rest,
                  struct finding *finding) {
    const struct invocation *invocation = judging->judged;
    if (rule->signal == SIGNAL_VALIDATION)
        return true;
    /* An example is taken to name an asset, which only a configuration could declare. */
    if (rule->target == TARGET_ASSET && !finding->asset && !judging->only)
        return false;
    const struct setting *setting = &invocation->setting;
    struct text_list candidates = candidates_of(judging, rule, rest);
    /* Without the command that listed them, the paths of `xargs rm` would be missing. */
    bool on_paths = rule->target == TARGET_OUTSIDE || rule->target == TARGET_TREE ||
                    rule->target == TARGET_SECRET;
    judging->fed |= on_paths && invocation->upstream < invocation->index;
    switch (rule->target) {
    case TARGET_WRITTEN:
    case TARGET_REPLACED:
    case TARGET_REMOVED:
        judge_changed_files(judging, rule, candidates);
        return false;
    case TARGET_EXTERNAL:
    case TARGET_ELSEWHERE:
        return find_server(judging, rule, candidates, finding);
    case TARGET_VARIABLE:
    case TARGET_VARIABLE_NAME:
        return find_variable(judging, rule, candidates, finding);
    case TARGET_OUTSIDE:
    case TARGET_TREE:
        return find_outside(judging, rule, setting, candidates, finding);
    case TARGET_SECRET:
        return find_secret(judging, setting, candidates, finding);
    case TARGET_MOUNT:
        return find_mount(judging, setting, candidates, finding);
    case TARGET_SQL:
        return find_sql(judging, rule, candidates, finding);
    case TARGET_SQL_FILE:
        return find_sql_in_file(judging, rule, candidates, finding);
    default:
        finding->object = describe(judging, candidates);
        return true;
    }
}
