/* Replays a session's evidence to find its stage and verdict, and the moments that raise an alert.
 */
#include "parsers/base/text.h"
#include "sensor/correlate/approvals.h"

enum { MAX_IMPACT_ALERTS = 20 };
#define HAS(signals, name) (((signals)&SIGNAL_BIT(SIGNAL_##name)) != 0)
#define NEEDS_ALLOWANCE                                                                            \
    (SIGNAL_BIT(SIGNAL_DESTRUCTIVE) | SIGNAL_BIT(SIGNAL_PRODUCTION) |                              \
     SIGNAL_BIT(SIGNAL_CREDENTIALS) | SIGNAL_BIT(SIGNAL_OVERPRIVILEGED))

struct replay {
    const struct occasion *occasion;
    struct session *session;
    struct applicant applicant;
    uint32_t signals;
    enum tie_method tie;
    bool harmed_asset, unexplained, shared_address;
    uint64_t *novelties; /* each signal, asset and destructive act so far */
    size_t novelty_count, impact_alerts;
    struct standing highest;
};

static bool add_distinct(struct arena *arena, struct text_list *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i], text))
            return false;
    ARENA_PUSH(arena, list->items, list->count, text);
    return true;
}

static bool harms_asset(const struct mark *mark) {
    return mark->signal == SIGNAL_DESTRUCTIVE && mark->clue->fact->asset;
}

static bool add_novelty(struct replay *replay, uint64_t novelty) {
    for (size_t i = 0; i < replay->novelty_count; i++)
        if (replay->novelties[i] == novelty)
            return false;
    ARENA_PUSH(replay->occasion->arena, replay->novelties, replay->novelty_count, novelty);
    return true;
}

/* What is new about the mark, or 0. */
static uint64_t novelty_of(struct replay *replay, const struct mark *mark) {
    const struct clue *clue = mark->clue;
    if (!mark->signal || replay->impact_alerts >= MAX_IMPACT_ALERTS)
        return 0;
    uint64_t novelty =
        hash_text(mark->signal, mark->signal == SIGNAL_FREEZE ? NULL : clue->fact->asset);
    bool added = add_novelty(replay, novelty);
    if (harms_asset(mark)) {
        const struct fact *deed = clue->command ? clue->command->fact : clue->fact;
        uint64_t act = hash_text(hash_text(novelty, deed->what), deed->object);
        if (add_novelty(replay, act) && !added && !(clue->flags & FACT_ECHO))
            return act;
    }
    return added ? novelty : 0;
}

static void absorb(struct replay *replay, const struct mark *mark) {
    const struct clue *clue = mark->clue;
    struct applicant *applicant = &replay->applicant;
    struct arena *arena = replay->occasion->arena;
    replay->signals |= mark->signal ? SIGNAL_BIT(mark->signal) : 0;
    replay->harmed_asset |= harms_asset(mark);
    replay->shared_address |= (clue->flags & FACT_SHARED_ADDRESS) != 0;
    replay->unexplained |= !clue->owner || !(clue->owner->flags & FACT_EXPLAINED);
    enum tie_method tie = identity_from_feed(&clue_actor(clue)->host) ? TIE_FEED : clue->fact->tie;
    replay->tie = MAX(replay->tie, tie);
    applicant->host_from_dhcp = replay->tie == TIE_DHCP;
    applicant->time = clue->moment;
    if (mark->signal == SIGNAL_LLM || mark->signal == SIGNAL_AGENT_LOOP)
        add_distinct(arena, &applicant->providers, clue->fact->net.provider);
    if (!applicant->agent)
        add_distinct(arena, &applicant->users,
                     clue->owner ? clue->owner->fact->process.user : NULL);
}

