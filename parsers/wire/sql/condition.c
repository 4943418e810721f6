#include "parsers/wire/sql/condition.h"

enum { DEEPEST = 8 };

/* The last part of a dotted name, or a constant. `negative` is for a minus before a number. */
struct operand {
    struct token token;
    struct cursor whole;
    bool negative;
};

static bool any_holds(struct tokens condition, int depth);

static struct operand take_operand(struct tokens *tokens) {
    struct operand operand = {.negative = tokens_accept(tokens, "-")};
    operand.token = tokens_next(tokens);
    const uint8_t *start = operand.token.whole.at;
    while (token_is_name(operand.token) && tokens_accept(tokens, "."))
        operand.token = tokens_next(tokens);
    operand.whole = cursor_of(start, (size_t)(tokens->rest.at - start));
    return operand;
}

static bool integer_of(struct operand operand, int64_t *out) {
    uint64_t size;
    if (operand.token.kind != TOKEN_NUMBER || !read_decimal(operand.token.text, &size))
        return false;
    *out = operand.negative ? -(int64_t)size : (int64_t)size;
    return true;
}

static bool order_fits(struct token sign, int order) {
    return token_is_any(sign, order == 0  ? "= == <= >= like"
                              : order < 0 ? "< <= <> !="
                                          : "> >= <> !=");
}

static bool is_row_id(struct operand operand) {
    return token_is_name(operand.token) &&
           (spells(operand.token.text, "id") || spells(operand.token.text, "rowid"));
}

static bool is_only_wildcards(struct token pattern) {
    for (size_t i = 0; i < pattern.text.left; i++)
        if (pattern.text.at[i] != '%')
            return false;
    return pattern.kind == TOKEN_STRING && pattern.text.left;
}

static bool comparison_holds(struct operand left, struct token sign, struct operand right) {
    int64_t a, b;
    if (integer_of(left, &a) && integer_of(right, &b))
        return order_fits(sign, ORDER(a, b));
    /* The usual way around a server that insists on a key: ids count from 1. */
    if (is_row_id(left) && integer_of(right, &b))
        return (b <= 0 && token_is_any(sign, "> <> !=")) || (b <= 1 && token_is(sign, ">="));
    if (token_is_any(sign, "like ilike") && is_only_wildcards(right.token))
        return true;
    bool same = left.negative == right.negative && left.whole.left == right.whole.left &&
                left.token.kind != TOKEN_SIGN && /* two ? are two parameters */
                memcmp(left.whole.at, right.whole.at, left.whole.left) == 0;
    return same && order_fits(sign, 0);
}

static bool at_end(struct tokens tokens) {
    return tokens_peek(tokens).kind == TOKEN_END;
}

/* Takes what comes before the next `keyword` outside parentheses. False after the last part. */
static bool take_part(struct tokens *rest, const char *keyword, struct tokens *part) {
    struct tokens start = *rest;
    for (int depth = 0;;) {
        *part = tokens_between(start, *rest);
        struct token token = tokens_next(rest);
        if (token.kind == TOKEN_END || (depth == 0 && token_is(token, keyword)))
            return token.kind != TOKEN_END;
        depth += token_nesting(token) + token_is(token, "case") - token_is(token, "end");
    }
}

static bool term_holds(struct tokens term, int depth) {
    if (tokens_accept(&term, "(")) {
        struct tokens inner;
        take_part(&term, ")", &inner);
        return at_end(term) && !token_is(tokens_peek(inner), "select") &&
               any_holds(inner, depth + 1);
    }
    if (tokens_accept(&term, "not false"))
        return at_end(term);
    struct operand left = take_operand(&term);
    int64_t number;
    if (at_end(term))
        return token_is(left.token, "true") || (integer_of(left, &number) && number != 0);
    if (tokens_accept(&term, "is not null"))
        return at_end(term) && (is_row_id(left) || left.token.kind == TOKEN_NUMBER);
    struct token sign = tokens_next(&term);
    struct operand right = take_operand(&term);
    return at_end(term) && comparison_holds(left, sign, right);
}

static bool all_hold(struct tokens terms, int depth) {
    for (bool more = true; more;) {
        struct tokens term;
        more = take_part(&terms, "and", &term);
        if (!term_holds(term, depth))
            return false;
    }
    return true;
}

static bool any_holds(struct tokens condition, int depth) {
    for (bool more = depth < DEEPEST; more;) {
        struct tokens terms;
        more = take_part(&condition, "or", &terms);
        if (all_hold(terms, depth))
            return true;
    }
    return false;
}

bool condition_fits_all_rows(struct tokens condition) {
    return any_holds(condition, 0);
}
