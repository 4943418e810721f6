/* Rows of the flat tables as CSV (RFC 4180), in the dialects that spreadsheets save. */
#include "parsers/feeds/formats.h"
#include "parsers/feeds/syntax/encoding.h"

enum { MAX_COLUMNS = 1024, MAX_ROW_LINES = 1000 };

struct csv {
    struct arena headings_arena;
    char *headings[MAX_COLUMNS];
    size_t column_count;
    char separator;
    struct buffer held; /* the lines of a row whose quote is still open */
    size_t held_lines;
    struct feed_position held_start;
    struct buffer converted;
};

enum row_status { ROW_WHOLE, ROW_OPEN, ROW_STRAY_QUOTE };

/* Cuts the cells out of `at` in place. With `cells` NULL it changes nothing. */
struct cutting {
    char *at;
    char separator;
    char **cells;
    size_t count;
};

static void skip_spaces(struct cutting *row) {
    while (*row->at == ' ' || (*row->at == '\t' && row->separator != '\t'))
        row->at++;
}

/* From after the opening quote. Gives the cell's end, or NULL if the quote stays open. */
static char *cut_quoted(struct cutting *row) {
    char *to = row->at;
    for (; *row->at; row->at++, to++) {
        if (*row->at == '"' && *++row->at != '"') {
            skip_spaces(row);
            return to;
        }
        if (row->cells)
            *to = *row->at;
    }
    return NULL;
}

static char *cut_plain(struct cutting *row) {
    const char *start = row->at;
    char *end = row->at = strchrnul(row->at, row->separator);
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return end;
}

static enum row_status cut_row(struct cutting *row, bool quoted) {
    for (;; row->at++, quoted = false) {
        if (!quoted) {
            skip_spaces(row);
            quoted = *row->at == '"';
            row->at += quoted;
        }
        char *cell = row->at, *end = quoted ? cut_quoted(row) : cut_plain(row);
        if (!end)
            return ROW_OPEN;
        char after = *row->at;
        if (after && after != row->separator)
            return ROW_STRAY_QUOTE;
        if (row->cells && row->count < MAX_COLUMNS) {
            *end = '\0';
            row->cells[row->count++] = cell;
        }
        if (!after)
            return ROW_WHOLE;
    }
}

/* The separator that makes the line a header, or 0. A header's cells are names, never times. */
static char header_separator(struct arena *arena, const char *line) {
    char *cells[MAX_COLUMNS];
    for (const char *separator = ",;\t|"; *separator; separator++) {
        if (!strchr(line, *separator))
            continue;
        struct cutting row = {arena_strdup(arena, line), *separator, cells, 0};
        size_t known = 0;
        bool has_data = cut_row(&row, false) != ROW_WHOLE;
        for (size_t i = 0; i < row.count; i++) {
            known += table_has_column(cells[i] + strspn(cells[i], "# "));
            has_data |= *cells[i] >= '0' && *cells[i] <= '9';
        }
        if (known >= 3 && !has_data)
            return *separator;
        if (known == 2 && row.count == 2)
            return *separator;
    }
    return 0;
}

static bool starts(struct arena *arena, const char *line) {
    return header_separator(arena, arena_text(arena, line, strcspn(line, "\r\n")));
}

/* Joined exports repeat the header, or bring another table's. */
static bool take_header(struct csv *csv, struct decoder *decoder, const char *line) {
    if (csv->separator && !strcasestr(line, "name"))
        return false;
    char separator = header_separator(&decoder->arena, line);
    if (!separator)
        return false;
    arena_reset(&csv->headings_arena);
    struct cutting row = {arena_strdup(&csv->headings_arena, line + strspn(line, "# ")), separator,
                          csv->headings, 0};
    cut_row(&row, false);
    csv->separator = separator;
    csv->column_count = row.count;
    return true;
}

static void refuse(struct decoder *decoder, struct feed_position start, const char *reason) {
    decoder_report(decoder, table_format.name, start, OUTCOME_UNREADABLE, reason);
}

static void take_row(struct csv *csv, struct decoder *decoder, const char *text, size_t size,
                     struct feed_position start) {
    char *cells[MAX_COLUMNS];
    buffer_truncate(&csv->converted, 0);
    buffer_add_legacy_text(&csv->converted, text, size);
    struct cutting row = {csv->converted.data, csv->separator, cells, 0};
    if (cut_row(&row, false) != ROW_WHOLE) {
        refuse(decoder, start, "a quoted cell is not closed, or has text after its closing quote");
        return;
    }
    while (row.count && !*cells[row.count - 1])
        row.count--;
    if (row.count > csv->column_count) {
        refuse(decoder, start,
               "the row has more cells than the header; quote cells that hold the separator");
    } else if (row.count && *cells[0] != '#') {
        struct value record = {.type = VALUE_OBJECT};
        for (size_t i = csv->column_count; i-- > 0;)
            value_add(&decoder->arena, &record, csv->headings[i], i < row.count ? cells[i] : "");
        decode_as(decoder, &table_format, &record, start);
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

const struct line_syntax csv_syntax = {.format = &table_format,
                                       .starts = starts,
                                       .has_titles = true,
                                       .state_size = sizeof(struct csv),
                                       .take = take,
                                       .end = give_up_row,
                                       .hold_back = hold_back,
                                       .forget = forget,
                                       .release = release};
