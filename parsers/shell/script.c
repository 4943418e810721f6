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
    bool duplicates = *at == '&', both_ways = direction == '<' && *at == '>';
    lexer->at = at + (duplicates || both_ways || *at == '|' || (*at == '-' && arrows == 2));
    skip_blanks(lexer);
    const char *start = lexer->at;
    struct shell_word word = lexer_read_word(lexer);
    if (direction == '<' && arrows == 3) {
        command->input = word.text;
        lexer_add_prose(lexer, start);
    } else if (direction == '<' && arrows == 2) {
        if (lexer->pending_count < MAX_PENDING_DOCUMENTS)
            lexer->pending[lexer->pending_count++] = (struct pending_document){command, word.text};
    } else if (!duplicates || word.text[strspn(word.text, "0123456789-")]) {
        struct shell_words *files = both_ways || arrows > 1 ? &command->appends
                                    : direction == '<'      ? &command->reads
                                                            : &command->writes;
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
    return !word->quoted && list_has(LIST_OF(keywords), word->text);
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

static size_t position(const struct lexer *lexer) {
    return (size_t)(lexer->at - lexer->text);
}

/* The pipeline being read, and those that the open `{` and `do` blocks are parts of. */
struct pipelines {
    struct shell_pipeline current, outer[SHELL_MAX_DEPTH];
    size_t depth;
};

static void take_keyword(const struct lexer *lexer, const char *word, struct pipelines *pipelines) {
    if ((text_equal(word, "{") || text_equal(word, "do")) && pipelines->depth < SHELL_MAX_DEPTH)
        pipelines->outer[pipelines->depth++] = pipelines->current;
    if ((text_equal(word, "}") || text_equal(word, "done")) && pipelines->depth)
        pipelines->current = pipelines->outer[--pipelines->depth];
    else if (!pipelines->current.piped)
        pipelines->current.start = position(lexer) + (*lexer->at == ' ');
}

/* Reads up to the operator that ends the command. */
static struct shell_command *read_command(struct lexer *lexer, struct pipelines *pipelines) {
    struct shell_command *command = arena_alloc(lexer->arena, sizeof *command);
    command->scope = lexer->scope;
    for (bool started = false;;) {
        skip_blanks(lexer);
        if (!started)
            command->start = command->end = position(lexer);
        if (read_comment(lexer))
            continue;
        if (!read_redirection(lexer, command)) {
            if (opens_group(lexer, command))
                return command;
            struct shell_word word = lexer_read_word(lexer);
            if (word.start == word.end)
                return command;
            if (lexer->dialect == SHELL_CMD && !command->words.count)
                word.text += *word.text == '@';
            if (!*word.text && !word.quoted) /* the line is continued */
                continue;
            if (!command->words.count && is_keyword(&word)) {
                take_keyword(lexer, word.text, pipelines);
                continue;
            }
            ARENA_PUSH(lexer->arena, command->words.items, command->words.count, word);
            if (lexer->dialect == SHELL_CMD)
                drop_cmd_condition(&command->words);
        }
        started = true;
        command->end = position(lexer);
    }
}

static void read_scope(struct lexer *lexer, char closer, struct shell_pipeline outer);

static struct shell_pipeline next_pipeline(struct lexer *lexer) {
    skip_blanks(lexer);
    return (struct shell_pipeline){lexer->script.count, position(lexer), false};
}

static void read_list(struct lexer *lexer, struct shell_pipeline outer) {
    const struct shell_command *piped_from = NULL;
    struct pipelines pipelines = {.current = outer.piped ? outer : next_pipeline(lexer)};
    for (;;) {
        struct shell_command *command = read_command(lexer, &pipelines);
        char ending = *lexer->at;
        bool pipes = ending == '|' && lexer->at[1] != '|';
        bool case_label = ending == ')' && lexer->closer != ')' && command->words.count == 1;
        bool empty = !(command->words.count + command->writes.count + command->reads.count +
                       command->appends.count);
        if (!case_label && !empty) {
            command->piped_from = piped_from;
            command->pipeline = pipelines.current;
            piped_from = pipes ? command : NULL;
            ARENA_PUSH(lexer->arena, lexer->script.commands, lexer->script.count, command);
        }
        lexer->at += ending != '\0';
        if (!ending || ending == lexer->closer)
            return;
        lexer->at += ending == '|' && (*lexer->at == '|' || *lexer->at == '&');
        if (ending == '\n')
            read_documents(lexer);
        if (ending == '(' || ending == '{')
            read_scope(lexer, ending == '(' ? ')' : '}', pipelines.current);
        else if (pipes)
            pipelines.current.piped = true;
        else if (ending != '\n' || !empty || !piped_from) /* a line may end with its pipe */
            pipelines.current = next_pipeline(lexer);
    }
}

static void read_scope(struct lexer *lexer, char closer, struct shell_pipeline outer) {
    if (lexer->depth == SHELL_MAX_DEPTH) {
        const char *start = lexer->at;
        lexer->at += strlen(start);
        lexer_add_prose(lexer, start);
        return;
    }
    char outer_closer = lexer->closer;
    size_t outer_scope = lexer->scope;
    lexer->scope = lexer->script.scope_count;
    ARENA_PUSH(lexer->arena, lexer->script.outer_scopes, lexer->script.scope_count, outer_scope);
    lexer->closer = closer;
    lexer->depth++;
    read_list(lexer, outer);
    lexer->depth--;
    lexer->closer = outer_closer;
    lexer->scope = outer_scope;
}

void lexer_read_commands(struct lexer *lexer, char closer) {
    read_scope(lexer, closer, (struct shell_pipeline){0});
}

struct shell_script shell_parse(const char *text, enum shell_dialect dialect, struct arena *arena) {
    struct lexer lexer = {.text = text, .at = text, .dialect = dialect, .arena = arena};
    buffer_add(&lexer.letters, "", 0);
    lexer_read_commands(&lexer, '\0');
    buffer_free(&lexer.letters);
    return lexer.script;
}
