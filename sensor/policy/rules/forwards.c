/* Loopback ports that a command leads elsewhere: ssh -L, kubectl port-forward and their like. */
#include "sensor/policy/rules/judge.h"
#include "sensor/policy/rules/servers.h"

#define SEPARATORS ":=,\"'[]{} "

enum { MAX_FORWARDS = 32 };

static const char *next_piece(const char *at, size_t *length) {
    at += strspn(at, SEPARATORS);
    *length = strcspn(at, SEPARATORS);
    return at;
}

/* The first port in the text, after one of the rule's `after` words if it has any. `rest` is set
 * to what follows it. */
static uint16_t local_port(const struct forward_rule *rule, const char *text, const char **rest) {
    const char *at = rule->after.count ? NULL : text;
    for (size_t i = 0; !at && i < rule->after.count; i++)
        at = strcasestr(text, rule->after.items[i]);
    size_t length = 0;
    for (; at && *(at = next_piece(at, &length)); at += length)
        if (port_read(at, length)) {
            *rest = at + length;
            return port_read(at, length);
        }
    return 0;
}

/* PORT:HOST:PORT names its far end. Any other form leads to what the whole command names. */
static void add_forward(struct judging *judging, struct forward forward, const char *rest,
                        struct forwards *out) {
    struct server server;
    if (*rest == ':' && server_read(rest + 1, false, &server) && !server_is_loopback(&server)) {
        forward.host = arena_strdup(judging->walk.arena, server.name);
        forward.asset = config_asset(judging->walk.rules->config, server.name, server.ip);
    }
    forward.host = judging_shown(judging, forward.host);
    if (out->count < MAX_FORWARDS)
        ARENA_PUSH(judging->walk.arena, out->items, out->count, forward);
}

static const char *far_end(struct walk *walk, const struct invocation *invocation, size_t rest) {
    struct server server;
    if (invocation->subject)
        return server_read(invocation->subject, true, &server)
                   ? arena_strdup(walk->arena, server.name)
                   : NULL;
    for (size_t i = invocation->arguments.count; i-- > rest;) {
        const struct argument *argument = &invocation->arguments.items[i];
        if (argument->kind == ARGUMENT_OPERAND && *argument->word->text > ':')
            return server_read(argument->word->text, false, &server)
                       ? arena_strdup(walk->arena, server.name)
                       : argument->word->text;
    }
    return NULL;
}

static void read_forwards(struct judging *judging, struct invocation *invocation,
                          const struct forward_rule *rule, size_t first, struct forwards *out) {
    const struct arguments *arguments = &invocation->arguments;
    struct forward forward = {0, far_end(&judging->walk, invocation, first), judging->asset,
                              patterns_find(rule->detaches, arguments) != NULL};
    size_t before = out->count;
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        const char *text = NULL, *rest = "";
        if (option_is_one_of(argument, rule->from))
            text = argument->value;
        else if (rule->operands && i >= first && argument->kind == ARGUMENT_OPERAND)
            text = argument->word->text;
        if (text && (forward.port = local_port(rule, text, &rest)))
            add_forward(judging, forward, rest, out);
    }
    bool named_a_port = out->count > before;
    for (size_t i = 0; !named_a_port && i < rule->port.count; i++) {
        forward.port = rule->port.items[i];
        add_forward(judging, forward, "", out);
    }
}

const struct forward_rule *forwards_add(struct judging *judging, struct invocation *invocation,
                                        struct forwards *out) {
    if (invocation->setting.place != PLACE_HERE)
        return NULL;
    struct pattern_queue queue = invocation_patterns(invocation, &judging->walk.rules->forwards);
    for (const struct pattern *pattern; (pattern = pattern_next(&queue));) {
        size_t first;
        if (pattern_fits(pattern, invocation_arguments(&judging->walk, invocation), &first)) {
            read_forwards(judging, invocation, pattern->rule, first, out);
            return pattern->rule;
        }
    }
    return NULL;
}

struct forwards rules_forwards(const struct rules *rules, const struct event_process *process,
                               bool windows, struct arena *arena) {
    struct forwards forwards = {0};
    struct judging judging = {.walk = {.rules = rules, .arena = arena},
                              .workspace = UNKNOWN_FOLDER};
    walk_process(&judging.walk, process, process->command_line, windows);
    size_t own = judging.walk.count - 1; /* past any interpreter */
    struct pattern_queue queue =
        invocation_patterns(judging.walk.invocations[own], &rules->forwards);
    if (!pattern_next(&queue))
        return forwards;
    judging.walk = (struct walk){.rules = rules, .arena = arena, .whole = true};
    walk_process(&judging.walk, process, process->command_line, windows);
    /* The first walk read only the line's start, and a later word can rule its launcher out. */
    if (own >= judging.walk.count)
        return forwards;
    struct invocation *invocation = judging.walk.invocations[own];
    judging.judged = invocation;
    judging.asset = assets_named(&judging, invocation);
    forwards_add(&judging, invocation, &forwards);
    return forwards;
}
