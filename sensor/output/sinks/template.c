#include "sensor/output/sinks/template.h"

#include "sensor/base/file.h"
#include "sensor/output/format/finding.h"
#include "sensor/output/format/format.h"
#include "sensor/output/format/words.h"

/* In bytes. Slack refuses a text over 3,000 characters, and Teams a body over 28 KB. */
enum { VALUE_MAX = 1000, TEMPLATE_MAX = 1 << 20 };

#define JSON(...) #__VA_ARGS__
/* clang-format off */
static const struct {
    const char *name, *text;
} built_in[] = {
    /* Block Kit. Slack finds no markup, link or mention in plain_text. */
    {"slack", JSON({
        "text": "[{{severity}}] {{title|slack}}",
        "mrkdwn": false, "parse": "none", "unfurl_links": false, "unfurl_media": false,
        "blocks": [
            {"type": "section", "text": {"type": "plain_text", "emoji": false,
                                         "text": "[{{severity}}] {{title|slack}}\n{{summary|slack}}"}},
            {"type": "context", "elements": [{"type": "plain_text", "emoji": false,
                                              "text": "{{outline|slack}}"}]}]})},
    /* An Adaptive Card. A TextRun, unlike a TextBlock or a FactSet, is not Markdown. */
    {"teams", JSON({
        "type": "message",
        "attachments": [{
            "contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": null,
            "content": {"type": "AdaptiveCard", "version": "1.2", "body": [
                {"type": "RichTextBlock", "inlines": [
                    {"type": "TextRun", "weight": "Bolder", "text": "[{{severity}}] {{title|card}}"}]},
                {"type": "RichTextBlock", "inlines": [
                    {"type": "TextRun", "text": "{{summary|card}}"}]},
                {"type": "RichTextBlock", "inlines": [
                    {"type": "TextRun", "isSubtle": true, "text": "{{outline|card}}"}]}]}}]})},
};
/* clang-format on */

struct filling {
    struct record_view record; /* empty while a template is checked */
    enum format format;
    struct arena arena;
    struct error *error;
    bool failed;
};

static void fail(struct filling *filling, const char *complaint, const char *name) {
    if (!filling->failed)
        error_set(filling->error, "its template has \"%.80s\", %s", name, complaint);
    filling->failed = true;
}

static void add_part(struct buffer *out, const char *label, struct text_list texts) {
    if (!texts.count || !texts.items[0])
        return;
    words_add(out, "%s%s ", out->size ? "; " : "", label);
    words_list(out, texts);
}

/* One line with what an analyst needs beyond the summary. */
static json_t *outline_of(struct record_view *record) {
    char time[WORDS_SIZE];
    struct buffer line = {0};
    words_add(&line, "%s at %s UTC", record->type ?: "record", words_time(record->time, time));
    add_part(&line, "session", (struct text_list){&record->session, 1});
    add_part(&line, "verdict", (struct text_list){&record->verdict, 1});
    add_part(&line, "route", (struct text_list){&record->route, 1});
    add_part(&line, "new risk", record->new_signals);
    add_part(&line, "signals", record->signals);
    add_part(&line, "ATT&CK", record->attack);
    if (record->held_back)
        words_add(&line, "; %s held back", words_count(record->held_back, time));
    json_t *text = json_text(line.data);
    buffer_free(&line);
    return text;
}

/* A new reference, or NULL where the record lacks the field. */
static json_t *value_of(struct filling *filling, char *path) {
    struct record_view *record = &filling->record;
    if (text_equal(path, "title"))
        return json_text(finding_title(record, &filling->arena));
    if (text_equal(path, "outline"))
        return outline_of(record);
    if (text_equal(path, "severity")) /* a correction may have none of its own */
        return json_text(severity_name(format_severity(record->json)));
    if (text_equal(path, "record"))
        return record->json ? format_document(filling->format, record->json) : NULL;
    const char *key = strsep(&path, ".");
    if (!view_has_key(key))
        fail(filling, "which is no field of a record", key);
    json_t *value = json_object_get(record->json, key);
    while (path)
        value = json_object_get(value, strsep(&path, "."));
    return json_incref(value);
}

static void add_plain(struct buffer *out, const json_t *value) {
    if (json_is_string(value)) {
        buffer_add_printable(out, json_string_value(value));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            buffer_add_text(out, i ? ", " : "");
            add_plain(out, json_array_get(value, i));
        }
    } else if (value && !json_is_null(value)) {
        record_dump(value, out);
    }
}

