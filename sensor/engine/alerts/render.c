#include "sensor/engine/alerts/render.h"

#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/engine/alerts/daily.h"

enum { MAX_LISTED = 50 };

const char *stage_name(enum stage stage) {
    static const char *const names[] = {"contact", "session", "active", "lifecycle", "impact"};
    return names[stage];
}

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {"benign", "potentially_benign", "inconclusive",
                                        "suspicious"};
    return names[verdict];
}

static void set_text(json_t *record, const char *key, const char *text) {
    record_set(record, key, json_text(text));
}

/* Keeps an array of texts sorted and free of repeats. Takes over `text`. */
static void add_sorted(json_t *array, json_t *text) {
    size_t place = 0, count = json_array_size(array);
    int order = 1;
    while (json_is_string(text) && place < count &&
           (order = strcmp(json_string_value(text),
                           json_string_value(json_array_get(array, place)))) > 0)
        place++;
    if (json_is_string(text) && order != 0 && count < MAX_LISTED)
        json_array_insert(array, place, text);
    json_decref(text);
}

static json_t *find_by(const json_t *array, const char *key, const json_t *value) {
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_object_get(json_array_get(array, i), key), value))
            return json_array_get(array, i);
    return NULL;
}

/* The gravest of several results: a success, then an attempt whose end was not seen. */
static void note_harm(json_t *asset, const struct linked_fact *linked) {
    const char *known = record_text(asset, "result");
    if (text_equal(known, "succeeded") ||
        (known && (linked->flags & FACT_FAILED) && !(linked->flags & FACT_ECHO)))
        return;
    set_text(asset, "result", result_name(linked));
    if (!(linked->flags & FACT_FAILED))
        record_set(asset, "harmed", json_true());
}

static json_t *render_assets(const struct view *view) {
    const signal_set touching = SIGNAL_BIT(SIGNAL_PUBLISH) | SIGNAL_BIT(SIGNAL_EGRESS) |
                                SIGNAL_BIT(SIGNAL_PRODUCTION) | SIGNAL_BIT(SIGNAL_DESTRUCTIVE) |
                                SIGNAL_BIT(SIGNAL_FREEZE) | ~FIXED_SIGNALS;
    json_t *assets = json_array();
    for (size_t i = 0; i < view->judgement->evidence_count; i++) {
        const struct evidence *piece = &view->session->evidence[i];
        if (!piece->linked->fact->asset || !(SIGNAL_BIT(piece->signal) & touching))
            continue;
        json_t *name = json_text(piece->linked->fact->asset),
               *asset = find_by(assets, "name", name);
        if (!asset) {
            asset = json_pack("{s:O,s:s,s:b}", "name", name, "kind",
                              piece->linked->flags & FACT_BACKUP ? "backup" : "production",
                              "harmed", 0);
            json_array_append_new(assets, asset);
        }
        if (piece->signal == SIGNAL_DESTRUCTIVE)
            note_harm(asset, piece->linked);
        json_decref(name);
    }
    return assets;
}

static void add_changed_files(json_t *files, const struct view *view, enum signal signal) {
    for (size_t i = 0; i < view->judgement->evidence_count && json_array_size(files) < MAX_LISTED;
         i++) {
        const struct evidence *piece = &view->session->evidence[i];
        if (piece->signal != signal || !(piece->linked->flags & FACT_ON_FILE))
            continue;
        json_t *path = json_text(piece->linked->fact->action.target);
        if (!find_by(files, "path", path))
            json_array_append_new(
                files, json_pack("{s:O,s:s}", "path", path, "signal", signal_name(signal)));
        json_decref(path);
    }
}

static json_t *render_containers(const struct view *view) {
    json_t *containers = json_array();
    for (size_t i = 0; i < MIN(view->session->container_count, MAX_LISTED); i++)
        if (view->session->containers[i].joined <= view->judgement->time || !view->judgement->cause)
            json_array_append_new(containers,
                                  render_container(view->session->containers[i].container));
    return containers;
}

