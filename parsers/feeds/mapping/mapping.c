#include "parsers/feeds/mapping/mapping.h"

#include "parsers/feeds/syntax/cells.h"
#include "parsers/feeds/syntax/encoding.h"

enum { MAX_ITEMS = 1000 };

struct reading {
    const struct mapping *mapping;
    struct arena *arena;
    const struct value **slots;
};

static bool is_empty(const struct mapping *mapping, const struct value *value) {
    if (!value)
        return true;
    if (value->type != VALUE_TEXT)
        return value->type == VALUE_LIST && !value->first;
    for (size_t i = 0; i < mapping->empty.count; i++)
        if (*value->text == *mapping->empty.items[i] &&
            strcmp(value->text, mapping->empty.items[i]) == 0)
            return true;
    return !*value->text;
}

static bool passes(const struct mapping *mapping, const struct mapping_test *test,
                   const struct value *value) {
    if (is_empty(mapping, value))
        return false;
    for (size_t i = 0; i < test->globs.count; i++) {
        const char *glob = test->globs.items[i];
        if (glob[0] == '*' && !glob[1])
            return true;
        VALUE_EACH(item, value)
            if (item->type == VALUE_TEXT && text_glob(glob, item->text))
                return true;
    }
    return false;
}

/* Moves `at` past the alternatives of a test that has passed. False if the last one has failed. */
static bool goes_on(const struct mapping_test *tests, size_t *at, bool passed) {
    while (passed && tests[*at].or_next)
        ++*at;
    return passed || tests[*at].or_next;
}

static bool all_pass(const struct reading *in, struct mapping_tests all) {
    const struct mapping_test *tests = all.items;
    for (size_t i = 0; i < all.count; i++)
        if (!goes_on(tests, &i, passes(in->mapping, &tests[i], in->slots[tests[i].slot])))
            return false;
    return true;
}

bool mapping_recognises(const struct mapping *mapping, const struct value *record) {
    const struct mapping_test *tests = mapping->recognise.items;
    for (size_t i = 0; i < mapping->recognise.count; i++)
        if (!goes_on(tests, &i, passes(mapping, &tests[i], value_at(record, tests[i].path))))
            return false;
    return true;
}

bool mapping_fits_header(const struct mapping *mapping, const struct value *headings) {
    const struct mapping_test *tests = mapping->recognise.items;
    for (size_t i = 0; i < mapping->recognise.count; i++)
        if (!goes_on(tests, &i, value_at(headings, tests[i].path)))
            return false;
    return !mapping_reads_lines(mapping);
}

static struct value *cut_columns(const struct mapping *mapping, const char *line, char separator,
                                 struct arena *arena) {
    char *cells[MAX_CELLS];
    if (!strchr(line, separator))
        return NULL;
    struct cutting row = {arena_strdup(arena, line), separator, cells, 0};
    if (cut_row(&row, false) != ROW_WHOLE)
        return NULL;
    struct value *record = value_new_object(arena);
    for (size_t i = MIN(row.count, mapping->columns.count); i-- > 0;)
        value_add(arena, record, mapping->columns.items[i], cells[i]);
    return mapping_recognises(mapping, record) ? record : NULL;
}

/* A key's first pair counts, so that text inside a later value cannot replace it. */
static void add_pairs(struct value *record, const char *separator, struct arena *arena) {
    char *rest = arena_strdup(arena, TEXT_AT(record, "pairs"));
    for (size_t count = 0; rest && count < MAX_CELLS; count++) {
        char *pair = rest;
        if ((rest = strstr(pair, separator))) {
            *rest = '\0';
            rest += strlen(separator);
        }
        char *equals = strchr(pair, '=');
        if (!equals)
            continue;
        *equals = '\0';
        if (!value_at(record, pair))
            value_add(arena, record, pair, equals + 1);
    }
}

const struct value *mapping_cut_line(const struct mapping *mapping, const char *line,
                                     struct arena *arena) {
    struct value *record = NULL;
    if (mapping->columns.count) {
        /* A spreadsheet may have saved the commas as something else. */
        const char *separators = text_equal(mapping->separator, ",") ? ",;\t" : mapping->separator;
        for (; *separators && !record; separators++)
            record = cut_columns(mapping, line, *separators, arena);
        return record;
    }
    if (mapping->line && (record = regex_groups(mapping->line, line, arena)))
        add_pairs(record, mapping->separator, arena);
    return record && mapping_recognises(mapping, record) ? record : NULL;
}

static const char *replace_all(const char *text, struct text_pairs pairs, struct arena *arena) {
    struct buffer out = {0};
    while (*text) {
        const struct text_pair *pair = pairs.items, *end = pair + pairs.count;
        while (pair < end && (*text != *pair->from || !text_starts(text, pair->from)))
            pair++;
        if (pair < end) {
            buffer_add_text(&out, pair->to);
            text += strlen(pair->from);
        } else {
            buffer_add_char(&out, *text++);
        }
    }
    const char *result = arena_text(arena, out.data, out.size);
    buffer_free(&out);
    return result;
}

