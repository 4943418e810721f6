/* OCSF 1.8.0 Detection Finding (class 2004). A session is one finding: its first alert creates it
 * and later records update it. */
#include "parsers/base/text.h"
#include "sensor/format/finding.h"
#include "sensor/format/words.h"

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
static const struct choice verdicts[] = {
    {"malicious", 2, "True Positive"},
    {"suspicious", 4, "Suspicious"},
    {"benign", 5, "Benign"},
    {"inconclusive", 7, "Insufficient Data"},
    {0},
};

static const struct mapping finding_fields[] = {
    {"message", "summary"},        {"finding_info.desc", "summary"},
    {"metadata.uid", "id"},        {"metadata.correlation_uid", "group"},
    {"metadata.log_name", "type"}, {"status_detail", "reason"},
    {"device.name", "host"},       {"device.uid", "host_id"},
};

static const struct mapping evidence_fields[] = {
    {"name", "signal"},
    {"user.name", "user"},
    {"src_endpoint.ip", "client_ip"},
    {"src_endpoint.port", "client_port"},
    {"dst_endpoint.ip", "server_ip"},
    {"dst_endpoint.port", "server_port"},
    {"connection_info.protocol_name", "transport"},
    {"connection_info.community_uid", "community_id"},
    {"file.path", "path"},
};

static const struct mapping process_fields[] = {
    {"process.pid", "process.pid"},
    {"process.name", "process.name"},
    {"process.cmd_line", "process.command_line"},
    {"process.working_directory", "process.cwd"},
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

static json_t *milliseconds(const json_t *record, const char *key) {
    nanos time = record_time(record, key);
    return time ? json_integer(time / MILLISECOND) : NULL;
}

static enum activity activity_of(const struct finding *finding) {
    const json_t *record = finding->record;
    const char *state = record_text(record, "state");
    if (text_equal(state, "cleared") || text_equal(state, "superseded"))
        return ACTIVITY_CLOSE;
    int64_t revision = record_number(record, "revision");
    switch (finding->kind) {
    case FINDING_ALERT:
        return revision > 1 ? ACTIVITY_UPDATE : ACTIVITY_CREATE;
    case FINDING_SESSION:
        return revision > 0 ? ACTIVITY_UPDATE : ACTIVITY_CREATE;
    case FINDING_CORRECTION:
        return record_text(record, "stage") ? ACTIVITY_UPDATE : ACTIVITY_CLOSE;
    case FINDING_AUDIT:
        if (text_equal(finding->subtype, "close"))
            return ACTIVITY_CLOSE;
        return record_text(record, "session") ? ACTIVITY_UPDATE : ACTIVITY_CREATE;
    default:
        return ACTIVITY_CREATE;
    }
}

static json_t *event_new(const struct finding *finding) {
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
            (finding->kind == FINDING_ALERT || finding->kind == FINDING_HEALTH),
        "metadata", "version", "1.8.0", "product", "name", "agenttap", "vendor_name", "agenttap",
        "version", AGENTTAP_VERSION);
    if (activity != ACTIVITY_UPDATE) { /* an update leaves the analyst's status alone */
        record_set(event, "status_id", json_integer(activity == ACTIVITY_CREATE ? 1 : 4));
        record_set(event, "status", json_text(activity == ACTIVITY_CREATE ? "New" : "Resolved"));
    }
    return event;
}

static json_t *finding_uid(const struct finding *finding) {
    const json_t *record = finding->record;
    if (finding->kind == FINDING_HEALTH) /* so that clearing closes what raising created */
        return json_sprintf("%s/%s/%s", words_or(record, "sensor", ""), finding->subtype,
                            words_or(record, "subject", ""));
    return json_text(words_or(record, "session", words_or(record, "id", "")));
}

