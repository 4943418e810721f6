/* What the engine writes down for itself, beside a partition's facts. Texts are borrowed. */
#pragma once
#include "sensor/base/hash.h"
#include "sensor/facts/fact.h"

/* Stored, as the kinds of facts are. */
enum note_kind {
    NOTE_ROUTE = 13,
    NOTE_LEDGER = 14,
    NOTE_PACK = 100,
    NOTE_BLOCK = 101,
};

/* Where the copy of a wire fact went. */
struct route_note {
    uint64_t id, revision;
    uint32_t flags; /* FACT_SHARED_ADDRESS and FACT_CONTESTED */
    struct identity host;
    const char *partition; /* NULL where no copy was wanted */
    enum tie_method tie;
    struct citation tie_cited;
    uint64_t digest; /* of the copy */
};

enum ledger_flag {
    LEDGER_SEALED = 1 << 24,     /* in a hunt, or by an earlier release: it is final */
    LEDGER_SUPERSEDED = 1 << 26, /* the session is gone, unless a later fact brings it back */
    LEDGER_ENDED = 1 << 27,      /* its final record was sent */
};

/* What was last published of a session or an inventory. */
struct ledger_note {
    uint64_t id;
    uint32_t flags;
    nanos written;
    const char *state;   /* JSON, as ledger.h describes it */
    const char *subject; /* the id of the session or the inventory */
    /* Digests that tell what has changed since: */
    uint64_t digest;    /* of the record */
    uint64_t judgement; /* of what must be published at once */
    uint64_t inputs;    /* of all that the record was made from */
};

static inline uint64_t ledger_note_id(const char *subject) {
    return hash_text(NOTE_LEDGER, subject);
}

void route_note_encode(const struct route_note *note, struct buffer *out);
MUST_USE enum parse_status route_note_decode(struct cursor bytes, struct route_note *out);
void ledger_note_encode(const struct ledger_note *note, struct buffer *out);
MUST_USE enum parse_status ledger_note_decode(struct cursor bytes, struct ledger_note *out);