static enum stage stage_of(const struct replay *replay) {
    uint32_t signals = replay->signals;
    if (!replay->applicant.agent)
        return STAGE_CONTACT;
    if (HAS(signals, EGRESS) || HAS(signals, FREEZE) || replay->harmed_asset)
        return STAGE_IMPACT;
    if (!HAS(signals, LLM))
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

static void decide(const struct replay *replay, struct standing *standing) {
    enum stage stage = standing->stage;
    standing->verdict = VERDICT_SUSPICIOUS;
    standing->route = ROUTE_REVIEW;
    if (stage == STAGE_IMPACT) {
        standing->route = ROUTE_ISOLATE;
    } else if (standing->approval) {
        if (!standing->beyond_approval) {
            standing->verdict = VERDICT_BENIGN;
            standing->route = ROUTE_CLOSE;
            standing->severity = SEVERITY_INFO;
        }
    } else if (stage >= STAGE_ACTIVE) {
        standing->route = standing->confidence == CONFIDENCE_HIGH ? ROUTE_ISOLATE : ROUTE_REVIEW;
    } else if (stage == STAGE_CONTACT && !replay->unexplained) {
        standing->verdict = VERDICT_EXPLAINED;
        standing->route = ROUTE_CLOSE;
    } else {
        standing->verdict = VERDICT_INCONCLUSIVE;
    }
    if (standing->route == ROUTE_ISOLATE && replay->shared_address)
        standing->route = ROUTE_REVIEW;
}

static struct standing standing_after(const struct replay *replay, size_t mark_count) {
    static const enum severity severities[] = {SEVERITY_INFO, SEVERITY_LOW, SEVERITY_MEDIUM,
                                               SEVERITY_HIGH, SEVERITY_CRITICAL};
    enum stage stage = stage_of(replay);
    struct standing standing = {.mark_count = mark_count,
                                .time = replay->applicant.time,
                                .stage = stage,
                                .severity = severities[stage],
                                .confidence = confidence_of(stage, replay->applicant.agent),
                                .signals = replay->signals,
                                .shared_address = replay->shared_address};
    uint32_t allowed = approvals_apply(replay->occasion, &replay->applicant, &standing);
    standing.beyond_approval = standing.approval ? replay->signals & NEEDS_ALLOWANCE & ~allowed : 0;
    decide(replay, &standing);
    return standing;
}

static void consider_alert(struct replay *replay, struct standing standing,
                           const struct mark *cause, uint64_t novelty) {
    struct session *session = replay->session;
    bool rises = !session->alert_count || standing.stage > replay->highest.stage ||
                 standing.verdict > replay->highest.verdict;
    bool impact = standing.stage == STAGE_IMPACT;
    if (standing.verdict == VERDICT_BENIGN || !(rises || (impact && novelty)))
        return;
    standing.cause = cause;
    standing.novelty = rises ? 0 : novelty;
    ARENA_PUSH(replay->occasion->arena, session->alerts, session->alert_count, standing);
    replay->impact_alerts += impact;
    replay->highest.stage = MAX(replay->highest.stage, standing.stage);
    replay->highest.verdict = MAX(replay->highest.verdict, standing.verdict);
}

/* Of one record's marks, the one to name in an alert. */
static unsigned weight_of(const struct mark *mark, uint64_t novelty) {
    unsigned gravity = harms_asset(mark) ? SIGNAL_COUNT : (unsigned)mark->signal;
    return gravity + (novelty ? 2U * SIGNAL_COUNT : 0);
}

void session_judge(struct session *session, const struct host_model *host,
                   const struct occasion *occasion) {
    struct replay replay = {.occasion = occasion,
                            .session = session,
                            .applicant = {.agent = session->root.agent, .host = &host->is}};
    if (session->root.agent)
        add_distinct(occasion->arena, &replay.applicant.users, session->user);
    const struct mark *cause = NULL;
    uint64_t cause_novelty = 0;
    for (size_t i = 0; i < session->mark_count; i++) {
        const struct mark *mark = &session->marks[i];
        absorb(&replay, mark);
        uint64_t novelty = novelty_of(&replay, mark);
        if (!cause || weight_of(mark, novelty) > weight_of(cause, cause_novelty)) {
            cause = mark;
            cause_novelty = novelty;
        }
        /* What one record shows is judged at once. */
        bool more = i + 1 < session->mark_count;
        if (more && (same_record(mark->clue->fact, mark[1].clue->fact) &&
                     mark->clue->moment == mark[1].clue->moment))
            continue;
        if (mark->clue->moment >= session->known_from || !more) {
            session->final = standing_after(&replay, i + 1);
            consider_alert(&replay, session->final, cause, cause_novelty);
        }
        cause = NULL;
    }
    if (!session->root.agent && replay.applicant.users.count == 1)
        session->user = replay.applicant.users.items[0];
}
