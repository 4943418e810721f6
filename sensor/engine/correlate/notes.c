#include "sensor/engine/correlate/notes.h"

#include "sensor/facts/stored.h"

#define ROUTE(number, type, member) STORED_FIELD(struct route_note, number, type, member, 0)
static const struct stored_field route_fields[] = {
    ROUTE(1, NUMBER, flags),
    ROUTE(10, TEXT, host.tool),
    ROUTE(11, TEXT, host.name),
    ROUTE(12, TEXT, host.id),
    ROUTE(31, TEXT, partition),
    ROUTE(53, NUMBER, tie),
    ROUTE(54, TIME, tie_cited.time),
    ROUTE(55, TEXT, tie_cited.source),
    ROUTE(56, NUMBER, tie_cited.record),
    ROUTE(62, NUMBER, digest),
};
static const struct stored_layout route_layout = {route_fields, COUNT(route_fields)};

#define LEDGER(number, type, member) STORED_FIELD(struct ledger_note, number, type, member, 0)
static const struct stored_field ledger_fields[] = {
    LEDGER(1, NUMBER, flags),   LEDGER(9, TIME, written),   LEDGER(30, TEXT, state),
    LEDGER(31, TEXT, subject),  LEDGER(62, NUMBER, digest), LEDGER(63, NUMBER, judgement),
    LEDGER(64, NUMBER, inputs),
};
static const struct stored_layout ledger_layout = {ledger_fields, COUNT(ledger_fields)};

void route_note_encode(const struct route_note *note, struct buffer *out) {
    stored_encode(route_layout, NOTE_ROUTE, note, out);
}

enum parse_status route_note_decode(struct cursor bytes, struct route_note *out) {
    *out = (struct route_note){0};
    enum parse_status status = stored_decode(route_layout, bytes, out);
    return status == PARSE_OK && out->tie >= TIE_METHODS ? PARSE_OTHER : status;
}

void ledger_note_encode(const struct ledger_note *note, struct buffer *out) {
    stored_encode(ledger_layout, NOTE_LEDGER, note, out);
}

enum parse_status ledger_note_decode(struct cursor bytes, struct ledger_note *out) {
    *out = (struct ledger_note){0};
    enum parse_status status = stored_decode(ledger_layout, bytes, out);
    return status == PARSE_OK && !out->subject ? PARSE_BAD : status;
}
