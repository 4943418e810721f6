/* The stored form of facts, of the engine's notes and of saved processes: the format version, then
 * a tag and a value for each field that is set. A tag is twice the field's number, plus one where
 * the value is a run of bytes. Field 0 is the kind. A reader passes over fields that it lacks. */
#pragma once
#include "parsers/base/buffer.h"

enum { STORED_FORMAT = 1 };

enum stored_type {
    STORED_NUMBER,
    STORED_TIME,
    STORED_TEXT,
    STORED_ADDRESS,
    STORED_SIGNAL,      /* the number of a fixed signal, or a marker for any other */
    STORED_SIGNAL_NAME, /* the name of any other */
};

/* A table lists these by rising number. Rows for different kinds may share a number. */
struct stored_field {
    uint8_t number;
    enum stored_type type;
    size_t offset, size;
    uint32_t kinds; /* a bit for each kind that has it; 0 for all */
};

#define STORED_FIELD(owner, number, type, member, kinds)                                           \
    { number, STORED_##type, offsetof(owner, member), sizeof((owner *)0)->member, kinds }

struct stored_layout {
    const struct stored_field *fields;
    size_t count;
};

void stored_encode(struct stored_layout layout, unsigned kind, const void *from,
                   struct buffer *out);
/* Fills the zeroed `out`, whose texts point into `bytes`. PARSE_OTHER means a newer format. */
MUST_USE enum parse_status stored_decode(struct stored_layout layout, struct cursor bytes,
                                         void *out);
unsigned stored_kind(struct cursor bytes);
