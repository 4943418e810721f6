#include "sensor/engine/correlate/approvals.h"

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"

enum mismatch {
    MISMATCH_TIME = 1 << 0,
    MISMATCH_PROVIDER = 1 << 1,
    MISMATCH_DHCP = 1 << 2,
    MISMATCH_USER = 1 << 3,
    MISMATCH_HOST = 1 << 4,
    MISMATCH_AGENT = 1 << 5,
};

static bool fits_host(const char *pattern, const struct resolved_host *host) {
    char short_name[PARTITION_SIZE] = "";
    memcpy(short_name, host->name, MIN(short_name_length(host->name), sizeof short_name - 1));
    return text_glob(pattern, host->name) || text_glob(pattern, short_name) ||
           text_glob(pattern, host->id);
}

/* A Windows account also fits without its domain. */
static bool fits_users(const char *pattern, struct text_list users) {
    for (size_t i = 0; i < users.count; i++) {
        const char *user = users.items[i], *bare = user ? strrchr(user, '\\') : NULL;
        if (!user || !(text_glob(pattern, user) || (bare && text_glob(pattern, bare + 1))))
            return false;
    }
    return users.count > 0;
}

static unsigned mismatches(const struct approval *approval, const struct applicant *applicant) {
    unsigned found = 0;
    if (approval->agent && !(applicant->agent && text_glob(approval->agent, applicant->agent)))
        found |= MISMATCH_AGENT;
    if (approval->host && !fits_host(approval->host, applicant->host))
        found |= MISMATCH_HOST;
    else if (approval->host && applicant->host_from_dhcp)
        found |= MISMATCH_DHCP;
    if (approval->user && !fits_users(approval->user, applicant->users))
        found |= MISMATCH_USER;
    if (applicant->time < approval->starts ||
        (approval->expires && applicant->time >= approval->expires))
        found |= MISMATCH_TIME;
    return found;
}

static const char *explain(struct arena *arena, const struct approval *approval, unsigned found,
                           nanos at, const char *uncovered) {
    char time[TIME_TEXT_SIZE];
    if (found & MISMATCH_AGENT)
        return arena_printf(arena, "it is for the agent %s", approval->agent);
    if (found & MISMATCH_HOST)
        return arena_printf(arena, "it is for the host %s", approval->host);
    if (found & MISMATCH_USER)
        return arena_printf(arena, "it is for the user %s", approval->user);
    if (found & MISMATCH_DHCP)
        return "the host's name is known only from DHCP, where anyone can claim one";
    if ((found & MISMATCH_TIME) && at < approval->starts)
        return arena_printf(arena, "it starts at %s", time_format(approval->starts, time));
    if (found & MISMATCH_TIME)
        return arena_printf(arena, "it expired at %s", time_format(approval->expires, time));
    return arena_printf(arena, "it does not cover the provider %s", uncovered);
}

/* Near means that it fails in one way, and is about this agent, host or user in another. */
static bool is_near(const struct approval *approval, unsigned found) {
    unsigned stated = (approval->agent ? MISMATCH_AGENT : 0U) |
                      (approval->host ? MISMATCH_HOST : 0U) | (approval->user ? MISMATCH_USER : 0U);
    return (found & (found - 1)) == 0 && (stated & ~found);
}

signal_set approvals_apply(struct approval_list approvals, const struct applicant *applicant,
                           struct arena *arena, struct judgement *judgement) {
    struct text_list providers = applicant->providers;
    bool *covered = arena_alloc(arena, providers.count + 1);
    const struct approval *first = NULL;
    signal_set allowed = 0;
    unsigned nearest = ~0U;
    for (size_t i = 0; i < approvals.count; i++) {
        const struct approval *approval = approvals.items[i];
        unsigned found = mismatches(approval, applicant);
        bool helps = providers.count == 0;
        for (size_t j = 0; j < providers.count && !found; j++)
            if (!approval->providers.count ||
                list_has_glob(approval->providers, providers.items[j]))
                helps = covered[j] = true;
        if (!found && helps) {
            first = first ?: approval;
            allowed |= approval->allow_signals;
        }
        found = found ?: MISMATCH_PROVIDER;
        if (found < nearest && is_near(approval, found)) {
            nearest = found;
            judgement->nearest = approval;
        }
    }
    size_t uncovered = 0;
    while (uncovered < providers.count && covered[uncovered])
        uncovered++;
    if (first && uncovered == providers.count) {
        judgement->approval = first;
        judgement->nearest = NULL;
    } else if (judgement->nearest) {
        judgement->mismatch =
            explain(arena, judgement->nearest, nearest, applicant->time,
                    uncovered < providers.count ? providers.items[uncovered] : "");
    }
    return allowed;
}
