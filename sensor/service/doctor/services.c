#include "sensor/output/sinks/sinks.h"
#include "sensor/service/doctor/checks.h"
#include "sensor/store/open.h"
#include "sensor/store/redis.h"

/* By the first word of Redis's error reply. */
static const char *fix_for_refused_write(const char *error) {
    static const struct {
        const char *word, *fix;
    } fixes[] = {
        {"READONLY", "Point redis.url at the primary, or at the sentinels."},
        {"OOM", "Raise its maxmemory, or lower lookback_days."},
        {"MISCONF", "Redis cannot save to its disk; see its log."},
        {"NOREPLICAS", "Bring its replicas back, or lower min-replicas-to-write."},
    };
    for (size_t i = 0; i < COUNT(fixes); i++)
        if (strstr(error, fixes[i].word))
            return fixes[i].fix;
    return "Give the user the ACL that the manual's page on Redis lists for a sensor.";
}

/* A user who may not run INFO gets no finding. */
static void check_redis_memory(struct diagnoses *all, struct store *store) {
    struct redis_memory memory = redis_store_memory(store);
    if (!memory.limit)
        return;
    if (memory.evicts)
        diagnose(all,
                 (struct diagnosis){"redis-memory", DIAGNOSIS_WARNING,
                                    .fix = "Set maxmemory-policy noeviction."},
                 "When Redis is full, it will delete evidence without a word.");
    else if (memory.used > memory.limit / 10 * 9)
        diagnose(all,
                 (struct diagnosis){"redis-memory", DIAGNOSIS_WARNING,
                                    .fix = fix_for_refused_write("OOM")},
                 "Redis uses %.0f%% of its maxmemory, and takes no facts once it is full.",
                 100.0 * (double)memory.used / (double)memory.limit);
}

/* Gives whether it was reached. */
static bool check_redis(struct diagnoses *all, const struct config *config) {
    struct error error;
    struct store *store = redis_store_new(config, &error);
    enum store_status status = store ? store->ops->check(store) : STORE_CONFLICT;
    if (status != STORE_OK) {
        const char *fix = status == STORE_CONFLICT
                              ? "Correct the settings under redis."
                              : "Check redis.url, that the server runs, and any firewall between.";
        diagnose(all, (struct diagnosis){"redis", DIAGNOSIS_PROBLEM, .fix = fix},
                 "Redis cannot be used: %s.", store ? store->ops->last_error(store) : error.text);
    } else if (!redis_store_takes_writes(store)) {
        const char *cause = store->ops->last_error(store);
        diagnose(
            all,
            (struct diagnosis){"redis", DIAGNOSIS_PROBLEM, .fix = fix_for_refused_write(cause)},
            "Redis answers, but would store nothing: %s", cause);
    } else {
        diagnose(all, (struct diagnosis){.check = "redis"},
                 "Redis answers and accepts this sensor.");
        check_redis_memory(all, store);
        check_sensors(all, store, config);
    }
    if (store)
        store->ops->free(store);
    return status == STORE_OK;
}

/* A Redis sink without a url of its own writes to the store's server. */
static struct sink_config on_shared_redis(struct sink_config sink,
                                          const struct redis_config *redis) {
    sink.url = redis->url;
    sink.user = redis->user;
    sink.password = redis->password;
    sink.ca_file = redis->ca_file;
    sink.cert_file = redis->cert_file;
    sink.key_file = redis->key_file;
    return sink;
}

/* Before the first start there is no store, which is no fault. */
static void check_state_folder(struct diagnoses *all, const struct config *config) {
    struct error error;
    struct store *store = store_open(config, &error);
    if (!store) {
        diagnose(all, (struct diagnosis){"sensor", .status = DIAGNOSIS_NOTE},
                 "No sensor has kept state in %s yet.", config->state_dir);
        return;
    }
    check_sensors(all, store, config);
    store->ops->free(store);
}

void check_services(struct diagnoses *all, const struct config *config) {
    bool has_redis = store_is_redis(config);
    bool reached = has_redis && check_redis(all, config);
    if (!has_redis && config->state_dir)
        check_state_folder(all, config);
    for (size_t i = 0; i < config->sink_count; i++) {
        const struct sink_config *sink = &config->sinks[i];
        struct sink_config shared = on_shared_redis(*sink, &config->redis);
        if (text_equal(sink->type, "redis") && !sink->url && reached &&
            !config->redis.sentinels.count)
            sink = &shared;
        struct error error;
        if (text_equal(sink->type, "redis") && !sink->url) {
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
