/* HTTP for the console: its few files, and the way of a call to the API and back. */
#include <stdlib.h>

#include "parsers/base/memory.h"
#include "sensor/base/embedded.h"
#include "sensor/output/report/page.h"
#include "sensor/service/console/api.h"

enum { LARGEST_BODY = 64 << 10, MOST_HOOKS = 8 };

static const char *const headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
     "require-trusted-types-for 'script'"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"},
    {"Referrer-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

static enum MHD_Result send_bytes(struct call *call, const char *type, const char *bytes,
                                  size_t size) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    for (size_t i = 0; i < COUNT(headers); i++)
        MHD_add_response_header(response, headers[i][0], headers[i][1]);
    MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    if (call->cookie)
        MHD_add_response_header(response, MHD_HTTP_HEADER_SET_COOKIE, call->cookie);
    if (call->file_name)
        MHD_add_response_header(
            response, MHD_HTTP_HEADER_CONTENT_DISPOSITION,
            arena_printf(&call->arena, "attachment; filename=\"%s\"", call->file_name));
    if (call->status == MHD_HTTP_UNAUTHORIZED)
        MHD_add_response_header(response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    enum MHD_Result queued = MHD_queue_response(call->connection, call->status, response);
    MHD_destroy_response(response);
    return queued;
}

static enum MHD_Result send_answer(struct call *call) {
    if (call->file_name)
        return send_bytes(call, call->file_type, call->file.data, call->file.size);
    if (call->status != MHD_HTTP_OK) {
        json_decref(call->reply);
        call->reply = json_pack("{s:o}", "error", json_text(call->error.text));
    }
    buffer_truncate(&call->file, 0);
    record_dump(call->reply, &call->file);
    buffer_add_char(&call->file, '\n');
    return send_bytes(call, "application/json", call->file.data, call->file.size);
}

static const char *embedded_text(const char *name) {
    const struct embedded_file *file = embedded_console;
    while (!text_equal(path_base(file->name), name))
        file++;
    return file->text;
}

/* These hold no data, so they need no account. */
static enum MHD_Result send_file(struct call *call, const char *method, const char *path) {
    const char *const files[][3] = {
        {"/", "text/html; charset=utf-8", embedded_text("console.html")},
        {"/console.js", "text/javascript; charset=utf-8", call->console->script.data},
        {"/console.css", "text/css; charset=utf-8", call->console->style.data},
        {"/icon.svg", "image/svg+xml", embedded_text("icon.svg")}};
    for (size_t i = 0; i < COUNT(files); i++)
        if (text_equal(path, files[i][0]) && is_choice(" GET HEAD ", method))
            return send_bytes(call, files[i][1], files[i][2], strlen(files[i][2]));
    call->status = api_refuse(call, MHD_HTTP_NOT_FOUND, "there is no such page");
    return send_answer(call);
}

static void *run_slowly(void *context) {
    struct call *call = context;
    struct console *console = call->console;
    call->status = api_run(call);
    pthread_mutex_lock(&console->work_lock);
    MHD_resume_connection(call->connection); /* `call` may be gone after this */
    console->hooks_running--;
    pthread_cond_broadcast(&console->work_changed);
    pthread_mutex_unlock(&console->work_lock);
    return NULL;
}

/* A hook may take a minute, in which others must still be served. */
static bool start_slow_call(struct call *call) {
    struct console *console = call->console;
    pthread_t thread;
    pthread_mutex_lock(&console->work_lock);
    bool started = !console->stop && console->hooks_running < MOST_HOOKS &&
                   pthread_create(&thread, NULL, run_slowly, call) == 0;
    if (started) {
        pthread_detach(thread);
        MHD_suspend_connection(call->connection);
        console->hooks_running++;
    }
    pthread_mutex_unlock(&console->work_lock);
    return started;
}

static enum MHD_Result answer(struct call *call, const char *method, const char *path) {
    bool is_api = text_starts(path, API_PREFIX);
    call->status =
        guard_check_source(&call->console->guard, call->connection, is_api, &call->error);
    if (call->status == MHD_HTTP_OK && !is_api)
        return send_file(call, method, path);
    if (call->status == MHD_HTTP_OK)
        call->status = api_admit(call, method, path + strlen(API_PREFIX));
    if (call->status != MHD_HTTP_OK)
        return send_answer(call);
    if (!(call->route->flags & ROUTE_SLOW))
        call->status = api_run(call);
    else if (start_slow_call(call))
        return MHD_YES;
    else
        call->status =
            api_refuse(call, MHD_HTTP_SERVICE_UNAVAILABLE, "too many hooks are running; try again");
    return send_answer(call);
}

static enum MHD_Result handle(void *console, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    (void)version;
    struct call *call = *state;
    if (!call) {
        *state = call = must_alloc(sizeof *call);
        *call = (struct call){.console = console, .connection = connection};
        return MHD_YES;
    }
    if (*upload_size) {
        call->too_large |= call->upload.size + *upload_size > LARGEST_BODY;
        if (!call->too_large)
            buffer_add(&call->upload, upload, *upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    return call->status ? send_answer(call) : answer(call, method, path);
}

static void forget(void *console, struct MHD_Connection *connection, void **state,
                   enum MHD_RequestTerminationCode why) {
    (void)console, (void)connection, (void)why;
    struct call *call = *state;
    if (!call)
        return;
    json_decref(call->parameters);
    json_decref(call->body);
    json_decref(call->reply);
    buffer_free(&call->upload);
    buffer_free(&call->file);
    arena_free(&call->arena);
    free(call);
    *state = NULL;
}

bool server_start(struct console *console, struct error *error) {
    page_join_assets(embedded_report, ".js", "report_", &console->script);
    page_join_assets(embedded_console, ".js", NULL, &console->script);
    page_join_assets(embedded_report, ".css", NULL, &console->style);
    page_join_assets(embedded_console, ".css", NULL, &console->style);
    return listener_start(&console->listener, handle, forget, console, error);
}
