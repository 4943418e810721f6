#include "sensor/doctor/checks.h"
#include "sensor/sinks/sinks.h"
#include "sensor/store/redis.h"

static void check_redis(struct diagnoses *all, const struct config *config) {
    struct error error;
    struct store *store = redis_store_new(config, &error);
    enum store_status status = store ? redis_store_check(store, &error) : STORE_CONFLICT;
    if (status == STORE_OK)
        diagnose(all, (struct diagnosis){.check = "redis"},
                 "Redis answers and accepts this sensor.");
    else
        diagnose(
            all,
            (struct diagnosis){
                "redis", DIAGNOSIS_PROBLEM,
                .fix = status == STORE_CONFLICT
                           ? "Correct the settings under redis."
                           : "Check redis.url, that the server runs, and any firewall between."},
            "Redis cannot be used: %s.", error.text);
    if (store)
        store->ops->free(store);
}

void check_services(struct diagnoses *all, const struct config *config) {
    bool has_redis = config->redis.url || config->redis.sentinels.count;
    if (has_redis)
        check_redis(all, config);
    for (size_t i = 0; i < config->sink_count; i++) {
        const struct sink_config *sink = &config->sinks[i];
        struct error error;
        if (sink->type == SINK_REDIS && !sink->url) {
            if (!has_redis)
                diagnose(all,
                         (struct diagnosis){"sink", DIAGNOSIS_PROBLEM, sink->name,
                                            .fix = "Give it a url, or set redis.url."},
                         "The sink %s has no Redis to write to.", sink->name);
        } else if (!sink_probe(sink, &error)) {
            diagnose(all,
                     (struct diagnosis){"sink", DIAGNOSIS_PROBLEM, sink->name,
                                        .fix = "Check its settings and its receiver. Until then, "
                                               "watch keeps its records in the spool."},
                     "The sink %s cannot be used: %s.", sink->name, error.text);
        } else if (sink->url && strncmp(sink->url, "udp:", 4) == 0) {
            diagnose(all, (struct diagnosis){"sink", DIAGNOSIS_NOTE, .subject = sink->name},
                     "The sink %s uses UDP, which cannot show whether anything receives it.",
                     sink->name);
        } else {
            diagnose(all, (struct diagnosis){"sink", .subject = sink->name},
                     "The sink %s can be reached.", sink->name);
        }
    }
}
