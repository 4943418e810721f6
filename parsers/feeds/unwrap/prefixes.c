/* What log viewers put around each line that they print. */
#include "parsers/base/timestamp.h"
#include "parsers/feeds/syntax/json.h"
#include "parsers/feeds/unwrap/layers.h"

/* jq without -r prints a text as a JSON string. */
static const char *without_quotes(struct arena *arena, const char *line) {
    const char *list = arena_printf(arena, "[%s]", line), *fault;
    const struct value *item = value_items(json_read_any(arena, list, strlen(list), &fault));
    return item && !item->next ? item->text : NULL;
}

const char *line_without_prefix(struct arena *arena, const char *line) {
    if (*line == '"')
        return without_quotes(arena, line);
    size_t size = strcspn(line, " \t");
    const char *rest = line + size + strspn(line + size, " \t");
    if (text_starts(line, "[pod/")) /* kubectl logs --prefix */
        return rest;
    if (text_starts(rest, "| ")) /* docker compose logs */
        return rest + strlen("| ");
    nanos time; /* docker logs --timestamps, and CloudWatch's exports */
    return *rest && size > strlen("2026-10-05T") && line[10] == 'T' &&
                   time_parse(line, size, &time) == TIME_OK
               ? rest
               : NULL;
}
