#include "sensor/network/traffic/loop_facts.h"

#include "sensor/base/hash.h"
#include "sensor/network/traffic/kept.h"

static struct fact_loop describe_loop(const struct loop *loop, struct arena *arena) {
    struct buffer uploads = {0};
    for (size_t i = 0; i < MIN(loop->turns, LOOP_UPLOADS_KEPT); i++)
        buffer_printf(&uploads, "%u ", loop->uploads[i]);
    struct fact_loop described = {.start = loop->start,
                                  .turns = loop->turns,
                                  .first_request = loop->first_request,
                                  .largest_request = loop->largest_request,
                                  .bytes_uploaded = loop->bytes_uploaded,
                                  .uploads = arena_strdup(arena, uploads.data),
                                  .likely_agent = *loop->likely_agent ? loop->likely_agent : NULL};
    buffer_free(&uploads);
    return described;
}

void loop_facts_add_turn(struct loop_facts *facts, const struct fact *connection,
                         const struct observation *observation) {
    const struct fact_net *net = &connection->net;
    if (!net->provider)
        return;
    /* A person's chat must not be read as part of a program's exchange with the same vendor. */
    const char *peer = fact_is_plain_llm(connection) ? net->provider : net->name;
    struct loop_connection carrier = {connection->id, net->client.ip, peer, {net->name, net->ja4}};
    const struct loop *loop = loops_add(facts->loops, &carrier, &observation->turn);
    if (!loop)
        return;
    uint64_t id = hash_text(hash_bytes(FACT_LOOP, &net->client.ip, sizeof net->client.ip), peer);
    id = hash_number(id, (uint64_t)loop->start / 1000);
    bool added;
    struct kept_fact *kept = table_get(&facts->open, &id, sizeof id, sizeof *kept, &added);
    struct fact fact;
    /* A loop goes on citing the connection that revealed it. */
    if (added || !kept_recall(kept, &fact)) {
        fact = *connection;
        fact.id = id;
        fact.kind = FACT_LOOP;
        fact.known_at = MAX(loop->last, fact.cited.time);
        fact.net.bytes_out = fact.net.bytes_in = 0;
    }
    fact.until = loop->last;
    fact.loop = describe_loop(loop, &facts->reporter->scratch);
    reporter_put(facts->reporter, &fact);
    kept_store(&facts->open, kept, &fact, observation->seen_at);
    loop_facts_expire(facts, 0);
}

void loop_facts_expire(struct loop_facts *facts, nanos horizon) {
    kept_trim(facts->reporter, &facts->open, horizon);
}

void loop_facts_free(struct loop_facts *facts) {
    loop_facts_expire(facts, INT64_MAX);
    table_free(&facts->open);
    loops_free(facts->loops);
}
