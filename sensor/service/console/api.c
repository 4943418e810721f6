#include "sensor/service/console/api.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "sensor/base/clock.h"

enum { LONGEST_TEXT = 8000 };

#define PAGING " offset limit "
#define FLAGS " approve force "
#define LISTS " allow_signals providers "

static unsigned sign_in(struct call *call) {
    return guard_sign_in(&call->console->guard, call->connection,
                         record_text(call->body, "token") ?: "", &call->arena, &call->cookie,
                         &call->error);
}

static unsigned sign_out(struct call *call) {
    call->cookie = guard_sign_out(&call->console->guard, call->connection, &call->arena);
    return MHD_HTTP_OK;
}

static const struct api_route routes[] = {
    {"sign-in", ROUTE_POSTS | ROUTE_OPEN, sign_in, "", " token "},
    {"sign-out", ROUTE_POSTS | ROUTE_OPEN, sign_out, "", ""},
    {"me", 0, api_get_me, "", ""},
    {"cases", ROUTE_FILTERS, api_get_cases, PAGING, ""},
    {"cases/close", ROUTE_POSTS | ROUTE_FILTERS, api_close_all, "", " verdict note as_of "},
    {"cases/*", 0, api_get_case, PAGING "session ", ""},
    {"cases/*/report", 0, api_get_report, "", ""},
    {"cases/*/records", 0, api_get_records, "", ""},
    {"cases/*/assign", ROUTE_POSTS, api_assign, "", " assignee "},
    {"cases/*/note", ROUTE_POSTS, api_note, "", " note "},
    {"cases/*/close", ROUTE_POSTS, api_close, "",
     " verdict note session as_of approve starts expires allow_signals "},
    {"cases/*/isolate", ROUTE_POSTS | ROUTE_SLOW, api_isolate, "",
     " confirm_host note session force "},
    {"release", ROUTE_POSTS | ROUTE_SLOW, api_release, "", " host_id note "},
    {"sessions", ROUTE_FILTERS, api_get_sessions, PAGING, ""},
    {"usage", 0, api_get_usage, " kind name host user days limit ", ""},
    {"approvals", 0, api_get_approvals, "", ""},
    {"approvals", ROUTE_POSTS, api_add_approval, "",
     " agent host user providers allow_signals starts expires reason "},
    {"approvals/*/remove", ROUTE_POSTS, api_remove_approval, "", " note "},
    {"coverage", 0, api_get_coverage, "", ""},
};

unsigned api_refuse(struct call *call, unsigned status, const char *format, ...) {
    va_list args;
    va_start(args, format);
    vsnprintf(call->error.text, sizeof call->error.text, format, args);
    va_end(args);
    return status;
}

static bool path_fits(struct call *call, const char *pattern, const char *path) {
    size_t before = strcspn(pattern, "*");
    if (!pattern[before] || strncmp(pattern, path, before) != 0)
        return text_equal(pattern, path);
    size_t length = strcspn(path + before, "/");
    call->id = arena_text(&call->arena, path + before, length);
    return text_equal(pattern + before + 1, path + before + length);
}

static unsigned find_route(struct call *call, const char *method, const char *path) {
    bool known = false;
    for (size_t i = 0; i < COUNT(routes); i++) {
        if (!path_fits(call, routes[i].path, path))
            continue;
        known = true;
        call->route = &routes[i];
        if (text_equal(method, routes[i].flags & ROUTE_POSTS ? "POST" : "GET"))
            return MHD_HTTP_OK;
    }
    return known ? api_refuse(call, MHD_HTTP_METHOD_NOT_ALLOWED, "this path takes another method")
                 : api_refuse(call, MHD_HTTP_NOT_FOUND, "the API has no such path");
}

static bool takes_parameter(const struct api_route *route, const char *name) {
    for (size_t i = 0; i < FILTERS && route->flags & ROUTE_FILTERS; i++)
        if (text_equal(filter_names[i].name, name))
            return true;
    return is_choice(route->parameters, name) ||
           (route->flags & ROUTE_FILTERS && is_choice(" pending isolated ", name));
}

/* A filter that was mistyped or repeated must not widen what gets closed. */
static enum MHD_Result take_parameter(void *context, enum MHD_ValueKind kind, const char *name,
                                      size_t name_size, const char *value, size_t value_size) {
    (void)kind;
    struct call *call = context;
    if (strlen(name) != name_size || !takes_parameter(call->route, name))
        error_set(&call->error, "this path takes no parameter \"%.60s\"", name);
    else if (json_object_get(call->parameters, name) || (value && strlen(value) != value_size))
        error_set(&call->error, "give the parameter %s once, as text", name);
    else
        record_set(call->parameters, name, json_text(value ?: ""));
    return *call->error.text ? MHD_NO : MHD_YES;
}

static bool is_short_text(const json_t *value) {
    return json_is_string(value) && json_string_length(value) <= LONGEST_TEXT;
}

static bool check_field(struct call *call, const char *name, const json_t *value) {
    if (!is_choice(call->route->fields, name))
        return error_set(&call->error, "this path takes no field \"%.60s\"", name);
    if (is_choice(FLAGS, name))
        return json_is_boolean(value) || error_set(&call->error, "%s is true or false", name);
    if (!is_choice(LISTS, name))
        return json_is_null(value) || is_short_text(value) ||
               error_set(&call->error, "%s is a text of up to %d bytes", name, LONGEST_TEXT);
    bool texts = json_is_array(value);
    for (size_t i = 0; i < json_array_size(value); i++)
        texts &= is_short_text(json_array_get(value, i));
    return texts || error_set(&call->error, "%s is a list of texts", name);
}

