/* The keys of each kind of rule. */
#include "sensor/policy/rules/model.h"
#include "sensor/policy/rules/readers.h"

static bool needs(struct reading *reading, const struct rule *rule, bool met, const char *keys) {
    return met || node_fail(rule->node, reading->error, "the rule \"%s\" needs %s", rule->id, keys);
}

/* In these, RULE is the struct that the table fills. */
#define KEY(name, ...) FIELD(RULE, #name, name, __VA_ARGS__)
#define COMMON_KEYS                                                                                \
    ID_KEYS, FIELD(struct rule, "match", match, read_phrases),                                     \
        FIELD(struct rule, "no_match", no_match, read_phrases)
#define SYNTAX_KEYS                                                                                \
    FIELD(RULE, "valued", syntax.valued, read_texts),                                              \
        FIELD(RULE, "switches", syntax.switches, read_texts),                                      \
        FIELD(RULE, "single_dash", syntax.single_dash, read_flag),                                 \
        FIELD(RULE, "slashes", syntax.slashes, read_flag)

#define RULE struct provider_rule
static const struct field provider_keys[] = {
    COMMON_KEYS,
    FIELD(RULE, "api", names[NAME_API], read_host_patterns),
    FIELD(RULE, "agent", names[NAME_AGENT], read_host_patterns),
    FIELD(RULE, "gateway", names[NAME_GATEWAY], read_host_patterns),
    FIELD(RULE, "chat", names[NAME_CHAT], read_host_patterns),
    FIELD(RULE, "site", names[NAME_SITE], read_host_patterns),
    FIELD(RULE, "telemetry", names[NAME_TELEMETRY], read_host_patterns),
    FIELD(RULE, "models", names[NAME_MODELS], read_host_patterns),
    KEY(mixed, read_host_patterns),
    KEY(shared, read_flag),
    {0}};
#undef RULE

static bool finish_provider(struct reading *reading, const struct node *map, void *out) {
    const struct provider_rule *provider = out;
    size_t names = 0;
    for (size_t kind = 0; kind < COUNT(provider->names); kind++)
        names += provider->names[kind].count;
    for (size_t i = 0; i < provider->mixed.count; i++) {
        bool listed = false;
        for (size_t kind = 0; kind < COUNT(provider->names); kind++)
            listed |= list_has(provider->names[kind], provider->mixed.items[i]);
        if (!listed)
            return node_fail(node_child(map, "mixed"), reading->error,
                             "mixed: \"%s\" has no kind; list it under api, agent or another too",
                             provider->mixed.items[i]);
    }
    return needs(reading, out, names, "host names; list them under api, agent, gateway or chat");
}

#define RULE struct destination_rule
static const struct field destination_keys[] = {COMMON_KEYS,
                                                KEY(class, read_text),
                                                KEY(hosts, read_hosts, .required = true),
                                                KEY(ports, read_ports),
                                                {0}};
#undef RULE

static bool finish_destination(struct reading *reading, const struct node *map, void *out) {
    (void)reading;
    (void)map;
    struct destination_rule *destination = out;
    if (!destination->class)
        destination->class = destination->rule.id;
    return true;
}

#define RULE struct inference_rule
static const struct field inference_keys[] = {
    COMMON_KEYS, KEY(paths, read_texts, .required = true), KEY(ports, read_ports), {0}};
#undef RULE

#define RULE struct program_rule
#define PROGRAM_KEYS                                                                               \
    COMMON_KEYS, KEY(names, read_program_names), KEY(paths, read_paths),                           \
        KEY(packages, read_lowered), KEY(shared_names, read_program_names),                        \
        KEY(under, read_program_names), KEY(arguments, read_arguments),                            \
        KEY(not_paths, read_paths), KEY(not_arguments, read_arguments)
static const struct field agent_keys[] = {PROGRAM_KEYS,
                                          FIELD(RULE, "name", agent, read_text),
                                          KEY(images, read_texts),
                                          KEY(containers, read_texts),
                                          KEY(editor, read_flag),
                                          KEY(helpers, read_texts),
                                          KEY(providers, read_texts),
                                          KEY(back_ends, read_host_patterns),
                                          KEY(bypass, read_arguments),
                                          KEY(inquiries, read_arguments),
                                          KEY(housekeeping, read_commands),
                                          {0}};
static const struct field program_keys[] = {
    PROGRAM_KEYS,
    KEY(role, read_choice, .required = true,
        CHOICES("plain", "browser", "non-agent", "forwarder", "version-control",
                "container-runtime")),
    {0}};
#undef RULE

