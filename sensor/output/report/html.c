/* A hunt's report, as a file. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/text.h"
#include "sensor/output/report/digest.h"
#include "sensor/output/report/page.h"
#include "sensor/output/report/report.h"
#include "sensor/output/view.h"

static const uint64_t slow_to_hash = 1000000000; /* bytes */

struct content {
    const struct rules *rules;
    const struct results *results;
    const json_t *coverage;
    const struct input_files *files;
};

static void write_results(FILE *out, const struct results *results, enum result_kind kind) {
    for (size_t i = 0; i < results_count(results, kind) && !ferror(out); i++) {
        json_t *record = results_get(results, kind, i);
        page_add_record(out, record);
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

static void write_page(FILE *out, const struct content *content) {
    json_t *described = json_array();
    for (size_t i = 0; i < content->files->count; i++)
        json_array_append_new(described, describe_file(&content->files->items[i]));
    page_begin(out, content->rules, described);
    page_add_record(out, content->coverage);
    write_results(out, content->results, RESULT_SESSION);
    write_results(out, content->results, RESULT_INVENTORY);
    page_end(out);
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
        struct arena arena = {0};
        struct coverage_view view = view_coverage(coverage, &arena);
        bool skipped = false;
        VIEW_EACH(input, view.inputs)
            skipped |= text_equal(input->source, file->path) && text_equal(input->kind, "unknown");
        arena_free(&arena);
        return !(skipped && file->from_folder);
    }
    return false;
}

bool report_html(const char *path, const struct rules *rules, const struct results *results,
                 const json_t *coverage, const struct input_files *files, struct error *error) {
    if (is_input(path, files, coverage))
        return error_set(error, "%s is one of the hunt's inputs; give --report another name", path);
    struct content content = {rules, results, coverage, files};
    struct stat earlier;
    bool exists = lstat(path, &earlier) == 0;
    int failure = exists && !S_ISREG(earlier.st_mode)
                      ? write_file(path, "we", &content)
                      : replace_file(path, exists ? &earlier : NULL, &content);
    return !failure || error_set(error, "cannot write the report %s: %s", path, strerror(failure));
}
