/* The reads of each tick. The status spares most of them a command. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/store/redis/internal.h"

enum { DUE_PAGE = 256, NEWS_PAGE = 64 };
/* Under the shortest lookback, after which Redis forgets a process, as if it had lost its writes.
 */
#define JOURNAL_LIFE (12 * HOUR)
#define CLAIM_LIFE SECOND /* what a dead process had claimed waits this long */

struct due_search {
    const char *prefix;
    nanos now;
    size_t limit;
    struct arena *arena;
    const char **found;
    size_t count;
    nanos earliest;
};

/* A member is the name's first byte, the time and the name. */
static nanos due_of(const char *member) {
    char digits[DUE_DIGITS + 1] = "";
    if (strlen(member) <= 1 + DUE_DIGITS)
        return 0;
    memcpy(digits, member + 1, DUE_DIGITS);
    return strtoll(digits, NULL, 10);
}

/* `got` is NULL where there is nobody to share with, or nothing to share. */
static bool claim_page(struct redis_store *store, const struct due_search *search,
                       const redisReply *page, redisReply **got) {
    size_t count = 0;
    while (count < page->elements && due_of(reply_text(page->element[count])) <= search->now)
        count++;
    *got = NULL;
    if (!store->claims || !store->shared || !count)
        return true;
    struct redis_command arguments = {0};
    server_add_key(store, &arguments, "claim:", "");
    redis_add_text(&arguments, store->writer);
    redis_add_number(&arguments, CLAIM_LIFE / MILLISECOND);
    redis_add_number(&arguments, (int64_t)MIN(search->limit - search->count, count));
    for (size_t i = 0; i < count; i++)
        redis_add_text(&arguments, reply_text(page->element[i]));
    *got = server_evaluate(store, SCRIPT_CLAIM, arguments);
    return *got != NULL;
}

/* False ends the search. */
static bool take_due_member(struct redis_store *store, struct due_search *search,
                            const char *member, bool ours) {
    if (strlen(member) <= 1 + DUE_DIGITS)
        return true;
    nanos due = due_of(member);
    search->earliest = MIN(search->earliest, due);
    if (due > search->now || search->count == search->limit)
        return false;
    const char *name = member + 1 + DUE_DIGITS;
    if (ours && text_starts(name, search->prefix)) {
        ARENA_PUSH(search->arena, search->found, search->count, arena_strdup(search->arena, name));
        struct cached_partition *copy = cache_partition(&store->cache, name);
        copy->listed = true;
        copy->listed_due = due;
    }
    return true;
}

static bool search_due(struct redis_store *store, struct due_search *search) {
    const char *from = arena_printf(search->arena, "[%c", *search->prefix);
    const char *to = arena_printf(search->arena, "(%c:", *search->prefix); /* ':' follows '9' */
    for (bool more = true; more;) {
        struct redis_command command = server_command(store, "ZRANGEBYLEX", "due", "");
        const char *const words[] = {from, to, "LIMIT", "0"};
        for (size_t i = 0; i < COUNT(words); i++)
            redis_add_text(&command, words[i]);
        redis_add_number(&command, DUE_PAGE);
        redisReply *page = server_call(store, command), *got;
        if (!page || !claim_page(store, search, page, &got)) {
            freeReplyObject(page);
            return false;
        }
        for (size_t i = 0; more && i < page->elements; i++)
            more = take_due_member(store, search, reply_text(page->element[i]),
                                   !got || reply_number(reply_item(got, i)));
        freeReplyObject(got);
        more &= page->elements == DUE_PAGE;
        if (more)
            from = arena_printf(search->arena, "(%s", reply_text(page->element[DUE_PAGE - 1]));
        freeReplyObject(page);
    }
    return true;
}