static bool finish_program(struct reading *reading, const struct node *map, void *out) {
    struct program_rule *program = out;
    if (!program->agent && !node_child(map, "role"))
        program->agent = program->rule.id;
    return needs(reading, out,
                 program->names.count || program->paths.count || program->packages.count ||
                     program->shared_names.count || program->images.count,
                 "names, paths or packages; add one of those keys") &&
           needs(reading, out,
                 !program->shared_names.count || program->under.count || program->arguments.count,
                 "under or arguments, to tell its shared_names from their namesakes");
}

#define RULE struct tool_rule
static const struct field tool_keys[] = {
    COMMON_KEYS,
    SYNTAX_KEYS,
    KEY(names, read_program_names),
    KEY(distinct, read_flag),
    KEY(folder, read_texts),
    KEY(text, read_texts),
    KEY(statements, read_texts),
    KEY(selects, read_arguments),
    KEY(dialect, read_choice, CHOICES("standard", "mysql")),
    KEY(naming, read_choice, CHOICES("words", "never", "hosts", "parts", "folder")),
    KEY(builtin, read_choice, CHOICES("none", "cd", "export", "echo", "for", "read")),
    KEY(connects, read_flag),
    KEY(lists, read_choice, CHOICES("nothing", "contents", "matches", "words")),
    KEY(named, read_texts),
    KEY(port, read_ports),
    KEY(local, read_arguments),
    {0}};
#undef RULE

static void take_values(struct reading *reading, struct option_syntax *syntax,
                        struct text_list options) {
    struct text_list all = {0};
    list_add_all(&all, syntax->valued, reading->arena);
    list_add_all(&all, options, reading->arena);
    syntax->valued = all;
}

static bool finish_tool(struct reading *reading, const struct node *map, void *out) {
    (void)map;
    struct tool_rule *tool = out;
    take_values(reading, &tool->syntax, tool->folder);
    take_values(reading, &tool->syntax, tool->text);
    take_values(reading, &tool->syntax, tool->statements);
    return true;
}

#define RULE struct launcher_rule
static const struct field launcher_keys[] = {
    COMMON_KEYS,
    SYNTAX_KEYS,
    KEY(run, read_commands, .required = true),
    KEY(kind, read_choice, CHOICES("wrapper", "interpreter", "package")),
    KEY(place, read_choice, CHOICES("here", "container", "remote")),
    KEY(shell, read_choice, CHOICES("posix", "powershell", "cmd")),
    KEY(script, read_texts),
    KEY(encoded, read_texts),
    KEY(code, read_texts),
    KEY(module, read_texts),
    KEY(package, read_texts),
    KEY(environment, read_texts),
    KEY(folder, read_texts),
    KEY(after, read_texts),
    KEY(stop, read_texts),
    KEY(input, read_texts),
    KEY(until, read_texts),
    KEY(calls, read_texts),
    KEY(appends, read_flag),
    KEY(skip, read_count, .most = 9),
    KEY(joins, read_flag),
    KEY(whole, read_flag),
    {0}};
#undef RULE

static bool finish_launcher(struct reading *reading, const struct node *map, void *out) {
    (void)map;
    struct launcher_rule *launcher = out;
    const struct text_list lists[] = {launcher->encoded, launcher->code,        launcher->module,
                                      launcher->package, launcher->environment, launcher->folder};
    for (size_t i = 0; i < COUNT(lists); i++)
        take_values(reading, &launcher->syntax, lists[i]);
    return true;
}

#define RULE struct file_rule
static const struct field file_keys[] = {
    COMMON_KEYS,
    KEY(use, read_choice, CHOICES("signal", "disposable", "temporary", "housekeeping", "worktree")),
    KEY(on, read_choice, CHOICES("write", "remove", "any")),
    KEY(signal, read_signal),
    KEY(what, read_text),
    KEY(paths, read_paths),
    KEY(except, read_paths),
    KEY(readers, read_program_names),
    KEY(writers, read_program_names),
    KEY(agents_too, read_flag),
    KEY(suffixes, read_lowered),
    KEY(commands_only, read_flag),
    {0}};
#undef RULE

static bool finish_file(struct reading *reading, const struct node *map, void *out) {
    (void)map;
    const struct file_rule *file = out;
    signal_set signals = SIGNAL_BIT(SIGNAL_INSTRUCTIONS) | SIGNAL_BIT(SIGNAL_EDITS) |
                         SIGNAL_BIT(SIGNAL_CREDENTIALS) | SIGNAL_BIT(SIGNAL_OVERPRIVILEGED) |
                         SIGNAL_BIT(SIGNAL_DESTRUCTIVE) | ~FIXED_SIGNALS;
    if (file->use == USE_TEMPORARY)
        return needs(reading, out, file->suffixes.count, "suffixes; add that key");
    return needs(reading, out, file->paths.count, "paths; add that key") &&
           (file->use != USE_SIGNAL ||
            (needs(reading, out, signals & SIGNAL_BIT(file->signal),
                   "a signal: instructions, edits, credentials, overprivileged, destructive, or "
                   "one declared under signals") &&
             needs(reading, out, file->what, "what, such as \"read a private key\"")));
}

