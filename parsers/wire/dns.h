/* DNS messages (RFC 1035). The question is read by hand, since that runs for every lookup. */
#pragma once
#include "parsers/wire/host_name.h"

enum { DNS_HEADER_SIZE = 12, DNS_MAX_ADDRESSES = 64, DNS_MAX_ALIASES = 16 };

struct dns_message {
    struct cursor bytes; /* the whole message, borrowed */
    size_t question_end; /* an offset into `bytes` */
    uint16_t id, type, class;
    uint16_t answer_count;
    bool response;
    struct host_name name; /* of the first question; empty for the root */
};

/* PARSE_OK once the first question is whole, however much of the rest is cut off.
 * PARSE_NEED_MORE if `bytes` ends before that, PARSE_OTHER if it is no DNS message. */
MUST_USE enum parse_status dns_read_question(struct cursor bytes, struct dns_message *out);
/* The stricter test for a port that does not say DNS: one ordinary question, then exactly the
 * records that the header counts. NetBIOS names fail it. */
bool dns_is_certain(const struct dns_message *message);
/* DNS over TCP. On PARSE_OK a whole message was taken from `stream`, and `out` is as above.
 * PARSE_OTHER comes as soon as the header shows it. */
MUST_USE enum parse_status dns_read_stream(struct cursor *stream, struct dns_message *out);

/* Where a message's names lie, unchecked and still compressed: the question's, then the target of
 * each CNAME record among the answers. */
struct dns_outline {
    bool response, has_answers;
    size_t count;
    struct {
        const uint8_t *at;
        size_t size;
    } names[1 + DNS_MAX_ALIASES];
};

/* False unless the message has the usual layout, whole up to the end of its answers. */
bool dns_read_outline(const uint8_t *bytes, size_t size, struct dns_outline *out);

/* Walks the targets of the answers' CNAME records in wire order, without allocating. */
struct dns_alias_walk {
    struct cursor message, records;
    uint16_t left;
};

struct dns_alias_walk dns_walk_aliases(const struct dns_message *message);
bool dns_next_alias(struct dns_alias_walk *walk, struct host_name *out);
/* An uncompressed name in wire form. False for the root and for a damaged one. */
bool dns_name_from_labels(struct cursor labels, struct host_name *out);

struct dns_answers {
    size_t address_count, alias_count;
    struct ip addresses[DNS_MAX_ADDRESSES];    /* from A, AAAA and the hints of HTTPS and SVCB */
    struct host_name aliases[DNS_MAX_ALIASES]; /* the chain from the question, in order */
};

/* What the response says about its question; records about other names are left out. Keeps the
 * records before a damaged one. Allocates (ldns), so call it only for a response of interest. */
void dns_read_answers(const struct dns_message *message, struct dns_answers *out);
