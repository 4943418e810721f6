#include "sensor/service/http/upload.h"

#include <microhttpd.h>
#include <zlib.h>

#include "sensor/base/clock.h"

enum { CHUNK_SIZE = 64 * 1024, GZIP_ONLY = 16 + MAX_WBITS, USELESS_RECORDS = 20 };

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
        upload_refuse(upload, MHD_HTTP_CONTENT_TOO_LARGE,
                      "the body expands to over 16 MiB; send less at once");
    else if (result != Z_STREAM_END)
        upload_refuse(upload, MHD_HTTP_BAD_REQUEST, "the body is not a whole gzip stream");
}

static void screen(void *context, const struct event *given) {
    struct upload *upload = context;
    struct event event = *given;
    if (scope_confine(&upload->check, &event, &upload->scratch))
        upload->output->emit(upload->output->context, &event);
    else
        upload->forbidden++;
    arena_reset(&upload->scratch);
}

static const char *reader_complaint(struct upload *upload, const char *what) {
    json_t *description = feed_reader_describe(upload->reader);
    const char *cause = record_text(description, "error");
    void *reason = json_object_iter(json_object_get(description, "reasons"));
    if (!cause || (reason && !upload->counts.unreadable))
        cause = reason ? json_object_iter_key(reason) : "it is in no known feed format";
    const char *complaint = arena_printf(&upload->arena, "%s: %s", what, cause);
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
        upload_refuse(upload, MHD_HTTP_BAD_REQUEST,
                      reader_complaint(upload, "no record could be read"));
    else if (counts.unreadable > counts.used)
        upload->warning = reader_complaint(upload, "many records could not be read");
    else if (counts.records && !counts.used)
        upload->warning = reader_complaint(upload, "no record was of use");
}

/* Any feed has batches with nothing of use, so those count only until the first useful record. */
static void note_doubt(struct upload_output *output, const struct upload *upload) {
    struct feed_counts total = output->tally.counts;
    const char *doubt = upload->status == MHD_HTTP_BAD_REQUEST ? upload->error : upload->warning;
    bool unreadable = upload->status == MHD_HTTP_BAD_REQUEST || upload->counts.unreadable;
    if (!doubt || (!unreadable && (total.used || total.records < USELESS_RECORDS)))
        return;
    error_set(&output->doubt, "%s", doubt);
    output->doubted_at = clock_steady();
}

bool upload_read(struct upload *upload, struct upload_output *output) {
    if (!upload->reader) {
        struct feed_source source = {UPLOAD_SOURCE, upload->host, .site = upload->scope.site,
                                     .numbered = false};
        upload->reader = feed_reader_new(&source, screen, upload);
        upload->output = output;
    }
    upload->check = (struct scope_check){&upload->scope, output->config, output->roster,
                                         clock_wall(), upload->check.addresses_ignored};
    size_t size = MIN(upload->body.size - upload->read_to, CHUNK_SIZE);
    if (size)
        feed_reader_add(upload->reader, upload->body.data + upload->read_to, size);
    upload->read_to += size;
    if (upload->read_to < upload->body.size)
        return true;
    feed_reader_end(upload->reader);
    conclude(upload);
    output->addresses_ignored += upload->check.addresses_ignored;
    feed_tally_retire(&output->tally, upload->reader);
    upload->reader = NULL;
    note_doubt(output, upload);
    return false;
}

void upload_reply(const struct upload *upload, struct buffer *out) {
    json_t *reply = json_object();
    record_set_count(reply, "records", upload->counts.records);
    record_set_count(reply, "unreadable", upload->counts.unreadable);
    record_set_count(reply, "forbidden", upload->forbidden);
    if (upload->check.addresses_ignored)
        record_set_count(reply, "addresses_ignored", upload->check.addresses_ignored);
    record_set_known(reply, "error", json_text(upload->error));
    record_set_known(reply, "warning", json_text(upload->warning));
    record_dump(reply, out);
    buffer_add_char(out, '\n');
    json_decref(reply);
}

void upload_free(struct upload *upload) {
    feed_reader_free(upload->reader);
    buffer_free(&upload->body);
    arena_free(&upload->scratch);
    arena_free(&upload->arena);
}
