/* Instruction files, source files, secrets and mounts. */
#include "sensor/policy/rules/walk.h"

struct file_search {
    const char *path;
    enum file_use use;
    signal_set signals;
    enum file_change change;
    bool in_command;
    const struct file_rule *found;
};

void file_rules_index(struct rules *rules) {
    RULES_EACH(struct file_rule, rule, rules, RULE_FILE)
        for (size_t i = 0; i < rule->paths.count; i++)
            path_set_add(&rules->file_paths, rule->paths.items[i], rule, &rules->arena);
}

bool file_rule_fits(const struct file_rule *rule, const char *path) {
    return path_fits_any(rule->paths, path) && !path_fits_any(rule->except, path);
}

/* Where two fit, a declared signal wins, and then the earlier one: a hook is `persistence`, and a
 * script in a skill is `instructions`, not `edits`. */
static bool outranks(const struct file_rule *rule, const struct file_rule *other) {
    if (signal_is_fixed(rule->signal) != signal_is_fixed(other->signal))
        return signal_is_fixed(other->signal);
    if (rule->signal == other->signal)
        return other->commands_only && !rule->commands_only;
    return signal_order(rule->signal, other->signal) < 0;
}

static void consider(const void *value, void *context) {
    const struct file_rule *rule = value;
    struct file_search *search = context;
    if (rule->use == search->use && (search->signals & SIGNAL_BIT(rule->signal)) &&
        (rule->on == search->change || rule->on == CHANGE_ANY || search->change == CHANGE_ANY) &&
        (search->in_command || !rule->commands_only || rule->agents_too) &&
        (!search->found || outranks(rule, search->found)) &&
        !path_fits_any(rule->except, search->path))
        search->found = rule;
}

static const struct file_rule *search_files(const struct rules *rules, struct file_search search) {
    path_set_search(&rules->file_paths, search.path, consider, &search);
    return search.found;
}

const struct file_rule *file_rule_find(const struct rules *rules, const char *path,
                                       enum file_use use, enum signal signal) {
    return search_files(
        rules, (struct file_search){path, use, SIGNAL_BIT(signal), CHANGE_ANY, true, NULL});
}

const struct file_rule *changed_file_rule(const struct rules *rules, const char *path,
                                          enum file_change change) {
    return search_files(rules,
                        (struct file_search){path, USE_SIGNAL, ~FIXED_SIGNALS, change, true, NULL});
}

const struct file_rule *mount_rule_find(const struct rules *rules, const char *path) {
    signal_set signals = SIGNAL_BIT(SIGNAL_OVERPRIVILEGED) | SIGNAL_BIT(SIGNAL_CREDENTIALS);
    return search_files(rules,
                        (struct file_search){path, USE_SIGNAL, signals, CHANGE_ANY, true, NULL});
}

size_t file_without_suffix(const struct file_rule *rule, const char *path) {
    enum { MAX_NAME = 255 };
    const char *base = path_base(path);
    for (const char *dot = base; *dot && (dot = strchr(dot + 1, '.')) && dot - base < MAX_NAME;)
        if (list_has_glob(rule->suffixes, dot))
            return (size_t)(dot - path);
    return strlen(path);
}

static const char *final_name(const struct rules *rules, const char *path, struct arena *arena) {
    RULES_EACH(struct file_rule, rule, rules, RULE_FILE) {
        size_t length = rule->use == USE_TEMPORARY ? file_without_suffix(rule, path) : 0;
        if (length && path[length])
            return arena_text(arena, path, length);
    }
    return path;
}

static bool is_one_of(const struct rules *rules, struct text_list programs,
                      const struct event_process *process, bool windows, struct arena *arena) {
    struct walk walk = {.rules = rules, .arena = arena};
    walk_process(&walk, process, process->command_line, windows);
    for (size_t i = 0; i < walk.count; i++)
        if (list_has_glob(programs, walk.invocations[i]->name) ||
            list_has_glob(programs, walk.invocations[i]->alias))
            return true;
    return process->name && list_has_glob(programs, program_name(process->name, arena));
}

/* Whether the process is one that handles such a file in its ordinary work. */
static bool is_routine(const struct rules *rules, const struct file_rule *rule, bool read,
                       const struct event_process *process, bool windows, struct arena *arena) {
    if (!process)
        return rule->commands_only;
    struct process_match match = rules_match_process(rules, process, windows);
    struct text_list programs = read ? rule->readers : rule->writers;
    return (rule->commands_only && (!match.agent || match.editor)) ||
           (!read && match.role == PROCESS_VERSION_CONTROL) ||
           list_has_glob(programs, match.agent) ||
           (programs.count && is_one_of(rules, programs, process, windows, arena));
}

struct finding rules_judge_file(const struct rules *rules, const struct event_file *file,
                                const struct event_process *process, bool windows,
                                struct arena *arena) {
    if (!file->path)
        return (struct finding){0};
    bool read = file->action == FILE_READ, removed = file->action == FILE_DELETED;
    const char *object = read || removed ? file->path : final_name(rules, file->path, arena);
    const char *path = path_normal(object, NULL, windows || path_looks_windows(object), arena);
    if (*path != '/' && process && process->cwd)
        path = path_normal(path, path_normal(process->cwd, "/", windows, arena), false, arena);
    signal_set signals =
        read ? SIGNAL_BIT(SIGNAL_CREDENTIALS)
             : SIGNAL_BIT(SIGNAL_INSTRUCTIONS) | SIGNAL_BIT(SIGNAL_EDITS) | ~FIXED_SIGNALS;
    const struct file_rule *rule = search_files(
        rules, (struct file_search){path, USE_SIGNAL, signals,
                                    removed ? CHANGE_REMOVE : CHANGE_WRITE, false, NULL});
    if (!rule || is_routine(rules, rule, read, process, windows, arena) ||
        file_rule_find(rules, path, USE_HOUSEKEEPING, SIGNAL_NONE))
        return (struct finding){0};
    return (struct finding){rule->signal, rule->rule.id, rule->what,
                            .object = arena_strdup(arena, object)};
}

struct findings rules_judge_container(const struct rules *rules,
                                      const struct event_container *container,
                                      struct arena *arena) {
    struct findings findings = {0};
    if (container->privileged)
        ARENA_PUSH(arena, findings.items, findings.count,
                   (struct finding){SIGNAL_OVERPRIVILEGED, "privileged-container",
                                    .what = "started a privileged container"});
    for (size_t i = 0; i < container->mount_count; i++) {
        const char *mount = container->mounts[i];
        const struct file_rule *rule =
            mount_rule_find(rules, path_normal(mount, NULL, path_looks_windows(mount), arena));
        if (rule)
            ARENA_PUSH(arena, findings.items, findings.count,
                       (struct finding){SIGNAL_OVERPRIVILEGED, rule->rule.id,
                                        rule->signal == SIGNAL_CREDENTIALS
                                            ? "mounted secrets in a container"
                                            : rule->what,
                                        .object = arena_strdup(arena, mount)});
    }
    return findings;
}