/* What stands for the byte at `at` under that filter, or NULL for the byte itself. */
static const char *escape(const char *filter, const char *at, char room[3]) {
    if (text_equal(filter, "slack"))
        return *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : NULL;
    if (text_equal(filter, "card")) /* or {{DATE(...)}} would be evaluated */
        return text_starts(at, "{{") ? "{ " : NULL;
    if (!text_equal(filter, "markdown") || !strchr("\\`*_{}[]()<>#+-.!|~&@:", *at))
        return NULL;
    memcpy(room, (char[]){'\\', *at, '\0'}, 3);
    return room;
}

static void add_value(struct buffer *out, const json_t *value, const char *filter) {
    struct buffer plain = {0};
    add_plain(&plain, value);
    size_t limit = out->size + VALUE_MAX, at = 0;
    for (size_t length; at < plain.size && out->size < limit; at += length) {
        char room[3];
        const char *escaped = escape(filter, plain.data + at, room);
        length = MAX(utf8_sequence(plain.data + at, plain.size - at), 1);
        buffer_add(out, escaped ?: plain.data + at, escaped ? strlen(escaped) : length);
    }
    buffer_add_text(out, at < plain.size ? " [cut]" : "");
    buffer_free(&plain);
}

static char *trimmed(char *text) {
    text += strspn(text, " ");
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text;
}

static json_t *fill_text(struct filling *filling, const char *text) {
    struct buffer out = {0};
    const char *rest = text;
    for (const char *open; (open = strstr(rest, "{{"));) {
        const char *close = strstr(open, "}}");
        if (!close) {
            fail(filling, "which lacks its closing }}", open);
            break;
        }
        buffer_add(&out, rest, (size_t)(open - rest));
        rest = close + 2;
        char *filter = arena_text(&filling->arena, open + 2, (size_t)(close - open - 2));
        json_t *value = value_of(filling, trimmed(strsep(&filter, "|")));
        filter = filter ? trimmed(filter) : NULL;
        if (text_equal(filter, "json") && open == text && !*rest) {
            buffer_free(&out);
            return value ?: json_null();
        }
        if (filter && !text_equal(filter, "slack") && !text_equal(filter, "card") &&
            !text_equal(filter, "markdown"))
            fail(filling,
                 "which is no filter here; choose slack, card or markdown, or json for a "
                 "placeholder that is the whole text",
                 filter);
        add_value(&out, value, filter);
        json_decref(value);
    }
    buffer_add_text(&out, rest);
    json_t *filled = json_text(out.data ?: "");
    buffer_free(&out);
    return filled;
}

static json_t *fill(struct filling *filling, const json_t *part) {
    if (json_is_string(part))
        return fill_text(filling, json_string_value(part));
    json_t *filled = json_copy((json_t *)part);
    for (size_t i = 0; i < json_array_size(part); i++)
        json_array_set_new(filled, i, fill(filling, json_array_get(part, i)));
    for (void *at = json_object_iter(filled); at; at = json_object_iter_next(filled, at))
        json_object_iter_set_new(filled, at, fill(filling, json_object_iter_value(at)));
    return filled;
}

static const char *read_template(const char *name, struct arena *arena, struct error *error) {
    for (size_t i = 0; i < COUNT(built_in); i++)
        if (text_equal(built_in[i].name, name))
            return built_in[i].text;
    struct error cause;
    size_t size;
    const char *text = file_read_whole(name, TEMPLATE_MAX, arena, &size, &cause);
    if (!text)
        error_set(error, "%s; a template is slack, teams or a JSON file", cause.text);
    return text;
}

json_t *template_load(const char *name, struct error *error) {
    struct filling trial = {.error = error};
    json_error_t problem;
    const char *text = read_template(name, &trial.arena, error);
    json_t *template = text ? json_loads(text, JSON_REJECT_DUPLICATES, &problem) : NULL;
    if (text && !template) /* the parser's own words could quote a key in the file */
        error_at(error, name, (size_t)problem.line,
                 "the template is not JSON at column %d; placeholders go inside quotes",
                 problem.column);
    if (template)
        json_decref(fill(&trial, template));
    arena_free(&trial.arena);
    if (!trial.failed)
        return template;
    json_decref(template);
    return NULL;
}

void template_fill(const json_t *template, const json_t *record, enum format format,
                   struct buffer *out) {
    struct error unused; /* template_load() has checked every placeholder */
    struct filling filling = {.format = format, .error = &unused};
    filling.record = view_record(record, &filling.arena);
    json_t *body = fill(&filling, template);
    record_dump(body, out);
    json_decref(body);
    arena_free(&filling.arena);
}
