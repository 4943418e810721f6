/* Looks for a destructive verb anywhere in a statement that runs its parts, which covers WITH,
 * procedural blocks and SQL Server's batches without a grammar for each. */
#include "parsers/wire/sql.h"

#include "parsers/wire/sql/condition.h"

enum { DEEPEST = 3 };

struct search {
    const struct verbs *verbs;
    int depth; /* of code inside strings */
    struct sql_action *out;
};

/* Statements that only mention verbs, or keep them for later. */
static const char inert_heads[] = "create grant revoke deny comment show help audit noaudit";
/* Words before an UPDATE or DELETE that make it a clause of something else. */
static const char clause_leads[] = "for key on do before after of , . as";
static const char after_condition[] = "returning order limit option end go";

static bool find_in_text(struct tokens tokens, struct search search);

static void skip_any(struct tokens *tokens, const char *words) {
    while (token_is_any(tokens_peek(*tokens), words))
        tokens_next(tokens);
}

static void skip_parentheses(struct tokens *tokens) {
    if (!tokens_accept(tokens, "("))
        return;
    struct token token;
    for (int depth = 1; depth && (token = tokens_next(tokens)).kind != TOKEN_END;)
        depth += token_nesting(token);
}

static void append_to_object(struct cursor text, char object[SQL_OBJECT_SIZE]) {
    size_t length = strlen(object), size = MIN(text.left, SQL_OBJECT_SIZE - 1 - length);
    while (size && size < text.left && (text.at[size] & 0xc0) == 0x80) /* keep UTF-8 whole */
        size--;
    memcpy(object + length, text.at, size);
    object[length + size] = '\0';
}

static void take_object(struct tokens *tokens, struct sql_action *out) {
    skip_any(tokens, "concurrently only");
    tokens_accept(tokens, "if exists");
    skip_any(tokens, "only");
    out->object[0] = '\0';
    while (token_is_name(tokens_peek(*tokens))) {
        append_to_object(tokens_next(tokens).text, out->object);
        if (!tokens_accept(tokens, "."))
            return;
        append_to_object(cursor_of(".", 1), out->object);
    }
}

/* A session's temporary tables are its own to destroy. */
static bool conclude(const struct verb *verb, struct sql_action *out) {
    if (!verb || strncmp(out->object, "pg_temp.", 8) == 0)
        return false;
    memcpy(out->verb, verb->name, sizeof out->verb);
    return true;
}

/* Advances past the verb of that form that is next. NULL if there is none, or it is harmless.
 * Every word is tried, so the caller gives the next token, which it has already read. */
static const struct verb *accept_verb(struct tokens *tokens, struct token first,
                                      const struct verbs *verbs, enum verb_form form) {
    if (first.kind != TOKEN_WORD)
        return NULL;
    char initial = (char)(first.text.at[0] & ~0x20); /* phrases are in upper case */
    VERBS_EACH(verb, verbs, form)
        if (*verb->phrase == initial &&
            spells_part(first.text, verb->phrase, MIN(first.text.left, VERB_SIZE)) &&
            tokens_accept(tokens, verb->phrase))
            return *verb->name ? verb : NULL;
    return NULL;
}

/* Elsewhere than at a statement's start, a verb of one word may be a column or a function. */
static bool judge_object(struct tokens tokens, struct token first, bool at_start,
                         struct search search) {
    const struct verb *verb = accept_verb(&tokens, first, search.verbs, VERB_SQL_OBJECT);
    if (!verb || !(at_start || strchr(verb->phrase, ' ')) ||
        token_is_any(tokens_peek(tokens), "( #"))
        return false;
    take_object(&tokens, search.out);
    return conclude(verb, search.out);
}

static bool starts_change(struct token previous, struct token token, struct tokens after) {
    if (!token_is(token, "update") && !token_is(token, "delete"))
        return false;
    struct token next = tokens_peek(after);
    return !token_is_any(previous, clause_leads) && token_is_name(next) &&
           !token_is_any(next, "set where");
}

/* Takes tokens up to one of `words` outside parentheses, or to the end of those it starts in.
 * It never passes the next change, so a statement with many of them is still read in linear time.
 */
