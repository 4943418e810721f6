/* One batch of feed records that came by HTTP, from its bytes to the reply. */
#pragma once
#include "sensor/config/config.h"
#include "sensor/live/tally.h"

enum { MAX_UPLOAD_SIZE = 16 << 20 }; /* as sent, and again once expanded */
#define UPLOAD_SOURCE "http"

struct upload {
    const char *host;               /* from the query, or NULL */
    struct text_list allowed_hosts; /* of its token; none means any */
    bool gzip;
    struct buffer body;

    struct feed_reader *reader; /* while it is being read */
    size_t read_to;
    event_fn *emit;
    void *context;

    unsigned status; /* of the reply; 0 until something decides it */
    const char *error;
    struct feed_counts counts;
    uint64_t forbidden; /* events about hosts that are not its token's */
    struct arena arena;
};

void upload_refuse(struct upload *upload, unsigned status, const char *error);
void upload_expand(struct upload *upload); /* undoes gzip, or refuses it */
/* Emits the events of the next chunk. False once all is read, and the status is decided. */
bool upload_read(struct upload *upload, event_fn *emit, void *context, struct feed_tally *tally);
void upload_reply(const struct upload *upload, struct buffer *out); /* as JSON */
void upload_free(struct upload *upload);
