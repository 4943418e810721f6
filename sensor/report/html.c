/* The page is the assets plus the hunt's records as JSON. Telemetry never becomes markup here, and
 * the scripts only ever set it as text. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/text.h"
#include "sensor/base/embedded.h"
#include "sensor/format/words.h"
#include "sensor/report/digest.h"
#include "sensor/report/report.h"

static const uint64_t slow_to_hash = 1000000000; /* bytes */

struct content {
    const struct results *results;
    const json_t *coverage;
    const struct input_files *files;
};

static void join_assets(const char *suffix, struct buffer *out) {
    buffer_add(out, "", 0);
    for (const struct embedded_file *file = embedded_report; file->name; file++)
        if (text_ends(file->name, suffix))
            buffer_add_text(out, file->text);
}

/* One element for each record, since a browser limits the length of a string. */
static void write_record(FILE *out, const json_t *record) {
    struct buffer line = {0};
    record_dump(record, &line);
    fputs("<script type=\"application/json\">", out);
    for (const char *at = line.data; at && *at;) {
        size_t plain = strcspn(at, "<");
        fwrite(at, 1, plain, out);
        at += plain;
        if (*at && at++)
            fputs("\\u003c", out);
    }
    fputs("</script>\n", out);
    buffer_free(&line);
}

static void write_results(FILE *out, const struct results *results, enum result_kind kind) {
    for (size_t i = 0; i < results_count(results, kind) && !ferror(out); i++) {
        json_t *record = results_get(results, kind, i);
        write_record(out, record);
        json_decref(record);
    }
}

static json_t *describe_file(const struct input_file *file) {
    json_t *item = json_object();
    record_set(item, "source", json_text(file->path));
    if (input_is_stream(file->path)) {
        record_set(item, "problem", json_text("a stream cannot be read again to hash it"));
        return item;
    }
    if (file->size >= slow_to_hash)
        log_line("hashing %s for the report", file->path);
    char digest[DIGEST_HEX_SIZE];
    struct error error;
    if (digest_file(AT_FDCWD, file->path, digest, &error))
        record_set(item, "sha256", json_text(digest));
    else
        record_set(item, "problem", json_text(error.text));
    record_set_count(item, "size", file->size);
    return item;
}

static void write_extras(FILE *out, const struct input_files *files) {
    json_t *extras = record_new("report"), *described = json_array();
    for (size_t i = 0; i < files->count; i++)
        json_array_append_new(described, describe_file(&files->items[i]));
    record_set(extras, "files", described);
    record_set(extras, "glossary", words_glossary());
    write_record(out, extras);
    json_decref(extras);
}

static void write_page(FILE *out, const struct content *content) {
    struct buffer style = {0}, body = {0}, script = {0};
    join_assets(".css", &style);
    join_assets(".html", &body);
    join_assets(".js", &script);
    char style_digest[DIGEST_BASE64_SIZE], script_digest[DIGEST_BASE64_SIZE];
    fprintf(out,
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; "
            "style-src 'sha256-%s'; script-src 'sha256-%s'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<title>AI coding agent hunt</title>\n<style>%s</style>\n%s",
            digest_base64(style.data, style_digest), digest_base64(script.data, script_digest),
            style.data, body.data);
    write_record(out, content->coverage);
    write_extras(out, content->files);
    write_results(out, content->results, RESULT_SESSION);
    write_results(out, content->results, RESULT_INVENTORY);
    fprintf(out, "<script>%s</script>\n</html>\n", script.data);
    buffer_free(&style);
    buffer_free(&body);
    buffer_free(&script);
}

/* Returns 0 or an errno. */
static int write_file(const char *path, const char *mode, const struct content *content) {
    FILE *out = fopen(path, mode);
    if (!out)
        return errno;
    write_page(out, content);
    int failure = ferror(out) ? (errno ? errno : EIO) : 0; /* its last call is a write */
    return fclose(out) != 0 ? errno : failure;
}

/* An earlier report stays until the new one is whole, and hands on its permissions. */
static int replace_file(const char *path, const struct stat *earlier,
                        const struct content *content) {
    struct buffer draft = {0};
    buffer_printf(&draft, "%s.%d.part", path, getpid());
    int failure = write_file(draft.data, "wxe", content);
    if (!failure && ((earlier && chmod(draft.data, earlier->st_mode & ACCESSPERMS) != 0) ||
                     rename(draft.data, path) != 0))
        failure = errno;
    if (failure && failure != EEXIST)
        unlink(draft.data);
    buffer_free(&draft);
    return failure;
}

/* An earlier report in a folder that is being hunted is no input worth keeping. */
static bool is_input(const char *path, const struct input_files *files, const json_t *coverage) {
    struct stat target, other;
    if (stat(path, &target) != 0)
        return false;
    for (size_t i = 0; i < files->count; i++) {
        const struct input_file *file = &files->items[i];
        if (stat(file->path, &other) != 0 || other.st_dev != target.st_dev ||
            other.st_ino != target.st_ino)
            continue;
        const json_t *inputs = json_object_get(coverage, "inputs");
        for (size_t n = 0; n < json_array_size(inputs) && file->from_folder; n++)
            if (text_equal(record_text(json_array_get(inputs, n), "source"), file->path))
                return !text_equal(record_text(json_array_get(inputs, n), "kind"), "unknown");
        return true;
    }
    return false;
}

bool report_html(const char *path, const struct results *results, const json_t *coverage,
                 const struct input_files *files, struct error *error) {
    if (is_input(path, files, coverage))
        return error_set(error, "%s is one of the hunt's inputs; give --report another name", path);
    struct content content = {results, coverage, files};
    struct stat earlier;
    bool exists = lstat(path, &earlier) == 0;
    int failure = exists && !S_ISREG(earlier.st_mode)
                      ? write_file(path, "we", &content)
                      : replace_file(path, exists ? &earlier : NULL, &content);
    return !failure || error_set(error, "cannot write the report %s: %s", path, strerror(failure));
}
