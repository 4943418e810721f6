/* Requests to one HTTP receiver. Certificates are always verified, and redirects never followed,
 * since they would carry the credentials elsewhere. */
#pragma once
#include "sensor/output/sinks/transport.h"

struct http;

/* A POST. */
struct http_post_request {
    const char *url;
    const struct buffer *body;
    const char *content_type;
    const char *header; /* one more, or NULL */
};

/* Valid until the next request. */
struct http_reply {
    long status;
    const json_t *json; /* NULL where the body is something else */
    size_t size;
    const char *excerpt; /* the start of the body, without our secrets; may be NULL */
};

/* A URL in three parts. `path` has no final slash, and `query` starts with its question mark. */
struct url_parts {
    const char *origin, *path, *query;
};
struct url_parts url_split(const char *url, struct arena *arena);

/* Takes headers, certificates, the timeout and credentials from `sink`. A token goes out as
 * "Authorization: `token_scheme` TOKEN". */
struct http *http_new(const struct sink_config *sink, const char *token_scheme,
                      struct error *error);
void http_free(struct http *http); /* accepts NULL */

/* Returns the cookies that the receiver sets, by which a load balancer keeps us on one node. */
void http_keep_cookies(struct http *http);

/* OUTCOME_PROGRESS means that a reply came, whatever its status. */
enum send_outcome http_call(struct http *http, const struct http_post_request *request,
                            struct attempt *attempt, struct http_reply *reply);
/* What a status other than 2xx means to most receivers. Sets the error, with `detail`, or else
 * with the reply's excerpt. */
enum send_outcome http_failure(const struct http_reply *reply, const char *detail,
                               struct attempt *attempt);
/* Connects and verifies the certificate, but makes no request. */
MUST_USE bool http_reach(struct http *http, const char *url, struct error *error);