enum store_status redis_due(struct store *base, const char *prefix, nanos now, size_t limit,
                            struct arena *arena, const char ***partitions, size_t *count) {
    struct redis_store *store = redis_store_of(base);
    *partitions = NULL;
    *count = 0;
    if (now < TIME_MAX) {
        store->now = now;
        cache_advance(&store->cache, now);
        journal_forget_before(&store->journal, now - JOURNAL_LIFE);
    }
    struct due_hint *hint = &store->due_hints[(uint8_t)*prefix];
    store->uncommitted = 0;
    if (!redis_send_postponements(store) || !server_poll(store, &hint->status_seen))
        return STORE_UNAVAILABLE;
    if ((hint->era == store->era && now < hint->earliest) || clock_steady() < store->replays_end)
        return STORE_OK;
    struct due_search search = {prefix, now, limit, arena, .earliest = TIME_NEVER};
    if (!search_due(store, &search))
        return STORE_UNAVAILABLE;
    hint->era = store->era;
    hint->earliest = search.earliest;
    *partitions = search.found;
    *count = store->uncommitted = search.count;
    return STORE_OK;
}

static bool fetch_partition(struct redis_store *store, const char *name,
                            struct cached_partition *copy) {
    redisReply *fields = server_call(store, server_command(store, "HGETALL", "partition:", name));
    if (!fields)
        return false;
    cache_restart(&store->cache, copy, 0);
    for (size_t i = 0; i + 1 < fields->elements; i += 2) {
        struct store_entry entry;
        const char *rest;
        if (decode_entry(fields->element[i], fields->element[i + 1], &entry, &rest))
            cache_put(&store->cache, copy, &entry, true);
        else if (text_equal(reply_text(fields->element[i]), "version"))
            copy->version = reply_number(fields->element[i + 1]);
    }
    freeReplyObject(fields);
    return true;
}

static bool refresh_copy(struct redis_store *store, const char *name,
                         struct cached_partition *copy) {
    /* A partition that is due gets committed, which would catch a write that we have missed. */
    if (copy->whole && copy->listed && copy->current_in == store->era)
        return true;
    if (copy->whole) {
        struct redis_command command = server_command(store, "HGET", "partition:", name);
        redis_add_text(&command, "version");
        redisReply *version = server_call(store, command);
        if (!version)
            return false;
        bool current = reply_number(version) == copy->version;
        freeReplyObject(version);
        if (current)
            return true;
    }
    return fetch_partition(store, name, copy);
}

enum store_status redis_load(struct store *base, const char *name, struct arena *arena,
                             struct store_partition *out) {
    struct redis_store *store = redis_store_of(base);
    *out = (struct store_partition){0};
    if (!server_ready(store))
        return STORE_UNAVAILABLE;
    struct cached_partition *copy = cache_partition(&store->cache, name);
    if (!refresh_copy(store, name, copy))
        return STORE_UNAVAILABLE;
    copy->listed = false;
    copy->current_in = store->era;
    *out = (struct store_partition){cache_copy(copy, arena), copy->version};
    return STORE_OK;
}

enum store_status redis_load_block(struct store *base, const char *partition, uint64_t id,
                                   struct arena *arena, struct cursor *out) {
    struct redis_store *store = redis_store_of(base);
    *out = (struct cursor){0};
    if (!server_ready(store))
        return STORE_UNAVAILABLE;
    struct redis_command command = server_command(store, "HGET", "blocks:", partition);
    encode_id(&command, id);
    redisReply *bytes = server_call(store, command);
    if (!bytes)
        return STORE_UNAVAILABLE;
    if (bytes->type == REDIS_REPLY_STRING)
        *out = cursor_of(arena_copy(arena, bytes->str, bytes->len), bytes->len);
    freeReplyObject(bytes);
    return STORE_OK;
}

static int order_stream_ids(const char *a, const char *b) {
    char *a_rest, *b_rest;
    uint64_t a_time = strtoull(a, &a_rest, 10), b_time = strtoull(b, &b_rest, 10);
    if (a_time != b_time || !*a_rest || !*b_rest)
        return ORDER(a_time, b_time);
    uint64_t a_serial = strtoull(a_rest + 1, NULL, 10), b_serial = strtoull(b_rest + 1, NULL, 10);
    return ORDER(a_serial, b_serial);
}

