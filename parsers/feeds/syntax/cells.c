#include "parsers/feeds/syntax/cells.h"

#include <string.h>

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

enum row_status cut_row(struct cutting *row, bool quoted) {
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
        if (row->cells && row->count < MAX_CELLS) {
            *end = '\0';
            row->cells[row->count++] = cell;
        }
        if (!after)
            return ROW_WHOLE;
    }
}
