#include "sensor/engine/correlate/traffic.h"

#include "parsers/base/text.h"

static const struct sandbox *sandbox_of(const struct grouping *grouping,
                                        const struct linked_fact *linked) {
    return linked->sandbox
               ? config_sandbox_named(grouping->evaluation->policy->config, linked->sandbox)
               : NULL;
}

static bool is_back_end(const struct grouping *grouping, const struct session *session,
                        const struct fact *fact) {
    return fact->net.name && session->root.agent &&
           rules_agent_has_back_end(grouping->evaluation->policy->rules, session->root.agent,
                                    fact->net.name);
}

static bool counts_as_llm(const struct grouping *grouping, const struct session *session,
                          const struct fact *fact) {
    return fact->net.provider &&
           (!(fact->flags & FACT_CHAT) || is_back_end(grouping, session, fact));
}

/* `owned` means that the session's agent made it, and was not merely running at the time. */
static void give(struct grouping *grouping, struct session *session, struct linked_fact *linked,
                 bool owned) {
    const struct fact *fact = linked->fact;
    size_t before = session->evidence_count;
    if (counts_as_llm(grouping, session, fact))
        session_add_evidence(grouping, session, linked,
                             fact->kind == FACT_LOOP ? SIGNAL_AGENT_LOOP : SIGNAL_LLM);
    else if (fact->net.provider && fact->kind != FACT_LOOP)
        linked->is_chat = true;
    if (fact->kind == FACT_LOOP || !owned)
        return;
    if (fact->kind == FACT_STATEMENT) {
        session_add_evidence(grouping, session, linked, SIGNAL_DESTRUCTIVE);
        return;
    }
    const struct sandbox *sandbox = sandbox_of(grouping, linked);
    enum boundary boundary =
        sandbox ? boundary_judge(grouping->evaluation->policy, sandbox, fact) : BOUNDARY_INSIDE;
    bool connects = fact->kind != FACT_LOOKUP;
    if (boundary == BOUNDARY_OUTSIDE || (connects && (fact->flags & FACT_METADATA)))
        session_add_evidence(grouping, session, linked, SIGNAL_EGRESS);
    if (fact->asset && (connects || linked->owner))
        session_add_evidence(grouping, session, linked, SIGNAL_PRODUCTION);
    if (linked->command)
        session_add_evidence(grouping, session, linked, SIGNAL_DESTRUCTIVE);
    if (session->evidence_count > before || !sandbox)
        return;
    if (boundary != BOUNDARY_INSIDE || before == 0)
        session_add_evidence(grouping, session, linked, SIGNAL_NONE);
    else
        session_support(grouping, session, linked);
}

static bool can_take(const struct grouping *grouping, const struct session *session,
                     const struct linked_fact *linked) {
    /* An agent's own word must not claim traffic, which its approval would then clear. */
    return session->root.agent && !(session->flags & FACT_CANDIDATE) && !session->self_reported &&
           session_is_live(session, linked->moment) &&
           (linked->sandbox || counts_as_llm(grouping, session, linked->fact));
}

enum claim { CLAIM_NONE, CLAIM_NEWEST, CLAIM_RESIDENTS_PROVIDER, CLAIM_PROVIDER };

/* An open editor or an idle daemon takes only its own providers' traffic, and gives way to a run.
 */
static enum claim claim_of(const struct grouping *grouping, const struct session *session,
                           const struct linked_fact *linked) {
    if (!can_take(grouping, session, linked))
        return CLAIM_NONE;
    const struct fact *fact = linked->fact;
    bool resident = (session->flags & FACT_EDITOR) || session->daemon;
    if (is_back_end(grouping, session, fact) && !resident)
        return CLAIM_PROVIDER;
    if (fact->net.provider && (is_back_end(grouping, session, fact) ||
                               rules_agent_uses_provider(grouping->evaluation->policy->rules,
                                                         session->root.agent, fact->net.provider)))
        return resident ? CLAIM_RESIDENTS_PROVIDER : CLAIM_PROVIDER;
    return resident ? CLAIM_NONE : CLAIM_NEWEST;
}

static bool give_to_live(struct grouping *grouping, struct linked_fact *linked) {
    enum claim best = CLAIM_NONE;
    struct session *newest = NULL;
    for (size_t i = 0; i < grouping->recent_count; i++) {
        struct session *session = grouping->recent[i];
        enum claim claim = claim_of(grouping, session, linked);
        best = MAX(best, claim);
        if (claim == CLAIM_NEWEST && (!newest || session->start >= newest->start))
            newest = session;
    }
    for (size_t i = 0; i < grouping->recent_count && best; i++) {
        struct session *session = grouping->recent[i];
        if (best == CLAIM_NEWEST ? session == newest : claim_of(grouping, session, linked) == best)
            give(grouping, session, linked, linked->sandbox != NULL);
    }
    return best != CLAIM_NONE;
}

