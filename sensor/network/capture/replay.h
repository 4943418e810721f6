/* Capture files, merged by time and run through the flow tables. */
#pragma once
#include "sensor/base/input/input.h"
#include "sensor/network/flows/flows.h"

struct replay;

/* Reads those of `files` that are captures; they must outlive the replay. With one thread, all
 * work happens inside replay_next(). Warns about each file that is cut short or unreadable. */
struct replay *replay_open(const struct input_files *files, const struct interest *interest,
                           unsigned threads, size_t memory, struct error *error);
/* In order of `seen_at`, whatever the thread count. Valid until the next call; NULL at the end. */
const struct observation *replay_next(struct replay *replay);
/* Calls `progress` now and then from inside replay_next(), with the stored bytes read so far. */
void replay_on_progress(struct replay *replay, void (*progress)(void *context, uint64_t bytes),
                        void *context);
/* These three are for after the end. */
struct flow_stats replay_stats(const struct replay *replay);
void replay_describe_inputs(const struct replay *replay, json_t *inputs); /* appends to an array */
bool replay_incomplete(const struct replay *replay);
void replay_close(struct replay *replay); /* accepts NULL */
