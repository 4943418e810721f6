/* Cuts a script into simple commands (POSIX.1-2017 XCU 2.9). Control flow is dropped: a command in
 * a branch, a loop or a function is listed like any other. */
#include <string.h>

#include "parsers/base/text.h"
#include "parsers/shell/lexer.h"

void lexer_add_prose(struct lexer *lexer, const char *start) {
    struct shell_word prose = {.text = arena_text(lexer->arena, start, (size_t)(lexer->at - start)),
                               .start = (size_t)(start - lexer->text),
                               .end = (size_t)(lexer->at - lexer->text)};
    ARENA_PUSH(lexer->arena, lexer->script.prose.items, lexer->script.prose.count, prose);
}

static void skip_blanks(struct lexer *lexer) {
    const char *blanks = lexer->dialect == SHELL_POWERSHELL ? " \t\r," : " \t\r";
    lexer->at += strspn(lexer->at, blanks);
}

static void read_document(struct lexer *lexer, const struct pending_document *document) {
    const char *start = lexer->at, *line = start;
    size_t length = strlen(document->delimiter);
    while (*line) {
        const char *word = line + strspn(line, "\t ");
        if (strncmp(word, document->delimiter, length) == 0 && strchr("\r\n)", word[length]))
            break;
        line += strcspn(line, "\n");
        line += *line != '\0';
    }
    document->command->input = arena_text(lexer->arena, start, (size_t)(line - start));
    lexer->at = line - (line > start && line[-1] == '\n');
    lexer_add_prose(lexer, start);
    lexer->at = *line ? line + strspn(line, "\t ") + length : line;
}

static void read_documents(struct lexer *lexer) {
    for (size_t i = 0; i < lexer->pending_count; i++) {
        lexer->at += i && *lexer->at == '\n';
        read_document(lexer, &lexer->pending[i]);
    }
    lexer->pending_count = 0;
}

static bool read_redirection(struct lexer *lexer, struct shell_command *command) {
    const char *at = lexer->at;
    at += at[0] && strchr("0123456789&*", at[0]) && (at[1] == '<' || at[1] == '>');
    char direction = *at;
    if ((direction != '<' && direction != '>') || at[1] == '(')
        return false;
    size_t arrows = strspn(at, direction == '<' ? "<" : ">");
    at += arrows;
    bool duplicates = *at == '&';
    lexer->at = at + (duplicates || *at == '|' || (*at == '-' && arrows == 2));
    skip_blanks(lexer);
    const char *start = lexer->at;
    struct shell_word word = lexer_read_word(lexer);
    if (direction == '<' && arrows == 3) {
        command->input = word.text;
        lexer_add_prose(lexer, start);
    } else if (direction == '<' && arrows == 2) {
        if (lexer->pending_count < MAX_PENDING_DOCUMENTS)
            lexer->pending[lexer->pending_count++] = (struct pending_document){command, word.text};
    } else if (arrows == 1 && !duplicates) {
        struct shell_words *files = direction == '<' ? &command->reads : &command->writes;
        ARENA_PUSH(lexer->arena, files->items, files->count, word);
    }
    return true;
}

static bool read_comment(struct lexer *lexer) {
    const char *start = lexer->at;
    if (lexer->dialect == SHELL_POWERSHELL && text_starts(start, "<#")) {
        const char *end = strstr(start, "#>");
        lexer->at = end ? end + 2 : start + strlen(start);
    } else if (lexer->dialect != SHELL_CMD && *start == '#') {
        lexer->at += strcspn(start, "\n");
    } else {
        return false;
    }
    lexer_add_prose(lexer, start);
    return true;
}

static bool is_keyword(const struct shell_word *word) {
    static const char *const keywords[] = {"!",  "{",    "}",  "if",   "then",  "else", "elif",
                                           "fi", "esac", "do", "done", "while", "until"};
    for (size_t i = 0; !word->quoted && i < COUNT(keywords); i++)
        if (strcmp(word->text, keywords[i]) == 0)
            return true;
    return false;
}

/* Drops `if [not] exist FILE` and the like, which cmd writes in front of a command. */
static void drop_cmd_condition(struct shell_words *words) {
    static const char *const tests[] = {"exist", "defined", "errorlevel"};
    size_t at = words->count && strcasecmp(words->items[0].text, "not") == 0;
    for (size_t i = 0; at + 2 == words->count && i < COUNT(tests); i++)
        if (strcasecmp(words->items[at].text, tests[i]) == 0)
            words->count = 0;
}

static bool opens_group(const struct lexer *lexer, const struct shell_command *command) {
    if (lexer->dialect == SHELL_POWERSHELL)
        return *lexer->at == '{';
    return *lexer->at == '(' && (lexer->dialect == SHELL_POSIX || !command->words.count);
}

/* Reads up to the operator that ends the command. */
static struct shell_command *read_command(struct lexer *lexer) {
    struct shell_command *command = arena_alloc(lexer->arena, sizeof *command);
    command->scope = lexer->scope;
    for (;;) {
        skip_blanks(lexer);
        if (read_comment(lexer) || read_redirection(lexer, command))
            continue;
        if (opens_group(lexer, command))
            return command;
        struct shell_word word = lexer_read_word(lexer);
        if (word.start == word.end)
            return command;
        if (lexer->dialect == SHELL_CMD && !command->words.count)
            word.text += *word.text == '@';
        bool continues_line = !*word.text && !word.quoted;
        if (!continues_line && (command->words.count || !is_keyword(&word)))
            ARENA_PUSH(lexer->arena, command->words.items, command->words.count, word);
        if (lexer->dialect == SHELL_CMD)
            drop_cmd_condition(&command->words);
    }
}

static void read_list(struct lexer *lexer) {
    const struct shell_command *piped_from = NULL;
    for (;;) {
        struct shell_command *command = read_command(lexer);
        char ending = *lexer->at;
        bool case_label = ending == ')' && lexer->closer != ')' && command->words.count == 1;
        if (!case_label && command->words.count + command->writes.count + command->reads.count) {
            command->piped_from = piped_from;
            piped_from = ending == '|' && lexer->at[1] != '|' ? command : NULL;
            ARENA_PUSH(lexer->arena, lexer->script.commands, lexer->script.count, command);
        }
        lexer->at += ending != '\0';
        if (!ending || ending == lexer->closer)
            return;
        if (ending == '\n')
            read_documents(lexer);
        else if (ending == '(' || ending == '{')
            lexer_read_commands(lexer, ending == '(' ? ')' : '}');
    }
}

void lexer_read_commands(struct lexer *lexer, char closer) {
    if (lexer->depth == SHELL_MAX_DEPTH) {
        const char *start = lexer->at;
        lexer->at += strlen(start);
        lexer_add_prose(lexer, start);
        return;
    }
    char outer = lexer->closer;
    size_t outer_scope = lexer->scope;
    lexer->scope = lexer->script.scope_count;
    ARENA_PUSH(lexer->arena, lexer->script.outer_scopes, lexer->script.scope_count, outer_scope);
    lexer->closer = closer;
    lexer->depth++;
    read_list(lexer);
    lexer->depth--;
    lexer->closer = outer;
    lexer->scope = outer_scope;
}

struct shell_script shell_parse(const char *text, enum shell_dialect dialect, struct arena *arena) {
    struct lexer lexer = {.text = text, .at = text, .dialect = dialect, .arena = arena};
    buffer_add(&lexer.letters, "", 0);
    lexer_read_commands(&lexer, '\0');
    buffer_free(&lexer.letters);
    return lexer.script;
}
