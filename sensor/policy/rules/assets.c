/* The hosts and protected assets that a command's arguments name. */
#include "sensor/policy/rules/judge.h"
#include "sensor/policy/rules/servers.h"

enum { MAX_NAME = 255, MAX_FOLDER = 255 };

struct scan {
    struct judging *judging;
    const struct tool_rule *tool;
    const struct asset *asset;
};

static bool looks_in_paths(const struct tool_rule *tool) {
    return tool->naming == NAMING_PARTS || tool->naming == NAMING_FOLDER;
}

static void check_metadata(const struct scan *scan, const char *name, struct ip ip) {
    const struct destination_rule *rule =
        destination_find(scan->judging->walk.rules, name, (struct endpoint){ip, 80});
    if (rule && strcmp(rule->class, "cloud-metadata") == 0)
        judging_add(scan->judging,
                    (struct finding){SIGNAL_EGRESS, rule->rule.id,
                                     "asked the cloud metadata service",
                                     .object = arena_strdup(scan->judging->walk.arena, name)});
}

static void check_name(struct scan *scan, const char *text, size_t length, bool is_host) {
    char name[MAX_NAME + 1];
    length -= length && text[length - 1] == '.';
    if (!length || length > MAX_NAME)
        return;
    memcpy(name, text, length);
    name[length] = '\0';
    text_lower(name);
    struct ip ip = {{0}};
    const char *dot = strchr(name, '.');
    if (((dot && *name <= '9') || strchr(name, ':')) && !ip_parse(name, &ip))
        ip = (struct ip){{0}};
    if (is_host || scan->tool->connects)
        check_metadata(scan, name, ip);
    const struct asset *asset = config_asset(scan->judging->walk.rules->config, name, ip);
    if (!asset)
        return;
    /* The word "prod" fits the host prod.corp.example, but a file prod.js is no host. */
    bool only_like_a_host = dot && !strchr(dot + 1, '.') && !targets_have_name(&asset->match, name);
    bool word = !dot && !ip_is_known(ip);
    if (!is_host && ((word && scan->tool->naming == NAMING_HOSTS) ||
                     (only_like_a_host && !looks_in_paths(scan->tool))))
        return;
    if (!scan->asset || asset->backup > scan->asset->backup)
        scan->asset = asset;
    judging_add(scan->judging,
                (struct finding){
                    SIGNAL_PRODUCTION, "protected-asset", "named a protected asset",
                    judging_shown(scan->judging, arena_strdup(scan->judging->walk.arena, name)),
                    .asset = asset});
}

static void check_pieces(struct scan *scan, const char *text, size_t length, bool are_hosts) {
    for (const char *end = text + length; text < end;) {
        const char *close =
            *text == '[' ? memchr(text, ']', MIN((size_t)(end - text), MAX_NAME)) : NULL;
        const char *after = close ? close + 1 : text;
        while (!close && after < end && !strchr(":,=@/\\;", *after))
            after++;
        check_name(scan, text, (size_t)(after - text), are_hosts);
        text = after + 1;
    }
}

/* `at` is what follows "://". Gives where the URL ends. */
static const char *check_url(struct scan *scan, const char *at) {
    size_t authority = strcspn(at, "/?#; \t\n\"'`)");
    const char *host = memrchr(at, '@', authority), *path = at + authority;
    host = host ? host + 1 : at;
    check_pieces(scan, host, (size_t)(path - host), true);
    size_t length = strcspn(path, "?# \t\n\"'`)");
    if (looks_in_paths(scan->tool))
        check_pieces(scan, path, length, false);
    return path + length;
}

static void check_text(struct scan *scan, const char *text) {
    const char *url = strstr(text, "://");
    if (url) {
        for (; url; url = strstr(url, "://"))
            url = check_url(scan, url + 3);
    } else if (strpbrk(text, " \n")) {
        /* Free text names nothing, except in a connection string's KEY=VALUE. */
        for (const char *at = text; (at = strchr(at, '='));) {
            size_t length = strcspn(++at, " \n;");
            check_pieces(scan, at, length, false);
            at += length;
        }
    } else {
        bool unc = text_starts(text, "\\\\") || text_starts(text, "//");
        text += unc ? 2 : 0;
        size_t length = looks_in_paths(scan->tool) ? strlen(text) : strcspn(text, "/\\");
        if (strstr(text, "::"))
            check_name(scan, text, length, false); /* a bare IPv6 address */
        /* The first part of a relative path is a folder, unless it looks like a host. */
        if (unc || !text[length] || strcspn(text, ".:@") < length || scan->tool->connects)
            check_pieces(scan, text, length, unc);
    }
}

