#include "parsers/feeds/formats/kibana.h"

#include "parsers/base/text.h"

bool kibana_has_ecs(const struct value *headings) {
    return value_at(headings, "@timestamp") &&
           VALUE_ANY(headings, "event.action", "event.category", "event.code");
}

static bool holds_list(const char *heading) {
    static const char *const endings[] = {".args",      "event.action", "event.category",
                                          "event.type", "host.ip",      "dns.resolved_ip"};
    for (size_t i = 0; i < COUNT(endings); i++)
        if (text_ends(heading, endings[i]))
            return true;
    return false;
}

static bool holds_number(const char *heading) {
    return text_ends(heading, "pid") || text_ends(heading, "port") || text_ends(heading, "bytes") ||
           text_ends(heading, "event.code");
}

/* 4,006 */
static void drop_grouping(char *cell) {
    char *to = cell;
    for (; *cell; cell++)
        if (*cell != ',')
            *to++ = *cell;
    *to = '\0';
}

static void split_list(struct arena *arena, struct value *list, char *cell) {
    list->type = VALUE_LIST;
    for (struct value **link = &list->first; cell; link = &(*link)->next) {
        *link = value_new_text(arena, cell);
        if ((cell = strstr(cell, ", "))) {
            *cell = '\0';
            cell += strlen(", ");
        }
    }
}

void kibana_add_cell(struct arena *arena, struct value *record, const char *heading, char *cell) {
    if (text_equal(cell, "-") || text_equal(cell, "'-") || text_equal(cell, "(empty)"))
        return;
    cell += cell[0] == '\'' && cell[1] && strchr("=+-@", cell[1]); /* which disarms a formula */
    if (holds_number(heading))
        drop_grouping(cell);
    struct value *value = value_add(arena, record, heading, cell);
    if (holds_list(heading))
        split_list(arena, value, cell);
}
