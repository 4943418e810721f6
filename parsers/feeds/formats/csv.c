/* Records as rows of CSV (RFC 4180) under a header, in the dialects that spreadsheets and log
 * stores save. */
#include "parsers/feeds/formats.h"
#include "parsers/feeds/formats/kibana.h"
#include "parsers/feeds/syntax/cells.h"
#include "parsers/feeds/syntax/encoding.h"
#include "parsers/feeds/unwrap/unwrap.h"

enum { MAX_ROW_LINES = 1000 };

enum header { NO_HEADER, FLAT_TABLE, KIBANA_EXPORT, OTHER_EXPORT };

struct csv {
    enum header header;
    struct arena headings_arena;
    char *headings[MAX_CELLS];
    size_t column_count;
    char separator;
    struct buffer held; /* the lines of a row whose quote is still open */
    size_t held_lines;
    struct feed_position held_start;
    struct buffer converted;
};

/* A header's cells are names, never times or records. */
static enum header header_of_cells(struct decoder *decoder, char *const *cells, size_t count) {
    struct value headings = {.type = VALUE_OBJECT};
    size_t known = 0;
    bool carries = false;
    for (size_t i = 0; i < count; i++) {
        const char *name = cells[i] + strspn(cells[i], "# ");
        if (is_digit(*cells[i]) || strstr(name, "\":") || strchr(name, '='))
            return NO_HEADER;
        known += table_has_column(name);
        carries |= is_carrier_key(name);
        value_add(&decoder->arena, &headings, name, "0");
    }
    if (value_at(&headings, "_raw"))
        return OTHER_EXPORT;
    if ((carries && count > 1) || headings_are_known(decoder, &headings) ||
        kibana_has_ecs(&headings))
        if (known < 3 || !table_format.recognise(&headings))
            return value_at(&headings, "@timestamp") ? KIBANA_EXPORT : OTHER_EXPORT;
    if (count > known && known >= 3 && !table_format.recognise(&headings))
        return OTHER_EXPORT;
    return known >= 3 || (known == 2 && count == 2) ? FLAT_TABLE : NO_HEADER;
}

static enum header header_in(struct decoder *decoder, const char *line, char *separator) {
    char *cells[MAX_CELLS];
    bool alone = !strpbrk(line, ",;\t|");
    for (const char *candidate = ",;\t|"; *candidate; candidate++) {
        if (!alone && !strchr(line, *candidate))
            continue;
        struct cutting row = {arena_strdup(&decoder->arena, line), *candidate, cells, 0};
        enum header header = cut_row(&row, false) == ROW_WHOLE
                                 ? header_of_cells(decoder, cells, row.count)
                                 : NO_HEADER;
        *separator = *candidate;
        if (header || alone)
            return header;
    }
    return NO_HEADER;
}

bool csv_is_header(struct decoder *decoder, const char *line) {
    char separator;
    enum header header =
        header_in(decoder, arena_text(&decoder->arena, line, strcspn(line, "\r\n")), &separator);
    return header && (header != FLAT_TABLE || format_is_allowed(decoder, table_format.name));
}

/* Joined exports repeat the header, or bring another table's. */
static bool take_header(struct csv *csv, struct decoder *decoder, const char *line) {
    if (csv->header == FLAT_TABLE ? !strcasestr(line, "name") : csv->header && strchr(line, ':'))
        return false;
    char separator;
    enum header header = header_in(decoder, line, &separator);
    if (!header)
        return false;
    arena_reset(&csv->headings_arena);
    struct cutting row = {arena_strdup(&csv->headings_arena, line + strspn(line, "# ")), separator,
                          csv->headings, 0};
    cut_row(&row, false);
    csv->header = header;
    csv->separator = separator;
    csv->column_count = row.count;
    return true;
}

static void refuse(const struct csv *csv, struct decoder *decoder, struct feed_position start,
                   const char *reason) {
    decoder_report(decoder, csv->header == FLAT_TABLE ? table_format.name : NULL, start,
                   OUTCOME_UNREADABLE, reason);
}