static json_t *render_root(const struct session *session) {
    const struct fact *first = session->first;
    if (session->kind != SESSION_PROCESS)
        return json_null();
    json_t *process = json_object();
    uint32_t pid = session->root.pid;
    bool is_root = first->process.pid == pid;
    record_set(process, "pid", render_pid(pid));
    record_set(process, "start", json_time(session->root.start ?: session->start));
    set_text(process, "name", is_root ? first->process.name : NULL);
    set_text(process, "cwd", is_root ? first->process.cwd : NULL);
    return process;
}

static void set_who(json_t *record, const struct view *view) {
    static const char *const sources[] = {"address", "dhcp", "feed", "feed", "config", "feed"};
    const struct session *session = view->session;
    json_t *addresses = json_array(), *providers = json_array();
    const struct fact *previous = NULL;
    for (size_t i = 0; i < view->judgement->evidence_count; i++) {
        const struct evidence *piece = &session->evidence[i];
        const struct fact *fact = piece->linked->fact;
        if (!linked_is_traffic(piece->linked) || (fact->flags & FACT_FROM_SERVER))
            continue;
        if (!previous || !ip_equal(previous->net.client.ip, fact->net.client.ip))
            add_sorted(addresses, json_ip(fact->net.client.ip));
        if (piece->signal == SIGNAL_LLM || piece->signal == SIGNAL_AGENT_LOOP)
            add_sorted(providers, json_text(fact->net.provider));
        previous = fact;
    }
    set_text(record, "host", view->host->is.name);
    set_text(record, "host_id", view->host->is.id);
    set_text(record, "host_known_from",
             sources[session_tie(session, view->judgement->evidence_count)]);
    set_text(record, "site", view->evaluation->policy->config->site);
    record_set(record, "addresses", addresses);
    set_text(record, "user", session->user);
    set_text(record, "agent", session->root.agent);
    record_set(record, "process", render_root(session));
    record_set(record, "containers", render_containers(view));
    record_set(record, "providers", providers);
}

static void set_servers(json_t *record, const struct view *view) {
    json_t *mcp = json_array(), *unlisted = json_array();
    const char *likely = NULL;
    for (size_t i = 0; i < view->judgement->evidence_count; i++) {
        const struct fact *fact = view->session->evidence[i].linked->fact;
        if (fact->kind == FACT_MCP)
            add_sorted(mcp, json_text(fact->mcp.name));
        else if (fact->kind == FACT_UNLISTED && !view_has(view, SIGNAL_LLM))
            add_sorted(unlisted, json_text(fact->net.name));
        else if (fact->kind == FACT_LOOP && text_equal(view->session->root.agent, UNKNOWN_AGENT))
            likely = likely ?: fact->loop.likely_agent;
    }
    set_text(record, "likely_agent", likely);
    record_set(record, "mcp_servers", mcp);
    record_set(record, "unlisted_hosts", unlisted);
}

static void set_judgement(json_t *record, const struct view *view) {
    static const char *const confidences[] = {"low", "medium", "high"};
    static const char *const routes[] = {"close", "review", "isolate"};
    const struct judgement *judgement = view->judgement;
    record_set(record, "approval",
               judgement->approval ? approval_to_json(judgement->approval) : json_null());
    if (judgement->nearest) {
        json_t *nearest = approval_to_json(judgement->nearest);
        set_text(nearest, "mismatch", judgement->mismatch);
        record_set(record, "nearest_approval", nearest);
    }
    set_text(record, "stage", stage_name(judgement->stage));
    set_text(record, "verdict", verdict_name(judgement->verdict));
    set_text(record, "severity", severity_name(judgement->severity));
    set_text(record, "confidence", confidences[judgement->confidence]);
    set_text(record, "route", routes[judgement->route]);
    set_text(record, "summary", word_summary(view));
    set_text(record, "reason", word_reason(view));
}