#define RULE struct command_rule
static const struct field command_keys[] = {
    COMMON_KEYS,
    KEY(signal, read_signal),
    KEY(what, read_text),
    KEY(run, read_commands, .required = true),
    KEY(unless, read_arguments),
    KEY(fed_by, read_commands),
    KEY(before, read_commands),
    KEY(destinations, read_texts),
    KEY(variables, read_texts),
    KEY(target, read_choice,
        CHOICES("any", "outside", "tree", "secret", "mount", "sql", "sql-file", "asset", "written",
                "replaced", "removed", "external", "elsewhere", "code", "saved-code", "variable",
                "variable-name")),
    KEY(operands, read_choice,
        CHOICES("all", "none", "last", "but-first", "but-last", "folder", "first", "destination",
                "listed", "redirections")),
    KEY(from, read_texts),
    KEY(excuses, read_texts),
    {0}};
#undef RULE

static bool finish_command(struct reading *reading, const struct node *map, void *out) {
    (void)map;
    const struct command_rule *command = out;
    /* The file's own rule gives the signal and the wording. */
    if (command->target == TARGET_WRITTEN || command->target == TARGET_REPLACED ||
        command->target == TARGET_REMOVED)
        return needs(reading, out, !command->signal, "no signal, since the file's rule gives it");
    signal_set signals = SIGNAL_BIT(SIGNAL_VALIDATION) | SIGNAL_BIT(SIGNAL_SANDBOX) |
                         SIGNAL_BIT(SIGNAL_OVERPRIVILEGED) | SIGNAL_BIT(SIGNAL_CREDENTIALS) |
                         SIGNAL_BIT(SIGNAL_PUBLISH) | SIGNAL_BIT(SIGNAL_DESTRUCTIVE) |
                         ~FIXED_SIGNALS;
    return needs(reading, out, signals & SIGNAL_BIT(command->signal),
                 "a signal that commands give: validation, sandbox, overprivileged, credentials, "
                 "publish, destructive, or one declared under signals") &&
           needs(reading, out, command->what, "what, such as \"attempted to drop a table\"") &&
           needs(reading, out, command->target != TARGET_SAVED_CODE || command->fed_by.count,
                 "fed_by, for the command that saved the code");
}

#define RULE struct statement_rule
static const struct field statement_keys[] = {
    COMMON_KEYS,
    KEY(form, read_choice, .required = true,
        CHOICES("sql-object", "sql-server", "sql-rows", "sql-alteration", "redis", "redis-script")),
    KEY(phrases, read_texts),
    KEY(except, read_texts),
    KEY(verb, read_text),
    KEY(min_keys, read_count, .most = 1000000),
    {0}};
#undef RULE

#define RULE struct excuse_rule
static const struct field excuse_keys[] = {COMMON_KEYS,
                                           KEY(always, read_flag),
                                           KEY(under_tests, read_flag),
                                           KEY(names_nothing, read_flag),
                                           KEY(arguments, read_arguments),
                                           KEY(into, read_commands),
                                           KEY(under, read_commands),
                                           KEY(loopback, read_flag),
                                           {0}};
#undef RULE

static bool finish_excuse(struct reading *reading, const struct node *map, void *out) {
    (void)map;
    const struct excuse_rule *excuse = out;
    return needs(reading, out,
                 excuse->arguments.count || excuse->into.count || excuse->under.count ||
                     excuse->loopback,
                 "arguments, into, under or loopback; add one of those keys");
}

#define RULE struct list_rule
static const struct field list_keys[] = {ID_KEYS, KEY(words, read_texts, .required = true), {0}};
#undef RULE

#define RULE struct forward_rule
static const struct field forward_keys[] = {COMMON_KEYS,
                                            KEY(run, read_commands, .required = true),
                                            KEY(detaches, read_arguments),
                                            KEY(from, read_texts),
                                            KEY(after, read_texts),
                                            KEY(operands, read_flag),
                                            KEY(port, read_ports),
                                            {0}};
#undef RULE

#define RULE struct mcp_rule
static const struct field mcp_keys[] = {COMMON_KEYS,
                                        KEY(names, read_lowered),
                                        KEY(except, read_lowered),
                                        KEY(scripts, read_lowered),
                                        KEY(hosts, read_host_patterns),
                                        KEY(run, read_commands),
                                        KEY(bridges, read_commands),
                                        {0}};
#undef RULE

