#include "sensor/engine/correlate/judge.h"

#include "parsers/base/text.h"
#include "sensor/engine/correlate/approvals.h"

enum { MAX_IMPACT_ALERTS = 20 };
#define HAS(signals, name) (((signals)&SIGNAL_BIT(SIGNAL_##name)) != 0)

struct replay {
    const struct evaluation *evaluation;
    struct session *session;
    struct applicant applicant;
    struct approval_list approvals;
    signal_set signals, alerted_risks;
    enum tie_method tie;
    bool acted, harmed_asset, unexplained, shared_address;
    uint64_t *novelties; /* each signal, asset and destructive act so far */
    size_t novelty_count, impact_alerts;
    struct judgement highest;
};

static bool harms_asset(const struct evidence *piece) {
    return piece->signal == SIGNAL_DESTRUCTIVE && piece->linked->fact->asset;
}

static bool add_novelty(struct replay *replay, uint64_t novelty) {
    for (size_t i = 0; i < replay->novelty_count; i++)
        if (replay->novelties[i] == novelty)
            return false;
    ARENA_PUSH(replay->evaluation->arena, replay->novelties, replay->novelty_count, novelty);
    return true;
}

/* What is new about the evidence, or 0. */
static uint64_t novelty_of(struct replay *replay, const struct evidence *piece) {
    const struct linked_fact *linked = piece->linked;
    if (!piece->signal || replay->impact_alerts >= MAX_IMPACT_ALERTS)
        return 0;
    uint64_t novelty = hash_text(signal_hash(piece->signal),
                                 piece->signal == SIGNAL_FREEZE ? NULL : linked->fact->asset);
    bool added = add_novelty(replay, novelty);
    if (harms_asset(piece)) {
        struct fact_action deed = fact_deed(linked->command ? linked->command->fact : linked->fact);
        uint64_t act = hash_text(hash_text(novelty, deed.what), deed.target);
        if (add_novelty(replay, act) && !added && !(linked->flags & FACT_ECHO))
            return act;
    }
    return added ? novelty : 0;
}

static void absorb(struct replay *replay, const struct evidence *piece) {
    const struct linked_fact *linked = piece->linked;
    struct applicant *applicant = &replay->applicant;
    struct arena *arena = replay->evaluation->arena;
    replay->signals |= piece->signal ? SIGNAL_BIT(piece->signal) : 0;
    /* What counts only by host and time may be a person's work, so it cannot make an agent active.
     */
    replay->acted |= rules_signal(replay->evaluation->policy->rules, piece->signal)->act &&
                     !(linked->flags & FACT_UNPARENTED);
    replay->harmed_asset |= harms_asset(piece);
    replay->shared_address |= (linked->flags & FACT_SHARED_ADDRESS) != 0;
    replay->unexplained |= !linked->owner || !(linked->owner->flags & FACT_EXPLAINED);
    enum tie_method tie =
        identity_from_feed(&linked_actor(linked)->host) ? TIE_FEED : linked->fact->tie;
    replay->tie = MAX(replay->tie, tie);
    applicant->host_from_dhcp = replay->tie == TIE_DHCP;
    applicant->time = linked->moment;
    if (piece->signal == SIGNAL_LLM || piece->signal == SIGNAL_AGENT_LOOP)
        list_add_once(&applicant->providers, linked->fact->net.provider, arena);
    if (!applicant->agent)
        list_add_once(&applicant->users, linked_user(linked), arena);
}

static enum stage stage_of(const struct replay *replay) {
    signal_set signals = replay->signals;
    if (!replay->applicant.agent)
        return STAGE_CONTACT;
    if (HAS(signals, EGRESS) || HAS(signals, FREEZE) || replay->harmed_asset)
        return STAGE_IMPACT;
    if (!HAS(signals, LLM) && !replay->acted)
        return STAGE_SESSION;
    bool writes = HAS(signals, INSTRUCTIONS) || HAS(signals, EDITS);
    return HAS(signals, VALIDATION) && writes ? STAGE_LIFECYCLE : STAGE_ACTIVE;
}

static enum confidence confidence_of(enum stage stage, const char *agent) {
    bool unknown = text_equal(agent, UNKNOWN_AGENT);
    if (stage == STAGE_ACTIVE)
        return unknown ? CONFIDENCE_LOW : CONFIDENCE_MEDIUM;
    if (stage == STAGE_LIFECYCLE)
        return unknown ? CONFIDENCE_MEDIUM : CONFIDENCE_HIGH;
    return stage == STAGE_IMPACT ? CONFIDENCE_HIGH : CONFIDENCE_LOW;
}

