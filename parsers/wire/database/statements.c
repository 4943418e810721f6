/* Follows destructive statements from the request that holds them to their result. */
#include "parsers/wire/database/protocol.h"

static void report(struct database_reader *reader, struct database_statement statement,
                   enum database_result result) {
    statement.result = result;
    reader->report(reader->context, &statement);
}

static void forget(struct database_reader *reader, size_t index) {
    reader->awaited_count--;
    memmove(&reader->awaited[index], &reader->awaited[index + 1],
            (reader->awaited_count - index) * sizeof *reader->awaited);
}

static struct awaited *await(struct database_reader *reader, const struct sql_action *action) {
    if (reader->awaited_count == AWAITED_KEPT)
        forget(reader, 0);
    struct awaited *awaited = &reader->awaited[reader->awaited_count++];
    *awaited = (struct awaited){
        .statement = {.kind = reader->protocol->kind, .action = *action, .packet = reader->packet},
        .request = reader->sent.request,
        .place = reader->sent.place,
        .stage = AWAITED_PREPARED};
    return awaited;
}

void statements_offer(struct database_reader *reader, const struct sql_action *action) {
    if (*action->verb)
        await(reader, action);
}

void statements_send(struct database_reader *reader, const struct sql_action *action) {
    if (action && *action->verb) {
        size_t count = reader->awaited_count;
        if (count && reader->awaited[count - 1].stage == AWAITED_PREPARED)
            forget(reader, count - 1);
        struct awaited *awaited = await(reader, action);
        awaited->stage = AWAITED_SENT;
        report(reader, awaited->statement, DATABASE_ATTEMPTED);
    }
    reader->sent.place++;
}

void statements_end_request(struct database_reader *reader) {
    reader->sent = (struct position){reader->sent.request + 1, 0};
}

struct sql_action statements_judge(const struct database_reader *reader, struct cursor text,
                                   bool whole) {
    struct sql_action action;
    if (sql_find_destructive(text, reader->protocol->dialect, reader->verbs, &action) && !whole &&
        action.rests_on_end)
        action.verb[0] = '\0';
    return action;
}

/* A script longer than the window is read a window at a time, up to its last whole statement. */
enum parse_status statements_read_text(struct database_reader *reader, struct cursor *stream) {
    size_t size = MIN(reader->text_left, DATABASE_WINDOW);
    if (stream->left < size)
        return PARSE_NEED_MORE;
    bool whole = size == reader->text_left;
    struct cursor text = cursor_of(stream->at, size);
    size_t used = 0;
    for (struct sql_action action;
         sql_next_statement(&text, reader->protocol->dialect, reader->verbs, &action) &&
         (whole || action.terminated);
         used = size - text.left)
        statements_send(reader, &action);
    if (!whole && used) {
        cursor_take(stream, used);
        reader->text_left -= used;
        return PARSE_OK;
    }
    if (!whole) { /* one statement fills the window, so where the next starts cannot be told */
        struct sql_action action = statements_judge(reader, cursor_of(stream->at, size), false);
        statements_send(reader, &action);
    }
    reader->client.skip += reader->text_left;
    reader->text_left = 0;
    statements_end_request(reader);
    return PARSE_OK;
}

void statements_complete(struct database_reader *reader) {
    for (size_t i = 0; i < reader->awaited_count; i++) {
        struct awaited *awaited = &reader->awaited[i];
        if (awaited->stage == AWAITED_SENT && awaited->request == reader->answered.request &&
            awaited->place == reader->answered.place)
            awaited->stage = AWAITED_COMMIT;
    }
    reader->answered.place++;
}

static bool is_unanswered(const struct database_reader *reader, const struct awaited *awaited) {
    return awaited->stage != AWAITED_COMMIT && awaited->request <= reader->answered.request;
}

void statements_refuse(struct database_reader *reader) {
    for (size_t i = 0; i < reader->awaited_count;) {
        const struct awaited *awaited = &reader->awaited[i];
        if (!is_unanswered(reader, awaited)) {
            i++;
            continue;
        }
        if (awaited->stage == AWAITED_PREPARED)
            report(reader, awaited->statement, DATABASE_ATTEMPTED);
        report(reader, awaited->statement, DATABASE_FAILED);
        forget(reader, i);
    }
}

void statements_end_transaction(struct database_reader *reader, enum database_result result) {
    for (size_t i = 0; i < reader->awaited_count;) {
        if (reader->awaited[i].stage != AWAITED_COMMIT) {
            i++;
            continue;
        }
        if (result != DATABASE_ATTEMPTED)
            report(reader, reader->awaited[i].statement, result);
        forget(reader, i);
    }
}

void statements_end_reply(struct database_reader *reader) {
    for (size_t i = reader->awaited_count; i-- > 0;)
        if (is_unanswered(reader, &reader->awaited[i]))
            forget(reader, i);
    reader->answered = (struct position){reader->answered.request + 1, 0};
}

void statements_lose_track(struct database_reader *reader) {
    reader->awaited_count = 0;
    reader->server.in_step = false;
}

const struct sql_action *prepared_find(const struct database_reader *reader, uint64_t key) {
    for (size_t i = 0; i < PREPARED_KEPT; i++)
        if (reader->prepared[i].key == key && *reader->prepared[i].action.verb)
            return &reader->prepared[i].action;
    return NULL;
}

void prepared_set(struct database_reader *reader, uint64_t key, const struct sql_action *action) {
    struct prepared entry = {.key = key};
    if (action)
        entry.action = *action;
    struct prepared *place = NULL;
    for (size_t i = 0; i < PREPARED_KEPT; i++) {
        if (reader->prepared[i].key == key)
            reader->prepared[i].action.verb[0] = '\0';
        if (!*reader->prepared[i].action.verb)
            place = &reader->prepared[i];
    }
    if (*entry.action.verb)
        *(place ? place : &reader->prepared[reader->prepared_added++ % PREPARED_KEPT]) = entry;
}
