/* What running sensors keep in the store: their health, and the hosts that they are blind to. */
#include "sensor/base/clock.h"
#include "sensor/endpoint/roster/blind.h"
#include "sensor/service/doctor/checks.h"
#include "sensor/service/health.h"

static bool check_sensor(void *context, json_t *sensor) {
    struct diagnoses *all = context;
    const char *name = record_text(sensor, "sensor") ?: "?",
               *command = record_text(sensor, "command") ?: "?";
    const json_t *health = json_object_get(sensor, "health");
    nanos age = clock_wall() - record_time(sensor, "time");
    const char *ago = duration_words(age, &all->arena);
    if (text_equal(record_text(sensor, "state"), "stopped"))
        diagnose(all, (struct diagnosis){"sensor", DIAGNOSIS_NOTE, .subject = name},
                 "%s on %s was stopped %s ago.", command, name, ago);
    else if (age > SENSOR_SILENT_AFTER)
        diagnose(all,
                 (struct diagnosis){"sensor", DIAGNOSIS_PROBLEM, name,
                                    .fix = "Check that it runs, and read its log."},
                 "%s on %s has not written to the store for %s, and was not stopped.", command,
                 name, ago);
    else if (!json_array_size(health))
        diagnose(all, (struct diagnosis){"sensor", .subject = name},
                 "%s on %s runs and is healthy.", command, name);
    else
        for (size_t i = 0; i < json_array_size(health); i++)
            diagnose(all, (struct diagnosis){"sensor", DIAGNOSIS_WARNING, .subject = name},
                     "%s on %s says: %s", command, name,
                     record_text(json_array_get(health, i), "summary") ?: "?");
    return true;
}

static void check_quiet_hosts(struct diagnoses *all, const json_t *blind) {
    const json_t *quiet = json_object_get(blind, "quiet");
    struct names list = {0};
    for (size_t i = 0; i < json_array_size(quiet); i++) {
        const json_t *host = json_array_get(quiet, i);
        const char *age =
            duration_words(clock_wall() - record_time(host, "last_seen"), &all->arena);
        names_add(&list,
                  arena_printf(&all->arena, "%s (%s, for %s)", record_text(host, "host") ?: "?",
                               record_text(host, "tool") ?: "?", age),
                  &all->arena);
    }
    if (list.count)
        diagnose(
            all,
            (struct diagnosis){"hosts-quiet", DIAGNOSIS_WARNING,
                               .fix = "Check the endpoint tool on those that are switched on."},
            "These hosts have stopped reporting: %s.", names_words(&list, &all->arena));
    else if (record_number(blind, "reporting"))
        diagnose(all, (struct diagnosis){.check = "hosts-quiet"},
                 "Every host with a feed (%jd) has reported lately.",
                 (intmax_t)record_number(blind, "reporting"));
}

static void check_addresses(struct diagnoses *all, const json_t *blind) {
    const json_t *addresses = json_object_get(blind, "without_feed");
    struct names list = {0};
    for (size_t i = 0; i < json_array_size(addresses); i++) {
        const json_t *each = json_array_get(addresses, i);
        const char *address = record_text(each, "address") ?: "?",
                   *name = record_text(each, "name");
        names_add(&list, name ? arena_printf(&all->arena, "%s (%s)", address, name) : address,
                  &all->arena);
    }
    if (!list.count)
        return;
    list.count = MAX(list.count, (size_t)record_number(blind, "without_feed_count"));
    diagnose(all,
             (struct diagnosis){"addresses-without-feed", DIAGNOSIS_WARNING, .fix = NO_FEED_FIX},
             "The sensors have seen these addresses, which no feed accounts for: %s.",
             names_words(&list, &all->arena));
}

void check_sensors(struct diagnoses *all, struct store *store, const struct config *config) {
    struct error error;
    json_t *blind = blind_hosts(store, config, clock_wall(), &error);
    if (!blind) {
        diagnose(all,
                 (struct diagnosis){"sensor", DIAGNOSIS_WARNING,
                                    .fix = "Run this as root, or as the sensor's user."},
                 "The sensor's state cannot be read: %s.", error.text);
        return;
    }
    store->ops->documents(store, SENSOR_DOCUMENT, "", check_sensor, all);
    check_quiet_hosts(all, blind);
    check_addresses(all, blind);
    json_decref(blind);
}
