/* Memory for large tables: zeroed, aligned to a cache line, and resident only once touched. */
#pragma once
#include "parsers/base/base.h"

void *region_new(size_t size);               /* NULL if it cannot allocate */
void region_free(void *region, size_t size); /* accepts NULL */
