#include "sensor/engine/correlate/grouping.h"

#include <stdlib.h>

#include "sensor/engine/correlate/traffic.h"

static void take_agent(struct grouping *grouping, struct linked_fact *linked) {
    /* A daemon that only sits there is no run of its agent. */
    if ((linked->flags & FACT_DAEMON) && !session_find(grouping, linked->fact, linked->moment))
        return;
    size_t known = grouping->host->session_count;
    struct session *session = session_of_actor(grouping, linked);
    bool opened = grouping->host->session_count > known;
    if (!opened && (linked->flags & FACT_STILL_RUNNING))
        session_support(grouping, session, linked);
    else
        session_add_evidence(grouping, session, linked, SIGNAL_HARNESS);
}

static void take_container_exit(struct grouping *grouping, struct linked_fact *linked) {
    for (size_t i = 0; i < grouping->recent_count; i++) {
        struct session *session = grouping->recent[i];
        struct session_container *stopped = session_container_of(session, &linked->fact->container);
        if (!stopped)
            continue;
        stopped->stopped = linked->moment;
        bool all_stopped = session->kind == SESSION_CONTAINER;
        for (size_t j = 0; j < session->container_count; j++)
            all_stopped = all_stopped && session->containers[j].stopped;
        session->exit = all_stopped ? linked->moment : session->exit;
        session->exit_received = MAX(session->exit_received, linked->fact->received);
        session_support(grouping, session, linked);
    }
}

static void take_exit(struct grouping *grouping, struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    if (!fact->root.agent) {
        take_container_exit(grouping, linked);
        return;
    }
    struct session *session = session_find(grouping, fact, linked->moment);
    if (!session || session->root.pid != fact->root.pid || session->kind != SESSION_PROCESS)
        return;
    session->exit = session->exit ?: MAX(linked->moment, session->start);
    session->exit_received = MAX(session->exit_received, fact->received);
    session_support(grouping, session, linked);
}

/* Gives an action without ancestry to each agent that is live. False if there is none. */
static bool action_place_by_time(struct grouping *grouping, struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    /* Where this tool names parents, a process without one is not the agent's child. */
    if (fact->process.pid &&
        host_covers(grouping->host, COVERS_ANCESTRY, fact->tool, linked->moment, linked->moment))
        return true;
    bool placed = false;
    for (size_t i = 0; i < grouping->recent_count; i++) {
        struct session *session = grouping->recent[i];
        if (session->root.agent && !session->flags && session_is_live(session, linked->moment)) {
            session_add_evidence(grouping, session, linked, fact->action.signal);
            placed = true;
        }
    }
    return placed;
}

static void take_action(struct grouping *grouping, struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    bool by_person = fact->flags & FACT_BY_PERSON; /* decided once the loops are placed */
    if (fact->root.agent && !by_person) {
        struct session *session = session_of_actor(grouping, linked);
        if ((fact->flags & FACT_SELF_REPORTED) && !session->self_reported)
            linked->flags |= FACT_ECHO; /* the host's own feed counts it */
        session_add_evidence(grouping, session, linked, fact->action.signal);
    } else if (by_person || !action_place_by_time(grouping, linked)) {
        grouping_leave(grouping, linked);
    }
}

static void take(struct grouping *grouping, struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    if (fact->kind == FACT_AGENT && fact->root.agent)
        take_agent(grouping, linked);
    else if (fact->kind == FACT_CONTAINER && fact->root.agent)
        session_add_evidence(grouping, session_of_actor(grouping, linked), linked, SIGNAL_SANDBOX);
    else if (fact->kind == FACT_EXIT)
        take_exit(grouping, linked);
    else if (fact->kind == FACT_ACTION)
        take_action(grouping, linked);
    else if ((fact->kind == FACT_MCP || fact->kind == FACT_UNLISTED) && fact->root.agent)
        session_add_evidence(grouping, session_of_actor(grouping, linked), linked, SIGNAL_NONE);
    else if (linked_is_traffic(linked))
        traffic_place(grouping, linked);
}

static void take_leftover(struct grouping *grouping, struct linked_fact *linked) {
    if (linked_is_traffic(linked)) {
        traffic_place_leftover(grouping, linked);
    } else if (!(linked->flags & FACT_BY_PERSON)) {
        action_place_by_time(grouping, linked);
    } else {
        for (size_t i = 0; i < grouping->host->session_count; i++) {
            struct session *editor = grouping->host->sessions[i];
            if (session_has_root(editor, linked->fact, linked->moment) &&
                session_in_loop(editor, linked->moment))
                session_add_evidence(grouping, editor, linked, linked->fact->action.signal);
        }
    }
}

/* An agent ran, and a loop went on, before the record that shows it. */
static nanos onset(const struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    if (fact->kind == FACT_AGENT && fact->root.start && !(fact->flags & FACT_STILL_RUNNING))
        return MAX(MIN(fact->root.start, linked->moment), linked->moment - BINDING_REACH) -
               CLOCK_SLACK;
    return linked->moment;
}

