/* One word of a script: POSIX.1-2017 XCU 2.2 and 2.6, PowerShell's about_Quoting_Rules, cmd /?. */
#include <string.h>

#include "parsers/shell/lexer.h"

static const struct {
    char escape;
    const char *ends; /* an unquoted word */
} dialects[] = {[SHELL_POSIX] = {'\\', " \t\r\n;&|<>()"},
                [SHELL_POWERSHELL] = {'`', " \t\r\n;&|<>(){},"},
                [SHELL_CMD] = {'^', " \t\r\n&|<>"}};

static void keep(struct lexer *lexer, size_t count) {
    buffer_add(&lexer->letters, lexer->at, count);
    lexer->at += count;
}

static void keep_brackets(struct lexer *lexer, char open, char close) {
    size_t length = 0;
    for (size_t depth = 0; lexer->at[length];) {
        char byte = lexer->at[length++];
        depth += byte == open;
        if (byte == close && --depth == 0)
            break;
    }
    keep(lexer, length);
}

static void keep_commands(struct lexer *lexer, size_t opener_length, char closer,
                          struct shell_word *word) {
    const char *start = lexer->at;
    lexer->at += opener_length;
    lexer_read_commands(lexer, closer);
    lexer->substitution_length = (size_t)(lexer->at - start);
    buffer_add(&lexer->letters, start, (size_t)(lexer->at - start));
    word->substitutes = true;
}

static bool keep_expansion(struct lexer *lexer, struct shell_word *word) {
    const char *at = lexer->at;
    bool posix = lexer->dialect == SHELL_POSIX;
    if (lexer->dialect == SHELL_CMD)
        return false;
    word->expands |= *at == '$';
    if (posix && strncmp(at, "$((", 3) == 0)
        keep_brackets(lexer, '(', ')');
    else if (at[0] == '$' && at[1] == '(')
        keep_commands(lexer, 2, ')', word);
    else if (at[0] == '$' && at[1] == '{')
        keep_brackets(lexer, '{', '}');
    else if (posix && at[0] == '`' && lexer->closer != '`')
        keep_commands(lexer, 1, '`', word);
    else
        return false;
    return true;
}

static void keep_escaped(struct lexer *lexer) {
    lexer->at++;
    if (lexer->at[0] == '\r' && lexer->at[1] == '\n')
        lexer->at += 2;
    else if (*lexer->at == '\n')
        lexer->at++;
    else if (*lexer->at)
        keep(lexer, 1);
}

/* Whether a quote ends here; if so, moves past it. PowerShell doubles one to keep it. */
static bool quote_ends(struct lexer *lexer, char quote) {
    if (*lexer->at != quote)
        return !*lexer->at;
    lexer->at++;
    return lexer->dialect != SHELL_POWERSHELL || *lexer->at != quote;
}

static void keep_single_quoted(struct lexer *lexer) {
    for (lexer->at++; !quote_ends(lexer, '\'');)
        keep(lexer, 1);
}

static void keep_double_quoted(struct lexer *lexer, struct shell_word *word) {
    for (lexer->at++; !quote_ends(lexer, '"');) {
        const char *at = lexer->at;
        bool escapes = lexer->dialect == SHELL_POSIX
                           ? at[0] == '\\' && at[1] && strchr("\"\\$`\n", at[1])
                           : at[0] == '`' && lexer->dialect == SHELL_POWERSHELL;
        if (escapes)
            keep_escaped(lexer);
        else if (!keep_expansion(lexer, word))
            keep(lexer, 1);
    }
}

/* Bash's $'...'. */
static void keep_c_quoted(struct lexer *lexer) {
    for (lexer->at += 2; !quote_ends(lexer, '\'');) {
        if (lexer->at[0] == '\\' && (lexer->at[1] == 'n' || lexer->at[1] == 't')) {
            buffer_add_char(&lexer->letters, lexer->at[1] == 'n' ? '\n' : '\t');
            lexer->at += 2;
        } else if (lexer->at[0] == '\\') {
            keep_escaped(lexer);
        } else {
            keep(lexer, 1);
        }
    }
}

/* PowerShell's @'...'@, which ends at the start of a line. */
static void keep_here_string(struct lexer *lexer) {
    const char closer[] = {'\n', lexer->at[1], '@', '\0'};
    lexer->at += 2;
    const char *end = strstr(lexer->at, closer);
    keep(lexer, end ? (size_t)(end - lexer->at) : strlen(lexer->at));
    lexer->at += end ? 3 : 0;
}

static bool keep_quoted(struct lexer *lexer, struct shell_word *word) {
    const char *at = lexer->at;
    if (at[0] == '"')
        keep_double_quoted(lexer, word);
    else if (at[0] == '\'' && lexer->dialect != SHELL_CMD)
        keep_single_quoted(lexer);
    else if (at[0] == '$' && at[1] == '\'' && lexer->dialect == SHELL_POSIX)
        keep_c_quoted(lexer);
    else if (at[0] == '@' && lexer->dialect == SHELL_POWERSHELL &&
             (at[1] == '\'' || at[1] == '"') && (at[2] == '\n' || at[2] == '\r'))
        keep_here_string(lexer);
    else
        return false;
    word->quoted = true;
    return true;
}

/* Brackets that belong to a word: <(command), array=(a b), and PowerShell's -Path (command). */
static bool keep_group(struct lexer *lexer, const char *start, struct shell_word *word) {
    const char *at = lexer->at;
    if (lexer->dialect == SHELL_POWERSHELL && at[0] == '(')
        keep_commands(lexer, 1, ')', word);
    else if (lexer->dialect == SHELL_POSIX && (at[0] == '<' || at[0] == '>') && at[1] == '(')
        keep_commands(lexer, 2, ')', word);
    else if (lexer->dialect == SHELL_POSIX && at[0] == '(' && at > start && at[-1] == '=')
        keep_brackets(lexer, '(', ')');
    else
        return false;
    return true;
}

struct shell_word lexer_read_word(struct lexer *lexer) {
    const char *start = lexer->at;
    size_t first_letter = lexer->letters.size;
    struct shell_word word = {.start = (size_t)(start - lexer->text)};
    while (*lexer->at && *lexer->at != lexer->closer) {
        if (keep_quoted(lexer, &word) || keep_expansion(lexer, &word) ||
            keep_group(lexer, start, &word))
            continue;
        if (strchr(dialects[lexer->dialect].ends, *lexer->at))
            break;
        if (*lexer->at == dialects[lexer->dialect].escape)
            keep_escaped(lexer);
        else
            keep(lexer, 1);
    }
    word.end = (size_t)(lexer->at - lexer->text);
    word.only_commands =
        word.substitutes && lexer->letters.size - first_letter == lexer->substitution_length;
    word.text = arena_text(lexer->arena, lexer->letters.data + first_letter,
                           lexer->letters.size - first_letter);
    buffer_truncate(&lexer->letters, first_letter);
    return word;
}
