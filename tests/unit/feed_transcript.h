/* Everything that a feed stream gave, as bytes that can be compared. */
#pragma once
#include "parsers/feeds/stream.h"

struct transcript {
    struct feed_stream *stream;
    struct buffer events, outcomes;
    size_t used, unreadable;
};

const struct feed_catalog *built_in_catalog(void); /* and readers use it from then on */
/* Reading aborts on an event that breaks event.h's promises or does not survive packing. */
void transcript_open(struct transcript *transcript);
void transcript_read(struct transcript *transcript, struct cursor bytes,
                     size_t step); /* and ends */
bool transcripts_equal(const struct transcript *a, const struct transcript *b);
void transcript_close(struct transcript *transcript);
