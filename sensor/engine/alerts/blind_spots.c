/* What could not be seen of a session. */
#include "sensor/engine/alerts/render.h"

struct survey {
    uint32_t flags;
    bool on_wire, unowned_llm, encrypted_llm, hidden_boundary, folded_early;
};

static struct survey survey_evidence(const struct view *view) {
    struct survey survey = {0};
    for (size_t i = 0; i < view->judgement->evidence_count; i++) {
        const struct evidence *piece = &view->session->evidence[i];
        const struct linked_fact *linked = piece->linked;
        const struct fact *fact = linked->fact;
        survey.flags |= linked->flags;
        survey.on_wire |=
            linked_is_traffic(linked) && !(linked->flags & (FACT_FROM_FEED | FACT_FROM_SERVER));
        survey.folded_early |= fact->folded.early;
        survey.hidden_boundary |=
            !piece->signal && fact->kind == FACT_SOCKET && !fact->net.name && linked->sandbox;
        if (piece->signal == SIGNAL_LLM) {
            survey.unowned_llm |= !linked->owner;
            survey.encrypted_llm |=
                fact->net.protocol != PROTOCOL_HTTP && fact->net.protocol != PROTOCOL_HTTP2;
        }
    }
    return survey;
}

static bool has_runtime(const struct view *view) {
    for (size_t i = 0; i < view->host->context_count; i++) {
        const struct linked_fact *linked = view->host->context[i];
        if (linked->fact->kind == FACT_INVENTORY &&
            linked->fact->inventory.kind == INVENTORY_PROGRAM && !(linked->flags & FACT_EDITOR) &&
            linked->moment <= view->session->last + BINDING_REACH)
            return true;
    }
    return view_has(view, SIGNAL_SANDBOX);
}

static bool has_broken_ancestry(const struct view *view) {
    const struct session *session = view->session;
    nanos until = view->judgement->cause ? view->judgement->time : session_closes_at(session);
    for (size_t i = 0; i < view->host->context_count && session->kind == SESSION_PROCESS; i++) {
        const struct fact *fact = view->host->context[i]->fact;
        if (fact->kind != FACT_COVERAGE || fact->coverage.of != COVERS_BROKEN_ANCESTRY ||
            fact->cited.time < session->start || fact->cited.time > until)
            continue;
        if (fact->root.pid ? fact->root.pid == session->root.pid
                           : fact->cited.time <= session->end + CLOCK_SLACK)
            return true;
    }
    return false;
}

static bool covers(const struct view *view, enum feed_coverage coverage) {
    return host_covers(view->host, coverage, NULL, view->session->evidence->linked->moment,
                       view->session->last);
}

json_t *render_blind_spots(const struct view *view) {
    struct survey survey = survey_evidence(view);
    bool feed = covers(view, COVERS_HOST);
    const struct {
        const char *name;
        bool applies;
    } spots[] = {
        {"no-endpoint-telemetry", !feed},
        {"no-network-visibility", !survey.on_wire && !covers(view, COVERS_WIRE)},
        {"no-ancestry",
         feed && (!covers(view, COVERS_ANCESTRY) || (survey.flags & FACT_UNPARENTED))},
        {"broken-ancestry", has_broken_ancestry(view)},
        {"no-file-events", feed && !covers(view, COVERS_FILES)},
        {"no-socket-owner", feed && survey.unowned_llm},
        {"short-lived-containers", has_runtime(view) && !covers(view, COVERS_CONTAINER_EVENTS)},
        {"encrypted-prompt-content", survey.encrypted_llm},
        {"hidden-name", (survey.flags & (FACT_NAME_HIDDEN | FACT_ENCRYPTED_DNS)) ||
                            survey.hidden_boundary || covers(view, COVERS_HIDDEN_NAMES)},
        {"shared-address", survey.flags & FACT_SHARED_ADDRESS},
        {"ambiguous-host", view->host->is.ambiguous || (survey.flags & FACT_CONTESTED)},
        {"packet-loss", survey.flags & (FACT_PACKET_LOSS | FACT_NAME_LOST)},
        {"state-evicted", survey.folded_early || covers(view, COVERS_EVICTION)},
    };
    json_t *names = json_array();
    for (size_t i = 0; i < COUNT(spots); i++)
        if (spots[i].applies)
            json_array_append_new(names, json_string(spots[i].name));
    return names;
}
