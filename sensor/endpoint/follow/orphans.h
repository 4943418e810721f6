/* Bookmarks that wait for their content to turn up under some name: after a restart, or once their
 * file has been rotated away. Times are those of the steady clock. */
#pragma once
#include "sensor/base/table.h"
#include "sensor/endpoint/follow/tail.h"

struct orphans { /* A zeroed struct is empty. */
    struct table by_source;
};

void orphans_add(struct orphans *orphans, const char *source, struct file_bookmark bookmark);
/* If the file is what some bookmark was made in, under that name or a rotation's, removes the
 * bookmark and gives it to `tail`, with its source. */
bool orphans_claim(struct orphans *orphans, struct tail *tail);
/* Drops those that have waited a minute since the first call that saw them. */
void orphans_age(struct orphans *orphans, nanos now);
nanos orphans_earliest_change(const struct orphans *orphans); /* TIME_NEVER without any */
void orphans_save(const struct orphans *orphans, struct buffer *out);
void orphans_free(struct orphans *orphans);
