/* Splits SQL into tokens. Any bytes will do; a literal or comment with no end runs to the last. */
#pragma once
#include "parsers/wire/prefix.h"
#include "parsers/wire/sql.h"

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_QUOTED_NAME,
    TOKEN_STRING,
    TOKEN_NUMBER,
    TOKEN_SIGN
};

struct token {
    enum token_kind kind;
    struct cursor text;  /* without quotes */
    struct cursor whole; /* as written */
};

/* Copy one to look ahead. */
struct tokens {
    struct cursor rest;
    enum sql_dialect dialect;
};

struct token tokens_next(struct tokens *tokens);
/* Advances past `phrase`, which is keywords or signs with one space between them, if it is next. */
bool tokens_accept(struct tokens *tokens, const char *phrase);
/* `words` has one space between them. */
bool token_is_any(struct token token, const char *words);

static inline struct token tokens_peek(struct tokens tokens) {
    return tokens_next(&tokens);
}

static inline bool token_is(struct token token, const char *text) {
    return (token.kind == TOKEN_WORD || token.kind == TOKEN_SIGN) && spells(token.text, text);
}

static inline bool token_is_name(struct token token) {
    return token.kind == TOKEN_WORD || token.kind == TOKEN_QUOTED_NAME;
}

/* What a parenthesis adds to the depth. */
static inline int token_nesting(struct token token) {
    return token_is(token, "(") - token_is(token, ")");
}

/* The tokens from `start` up to where `end` stands. */
static inline struct tokens tokens_between(struct tokens start, struct tokens end) {
    start.rest.left -= end.rest.left;
    return start;
}
