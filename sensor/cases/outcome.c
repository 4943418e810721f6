/* A sensor stops judging a session some hours after its end. Decisions, and approvals that came
 * later, are applied here, whenever a session is read. */
#include "sensor/cases/casebook.h"
#include "sensor/engine/alerts/prevalence.h"
#include "sensor/engine/correlate/approvals.h"

#define NOT_APPROVED "No approval covers it."

static const char *const status_names[] = {[CASE_OPEN] = "open",
                                           [CASE_ISOLATED] = "isolated",
                                           [CASE_CLOSED] = "closed",
                                           [CASE_REOPENED] = "reopened"};

const char *case_status_name(enum case_status status) {
    return status_names[status];
}

enum case_status case_status_named(const char *name) {
    for (enum case_status status = 0; status < COUNT(status_names); status++)
        if (text_equal(status_names[status], name))
            return status;
    return CASE_OPEN;
}

bool case_is_superseded(const struct case_session *session) {
    return text_equal(session->state, "superseded");
}

struct approval_list casebook_candidates(struct casebook *book, struct subject *who) {
    if (who->candidates_of != book->approvals_generation) {
        struct resolved_host host = {.id = who->host_id, .name = who->host};
        who->candidates = approval_index_find(&book->approval_index, who->agent, &host, who->user,
                                              &book->approval_arena);
        who->candidates_of = book->approvals_generation;
    }
    return who->candidates;
}

const struct approval *approvals_cover(struct approval_list approvals, const struct subject *who,
                                       struct text_list providers, nanos first, nanos last,
                                       signal_set *allowed) {
    *allowed = 0;
    if (!approvals.count)
        return NULL;
    struct arena arena = {0};
    const char *user = who->user;
    struct applicant applicant = {.agent = who->agent,
                                  .host = &(struct resolved_host){who->host_id, who->host, false},
                                  .host_from_dhcp = text_equal(who->host_known_from, "dhcp"),
                                  .users = {&user, 1},
                                  .providers = providers,
                                  .time = first};
    struct judgement at_first = {0}, at_last = {0};
    *allowed = approvals_apply(approvals, &applicant, &arena, &at_first);
    applicant.time = last;
    if (at_first.approval)
        *allowed &= approvals_apply(approvals, &applicant, &arena, &at_last);
    arena_free(&arena);
    return at_last.approval;
}

static void apply_approvals(struct casebook *book, const struct case_session *session,
                            struct outcome *outcome) {
    if (outcome->approved && text_equal(outcome->route, "close"))
        return;
    signal_set allowed;
    const struct approval *approval =
        approvals_cover(casebook_candidates(book, session->who), session->who,
                        session->who->providers, session->start, session->last_seen, &allowed);
    /* The sensor has turned that one down, and it knows every user of the session. */
    if (!approval || text_equal(approval->id, session->nearest_approval))
        return;
    signal_set risks = rules_risk_signals(book->rules) | SIGNAL_BIT(SIGNAL_NONE);
    signal_set open_risks = session->signals & risks & ~allowed;
    bool impact = text_equal(session->stage, "impact");
    if (outcome->approved && (open_risks || impact))
        return;
    outcome->approved = true;
    outcome->later_approval = approval;
    if (impact)
        return;
    outcome->verdict = open_risks ? "suspicious" : "benign";
    outcome->route = open_risks ? "review" : "close";
    outcome->severity = open_risks ? outcome->severity : SEVERITY_INFO;
}

/* A closing holds until the session raises another alert. */
static void apply_decisions(struct casebook *book, const struct case_session *session,
                            const struct decision *closing, struct outcome *outcome) {
    outcome->isolated = casebook_is_isolated(book, session->who->host_id);
    outcome->closing = closing;
    if (!closing) {
        outcome->status = outcome->isolated ? CASE_ISOLATED : CASE_OPEN;
    } else if (session->revision > closing->revision) {
        outcome->status = CASE_REOPENED;
    } else {
        outcome->status = CASE_CLOSED;
        outcome->verdict = closing->verdict;
    }
}

