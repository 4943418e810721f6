#include "sensor/facts/fact.h"

#include <assert.h>

#include "sensor/base/hash.h"
#include "sensor/facts/stored.h"

#define FIELD(number, type, member) STORED_FIELD(struct fact, number, type, member, 0)
#define OWN(number, type, member, kind)                                                            \
    STORED_FIELD(struct fact, number, type, member, 1U << FACT_##kind)

/* The numbers are stored, so a new field takes the next one. 62 belongs to the engine's notes. */
static const struct stored_field fields[] = {
    FIELD(1, NUMBER, flags),
    FIELD(2, TIME, cited.time),
    FIELD(3, TEXT, cited.source),
    FIELD(4, NUMBER, cited.record),
    FIELD(5, TEXT, sensor),
    FIELD(6, TEXT, tool),
    FIELD(7, TIME, known_at),
    FIELD(8, TIME, until),
    FIELD(9, TIME, received),
    FIELD(10, TEXT, host.tool),
    FIELD(11, TEXT, host.name),
    FIELD(12, TEXT, host.id),
    FIELD(13, TEXT, root.agent),
    FIELD(14, NUMBER, root.pid),
    FIELD(15, TIME, root.start),
    FIELD(16, NUMBER, process.pid),
    FIELD(17, TEXT, process.name),
    FIELD(18, TEXT, process.command),
    FIELD(19, TEXT, process.cwd),
    FIELD(20, TEXT, process.user),
    FIELD(21, TEXT, process.login_user),
    FIELD(22, TEXT, process.ancestry),
    FIELD(23, TEXT, container.id),
    FIELD(24, TEXT, container.name),
    FIELD(25, TEXT, container.image),
    FIELD(26, TEXT, container.pod),
    FIELD(27, TEXT, container.namespace_name),
    OWN(28, SIGNAL, action.signal, ACTION),
    OWN(29, TEXT, action.rule, ACTION),
    OWN(30, TEXT, action.what, ACTION),
    OWN(30, TEXT, statement.verb, STATEMENT),
    OWN(31, TEXT, withdrawal.moved_to, VOID),
    OWN(31, TEXT, coverage.host_name, COVERAGE),
    OWN(31, TEXT, inventory.name, INVENTORY),
    OWN(31, TEXT, statement.table, STATEMENT),
    OWN(31, TEXT, action.target, ACTION),
    OWN(31, TEXT, mcp.name, MCP),
    FIELD(32, TEXT, asset),
    FIELD(33, TEXT, sandbox),
    FIELD(34, NUMBER, net.transport),
    FIELD(35, ADDRESS, net.client.ip),
    FIELD(36, NUMBER, net.client.port),
    FIELD(37, ADDRESS, net.server.ip),
    FIELD(38, NUMBER, net.server.port),
    FIELD(39, TIME, net.start),
    FIELD(40, NUMBER, net.protocol),
    FIELD(41, TEXT, net.name),
    FIELD(42, TEXT, net.provider),
    FIELD(43, TEXT, net.ja4),
    FIELD(44, NUMBER, net.bytes_out),
    FIELD(45, NUMBER, net.bytes_in),
    OWN(46, TIME, loop.start, LOOP),
    OWN(47, NUMBER, loop.turns, LOOP),
    OWN(48, NUMBER, loop.first_request, LOOP),
    OWN(49, NUMBER, loop.largest_request, LOOP),
    OWN(50, NUMBER, loop.bytes_uploaded, LOOP),
    OWN(51, TEXT, loop.uploads, LOOP),
    OWN(52, NUMBER, coverage.of, COVERAGE),
    OWN(52, NUMBER, binding.strength, BINDING),
    FIELD(53, NUMBER, tie),
    FIELD(54, TIME, tie_cited.time),
    FIELD(55, TEXT, tie_cited.source),
    FIELD(56, NUMBER, tie_cited.record),
    FIELD(57, NUMBER, folded.count),
    FIELD(58, NUMBER, folded.bytes_out),
    FIELD(59, NUMBER, folded.bytes_in),
    FIELD(60, TIME, folded.last),
    FIELD(61, NUMBER, folded.early),
    OWN(63, SIGNAL_NAME, action.signal, ACTION),
    OWN(64, NUMBER, inventory.kind, INVENTORY),
    OWN(65, TEXT, loop.likely_agent, LOOP),
    OWN(66, NUMBER, mcp.remote, MCP),
};
static const struct stored_layout layout = {fields, COUNT(fields)};

const uint8_t fact_traits[FACT_KINDS] = {
    [FACT_VOID] = TRAIT_KNOWN,
    [FACT_BINDING] = TRAIT_KNOWN,
    [FACT_COVERAGE] = TRAIT_KNOWN | TRAIT_OF_HOST | TRAIT_CONTEXT,
    [FACT_INVENTORY] = TRAIT_KNOWN | TRAIT_OF_HOST | TRAIT_CONTEXT,
    [FACT_AGENT] = TRAIT_KNOWN | TRAIT_OF_HOST,
    [FACT_CONTAINER] = TRAIT_KNOWN | TRAIT_OF_HOST,
    [FACT_SOCKET] = TRAIT_KNOWN | TRAIT_OF_HOST | TRAIT_TRAFFIC,
    [FACT_LOOKUP] = TRAIT_KNOWN | TRAIT_OF_HOST | TRAIT_TRAFFIC,
    [FACT_CONNECTION] = TRAIT_KNOWN | TRAIT_OF_HOST | TRAIT_TRAFFIC | TRAIT_ON_CONNECTION,
    [FACT_STATEMENT] = TRAIT_KNOWN | TRAIT_OF_HOST | TRAIT_TRAFFIC | TRAIT_ON_CONNECTION,
    [FACT_LOOP] = TRAIT_KNOWN | TRAIT_OF_HOST | TRAIT_TRAFFIC | TRAIT_ON_CONNECTION,
    [FACT_ACTION] = TRAIT_KNOWN | TRAIT_OF_HOST,
    [FACT_EXIT] = TRAIT_KNOWN | TRAIT_OF_HOST,
    [FACT_MCP] = TRAIT_KNOWN | TRAIT_OF_HOST,
    [FACT_UNLISTED] = TRAIT_KNOWN | TRAIT_OF_HOST,
};

void fact_encode(const struct fact *fact, struct buffer *out) {
    assert(fact_has(fact, TRAIT_KNOWN)); /* a new kind needs its row of traits */
    stored_encode(layout, fact->kind, fact, out);
}

enum parse_status fact_decode(struct cursor bytes, struct fact *out) {
    unsigned kind = stored_kind(bytes);
    *out = (struct fact){.kind = kind < FACT_KINDS ? (enum fact_kind)kind : FACT_VOID};
    enum parse_status status = stored_decode(layout, bytes, out);
    bool known = kind < FACT_KINDS && fact_has(out, TRAIT_KNOWN) && out->tie < TIE_METHODS &&
                 out->net.protocol < PROTOCOLS &&
                 (kind != FACT_COVERAGE || out->coverage.of < COVERAGE_KINDS) &&
                 (kind != FACT_INVENTORY || out->inventory.kind < INVENTORY_KINDS);
    return status == PARSE_OK && !known ? PARSE_OTHER : status;
}

uint64_t fact_digest(const struct fact *fact, struct buffer *scratch) {
    struct fact timeless = *fact;
    timeless.received = 0;
    buffer_truncate(scratch, 0);
    fact_encode(&timeless, scratch);
    return hash_bytes(fact->id, scratch->data, scratch->size);
}
