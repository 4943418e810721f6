/* Records that a receiver refused for their own content. They wait in the spool folder, as JSON
 * Lines with `time`, `cause` and `record`, until someone sends them again. A sensor appends to
 * STEM.rejected, and moves it to STEM.rejected.1 at 8 MiB. Resending first takes both out of the
 * sensor's way, as STEM.rejected.kept-TIME, so it is safe while the sensor runs. */
#pragma once
#include "sensor/output/sinks/transport.h"

/* Logs a failure. */
void rejected_add(int folder, const char *stem, const struct delivery *delivery);

struct resend_tally {
    uint64_t sent, left;
    struct error cause; /* why the last of those left did not go */
};

/* Sends what was set aside for the sink in that spool folder, and keeps whatever does not go.
 * Adds to `tally`. False if a file could not be read or rewritten. */
MUST_USE bool rejected_resend(const char *folder, const char *sink,
                              const struct transport *transport, struct resend_tally *tally,
                              struct error *error);
/* Appends the sink's notes to the array `notes`, oldest first, and changes nothing. */
MUST_USE bool rejected_list(const char *folder, const char *sink, json_t *notes,
                            struct error *error);