static void decode_cells(const struct csv *csv, struct decoder *decoder, const struct cutting *row,
                         struct feed_position start) {
    struct value record = {.type = VALUE_OBJECT};
    for (size_t i = csv->column_count; i-- > 0;) {
        char *cell = i < row->count ? row->cells[i] : NULL;
        /* Which columns a flat table has tells which table it is. */
        if (csv->header == FLAT_TABLE)
            value_add(&decoder->arena, &record, csv->headings[i], cell ? cell : "");
        else if (cell && *cell && csv->header == KIBANA_EXPORT)
            kibana_add_cell(&decoder->arena, &record, csv->headings[i], cell);
        else if (cell && *cell)
            value_add(&decoder->arena, &record, csv->headings[i], cell);
    }
    if (csv->header == FLAT_TABLE)
        decode_as(decoder, &table_format, &record, start);
    else
        unwrap_record(decoder, &record, start);
}

static void take_row(struct csv *csv, struct decoder *decoder, const char *text, size_t size,
                     struct feed_position start) {
    char *cells[MAX_CELLS];
    buffer_truncate(&csv->converted, 0);
    buffer_add_legacy_text(&csv->converted, text, size);
    struct cutting row = {csv->converted.data, csv->separator, cells, 0};
    if (cut_row(&row, false) != ROW_WHOLE) {
        refuse(csv, decoder, start,
               "a quoted cell is not closed, or has text after its closing quote");
        return;
    }
    while (row.count && !*cells[row.count - 1])
        row.count--;
    if (row.count > csv->column_count) {
        refuse(csv, decoder, start,
               "the row has more cells than the header; quote cells that hold the separator");
    } else if (row.count && *cells[0] != '#') {
        decode_cells(csv, decoder, &row, start);
    }
}

static void forget(void *state) {
    struct csv *csv = state;
    buffer_free(&csv->held);
    csv->held_lines = 0;
}

/* The quote never closed, so it was a cut-off row, and the lines after it are rows of their own. */
static void give_up_row(void *state, struct decoder *decoder) {
    struct csv *csv = state;
    const char *line = csv->held.data;
    for (struct feed_position at = csv->held_start; csv->held_lines; csv->held_lines--, at.line++) {
        size_t size = strcspn(line, "\n");
        take_row(csv, decoder, line, size, at);
        line += size + 1;
    }
    forget(csv);
}

static void hold(struct csv *csv, const char *line) {
    if (csv->held_lines++)
        buffer_add_char(&csv->held, '\n');
    buffer_add_text(&csv->held, line);
}

static void take(void *state, struct decoder *decoder, char *line, struct feed_position start) {
    struct csv *csv = state;
    if (csv->held_lines) {
        enum row_status status = cut_row(&(struct cutting){line, csv->separator, NULL, 0}, true);
        if (status != ROW_STRAY_QUOTE && csv->held_lines < MAX_ROW_LINES &&
            csv->held.size + strlen(line) < FEED_MAX_RECORD) {
            hold(csv, line);
            if (status == ROW_WHOLE) {
                take_row(csv, decoder, csv->held.data, csv->held.size, csv->held_start);
                forget(csv);
            }
            return;
        }
        give_up_row(csv, decoder);
    }
    if (take_header(csv, decoder, line) || !csv->separator)
        return;
    if (strchr(line, '"') &&
        cut_row(&(struct cutting){line, csv->separator, NULL, 0}, false) == ROW_OPEN) {
        csv->held_start = start;
        hold(csv, line);
    } else {
        take_row(csv, decoder, line, strlen(line), start);
    }
}

static void hold_back(const void *state, struct feed_position *position) {
    const struct csv *csv = state;
    if (csv->held_lines)
        *position = csv->held_start;
}

static void release(void *state) {
    struct csv *csv = state;
    forget(csv);
    buffer_free(&csv->converted);
    arena_free(&csv->headings_arena);
}

const struct line_syntax csv_syntax = {.has_titles = true,
                                       .state_size = sizeof(struct csv),
                                       .take = take,
                                       .end = give_up_row,
                                       .hold_back = hold_back,
                                       .forget = forget,
                                       .release = release};