static nanos leftover_onset(const struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    return fact->kind == FACT_LOOP ? MIN(fact->loop.start, fact->cited.time) - LOOP_LEAD
                                   : linked->moment;
}

static int by_onset(const void *left, const void *right) {
    const struct linked_fact *a = *(struct linked_fact *const *)left,
                             *b = *(struct linked_fact *const *)right;
    return ORDER(onset(a), onset(b)) ?: ORDER(a, b);
}

static int by_leftover_onset(const void *left, const void *right) {
    const struct linked_fact *a = *(struct linked_fact *const *)left,
                             *b = *(struct linked_fact *const *)right;
    return ORDER(leftover_onset(a), leftover_onset(b)) ?: ORDER(a, b);
}

static int by_time(const void *left, const void *right) {
    const struct evidence *a = left, *b = right;
    return ORDER(a->linked, b->linked) ?: signal_order(a->signal, b->signal);
}

static void forget_ended(struct grouping *grouping, nanos time) {
    size_t kept = 0;
    for (size_t i = 0; i < grouping->recent_count; i++)
        if (grouping->recent[i]->end + ORPHAN_LIFE + CLOCK_SLACK >= time)
            grouping->recent[kept++] = grouping->recent[i];
    grouping->recent_count = kept;
}

/* A loop is traffic to its provider, even where its connection began before the session did. */
static void imply_llm(struct grouping *grouping, struct session *session) {
    struct linked_fact *loop = NULL, *call = NULL;
    for (size_t i = 0; i < session->evidence_count; i++) {
        const struct evidence *piece = &session->evidence[i];
        struct linked_fact **first = piece->signal == SIGNAL_LLM          ? &call
                                     : piece->signal == SIGNAL_AGENT_LOOP ? &loop
                                                                          : NULL;
        if (first && (!*first || piece->linked < *first))
            *first = piece->linked;
    }
    if (loop && (!call || loop < call))
        session_add_evidence(grouping, session, loop, SIGNAL_LLM);
}

/* An editor is a session from its first `llm`. A script is one once it has done an agent's work. */
static void decide_reported(struct session *session) {
    const signal_set writes = SIGNAL_BIT(SIGNAL_EDITS) | SIGNAL_BIT(SIGNAL_INSTRUCTIONS);
    if (session->evidence_count)
        qsort(session->evidence, session->evidence_count, sizeof *session->evidence, by_time);
    session->reported = !session->flags && session->evidence_count;
    signal_set signals = 0;
    for (size_t i = 0; i < session->evidence_count && !session->reported; i++) {
        signals |= SIGNAL_BIT(session->evidence[i].signal);
        bool works = (signals & SIGNAL_BIT(SIGNAL_AGENT_LOOP)) ||
                     ((signals & SIGNAL_BIT(SIGNAL_VALIDATION)) && (signals & writes));
        session->reported =
            (signals & SIGNAL_BIT(SIGNAL_LLM)) && (works || (session->flags & FACT_EDITOR));
        session->known_from = session->evidence[i].linked->moment;
    }
}

static void walk(struct grouping *grouping, struct linked_fact **facts, size_t count,
                 int (*order)(const void *, const void *),
                 void (*step)(struct grouping *, struct linked_fact *)) {
    if (count)
        qsort(facts, count, sizeof(struct linked_fact *), order);
    for (size_t i = 0; i < count; i++) {
        forget_ended(grouping, facts[i]->moment - BINDING_REACH);
        step(grouping, facts[i]);
    }
}

/* The traffic of a script that is no agent is agentless. */
static void release_scripts(struct grouping *grouping) {
    for (size_t i = 0; i < grouping->host->session_count; i++) {
        struct session *session = grouping->host->sessions[i];
        if (!(session->flags & FACT_CANDIDATE))
            continue;
        decide_reported(session);
        for (size_t j = 0; j < session->evidence_count && !session->reported; j++)
            if (session->evidence[j].signal == SIGNAL_LLM)
                grouping_leave(grouping, session->evidence[j].linked);
    }
}

void sessions_make(struct host_model *host, const struct evaluation *evaluation) {
    struct grouping grouping = {.host = host, .evaluation = evaluation};
    struct linked_fact **facts =
        arena_alloc(evaluation->arena, host->fact_count * sizeof(struct linked_fact *));
    size_t count = 0;
    for (size_t i = 0; i < host->fact_count; i++)
        if (!host->facts[i].merged_into && !host->facts[i].pending)
            facts[count++] = &host->facts[i];
    walk(&grouping, facts, count, by_onset, take);
    release_scripts(&grouping);
    grouping.recent = NULL;
    grouping.recent_count = 0;
    walk(&grouping, grouping.leftovers, grouping.leftover_count, by_leftover_onset, take_leftover);
    for (size_t i = 0; i < host->session_count; i++) {
        struct session *session = host->sessions[i];
        imply_llm(&grouping, session);
        decide_reported(session);
        if (session->evidence_count)
            session->start = MIN(session->start, session->evidence->linked->fact->cited.time);
    }
}