static json_t *attacks_of(const json_t *ids) {
    json_t *attacks = json_array();
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        if (!id)
            continue;
        json_t *attack = json_object();
        path_set(attack, "technique.uid", attack_technique(id));
        if (strchr(id, '.'))
            path_set(attack, "sub_technique.uid", json_text(id));
        json_array_append_new(attacks, attack);
    }
    return attacks;
}

static void describe_finding(json_t *event, const struct finding *finding) {
    const json_t *record = finding->record;
    path_set(event, "finding_info.uid", finding_uid(finding));
    path_set(event, "finding_info.title", finding_title(finding));
    path_set(event, "finding_info.types", json_pack("[s, s]", finding->type, finding->subtype));
    path_set(event, "finding_info.first_seen_time", milliseconds(record, "start"));
    path_set(event, "finding_info.last_seen_time", milliseconds(record, "last_seen"));
    path_set(event, "finding_info.attacks", attacks_of(json_object_get(record, "attack")));
    if (record_text(record, "rules_version"))
        path_set(event, "finding_info.analytic",
                 json_pack("{s:i, s:s, s:s, s:s}", "type_id", 2, "type", "Behavioral", "name",
                           "AI coding agent", "version", record_text(record, "rules_version")));
}

static void describe_device(json_t *event, const json_t *record) {
    if (!json_object_get(event, "device"))
        path_set(event, "device.name", json_text(record_text(record, "sensor")));
    if (!json_object_get(event, "device"))
        return;
    path_set(event, "device.type_id", json_integer(0));
    if (!text_equal(record_text(record, "host_known_from"), "address"))
        path_set(event, "device.hostname", json_text(record_text(record, "host")));
    path_set(event, "device.ip",
             json_copy(json_array_get(json_object_get(record, "addresses"), 0)));
}

static json_t *evidence_of(const json_t *item) {
    json_t *evidence = json_object();
    mappings_apply(evidence, item, evidence_fields, COUNT(evidence_fields));
    if (record_number(json_object_get(item, "process"), "pid")) /* OCSF insists on an id */
        mappings_apply(evidence, item, process_fields, COUNT(process_fields));
    bool lookup = text_equal(record_text(item, "protocol"), "dns");
    path_set(evidence, lookup ? "query.hostname" : "dst_endpoint.hostname",
             json_text(record_text(item, "name")));
    if (json_object_get(evidence, "connection_info"))
        path_set(evidence, "connection_info.direction_id", json_integer(2)); /* Outbound */
    if (record_text(item, "path")) {
        path_set(evidence, "file.name", json_text(path_base(record_text(item, "path"))));
        path_set(evidence, "file.type_id", json_integer(0));
    }
    if (record_text(item, "ja4"))
        path_set(evidence, "ja4_fingerprint_list",
                 json_pack("[{s:i, s:s}]", "type_id", 1, "value", record_text(item, "ja4")));
    record_set(evidence, "data", json_deep_copy(item));
    return evidence;
}

json_t *ocsf_document(const struct finding *finding) {
    const json_t *record = finding->record;
    json_t *event = event_new(finding);
    set_enum(event, "severity", "severity_id", levels, severity_name(finding->severity));
    set_enum(event, "confidence", "confidence_id", confidences, record_text(record, "confidence"));
    set_enum(event, "verdict", "verdict_id", verdicts, record_text(record, "verdict"));
    if (json_object_get(event, "verdict_id"))
        path_set(event, "metadata.profiles", json_pack("[s]", "incident"));
    describe_finding(event, finding);
    mappings_apply(event, record, finding_fields, COUNT(finding_fields));
    describe_device(event, record);

    json_t *evidences = json_array();
    for (size_t i = 0; i < json_array_size(finding->evidence); i++)
        json_array_append_new(evidences, evidence_of(json_array_get(finding->evidence, i)));
    path_set(event, "evidences", evidences);

    json_t *rest = json_copy((json_t *)record);
    json_object_del(rest, "evidence");
    record_set(event, "unmapped", rest);
    return event;
}
