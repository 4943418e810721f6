#include "sensor/network/flows/dialogue.h"

#include <stdlib.h>

#include "sensor/network/flows/extra.h"
#include "sensor/network/flows/lookups.h"
#include "sensor/network/flows/report.h"

static void take_lookup(const struct side_reader *of, const struct dns_message *message,
                        const struct packet_ref *ref) {
    enum side asker = message->response ? !of->side : of->side;
    of->flows->stats.names += !message->response;
    of->flow->stage = STAGE_DONE;
    if (lookup_matters(of->flows, message, &of->flow->ips[asker], &of->flow->ips[!asker]))
        report_lookup(of->flows, of->flow, of->side, message, ref);
}

static size_t read_lookups(const struct side_reader *of, const struct stream_view *view) {
    struct cursor rest = view->bytes;
    struct dns_message message;
    enum parse_status status;
    while ((status = dns_read_stream(&rest, &message)) == PARSE_OK)
        take_lookup(of, &message, &view->ref);
    if (status != PARSE_NEED_MORE)
        return view->bytes.left;
    if (view->last && !cursor_take(&rest, 2).overrun &&
        dns_read_question(rest, &message) == PARSE_OK)
        take_lookup(of, &message, &view->ref);
    return view->bytes.left - rest.left;
}

static void report_statement(void *reading, const struct database_statement *statement) {
    static const enum protocol protocols[] = {[DATABASE_POSTGRES] = PROTOCOL_POSTGRES,
                                              [DATABASE_MYSQL] = PROTOCOL_MYSQL,
                                              [DATABASE_REDIS] = PROTOCOL_REDIS};
    static const enum statement_result results[] = {[DATABASE_ATTEMPTED] = STATEMENT_ATTEMPTED,
                                                    [DATABASE_SUCCEEDED] = STATEMENT_SUCCEEDED,
                                                    [DATABASE_FAILED] = STATEMENT_FAILED};
    const struct side_reader *of = reading;
    of->flow->protocol = (uint8_t)protocols[statement->kind];
    report_unnamed(of->flows, of->flow);
    struct packet_ref ref = {statement->packet.time, statement->packet.source,
                             statement->packet.record};
    struct observation observation = observation_of(of->flows, OBSERVED_STATEMENT, of->flow, &ref);
    observation.verb = statement->action.verb;
    observation.object = statement->action.object[0] ? statement->action.object : NULL;
    observation.result = results[statement->result];
    of->flows->observe(of->flows->context, &observation);
}

size_t dialogue_read(void *reading, const struct stream_view *view) {
    const struct side_reader *of = reading;
    struct database_reader *database = of->flow->extra->dialogue->database;
    if (!database)
        return read_lookups(of, view);
    struct database_bytes input = {view->bytes,
                                   of->side == CLIENT,
                                   view->after_gap,
                                   {view->ref.time, view->ref.source, view->ref.record}};
    if (!(of->flow->flags & FLOW_NO_DATABASE) &&
        !database_read(database, &input, rules_verbs(of->flows->interest.rules), report_statement,
                       reading))
        of->flow->flags |= FLOW_NO_DATABASE;
    return view->bytes.left;
}

/* DNS may name the server only after the threads' merge, so any connection that is nothing else is
 * read. In MySQL the server speaks first. */
static bool may_be_database(const struct flow *flow, enum side side) {
    if (side == SERVER && flow->bytes[CLIENT] == 0)
        return true;
    return flow->stage == STAGE_SEARCH && !(flow->flags & FLOW_AWAITS_PROXY);
}

static struct dialogue *dialogue_begin(struct flow *flow) {
    struct dialogue *dialogue = extra_get(flow) ? calloc(1, sizeof *dialogue) : NULL;
    if (dialogue && flow->protocol != PROTOCOL_DNS &&
        !(dialogue->database = database_reader_new())) {
        free(dialogue);
        return NULL;
    }
    return dialogue ? flow->extra->dialogue = dialogue : NULL;
}

void dialogue_take(struct flows *flows, struct flow *flow, enum side side,
                   const struct chunk *chunk) {
    struct dialogue *dialogue = flow->extra ? flow->extra->dialogue : NULL;
    if (!dialogue && (flow->protocol == PROTOCOL_DNS || may_be_database(flow, side)))
        dialogue = dialogue_begin(flow);
    if (!dialogue)
        return;
    struct stream *stream = &dialogue->streams[side];
    if (!dialogue->begun[side]) {
        /* The side's first segment may be on its way still. */
        bool young = flow->protocol == PROTOCOL_DNS && flow->stage != STAGE_DONE &&
                     (flow->flags & FLOW_OPENED);
        stream->at = young ? flow->next[side] - (uint32_t)flow->bytes[side] : chunk->sequence;
    }
    dialogue->begun[side] = true;
    struct side_reader reading = {flows, flow, side};
    stream_add(stream, chunk, (struct stream_reader){dialogue_read, &reading});
}
