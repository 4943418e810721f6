#include "sensor/engine/correlate/model.h"

#include "parsers/base/text.h"

bool host_covers(const struct host_model *host, enum feed_coverage coverage, const char *tool,
                 nanos from, nanos to) {
    nanos reach = coverage == COVERS_WIRE ? WIRE_COVERAGE_REACH : COVERAGE_REACH;
    for (size_t i = 0; i < host->context_count; i++) {
        const struct fact *fact = host->context[i]->fact;
        if (fact->kind == FACT_COVERAGE && fact->coverage.of == coverage &&
            fact->cited.time >= from - reach && fact->cited.time <= to + BINDING_REACH &&
            (!tool || text_equal(tool, fact->tool)))
            return true;
    }
    return false;
}

enum tie_method session_tie(const struct session *session, size_t evidence_count) {
    enum tie_method best = TIE_NONE;
    for (size_t i = 0; i < evidence_count; i++) {
        const struct linked_fact *linked = session->evidence[i].linked;
        if (identity_from_feed(&linked_actor(linked)->host))
            return TIE_FEED;
        best = MAX(best, linked->fact->tie);
    }
    return best;
}