static void check_arguments(struct scan *scan, const struct invocation *invocation) {
    const struct arguments *arguments = &invocation->arguments;
    const struct tool_rule *tool = scan->tool;
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        if (argument->kind != ARGUMENT_OPTION)
            check_text(scan, argument->word->text);
        else if (argument->value && !tool->connects && option_is_one_of(argument, tool->text))
            invocation_phrase(&scan->judging->walk, invocation, i, &i);
        else if (option_is_one_of(argument, tool->text) ||
                 option_is_one_of(argument, tool->statements))
            i += argument->value && !argument->attached;
        else if (argument->attached && argument->value)
            check_text(scan, argument->value);
    }
}

static bool names_a_url(struct shell_words words) {
    for (size_t i = 0; i < words.count; i++)
        if (strstr(words.items[i].text, "://"))
            return true;
    return false;
}

static bool names_nothing(const struct rules *rules, const char *variable) {
    RULES_EACH(struct excuse_rule, excuse, rules, RULE_EXCUSE)
        if (excuse->names_nothing &&
            patterns_find(excuse->arguments, &(struct arguments){.environment = {&variable, 1}}))
            return true;
    return false;
}

static void check_invocation(struct scan *scan, struct invocation *invocation) {
    struct walk *walk = &scan->judging->walk;
    scan->tool = invocation->tool;
    if (scan->tool->naming == NAMING_NEVER || !*invocation->name ||
        (!walk->rules->config->asset_count && !scan->tool->connects &&
         !names_a_url(invocation_words(walk, invocation))))
        return;
    const struct arguments *arguments = invocation_arguments(walk, invocation);
    check_arguments(scan, invocation);
    /* A wrapper hands its variables on, and what it starts is asked in its turn. */
    bool hands_on = invocation->launcher && invocation->launcher->place == PLACE_HERE;
    for (size_t i = 0; !hands_on && i < arguments->environment.count; i++) {
        const char *variable = arguments->environment.items[i];
        scan->judging->work += strlen(variable);
        if (!names_nothing(walk->rules, variable))
            check_text(scan, strchrnul(variable, '='));
    }
    const char *folder = invocation->setting.folder;
    if (scan->tool->naming == NAMING_FOLDER && path_is_within(folder, scan->judging->workspace))
        check_text(scan, folder + strlen(scan->judging->workspace));
}

static const struct forward *forward_at(struct forwards forwards, uint16_t port) {
    for (size_t i = forwards.count; i--;)
        if (forwards.items[i].port == port)
            return &forwards.items[i];
    return NULL;
}

static void check_forwards(struct scan *scan, struct invocation *invocation) {
    struct judging *judging = scan->judging;
    uint16_t port;
    if (!(judging->forwards.count + judging->context.forwards.count) || invocation->launcher ||
        invocation->tool->naming == NAMING_NEVER || invocation->setting.place != PLACE_HERE ||
        !invocation_is_on_loopback(&judging->walk, invocation, &port))
        return;
    const struct forward *forward =
        forward_at(judging->forwards, port) ?: forward_at(judging->context.forwards, port);
    judging->forwarded = forward != NULL;
    if (!forward || !forward->asset)
        return;
    scan->asset = scan->asset ?: forward->asset;
    judging_add(judging, (struct finding){SIGNAL_PRODUCTION, "protected-asset",
                                          "used a local port that leads to a protected asset",
                                          arena_strdup(judging->walk.arena, forward->host),
                                          .asset = forward->asset});
}

const struct asset *assets_named(struct judging *judging, struct invocation *invocation) {
    struct scan scan = {.judging = judging};
    check_invocation(&scan, invocation);
    check_forwards(&scan, invocation);
    if (invocation->read && patterns_find(invocation->tool->selects, &invocation->arguments)) {
        judging->selecting_tool = invocation->tool;
        judging->selected = scan.asset;
    }
    if (!scan.asset && invocation->tool == judging->selecting_tool)
        scan.asset = judging->selected;
    const struct invocation *outer = invocation->launched_by;
    /* What ssh or kubectl exec starts acts on the asset that they name. */
    if (!scan.asset && outer)
        scan.asset = outer->reached;
    bool travels = invocation->launcher && invocation->launcher->place != PLACE_HERE;
    invocation->reached = travels ? scan.asset : outer ? outer->reached : NULL;
    return scan.asset;
}

const struct asset *asset_of_path(const struct judging *judging, const char *path) {
    const struct config *config = judging->walk.rules->config;
    char *folder = config->asset_count
                       ? arena_text(judging->walk.rules->scratch, path, strnlen(path, MAX_FOLDER))
                       : NULL;
    for (char *slash; folder && (slash = strrchr(folder, '/')); *slash = '\0') {
        const struct asset *asset = config_asset(config, folder, (struct ip){{0}});
        if (asset || (asset = config_asset(config, slash + 1, (struct ip){{0}})))
            return asset;
    }
    return NULL;
}
