/* Lists of texts, which borrow their items. The lists are short, so a search reads them through. */
#pragma once
#include "parsers/base/arena.h"

struct text_list {
    const char **items;
    size_t count;
};

/* A constant array of texts, as a list that is only searched. */
#define LIST_OF(array) ((struct text_list){(const char **)(array), COUNT(array)})

bool list_has(struct text_list list, const char *text);
/* Whether one of the patterns fits, as in text_glob(). None fits NULL. */
bool list_has_glob(struct text_list patterns, const char *text);
/* The same, where the last pattern that fits decides, and one that starts with ! says no. */
bool list_selects(struct text_list patterns, const char *text);
bool lists_equal(struct text_list a, struct text_list b);
void list_add_once(struct text_list *list, const char *text, struct arena *arena); /* NULL too */
/* `to` must be empty, or have grown only by ARENA_PUSH. */
void list_add_all(struct text_list *to, struct text_list more, struct arena *arena);
void list_sort(struct text_list *list); /* by bytes, and without repeats */
