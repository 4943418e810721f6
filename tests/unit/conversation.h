/* Database conversations as tests/fuzz/corpus/database stores them: for each segment a byte of
 * flags, a big-endian length of two bytes, and the payload. */
#pragma once
#include "parsers/wire/database.h"

enum { SEGMENT_FROM_CLIENT = 1, SEGMENT_AFTER_GAP = 2 };

void conversation_add(struct buffer *conversation, uint8_t flags, const void *bytes, size_t size);
/* Reads it in pieces of at most `piece` bytes, and returns what was reported, such as
 * "DROP TABLE orders? ok; TRUNCATE carts?", where `?` marks the attempt. "over" ends it if the
 * reader gave up. The caller frees the text. */
char *conversation_read(struct cursor conversation, size_t piece);