/* A form on another site cannot send this type. */
static unsigned read_body(struct call *call) {
    const char *type = request_header(call->connection, MHD_HTTP_HEADER_CONTENT_TYPE) ?: "";
    if (strcasecmp(arena_text(&call->arena, type, strcspn(type, "; ")), "application/json") != 0)
        return api_refuse(call, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                          "send 'Content-Type: application/json'");
    if (call->too_large)
        return api_refuse(call, MHD_HTTP_CONTENT_TOO_LARGE, "the body is too large");
    json_error_t problem;
    call->body =
        json_loadb(call->upload.data ?: "", call->upload.size, JSON_REJECT_DUPLICATES, &problem);
    if (!json_is_object(call->body))
        return api_refuse(call, MHD_HTTP_BAD_REQUEST, "the body is no JSON object");
    for (void *at = json_object_iter(call->body); at; at = json_object_iter_next(call->body, at))
        if (!check_field(call, json_object_iter_key(at), json_object_iter_value(at)))
            return MHD_HTTP_BAD_REQUEST;
    return MHD_HTTP_OK;
}

static unsigned check_visitor(struct call *call) {
    unsigned status = guard_identify(&call->console->guard, call->connection, &call->arena,
                                     &call->visitor, &call->error);
    if (status != MHD_HTTP_OK || !(call->route->flags & ROUTE_POSTS))
        return status;
    if (call->visitor.role != CONSOLE_ANALYST)
        return api_refuse(call, MHD_HTTP_FORBIDDEN, "%s is a viewer, and only an analyst may act",
                          call->visitor.name);
    return call->console->from.count
               ? api_refuse(call, MHD_HTTP_FORBIDDEN, "saved output can only be read")
               : MHD_HTTP_OK;
}

unsigned api_admit(struct call *call, const char *method, const char *path) {
    unsigned status = find_route(call, method, path);
    if (status == MHD_HTTP_OK && !(call->route->flags & ROUTE_OPEN))
        status = check_visitor(call);
    if (status != MHD_HTTP_OK)
        return status;
    call->parameters = json_object();
    MHD_get_connection_values_n(call->connection, MHD_GET_ARGUMENT_KIND, take_parameter, call);
    if (*call->error.text)
        return MHD_HTTP_BAD_REQUEST;
    return call->route->flags & ROUTE_POSTS ? read_body(call) : MHD_HTTP_OK;
}

void api_lock(struct call *call) {
    struct console *console = call->console;
    pthread_mutex_lock(&console->lock);
    call->book = console->desk ? &console->desk->book : NULL;
}

void api_unlock(struct call *call) {
    call->book = NULL;
    pthread_mutex_unlock(&call->console->lock);
}

static unsigned run_on_casebook(struct call *call) {
    const struct error *trouble = &call->console->trouble;
    if (!call->book)
        return api_refuse(call, MHD_HTTP_SERVICE_UNAVAILABLE, "%s",
                          *trouble->text ? trouble->text : "the sessions are still being read");
    /* While the store is away, pages come from memory and do not wait for it. */
    bool posts = call->route->flags & ROUTE_POSTS;
    if (posts || !*trouble->text)
        console_refresh(call->console);
    if (posts && *trouble->text)
        return api_refuse(call, MHD_HTTP_SERVICE_UNAVAILABLE, "nothing was done: %s",
                          trouble->text);
    if (!posts) { /* a time is cut to microseconds, so it is rounded up first */
        record_set(call->reply, "as_of", json_time(clock_wall() + MILLISECOND / 1000));
        record_set_known(call->reply, "stale", json_text(*trouble->text ? trouble->text : NULL));
    }
    call->book->store_failed = false;
    unsigned status = call->route->handle(call);
    if (status != MHD_HTTP_OK && call->book->store_failed)
        return MHD_HTTP_SERVICE_UNAVAILABLE;
    if (posts)
        console_refresh(call->console);
    return status;
}

unsigned api_run(struct call *call) {
    call->reply = json_object();
    if (call->route->flags & ROUTE_OPEN)
        return call->route->handle(call);
    api_lock(call);
    unsigned status = run_on_casebook(call);
    api_unlock(call);
    return status;
}

const char *api_parameter(const struct call *call, const char *name) {
    return record_text(call->parameters, name);
}

bool api_number(struct call *call, const char *name, size_t most, size_t *out) {
    const char *text = api_parameter(call, name);
    if (!text)
        return true;
    *out = strtoul(text, NULL, 10);
    return (*text && !text[strspn(text, "0123456789")] && *out <= most) ||
           error_set(&call->error, "%s is a number up to %zu", name, most);
}

static bool read_flag(struct call *call, const char *name, bool *out) {
    const char *text = api_parameter(call, name);
    *out = text != NULL;
    return !text || text_equal(text, "true") ||
           error_set(&call->error, "write %s=true, or leave it out", name);
}

bool api_query(struct call *call, struct query *out) {
    *out = (struct query){.exact = true};
    for (size_t i = 0; i < FILTERS; i++)
        out->wanted[i] = api_parameter(call, filter_names[i].name);
    return read_flag(call, "pending", &out->pending) &&
           read_flag(call, "isolated", &out->isolated) &&
           query_prepare(out, "", &call->arena, &call->error);
}

bool api_target(struct call *call, const char *session, struct case_target *out) {
    struct case_target narrower;
    if (!casebook_find(call->book, call->id, out, &call->error) ||
        (session && !casebook_find(call->book, session, &narrower, &call->error)))
        return false;
    if (!session)
        return true;
    out->session = narrower.session;
    return (narrower.file == out->file && narrower.session) ||
           error_set(&call->error, "%s is no session of this case", session);
}
