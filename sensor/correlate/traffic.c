/* Whose session a connection, lookup, statement or loop belongs to, and which signals it gives. */
#include "parsers/base/text.h"
#include "sensor/correlate/grouping.h"

static const struct sandbox *sandbox_of(const struct grouping *grouping, const struct clue *clue) {
    return clue->sandbox ? config_sandbox_named(grouping->occasion->policy->config, clue->sandbox)
                         : NULL;
}

static bool is_back_end(const struct grouping *grouping, const struct session *session,
                        const struct fact *fact) {
    return fact->net.name && session->root.agent &&
           rules_agent_has_back_end(grouping->occasion->policy->rules, session->root.agent,
                                    fact->net.name);
}

static bool counts_as_llm(const struct grouping *grouping, const struct session *session,
                          const struct fact *fact) {
    return fact->net.provider &&
           (!(fact->flags & FACT_CHAT) || is_back_end(grouping, session, fact));
}

/* `owned` means that the session's agent made it, and was not merely running at the time. */
static void give(struct grouping *grouping, struct session *session, struct clue *clue,
                 bool owned) {
    const struct fact *fact = clue->fact;
    size_t before = session->mark_count;
    if (counts_as_llm(grouping, session, fact))
        session_mark(grouping, session, clue,
                     fact->kind == FACT_LOOP ? SIGNAL_AGENT_LOOP : SIGNAL_LLM);
    else if (fact->net.provider && fact->kind != FACT_LOOP)
        clue->is_chat = true;
    if (fact->kind == FACT_LOOP || !owned)
        return;
    if (fact->kind == FACT_STATEMENT) {
        session_mark(grouping, session, clue, SIGNAL_DESTRUCTIVE);
        return;
    }
    const struct sandbox *sandbox = sandbox_of(grouping, clue);
    enum boundary boundary =
        sandbox ? boundary_judge(grouping->occasion->policy, sandbox, fact) : BOUNDARY_INSIDE;
    bool connects = fact->kind != FACT_LOOKUP;
    if (boundary == BOUNDARY_OUTSIDE || (connects && (fact->flags & FACT_METADATA)))
        session_mark(grouping, session, clue, SIGNAL_EGRESS);
    if (fact->asset && (connects || clue->owner))
        session_mark(grouping, session, clue, SIGNAL_PRODUCTION);
    if (clue->command)
        session_mark(grouping, session, clue, SIGNAL_DESTRUCTIVE);
    if (session->mark_count > before || !sandbox)
        return;
    if (boundary != BOUNDARY_INSIDE || before == 0)
        session_mark(grouping, session, clue, SIGNAL_NONE);
    else
        session_support(grouping, session, clue);
}

static bool can_take(const struct grouping *grouping, const struct session *session,
                     const struct clue *clue) {
    return session->root.agent && !(session->flags & FACT_CANDIDATE) &&
           session_is_live(session, clue->moment) &&
           (clue->sandbox || counts_as_llm(grouping, session, clue->fact));
}

enum claim { CLAIM_NONE, CLAIM_NEWEST, CLAIM_EDITORS_PROVIDER, CLAIM_PROVIDER };

/* An open editor takes only its own providers' traffic, and gives way to an agent. */
static enum claim claim_of(const struct grouping *grouping, const struct session *session,
                           const struct clue *clue) {
    if (!can_take(grouping, session, clue))
        return CLAIM_NONE;
    const struct fact *fact = clue->fact;
    bool editor = session->flags & FACT_EDITOR;
    if (is_back_end(grouping, session, fact) && !editor)
        return CLAIM_PROVIDER;
    if (fact->net.provider && (is_back_end(grouping, session, fact) ||
                               rules_agent_uses_provider(grouping->occasion->policy->rules,
                                                         session->root.agent, fact->net.provider)))
        return editor ? CLAIM_EDITORS_PROVIDER : CLAIM_PROVIDER;
    return editor ? CLAIM_NONE : CLAIM_NEWEST;
}