static void take_news_item(const redisReply *fields, struct arena *arena,
                           struct store_entries *out) {
    for (size_t i = 0; reply_item(fields, i + 1); i += 2) {
        struct store_entry entry;
        const char *partition;
        if (!decode_entry(fields->element[i], fields->element[i + 1], &entry, &partition))
            continue;
        entry.partition = arena_strdup(arena, partition);
        entry.bytes.at = arena_copy(arena, entry.bytes.at, entry.bytes.left);
        entry.announce = true;
        ARENA_PUSH(arena, out->items, out->count, entry);
    }
}

enum store_status redis_news(struct store *base, struct arena *arena, struct store_entries *out) {
    struct redis_store *store = redis_store_of(base);
    *out = (struct store_entries){0};
    if (!server_poll(store, &store->news.status_seen))
        return STORE_UNAVAILABLE;
    char *last = store->news.last;
    const char *newest = store->status.news;
    /* Being ahead of the server means that it has lost some, and may use their ids again. */
    if (!*last || order_stream_ids(last, newest) > 0)
        snprintf(last, TOKEN_SIZE, "%" PRId64 "-0",
                 MAX(server_now(store) - store->max_lateness, 0) / MILLISECOND);
    if (order_stream_ids(last, newest) >= 0)
        return STORE_OK;

    struct redis_command command = server_command(store, "XRANGE", "news", "");
    redis_add_text(&command, arena_printf(arena, "(%s", last));
    redis_add_text(&command, newest);
    redis_add_text(&command, "COUNT");
    redis_add_number(&command, NEWS_PAGE);
    redisReply *items = server_call(store, command);
    if (!items)
        return STORE_UNAVAILABLE;
    for (size_t i = 0; i < items->elements; i++)
        take_news_item(reply_item(items->element[i], 1), arena, out);
    const redisReply *page_end = reply_item(reply_item(items, NEWS_PAGE - 1), 0);
    snprintf(last, TOKEN_SIZE, "%s", page_end ? reply_text(page_end) : newest);
    freeReplyObject(items);
    return STORE_OK;
}

enum store_status redis_prevalence(struct store *base, const char *agent, const char *host_id,
                                   nanos at, struct prevalence *out) {
    struct redis_store *store = redis_store_of(base);
    if (!server_ready(store))
        return STORE_UNAVAILABLE;
    struct redis_command arguments = {0};
    server_add_key(store, &arguments, "hosts:", agent);
    redis_add_text(&arguments, host_id);
    redis_add_number(&arguments, at / MICROSECOND);
    redisReply *reply = server_evaluate(store, SCRIPT_PREVALENCE, arguments);
    if (!reply)
        return STORE_UNAVAILABLE;
    /* A score may be written with an exponent. */
    nanos first = (nanos)strtod(reply_text(reply_item(reply, 1)), NULL);
    *out = (struct prevalence){reply_number(reply_item(reply, 0)), first * MICROSECOND};
    freeReplyObject(reply);
    return STORE_OK;
}

static int order_replies(const void *a, const void *b) {
    return strcmp(reply_text(*(redisReply *const *)a), reply_text(*(redisReply *const *)b));
}

enum store_status redis_approvals(struct store *base, json_t **out) {
    struct redis_store *store = redis_store_of(base);
    *out = NULL;
    if (!server_poll(store, &store->approvals.status_seen))
        return STORE_UNAVAILABLE;
    if (store->approvals.read && text_equal(store->approvals.version, store->status.approvals))
        return STORE_OK;
    redisReply *values = server_call(store, server_command(store, "HVALS", "approvals", ""));
    if (!values)
        return STORE_UNAVAILABLE;
    if (values->elements) /* so that every process prefers the same one */
        qsort(values->element, values->elements, sizeof(redisReply *), order_replies);
    *out = json_array();
    for (size_t i = 0; i < values->elements; i++)
        json_array_append_new(*out, decode_record(values->element[i]));
    freeReplyObject(values);
    store->approvals.read = true;
    memcpy(store->approvals.version, store->status.approvals, TOKEN_SIZE);
    return STORE_OK;
}
