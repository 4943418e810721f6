/* Elastic Common Schema 9.4.0. The whole native record stands under `agenttap`. */
#include "parsers/base/text.h"
#include "sensor/format/finding.h"

static const struct mapping record_fields[] = {
    {"@timestamp", "time"},
    {"message", "summary"},
    {"event.id", "id"},
    {"event.reason", "reason"},
    {"event.start", "start"},
    {"event.end", "end"},
    {"host.name", "host"},
    {"host.id", "host_id"},
    {"host.ip", "addresses"},
    {"user.name", "user"},
    {"user.name", "actor"},
    {"rule.version", "rules_version"},
    {"tags", "signals"},
    {"observer.name", "sensor"},
    {"process.pid", "process.pid"},
    {"process.name", "process.name"},
    {"process.start", "process.start"},
    {"process.working_directory", "process.cwd"},
};

static const struct mapping connection_fields[] = {
    {"source.ip", "client_ip"},
    {"source.port", "client_port"},
    {"source.bytes", "bytes_out"},
    {"destination.ip", "server_ip"},
    {"destination.port", "server_port"},
    {"destination.bytes", "bytes_in"},
    {"network.transport", "transport"},
    {"network.protocol", "protocol"},
    {"network.community_id", "community_id"},
    {"observer.name", "sensor"},
};

static const struct mapping process_fields[] = {
    {"process.command_line", "process.command_line"},
    {"container.id", "container.id"},
    {"container.name", "container.name"},
    {"container.image.name", "container.image"},
};

static const char *const event_kinds[] = {
    [FINDING_ALERT] = "alert",  [FINDING_SESSION] = "state", [FINDING_CORRECTION] = "event",
    [FINDING_HEALTH] = "state", [FINDING_AUDIT] = "event",
};

/* The scores that Elastic's own rules give to low, medium, high and critical. */
static const int scores[] = {0, 21, 47, 73, 99};

static void add_once(json_t *list, json_t *value) {
    bool listed = !json_is_string(value);
    for (size_t i = 0; i < json_array_size(list) && !listed; i++)
        listed = json_equal(json_array_get(list, i), value);
    if (!listed)
        json_array_append(list, value);
    json_decref(value);
}

static json_t *categories_of(const struct finding *finding) {
    if (finding->kind == FINDING_HEALTH)
        return json_pack("[s]", "host");
    if (finding->kind == FINDING_AUDIT)
        return json_pack("[s]", "configuration");
    return json_pack("[s, s]", "intrusion_detection", "network");
}

static void describe_event(json_t *event, const struct finding *finding) {
    path_set(event, "event.kind", json_text(event_kinds[finding->kind]));
    path_set(event, "event.category", categories_of(finding));
    path_set(event, "event.type", json_pack("[s]", "info"));
    path_set(event, "event.action", json_text(finding->subtype));
    path_set(event, "event.module", json_text("agenttap"));
    path_set(event, "event.dataset", json_sprintf("agenttap.%s", finding->type));
    path_set(event, "event.severity", json_integer(scores[finding->severity]));
    path_set(event, "event.risk_score", json_real(scores[finding->severity]));
    nanos start = record_time(finding->record, "start");
    nanos last = record_time(finding->record, "last_seen");
    if (start && last >= start)
        path_set(event, "event.duration", json_integer(last - start));
    if (finding->evidence) {
        path_set(event, "rule.id", json_sprintf("agenttap-%s", finding->subtype));
        path_set(event, "rule.name", json_sprintf("AI coding agent: %s", finding->subtype));
    }
}

static void describe_connection(json_t *event, const json_t *item) {
    mappings_apply(event, item, connection_fields, COUNT(connection_fields));
    const char *protocol = record_text(item, "protocol"), *name = record_text(item, "name");
    path_set(event, text_equal(protocol, "dns") ? "dns.question.name" : "destination.domain",
             json_text(name));
    if ((text_equal(protocol, "tls") || text_equal(protocol, "quic")) &&
        !text_equal(record_text(item, "named_by"), "dns"))
        path_set(event, "tls.client.server_name", json_text(name));
}

static void describe_threat(json_t *event, const json_t *ids) {
    json_t *techniques = json_array(), *subtechniques = json_array();
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        if (id)
            add_once(techniques, attack_technique(id));
        if (id && strchr(id, '.'))
            add_once(subtechniques, json_text(id));
    }
    if (json_array_size(techniques))
        path_set(event, "threat.framework", json_text("MITRE ATT&CK"));
    path_set(event, "threat.technique.id", techniques);
    path_set(event, "threat.technique.subtechnique.id", subtechniques);
}

static void describe_related(json_t *event, const struct finding *finding) {
    json_t *ips = json_array(), *hosts = json_array(), *users = json_array();
    add_once(hosts, json_text(record_text(finding->record, "host")));
    add_once(users, json_text(record_text(finding->record, "user")));
    for (size_t i = 0; i < json_array_size(finding->evidence); i++) {
        const json_t *item = json_array_get(finding->evidence, i);
        add_once(ips, json_text(record_text(item, "client_ip")));
        add_once(ips, json_text(record_text(item, "server_ip")));
        add_once(hosts, json_text(record_text(item, "name")));
        add_once(users, json_text(record_text(item, "login_user")));
    }
    path_set(event, "related.ip", ips);
    path_set(event, "related.hosts", hosts);
    path_set(event, "related.user", users);
}

json_t *ecs_document(const struct finding *finding) {
    json_t *event = json_object();
    mappings_apply(event, finding->record, record_fields, COUNT(record_fields));
    mappings_apply(event, finding->process, process_fields, COUNT(process_fields));
    path_set(event, "ecs.version", json_text("9.4.0"));
    path_set(event, "observer.vendor", json_text("agenttap"));
    path_set(event, "observer.product", json_text("agenttap"));
    path_set(event, "observer.type", json_text("sensor"));
    path_set(event, "observer.version", json_text(AGENTTAP_VERSION));
    describe_event(event, finding);
    describe_connection(event, finding->connection);
    describe_threat(event, json_object_get(finding->record, "attack"));
    describe_related(event, finding);
    record_set(event, "agenttap", json_copy((json_t *)finding->record));
    return event;
}
