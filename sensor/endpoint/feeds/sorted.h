/* Feed files of any size and order, as one stream of events in time order. */
#pragma once
#include "parsers/feeds/event.h"
#include "sensor/base/input/input.h"
#include "sensor/base/record.h"

struct sorted_feeds;

struct sort_options {
    const char *temp_dir; /* NULL for $TMPDIR or /tmp; runs are private and unlinked */
    size_t memory;        /* for the events that wait to be sorted; 0 for 64 MiB */
    void (*progress)(void *context, uint64_t bytes); /* stored bytes read so far; may be NULL */
    void *context;
    unsigned threads; /* each reads some of the files; 0 for one */
};

/* Reads all of `files` that are not captures; they must outlive the result. A file that cannot be
 * read or recognised is warned about and noted. NULL only when the sort itself fails. */
struct sorted_feeds *sorted_feeds_open(const struct input_files *files,
                                       const struct sort_options *options, struct error *error);
/* By time, kind, source and record, except that a parent comes before a child of the same time.
 * Valid until the next call; NULL at the end or on failure. */
const struct event *sorted_feeds_next(struct sorted_feeds *feeds);
bool sorted_feeds_failed(const struct sorted_feeds *feeds, struct error *error);
uint64_t sorted_feeds_count(const struct sorted_feeds *feeds); /* of events */
void sorted_feeds_describe_inputs(const struct sorted_feeds *feeds, json_t *inputs);
bool sorted_feeds_incomplete(const struct sorted_feeds *feeds);
void sorted_feeds_close(struct sorted_feeds *feeds); /* accepts NULL */