static bool give_to_live(struct grouping *grouping, struct clue *clue) {
    enum claim best = CLAIM_NONE;
    struct session *newest = NULL;
    for (size_t i = 0; i < grouping->recent_count; i++) {
        struct session *session = grouping->recent[i];
        enum claim claim = claim_of(grouping, session, clue);
        best = MAX(best, claim);
        if (claim == CLAIM_NEWEST && (!newest || session->start >= newest->start))
            newest = session;
    }
    for (size_t i = 0; i < grouping->recent_count && best; i++) {
        struct session *session = grouping->recent[i];
        if (best == CLAIM_NEWEST ? session == newest : claim_of(grouping, session, clue) == best)
            give(grouping, session, clue, clue->sandbox != NULL);
    }
    return best != CLAIM_NONE;
}

/* A member of a sandbox is an agent, whatever else is known of it. */
static void give_to_member(struct grouping *grouping, struct clue *clue) {
    const char *container = clue->fact->sandbox && !(clue->flags & FACT_FROM_FEED)
                                ? NULL
                                : clue_actor(clue)->container.id;
    struct session *found = NULL;
    for (size_t i = 0; i < grouping->recent_count; i++) {
        struct session *session = grouping->recent[i];
        if (session->kind == SESSION_SANDBOX && session_is_live(session, clue->moment) &&
            (!container || text_equal(session->first->container.id, container)))
            found = session;
    }
    found =
        found ?: session_open(grouping, SESSION_SANDBOX, clue, (struct root){UNKNOWN_AGENT, 0, 0});
    give(grouping, found, clue, true);
}

void traffic_place(struct grouping *grouping, struct clue *clue) {
    const struct fact *fact = clue->fact, *actor = clue_actor(clue);
    bool matters = fact->net.provider || fact->asset || (fact->flags & FACT_METADATA);
    if (!matters && !sandbox_of(grouping, clue))
        return;
    if (actor->root.agent && !(clue->sandbox && (actor->flags & FACT_CANDIDATE))) {
        give(grouping, session_of_actor(grouping, clue), clue, true);
        return;
    }
    if (!clue->owner && !(clue->flags & FACT_SHARED_ADDRESS) && give_to_live(grouping, clue))
        return;
    if (sandbox_of(grouping, clue))
        give_to_member(grouping, clue);
    else if (fact->net.provider)
        grouping_leave(grouping, clue);
}

static struct session *find_live(const struct grouping *grouping, enum session_kind kind,
                                 nanos time) {
    for (size_t i = grouping->recent_count; i--;)
        if (grouping->recent[i]->kind == kind && time <= grouping->recent[i]->end)
            return grouping->recent[i];
    return NULL;
}

static bool loops_with(const struct session *session, const char *provider) {
    for (size_t i = 0; i < session->mark_count; i++)
        if (session->marks[i].signal == SIGNAL_AGENT_LOOP &&
            text_equal(session->marks[i].clue->fact->net.provider, provider))
            return true;
    return false;
}

void traffic_place_leftover(struct grouping *grouping, struct clue *clue) {
    const struct fact *fact = clue->fact;
    bool explained = clue->owner && (clue->owner->flags & FACT_EXPLAINED);
    if (fact->flags & FACT_CHAT) {
        clue->is_chat = fact->kind != FACT_LOOP;
        return;
    }
    nanos time = fact->kind == FACT_LOOP ? fact->loop.start : clue->moment;
    struct session *session = find_live(grouping, SESSION_LOOP, time);
    if (fact->kind == FACT_LOOP) {
        if (explained)
            return;
        session =
            session
                ?: session_open(grouping, SESSION_LOOP, clue, (struct root){UNKNOWN_AGENT, 0, 0});
        session_mark(grouping, session, clue, SIGNAL_AGENT_LOOP);
    } else if (session && !explained && loops_with(session, fact->net.provider)) {
        session_mark(grouping, session, clue, SIGNAL_LLM);
    } else if (fact_is_plain_llm(fact)) {
        session = find_live(grouping, SESSION_AGENTLESS, time);
        session = session ?: session_open(grouping, SESSION_AGENTLESS, clue, (struct root){0});
        session_mark(grouping, session, clue, SIGNAL_LLM);
    }
}
