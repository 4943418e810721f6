/* Kibana's CSV holds values as its screen shows them. */
#pragma once
#include "parsers/feeds/syntax/value.h"

bool kibana_has_ecs(const struct value *headings);
/* Adds the value that `cell` shows, if any. Keeps both pointers, and may change the cell. */
void kibana_add_cell(struct arena *arena, struct value *record, const char *heading, char *cell);