static void decide(const struct replay *replay, struct judgement *judgement) {
    enum stage stage = judgement->stage;
    judgement->verdict = VERDICT_SUSPICIOUS;
    judgement->route = ROUTE_REVIEW;
    if (stage == STAGE_IMPACT) {
        judgement->route = ROUTE_ISOLATE;
    } else if (judgement->approval) {
        if (!judgement->open_risks) {
            judgement->verdict = VERDICT_BENIGN;
            judgement->route = ROUTE_CLOSE;
            judgement->severity = SEVERITY_INFO;
        }
    } else if (stage >= STAGE_ACTIVE) {
        if (judgement->confidence == CONFIDENCE_HIGH &&
            replay->evaluation->policy->config->unapproved == UNAPPROVED_ISOLATE)
            judgement->route = ROUTE_ISOLATE;
    } else if (stage == STAGE_CONTACT && !replay->unexplained) {
        judgement->verdict = VERDICT_EXPLAINED;
        judgement->route = ROUTE_CLOSE;
    } else {
        judgement->verdict = VERDICT_INCONCLUSIVE;
    }
    if (judgement->route == ROUTE_ISOLATE && replay->shared_address)
        judgement->route = ROUTE_REVIEW;
}

static struct judgement judgement_after(const struct replay *replay, size_t evidence_count) {
    static const enum severity severities[] = {SEVERITY_INFO, SEVERITY_LOW, SEVERITY_MEDIUM,
                                               SEVERITY_HIGH, SEVERITY_CRITICAL};
    enum stage stage = stage_of(replay);
    struct judgement judgement = {.evidence_count = evidence_count,
                                  .time = replay->applicant.time,
                                  .stage = stage,
                                  .severity = severities[stage],
                                  .confidence = confidence_of(stage, replay->applicant.agent),
                                  .signals = replay->signals,
                                  .shared_address = replay->shared_address};
    signal_set allowed = approvals_apply(replay->approvals, &replay->applicant,
                                         replay->evaluation->arena, &judgement);
    const struct rules *rules = replay->evaluation->policy->rules;
    judgement.open_risks =
        replay->signals & rules_risk_signals(rules) & ~(judgement.approval ? allowed : 0);
    SIGNALS_EACH(signal, judgement.open_risks)
        judgement.severity = MAX(judgement.severity, rules_signal(rules, signal)->severity);
    decide(replay, &judgement);
    return judgement;
}

static void consider_alert(struct replay *replay, struct judgement judgement,
                           const struct evidence *cause, uint64_t novelty) {
    struct session *session = replay->session;
    bool rises = !session->alert_count || judgement.stage > replay->highest.stage ||
                 judgement.verdict > replay->highest.verdict;
    bool impact = judgement.stage == STAGE_IMPACT;
    judgement.new_risks = judgement.open_risks & ~replay->alerted_risks;
    if (judgement.verdict == VERDICT_BENIGN ||
        !(rises || judgement.new_risks || (impact && novelty)))
        return;
    judgement.cause = cause;
    /* A risk that arrives late must still alert where the stage that it reaches has been sent. */
    if (judgement.new_risks && !(impact && (rises || novelty)))
        SIGNALS_EACH(signal, judgement.new_risks)
            judgement.novelty = hash_text(judgement.novelty, signal_name(signal));
    else
        judgement.novelty = rises ? 0 : novelty;
    replay->alerted_risks |= judgement.new_risks;
    ARENA_PUSH(replay->evaluation->arena, session->alerts, session->alert_count, judgement);
    replay->impact_alerts += impact;
    replay->highest.stage = MAX(replay->highest.stage, judgement.stage);
    replay->highest.verdict = MAX(replay->highest.verdict, judgement.verdict);
}

/* Of one record's pieces of evidence, the one to name in an alert. */
static unsigned weight_of(const struct evidence *piece, uint64_t novelty) {
    unsigned gravity = signal_is_fixed(piece->signal) ? piece->signal : SIGNAL_CREDENTIALS;
    return (harms_asset(piece) ? SIGNALS_FIXED : gravity) + (novelty ? 2U * SIGNALS_FIXED : 0);
}

void session_judge(struct session *session, const struct host_model *host,
                   const struct evaluation *evaluation) {
    struct replay replay = {.evaluation = evaluation,
                            .session = session,
                            .applicant = {.agent = session->root.agent, .host = &host->is}};
    if (session->root.agent)
        list_add_once(&replay.applicant.users, session->user, evaluation->arena);
    /* An approval must fit every user of a session, so the first one finds all that can. */
    const char *user = session->root.agent ? session->user : linked_user(session->evidence->linked);
    replay.approvals = approval_index_find(evaluation->approvals, session->root.agent, &host->is,
                                           user, evaluation->arena);
    const struct evidence *cause = NULL;
    uint64_t cause_novelty = 0;
    for (size_t i = 0; i < session->evidence_count; i++) {
        const struct evidence *piece = &session->evidence[i];
        absorb(&replay, piece);
        uint64_t novelty = novelty_of(&replay, piece);
        if (!cause || weight_of(piece, novelty) > weight_of(cause, cause_novelty)) {
            cause = piece;
            cause_novelty = novelty;
        }
        /* What one record shows is judged at once. */
        bool more = i + 1 < session->evidence_count;
        if (more && (same_record(piece->linked->fact, piece[1].linked->fact) &&
                     piece->linked->moment == piece[1].linked->moment))
            continue;
        if (piece->linked->moment >= session->known_from || !more) {
            session->final = judgement_after(&replay, i + 1);
            consider_alert(&replay, session->final, cause, cause_novelty);
        }
        cause = NULL;
    }
    if (!session->root.agent && replay.applicant.users.count == 1)
        session->user = replay.applicant.users.items[0];
}
