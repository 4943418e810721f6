/* Reads an input again and hands over the records that sessions cite. */
#pragma once
#include "parsers/capture/capture.h"
#include "sensor/base/input/input.h"

struct cited_record {
    size_t file, session; /* places among the inputs and the results */
    uint64_t record;
    nanos time;
    bool copied;
};

/* One input's, in order of record. */
struct citations {
    struct cited_record *items;
    size_t count;
};

/* Both get a citation's record once. They return false to stop the reading. */
struct excerpt_sink {
    /* With a `record` before the citation's, it is an earlier part of the cited message. */
    bool (*take_packet)(void *context, struct cited_record *citation, uint64_t record,
                        const struct capture_packet *packet);
    /* Whole lines, as UTF-8. `header` is what came before the feed's first record. */
    bool (*take_lines)(void *context, struct cited_record *citation, struct cursor header,
                       struct cursor lines);
    void *context;
};

/* Both take over `input`, and pass over a citation whose record is not there or, for a packet, has
 * another time. */
void excerpt_capture(struct input *input, struct citations citations,
                     const struct excerpt_sink *sink);
void excerpt_feed(struct input *input, const struct input_file *file, struct citations citations,
                  const struct excerpt_sink *sink);
