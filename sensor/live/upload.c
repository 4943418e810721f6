#include "sensor/live/upload.h"

#include <microhttpd.h>
#include <zlib.h>

#include "parsers/base/text.h"

enum { CHUNK_SIZE = 64 * 1024, GZIP_ONLY = 16 + MAX_WBITS, HTTP_TOO_LARGE = 413 };

void upload_refuse(struct upload *upload, unsigned status, const char *error) {
    upload->status = status;
    upload->error = error;
}

void upload_expand(struct upload *upload) {
    struct buffer plain = {0};
    z_stream stream = {.next_in = (Bytef *)upload->body.data, .avail_in = (uInt)upload->body.size};
    int result = inflateInit2(&stream, GZIP_ONLY);
    while (result == Z_OK && plain.size <= MAX_UPLOAD_SIZE) {
        Bytef chunk[CHUNK_SIZE];
        stream.next_out = chunk;
        stream.avail_out = sizeof chunk;
        result = inflate(&stream, Z_NO_FLUSH);
        buffer_add(&plain, chunk, sizeof chunk - stream.avail_out);
        if (result == Z_STREAM_END && stream.avail_in)
            result = inflateReset(&stream);
    }
    inflateEnd(&stream);
    buffer_free(&upload->body);
    upload->body = plain;
    if (plain.size > MAX_UPLOAD_SIZE)
        upload_refuse(upload, HTTP_TOO_LARGE, "the body expands to over 16 MiB; send less at once");
    else if (result != Z_STREAM_END)
        upload_refuse(upload, MHD_HTTP_BAD_REQUEST, "the body is not a whole gzip stream");
}

static bool may_report(const struct upload *upload, const struct event_host *host) {
    const char *name = host->name ? host->name : host->id;
    for (size_t i = 0; name && i < upload->allowed_hosts.count; i++)
        if (text_glob(upload->allowed_hosts.items[i], name))
            return true;
    return !upload->allowed_hosts.count;
}

static void screen(void *context, const struct event *event) {
    struct upload *upload = context;
    /* A network log speaks about any host, whatever name it is posted under. */
    bool about_others = event->kind >= EVENT_NET_LEASE && upload->allowed_hosts.count;
    if (!about_others && may_report(upload, &event->host))
        upload->emit(upload->context, event);
    else
        upload->forbidden++;
}

static const char *reader_complaint(struct upload *upload) {
    json_t *description = feed_reader_describe(upload->reader);
    const char *cause = record_text(description, "error");
    void *reason = json_object_iter(json_object_get(description, "reasons"));
    if (!cause)
        cause = reason ? json_object_iter_key(reason) : "it is in no known feed format";
    const char *complaint = arena_printf(&upload->arena, "no record could be read: %s", cause);
    json_decref(description);
    return complaint;
}

static void conclude(struct upload *upload) {
    struct feed_counts counts = upload->counts = feed_reader_counts(upload->reader);
    bool blank = !upload->body.size || strspn(upload->body.data, " \t\r\n[]") == upload->body.size;
    upload->status = MHD_HTTP_OK;
    if (upload->forbidden)
        upload_refuse(upload, MHD_HTTP_FORBIDDEN,
                      "the token does not cover every host in this batch; only the records of its "
                      "own hosts were taken");
    else if (!blank && counts.unreadable == counts.records)
        upload_refuse(upload, MHD_HTTP_BAD_REQUEST, reader_complaint(upload));
}

bool upload_read(struct upload *upload, event_fn *emit, void *context, struct feed_tally *tally) {
    if (!upload->reader) {
        struct feed_source source = {UPLOAD_SOURCE, upload->host, .numbered = false};
        upload->reader = feed_reader_new(&source, screen, upload);
        upload->emit = emit;
        upload->context = context;
    }
    size_t size = MIN(upload->body.size - upload->read_to, CHUNK_SIZE);
    if (size)
        feed_reader_add(upload->reader, upload->body.data + upload->read_to, size);
    upload->read_to += size;
    if (upload->read_to < upload->body.size)
        return true;
    feed_reader_end(upload->reader);
    conclude(upload);
    feed_tally_retire(tally, upload->reader);
    upload->reader = NULL;
    return false;
}

void upload_reply(const struct upload *upload, struct buffer *out) {
    json_t *reply = json_object();
    record_set_count(reply, "records", upload->counts.records);
    record_set_count(reply, "unreadable", upload->counts.unreadable);
    record_set_count(reply, "forbidden", upload->forbidden);
    record_set_known(reply, "error", json_text(upload->error));
    record_dump(reply, out);
    buffer_add_char(out, '\n');
    json_decref(reply);
}

void upload_free(struct upload *upload) {
    feed_reader_free(upload->reader);
    buffer_free(&upload->body);
    arena_free(&upload->arena);
}