#define RULE struct fingerprint_rule
static const struct field fingerprint_keys[] = {
    COMMON_KEYS,
    KEY(agent, read_text, .required = true),
    KEY(hosts, read_host_patterns),
    KEY(ja4, read_lowered),
    KEY(min_request, read_size),
    KEY(side_hosts, read_host_patterns, .required = true),
    KEY(side_ja4, read_lowered),
    {0}};
#undef RULE

#define RULE struct secret_rule
static const struct field secret_keys[] = {COMMON_KEYS,
                                           KEY(run, read_commands),
                                           KEY(options, read_texts),
                                           KEY(phrases, read_texts),
                                           KEY(except, read_texts),
                                           KEY(operands, read_flag),
                                           KEY(shown_variables, read_texts),
                                           KEY(shown_words, read_texts),
                                           KEY(shown_options, read_texts),
                                           KEY(safe_words, read_texts),
                                           KEY(hidden_after, read_texts),
                                           KEY(regex, read_text),
                                           {0}};
#undef RULE

static bool finish_secret(struct reading *reading, const struct node *map, void *out) {
    (void)map;
    const struct secret_rule *secret = out;
    bool hides = secret->options.count || secret->phrases.count || secret->operands;
    bool shows = secret->shown_variables.count || secret->shown_words.count ||
                 secret->shown_options.count || secret->safe_words.count ||
                 secret->hidden_after.count;
    return needs(reading, out, hides ? secret->run.count > 0 : secret->regex || shows,
                 "either a regex, or run with options, phrases or operands");
}

#define RULE struct signal_rule
static const struct field signal_keys[] = {ID_KEYS,
                                           FIELD(RULE, "label", traits.label, read_text),
                                           FIELD(RULE, "meaning", traits.meaning, read_text),
                                           FIELD(RULE, "attack", traits.attack, read_text),
                                           FIELD(RULE, "risk", traits.risk, read_flag),
                                           FIELD(RULE, "severity", traits.severity, read_severity),
                                           FIELD(RULE, "act", traits.act, read_flag),
                                           {0}};
#undef RULE

static bool finish_signal(struct reading *reading, const struct node *map, void *out) {
    enum signal signal = SIGNAL_NONE;
    bool known = read_signal(reading, node_child(map, "id"), NULL, &signal);
    ((struct rule *)out)->id = signal_name(signal);
    return known;
}

/* sensor/policy/formats reads the other keys. */
static const struct field format_keys[] = {ID_KEYS, {.others = true}};

#define SYNTAX(key, type, keys, finish)                                                            \
    {                                                                                              \
        key, {                                                                                     \
            keys, sizeof(struct type), NULL, finish                                                \
        }                                                                                          \
    }

const struct rule_syntax rule_syntaxes[RULE_KIND_COUNT] = {
    [RULE_PROVIDER] = SYNTAX("providers", provider_rule, provider_keys, finish_provider),
    [RULE_DESTINATION] =
        SYNTAX("destinations", destination_rule, destination_keys, finish_destination),
    [RULE_INFERENCE] = SYNTAX("inference", inference_rule, inference_keys, NULL),
    [RULE_AGENT] = SYNTAX("agents", program_rule, agent_keys, finish_program),
    [RULE_PROGRAM] = SYNTAX("programs", program_rule, program_keys, finish_program),
    [RULE_TOOL] = SYNTAX("tools", tool_rule, tool_keys, finish_tool),
    [RULE_LAUNCHER] = SYNTAX("launchers", launcher_rule, launcher_keys, finish_launcher),
    [RULE_FILE] = SYNTAX("files", file_rule, file_keys, finish_file),
    [RULE_COMMAND] = SYNTAX("commands", command_rule, command_keys, finish_command),
    [RULE_STATEMENT] = SYNTAX("statements", statement_rule, statement_keys, statement_rule_finish),
    [RULE_EXCUSE] = SYNTAX("excuses", excuse_rule, excuse_keys, finish_excuse),
    [RULE_LIST] = SYNTAX("lists", list_rule, list_keys, NULL),
    [RULE_FORWARD] = SYNTAX("forwards", forward_rule, forward_keys, NULL),
    [RULE_MCP] = SYNTAX("mcp_servers", mcp_rule, mcp_keys, NULL),
    [RULE_FINGERPRINT] = SYNTAX("fingerprints", fingerprint_rule, fingerprint_keys, NULL),
    [RULE_SECRET] = SYNTAX("secrets", secret_rule, secret_keys, finish_secret),
    [RULE_FORMAT] = SYNTAX("formats", rule, format_keys, NULL),
    [RULE_SIGNAL] = SYNTAX("signals", signal_rule, signal_keys, finish_signal),
};
