#include <stdlib.h>

#include "parsers/base/text.h"
#include "parsers/base/timestamp.h"
#include "sensor/service/doctor/checks.h"

#define NOTABLE_SKEW (10 * SECOND)

static void check_times(struct diagnoses *all, const struct sample *sample,
                        const struct config *config, const json_t *feed) {
    const char *source = record_text(feed, "source");
    nanos first = record_time(feed, "first"), last = record_time(feed, "last");
    nanos skew = config->limits.max_skew, dead_after = config->health.feed_dead_after;
    nanos ahead = period_ahead(first, last, &sample->flows);
    char from[TIME_TEXT_SIZE], to[TIME_TEXT_SIZE];
    if (!last)
        return;
    if (sample->now && last > sample->now + skew)
        diagnose(all, (struct diagnosis){"clock", DIAGNOSIS_PROBLEM, source, .fix = CLOCK_FIX},
                 "The newest record in %s is %s in the future. That is past limits.max_skew.",
                 source, duration_words(last - sample->now, &all->arena));
    else if (sample->now && dead_after && last < sample->now - dead_after)
        diagnose(all,
                 (struct diagnosis){
                     "feed-age", DIAGNOSIS_WARNING, source,
                     .fix = "Check that its tool still writes, and its clock and time zone."},
                 "The newest record in %s is %s old.", source,
                 duration_words(sample->now - last, &all->arena));
    else if (!sample->now && sample->flows.first && llabs(ahead) > skew)
        diagnose(all,
                 (struct diagnosis){
                     "overlap", DIAGNOSIS_WARNING, source,
                     .fix = "Give a feed of the same period, or check its clock and time zone."},
                 "%s runs from %s to %s, which is %s %s the traffic.", source,
                 time_format(first, from), time_format(last, to),
                 duration_words(ahead, &all->arena), ahead < 0 ? "before" : "after");
}

static const char *missing_signals(const json_t *feed, struct arena *arena) {
    const json_t *signals = json_object_get(feed, "cannot_give");
    struct names list = {0};
    for (size_t i = 0; i < json_array_size(signals); i++)
        names_add(&list, json_string_value(json_array_get(signals, i)), arena);
    return list.count ? arena_printf(arena, " It cannot give %s.", names_words(&list, arena)) : "";
}

/* Gives whether it is a feed at all. */
static bool check_feed(struct diagnoses *all, const json_t *feed) {
    const char *source = record_text(feed, "source"), *error = record_text(feed, "error");
    intmax_t records = record_number(feed, "records"), used = record_number(feed, "used");
    intmax_t unreadable = record_number(feed, "unreadable");
    if (!text_equal(record_text(feed, "kind"), "feed")) {
        diagnose(all, (struct diagnosis){"feed", DIAGNOSIS_WARNING, .subject = source},
                 "%s gives nothing: %s.", source, error ? error : "it is no feed");
        return false;
    }
    bool flawed = !used || unreadable;
    diagnose(all,
             (struct diagnosis){
                 "feed", flawed ? DIAGNOSIS_WARNING : DIAGNOSIS_OK, source,
                 .fix = flawed ? "See what is understood with agenttap decode --events." : NULL},
             "%s is %s: of %jd records, %jd are of use and %jd unreadable.%s", source,
             record_text(feed, "format"), records, used, unreadable,
             missing_signals(feed, &all->arena));
    return true;
}

static void check_clocks(struct diagnoses *all, const struct survey *survey) {
    struct host_clocks clocks = clocks_compare(&survey->clocks, &all->arena);
    size_t measured = clocks.count, skewed = 0;
    for (size_t i = 0; i < measured; i++) {
        const struct host_clock *clock = &clocks.items[i];
        nanos size = llabs(clock->ahead);
        if (size < MIN(NOTABLE_SKEW, survey->config->limits.max_skew) || ++skewed > MAX_LISTED)
            continue;
        bool beyond = size > survey->config->limits.max_skew;
        diagnose(all,
                 (struct diagnosis){"clock", beyond ? DIAGNOSIS_PROBLEM : DIAGNOSIS_WARNING,
                                    clock->host, .fix = CLOCK_FIX},
                 "%s%s", clock_sentence(clock, &all->arena),
                 beyond ? " That is past limits.max_skew." : "");
    }
    if (skewed > MAX_LISTED)
        diagnose(all, (struct diagnosis){"clock", .status = DIAGNOSIS_WARNING},
                 "The clocks of %zu more hosts are off. With so many, suspect the capture's.",
                 skewed - MAX_LISTED);
    else if (measured && !skewed)
        diagnose(all, (struct diagnosis){.check = "clock"},
                 "Clocks agree with the capture's on the %zu host%s that could be compared.",
                 measured, measured == 1 ? "" : "s");
    else if (!measured)
        diagnose(all, (struct diagnosis){"clock", .status = DIAGNOSIS_NOTE},
                 "Clocks were not compared, since no socket in the feeds is a connection in the "
                 "sample.");
}

