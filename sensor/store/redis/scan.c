/* Walks over all documents or all entries. These use plain reads, so a read-only user can. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/store/redis/internal.h"

enum { SCAN_PAGE = 2000, FETCH_BATCH = 200 };

/* The names in the index of keys that match the pattern. A scan may give one twice. */
static bool list_keys(struct redis_store *store, const char *pattern, struct arena *arena,
                      struct text_list *names) {
    const char *cursor = "0";
    do {
        struct redis_command command = server_command(store, "ZSCAN", "keys", "");
        const char *const words[] = {cursor, "MATCH", pattern, "COUNT"};
        for (size_t i = 0; i < COUNT(words); i++)
            redis_add_text(&command, words[i]);
        redis_add_number(&command, SCAN_PAGE);
        redisReply *reply = server_call(store, command);
        if (!reply)
            return false;
        const redisReply *page = reply_item(reply, 1);
        for (size_t i = 0; reply_item(page, i); i += 2)
            ARENA_PUSH(arena, names->items, names->count,
                       arena_strdup(arena, reply_text(page->element[i])));
        cursor = arena_strdup(arena, reply_text(reply_item(reply, 0)));
        freeReplyObject(reply);
    } while (strtoull(cursor, NULL, 10));
    list_sort(names);
    return true;
}

static bool visit_documents(struct redis_store *store, struct text_list names, record_fn *each,
                            void *context) {
    bool wanted = true;
    for (size_t done = 0; wanted && done < names.count; done += FETCH_BATCH) {
        struct redis_command command = REDIS_COMMAND("MGET");
        for (size_t i = done; i < MIN(done + FETCH_BATCH, names.count); i++)
            server_add_key(store, &command, "", names.items[i]);
        redisReply *texts = server_call(store, command);
        if (!texts)
            return false;
        for (size_t i = 0; wanted && i < texts->elements; i++) {
            json_t *record = decode_record(texts->element[i]);
            wanted = !record || each(context, record);
            json_decref(record);
        }
        freeReplyObject(texts);
    }
    return true;
}

enum store_status redis_documents(struct store *base, const char *type, const char *id_start,
                                  record_fn *each, void *context) {
    struct redis_store *store = redis_store_of(base);
    struct arena arena = {0};
    struct text_list names = {0};
    struct buffer pattern = {0};
    buffer_printf(&pattern, "document:%s:", type);
    for (; *id_start; id_start++)
        buffer_printf(&pattern, "\\%c", *id_start);
    buffer_add_char(&pattern, '*');
    bool done = server_ready(store) && list_keys(store, pattern.data, &arena, &names) &&
                visit_documents(store, names, each, context);
    buffer_free(&pattern);
    arena_free(&arena);
    return status_of(done);
}

enum store_status redis_document(struct store *base, const char *type, const char *id,
                                 json_t **out) {
    struct redis_store *store = redis_store_of(base);
    *out = NULL;
    if (!server_ready(store))
        return STORE_UNAVAILABLE;
    struct buffer name = {0};
    buffer_printf(&name, "%s:%s", type, id);
    redisReply *text = server_call(store, server_command(store, "GET", "document:", name.data));
    buffer_free(&name);
    if (!text)
        return STORE_UNAVAILABLE;
    *out = decode_record(text);
    freeReplyObject(text);
    return STORE_OK;
}

/* `page` has a "TYPE:ID" and the number of its change for each document. */
static bool visit_changes(struct redis_store *store, const redisReply *page, store_change_fn *each,
                          void *context) {
    struct redis_command command = REDIS_COMMAND("MGET");
    for (size_t i = 0; i < page->elements; i += 2)
        server_add_key(store, &command, "document:", reply_text(page->element[i]));
    redisReply *texts = server_call(store, command);
    if (!texts)
        return false;
    for (size_t i = 0; i < texts->elements; i++) {
        char *type = must_strdup(reply_text(reply_item(page, 2 * i))), *id = type;
        strsep(&id, ":");
        json_t *record = decode_record(texts->element[i]);
        each(context, type, id ?: "", record);
        json_decref(record);
        free(type);
    }
    freeReplyObject(texts);
    return true;
}

static redisReply *changes_after(struct redis_store *store, uint64_t cursor) {
    char from[TOKEN_SIZE];
    snprintf(from, sizeof from, "(%" PRIu64, cursor);
    struct redis_command command = server_command(store, "ZRANGEBYSCORE", "changes", "");
    const char *const words[] = {from, "(inf", "WITHSCORES", "LIMIT", "0"};
    for (size_t i = 0; i < COUNT(words); i++)
        redis_add_text(&command, words[i]);
    redis_add_number(&command, FETCH_BATCH);
    return server_call(store, command);
}

enum store_status redis_changes(struct store *base, uint64_t *cursor, store_change_fn *each,
                                void *context) {
    struct redis_store *store = redis_store_of(base);
    if (!server_ready(store))
        return STORE_UNAVAILABLE;
    redisReply *range =
        server_call(store, REDIS_COMMAND("HMGET", store->meta_key, "changes_from", "changes"));
    if (!range)
        return STORE_UNAVAILABLE;
    uint64_t oldest = MAX(reply_number(reply_item(range, 0)), 1);
    uint64_t newest = MAX(reply_number(reply_item(range, 1)), 1);
    freeReplyObject(range);
    if (*cursor < oldest || *cursor > newest) {
        *cursor = newest;
        return STORE_CONFLICT;
    }
    while (*cursor < newest) {
        redisReply *page = changes_after(store, *cursor);
        bool read = page && (!page->elements || visit_changes(store, page, each, context));
        if (read)
            *cursor = page->elements ? reply_number(page->element[page->elements - 1]) : newest;
        freeReplyObject(page);
        if (!read)
            return STORE_UNAVAILABLE;
    }
    return STORE_OK;
}

/* The partition in "partition:NAME" or "archive:DAY:NAME", or NULL. */
static const char *partition_in(const char *key_name) {
    const char *colon = strchr(key_name, ':');
    if (text_starts(key_name, "archive:"))
        colon = strchr(colon + 1, ':');
    else if (!text_starts(key_name, "partition:"))
        return NULL;
    return colon ? colon + 1 : NULL;
}

static bool export_key(struct redis_store *store, const char *key_name, store_entry_fn *each,
                       void *context) {
    const char *partition = partition_in(key_name);
    if (!partition)
        return true;
    redisReply *fields = server_call(store, server_command(store, "HGETALL", "", key_name));
    if (!fields)
        return false;
    for (size_t i = 0; i + 1 < fields->elements; i += 2) {
        struct store_entry entry;
        const char *rest;
        if (decode_entry(fields->element[i], fields->element[i + 1], &entry, &rest)) {
            entry.partition = partition;
            each(context, &entry);
        }
    }
    freeReplyObject(fields);
    return true;
}

enum store_status redis_entries(struct store *base, store_entry_fn *each, void *context) {
    struct redis_store *store = redis_store_of(base);
    struct arena arena = {0};
    struct text_list names = {0};
    bool done = server_ready(store) && list_keys(store, "[ap]*", &arena, &names);
    for (size_t i = 0; done && i < names.count; i++)
        done = export_key(store, names.items[i], each, context);
    arena_free(&arena);
    return status_of(done);
}
