/* One row of CSV (RFC 4180) into its cells. */
#pragma once
#include "parsers/base/base.h"

enum { MAX_CELLS = 1024 };
enum row_status { ROW_WHOLE, ROW_OPEN, ROW_STRAY_QUOTE };

/* Cuts the cells out of `at` in place. With `cells` NULL it changes nothing. */
struct cutting {
    char *at;
    char separator;
    char **cells;
    size_t count;
};

/* `quoted` says that the row goes on inside a quote that an earlier line opened. */
enum row_status cut_row(struct cutting *row, bool quoted);
