#include "sensor/endpoint/processes/citations.h"

#include "parsers/base/text.h"

static const char *intern_path(struct tracker *tracker, const char *path) {
    bool added;
    size_t length = strlen(path);
    const bool *kept = table_get(&tracker->paths, path, length, sizeof *kept, &added);
    tracker->bytes += added ? length + ENTRY_OVERHEAD : 0;
    return table_key(kept);
}

struct citation tracker_cite(struct tracker *tracker, const struct event *event) {
    if (!text_equal(tracker->last_path, event->source))
        tracker->last_path = event->source ? intern_path(tracker, event->source) : NULL;
    return (struct citation){event->time, tracker->last_path, event->record};
}

void citation_keep(struct tracker *tracker, struct citation cited) {
    /* Neighbours mostly cite the same file. */
    if (!cited.source || cited.source == tracker->last_kept_path)
        return;
    tracker->last_kept_path = cited.source;
    *(bool *)table_find(&tracker->paths, cited.source, strlen(cited.source)) = true;
}

void citations_sweep(struct tracker *tracker) {
    tracker->last_path = tracker->last_kept_path = NULL;
    TABLE_EACH(bool, kept, &tracker->paths) {
        if (*kept) {
            *kept = false;
            continue;
        }
        tracker->bytes -= strlen(table_key(kept)) + ENTRY_OVERHEAD;
        table_remove(&tracker->paths, kept);
    }
}
