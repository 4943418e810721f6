#include "parsers/feeds/syntax/value.h"

#include <strings.h>

#include "parsers/base/ascii.h"
#include "parsers/base/text.h"

enum { MAX_DIGITS = 18 };

struct value *value_new_object(struct arena *arena) {
    return arena_copy(arena, &(struct value){.type = VALUE_OBJECT}, sizeof(struct value));
}

struct value *value_new_text(struct arena *arena, const char *text) {
    return arena_copy(arena, TEXT_VALUE(text), sizeof(struct value));
}

struct value *value_add(struct arena *arena, struct value *object, const char *key,
                        const char *text) {
    struct value member = {.key = key,
                           .key_size = (uint32_t)strlen(key),
                           .text = text,
                           .type = text ? VALUE_TEXT : VALUE_OBJECT,
                           .next = object->first};
    object->first = arena_copy(arena, &member, sizeof member);
    return object->first;
}

bool key_lost_dots(const char *key, const char *path, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (key[i] != path[i] && (key[i] != '_' || path[i] != '.'))
            return false;
    return true;
}

const struct value *value_find(const struct value *object, const char *path, size_t size) {
    if (!value_is_object(object))
        return NULL;
    const struct value *without_dots = NULL;
    for (const struct value *member = object->first; member; member = member->next) {
        size_t used = member->key_size;
        if (member->key[0] != path[0] || used > size || (used < size && path[used] != '.') ||
            !used || member->key[used - 1] != path[used - 1] || member->type == VALUE_NULL)
            continue;
        bool exact = memcmp(member->key, path, used) == 0;
        if (!exact && (without_dots || !key_lost_dots(member->key, path, used)))
            continue;
        const struct value *found =
            used == size ? member : value_find(member, path + used + 1, size - used - 1);
        if (found && exact)
            return found;
        if (found)
            without_dots = found;
    }
    return without_dots;
}

const struct value *value_gather(struct arena *arena, const struct value *object, const char *key) {
    const struct value *nested = value_at(object, key);
    struct value *gathered = NULL;
    uint32_t size = (uint32_t)strlen(key);
    for (const struct value *member = object_members(object); member; member = member->next) {
        if (member->key_size <= size ||
            (member->key[size] != '.' && (member->key[size] != '_' || nested)) ||
            !text_starts(member->key, key))
            continue;
        if (!gathered) {
            gathered = value_new_object(arena);
            gathered->first = object_members(nested);
        }
        struct value *moved = arena_copy(arena, member, sizeof *member);
        moved->key += size + 1;
        moved->key_size -= size + 1;
        moved->next = gathered->first;
        gathered->first = moved;
    }
    return gathered ? gathered : nested;
}

static bool is_punctuation(char byte) {
    return byte == '_' || byte == ' ' || byte == '-' || byte == '.';
}

bool key_resembles(const char *key, const char *name) {
    for (;; key++, name++) {
        while (is_punctuation(*key))
            key++;
        while (is_punctuation(*name))
            name++;
        if (ascii_lower(*key) != *name)
            return false;
        if (!*name)
            return true;
    }
}

const char *value_text(const struct value *value) {
    value = value_items(value);
    return value && value->type == VALUE_TEXT && value->text[0] ? value->text : NULL;
}

int64_t value_number(const struct value *value, int64_t absent) {
    const char *text = value_text(value);
    if (!text)
        return absent;
    bool negative = *text == '-';
    const char *digits = text + negative, *at = digits;
    int64_t number = 0;
    for (; is_digit(*at) && at - digits < MAX_DIGITS; at++)
        number = number * 10 + (*at - '0');
    if (at == digits)
        return absent;
    if (*at == '.' || *at == ',')
        at += 1 + strspn(at + 1, "0");
    if (*at)
        return absent;
    return negative ? -number : number;
}

bool value_true(const struct value *value) {
    const char *text = value_text(value);
    return text && (strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0);
}

bool value_holds(const struct value *value, const char *text) {
    VALUE_EACH(item, value)
        if (item->type == VALUE_TEXT && strcmp(item->text, text) == 0)
            return true;
    return false;
}
