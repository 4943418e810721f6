#include "parsers/feeds/mapping/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* Of backtracking, so that one line cannot stall a feed. */
enum { MATCH_LIMIT = 1000000 };

struct regex {
    pcre2_code *code;
    pcre2_match_context *limits;
    uint32_t group_count, name_count, name_size;
    const uint8_t *names; /* each is a group's number in two bytes, and then its name */
    struct regex *next;
};

static void *allocate(size_t size, void *arena) {
    return arena_alloc(arena, size);
}

static void leave(void *block, void *arena) {
    (void)block;
    (void)arena;
}

const struct regex *regex_compile(struct arena *arena, const char *pattern, struct regex **all,
                                  const char **fault) {
    pcre2_general_context *memory = pcre2_general_context_create(allocate, leave, arena);
    struct regex *regex = arena_alloc(arena, sizeof *regex);
    int cause;
    PCRE2_SIZE offset;
    regex->code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_NEVER_UTF | PCRE2_DOTALL,
                      &cause, &offset, pcre2_compile_context_create(memory));
    if (!regex->code) {
        PCRE2_UCHAR text[128];
        pcre2_get_error_message(cause, text, sizeof text);
        *fault = arena_printf(arena, "%s at character %zu", (const char *)text, offset + 1);
        return NULL;
    }
    regex->next = *all;
    *all = regex;
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    regex->limits = pcre2_match_context_create(memory);
    pcre2_set_match_limit(regex->limits, MATCH_LIMIT);
    pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->group_count);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &regex->name_count);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &regex->name_size);
    pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, (void *)&regex->names);
    return regex;
}

void regex_free_all(struct regex *all) {
    for (; all; all = all->next)
        pcre2_code_free(all->code);
}

/* The start and end of each group, or NULL. */
static const PCRE2_SIZE *match(const struct regex *regex, const char *text, struct arena *arena) {
    pcre2_match_data *data = pcre2_match_data_create(regex->group_count + 1, NULL);
    const PCRE2_SIZE *spans = NULL;
    if (data && pcre2_match(regex->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, data,
                            regex->limits) > 0)
        spans = arena_copy(arena, pcre2_get_ovector_pointer(data),
                           2 * sizeof *spans * (regex->group_count + 1));
    pcre2_match_data_free(data);
    return spans;
}

static const char *group_text(const char *text, const PCRE2_SIZE *spans, size_t group,
                              struct arena *arena) {
    PCRE2_SIZE start = spans[2 * group], end = spans[2 * group + 1];
    return start < end ? arena_text(arena, text + start, end - start) : NULL;
}

const char *regex_extract(const struct regex *regex, const char *text, struct arena *arena) {
    const PCRE2_SIZE *spans = match(regex, text, arena);
    return spans ? group_text(text, spans, regex->group_count > 0, arena) : NULL;
}

const struct value *regex_extract_all(const struct regex *regex, const char *text, size_t most,
                                      struct arena *arena) {
    struct value list = {.type = VALUE_LIST}, **link = &list.first;
    for (const PCRE2_SIZE *spans; most-- && (spans = match(regex, text, arena)) && spans[1];
         text += spans[1]) {
        const char *item = group_text(text, spans, regex->group_count > 0, arena);
        if (item) {
            *link = value_new_text(arena, item);
            link = &(*link)->next;
        }
    }
    return arena_copy(arena, &list, sizeof list);
}

struct value *regex_groups(const struct regex *regex, const char *text, struct arena *arena) {
    const PCRE2_SIZE *spans = match(regex, text, arena);
    if (!spans)
        return NULL;
    struct value *object = value_new_object(arena);
    for (size_t i = 0; i < regex->name_count; i++) {
        const uint8_t *entry = regex->names + i * regex->name_size;
        const char *group = group_text(text, spans, (size_t)entry[0] << 8 | entry[1], arena);
        if (group)
            value_add(arena, object, (const char *)entry + 2, group);
    }
    return object;
}
