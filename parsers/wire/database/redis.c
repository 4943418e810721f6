/* RESP 2 and 3, and the inline commands that a plain socket can send. Keys count as values, so
 * none is ever reported. */
#include "parsers/wire/database/protocol.h"

#include <stdio.h>
#include <strings.h>

#include "parsers/base/text.h"

enum { LINE_LONGEST = 24, SCRIPT_READ = 8192 };

/* Inline commands that may open a connection, and that HTTP and mail lack. */
static const char *const inline_openers[] = {
    "flushall", "flushdb", "shutdown", "ping", "auth", "select", "info",   "dbsize", "set",
    "hset",     "del",     "unlink",   "keys", "eval", "multi",  "config", "swapdb"};

static struct cursor take_word(struct cursor *line) {
    while (line->left && line->at[0] <= ' ')
        cursor_take(line, 1);
    size_t size = 0;
    while (size < line->left && line->at[size] > ' ')
        size++;
    return cursor_take(line, size);
}

/* The same, but what is between quotes is one word. */
static struct cursor take_inline_argument(struct cursor *line) {
    struct cursor rest = *line, word = take_word(line);
    if (!word.left || (word.at[0] != '"' && word.at[0] != '\''))
        return word;
    cursor_take(&rest, (size_t)(word.at - rest.at) + 1);
    size_t size = 0;
    while (size < rest.left && rest.at[size] != word.at[0])
        size += rest.at[size] == '\\' ? 2 : 1;
    struct cursor quoted = prefix_take(&rest, size);
    prefix_take(&rest, 1);
    *line = rest;
    return quoted.left ? quoted : word;
}

/* A type byte, a count and a line break. A count of -1, which means null, reads as `absent`. */
static enum parse_status take_count(struct cursor *stream, uint64_t *count, bool *absent) {
    struct cursor line, start = cursor_of(stream->at, MIN(stream->left, LINE_LONGEST));
    size_t offered = start.left;
    if (!prefix_take_line(&start, &line))
        return offered < LINE_LONGEST ? PARSE_NEED_MORE : PARSE_BAD;
    cursor_take(stream, offered - start.left);
    cursor_take(&line, 1);
    *absent = spells(line, "-1");
    return (read_decimal(line, count) && *count <= UINT32_MAX) || *absent ? PARSE_OK : PARSE_BAD;
}

static enum parse_status recognise(struct cursor bytes) {
    if (bytes.at[0] == '*') {
        uint64_t count;
        bool absent;
        enum parse_status status = take_count(&bytes, &count, &absent);
        if (status != PARSE_OK)
            return status == PARSE_BAD ? PARSE_OTHER : status;
        return prefix_expect(&bytes, "$", 1);
    }
    struct cursor rest = bytes, word = take_word(&rest);
    if (!is_letter(bytes.at[0]) || word.left > 8)
        return PARSE_OTHER;
    for (size_t i = 0; i < COUNT(inline_openers) && rest.left; i++)
        if (spells(word, inline_openers[i]))
            return PARSE_OK;
    return rest.left ? PARSE_OTHER : PARSE_NEED_MORE;
}

static bool word_is(const struct redis_state *state, size_t index, const char *word) {
    return strcasecmp(state->words[index], word) == 0;
}

/* Whether a Lua script has `call('name'` or the same with pcall or double quotes. */
static bool script_calls(struct cursor script, struct cursor name) {
    for (const uint8_t *call; (call = memmem(script.at, script.left, "call", 4));) {
        cursor_take(&script, (size_t)(call - script.at) + 4);
        struct cursor rest = script;
        while (rest.left && (rest.at[0] == '(' || rest.at[0] == ' '))
            cursor_take(&rest, 1);
        uint32_t quote = cursor_uint(&rest, 1);
        if ((quote == '\'' || quote == '"') &&
            spells_part(cursor_take(&rest, name.left), (const char *)name.at, name.left) &&
            cursor_uint(&rest, 1) == quote)
            return true;
    }
    return false;
}

static const struct verb *verb_of_script(const struct verbs *verbs, struct cursor script) {
    VERBS_EACH(verb, verbs, VERB_REDIS_SCRIPT) {
        struct cursor phrase = cursor_of(verb->phrase, strlen(verb->phrase));
        bool fits = true;
        while (fits && phrase.left)
            fits = script_calls(script, take_word(&phrase));
        if (fits)
            return verb;
    }
    return NULL;
}

static const struct verb *verb_of_command(const struct verbs *verbs,
                                          const struct redis_state *state) {
    VERBS_EACH(verb, verbs, VERB_REDIS) {
        if (ascii_lower(*verb->phrase) != ascii_lower(*state->words[0]))
            continue;
        struct cursor phrase = cursor_of(verb->phrase, strlen(verb->phrase));
        if (state->arguments > verb->min_keys && spells(take_word(&phrase), state->words[0]) &&
            (!phrase.left || spells(take_word(&phrase), state->words[1])))
            return verb;
    }
    return NULL;
}

