/* OCSF 1.8.0 Detection Finding (class 2004). A session is one finding: its first alert creates it,
 * later records update it, and an analyst or an approval closes it. */
#include "sensor/output/format/finding.h"
#include "sensor/output/format/format.h"

enum { CATEGORY_FINDINGS = 2, CLASS_DETECTION_FINDING = 2004, ENUM_OTHER = 99 };
enum activity { ACTIVITY_CREATE = 1, ACTIVITY_UPDATE, ACTIVITY_CLOSE };

struct choice {
    const char *native;
    int id;
    const char *caption;
};

static const struct choice levels[] = {
    {"info", 1, "Informational"}, {"low", 2, "Low"},           {"medium", 3, "Medium"},
    {"high", 4, "High"},          {"critical", 5, "Critical"}, {0},
};
static const struct choice confidences[] = {
    {"low", 1, "Low"}, {"medium", 2, "Medium"}, {"high", 3, "High"}, {0}};
static const struct choice statuses[] = {
    {"new", 1, "New"}, {"in-progress", 2, "In Progress"}, {"resolved", 4, "Resolved"}, {0}};
static const struct choice verdicts[] = {
    {"malicious", 2, "True Positive"},
    {"suspicious", 4, "Suspicious"},
    {"benign", 5, "Benign"},
    {"inconclusive", 7, "Insufficient Data"},
    {0},
};

/* An enum is a number and its caption. A value that OCSF lacks is Other, with our own word. */
static void set_enum(json_t *event, const char *key, const char *id_key,
                     const struct choice *choices, const char *native) {
    if (!native)
        return;
    while (choices->native && !text_equal(choices->native, native))
        choices++;
    record_set(event, id_key, json_integer(choices->native ? choices->id : ENUM_OTHER));
    record_set(event, key, json_text(choices->native ? choices->caption : native));
}

/* Only a first alert creates a session's finding. Its `session` record may be sent many times, so
 * one that created it would do so again. */
static enum activity activity_of(const struct record_view *finding) {
    if (text_equal(finding->state, "cleared") || text_equal(finding->state, "superseded"))
        return ACTIVITY_CLOSE;
    switch (finding->kind) {
    case RECORD_ALERT:
        return finding->revision > 1 ? ACTIVITY_UPDATE : ACTIVITY_CREATE;
    case RECORD_SESSION:
    case RECORD_CORRECTION:
        return !finding->stage || text_equal(finding->route, "close") ||
                       text_equal(finding->triage.status, "closed")
                   ? ACTIVITY_CLOSE
                   : ACTIVITY_UPDATE;
    case RECORD_AUDIT:
        if (!finding->session)
            return ACTIVITY_CREATE;
        return text_equal(finding->action, "close") ? ACTIVITY_CLOSE : ACTIVITY_UPDATE;
    default:
        return ACTIVITY_CREATE;
    }
}

/* NULL leaves the status that the SIEM's analysts have set. */
static const char *status_of(const struct record_view *finding, enum activity activity) {
    if (activity != ACTIVITY_UPDATE)
        return activity == ACTIVITY_CREATE ? "new" : "resolved";
    if (finding->kind == RECORD_ALERT && text_equal(finding->triage.status, "reopened"))
        return "new";
    return finding->details.assignee ? "in-progress" : NULL;
}

static json_t *event_new(const struct record_view *finding) {
    static const char *const activities[] = {"Unknown", "Create", "Update", "Close"};
    enum activity activity = activity_of(finding);
    json_t *event = json_pack(
        "{s:i, s:s, s:i, s:s, s:i, s:s, s:i, s:s+, s:I, s:b, s:{s:s, s:{s:s, s:s, s:s}}}",
        "category_uid", CATEGORY_FINDINGS, "category_name", "Findings", "class_uid",
        CLASS_DETECTION_FINDING, "class_name", "Detection Finding", "activity_id", activity,
        "activity_name", activities[activity], "type_uid", CLASS_DETECTION_FINDING * 100 + activity,
        "type_name", "Detection Finding: ", activities[activity], "time",
        (json_int_t)(finding->time / MILLISECOND), "is_alert",
        activity != ACTIVITY_CLOSE &&
            (finding->kind == RECORD_ALERT || finding->kind == RECORD_HEALTH),
        "metadata", "version", "1.8.0", "product", "name", "agenttap", "vendor_name", "agenttap",
        "version", AGENTTAP_VERSION);
    set_enum(event, "status", "status_id", statuses, status_of(finding, activity));
    return event;
}

static json_t *finding_uid(const struct record_view *finding) {
    if (finding->kind == RECORD_HEALTH) /* so that clearing closes what raising created */
        return json_sprintf("%s/%s/%s", finding->sensor ?: "", finding_subtype(finding),
                            finding->subject ?: "");
    return json_text(finding->session ?: finding->id ?: "");
}

