#include "parsers/base/text_list.h"

#include <stdlib.h>

#include "parsers/base/text.h"

bool list_has(struct text_list list, const char *text) {
    for (size_t i = 0; i < list.count; i++)
        if (text_equal(list.items[i], text))
            return true;
    return false;
}

bool list_has_glob(struct text_list patterns, const char *text) {
    for (size_t i = 0; text && i < patterns.count; i++)
        if (text_glob(patterns.items[i], text))
            return true;
    return false;
}

bool list_selects(struct text_list patterns, const char *text) {
    for (size_t i = patterns.count; text && i--;)
        if (text_glob(patterns.items[i] + (*patterns.items[i] == '!'), text))
            return *patterns.items[i] != '!';
    return false;
}

bool lists_equal(struct text_list a, struct text_list b) {
    for (size_t i = 0; a.count == b.count && i < a.count; i++)
        if (!text_equal(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}

void list_add_all(struct text_list *to, struct text_list more, struct arena *arena) {
    for (size_t i = 0; i < more.count; i++)
        ARENA_PUSH(arena, to->items, to->count, more.items[i]);
}

void list_add_once(struct text_list *list, const char *text, struct arena *arena) {
    if (!list_has(*list, text))
        ARENA_PUSH(arena, list->items, list->count, text);
}

static int by_bytes(const void *a, const void *b) {
    return text_order(*(const char *const *)a, *(const char *const *)b);
}

void list_sort(struct text_list *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, by_bytes);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!kept || !text_equal(list->items[kept - 1], list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}