const struct outcome *casebook_outcome(struct casebook *book, struct case_session *session) {
    struct outcome *outcome = &session->outcome;
    if (session->outcome_of == book->generation)
        return outcome;
    session->outcome_of = book->generation;
    *outcome = session->recorded;
    if (!session->has_triage) {
        const struct decision *closing = casebook_closing(book, session->id);
        bool malicious = closing && text_equal(closing->verdict, "malicious");
        if (!malicious)
            apply_approvals(book, session, outcome);
        apply_decisions(book, session, closing, outcome);
        outcome->approved &= !malicious;
    }
    outcome->pending = !case_is_superseded(session) && outcome->status != CASE_CLOSED &&
                       !text_equal(outcome->route, "close");
    return outcome;
}

/* A stored session has the prevalence of its last change. */
static bool set_prevalence(struct casebook *book, const struct subject *who, json_t *record) {
    if (!who->agent)
        return true;
    struct prevalence *now =
        table_get(&book->prevalence, who->agent, strlen(who->agent), sizeof *now, NULL);
    if (!now->hosts && book->store &&
        book->store->ops->prevalence(book->store, who->agent, who->host_id, TIME_MAX, now) !=
            STORE_OK)
        return false;
    nanos first_seen = view_record(record, NULL).prevalence.first_seen ?: TIME_MAX;
    record_set(record, "prevalence", prevalence_json(now->hosts, MIN(now->first_seen, first_seen)));
    return true;
}

json_t *case_summary_json(const struct case_session *session) {
    const char *summary = session->summary;
    if (!session->outcome.later_approval || !text_ends(summary, NOT_APPROVED))
        return json_text(summary);
    return json_sprintf(
        "%.*sA later approval %s.", (int)(strlen(summary) - strlen(NOT_APPROVED)), summary,
        text_equal(session->outcome.route, "close") ? "covers it" : "does not cover all of it");
}

static void set_later_approval(const struct case_session *session, json_t *record) {
    const struct outcome *outcome = &session->outcome;
    bool benign = text_equal(outcome->route, "close");
    record_set(record, "approval", approval_to_json(outcome->later_approval));
    json_object_del(record, "nearest_approval");
    record_set(record, "summary", case_summary_json(session));
    if (text_equal(session->stage, "impact"))
        return;
    record_set(record, "verdict", json_text(benign ? "benign" : "suspicious"));
    record_set(record, "route", json_text(outcome->route));
    record_set(record, "severity", json_text(severity_name(outcome->severity)));
    record_set(record, "reason",
               json_text(benign ? "An approval that was added later covers it."
                                : "An approval that was added later fits, but its allow_signals "
                                  "does not hold every risk that the session shows."));
}

static bool set_triage(struct casebook *book, const struct case_session *session, json_t *record,
                       struct error *error) {
    const struct outcome *outcome = &session->outcome;
    json_t *triage = json_pack("{s:s, s:b}", "status", case_status_name(outcome->status),
                               "isolated", outcome->isolated);
    record_set(record, "triage", triage);
    record_set_known(triage, "assignee", json_text(casebook_assignee(book, session->file)));
    if (!outcome->approved)
        record_set(record, "approval", json_null());
    if (outcome->status != CASE_CLOSED)
        return true;
    json_t *audit = casebook_document(book, "audit", outcome->closing->id, error);
    struct record_view closing = view_record(audit, NULL);
    record_set(triage, "by", json_text(closing.actor));
    record_set(triage, "time", json_time(closing.time));
    record_set(triage, "note", json_text(closing.details.note));
    record_set(triage, "sensor_verdict", json_text(view_record(record, NULL).verdict));
    record_set(record, "verdict", json_text(outcome->verdict));
    json_decref(audit);
    return closing.json != NULL;
}

json_t *casebook_record(struct casebook *book, struct case_session *session, struct error *error) {
    json_t *record = casebook_document(book, "session", session->id, error);
    if (!record)
        return NULL;
    if (casebook_outcome(book, session)->later_approval)
        set_later_approval(session, record);
    if ((session->has_triage || set_triage(book, session, record, error)) &&
        (set_prevalence(book, session->who, record) || casebook_fail(book, error)))
        return record;
    json_decref(record);
    return NULL;
}
