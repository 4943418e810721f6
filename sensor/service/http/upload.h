/* One batch of feed records that came by HTTP, from its bytes to the reply. */
#pragma once
#include "sensor/endpoint/follow/tally.h"
#include "sensor/service/http/scope.h"

enum { MAX_UPLOAD_SIZE = 16 << 20 }; /* as sent, and again once expanded */
#define UPLOAD_SOURCE "http"

/* Where the events of all uploads go. */
struct upload_output {
    event_fn *emit;
    void *context;
    const struct config *config;
    const struct roster *roster;
    struct feed_tally tally;
    uint64_t addresses_ignored;
    /* About the last batch that was mostly unreadable, or that came from a feed of no use. */
    struct error doubt;
    nanos doubted_at; /* by the steady clock */
};

struct upload {
    const char *host; /* from the query, or NULL */
    struct token_scope scope;
    bool gzip;
    struct buffer body;

    struct feed_reader *reader; /* while it is being read */
    size_t read_to;
    struct upload_output *output;
    struct scope_check check;
    struct arena scratch;

    unsigned status; /* of the reply; 0 until something decides it */
    const char *error, *warning;
    struct feed_counts counts;
    uint64_t forbidden; /* events about hosts that are not its token's */
    struct arena arena;
};

void upload_refuse(struct upload *upload, unsigned status, const char *error);
void upload_expand(struct upload *upload); /* undoes gzip, or refuses it */
/* Emits the events of the next chunk. False once all is read, and the status is decided. */
bool upload_read(struct upload *upload, struct upload_output *output);
void upload_reply(const struct upload *upload, struct buffer *out); /* as JSON */
void upload_free(struct upload *upload);