static const char *look_up(const char *text, struct text_pairs values) {
    for (size_t i = 0; i < values.count; i++)
        if (text_glob(values.items[i].from, text))
            return values.items[i].to;
    return NULL;
}

static const char *change_text(const struct mapping_source *source, const char *text,
                               struct arena *arena) {
    if (source->encoding != WRITTEN_PLAIN)
        text = (source->encoding == WRITTEN_BASE64 ? base64_decode : percent_decode)(arena, text);
    if (text && source->extract)
        text = regex_extract(source->extract, text, arena);
    if (text && source->replace.count)
        text = replace_all(text, source->replace, arena);
    return text && source->values.count ? look_up(text, source->values) : text;
}

static const struct value *change(const struct mapping_source *source, const struct value *value,
                                  struct arena *arena) {
    struct value list = {.type = VALUE_LIST}, **link = &list.first;
    VALUE_EACH(item, value) {
        const char *text = item->type == VALUE_TEXT ? change_text(source, item->text, arena) : NULL;
        if (text) {
            *link = value_new_text(arena, text);
            link = &(*link)->next;
        }
    }
    return value->type == VALUE_LIST ? arena_copy(arena, &list, sizeof list) : list.first;
}

/* NULL unless the record has each of its fields. */
static const struct value *fill_template(const struct reading *in,
                                         const struct mapping_source *source) {
    size_t size = 0;
    for (size_t i = 0; i < source->term_count; i++) {
        const struct mapping_term *term = &source->terms[i];
        const struct value *field = in->slots[term->slot];
        if (!term->text && (is_empty(in->mapping, field) || !value_text(field)))
            return NULL;
        size += strlen(term->text ? term->text : value_text(field));
    }
    char *text = arena_alloc(in->arena, size + 1), *end = text;
    for (const struct mapping_term *term = source->terms; term < source->terms + source->term_count;
         term++)
        end = stpcpy(end, term->text ? term->text : value_text(in->slots[term->slot]));
    return value_new_text(in->arena, text);
}

static const struct value *value_of(const struct reading *in, const struct mapping_field *field) {
    for (size_t i = 0; i < field->source_count; i++) {
        const struct mapping_source *source = &field->sources[i];
        const struct value *value = source->term_count == 1 && !source->terms->text
                                        ? in->slots[source->terms->slot]
                                        : fill_template(in, source);
        if (source->changes && !is_empty(in->mapping, value))
            value = change(source, value, in->arena);
        if (!is_empty(in->mapping, value))
            return value;
    }
    return NULL;
}

static void emit(const struct reading *in, const struct mapping_case *entry,
                 struct decoder *decoder) {
    struct draft draft = {.event = {.kind = entry->kind, .forked = entry->forked}};
    if (entry->kind == EVENT_FILE)
        draft.event.file.action = (enum file_action)entry->action;
    else if (entry->kind == EVENT_CONTAINER)
        draft.event.container_action = (enum container_action)entry->action;
    const struct value *items = NULL;
    for (size_t i = 0; i < entry->fields.count; i++) {
        const struct value *value = value_of(in, &entry->fields.items[i]);
        if (entry->fields.items[i].target == entry->for_each)
            items = value;
        else if (value)
            target_set(entry->fields.items[i].target, decoder, &draft, value);
    }
    decoder->timeless = entry->kind == EVENT_PACKAGE;
    if (entry->each && value_text(items))
        items = regex_extract_all(entry->each, value_text(items), MAX_ITEMS + 1, in->arena);
    if (!value_items(items))
        draft_emit(&draft, decoder, in->mapping->quoting);
    size_t count = 0;
    VALUE_EACH(item, items) {
        if (++count > MAX_ITEMS) {
            decoder_refuse(decoder, "the record lists more than 1,000 items; the rest are lost");
            return;
        }
        struct draft one = draft;
        target_set(entry->for_each, decoder, &one, item);
        draft_emit(&one, decoder, in->mapping->quoting);
    }
}

void mapping_decode(const struct mapping *mapping, struct decoder *decoder,
                    const struct value *record) {
    const struct reading in = {mapping, &decoder->arena,
                               path_index_find(&mapping->paths, record, &decoder->arena)};
    for (const struct mapping_case *entry = mapping->cases;
         entry < mapping->cases + mapping->case_count; entry++) {
        if (!all_pass(&in, entry->when) || (entry->unless.count && all_pass(&in, entry->unless)))
            continue;
        if (entry->skip)
            decoder_skip(decoder, entry->skip);
        else if (entry->unreadable)
            decoder_refuse(decoder, entry->unreadable);
        else
            emit(&in, entry, decoder);
        if (!entry->goes_on)
            return;
    }
    decoder_skip(decoder, "a kind of record that holds no evidence of agents");
}