/* After these, replies no longer come one for each command. */
static bool changes_replies(const struct redis_state *state) {
    return word_is(state, 0, "subscribe") || word_is(state, 0, "psubscribe") ||
           word_is(state, 0, "ssubscribe") || word_is(state, 0, "monitor") ||
           (word_is(state, 0, "client") && word_is(state, 1, "reply"));
}

static void end_command(struct database_reader *reader) {
    struct redis_state *state = &reader->state.redis;
    const struct verb *verb = verb_of_command(reader->verbs, state);
    struct sql_action action = {0};
    memcpy(action.verb, verb ? verb->name : state->script_verb, sizeof action.verb);
    uint64_t number;
    if (word_is(state, 0, "select") &&
        read_decimal(cursor_of(state->words[1], strlen(state->words[1])), &number) &&
        number < 10000)
        snprintf(state->database, sizeof state->database, "db%u", (unsigned)number);
    if (word_is(state, 0, "flushdb") || (verb && verb->min_keys))
        memcpy(action.object, state->database, sizeof state->database);
    state->replies_uncounted |= changes_replies(state);
    statements_send(reader, &action);
    statements_end_request(reader);
    state->arguments = state->arguments_read = 0;
}

static void begin_command(struct redis_state *state, uint64_t arguments) {
    state->arguments = arguments;
    state->script_verb[0] = '\0';
    memset(state->words, 0, sizeof state->words);
}

static void add_argument(struct database_reader *reader, struct cursor argument) {
    struct redis_state *state = &reader->state.redis;
    bool is_script = state->arguments_read == 1 && word_is(state, 0, "eval");
    const struct verb *verb = is_script ? verb_of_script(reader->verbs, argument) : NULL;
    if (verb)
        memcpy(state->script_verb, verb->name, sizeof state->script_verb);
    if (state->arguments_read < COUNT(state->words) && argument.left < sizeof state->words[0])
        memcpy(state->words[state->arguments_read], argument.at, argument.left);
    state->arguments_read++;
}

static enum parse_status read_inline(struct database_reader *reader, struct cursor *stream) {
    struct redis_state *state = &reader->state.redis;
    struct cursor line;
    if (!prefix_take_line(stream, &line))
        return PARSE_NEED_MORE;
    begin_command(state, 0);
    for (struct cursor word; (word = take_inline_argument(&line)).left;)
        add_argument(reader, word);
    state->arguments = state->arguments_read;
    if (state->arguments)
        end_command(reader);
    return PARSE_OK;
}

static enum parse_status read_request(struct database_reader *reader, struct cursor *stream) {
    struct redis_state *state = &reader->state.redis;
    bool in_command = state->arguments > 0, absent;
    if (stream->at[0] != (in_command ? '$' : '*'))
        return in_command ? PARSE_BAD : read_inline(reader, stream);
    uint64_t count;
    enum parse_status status = take_count(stream, &count, &absent);
    if (status != PARSE_OK)
        return status;
    if (!in_command) {
        begin_command(state, count);
        return PARSE_OK;
    }
    size_t wanted = word_is(state, 0, "eval") ? SCRIPT_READ : sizeof state->words[0];
    struct cursor argument = cursor_take(stream, MIN(count, wanted));
    if (argument.overrun)
        return PARSE_NEED_MORE;
    reader->client.skip = count - argument.left + 2;
    add_argument(reader, argument);
    if (state->arguments_read == state->arguments)
        end_command(reader);
    return PARSE_OK;
}

/* The first line of a reply shows the result, except for a command that MULTI only queued. */
static void begin_reply(struct database_reader *reader, struct cursor line) {
    if (line.at[0] == '-' || line.at[0] == '!') {
        statements_refuse(reader);
    } else if (prefix_expect(&line, "+QUEUED", 7) != PARSE_OK) {
        statements_complete(reader);
        statements_end_transaction(reader, DATABASE_SUCCEEDED);
    }
    statements_end_reply(reader);
}

static enum parse_status read_reply(struct database_reader *reader, struct cursor *stream) {
    struct redis_state *state = &reader->state.redis;
    struct cursor start = *stream, line;
    uint8_t type = stream->at[0];
    uint64_t count = 0;
    bool absent = false, is_blob = is_one_of(type, "$!="), is_list = is_one_of(type, "*%~>|");
    if (state->replies_uncounted || !(is_blob || is_list || is_one_of(type, "+-:_#,(")))
        return PARSE_BAD;
    enum parse_status status = is_blob || is_list ? take_count(stream, &count, &absent)
                               : prefix_take_line(stream, &line) ? PARSE_OK
                                                                 : PARSE_NEED_MORE;
    if (status != PARSE_OK)
        return status;
    bool is_aside = type == '>' || type == '|'; /* a push or attributes, which answer nothing */
    if (!is_aside && state->values_left)
        state->values_left--;
    else if (!is_aside)
        begin_reply(reader, start);
    if (is_list)
        state->values_left += type == '%' || type == '|' ? 2 * count : count;
    reader->server.skip = is_blob && !absent ? count + 2 : 0;
    return reader->answered.request > reader->sent.request ? PARSE_BAD : PARSE_OK;
}

const struct database_protocol redis_protocol = {DATABASE_REDIS, SQL_STANDARD, recognise,
                                                 read_request, read_reply};