static json_t *attacks_of(struct text_list ids, struct arena *arena) {
    json_t *attacks = json_array();
    VIEW_EACH(id, ids) {
        const char *technique = attack_technique(*id, arena);
        json_t *attack = json_object();
        put_text(attack, "technique.uid", technique);
        put_text(attack, "sub_technique.uid", text_equal(technique, *id) ? NULL : *id);
        json_array_append_new(attacks, attack);
    }
    return attacks;
}

static void describe_finding(json_t *event, const struct record_view *finding,
                             struct arena *arena) {
    put_json(event, "finding_info.uid", finding_uid(finding));
    put_text(event, "finding_info.title", finding_title(finding, arena));
    put_text(event, "finding_info.desc", finding->summary);
    put_json(event, "finding_info.types",
             json_pack("[s, s]", finding->type, finding_subtype(finding)));
    put_number(event, "finding_info.first_seen_time", finding->start / MILLISECOND);
    put_number(event, "finding_info.last_seen_time", finding->last_seen / MILLISECOND);
    put_json(event, "finding_info.attacks", attacks_of(finding->attack, arena));
    if (finding->rules_version)
        put_json(event, "finding_info.analytic",
                 json_pack("{s:i, s:s, s:s, s:s}", "type_id", 2, "type", "Behavioral", "name",
                           "AI coding agent", "version", finding->rules_version));
}

static void describe_triage(json_t *event, const struct record_view *finding) {
    if (!text_equal(finding->triage.status, TRIAGE_UNKNOWN))
        set_enum(event, "verdict", "verdict_id", verdicts, finding->verdict);
    put_text(event, "assignee.name", finding->details.assignee ?: finding->triage.assignee);
    put_text(event, "comment", finding->details.note ?: finding->triage.note);
    if (json_object_get(event, "verdict_id") || json_object_get(event, "assignee"))
        put_json(event, "metadata.profiles", json_pack("[s]", "incident"));
}

static void describe_device(json_t *event, const struct record_view *finding) {
    put_text(event, "device.name", finding->host ?: finding->sensor);
    put_text(event, "device.uid", finding->host_id);
    if (!json_object_get(event, "device"))
        return;
    put_json(event, "device.type_id", json_integer(0));
    if (!text_equal(finding->host_known_from, "address"))
        put_text(event, "device.hostname", finding->host);
    put_text(event, "device.ip", finding->addresses.count ? finding->addresses.items[0] : NULL);
}

static json_t *evidence_of(const struct evidence_view *item) {
    json_t *evidence = json_object();
    put_text(evidence, "name", item->signal);
    put_text(evidence, "user.name", item->user);
    put_text(evidence, "src_endpoint.ip", item->client_ip);
    put_number(evidence, "src_endpoint.port", item->client_port);
    put_text(evidence, "dst_endpoint.ip", item->server_ip);
    put_number(evidence, "dst_endpoint.port", item->server_port);
    put_text(evidence,
             text_equal(item->protocol, "dns") ? "query.hostname" : "dst_endpoint.hostname",
             item->name);
    put_text(evidence, "connection_info.protocol_name", item->transport);
    put_text(evidence, "connection_info.community_uid", item->community_id);
    if (item->transport || item->community_id)
        put_number(evidence, "connection_info.direction_id", 2); /* Outbound */
    if (item->process.pid) {                                     /* OCSF insists on an id */
        put_number(evidence, "process.pid", item->process.pid);
        put_text(evidence, "process.name", item->process.name);
        put_text(evidence, "process.cmd_line", item->process.command_line);
        put_text(evidence, "process.working_directory", item->process.cwd);
    }
    if (item->path) {
        put_text(evidence, "file.path", item->path);
        put_text(evidence, "file.name", path_base(item->path));
        put_json(evidence, "file.type_id", json_integer(0));
    }
    if (item->ja4)
        put_json(evidence, "ja4_fingerprint_list",
                 json_pack("[{s:i, s:s}]", "type_id", 1, "value", item->ja4));
    record_set(evidence, "data", json_deep_copy(item->json));
    return evidence;
}

json_t *ocsf_document(const struct record_view *finding, struct arena *arena) {
    json_t *event = event_new(finding);
    set_enum(event, "severity", "severity_id", levels, severity_name(finding->severity));
    set_enum(event, "confidence", "confidence_id", confidences, finding->confidence);
    describe_triage(event, finding);
    put_texts(event, "metadata.labels", finding->signals);
    put_text(event, "message", finding->summary);
    put_text(event, "status_detail", finding->reason);
    put_text(event, "metadata.uid", finding->id);
    put_text(event, "metadata.correlation_uid", finding->group);
    put_text(event, "metadata.log_name", finding->type);
    describe_finding(event, finding, arena);
    describe_device(event, finding);

    json_t *evidences = json_array();
    VIEW_EACH(item, finding->evidence)
        json_array_append_new(evidences, evidence_of(item));
    put_json(event, "evidences", evidences);

    json_t *rest = json_copy((json_t *)finding->json);
    json_object_del(rest, "evidence");
    record_set(event, "unmapped", rest);
    return event;
}
