#include "sensor/facts/identity.h"

#include <stdio.h>
#include <strings.h>

#include "parsers/base/text.h"

/* With more hosts of one name than this, comparing each pair is not worth it: none can be joined.
 */
enum { MAX_JOINED = 256 };

size_t short_name_length(const char *name) {
    struct ip address;
    return ip_parse(name, &address) ? strlen(name) : strcspn(name, ".");
}

const char *host_partition(const struct identity *identity, char out[PARTITION_SIZE]) {
    bool by_id = identity->id && (!identity->name || !identity->tool);
    const char *key = by_id ? identity->id : identity->name;
    size_t length = by_id ? strlen(key) : short_name_length(key);
    snprintf(out, PARTITION_SIZE, HOST_PARTITION "%.*s", (int)MIN(length, PARTITION_SIZE), key);
    return text_lower(out);
}

const char *address_partition(const char *site, struct ip address, char out[PARTITION_SIZE]) {
    char text[IP_TEXT_SIZE];
    snprintf(out, PARTITION_SIZE, ADDRESS_PARTITION "%.200s/%s", site, ip_format(address, text));
    return out;
}

bool identity_equal(const struct identity *a, const struct identity *b) {
    return text_equal(a->id, b->id) && text_equal(a->name, b->name) && text_equal(a->tool, b->tool);
}

bool identity_from_feed(const struct identity *identity) {
    return identity->tool && !text_equal(identity->tool, "dhcp") &&
           !text_equal(identity->tool, "config");
}

/* NULL for a short name. The suffix of multicast DNS says nothing about which host it is. */
static const char *domain_of(const struct identity *identity) {
    if (!identity->name)
        return NULL;
    const char *domain = identity->name + short_name_length(identity->name);
    bool empty = !*domain || text_equal(domain, ".") || strcasecmp(domain, ".local") == 0 ||
                 strcasecmp(domain, ".localdomain") == 0;
    return empty ? NULL : domain;
}

static bool same_id(const struct identity *a, const struct identity *b) {
    return a->id && b->id && strcasecmp(a->id, b->id) == 0;
}

/* Its token covers the full name only, so it must not join another feed by the short one. */
static bool is_confined(const struct identity *identity) {
    size_t length = identity->id && identity->name ? strlen(identity->name) : 0;
    return length && strncasecmp(identity->id, identity->name, length) == 0 &&
           identity->id[length] == SCOPED_ID_MARK && short_name_length(identity->name) < length;
}

bool identities_conflict(const struct identity *a, const struct identity *b) {
    if (same_id(a, b))
        return false;
    if ((is_confined(a) || is_confined(b)) && identity_from_feed(a) && identity_from_feed(b) &&
        (!a->name || !b->name || strcasecmp(a->name, b->name) != 0))
        return true;
    if (a->id && b->id && text_equal(a->tool, b->tool))
        return true;
    const char *ours = domain_of(a), *theirs = domain_of(b);
    return ours && theirs && strcasecmp(ours, theirs) != 0;
}

/* Whether everything that `identity` could be is one host. */
static bool only_one_fits(const struct identity *identity, const struct identity *all,
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (identities_conflict(identity, &all[i]))
            continue;
        for (size_t j = 0; j < i; j++)
            if (!identities_conflict(identity, &all[j]) && identities_conflict(&all[i], &all[j]))
                return false;
    }
    return true;
}

static bool has_better_id(const struct identity *a, const struct identity *b) {
    if (!a->id || !b->id)
        return a->id != NULL;
    int order = text_order(a->tool, b->tool);
    return (order ? order : strcmp(a->id, b->id)) < 0;
}

/* A feed's spelling beats others, a full name beats a short one, and lower case beats upper. */
static bool has_better_name(const struct identity *a, const struct identity *b) {
    if (!a->name || !b->name)
        return a->name != NULL;
    if (identity_from_feed(a) != identity_from_feed(b))
        return identity_from_feed(a);
    return strlen(a->name) != strlen(b->name) ? strlen(a->name) > strlen(b->name)
                                              : strcmp(a->name, b->name) > 0;
}

static const char *id_from_name(const struct identity *identity, bool whole, struct arena *arena) {
    size_t length = whole ? strlen(identity->name) : short_name_length(identity->name);
    return text_lower(arena_text(arena, identity->name, length));
}

void identities_resolve(const struct identity *identities, size_t count, struct resolved_host *out,
                        struct arena *arena) {
    bool *joinable = arena_alloc(arena, count * sizeof *joinable), all_one = true;
    for (size_t i = 0; i < count; i++) {
        joinable[i] = count <= MAX_JOINED && only_one_fits(&identities[i], identities, count);
        for (size_t j = 0; j < i && all_one; j++)
            all_one = !identities_conflict(&identities[i], &identities[j]);
    }
    for (size_t i = 0; i < count; i++) {
        const struct identity *own = &identities[i], *by_id = own, *by_name = own;
        for (size_t j = 0; j < count && count <= MAX_JOINED; j++) {
            const struct identity *other = &identities[j];
            if (!same_id(own, other) &&
                (!joinable[i] || !joinable[j] || identities_conflict(own, other)))
                continue;
            by_id = has_better_id(other, by_id) ? other : by_id;
            by_name = has_better_name(other, by_name) ? other : by_name;
        }
        /* The short name serves as the id where it can, so a full name that comes later changes
         * no session's id. */
        out[i] = (struct resolved_host){.id = by_id->id ? by_id->id
                                                        : id_from_name(by_name, !all_one, arena),
                                        .name = by_name->name ? by_name->name : by_id->id,
                                        .ambiguous = !joinable[i] && !by_id->id};
    }
}