static struct tokens take_clause(struct tokens *tokens, const char *words) {
    struct tokens start = *tokens;
    struct token previous = {0};
    for (int depth = 0;;) {
        struct tokens ahead = *tokens;
        struct token token = tokens_next(&ahead);
        if (token.kind == TOKEN_END || (depth == 0 && token_is_any(token, words)) ||
            starts_change(previous, token, ahead))
            break;
        previous = token;
        depth += token_nesting(token) + token_is(token, "case") - token_is(token, "end");
        if (depth < 0)
            break;
        *tokens = ahead;
    }
    return tokens_between(start, *tokens);
}

/* A join picks rows as a condition does. */
static bool touches_all_rows(struct tokens tokens) {
    take_clause(&tokens, "where join");
    bool joins = tokens_accept(&tokens, "join");
    take_clause(&tokens, "where");
    if (!tokens_accept(&tokens, "where"))
        return !joins;
    return condition_fits_all_rows(take_clause(&tokens, after_condition));
}

/* `tokens` start with UPDATE or DELETE. */
static bool judge_change(struct tokens tokens, bool at_start, struct search search) {
    struct sql_action *out = search.out;
    struct token head = tokens_peek(tokens);
    bool deletes = token_is(head, "delete");
    const struct verb *verb = accept_verb(&tokens, head, search.verbs, VERB_SQL_ROWS);
    skip_any(&tokens, "low_priority quick ignore");
    if (tokens_accept(&tokens, "or") || tokens_accept(&tokens, "top (")) {
        tokens_next(&tokens); /* SQLite's way with conflicts, or SQL Server's count */
        tokens_accept(&tokens, ")");
    }
    bool has_from = deletes && tokens_accept(&tokens, "from");
    struct token first = tokens_peek(tokens);
    if (!verb || !token_is_name(first) || (deletes && !has_from && !at_start))
        return false;
    take_object(&tokens, out);
    struct tokens ahead = tokens;
    take_clause(&ahead, "set");
    if ((!deletes && !tokens_accept(&ahead, "set")) || !touches_all_rows(tokens))
        return false;
    out->rests_on_end = conclude(verb, out);
    return out->rests_on_end;
}

static bool judge_alter(struct tokens tokens, struct search search) {
    skip_any(&tokens, "online ignore foreign");
    if (!tokens_accept(&tokens, "table"))
        return false;
    take_object(&tokens, search.out);
    for (int deletes = 0; deletes < 2 && tokens_peek(tokens).kind != TOKEN_END;
         tokens_next(&tokens)) {
        struct tokens ahead = tokens;
        bool is_delete =
            sql_starts_with(tokens.rest, tokens.dialect, "delete where"); /* ClickHouse */
        const struct verb *verb = accept_verb(&ahead, tokens_peek(ahead), search.verbs,
                                              is_delete ? VERB_SQL_ROWS : VERB_SQL_ALTERATION);
        if (verb && (!is_delete || touches_all_rows(ahead)))
            return conclude(verb, search.out);
        deletes += is_delete;
    }
    return false;
}

/* A string that the server runs: the body of DO, or the text after EXECUTE. */
static bool judge_code(struct tokens tokens, struct search search) {
    skip_any(&tokens, "immediate language plpgsql format concat sp_executesql ( n");
    struct token code = tokens_next(&tokens);
    if (code.kind != TOKEN_STRING || search.depth == DEEPEST)
        return false;
    struct buffer text = {0};
    uint8_t quote = code.text.at[-1];
    for (size_t i = 0; i < code.text.left; i++) {
        bool escapes = quote != '$' && (code.text.at[i] == quote || code.text.at[i] == '\\');
        i += escapes && i + 1 < code.text.left && code.text.at[i + 1] == quote;
        buffer_add_char(&text, (char)code.text.at[i]);
    }
    search.depth++;
    bool found =
        find_in_text((struct tokens){cursor_of(text.data, text.size), tokens.dialect}, search);
    buffer_free(&text);
    return found && !(search.out->rests_on_end && token_is_any(tokens_peek(tokens), "|| + ,"));
}

