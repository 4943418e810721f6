/* Keeps OCSF findings in step with analysts' decisions. The engine's records hold only the sensor's
 * verdict, and in OCSF each event overwrites its finding. So a sink notes the closings that pass
 * through it, and applies them to later records of those sessions. A zeroed struct is empty.
 * One thread. */
#pragma once
#include <limits.h>

#include "sensor/base/table.h"
#include "sensor/output/view.h"

struct closings {
    struct table by_session; /* the newest 131,072 */
    int folder;
    char name[NAME_MAX + 1]; /* of its file, or empty where it has none */
};

/* Reads STEM.closings, which is JSON Lines, and appends each later change to it. */
void closings_load(struct closings *closings, int folder, const char *stem);
void closings_note(struct closings *closings, const struct record_view *record);
/* Gives `copy`, a copy of the record, the `triage` and `verdict` that its finding should have. */
void closings_apply(struct closings *closings, const struct record_view *record, json_t *copy);
void closings_free(struct closings *closings);
