#include "sensor/facts/answers.h"

#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/facts/fact.h"

struct answer_key {
    struct answer_client client;
    struct ip server;
};

struct cached_answer {
    nanos time;
    char *name;
};

static void forget(struct answer_cache *cache, struct cached_answer *cached) {
    free(cached->name);
    table_remove(&cache->entries, cached);
}

void answers_remember(struct answer_cache *cache, struct answer_client client,
                      struct dns_answer answer, bool matters) {
    for (size_t i = 0; i < answer.address_count; i++) {
        struct answer_key key = {client, answer.addresses[i]};
        struct cached_answer *cached = table_find(&cache->entries, &key, sizeof key);
        /* A late record does not displace a newer one, but a wrong clock must not stick. */
        if (cached ? cached->time > answer.time && cached->time < answer.time + DAY : !matters)
            continue;
        cached = table_get(&cache->entries, &key, sizeof key, sizeof *cached, NULL);
        free(cached->name);
        *cached = (struct cached_answer){answer.time, must_strdup(answer.name)};
        table_touch(&cache->entries, cached);
    }
    for (; cache->entries.count > cache->cap; cache->evictions++)
        forget(cache, table_oldest(&cache->entries));
}

const char *answers_find(const struct answer_cache *cache, struct answer_client client,
                         struct ip server, nanos time) {
    struct answer_key key = {client, server};
    const struct cached_answer *cached = table_find(&cache->entries, &key, sizeof key);
    bool fresh = cached && time >= cached->time - CLOCK_SLACK && time <= cached->time + ANSWER_LIFE;
    return fresh ? cached->name : NULL;
}

void answers_expire(struct answer_cache *cache, nanos horizon) {
    for (struct cached_answer *oldest;
         (oldest = table_oldest(&cache->entries)) && oldest->time < horizon;)
        forget(cache, oldest);
}

void answers_free(struct answer_cache *cache) {
    answers_expire(cache, INT64_MAX);
    table_free(&cache->entries);
}
