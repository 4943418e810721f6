/* Messages on their way to the sinks, and the analyst's decisions that add to them. */
#include "sensor/store/redis/internal.h"

enum { TAKE_BATCH = 256, BATCHES_A_DRAIN = 64 };
/* A message that its taker has not touched for this long goes to another process. */
#define ABANDONED_AFTER (3 * SECOND)
/* Time for every sensor to fetch the new approvals before one of them judges by them. */
#define WAKE_DELAY (500 * MILLISECOND)

/* Frees the arguments. */
static bool run_for_effect(struct redis_store *store, enum script script,
                           struct redis_command arguments) {
    struct script_result outcome;
    if (!server_run(store, script, arguments, &outcome))
        return false;
    freeReplyObject(outcome.reply);
    return true;
}

/* The ids stay until this works, so that an outage does not make us deliver them twice. */
static bool acknowledge(struct redis_store *store) {
    struct redis_command *ids = &store->outbox.unacknowledged, arguments = {0};
    if (!ids->count)
        return true;
    redis_add_number(&arguments, (int64_t)ids->count);
    redis_add_all(&arguments, ids);
    if (!run_for_effect(store, SCRIPT_ACKNOWLEDGE, arguments))
        return false;
    redis_command_free(ids);
    return true;
}

/* Gives the ids of those delivered. One that cannot be read counts, or it would block the rest. */
static struct redis_command deliver_messages(const redisReply *messages, record_fn *deliver,
                                             void *context) {
    struct redis_command ids = {0};
    for (size_t i = 0; i < messages->elements; i++) {
        const redisReply *message = messages->element[i];
        json_t *record = decode_record(reply_item(reply_item(message, 1), 1));
        bool delivered = !record || deliver(context, record);
        json_decref(record);
        if (!delivered)
            break;
        if (reply_item(message, 0))
            redis_add_text(&ids, reply_text(message->element[0]));
    }
    return ids;
}

enum store_status redis_drain(struct store *base, record_fn *deliver, bool (*sync)(void *context),
                              void *context) {
    struct redis_store *store = redis_store_of(base);
    if (!server_poll(store, &store->outbox.status_seen) || !acknowledge(store))
        return STORE_UNAVAILABLE;
    bool flowing = true;
    for (int i = 0; flowing && store->status.outbox && i < BATCHES_A_DRAIN; i++) {
        struct redis_command arguments = {0};
        redis_add_number(&arguments, TAKE_BATCH);
        redis_add_number(&arguments, ABANDONED_AFTER / MILLISECOND);
        struct script_result taken;
        if (!server_run(store, SCRIPT_TAKE, arguments, &taken))
            return STORE_UNAVAILABLE;
        struct redis_command ids = deliver_messages(taken.details, deliver, context);
        if (ids.count && sync && !sync(context))
            redis_command_free(&ids);
        flowing = ids.count && ids.count == taken.details->elements;
        freeReplyObject(taken.reply);
        store->outbox.unacknowledged = ids;
        if (!acknowledge(store))
            return STORE_UNAVAILABLE;
    }
    store->outbox.status_seen = store->status.serial;
    return STORE_OK;
}

static void encode_approval_change(struct redis_command *arguments,
                                   const struct store_decision *decision) {
    redis_add_number(arguments, decision->approval_id != NULL);
    if (!decision->approval_id)
        return;
    redis_add_text(arguments, decision->approval_id);
    encode_record(arguments, decision->approval);
    nanos expires = record_time(decision->approval, "expires");
    if (expires)
        redis_add_number(arguments, expires / MILLISECOND);
    else
        redis_add_text(arguments, "");
}

enum store_status redis_decide(struct store *base, const struct store_decision *decision,
                               json_t *tickets) {
    struct redis_store *store = redis_store_of(base);
    if (!server_ready(store))
        return STORE_UNAVAILABLE;
    struct redis_command arguments = {0};
    redis_add_number(&arguments, (int64_t)server_token(store));
    encode_approval_change(&arguments, decision);
    encode_documents(&arguments, decision->documents, decision->document_count, decision->messages);
    encode_messages(&arguments, decision->messages);
    encode_due(&arguments, server_now(store) + WAKE_DELAY);
    redis_add_number(&arguments, (int64_t)decision->wake.count);
    for (size_t i = 0; i < decision->wake.count; i++)
        redis_add_text(&arguments, decision->wake.items[i]);
    struct script_result outcome;
    if (!server_run(store, SCRIPT_DECIDE, arguments, &outcome))
        return STORE_UNAVAILABLE;
    for (size_t i = 0; tickets && i < outcome.details->elements; i++)
        json_array_append_new(tickets, json_text(reply_text(outcome.details->element[i])));
    freeReplyObject(outcome.reply);
    return STORE_OK;
}

enum store_status redis_peek(struct store *base, const char *ticket, json_t **out) {
    struct redis_store *store = redis_store_of(base);
    *out = NULL;
    if (!server_ready(store))
        return STORE_UNAVAILABLE;
    struct redis_command command = server_command(store, "XRANGE", "outbox", "");
    redis_add_text(&command, ticket);
    redis_add_text(&command, ticket);
    redisReply *reply = server_call(store, command);
    if (!reply)
        return STORE_UNAVAILABLE;
    *out = decode_record(reply_item(reply_item(reply_item(reply, 0), 1), 1));
    freeReplyObject(reply);
    return STORE_OK;
}

enum store_status redis_withdraw(struct store *base, const char *ticket) {
    struct redis_store *store = redis_store_of(base);
    return status_of(server_ready(store) &&
                     run_for_effect(store, SCRIPT_ACKNOWLEDGE, REDIS_COMMAND("1", ticket)));
}
