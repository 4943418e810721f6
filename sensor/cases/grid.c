#include "sensor/cases/grid.h"

#include <inttypes.h>
#include <string.h>

#include "parsers/base/text.h"

/* A longer cell pushes its own row to the right, and not every row. */
enum { WIDEST_COLUMN = 40, GAP = 2 };

void grid_add(struct grid *grid, const char *text) {
    struct buffer printable = {0};
    buffer_add_printable(&printable, text ?: "");
    const char *cell = text ? arena_strdup(&grid->arena, printable.data ?: "") : NULL;
    ARENA_PUSH(&grid->arena, grid->cells, grid->count, cell);
    buffer_free(&printable);
}

void grid_add_row(struct grid *grid, const char *const *cells, size_t count) {
    for (size_t i = 0; i < count; i++)
        grid_add(grid, cells[i]);
}

void grid_add_count(struct grid *grid, uint64_t count) {
    grid_add(grid, arena_printf(&grid->arena, "%" PRIu64, count));
}

static size_t column_count(const struct grid *grid) {
    size_t count = 1;
    while (grid->headings[count])
        count++;
    return count;
}

/* The headings come first. */
static const char *cell_at(const struct grid *grid, size_t columns, size_t index) {
    return index < columns ? grid->headings[index] : grid->cells[index - columns];
}

static size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += (*text & 0xc0) != 0x80;
    return width;
}

void grid_print(struct grid *grid, FILE *out) {
    size_t columns = column_count(grid), total = columns + grid->count, padding = 0;
    size_t *widths = arena_alloc(&grid->arena, columns * sizeof *widths);
    for (size_t i = 0; i < total; i++) {
        size_t width = width_of(cell_at(grid, columns, i) ?: "-");
        if (width <= WIDEST_COLUMN)
            widths[i % columns] = MAX(widths[i % columns], width);
    }
    for (size_t i = 0; i < total; i++) {
        const char *text = cell_at(grid, columns, i) ?: "-";
        if (*text) {
            fprintf(out, "%*s%s", (int)padding, "", text);
            padding = 0;
        }
        padding += widths[i % columns] - MIN(width_of(text), widths[i % columns]) + GAP;
        if (i % columns == columns - 1) {
            fputc('\n', out);
            padding = 0;
        }
    }
    arena_free(&grid->arena);
}

/* A spreadsheet takes a cell that starts with = + - or @ for a formula, and some split at ';'. */
static void print_csv_cell(const char *text, FILE *out) {
    bool quoted = strpbrk(text, ",;\"") != NULL;
    fputs(quoted ? "\"" : "", out);
    for (const char *at = text; *at; at++) {
        char next = at[strspn(at, " \"")];
        if ((at == text || at[-1] == ';') && next && strchr("=+-@", next))
            fputc('\'', out);
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(quoted ? "\"" : "", out);
}

void grid_print_csv(struct grid *grid, FILE *out) {
    size_t columns = column_count(grid);
    for (size_t i = 0; i < columns + grid->count; i++) {
        print_csv_cell(cell_at(grid, columns, i) ?: "", out);
        fputs(i % columns == columns - 1 ? "\r\n" : ",", out);
    }
    arena_free(&grid->arena);
}