static void set_totals(json_t *record, const struct view *view) {
    uint64_t counts[SIGNAL_LIMIT] = {0}, bytes_out = 0, bytes_in = 0;
    for (size_t i = 0; i < view->judgement->evidence_count; i++) {
        const struct evidence *piece = &view->session->evidence[i];
        const struct fact *fact = piece->linked->fact;
        bool repeats = (piece->linked->flags & FACT_ECHO) ||
                       (piece->signal == SIGNAL_DESTRUCTIVE && piece->linked->command);
        counts[piece->signal] += repeats ? 0 : 1 + fact->folded.count;
        if (piece->signal == SIGNAL_LLM) {
            bytes_out += fact->net.bytes_out + fact->folded.bytes_out;
            bytes_in += fact->net.bytes_in + fact->folded.bytes_in;
        }
    }
    json_t *signals = json_array(), *by_signal = json_object(), *attack = json_array();
    SIGNALS_EACH(signal, view->judgement->signals) {
        json_array_append_new(signals, json_string(signal_name(signal)));
        record_set_count(by_signal, signal_name(signal), MAX(counts[signal], 1));
        add_sorted(attack,
                   json_text(rules_signal(view->evaluation->policy->rules, signal)->attack));
    }
    record_set(record, "signals", signals);
    record_set(record, "counts", by_signal);
    record_set(record, "attack", attack);
    record_set(record, "assets", render_assets(view));
    record_set_count(record, "bytes_out", bytes_out);
    record_set_count(record, "bytes_in", bytes_in);
    json_t *files = json_array();
    add_changed_files(files, view, SIGNAL_INSTRUCTIONS);
    add_changed_files(files, view, SIGNAL_EDITS);
    record_set(record, "changed_files", files);
}

static json_t *render(const char *type, const char *id, size_t revision, const struct view *view,
                      nanos last_seen, nanos now) {
    const struct session *session = view->session;
    char group[ID_SIZE];
    bool ended = session->end <= now;
    json_t *record = record_new(type);
    set_text(record, "id", id);
    set_text(record, "session", session->id);
    record_set_count(record, "revision", revision);
    set_text(record, "group",
             id_make(group, "group\n%s\n%s\n%s", view->host->is.id, session->user ?: "",
                     session->root.agent ?: ""));
    set_text(record, "rules_version", rules_version(view->evaluation->policy->rules));
    record_set(record, "time", json_time(last_seen));
    record_set(record, "start", json_time(session->start));
    record_set(record, "last_seen", json_time(last_seen));
    record_set(record, "end", json_time(ended ? session->end : 0));
    set_text(record, "state", ended ? "ended" : "open");
    set_who(record, view);
    set_servers(record, view);
    set_judgement(record, view);
    set_totals(record, view);
    record_set(record, "blind_spots", render_blind_spots(view));
    record_set(record, "prevalence", json_null());
    record_set(record, "evidence", render_evidence(view));
    return record;
}

json_t *render_session(const struct evaluation *evaluation, const struct host_model *host,
                       const struct session *session) {
    struct view view = {evaluation, host, session, &session->final};
    json_t *record =
        render("session", session->id, session->alert_count, &view, session->last, evaluation->now);
    record_set(record, "daily", daily_of_session(session));
    return record;
}

const char *alert_id(const struct session *session, size_t index, char out[ID_SIZE]) {
    const struct judgement *alert = &session->alerts[index];
    /* One id for a risk, at whatever stage a late record puts it. */
    if (alert->new_risks && alert->stage != STAGE_IMPACT)
        return id_make(out, "alert\n%s\nrisk\n%llx", session->id,
                       (unsigned long long)alert->novelty);
    return id_make(out, "alert\n%s\n%s\n%s\n%llx", session->id, stage_name(alert->stage),
                   verdict_name(alert->verdict), (unsigned long long)alert->novelty);
}

json_t *render_alert(const struct evaluation *evaluation, const struct host_model *host,
                     const struct session *session, size_t index) {
    char id[ID_SIZE];
    struct view view = {evaluation, host, session, &session->alerts[index]};
    nanos time = view.judgement->time;
    json_t *alert = render("alert", alert_id(session, index, id), index + 1, &view, time, time - 1),
           *risks = json_array();
    SIGNALS_EACH(signal, view.judgement->new_risks)
        json_array_append_new(risks, json_string(signal_name(signal)));
    record_set(alert, "new_signals", risks);
    return alert;
}
