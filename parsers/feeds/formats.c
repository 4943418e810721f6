#include "parsers/feeds/formats.h"

#include "parsers/feeds/mapping/mapping.h"
#include "parsers/feeds/unwrap/unwrap.h"

static const struct feed_format *const formats[] = {
    &ocsf_format,
    &table_format,
    &osquery_format,
    &docker_events_format,
    &docker_inspect_format,
    &falco_format,
    &tetragon_format,
    &sysmon_format,
    &windows_security_format,
    &auditd_format,
    &ecs_format,
    &suricata_format,
};

const char *feed_format_name(const struct feed_catalog *catalog, size_t number) {
    if (number < COUNT(formats))
        return formats[number]->name;
    number -= COUNT(formats);
    return number < catalog->mapping_count ? catalog->mappings[number]->name : NULL;
}

const struct mapping *catalog_find(const struct feed_catalog *catalog, const char *name) {
    for (size_t i = 0; i < catalog->mapping_count; i++)
        if (strcmp(catalog->mappings[i]->name, name) == 0)
            return catalog->mappings[i];
    return NULL;
}

const struct file_word *file_word_in(const struct file_word *words, const struct value *value) {
    for (; words->word; words++)
        if (value_holds(value, words->word))
            return words;
    return NULL;
}

bool format_is_allowed(const struct decoder *decoder, const char *name) {
    return !decoder->setup.format || text_equal(decoder->setup.format, name);
}

const struct line_syntax *line_syntax_starting(struct decoder *decoder, const char *line) {
    if (format_is_allowed(decoder, ZEEK_FORMAT) && catalog_find(&decoder->catalog, ZEEK_FORMAT) &&
        zeek_is_header(line))
        return &zeek_syntax;
    return csv_is_header(decoder, line) ? &csv_syntax : NULL;
}

void decode_as(struct decoder *decoder, const struct feed_format *format,
               const struct value *record, struct feed_position start) {
    decoder_begin(decoder, format->name, start);
    format->decode(decoder, record);
    decoder_finish(decoder);
}

/* False if the format declined the record. */
static bool offer(struct decoder *decoder, const struct feed_format *format,
                  const struct value *record, const struct wrapping *at) {
    decoder_begin(decoder, format->name, at->start);
    decoder->wrapping = at;
    format->decode(decoder, record);
    decoder->wrapping = NULL;
    if (decoder->declined)
        decoder->unwrapping.miss = decoder->outcome;
    else
        decoder_finish(decoder);
    return !decoder->declined;
}

static bool apply(struct decoder *decoder, const struct mapping *mapping,
                  const struct value *record, const struct wrapping *at) {
    decoder_begin(decoder, mapping->name, at->start);
    decoder->wrapping = at;
    mapping_decode(mapping, decoder, record);
    decoder->wrapping = NULL;
    decoder_finish(decoder);
    return true;
}

void decode_named(struct decoder *decoder, const char *name, const struct value *record,
                  struct feed_position start) {
    apply(decoder, catalog_find(&decoder->catalog, name), record,
          &(struct wrapping){.start = start});
}

static const struct mapping *mapping_for(const struct decoder *decoder, const struct value *record,
                                         size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const struct mapping *mapping = decoder->catalog.mappings[i];
        if (!mapping_reads_lines(mapping) && mapping_recognises(mapping, record) &&
            format_is_allowed(decoder, mapping->name))
            return mapping;
    }
    return NULL;
}

bool decode_expected(struct decoder *decoder, const struct value *record,
                     const struct wrapping *at) {
    const struct mapping *own = mapping_for(decoder, record, 0, decoder->catalog.own_count);
    if (own)
        return apply(decoder, own, record, at);
    if (at->depth != decoder->likely_depth)
        return false;
    if (decoder->likely_mapping)
        return mapping_recognises(decoder->likely_mapping, record) &&
               apply(decoder, decoder->likely_mapping, record, at);
    return decoder->likely && decoder->likely->recognise(record) &&
           offer(decoder, decoder->likely, record, at);
}

static void expect(struct decoder *decoder, const struct feed_format *format,
                   const struct mapping *mapping, const struct wrapping *at) {
    decoder->likely = format;
    decoder->likely_mapping = mapping;
    decoder->likely_depth = at->depth;
}

bool decode_in_c(struct decoder *decoder, const struct value *record, const struct wrapping *at,
                 bool *declined) {
    for (size_t i = 0; i < COUNT(formats); i++) {
        const struct feed_format *format = formats[i];
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no row is NULL
        if (!format->recognise || !format->recognise(record))
            continue;
        if (format_is_allowed(decoder, format->name) && offer(decoder, format, record, at)) {
            expect(decoder, format, NULL, at);
            return true;
        }
        *declined = true;
    }
    return false;
}

bool decode_mapped(struct decoder *decoder, const struct value *record, const struct wrapping *at,
                   bool expect_more) {
    const struct mapping *mapping =
        mapping_for(decoder, record, decoder->catalog.own_count, decoder->catalog.mapping_count);
    if (mapping && expect_more)
        expect(decoder, NULL, mapping, at);
    return mapping && apply(decoder, mapping, record, at);
}

static const struct value *cut_line(struct decoder *decoder, const char *line,
                                    const struct mapping **mapping) {
    for (size_t i = 0; i < decoder->catalog.mapping_count; i++) {
        *mapping = decoder->catalog.mappings[i];
        const struct value *record =
            mapping_reads_lines(*mapping) && format_is_allowed(decoder, (*mapping)->name)
                ? mapping_cut_line(*mapping, line, &decoder->arena)
                : NULL;
        if (record)
            return record;
    }
    return NULL;
}

bool line_is_mapped(struct decoder *decoder, const char *line) {
    const struct mapping *mapping;
    return cut_line(decoder, line, &mapping);
}

bool decode_line(struct decoder *decoder, const char *line, const struct wrapping *at) {
    const struct mapping *mapping;
    const struct value *record = cut_line(decoder, line, &mapping);
    decoder->likely_line |= record != NULL;
    return record && apply(decoder, mapping, record, at);
}

bool headings_are_known(const struct decoder *decoder, const struct value *headings) {
    for (size_t i = 0; i < COUNT(formats); i++)
        if (formats[i]->recognise && formats[i] != &table_format && formats[i]->recognise(headings))
            return true;
    for (size_t i = 0; i < decoder->catalog.mapping_count; i++)
        if (mapping_fits_header(decoder->catalog.mappings[i], headings))
            return true;
    return value_at(headings, "TimeCreated") && VALUE_ANY(headings, "Provider", "ProviderName");
}