static const char *name_of(const struct survey *survey, const struct surveyed_address *address) {
    const struct declared_host *declared = config_host(survey->config, address->ip);
    return declared && declared->name ? declared->name : address->leased_to;
}

/* Visitors from the internet have no feed, and need none. */
static bool is_own_client(const struct survey *survey, const struct surveyed_address *address) {
    bool own = ip_is_private(address->ip) || address->in_feed || address->lookups ||
               name_of(survey, address);
    return address->is_client && own && !is_middleman(survey, address);
}

static void check_hosts_on_wire(struct diagnoses *all, const struct survey *survey) {
    struct names without = {0};
    size_t clients = 0;
    TABLE_EACH(const struct surveyed_address, address, &survey->addresses) {
        if (!is_own_client(survey, address))
            continue;
        clients++;
        const char *name = name_of(survey, address);
        struct surveyed_host *host = survey_host(survey, name);
        char text[IP_TEXT_SIZE];
        ip_format(address->ip, text);
        if (host)
            host->on_wire = true;
        else if (!address->in_feed)
            names_add(&without,
                      name && without.count < MAX_LISTED
                          ? arena_printf(&all->arena, "%s (%s)", text, name)
                          : text,
                      &all->arena);
    }
    if (without.count)
        diagnose(
            all, (struct diagnosis){"hosts-without-feed", DIAGNOSIS_WARNING, .fix = NO_FEED_FIX},
            "%zu of %zu hosts on the wire are in no feed, so only their traffic can be judged: %s.",
            without.count, clients, names_words(&without, &all->arena));
    else if (clients)
        diagnose(all, (struct diagnosis){.check = "hosts-without-feed"},
                 "Every host on the wire (%zu) is in a feed.", clients);
}

static void check_hosts_in_feeds(struct diagnoses *all, const struct survey *survey) {
    struct names unseen = {0}, unplaced = {0};
    TABLE_EACH(const struct surveyed_host, host, &survey->hosts)
        if (!host->on_wire)
            names_add(host->has_address ? &unseen : &unplaced, host->name, &all->arena);
    if (unplaced.count)
        diagnose(
            all,
            (struct diagnosis){"hosts-without-address", DIAGNOSIS_WARNING,
                               .fix = "Have the tool report sockets or interface addresses, mirror "
                                      "DHCP, or name the host under hosts."},
            "Nothing ties these hosts to an address, so their traffic cannot be found: %s.",
            names_words(&unplaced, &all->arena));
    if (unseen.count)
        diagnose(all, (struct diagnosis){"hosts-off-the-wire", .status = DIAGNOSIS_NOTE},
                 "These hosts have a feed but sent nothing in the sample, so they were idle or are "
                 "not mirrored: %s.",
                 names_words(&unseen, &all->arena));
}

void check_feeds(struct diagnoses *all, const struct sample *sample, const struct survey *survey) {
    size_t feeds = 0;
    for (size_t i = 0; i < json_array_size(sample->feeds); i++) {
        const json_t *feed = json_array_get(sample->feeds, i);
        if (check_feed(all, feed)) {
            check_times(all, sample, survey->config, feed);
            feeds++;
        }
    }
    if (!sample->flows.packets)
        return;
    if (!feeds) {
        diagnose(all,
                 (struct diagnosis){"hosts-without-feed", DIAGNOSIS_NOTE,
                                    .fix = "Name the feed files too, or list them under feeds."},
                 "No feed was read, so neither the hosts' coverage nor their clocks were checked.");
        return;
    }
    check_hosts_on_wire(all, survey);
    check_hosts_in_feeds(all, survey);
    check_clocks(all, survey);
}
