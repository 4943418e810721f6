#include "sensor/sinks/transport.h"

#include "parsers/base/memory.h"

static const struct transport_type *const types[] = {
    [SINK_STDOUT] = &transport_stdout,   [SINK_FILE] = &transport_file,
    [SINK_SYSLOG] = &transport_syslog,   [SINK_SPLUNK] = &transport_splunk,
    [SINK_ELASTIC] = &transport_elastic, [SINK_WEBHOOK] = &transport_webhook,
    [SINK_REDIS] = &transport_redis,
};

static enum format format_of(const struct sink_config *sink, const struct sinks_setup *shared) {
    if (sink->format_given)
        return sink->format;
    if (sink->type == SINK_STDOUT)
        return shared->stdout_format;
    return sink->type == SINK_ELASTIC ? FORMAT_ECS : FORMAT_JSON;
}

bool transport_open(const struct sink_config *sink, const struct sinks_setup *shared,
                    struct transport *out, struct error *error) {
    struct transport_setup setup = {sink, shared, format_of(sink, shared)};
    struct error cause;
    void *state = filter_check(sink, &cause) ? types[sink->type]->open(&setup, &cause) : NULL;
    if (!state)
        return error_set(error, "sink %s: %s", sink->name, cause.text);
    *out = (struct transport){types[sink->type], state, setup.format};
    return true;
}

void transport_close(struct transport *transport) {
    if (transport->type)
        transport->type->close(transport->state);
    *transport = (struct transport){0};
}

void parcel_reject(struct parcel *parcel, const char *cause) {
    parcel->fate = FATE_REJECTED;
    parcel->cause = must_strdup(cause);
}

enum outcome attempt_sent(struct attempt *attempt, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (attempt->parcels[i]->fate == FATE_PENDING)
            attempt->parcels[i]->fate = FATE_SENT;
    return OUTCOME_PROGRESS;
}
