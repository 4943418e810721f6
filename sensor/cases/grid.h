/* Rows of text for a terminal or a spreadsheet. Whatever a cell holds, it stays text. */
#pragma once
#include <stdio.h>

#include "parsers/base/arena.h"

/* Set `headings`, which end with NULL, and leave the rest zero. */
struct grid {
    const char *const *headings;
    const char **cells;
    size_t count;
    struct arena arena;
};

void grid_add(struct grid *grid, const char *text); /* the next cell; copies it; NULL is unknown */
void grid_add_row(struct grid *grid, const char *const *cells, size_t count);
void grid_add_count(struct grid *grid, uint64_t count);
/* Both free the cells. */
void grid_print(struct grid *grid, FILE *out);
void grid_print_csv(struct grid *grid, FILE *out);
