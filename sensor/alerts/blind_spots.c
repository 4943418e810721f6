/* What could not be seen of a session. */
#include "sensor/alerts/render.h"

struct survey {
    uint32_t flags;
    bool on_wire, unowned_llm, encrypted_llm, hidden_boundary, folded_early;
};

static struct survey survey_marks(const struct view *view) {
    struct survey survey = {0};
    for (size_t i = 0; i < view->standing->mark_count; i++) {
        const struct mark *mark = &view->session->marks[i];
        const struct clue *clue = mark->clue;
        const struct fact *fact = clue->fact;
        survey.flags |= clue->flags;
        survey.on_wire |= clue_is_traffic(clue) && !(clue->flags & FACT_FROM_FEED);
        survey.folded_early |= fact->folded.early;
        survey.hidden_boundary |= !mark->signal && fact->kind == FACT_SOCKET && !fact->net.name;
        if (mark->signal == SIGNAL_LLM) {
            survey.unowned_llm |= !clue->owner;
            survey.encrypted_llm |=
                fact->net.protocol != PROTOCOL_HTTP && fact->net.protocol != PROTOCOL_HTTP2;
        }
    }
    return survey;
}

static bool has_runtime(const struct view *view) {
    for (size_t i = 0; i < view->host->context_count; i++) {
        const struct clue *clue = view->host->context[i];
        if (clue->fact->kind == FACT_RUNTIME && !(clue->flags & FACT_EDITOR) &&
            clue->moment <= view->session->last + BINDING_REACH)
            return true;
    }
    return view->standing->signals & SIGNAL_BIT(SIGNAL_SANDBOX);
}

static bool covers(const struct view *view, enum coverage coverage) {
    return host_covers(view->host, coverage, NULL, view->session->marks->clue->moment,
                       view->session->last);
}

json_t *render_blind_spots(const struct view *view) {
    struct survey survey = survey_marks(view);
    bool feed = covers(view, COVERS_HOST);
    const struct {
        const char *name;
        bool applies;
    } spots[] = {
        {"no-endpoint-telemetry", !feed},
        {"no-network-visibility", !survey.on_wire && !covers(view, COVERS_WIRE)},
        {"no-ancestry",
         feed && (!covers(view, COVERS_ANCESTRY) || (survey.flags & FACT_UNPARENTED))},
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