/* A member of a sandbox is an agent, whatever else is known of it. */
static void give_to_member(struct grouping *grouping, struct linked_fact *linked) {
    const char *container = linked->fact->sandbox && !(linked->flags & FACT_FROM_FEED)
                                ? NULL
                                : linked_actor(linked)->container.id;
    struct session *found = NULL;
    for (size_t i = 0; i < grouping->recent_count; i++) {
        struct session *session = grouping->recent[i];
        if (session->kind == SESSION_SANDBOX && session_is_live(session, linked->moment) &&
            (!container || text_equal(session->first->container.id, container)))
            found = session;
    }
    found =
        found
            ?: session_open(grouping, SESSION_SANDBOX, linked, (struct root){UNKNOWN_AGENT, 0, 0});
    give(grouping, found, linked, true);
}

void traffic_place(struct grouping *grouping, struct linked_fact *linked) {
    const struct fact *fact = linked->fact, *actor = linked_actor(linked);
    bool matters =
        fact->net.provider || fact->asset || (fact->flags & FACT_METADATA) || linked->joined;
    if (!matters && !sandbox_of(grouping, linked))
        return;
    if (actor->root.agent && !(linked->sandbox && (actor->flags & FACT_CANDIDATE))) {
        give(grouping, session_of_actor(grouping, linked), linked, true);
        return;
    }
    if (!linked->owner && !(linked->flags & FACT_SHARED_ADDRESS) && give_to_live(grouping, linked))
        return;
    if (sandbox_of(grouping, linked))
        give_to_member(grouping, linked);
    else if (fact->net.provider || (fact->asset && !linked->owner && fact->kind != FACT_LOOKUP))
        grouping_leave(grouping, linked);
}

static struct session *find_live(const struct grouping *grouping, enum session_kind kind,
                                 nanos time) {
    for (size_t i = grouping->recent_count; i--;)
        if (grouping->recent[i]->kind == kind && time <= grouping->recent[i]->end)
            return grouping->recent[i];
    return NULL;
}

static bool loops_with(const struct session *session, const char *provider) {
    for (size_t i = 0; i < session->evidence_count; i++)
        if (session->evidence[i].signal == SIGNAL_AGENT_LOOP &&
            text_equal(session->evidence[i].linked->fact->net.provider, provider))
            return true;
    return false;
}

static bool loops_from(const struct session *session, struct ip address) {
    for (size_t i = 0; i < session->evidence_count; i++)
        if (session->evidence[i].signal == SIGNAL_AGENT_LOOP &&
            ip_equal(session->evidence[i].linked->fact->net.client.ip, address))
            return true;
    return false;
}

/* Nothing says that the agent did it, so it gives no signal. But an analyst must see it. */
static void cite_beside_loops(struct grouping *grouping, struct linked_fact *linked) {
    for (size_t i = 0; i < grouping->host->session_count; i++) {
        struct session *session = grouping->host->sessions[i];
        if (session_in_loop(session, linked->moment) &&
            loops_from(session, linked->fact->net.client.ip))
            session_add_evidence(grouping, session, linked, SIGNAL_NONE);
    }
}

/* A loop with a chat site is an agent's only where the site is the back end of the likely agent. */
static bool is_chat(const struct grouping *grouping, const struct fact *fact) {
    return (fact->flags & FACT_CHAT) &&
           !(fact->kind == FACT_LOOP && fact->loop.likely_agent && fact->net.name &&
             rules_agent_has_back_end(grouping->evaluation->policy->rules, fact->loop.likely_agent,
                                      fact->net.name));
}

void traffic_place_leftover(struct grouping *grouping, struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    bool explained = linked->owner && (linked->owner->flags & FACT_EXPLAINED);
    if (!fact->net.provider) {
        cite_beside_loops(grouping, linked);
        return;
    }
    if (is_chat(grouping, fact)) {
        linked->is_chat = fact->kind != FACT_LOOP;
        return;
    }
    nanos time = fact->kind == FACT_LOOP ? fact->loop.start : linked->moment;
    struct session *session = find_live(grouping, SESSION_LOOP, time);
    if (fact->kind == FACT_LOOP) {
        if (explained)
            return;
        session =
            session
                ?: session_open(grouping, SESSION_LOOP, linked, (struct root){UNKNOWN_AGENT, 0, 0});
        session_add_evidence(grouping, session, linked, SIGNAL_AGENT_LOOP);
    } else if (session && !explained && loops_with(session, fact->net.provider)) {
        session_add_evidence(grouping, session, linked, SIGNAL_LLM);
    } else if (fact_is_plain_llm(fact)) {
        session = find_live(grouping, SESSION_AGENTLESS, time);
        session = session ?: session_open(grouping, SESSION_AGENTLESS, linked, (struct root){0});
        session_add_evidence(grouping, session, linked, SIGNAL_LLM);
    }
}
