/* Follows "Lexical Structure" in PostgreSQL's manual and "Language Structure" in MySQL's. */
#include "parsers/wire/sql/tokens.h"

static uint8_t byte_at(struct cursor text, size_t index) {
    return index < text.left ? text.at[index] : 0;
}

static bool starts_word(uint8_t byte) {
    return is_letter(byte) || byte == '_' || byte >= 0x80;
}

static bool continues_word(uint8_t byte) {
    return starts_word(byte) || is_digit(byte) || byte == '$';
}

static bool starts_with(struct cursor text, const char pair[2]) {
    return text.left >= 2 && memcmp(text.at, pair, 2) == 0;
}

static void skip_block_comment(struct cursor *text, bool nests) {
    cursor_take(text, 2);
    for (size_t depth = 1; depth && text->left;) {
        bool opens = nests && starts_with(*text, "/*"), closes = starts_with(*text, "*/");
        depth = depth + opens - closes;
        cursor_take(text, opens || closes ? 2 : 1);
    }
}

static void skip_line(struct cursor *text, bool mysql) {
    while (text->left && text->at[0] != '\n' && (mysql || text->at[0] != '\r'))
        cursor_take(text, 1);
}

/* MySQL runs what is inside a comment that opens with ! and a version, so only its ends go. */
static bool skip_version_delimiter(struct cursor *text) {
    if (starts_with(*text, "*/") && byte_at(*text, 2) != '*')
        return !cursor_take(text, 2).overrun;
    size_t size = byte_at(*text, 2) == 'M' ? 3 : 2;
    if (!starts_with(*text, "/*") || byte_at(*text, size++) != '!')
        return false;
    while (is_digit(byte_at(*text, size)))
        size++;
    return !cursor_take(text, size).overrun;
}

static void skip_blanks(struct cursor *text, bool mysql) {
    while (text->left) {
        if (text->at[0] <= ' ')
            cursor_take(text, 1);
        else if (mysql && skip_version_delimiter(text))
            continue;
        else if (starts_with(*text, "/*"))
            skip_block_comment(text, !mysql);
        else if ((starts_with(*text, "--") && (!mysql || byte_at(*text, 2) <= ' ')) ||
                 (mysql && text->at[0] == '#'))
            skip_line(text, mysql);
        else
            return;
    }
}

/* Takes the opening quote, the content and `closer`. A doubled closer stands for itself. */
static struct cursor take_quoted(struct cursor *text, uint8_t closer, bool backslashes) {
    cursor_take(text, 1);
    size_t size = 0;
    while (size < text->left) {
        bool closes = text->at[size] == closer;
        if (closes && byte_at(*text, size + 1) != closer)
            break;
        size += closes || (backslashes && text->at[size] == '\\') ? 2 : 1;
    }
    struct cursor content = prefix_take(text, size);
    prefix_take(text, 1);
    return content;
}

/* The size of the $tag$ that starts `text`, or 0. */
static size_t dollar_tag_size(struct cursor text) {
    size_t size = 1;
    while (starts_word(byte_at(text, size)) || (size > 1 && is_digit(byte_at(text, size))))
        size++;
    return byte_at(text, size) == '$' ? size + 1 : 0;
}

static struct cursor take_dollar_quoted(struct cursor *text) {
    struct cursor tag = cursor_take(text, dollar_tag_size(*text));
    const uint8_t *end = memmem(text->at, text->left, tag.at, tag.left);
    struct cursor content = prefix_take(text, end ? (size_t)(end - text->at) : SIZE_MAX);
    prefix_take(text, tag.left);
    return content;
}

/* SQL Server's [name], as opposed to an array, which may hold values. */
static bool is_bracketed_name(struct cursor text) {
    size_t size = 1;
    while (continues_word(byte_at(text, size)) || byte_at(text, size) == ' ' ||
           byte_at(text, size) == '-')
        size++;
    return starts_word(byte_at(text, 1)) && byte_at(text, size) == ']';
}

