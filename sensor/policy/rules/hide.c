/* Which words of a command line are never shown. */
#include "sensor/policy/rules/redact.h"

struct hiding {
    struct walk *walk;
    struct invocation *invocation;
    const struct arguments *arguments;
    bool unquoted; /* the tool joined the arguments, so any value may be several words */
};

/* Keeps the first `kept` bytes of the word's text. */
static void hide_word(struct walk *walk, struct script_source *source,
                      const struct shell_word *word, size_t kept) {
    if (!kept || word->text[kept])
        source_edit(walk, source, word->start, word->end,
                    kept ? arena_printf(walk->arena, "%.*s" REDACTED, (int)kept, word->text)
                         : REDACTED);
}

static void hide(const struct hiding *hiding, size_t at, size_t kept) {
    if (at < hiding->arguments->count)
        hide_word(hiding->walk, hiding->invocation->source, hiding->arguments->items[at].word,
                  kept);
}

/* `start` is where NAME=VALUE starts in the word. */
static void hide_variable(struct walk *walk, struct script_source *source,
                          const struct shell_word *word, size_t start) {
    size_t length = shell_assignment(word->text + start);
    if (!length || strpbrk(word->text, " \n") ||
        !list_has_option(walk->rules->shown_variables,
                         arena_text(walk->arena, word->text + start, length)))
        hide_word(walk, source, word, length ? start + length + 1 : 0);
}

/* After the name of an option, as in --env=NAME=VALUE. */
static size_t value_start(const char *text) {
    size_t length = strcspn(text, "=");
    return text_starts(text, "--") && text[length] ? length + 1 : 0;
}

void hide_in_source(struct walk *walk, struct script_source *source, size_t start, size_t end) {
    for (size_t i = 0; i < source->prose.count; i++)
        if (source->prose.items[i].end > start && source->prose.items[i].start < end)
            hide_word(walk, source, &source->prose.items[i], 0);
    for (size_t i = 0; i < source->assignments.count; i++) {
        const struct shell_word *word = &source->assignments.items[i];
        if (word->end > start && word->start < end)
            hide_variable(walk, source, word, value_start(word->text));
    }
}

static bool is_free_text(const char *text) {
    if (!strpbrk(text, " \t\n"))
        return false;
    bool path = text[0] == '/' || text_starts(text, "~/") || path_looks_windows(text);
    /* An agent's slash command has a space in its first part, and a whole command has options. */
    const char *last_part = path_base(text);
    return !path || strpbrk(text, "\n=") || strstr(text, " -") || last_part == text + 1;
}

static bool is_plain_option(const char *text, size_t length) {
    enum { MAX_OPTION = 48 };
    return text[0] == '-' && length <= (text[1] == '-' ? MAX_OPTION : 2) &&
           strspn(text, "abcdefghijklmnopqrstuvwxyz-") >= (text[1] == '-' ? length : 1);
}

/* Nearly anything on an agent's command line can be a prompt, so only known words are shown. */
static void hide_prompt(const struct hiding *hiding, const struct program_rule *agent,
                        size_t first) {
    struct walk *walk = hiding->walk;
    const char *option = NULL; /* the word before, if it is an option that was shown */
    bool hidden = false, in_prompt = false;
    for (size_t i = first; i < hiding->arguments->count; i++) {
        const struct argument *argument = &hiding->arguments->items[i];
        const char *text = argument->word->text, *value = text;
        size_t length = strcspn(text, "=");
        if (is_plain_option(text, length)) {
            option = arena_text(walk->arena, text, length);
            value = text[length] ? text + length + 1 : NULL;
            /* Where a tool drops the quotes, a prompt's own words can look like options. */
            if (in_prompt && !list_has_option(walk->rules->shown_options, option) &&
                !(agent &&
                  patterns_name_option(agent->bypass, &(struct argument){.name = option}))) {
                option = NULL;
                value = text;
            }
        }
        if (!value)
            continue;
        bool shown = !is_free_text(value) &&
                     ((option && list_has_option(walk->rules->shown_options, option)) ||
                      ((option || !hidden) && list_has_option(walk->rules->shown_words, value)));
        if (!shown) {
            hide(hiding, i, (size_t)(value - text));
            hidden = true;
            in_prompt |= hiding->unquoted || !argument->word->quoted;
        }
        option = NULL;
    }
}

/* How much of the word names one of these options: all of it where the value is the next word, 0
 * where it is none. This does not rest on the tool's rule, so that a gap there leaks nothing. */
static size_t option_length(const struct hiding *hiding, const char *text,
                            const struct secret_rule *rule, struct text_list options) {
    enum { MAX_OPTION = 128 };
    size_t length = strcspn(text, text[0] == '-' && text[1] == '-' ? "=" : "=:");
    if (!options.count || (text[0] != '-' && text[0] != '/'))
        return 0;
    const char *name = arena_text(hiding->walk->arena, text, MIN(length, MAX_OPTION));
    if (list_has_option(rule->except, name) || (text[0] == '/' && strchr(name + 1, '/')))
        return 0;
    const struct option_syntax *syntax = &hiding->invocation->tool->syntax;
    for (size_t i = 1; text[0] == '-' && text[i] && text[i] != '-' && i < MAX_OPTION; i++) {
        char letter[] = {'-', text[i], '\0'};
        if (list_has(options, letter) && (!syntax->single_dash || i == 1))
            return i + 1;
        if (list_has(syntax->valued, letter) && !syntax->single_dash)
            return 0;
    }
    return list_has_option(options, name) ? length + (text[length] != '\0') : 0;
}

