#include "sensor/engine/correlate/hosts.h"

#include <strings.h>

#include "sensor/base/table.h"
#include "sensor/engine/correlate/grouping.h"
#include "sensor/engine/correlate/judge.h"
#include "sensor/engine/correlate/links.h"

static bool is_about_a_host(const struct fact *fact) {
    return fact_has(fact, TRAIT_OF_HOST) && (fact->host.name || fact->host.id);
}

/* Numbers the distinct texts that it is given from 0. */
static size_t number_of(struct table *numbers, const char *key, size_t size) {
    bool added;
    size_t *number = table_get(numbers, key, size, sizeof *number, &added);
    if (added)
        *number = numbers->count - 1;
    return *number;
}

/* Gives the number of each fact's identity, and lists the identities. */
static size_t *number_identities(const struct partition *partition, struct identity **identities,
                                 size_t *count) {
    size_t *numbers = arena_alloc(partition->arena, partition->count * sizeof *numbers);
    struct table seen = {.arena = partition->arena};
    struct buffer *key = partition->evaluation->scratch;
    for (size_t i = 0; i < partition->count; i++) {
        const struct identity *identity = &partition->facts[i].host;
        if (!is_about_a_host(&partition->facts[i]))
            continue;
        buffer_truncate(key, 0);
        buffer_pack_text(key, identity->tool);
        buffer_pack_text(key, identity->name);
        buffer_pack_text(key, identity->id);
        numbers[i] = number_of(&seen, key->data, key->size);
        if (numbers[i] == *count)
            ARENA_PUSH(partition->arena, *identities, *count, *identity);
    }
    return numbers;
}

static struct host_models split_by_host(const struct partition *partition) {
    struct arena *arena = partition->arena;
    struct identity *identities = NULL;
    size_t count = 0;
    const size_t *numbers = number_identities(partition, &identities, &count);
    struct resolved_host *resolved = arena_alloc(arena, count * sizeof *resolved);
    identities_resolve(identities, count, resolved, arena);

    struct host_models hosts = {0};
    size_t *host_of = arena_alloc(arena, count * sizeof *host_of);
    struct table seen = {.arena = partition->arena};
    for (size_t i = 0; i < count; i++) {
        host_of[i] = number_of(&seen, resolved[i].id, strlen(resolved[i].id));
        if (host_of[i] == hosts.count)
            ARENA_PUSH(arena, hosts.items, hosts.count,
                       (struct host_model){.is = resolved[i], .next_change = TIME_NEVER});
    }
    for (size_t i = 0; i < partition->count && hosts.items; i++) {
        struct fact *fact = &partition->facts[i];
        if (!is_about_a_host(fact))
            continue;
        struct host_model *host = &hosts.items[host_of[numbers[i]]];
        ARENA_PUSH(arena, host->facts, host->fact_count,
                   (struct linked_fact){.fact = fact,
                                        .sandbox = fact->sandbox,
                                        .flags = fact->flags,
                                        .moment = fact_moment(fact)});
    }
    return hosts;
}

static void follow_rename(struct host_model *host) {
    const char *latest = NULL;
    for (size_t i = 0; i < host->context_count; i++)
        if (host->context[i]->fact->kind == FACT_COVERAGE)
            latest = host->context[i]->fact->coverage.host_name ?: latest;
    size_t length = short_name_length(host->is.name);
    if (latest &&
        (short_name_length(latest) != length || strncasecmp(latest, host->is.name, length) != 0))
        host->is.name = latest;
}

static bool is_final(const struct session *session, const struct evaluation *evaluation) {
    if (session_closes_at(session) >= evaluation->horizon)
        return false;
    for (size_t i = 0; i < session->evidence_count; i++)
        if (!fact_is_final(session->evidence[i].linked->fact, evaluation->horizon))
            return false;
    for (size_t i = 0; i < session->support_count; i++)
        if (!fact_is_final(session->supports[i]->fact, evaluation->horizon))
            return false;
    return true;
}

struct host_models model_build(const struct partition *partition) {
    const struct evaluation *evaluation = partition->evaluation;
    struct host_models hosts = split_by_host(partition);
    for (size_t i = 0; i < hosts.count; i++) {
        struct host_model *host = &hosts.items[i];
        for (size_t j = 0; j < host->fact_count; j++)
            if (fact_has(host->facts[j].fact, TRAIT_CONTEXT))
                ARENA_PUSH(evaluation->arena, host->context, host->context_count, &host->facts[j]);
        follow_rename(host);
        links_make(host, evaluation);
        sessions_make(host, evaluation);
        for (size_t j = 0; j < host->session_count; j++) {
            struct session *session = host->sessions[j];
            session->sealed = is_final(session, evaluation);
            if (session->reported)
                session_judge(session, host, evaluation);
        }
    }
    return hosts;
}