static struct cursor take_word(struct cursor *text) {
    size_t size = 1;
    while (continues_word(byte_at(*text, size)))
        size++;
    return cursor_take(text, size);
}

/* Letters belong to it, as in 0xCAFE and 1e9. */
static struct cursor take_number(struct cursor *text) {
    size_t size = 1;
    while (continues_word(byte_at(*text, size)) || byte_at(*text, size) == '.')
        size++;
    return cursor_take(text, size);
}

static size_t sign_size(struct cursor text) {
    static const char *const pairs[] = {"<=", ">=", "<>", "!=", "==", "||", "::"};
    for (size_t i = 0; i < COUNT(pairs); i++)
        if (starts_with(text, pairs[i]))
            return 2;
    return 1;
}

static struct token token_of(enum token_kind kind, struct cursor text) {
    return (struct token){.kind = kind, .text = text};
}

static struct token take_token(struct cursor *text, bool mysql) {
    uint8_t first = text->at[0], second = byte_at(*text, 1);
    if ((first | 0x20) == 'e' && second == '\'') {
        cursor_take(text, 1);
        return token_of(TOKEN_STRING, take_quoted(text, '\'', true));
    }
    if (first == '\'' || (first == '"' && mysql))
        return token_of(TOKEN_STRING, take_quoted(text, first, mysql));
    if (first == '"' || first == '`')
        return token_of(TOKEN_QUOTED_NAME, take_quoted(text, first, false));
    if (first == '[' && !mysql && is_bracketed_name(*text))
        return token_of(TOKEN_QUOTED_NAME, take_quoted(text, ']', false));
    if (first == '$' && !mysql && dollar_tag_size(*text))
        return token_of(TOKEN_STRING, take_dollar_quoted(text));
    if (is_digit(first))
        return token_of(TOKEN_NUMBER, take_number(text));
    if (starts_word(first) || (first == '$' && is_digit(second)))
        return token_of(TOKEN_WORD, take_word(text));
    return token_of(TOKEN_SIGN, cursor_take(text, sign_size(*text)));
}

struct token tokens_next(struct tokens *tokens) {
    bool mysql = tokens->dialect == SQL_MYSQL;
    skip_blanks(&tokens->rest, mysql);
    struct cursor start = tokens->rest;
    if (start.left == 0)
        return (struct token){TOKEN_END, start, start};
    struct token token = take_token(&tokens->rest, mysql);
    token.whole = cursor_of(start.at, start.left - tokens->rest.left);
    return token;
}

/* Compares `token` with the first word of `words`, and advances them to the next. */
static bool matches_next(struct token token, const char **words) {
    const char *word = *words;
    size_t size = strcspn(word, " ");
    *words += size + (word[size] == ' ');
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SIGN) &&
           spells_part(token.text, word, size);
}

bool token_is_any(struct token token, const char *words) {
    while (*words)
        if (matches_next(token, &words))
            return true;
    return false;
}

bool tokens_accept(struct tokens *tokens, const char *phrase) {
    struct tokens ahead = *tokens;
    while (*phrase)
        if (!matches_next(tokens_next(&ahead), &phrase))
            return false;
    *tokens = ahead;
    return true;
}

bool sql_starts_with(struct cursor text, enum sql_dialect dialect, const char *phrase) {
    return tokens_accept(&(struct tokens){text, dialect}, phrase);
}

void sql_redact(struct cursor text, enum sql_dialect dialect, struct buffer *out) {
    struct tokens tokens = {text, dialect};
    const uint8_t *previous_end = NULL;
    buffer_add(out, "", 0);
    for (struct token token; (token = tokens_next(&tokens)).kind != TOKEN_END;) {
        if (previous_end && previous_end != token.whole.at)
            buffer_add_char(out, ' ');
        previous_end = token.whole.at + token.whole.left;
        if (token.kind == TOKEN_STRING || token.kind == TOKEN_NUMBER)
            buffer_add_char(out, '?');
        else
            buffer_add(out, token.whole.at, token.whole.left);
    }
}
