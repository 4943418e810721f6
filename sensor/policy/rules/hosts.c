#include "sensor/policy/rules/hosts.h"

#include "parsers/base/ascii.h"
#include "sensor/policy/rules/paths.h"

#define REGION "{region}"

enum { EXACT_RANK = 1000 };

struct host_pattern {
    const char *text;
    const char *tail; /* what follows the last wildcard */
    size_t tail_length, rank;
    const void *value;
};

static const char *last_two_labels(const char *name, size_t length) {
    const char *at = name + length;
    for (unsigned dots = 0; at > name; at--)
        if (at[-1] == '.' && ++dots == 2)
            break;
    return at;
}

static bool is_region(const char *label, size_t length) {
    size_t dashes = 0;
    for (size_t i = 0; i < length; i++) {
        dashes += label[i] == '-';
        if (is_digit(label[i]))
            return dashes >= 2 && label[i - 1] == '-' && length - i <= 2;
    }
    return false;
}

static const char *label_start(const char *text, const char *end) {
    while (end > text && end[-1] != '.')
        end--;
    return end;
}

static bool host_pattern_fits(const char *pattern, const char *name, size_t length) {
    const char *pattern_end = pattern + strlen(pattern), *name_end = name + length;
    for (;;) {
        const char *wanted = label_start(pattern, pattern_end);
        const char *label = label_start(name, name_end);
        size_t wanted_length = (size_t)(pattern_end - wanted), size = (size_t)(name_end - label);
        if (wanted == pattern && wanted_length == 1 && *wanted == '*')
            return size > 0;
        if (*wanted == '{' ? !is_region(label, size)
                           : !part_fits(wanted, wanted_length, label, size))
            return false;
        if (wanted == pattern || label == name)
            return wanted == pattern && label == name;
        pattern_end = wanted - 1;
        name_end = label - 1;
    }
}

bool host_patterns_fit(struct text_list patterns, const char *name) {
    for (size_t i = 0; name && i < patterns.count; i++)
        if (host_pattern_fits(patterns.items[i], name, strlen(name)))
            return true;
    return false;
}

void host_set_add(struct host_set *set, const char *pattern, const void *value,
                  struct arena *arena) {
    size_t length = strlen(pattern), wild = 0;
    const char *tail = pattern;
    for (const char *at = pattern; (at = strpbrk(at, "*}")); tail = ++at)
        wild += *at == '*' ? 1 : strlen(REGION);
    struct host_pattern *entry = arena_alloc(arena, sizeof *entry);
    *entry = (struct host_pattern){pattern, tail, strlen(tail),
                                   wild ? 1 + length - wild : EXACT_RANK, value};
    const char *domain = last_two_labels(pattern, length);
    if (domain < tail)
        filed_add(&set->loose, entry, arena);
    else
        index_add(&set->by_domain, domain, strlen(domain), entry, arena);
}

static const struct host_pattern *best_of(const struct filed *list, const char *name, size_t length,
                                          const struct host_pattern *best) {
    for (; list; list = list->next) {
        const struct host_pattern *entry = list->item;
        bool exact = entry->rank == EXACT_RANK;
        if ((exact ? entry->tail_length != length : entry->tail_length >= length) ||
            (best && best->rank >= entry->rank) ||
            memcmp(entry->tail, name + length - entry->tail_length, entry->tail_length) != 0)
            continue;
        if (exact || host_pattern_fits(entry->text, name, length))
            best = entry;
    }
    return best;
}

const void *host_set_find(const struct host_set *set, const char *name, size_t length) {
    const char *domain = last_two_labels(name, length);
    const struct filed *near =
        index_find(&set->by_domain, domain, (size_t)(name + length - domain));
    if (!near && !set->loose)
        return NULL;
    const struct host_pattern *best =
        best_of(set->loose, name, length, best_of(near, name, length, NULL));
    return best ? best->value : NULL;
}
