#include "parsers/feeds/command_line.h"

#include "parsers/base/ascii.h"

static bool needs_posix_quotes(const char *word, size_t size) {
    for (size_t i = 0; i < size; i++) {
        char byte = word[i];
        if ((uint8_t)byte < 0x80 && !is_letter(byte) && !(byte >= '+' && byte <= ':') &&
            !strchr("_@%=", byte))
            return true;
    }
    return size == 0;
}

static void add_posix_word(struct buffer *line, const char *word, size_t size) {
    if (!needs_posix_quotes(word, size)) {
        buffer_add(line, word, size);
        return;
    }
    buffer_add_char(line, '\'');
    for (const char *quote; (quote = memchr(word, '\'', size)); word = quote + 1) {
        buffer_add(line, word, (size_t)(quote - word));
        buffer_add_text(line, "'\\''");
        size -= (size_t)(quote - word) + 1;
    }
    buffer_add(line, word, size);
    buffer_add_char(line, '\'');
}

static void add_windows_word(struct buffer *line, const char *word, size_t size) {
    if (size && !memchr(word, ' ', size) && !memchr(word, '\t', size) && !memchr(word, '"', size)) {
        buffer_add(line, word, size);
        return;
    }
    buffer_add_char(line, '"');
    for (size_t i = 0, backslashes = 0; i <= size; i++) {
        char byte = (char)(i < size ? word[i] : '"');
        /* Backslashes are doubled only before a quote. */
        for (size_t more = byte == '"' ? backslashes + (i < size) : 0; more; more--)
            buffer_add_char(line, '\\');
        backslashes = byte == '\\' ? backslashes + 1 : 0;
        buffer_add_char(line, byte);
    }
}

void command_add_word(struct buffer *line, const char *word, size_t size, bool windows) {
    if (line->size)
        buffer_add_char(line, ' ');
    (windows ? add_windows_word : add_posix_word)(line, word, size);
}

const char *command_finish(struct arena *arena, struct buffer *line) {
    const char *text = line->size ? arena_text(arena, line->data, line->size) : NULL;
    buffer_free(line);
    return text;
}

const char *command_from_list(struct arena *arena, const char *program, const struct value *words,
                              bool windows) {
    struct buffer line = {0};
    if (program)
        command_add_word(&line, program, strlen(program), windows);
    VALUE_EACH(word, words)
        if (word->type == VALUE_TEXT)
            command_add_word(&line, word->text, strlen(word->text), windows);
    return command_finish(arena, &line);
}

/* The quote that ends the argument which starts at `word`, or NULL. Quotes inside it are not
 * escaped, so those that open a word are paired with those that close one. */
static const char *closing_quote(const char *word, char quote) {
    const char *first_candidate = NULL;
    bool inner = false;
    for (const char *at = strchr(word + 1, quote); at; at = strchr(at + 1, quote)) {
        bool ends_word = at[1] == ' ' || !at[1];
        if (ends_word && !inner)
            return at;
        if (ends_word && !first_candidate)
            first_candidate = at;
        bool apostrophe = quote == '\'' && is_letter(at[-1]) && is_letter(at[1]);
        inner ^= !apostrophe;
    }
    return first_candidate ? strrchr(first_candidate, quote) : NULL;
}

const char *command_from_wrapped(struct arena *arena, const char *program, const char *words,
                                 char quote) {
    struct buffer line = {0};
    if (program)
        command_add_word(&line, program, strlen(program), false);
    bool may_close = true; /* once a search has failed, another would only repeat it */
    while (words && *(words += strspn(words, " "))) {
        const char *end = *words == quote && may_close ? closing_quote(words, quote) : NULL;
        may_close = may_close && (end || *words != quote);
        size_t size = end ? (size_t)(end - words) + 1 : strcspn(words, " ");
        command_add_word(&line, words + !!end, end ? size - 2 : size, false);
        words += size;
    }
    return command_finish(arena, &line);
}

/* Where the script starts in "bash -l -c SCRIPT", or NULL for any other line. */
static const char *shell_script(const char *line) {
    static const char *const shells[] = {"sh", "bash", "dash", "ash", "zsh", "ksh", "fish"};
    size_t size = strcspn(line, " ");
    const char *slash = memrchr(line, '/', size), *name = slash ? slash + 1 : line;
    size_t name_size = size - (size_t)(name - line);
    bool shell = false, runs_script = false;
    for (size_t i = 0; i < COUNT(shells); i++)
        shell |= strlen(shells[i]) == name_size && memcmp(shells[i], name, name_size) == 0;
    for (line += size; shell && line[0] == ' ' && line[1] == '-'; line += size) {
        size = 1 + strcspn(line + 1, " ");
        runs_script |= line[2] != '-' && memchr(line, 'c', size);
    }
    return runs_script && line[0] && line[1] ? line + 1 : NULL;
}

void command_set_joined(struct arena *arena, struct event_process *process, const char *line) {
    const char *script = line ? shell_script(line) : NULL;
    process->command_line = line;
    process->unquoted = line && !script && strchr(line, ' ');
    if (!script)
        return;
    size_t size = strlen(script);
    /* A shipper may already have put the quotes back. */
    if ((*script == '"' || *script == '\'') && strchr(script + 1, *script) == script + size - 1)
        return;
    struct buffer quoted = {0};
    buffer_add(&quoted, line, (size_t)(script - 1 - line));
    command_add_word(&quoted, script, size, false);
    process->command_line = command_finish(arena, &quoted);
}
