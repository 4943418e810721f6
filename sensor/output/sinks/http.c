#include "sensor/output/sinks/http.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/output/sinks/curl.h"

enum { REPLY_MAX = 8 << 20, EXCERPT_SIZE = 200, SHORTEST_SECRET = 6 };

struct http {
    const struct curl_library *curl;
    CURL *handle;
    struct arena arena;
    struct text_list headers, secrets;
    const atomic_bool *stop;
    struct buffer body, excerpt;
    json_t *json;
    char problem[CURL_ERROR_SIZE];
};

struct url_parts url_split(const char *url, struct arena *arena) {
    const char *host = strstr(url, "://") ? strstr(url, "://") + 3 : url;
    const char *path = host + strcspn(host, "/?#"), *query = path + strcspn(path, "?#");
    size_t length = (size_t)(query - path);
    while (length && path[length - 1] == '/')
        length--;
    return (struct url_parts){arena_text(arena, url, (size_t)(path - url)),
                              arena_text(arena, path, length),
                              arena_text(arena, query, strcspn(query, "#"))};
}

static size_t keep_reply(const char *bytes, size_t unit, size_t count, void *context) {
    struct http *http = context;
    if (http->body.size < REPLY_MAX)
        buffer_add(&http->body, bytes, unit * count);
    return unit * count;
}

static int check_stop(void *context, curl_off_t a, curl_off_t b, curl_off_t c, curl_off_t d) {
    (void)a, (void)b, (void)c, (void)d;
    const struct http *http = context;
    return http->stop && *http->stop;
}

#define SET(option, value) http->curl->easy_setopt(http->handle, CURLOPT_##option, value)

