/* All the files, folders and streams that a live process follows. One thread; it never waits. */
#pragma once
#include <poll.h>

#include "sensor/endpoint/follow/tally.h"
#include "sensor/policy/config/config.h"

struct follower;

struct follower *follower_new(event_fn *emit, void *context);
void follower_free(struct follower *follower); /* accepts NULL */
/* Follows these from now on. Those that it follows already keep their place. Copies `feeds`. */
void follower_set(struct follower *follower, const struct feed_config *feeds, size_t count);
/* Reads from each feed in turn, up to the limit. True when there may be more to read. */
bool follower_read(struct follower *follower, const struct read_limit *limit);
/* Has the next read look for new and rotated files, however recently the last one did. */
void follower_look_again(struct follower *follower);
/* Fills in the streams that are worth waiting for, and returns how many. */
size_t follower_streams(const struct follower *follower, struct pollfd *out, size_t room);
bool follower_ended(const struct follower *follower); /* none of its feeds can bring more */
void follower_finish(struct follower *follower);      /* emits what it still holds */

/* The places up to which all events have been emitted. Restore them before the first read. */
void follower_save(const struct follower *follower, struct buffer *out);
void follower_restore(struct follower *follower, struct cursor saved);

size_t follower_count(const struct follower *follower);
struct feed_stats follower_stats(const struct follower *follower, size_t index);
void follower_describe(const struct follower *follower, json_t *inputs);
