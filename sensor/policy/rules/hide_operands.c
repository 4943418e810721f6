/* Hides each operand and option's value unless it is known to be safe to show. */
#include <ctype.h>

#include "sensor/policy/rules/redact.h"

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define JOINERS "-_./\\:=,@+*~$%{}()[]?;|"

enum { LONGEST_WORD = 24, LONGEST_NUMBER = 6, LONGEST_CODE = 4, LONGEST_JUDGED = 512 };

/* A word, a small number, a short code such as k8s, or a word with a number such as web01. */
static bool is_plain_piece(const char *at, size_t length) {
    size_t letters = MIN(strspn(at, LOWER UPPER), length);
    size_t digits = MIN(strspn(at + letters, DIGITS), length - letters);
    if (letters + digits < length)
        return length <= LONGEST_CODE;
    if (digits)
        return letters ? length <= LONGEST_CODE + 1 : digits <= LONGEST_NUMBER;
    size_t humps = 0;
    for (size_t i = 1; i < length; i++)
        humps += !isupper((unsigned char)at[i]) != !isupper((unsigned char)at[i - 1]);
    return length <= (humps ? 2 : 1) * (size_t)LONGEST_WORD && humps <= 1 + length / 3;
}

/* How much of the text's start is plain pieces and what joins them. */
static size_t plain_length(const char *text) {
    const char *at = text;
    while (*(at += strspn(at, JOINERS))) {
        size_t length = strspn(at, LOWER UPPER DIGITS);
        if (!length || !is_plain_piece(at, length))
            break;
        at += length;
    }
    return (size_t)(at - text);
}

/* As a file's name or a host's does. */
static bool has_ending(const char *text) {
    enum { LONGEST_ENDING = 8 };
    const char *dot = strrchr(text, '.');
    size_t length = dot ? strspn(dot + 1, LOWER) : 0;
    return length && length <= LONGEST_ENDING && strchr(":/", dot[1 + length]);
}

static bool is_plain(const char *text) {
    bool like_password = strpbrk(text, LOWER) && strpbrk(text, UPPER) && strpbrk(text, DIGITS);
    if (has_ending(text) && !text[strspn(text, LOWER DIGITS "-_./:@")])
        return true;
    return !text[plain_length(text)] && (!like_password || has_ending(text) || strchr(text, '/'));
}

static bool is_local_path(const char *text, const struct tool_rule *tool) {
    bool of_files = tool->naming == NAMING_NEVER;
    const char *space = strchr(text, ' ');
    if (space && !of_files && strchr(space + 1, ' '))
        return false;
    return strchr("/~.$%", *text) || path_looks_windows(text) || (of_files && has_ending(text));
}

static bool patterns_name_word(struct pattern_queue queue, const char *text) {
    for (const struct pattern *pattern; (pattern = pattern_next(&queue));)
        for (size_t i = 0; i < pattern->term_count; i++)
            if (pattern->terms[i].kind == TERM_OPERAND && list_has(pattern->terms[i].choices, text))
                return true;
    return false;
}

/* A word of the rules or the configuration is nobody's secret. */
static bool is_known_word(struct walk *walk, const struct invocation *invocation,
                          const char *text) {
    const struct rules *rules = walk->rules;
    return patterns_name_word(invocation_patterns(invocation, &rules->commands), text) ||
           patterns_name_word(invocation_patterns(invocation, &rules->launchers), text) ||
           list_has_glob(rules->safe_words, text) ||
           config_asset(rules->config, text, (struct ip){{0}});
}

/* Keys hide in a URL's path. Its login and its query are left to the rules' regexes. */
static const char *shown_url(const char *text, const char *path, struct arena *arena) {
    struct buffer out = {0};
    buffer_add(&out, text, (size_t)(path - text));
    for (size_t length; *path == '/'; path += 1 + length) {
        length = strcspn(path + 1, "/?#");
        const char *part = arena_text(arena, path + 1, length);
        buffer_printf(&out, "/%s", is_plain(part) || strchr(part, '@') ? part : REDACTED);
    }
    const char *shown = arena_printf(arena, "%s%s", out.data, path);
    buffer_free(&out);
    return shown;
}

/* Where a secret is `likely`, even a plain word is hidden. */
static const char *shown_value(struct walk *walk, const struct invocation *invocation,
                               const char *text, bool likely) {
    const char *url = strstr(text, "://");
    if (strnlen(text, LONGEST_JUDGED) == LONGEST_JUDGED)
        return REDACTED;
    if (url)
        return shown_url(text, url + 3 + strcspn(url + 3, "/?#"), walk->arena);
    if (is_local_path(text, invocation->tool))
        return text;
    bool plain = is_plain(text);
    bool no_word = has_ending(text) || strchr(text, '/') || !strpbrk(text, LOWER UPPER);
    if ((plain && (!likely || no_word)) || is_known_word(walk, invocation, text))
        return text;
    /* A generated name, such as a pod's, keeps the word that it starts with. */
    size_t stem = strspn(text, LOWER);
    if (!likely && stem > 2 && text[stem] && strchr("-/:=", text[stem]))
        return arena_printf(walk->arena, "%.*s" REDACTED, (int)stem + 1, text);
    return REDACTED;
}

static bool follows_secret_word(const struct invocation *invocation, const struct rules *rules,
                                size_t at) {
    enum { REACH = 3 };
    for (size_t i = at - MIN(at, (size_t)REACH); i < at; i++)
        if (list_has_glob(rules->hidden_after, invocation->arguments.items[i].word->text))
            return true;
    return false;
}

/* Where the value starts in --name=VALUE or -nVALUE. */
static size_t option_prefix(const struct argument *option) {
    const char *text = option->word->text;
    if (*option->letters && !is_plain(option->name + 2))
        return 2;
    return strlen(text) - (option->attached ? strlen(option->value) : 0);
}

void hide_unless_safe(struct walk *walk, const struct invocation *invocation, size_t at) {
    const struct argument *argument = &invocation->arguments.items[at];
    const struct shell_word *word = argument->word;
    const struct invocation *inner =
        invocation->end > invocation->index + 1 ? walk->invocations[invocation->index + 1] : NULL;
    bool is_inner = inner && inner->source == invocation->source && //
                    word->start >= inner->program.start &&
                    (!inner->words.count || word <= &inner->words.items[inner->words.count - 1]);
    size_t kept = argument->kind == ARGUMENT_OPTION ? option_prefix(argument) : 0;
    if (is_inner || word->only_commands || !word->text[kept])
        return;
    /* No rule says what this letter means to the program, and -p or -t may bring a password. */
    bool after_letter = argument->kind == ARGUMENT_EITHER && *argument[-1].letters;
    bool likely =
        after_letter || invocation_is_unknown(walk, invocation) ||
        (argument->kind == ARGUMENT_OPERAND && follows_secret_word(invocation, walk->rules, at));
    const char *shown = shown_value(walk, invocation, word->text + kept, likely);
    if (!text_equal(shown, word->text + kept))
        source_edit(walk, invocation->source, word->start, word->end,
                    arena_printf(walk->arena, "%.*s%s", (int)kept, word->text, shown));
}
