#pragma once
#include "parsers/wire/sql/tokens.h"

/* Whether a WHERE condition plainly holds for every row, like `1=1` or `id = 7 OR true`. */
bool condition_fits_all_rows(struct tokens condition);
