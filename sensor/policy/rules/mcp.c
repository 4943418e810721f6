/* Which MCP server a command starts, and which host names are remote ones. */
#include "sensor/policy/rules/servers.h"

enum { MAX_NAME = 128, MAX_LINE = 4096 };

void mcp_rules_index(struct rules *rules) {
    RULES_EACH(struct mcp_rule, rule, rules, RULE_MCP)
        for (size_t i = 0; i < rule->hosts.count; i++) {
            const char *host = rule->hosts.items[i];
            name_set_add(&rules->mcp_hosts, host, rule, &rules->arena);
            rules->mcp_pattern_lacks_mcp |= strchr(host, '*') && !strstr(host, "mcp");
        }
}

bool rules_is_mcp_host(const struct rules *rules, const char *name, size_t length) {
    char copy[MAX_NAME];
    if (length >= sizeof copy)
        return false;
    if (!rules->mcp_pattern_lacks_mcp && !memmem(name, length, "mcp", 3))
        return index_find(&rules->mcp_hosts.exact, name, length) != NULL;
    memcpy(copy, name, length);
    copy[length] = '\0';
    return name_set_find(&rules->mcp_hosts, copy) != NULL;
}

static bool is_server_name(const struct mcp_rule *rule, const char *name) {
    return name && strlen(name) < MAX_NAME &&
           !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789@/._-")] &&
           list_has_glob(rule->names, name) && !list_has_glob(rule->except, name);
}

/* Without tag or digest. */
static const char *image_name(const char *image, struct arena *arena) {
    const char *base = path_base(image);
    return text_lower(arena_text(arena, image, (size_t)(base - image) + strcspn(base, ":@")));
}

/* A script with a name like index.js is called after its package, or a folder near it. */
static const char *name_from_path(const struct mcp_rule *rule, const struct invocation *invocation,
                                  struct arena *arena) {
    enum { MAX_FOLDERS = 3 };
    char *path = arena_strdup(
        arena, path_normal(invocation->program.text, NULL, invocation->setting.windows, arena));
    const char *package = path_package(path, arena);
    if (package || !list_has_glob(rule->scripts, invocation->name))
        return package;
    char *slash = strrchr(path, '/');
    for (size_t i = 0; slash && i < MAX_FOLDERS; i++, slash = strrchr(path, '/')) {
        *slash = '\0';
        if (is_server_name(rule, path_base(path)))
            return path_base(path);
    }
    return NULL;
}

static const char *bridged_host(struct walk *walk, struct invocation *invocation) {
    struct shell_words words = invocation_words(walk, invocation);
    struct server server;
    for (size_t i = 0; i < words.count; i++)
        if (text_starts(words.items[i].text, "http") &&
            server_read(words.items[i].text, false, &server))
            return arena_strdup(walk->arena, server.name);
    return NULL;
}

static const char *server_of(struct walk *walk, const struct mcp_rule *rule,
                             struct invocation *invocation) {
    const char *host =
        invocation_fits(walk, invocation, rule->bridges) ? bridged_host(walk, invocation) : NULL;
    if (host)
        return host;
    bool in_image = invocation->subject && invocation->launcher->place == PLACE_CONTAINER;
    const char *names[] = {invocation->package,
                           in_image ? image_name(invocation->subject, walk->arena) : NULL,
                           name_from_path(rule, invocation, walk->arena), invocation->name};
    for (size_t i = 0; i < COUNT(names); i++)
        if (is_server_name(rule, names[i]))
            return names[i];
    /* A launcher's arguments name what it starts, which is asked in its turn. */
    if (invocation->end == invocation->index + 1 && strlen(invocation->name) < MAX_NAME &&
        invocation->tool->naming != NAMING_NEVER && invocation_fits(walk, invocation, rule->run))
        return invocation->package ?: invocation->name;
    return NULL;
}

const char *rules_mcp_server(const struct rules *rules, const struct event_process *process,
                             bool windows, struct arena *arena) {
    const char *line = process->command_line;
    if (line && strnlen(line, MAX_LINE) == MAX_LINE) /* an agent's shell wrapper */
        return NULL;
    struct walk walk = {.rules = rules, .arena = arena, .whole = true};
    walk_process(&walk, process, line, windows);
    for (size_t i = 0; i < walk.count; i++)
        RULES_EACH(struct mcp_rule, rule, rules, RULE_MCP) {
            struct invocation *invocation = walk.invocations[i];
            const char *name = invocation->guessed ? NULL : server_of(&walk, rule, invocation);
            if (name)
                return name;
        }
    return NULL;
}
