#include "sensor/correlate/model.h"

#include <strings.h>

#include "parsers/base/text.h"
#include "sensor/base/table.h"

bool host_covers(const struct host_model *host, enum coverage coverage, const char *tool,
                 nanos from, nanos to) {
    nanos reach = coverage == COVERS_WIRE ? 2 * HOUR : COVERAGE_REACH;
    for (size_t i = 0; i < host->context_count; i++) {
        const struct fact *fact = host->context[i]->fact;
        if (fact->kind == FACT_COVERAGE && fact->coverage == coverage &&
            fact->cited.time >= from - reach && fact->cited.time <= to + BINDING_REACH &&
            (!tool || text_equal(tool, fact->tool)))
            return true;
    }
    return false;
}

enum tie_method session_tie(const struct session *session, size_t mark_count) {
    enum tie_method best = TIE_NONE;
    for (size_t i = 0; i < mark_count; i++) {
        const struct clue *clue = session->marks[i].clue;
        if (identity_from_feed(&clue_actor(clue)->host))
            return TIE_FEED;
        best = MAX(best, clue->fact->tie);
    }
    return best;
}

static bool is_about_a_host(const struct fact *fact) {
    return fact->kind >= FACT_COVERAGE && fact->kind <= FACT_EXIT &&
           (fact->host.name || fact->host.id);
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
static size_t *number_identities(const struct partition *partition, const struct occasion *occasion,
                                 struct identity **identities, size_t *count) {
    size_t *numbers = arena_alloc(occasion->arena, partition->count * sizeof *numbers);
    struct table seen = {0};
    struct buffer *key = occasion->scratch;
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
            ARENA_PUSH(occasion->arena, *identities, *count, *identity);
    }
    table_free(&seen);
    return numbers;
}

static struct host_models split_by_host(const struct partition *partition,
                                        const struct occasion *occasion) {
    struct arena *arena = occasion->arena;
    struct identity *identities = NULL;
    size_t count = 0;
    const size_t *numbers = number_identities(partition, occasion, &identities, &count);
    struct resolved_host *resolved = arena_alloc(arena, count * sizeof *resolved);
    identities_resolve(identities, count, resolved, arena);

    struct host_models hosts = {0};
    size_t *host_of = arena_alloc(arena, count * sizeof *host_of);
    struct table seen = {0};
    for (size_t i = 0; i < count; i++) {
        host_of[i] = number_of(&seen, resolved[i].id, strlen(resolved[i].id));
        if (host_of[i] == hosts.count)
            ARENA_PUSH(arena, hosts.items, hosts.count,
                       (struct host_model){.is = resolved[i], .next_change = TIME_NEVER});
    }
    table_free(&seen);
    for (size_t i = 0; i < partition->count && hosts.items; i++) {
        struct fact *fact = &partition->facts[i];
        if (!is_about_a_host(fact))
            continue;
        struct host_model *host = &hosts.items[host_of[numbers[i]]];
        ARENA_PUSH(arena, host->clues, host->clue_count,
                   (struct clue){.fact = fact,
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
            latest = host->context[i]->fact->object ?: latest;
    size_t length = short_name_length(host->is.name);
    if (latest &&
        (short_name_length(latest) != length || strncasecmp(latest, host->is.name, length) != 0))
        host->is.name = latest;
}

static bool is_settled(const struct session *session, const struct occasion *occasion) {
    if (session_closes_at(session) >= occasion->horizon)
        return false;
    for (size_t i = 0; i < session->mark_count; i++)
        if (!fact_settled(session->marks[i].clue->fact, occasion->horizon))
            return false;
    return true;
}

struct host_models model_build(const struct partition *partition, const struct occasion *occasion) {
    struct host_models hosts = split_by_host(partition, occasion);
    for (size_t i = 0; i < hosts.count; i++) {
        struct host_model *host = &hosts.items[i];
        for (size_t j = 0; j < host->clue_count; j++)
            if (host->clues[j].fact->kind <= FACT_RUNTIME)
                ARENA_PUSH(occasion->arena, host->context, host->context_count, &host->clues[j]);
        follow_rename(host);
        links_make(host, occasion);
        sessions_make(host, occasion);
        for (size_t j = 0; j < host->session_count; j++) {
            struct session *session = host->sessions[j];
            session->sealed = is_settled(session, occasion);
            if (session->reported)
                session_judge(session, host, occasion);
        }
    }
    return hosts;
}
