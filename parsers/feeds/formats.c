#include "parsers/feeds/formats.h"

enum { MAX_ENVELOPE_DEPTH = 4 }; /* Elasticsearch's hits.hits[]._source */

static const struct feed_format *const formats[] = {
    &ocsf_format,          &table_format,          &osquery_format, &docker_events_format,
    &podman_events_format, &docker_inspect_format, &falco_format,   &tetragon_format,
    &sysmon_format,        &auditd_format,         &ecs_format,     &zeek_format,
    &suricata_format,
};

static const struct line_syntax *const line_syntaxes[] = {&auditd_syntax, &zeek_syntax,
                                                          &csv_syntax};

const char *feed_format_name(size_t number) {
    return number < COUNT(formats) ? formats[number]->name : NULL;
}

bool feed_format_exists(const char *name) {
    for (size_t i = 0; i < COUNT(formats); i++)
        if (text_equal(formats[i]->name, name))
            return true;
    return false;
}

const struct file_word *file_word_in(const struct file_word *words, const struct value *value) {
    for (; words->word; words++)
        if (value_holds(value, words->word))
            return words;
    return NULL;
}

static bool is_allowed(const struct decoder *decoder, const struct feed_format *format) {
    return !decoder->setup.format || text_equal(decoder->setup.format, format->name);
}

const struct line_syntax *line_syntax_starting(struct decoder *decoder, const char *line) {
    for (size_t i = 0; i < COUNT(line_syntaxes); i++)
        if (is_allowed(decoder, line_syntaxes[i]->format) &&
            line_syntaxes[i]->starts(&decoder->arena, line))
            return line_syntaxes[i];
    return NULL;
}

static const struct feed_format *recognise(struct decoder *decoder, const struct value *record) {
    if (decoder->likely && decoder->likely->recognise(record))
        return decoder->likely;
    for (size_t i = 0; i < COUNT(formats); i++)
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no row is NULL
        if (formats[i]->recognise && is_allowed(decoder, formats[i]) &&
            formats[i]->recognise(record))
            return decoder->likely = formats[i];
    return NULL;
}

void decode_as(struct decoder *decoder, const struct feed_format *format,
               const struct value *record, struct feed_position start) {
    decoder_begin(decoder, format->name, start);
    format->decode(decoder, record);
    decoder_finish(decoder);
}

static bool decode_within(struct decoder *decoder, const struct value *value,
                          struct feed_position start, unsigned depth) {
    const struct feed_format *format = value_is_object(value) ? recognise(decoder, value) : NULL;
    if (format) {
        decode_as(decoder, format, value, start);
        return true;
    }
    bool found = false;
    if (depth < MAX_ENVELOPE_DEPTH)
        for (const struct value *inner = value->first; inner; inner = inner->next)
            found |= decode_within(decoder, inner, start, depth + 1);
    return found;
}

void decode_tree(struct decoder *decoder, const struct value *record, struct feed_position start) {
    if (!decode_within(decoder, record, start, 0))
        decoder_report(decoder, NULL, start, OUTCOME_UNREADABLE,
                       decoder->setup.format ? "the record is not in the configured format"
                                             : "the record is in no known format");
}
