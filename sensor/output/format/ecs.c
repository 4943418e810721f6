/* Elastic Common Schema 9.4.0. The whole native record stands under `agenttap`. */
#include "sensor/output/format/finding.h"

static const char *const event_kinds[RECORD_TYPES] = {
    [RECORD_ALERT] = "alert",  [RECORD_SESSION] = "state", [RECORD_CORRECTION] = "event",
    [RECORD_HEALTH] = "state", [RECORD_AUDIT] = "event",
};

/* The scores that Elastic's own rules give to low, medium, high and critical. */
static const int scores[] = {0, 21, 47, 73, 99};

static void add_once(struct text_list *list, const char *text, struct arena *arena) {
    if (text)
        list_add_once(list, text, arena);
}

static json_t *categories_of(const struct record_view *finding) {
    if (finding->kind == RECORD_HEALTH)
        return json_pack("[s]", "host");
    if (finding->kind == RECORD_AUDIT)
        return json_pack("[s]", "configuration");
    return json_pack("[s, s]", "intrusion_detection", "network");
}

static void describe_event(json_t *event, const struct record_view *finding) {
    const char *subtype = finding_subtype(finding);
    put_text(event, "event.id", finding->id);
    put_text(event, "event.reason", finding->reason);
    put_json(event, "event.start", json_time(finding->start));
    put_json(event, "event.end", json_time(finding->end));
    put_text(event, "event.kind", event_kinds[finding->kind]);
    put_json(event, "event.category", categories_of(finding));
    put_json(event, "event.type", json_pack("[s]", "info"));
    put_text(event, "event.action", subtype);
    put_text(event, "event.module", "agenttap");
    put_json(event, "event.dataset", json_sprintf("agenttap.%s", finding->type));
    put_json(event, "event.severity", json_integer(scores[finding->severity]));
    put_json(event, "event.risk_score", json_real(scores[finding->severity]));
    if (finding->start && finding->last_seen >= finding->start)
        put_json(event, "event.duration", json_integer(finding->last_seen - finding->start));
    if (finding->kind == RECORD_ALERT || finding->kind == RECORD_SESSION) {
        put_text(event, "rule.version", finding->rules_version);
        put_json(event, "rule.id", json_sprintf("agenttap-%s", subtype));
        put_json(event, "rule.name", json_sprintf("AI coding agent: %s", subtype));
    }
}

static void describe_process(json_t *event, const struct record_view *finding) {
    put_number(event, "process.pid", finding->process.pid);
    put_text(event, "process.name", finding->process.name);
    put_json(event, "process.start", json_time(finding->process.start));
    put_text(event, "process.working_directory", finding->process.cwd);
    VIEW_EACH(item, finding->evidence) {
        if (!text_equal(item->signal, "harness"))
            continue;
        put_text(event, "process.command_line", item->process.command_line);
        put_text(event, "container.id", item->container.id);
        put_text(event, "container.name", item->container.name);
        put_text(event, "container.image.name", item->container.image);
        break;
    }
}

static void describe_connection(json_t *event, const struct record_view *finding) {
    struct evidence_view item = finding_connection(finding);
    put_text(event, "observer.name", item.sensor ?: finding->sensor);
    put_text(event, "source.ip", item.client_ip);
    put_number(event, "source.port", item.client_port);
    put_text(event, "destination.ip", item.server_ip);
    put_number(event, "destination.port", item.server_port);
    if (item.has_bytes) {
        put_json(event, "source.bytes", json_integer(item.bytes_out));
        put_json(event, "destination.bytes", json_integer(item.bytes_in));
    }
    put_text(event, "network.transport", item.transport);
    put_text(event, "network.protocol", item.protocol);
    put_text(event, "network.community_id", item.community_id);
    put_text(event, text_equal(item.protocol, "dns") ? "dns.question.name" : "destination.domain",
             item.name);
    if ((text_equal(item.protocol, "tls") || text_equal(item.protocol, "quic")) &&
        !text_equal(item.named_by, "dns"))
        put_text(event, "tls.client.server_name", item.name);
}

static void describe_threat(json_t *event, struct text_list ids, struct arena *arena) {
    struct text_list techniques = {0}, subtechniques = {0};
    VIEW_EACH(id, ids) {
        const char *technique = attack_technique(*id, arena);
        add_once(&techniques, technique, arena);
        add_once(&subtechniques, text_equal(technique, *id) ? NULL : *id, arena);
    }
    put_text(event, "threat.framework", ids.count ? "MITRE ATT&CK" : NULL);
    put_texts(event, "threat.technique.id", techniques);
    put_texts(event, "threat.technique.subtechnique.id", subtechniques);
}

static void describe_related(json_t *event, const struct record_view *finding,
                             struct arena *arena) {
    struct text_list ips = {0}, hosts = {0}, users = {0};
    add_once(&hosts, finding->host, arena);
    add_once(&users, finding->user, arena);
    add_once(&users, finding->actor, arena);
    add_once(&users, finding->details.assignee, arena);
    VIEW_EACH(item, finding->evidence) {
        add_once(&ips, item->client_ip, arena);
        add_once(&ips, item->server_ip, arena);
        add_once(&hosts, item->name, arena);
        add_once(&users, item->login_user, arena);
    }
    VIEW_EACH(host, finding->unlisted_hosts)
        add_once(&hosts, *host, arena);
    put_texts(event, "related.ip", ips);
    put_texts(event, "related.hosts", hosts);
    put_texts(event, "related.user", users);
}

json_t *ecs_document(const struct record_view *finding, struct arena *arena) {
    json_t *event = json_object();
    put_json(event, "@timestamp", json_time(finding->time));
    put_text(event, "message", finding->summary);
    describe_event(event, finding);
    put_text(event, "host.name", finding->host);
    put_text(event, "host.id", finding->host_id);
    put_texts(event, "host.ip", finding->addresses);
    put_text(event, "user.name", finding->actor ?: finding->user);
    put_text(event, "user.target.name", finding->details.assignee);
    put_texts(event, "tags", finding->signals);
    put_text(event, "ecs.version", "9.4.0");
    put_text(event, "observer.vendor", "agenttap");
    put_text(event, "observer.product", "agenttap");
    put_text(event, "observer.type", "sensor");
    put_text(event, "observer.version", AGENTTAP_VERSION);
    describe_process(event, finding);
    describe_connection(event, finding);
    describe_threat(event, finding->attack, arena);
    describe_related(event, finding, arena);
    record_set(event, "agenttap", json_copy((json_t *)finding->json));
    return event;
}