static void hide_by_rule(const struct hiding *hiding, const struct secret_rule *rule, size_t rest) {
    const struct arguments *arguments = hiding->arguments;
    bool in_phrase = false;
    for (size_t i = 0; i < arguments->count; i++) {
        const struct argument *argument = &arguments->items[i];
        const char *text = argument->word->text;
        size_t phrase = option_length(hiding, text, rule, rule->phrases);
        size_t length = phrase ? phrase : option_length(hiding, text, rule, rule->options);
        in_phrase &= argument->kind != ARGUMENT_OPTION && !text_starts(text, "http://") &&
                     !text_starts(text, "https://");
        if (length) {
            size_t value =
                i + (!text[length] && text[length - 1] != '=' && i + 1 < arguments->count);
            hide(hiding, value, value == i ? length : 0);
            in_phrase = hiding->unquoted || (phrase && !arguments->items[value].word->quoted);
        } else if (in_phrase || (rule->operands && i >= rest &&
                                 (argument->kind != ARGUMENT_OPTION || strlen(text) > 2))) {
            hide(hiding, i, 0);
        }
    }
}

static void hide_by_rules(const struct hiding *hiding) {
    const struct index *index = &hiding->walk->rules->secrets;
    struct pattern_queue queue = invocation_patterns(hiding->invocation, index);
    queue.for_any = index_find(index, "*", 1);
    for (const struct pattern *pattern; (pattern = pattern_next(&queue));) {
        size_t rest;
        if (pattern_fits(pattern, hiding->arguments, &rest))
            hide_by_rule(hiding, pattern->rule, rest);
    }
}

/* Shows the statement without its values. Gives its last word. */
static size_t hide_values(const struct hiding *hiding, size_t at) {
    const struct argument *items = hiding->arguments->items;
    struct arena *arena = hiding->walk->arena;
    size_t last;
    const char *text = invocation_phrase(hiding->walk, hiding->invocation, at, &last);
    struct buffer bare = {0};
    buffer_add(&bare, "", 0);
    sql_redact(cursor_of(text, strlen(text)), hiding->invocation->tool->dialect, &bare);
    source_edit(hiding->walk, hiding->invocation->source, items[at].word->start,
                items[last].word->end,
                arena_printf(arena, "%s %s", items[at].name, text_quoted(bare.data, arena)));
    buffer_free(&bare);
    return last;
}

static const struct program_rule *agent_named(struct walk *walk, const char *text) {
    const struct filed *at =
        name_set_find(&walk->rules->program_names, program_name(text, walk->arena));
    while (at && !((const struct program_rule *)at->item)->agent)
        at = at->next;
    return at ? at->item : NULL;
}

static bool is_variable(const char *text) {
    size_t length = shell_assignment(text);
    return length && strcspn(text, "abcdefghijklmnopqrstuvwxyz") >= length;
}

/* Where the arguments may be a prompt, hide_prompt() has already chosen what to show. */
static void hide_by_form(const struct hiding *hiding, bool is_prompt) {
    const struct invocation *invocation = hiding->invocation;
    /* A wrapper that the rules do not know may still be starting an agent. */
    bool may_launch = !invocation->launcher && invocation->tool->naming != NAMING_NEVER;
    for (size_t i = 0; i < hiding->arguments->count; i++) {
        const struct argument *argument = &hiding->arguments->items[i];
        const char *text = argument->word->text;
        size_t start = value_start(text);
        const struct program_rule *agent;
        if (argument->value && option_is_one_of(argument, invocation->tool->statements)) {
            i = hide_values(hiding, i);
        } else if (is_free_text(text + start) || strcspn(text, " \t\n") < start) {
            hide(hiding, i, start && is_plain_option(text, start - 1) ? start : 0);
        } else if (is_variable(text + start)) {
            hide_variable(hiding->walk, invocation->source, argument->word, start);
        } else if (may_launch && (agent = agent_named(hiding->walk, text + start))) {
            hide_prompt(hiding, agent, i + 1);
            may_launch = false;
            is_prompt = true;
        } else if (!is_prompt) {
            hide_unless_safe(hiding->walk, invocation, i);
        }
    }
}

void hide_in_invocation(struct walk *walk, struct invocation *invocation) {
    struct hiding hiding = {walk, invocation, invocation_arguments(walk, invocation),
                            invocation->source == walk->sources[0] &&
                                walk->invocations[0]->process->unquoted};
    const struct invocation *outer = invocation->launched_by;
    const struct shell_word *program = &invocation->program;
    /* An agent's image may take a prompt where other images take a command. */
    bool in_agent_image = outer && outer->subject && outer->launcher->place == PLACE_CONTAINER &&
                          rules_agent_of_container(walk->rules, NULL, outer->subject);
    const struct program_rule *rule = invocation_program(walk, invocation, true);
    bool agent = rule && rule->agent;
    bool is_string = program->quoted && invocation->source->dialect == SHELL_POWERSHELL &&
                     !strpbrk(program->text, "/\\");
    bool own_name = invocation->process && !program->quoted;
    if ((is_free_text(program->text) && !own_name) || is_string || (in_agent_image && !agent))
        hide_word(walk, invocation->source, program, 0);
    else if (shell_assignment(program->text))
        hide_variable(walk, invocation->source, program, 0);
    if (agent || in_agent_image || is_string)
        hide_prompt(&hiding, rule, 0);
    hide_by_rules(&hiding);
    hide_by_form(&hiding, agent || in_agent_image || is_string);
}
