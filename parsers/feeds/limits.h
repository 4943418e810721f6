/* What one record may hold. docs/feeds.md states these, and each refusal repeats its figure. */
#pragma once

enum {
    FEED_MAX_RECORD = 16 << 20,
    FEED_MAX_DEPTH = 64,
    FEED_MAX_VALUES = 500000,
    FEED_MAX_COMMAND_LINE = 1 << 20,
    FEED_MAX_TEXT = 64 << 10, /* any other text that an event keeps */
    FEED_MAX_HOST_NAME = 255,
    /* Longer lists are cut, and the record is kept. */
    FEED_MAX_ANCESTORS = 32,
    FEED_MAX_ADDRESSES = 256,
    FEED_MAX_MOUNTS = 1024,
};

#define RECORD_TOO_LONG "the record is longer than the limit of 16 MiB"
#define RECORD_TOO_DEEP "the record is nested deeper than the limit of 64 levels"
#define RECORD_TOO_WIDE "the record has more than the limit of 500,000 values"
#define COMMAND_TOO_LONG "the command line is longer than the limit of 1 MiB"
#define RECORD_ZEROED "NUL bytes stand where records were, as after a crash or a truncation"
#define LINE_HOLDS_NUL "the line holds a NUL byte"
#define RECORD_CUT_OFF "the record is cut off"
