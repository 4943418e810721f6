/* A client's side of cleartext HTTP/2 (RFC 9113), by prior knowledge or after an Upgrade. */
#pragma once
#include "parsers/wire/http.h"

enum { HTTP2_READER_MEMORY = 16384 }; /* what one usually holds, for the caller's accounts */

/* One connection's header table and its place in the frames. */
struct http2_reader;

/* Advances past the client's 24-byte preface on PARSE_OK. */
MUST_USE enum parse_status http2_read_preface(struct cursor *stream);

struct http2_reader *http2_reader_new(void);         /* NULL if it cannot allocate */
void http2_reader_free(struct http2_reader *reader); /* accepts NULL */
/* Consumes the bytes after the preface, split anywhere, so the caller buffers nothing.
 *   PARSE_OK         `out` is a request, which borrows from `reader`. Call again with the rest.
 *   PARSE_NEED_MORE  All of `stream` was consumed.
 *   PARSE_BAD        The header table is lost for good, as it is after any gap in the stream. */
MUST_USE enum parse_status http2_next_request(struct http2_reader *reader, struct cursor *stream,
                                              struct http_request *out);
