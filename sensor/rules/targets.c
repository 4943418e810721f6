/* What a command acts on: paths, mounts and SQL statements. */
#include "sensor/rules/judge.h"

static struct text_list operands_of(const struct command_rule *rule,
                                    const struct arguments *arguments, size_t rest,
                                    struct arena *arena) {
    struct text_list all = {0}, kept = {0};
    for (size_t i = rest; i < arguments->count; i++)
        if (argument_may_be_operand(&arguments->items[i]))
            ARENA_PUSH(arena, all.items, all.count, arguments->items[i].word->text);
    for (size_t i = 0; i < all.count; i++) {
        bool last = i + 1 == all.count;
        if (rule->operands == OPERANDS_ALL || (rule->operands == OPERANDS_LAST && last) ||
            (rule->operands == OPERANDS_BUT_FIRST && i) ||
            (rule->operands == OPERANDS_BUT_LAST && !last))
            ARENA_PUSH(arena, kept.items, kept.count, all.items[i]);
    }
    if (rule->operands == OPERANDS_FOLDER)
        ARENA_PUSH(arena, kept.items, kept.count, ".");
    return kept;
}

/* The chosen operands, then the values of the options and KEY=VALUE operands in `from`. */
static struct text_list candidates_of(const struct command_rule *rule,
                                      const struct arguments *arguments, size_t rest,
                                      struct arena *arena) {
    struct text_list all = operands_of(rule, arguments, rest, arena);
    for (size_t i = 0; rule->from.count && i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        const char *text = argument->word->text;
        size_t key = shell_assignment(text);
        if (argument->value && option_is_one_of(argument, rule->from))
            ARENA_PUSH(arena, all.items, all.count, argument->value);
        else if (key && list_has(rule->from, arena_text(arena, text, key)))
            ARENA_PUSH(arena, all.items, all.count, text + key + 1);
    }
    return all;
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
    bool itself = strcmp(path, judging->workspace) == 0;
    /* An agent started at home works in whichever project it has entered. */
    bool entered = !removes_itself && strcmp(path, judging->walk.start) == 0;
    const char *content = entered ? arena_printf(judging->walk.rules->scratch, "%s/*", path) : path;
    if (setting->place == PLACE_HERE && !(itself && removes_itself) &&
        is_inside(judging->workspace, content, setting->windows))
        return false;
    return !file_rule_find(judging->walk.rules, path, USE_DISPOSABLE, SIGNAL_NONE);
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
    for (const char *at = text; at; at = strchr(at, ',')) {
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
    for (struct cursor rest = cursor_of(text, strlen(text));
         sql_next_statement(&rest, judging->judged->tool->dialect, &action);) {
        const char *object = *action.object ? action.object : NULL;
        const struct asset *asset = finding->asset;
        if (action.verb && !asset)
            asset = config_asset(judging->walk.rules->config, object, (struct ip){{0}});
        if (!action.verb || (!asset && object_is_excused(judging, rule, object)))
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

bool target_found(struct judging *judging, const struct command_rule *rule,
                  const struct invocation *invocation, size_t rest, struct finding *finding) {
    if (rule->signal == SIGNAL_VALIDATION)
        return true;
    /* An example is taken to name an asset, which only a configuration could declare. */
    if (rule->target == TARGET_ASSET && !finding->asset && !judging->only)
        return false;
    const struct setting *setting = &invocation->setting;
    struct text_list candidates =
        candidates_of(rule, &invocation->arguments, rest, judging->walk.arena);
    switch (rule->target) {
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
