/* One record as a tree, whether it was written as JSON, XML or a table's row. Every function
 * accepts NULL for a value that is not there. */
#pragma once
#include <string.h>

#include "parsers/base/arena.h"
#include "parsers/base/ip.h"

enum value_type { VALUE_NULL, VALUE_TEXT, VALUE_LIST, VALUE_OBJECT };

struct value {
    const char *key;  /* in an object */
    const char *text; /* numbers and booleans too, as they were written */
    struct value *first, *next;
    uint32_t key_size;
    enum value_type type;
};

struct value *value_new_object(struct arena *arena);
struct value *value_new_text(struct arena *arena, const char *text); /* keeps the pointer */
/* The same on the stack, for a text that is handed to something which takes a value. */
#define TEXT_VALUE(pointer) (&(struct value){.type = VALUE_TEXT, .text = (pointer)})
/* Adds a member at the front; lookups do not depend on the order. Keeps both pointers. */
struct value *value_add(struct arena *arena, struct value *object, const char *key,
                        const char *text);

/* "a.b" finds both {"a": {"b": 1}} and {"a.b": 1}. Failing those it finds {"a_b": 1},
 * as shippers write it for stores that forbid dots. Letter case matters. Null gives NULL. */
const struct value *value_find(const struct value *object, const char *path, size_t size);
/* Inline, since most paths are literals, whose length the compiler knows. */
static inline const struct value *value_at(const struct value *object, const char *path) {
    return object ? value_find(object, path, strlen(path)) : NULL;
}
/* The object at `key`, with the members that are written "key.name" beside it moved in. */
const struct value *value_gather(struct arena *arena, const struct value *object, const char *key);
/* The first of several paths that holds something other than "". */
static inline const struct value *value_first_of(const struct value *object,
                                                 const char *const *paths) {
    for (; object && *paths; paths++) {
        const struct value *found = value_at(object, *paths);
        if (found && (found->type != VALUE_TEXT || found->text[0]))
            return found;
    }
    return NULL;
}
#define VALUE_ANY(object, ...) value_first_of(object, (const char *const[]){__VA_ARGS__, NULL})
/* Whether `key` is the first `size` bytes of `path`, with underscores for any of its dots. */
bool key_lost_dots(const char *key, const char *path, size_t size);
/* Whether `key` is `name` in any letter case and with any punctuation, as "File Path" is
 * "file_path". `name` is in lower case. */
bool key_resembles(const char *key, const char *name);

/* NULL for "". A list gives its first item, as tools that allow both intend. */
const char *value_text(const struct value *value);
#define TEXT_AT(object, ...) value_text(VALUE_ANY(object, __VA_ARGS__))
/* Takes 12, "12" and 12.0. */
int64_t value_number(const struct value *value, int64_t absent);
bool value_true(const struct value *value);                    /* true, "true" or 1 */
bool value_holds(const struct value *value, const char *text); /* is it, or lists it */

static inline bool value_is_object(const struct value *value) {
    return value && value->type == VALUE_OBJECT;
}

/* The first item of a list, or the value itself where it is no list. */
static inline const struct value *value_items(const struct value *value) {
    return value && value->type == VALUE_LIST ? value->first : value;
}

/* The first member of an object, each of which has a key. NULL for anything else. */
static inline struct value *object_members(const struct value *value) {
    return value_is_object(value) ? value->first : NULL;
}

/* The first member of an object, or the first item of a list. */
static inline const struct value *value_members(const struct value *value) {
    return value ? value->first : NULL;
}

/* Each item of a list, or the value itself where it is no list. */
#define VALUE_EACH(item, source)                                                                   \
    for (const struct value *item##_all = (source), *item = value_items(item##_all); item;         \
         item = item == item##_all ? NULL : item->next)
