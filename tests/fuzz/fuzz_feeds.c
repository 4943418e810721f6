/* Every feed parser: the content selects the format, and the corpus has a seed for each. The
 * result must not depend on how the bytes were divided. */
#include <stdlib.h>

#include "tests/unit/feed_transcript.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct transcript whole, divided;
    transcript_open(&whole);
    transcript_open(&divided);
    transcript_read(&whole, cursor_of(data, size), size);
    transcript_read(&divided, cursor_of(data, size), 1 + size % 61);
    if (!transcripts_equal(&whole, &divided))
        abort();
    transcript_close(&whole);
    transcript_close(&divided);
    return 0;
}