static void set_options(struct http *http, const struct sink_config *sink) {
    SET(NOSIGNAL, 1L);
    SET(USERAGENT, "agenttap/" AGENTTAP_VERSION);
    SET(TIMEOUT_MS, (long)(sink->timeout / MILLISECOND));
    SET(TCP_KEEPALIVE, 1L);
    SET(SSL_VERIFYPEER, 1L);
    SET(SSL_VERIFYHOST, 2L);
    SET(SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    if (sink->ca_file) {
        SET(CAINFO, sink->ca_file);
        SET(CAPATH, (char *)NULL);
    }
    SET(SSLCERT, sink->cert_file);
    SET(SSLKEY, sink->key_file);
    SET(KEYPASSWD, ""); /* never ask the terminal */
    SET(ERRORBUFFER, http->problem);
    SET(WRITEFUNCTION, keep_reply);
    SET(WRITEDATA, http);
    SET(XFERINFOFUNCTION, check_stop);
    SET(XFERINFODATA, http);
    SET(NOPROGRESS, 0L);
}

static void add_header(struct http *http, const char *header) {
    ARENA_PUSH(&http->arena, http->headers.items, http->headers.count,
               arena_strdup(&http->arena, header));
}

/* An error page may repeat the request. Each word is hidden by itself, since a page may spell the
 * punctuation between them in another way. */
static void add_secret(struct http *http, const char *text) {
    static const char punctuation[] = "/?&=%:+ ";
    for (size_t length; text && *(text += strspn(text, punctuation)); text += length) {
        length = strcspn(text, punctuation);
        if (length >= SHORTEST_SECRET)
            ARENA_PUSH(&http->arena, http->secrets.items, http->secrets.count,
                       arena_text(&http->arena, text, length));
    }
}

static const char *make_excerpt(struct http *http) {
    buffer_truncate(&http->excerpt, 0);
    for (const char *at = http->body.data;
         http->body.size && *at && http->excerpt.size < EXCERPT_SIZE;) {
        size_t hidden = 0;
        for (size_t i = 0; i < http->secrets.count; i++)
            if (text_starts(at, http->secrets.items[i]))
                hidden = MAX(hidden, strlen(http->secrets.items[i]));
        size_t blanks = strspn(at, " \t\r\n");
        if (hidden || blanks)
            buffer_add_text(&http->excerpt, hidden ? "***" : at[blanks] ? " " : "");
        else
            buffer_add_char(&http->excerpt, *at);
        at += hidden ?: blanks ?: 1;
    }
    return http->excerpt.size ? http->excerpt.data : NULL;
}

static bool set_credentials(struct http *http, const struct sink_config *sink, const char *scheme,
                            struct error *error) {
    const char *token, *password;
    if (!secret_read(&sink->token, &http->arena, &token, error) ||
        !secret_read(&sink->password, &http->arena, &password, error))
        return false;
    add_secret(http, token);
    add_secret(http, password);
    if (token && strpbrk(token, "\r\n"))
        return error_set(error, "its token has several lines; keep only the token itself");
    if (token && sink->user)
        return error_set(error, "it has both a token and a user; give one of them");
    if (password && !sink->user)
        return error_set(error, "it has a password but no user; add one");
    if (token) {
        bool has_scheme = text_starts(token, scheme) && token[strlen(scheme)] == ' ';
        add_header(http, arena_printf(&http->arena, "Authorization: %s %s", scheme,
                                      has_scheme ? token + strlen(scheme) + 1 : token));
    } else if (sink->user) {
        SET(USERNAME, sink->user);
        SET(PASSWORD, password ? password : "");
    }
    return true;
}

static bool check_readable(const char *key, const char *path, struct error *error) {
    return !path || access(path, R_OK) == 0 ||
           error_set(error, "cannot read %s %s: %s", key, path, strerror(errno));
}

struct http *http_new(const struct sink_config *sink, const char *token_scheme,
                      struct error *error) {
    const struct curl_library *curl = curl_load(error);
    if (!curl || !check_readable("ca_file", sink->ca_file, error) ||
        !check_readable("cert_file", sink->cert_file, error) ||
        !check_readable("key_file", sink->key_file, error))
        return NULL;
    struct http *http = must_alloc(sizeof *http);
    http->curl = curl;
    http->handle = curl->easy_init();
    if (!http->handle)
        error_set(error, "cannot set up libcurl");
    if (!http->handle || !set_credentials(http, sink, token_scheme, error)) {
        http_free(http);
        return NULL;
    }
    set_options(http, sink);
    add_header(http, "Expect:"); /* or large bodies wait for a go-ahead that few receivers give */
    for (size_t i = 0; i < sink->headers.count; i++) {
        add_header(http, sink->headers.items[i]);
        add_secret(http, strchr(sink->headers.items[i], ':'));
    }
    add_secret(http, strstr(sink->url, "://"));
    return http;
}

void http_keep_cookies(struct http *http) {
    SET(COOKIEFILE, "");
}

void http_free(struct http *http) {
    if (!http)
        return;
    http->curl->easy_cleanup(http->handle);
    arena_free(&http->arena);
    buffer_free(&http->body);
    buffer_free(&http->excerpt);
    json_decref(http->json);
    free(http);
}

/* Adds the header, unless the operator has given one of that name. */
static struct curl_slist *add_default(const struct http *http, struct curl_slist *list,
                                      const char *header) {
    for (size_t i = 0; i < http->headers.count; i++)
        if (strncasecmp(http->headers.items[i], header, strcspn(header, ":") + 1) == 0)
            return list;
    return http->curl->slist_append(list, header);
}

static struct curl_slist *headers_for(const struct http *http,
                                      const struct http_post_request *request) {
    struct curl_slist *list = NULL;
    for (size_t i = 0; i < http->headers.count; i++)
        list = http->curl->slist_append(list, http->headers.items[i]);
    if (request->header)
        list = add_default(http, list, request->header);
    struct buffer type = {0};
    buffer_printf(&type, "Content-Type: %s", request->content_type);
    list = add_default(http, list, type.data);
    buffer_free(&type);
    return list;
}

static enum send_outcome perform(struct http *http, struct error *error) {
    *http->problem = '\0';
    CURLcode code = http->curl->easy_perform(http->handle);
    if (code == CURLE_OK)
        return OUTCOME_PROGRESS;
    bool untrusted = code == CURLE_PEER_FAILED_VERIFICATION;
    bool bad_url = code == CURLE_URL_MALFORMAT;
    error_set(error, "%s%s",
              *http->problem && !bad_url ? http->problem : http->curl->easy_strerror(code),
              untrusted ? "; check the host name and ca_file" : "");
    return untrusted || bad_url || code == CURLE_SSL_CERTPROBLEM || code == CURLE_SSL_CACERT_BADFILE
               ? OUTCOME_REFUSED
               : OUTCOME_RETRY;
}

enum send_outcome http_call(struct http *http, const struct http_post_request *request,
                            struct attempt *attempt, struct http_reply *reply) {
    struct curl_slist *headers = headers_for(http, request);
    http->stop = attempt->stop;
    buffer_truncate(&http->body, 0);
    SET(URL, request->url);
    SET(HTTPHEADER, headers);
    SET(POSTFIELDSIZE_LARGE, (curl_off_t)request->body->size);
    SET(POSTFIELDS, request->body->size ? request->body->data : "");
    enum send_outcome outcome = perform(http, &attempt->error);
    SET(HTTPHEADER, (struct curl_slist *)NULL);
    http->curl->slist_free_all(headers);

    json_decref(http->json);
    http->json = http->body.size ? json_loadb(http->body.data, http->body.size, 0, NULL) : NULL;
    *reply = (struct http_reply){
        .json = http->json, .size = http->body.size, .excerpt = make_excerpt(http)};
    curl_off_t seconds = 0;
    http->curl->easy_getinfo(http->handle, CURLINFO_RESPONSE_CODE, &reply->status);
    http->curl->easy_getinfo(http->handle, CURLINFO_RETRY_AFTER, &seconds);
    attempt->retry_after = MIN(MAX(seconds, 0), DAY / SECOND) * SECOND;
    return outcome;
}

enum send_outcome http_failure(const struct http_reply *reply, const char *detail,
                               struct attempt *attempt) {
    long status = reply->status;
    detail = detail ?: reply->excerpt;
    bool passing = status >= 500 || status == 408 || status == 425 || status == 429;
    bool content = status == 400 || status == 413 || status == 422;
    const char *hint = "; check its url";
    if (status == 401 || status == 403 || status == 407)
        hint = "; check its credentials";
    error_set(&attempt->error, "the receiver answered HTTP %ld%s%.300s%s", status,
              detail ? ": " : "", detail ? detail : "", passing || content ? "" : hint);
    if (content)
        return OUTCOME_SPLIT;
    return passing ? OUTCOME_RETRY : OUTCOME_REFUSED;
}

bool http_reach(struct http *http, const char *url, struct error *error) {
    SET(URL, url);
    SET(CONNECT_ONLY, 1L);
    bool reached = perform(http, error) == OUTCOME_PROGRESS;
    SET(CONNECT_ONLY, 0L);
    return reached;
}
