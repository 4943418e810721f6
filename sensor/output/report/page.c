#include "sensor/output/report/page.h"

#include <stdlib.h>

#include "sensor/output/format/words.h"
#include "sensor/output/report/digest.h"

void page_join_assets(const struct embedded_file *files, const char *suffix, const char *except,
                      struct buffer *out) {
    buffer_add(out, "", 0);
    for (const struct embedded_file *file = files; file->name; file++)
        if (text_ends(file->name, suffix) &&
            !(except && text_starts(path_base(file->name), except)))
            buffer_add_text(out, file->text);
}

void page_add_terms(json_t *object, const struct rules *rules) {
    json_t *signals = json_object();
    SIGNALS_EACH(signal, rules_signals(rules)) {
        const struct signal_traits *traits = rules_signal(rules, signal);
        record_set(
            signals, signal_name(signal),
            json_pack("{s:o, s:b}", "label", json_text(traits->label), "risk", traits->risk));
    }
    record_set(object, "signals", signals);
    record_set(object, "glossary", words_glossary(rules));
}

/* One element for each record, since a browser limits the length of a string. */
void page_add_record(FILE *out, const json_t *record) {
    struct buffer line = {0};
    record_dump(record, &line);
    fputs("<script type=\"application/json\">", out);
    for (char *rest = line.data; rest;) {
        fputs(strsep(&rest, "<"), out);
        if (rest)
            fputs("\\u003c", out);
    }
    fputs("</script>\n", out);
    buffer_free(&line);
}

void page_begin(FILE *out, const struct rules *rules, json_t *files) {
    struct buffer style = {0}, body = {0}, script = {0};
    page_join_assets(embedded_report, ".css", NULL, &style);
    page_join_assets(embedded_report, ".html", NULL, &body);
    page_join_assets(embedded_report, ".js", NULL, &script);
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
    json_t *report = record_new("report");
    record_set_known(report, "files", files);
    page_add_terms(report, rules);
    page_add_record(out, report);
    json_decref(report);
    buffer_free(&style);
    buffer_free(&body);
    buffer_free(&script);
}

void page_end(FILE *out) {
    struct buffer script = {0};
    page_join_assets(embedded_report, ".js", NULL, &script);
    fprintf(out, "<script>%s</script>\n</html>\n", script.data);
    buffer_free(&script);
}

bool page_of_records(const struct rules *rules, const json_t *records, struct buffer *out) {
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    if (!file)
        return false;
    page_begin(file, rules, NULL);
    for (size_t i = 0; i < json_array_size(records); i++)
        page_add_record(file, json_array_get(records, i));
    page_end(file);
    bool whole = !ferror(file);
    whole &= fclose(file) == 0;
    if (whole)
        buffer_add(out, text, size);
    free(text);
    return whole;
}