static bool judge_parts(struct tokens tokens, struct search search) {
    struct token previous = {0};
    bool merges = false;
    for (;;) {
        struct tokens here = tokens;
        struct token token = tokens_next(&tokens);
        if (token.kind == TOKEN_END || (token_is(token, "create") && !token_is(previous, ".")))
            return false;
        bool at_start = previous.kind == TOKEN_END || token_is(previous, "begin") ||
                        (search.depth && token_is_any(previous, "then else loop"));
        bool found = false;
        merges |= token_is(token, "merge");
        if (judge_object(here, token, at_start, search)) {
            found = true;
        } else if (token_is(token, "alter") &&
                   (at_start || token_is(tokens_peek(tokens), "table"))) {
            return judge_alter(tokens, search);
        } else if (starts_change(previous, token, tokens)) {
            bool is_clause = merges && token_is(previous, "then");
            found = !is_clause && judge_change(here, at_start, search);
        } else if (token_is_any(token, "execute exec") || (at_start && token_is(token, "do"))) {
            found = judge_code(tokens, search);
        }
        if (found)
            return true;
        previous = token;
    }
}

/* Takes EXPLAIN's options. Only ANALYZE runs the statement. */
static bool explain_runs(struct tokens *tokens) {
    struct tokens options = *tokens;
    skip_parentheses(tokens);
    skip_any(tokens, "analyze analyse verbose");
    options = tokens_between(options, *tokens);
    for (struct token token; (token = tokens_next(&options)).kind != TOKEN_END;)
        if (token_is_any(token, "analyze analyse"))
            return !token_is_any(tokens_peek(options), "false off");
    return false;
}

static bool judge_statement(struct tokens tokens, struct search search) {
    struct token head = tokens_peek(tokens);
    if (token_is_any(head, inert_heads))
        return false;
    if (token_is_any(head, "explain describe desc")) {
        tokens_next(&tokens);
        return explain_runs(&tokens) && judge_parts(tokens, search);
    }
    if (tokens_accept(&tokens, "prepare")) { /* only an EXECUTE can follow, and it shows nothing */
        take_clause(&tokens, "as from");
        return token_is(tokens_next(&tokens), "from") ? judge_code(tokens, search)
                                                      : judge_parts(tokens, search);
    }
    return conclude(accept_verb(&tokens, head, search.verbs, VERB_SQL_SERVER), search.out) ||
           judge_parts(tokens, search);
}

/* What a token of a routine's body adds to the depth of its BEGIN ... END. */
static int block_nesting(struct token token, struct token previous) {
    if (token_is(previous, "end") && token_is_any(token, "if loop while repeat case"))
        return !token_is(token, "case"); /* those openers were not counted */
    return token_is_any(token, "begin case") - token_is(token, "end");
}

/* Semicolons inside a routine or rule that is being created do not end it. */
static struct tokens take_statement(struct tokens *tokens, bool *terminated) {
    struct tokens start = *tokens;
    bool creates = token_is(tokens_peek(start), "create"), has_body = false;
    struct token previous = {0};
    for (int depth = 0;;) {
        struct tokens statement = tokens_between(start, *tokens);
        struct token token = tokens_next(tokens);
        *terminated = depth <= 0 && token_is(token, ";");
        if (*terminated || token.kind == TOKEN_END)
            return statement;
        if (has_body)
            depth += token_nesting(token) + block_nesting(token, previous);
        else if (creates && token_is_any(token, "( table index view"))
            creates = token_is(token, "(") && token_is(previous, "current_user");
        else if (creates)
            has_body = token_is_any(token, "procedure proc function trigger event rule");
        previous = token;
    }
}

static bool next_statement(struct tokens *tokens, struct search search) {
    skip_any(tokens, ";");
    if (tokens_peek(*tokens).kind == TOKEN_END)
        return false;
    bool terminated;
    struct sql_action *out = search.out;
    struct tokens statement = take_statement(tokens, &terminated);
    *out = (struct sql_action){0};
    if (!judge_statement(statement, search))
        *out = (struct sql_action){0};
    out->terminated = terminated;
    out->rests_on_end &= !terminated;
    return true;
}

static bool find_in_text(struct tokens tokens, struct search search) {
    while (next_statement(&tokens, search))
        if (*search.out->verb)
            return true;
    *search.out = (struct sql_action){0};
    return false;
}

bool sql_next_statement(struct cursor *text, enum sql_dialect dialect, const struct verbs *verbs,
                        struct sql_action *out) {
    struct tokens tokens = {*text, dialect};
    bool found = next_statement(&tokens, (struct search){verbs, 0, out});
    *text = tokens.rest;
    return found;
}

bool sql_find_destructive(struct cursor text, enum sql_dialect dialect, const struct verbs *verbs,
                          struct sql_action *out) {
    return find_in_text((struct tokens){text, dialect}, (struct search){verbs, 0, out});
}
