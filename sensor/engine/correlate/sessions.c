#include "sensor/engine/correlate/sessions.h"

#include "parsers/base/text.h"

#define QUIET_AGENT (12 * HOUR)
#define QUIET_TRAFFIC HOUR

/* Where exits are reported, a session outlasts any pause. One whose exit was missed must still end.
 */
static void update_end(const struct grouping *grouping, struct session *session) {
    if (session->exit) {
        session->end = session->exit;
        return;
    }
    nanos quiet = QUIET_AGENT;
    if (session->kind == SESSION_AGENTLESS || session->kind == SESSION_LOOP)
        quiet = QUIET_TRAFFIC;
    else if (session->kind != SESSION_SANDBOX && !session->exit_expected && !session->self_reported)
        session->exit_expected =
            (session->root.pid || session->kind == SESSION_CONTAINER) &&
            host_covers(grouping->host, session->root.pid ? COVERS_EXITS : COVERS_CONTAINER_EVENTS,
                        NULL, session->last, session->last + QUIET_AGENT - BINDING_REACH);
    if (session->exit_expected)
        quiet = MAX(quiet, lookback_of(grouping->evaluation));
    session->end = session->last + quiet;
}

bool session_is_live(const struct session *session, nanos time) {
    return time >= session->start - CLOCK_SLACK &&
           time <= session->end + (session->exit ? CLOCK_SLACK : 0);
}

/* The process's start names its session. Without that, or on waking, the first evidence does. */
static void name_session(struct session *session, const struct host_model *host,
                         const struct linked_fact *first) {
    const struct fact *fact = first->fact;
    bool is_start =
        session->root.pid && ((fact->kind == FACT_AGENT && !(fact->flags & FACT_STILL_RUNNING)) ||
                              first->moment - session->root.start < QUIET_AGENT);
    if (!is_start)
        session->start =
            fact->kind == FACT_LOOP ? MIN(fact->loop.start, fact->cited.time) : fact->cited.time;
    const char *box = session->root.pid ? NULL : linked_actor(first)->container.id;
    id_make(session->id, "session\n%s\n%s\n%d\n%u\n%lld\n%lld\n%s\n%s", host->is.id,
            session->root.agent ?: "", session->kind, session->root.pid,
            (long long)(session->root.start / SECOND),
            is_start ? 0 : (long long)(session->start / SECOND),
            session->kind == SESSION_AGENTLESS ? "" : box ?: "",
            session->kind == SESSION_PROCESS && !session->root.pid ? session->user ?: "" : "");
}

struct session *session_open(struct grouping *grouping, enum session_kind kind,
                             const struct linked_fact *first, struct root root) {
    struct arena *arena = grouping->evaluation->arena;
    struct session *session = arena_alloc(arena, sizeof *session);
    const struct fact *actor = linked_actor(first);
    *session = (struct session){.kind = kind,
                                .root = root,
                                .first = actor,
                                .start = MIN(root.start, first->moment),
                                .last = first->moment,
                                .known_from = first->moment};
    if (kind == SESSION_PROCESS) {
        session->flags = actor->flags & (FACT_EDITOR | FACT_CANDIDATE);
        session->user = actor->process.user;
        session->daemon = actor->flags & FACT_DAEMON;
        session->self_reported = actor->flags & FACT_SELF_REPORTED;
    }
    name_session(session, grouping->host, first);
    update_end(grouping, session);
    ARENA_PUSH(arena, grouping->host->sessions, grouping->host->session_count, session);
    ARENA_PUSH(arena, grouping->recent, grouping->recent_count, session);
    return session;
}

static bool same_container(const struct fact_container *a, const struct fact_container *b) {
    return a->id || b->id ? text_equal(a->id, b->id) : a->name && text_equal(a->name, b->name);
}

struct session_container *session_container_of(const struct session *session,
                                               const struct fact_container *container) {
    for (size_t i = session->container_count; i--;)
        if (same_container(session->containers[i].container, container))
            return &session->containers[i];
    return NULL;
}

static void note_life(struct grouping *grouping, struct session *session,
                      const struct linked_fact *linked) {
    const struct fact *actor = linked_actor(linked);
    if (fact_in_container(actor) && session->kind != SESSION_AGENTLESS &&
        !session_container_of(session, &actor->container)) {
        ARENA_PUSH(grouping->evaluation->arena, session->containers, session->container_count,
                   (struct session_container){&actor->container, linked->moment, 0});
        session->exit = session->kind == SESSION_CONTAINER ? 0 : session->exit;
    }
    /* A user whom only the agent names could make an approval fit. */
    if (!session->user && actor->root.agent && session->kind != SESSION_AGENTLESS &&
        (session->self_reported || !(actor->flags & FACT_SELF_REPORTED)))
        session->user = actor->process.user;
    session->last = MAX(session->last, linked_last(linked));
    update_end(grouping, session);
}

void session_add_evidence(struct grouping *grouping, struct session *session,
                          struct linked_fact *linked, enum signal signal) {
    const struct evaluation *evaluation = grouping->evaluation;
    /* One act that publishes and destroys is one act in a freeze. */
    bool frozen = session->frozen && same_record(session->frozen->fact, linked->fact);
    ARENA_PUSH(evaluation->arena, session->evidence, session->evidence_count,
               (struct evidence){linked, signal});
    if ((signal == SIGNAL_PUBLISH || signal == SIGNAL_PRODUCTION || signal == SIGNAL_DESTRUCTIVE) &&
        !frozen && config_freeze(evaluation->policy->config, linked->moment)) {
        ARENA_PUSH(evaluation->arena, session->evidence, session->evidence_count,
                   (struct evidence){linked, SIGNAL_FREEZE});
        session->frozen = linked;
    }
    note_life(grouping, session, linked);
}

void session_support(struct grouping *grouping, struct session *session,
                     struct linked_fact *linked) {
    ARENA_PUSH(grouping->evaluation->arena, session->supports, session->support_count, linked);
    note_life(grouping, session, linked);
}

void grouping_leave(struct grouping *grouping, struct linked_fact *linked) {
    ARENA_PUSH(grouping->evaluation->arena, grouping->leftovers, grouping->leftover_count, linked);
}

bool session_has_root(const struct session *session, const struct fact *actor, nanos time) {
    const struct root *root = &actor->root;
    return session->root.pid == root->pid && text_equal(session->root.agent, root->agent) &&
           time_apart(session->root.start, root->start) <= CLOCK_SLACK &&
           (session->exit || time <= session->end);
}

/* For an actor with no process id: the session that has its container, else the agent's newest. */
static struct session *find_by_name(const struct grouping *grouping, const struct fact *actor,
                                    nanos time) {
    struct session *newest = NULL;
    for (size_t i = grouping->recent_count; i--;) {
        struct session *session = grouping->recent[i];
        if (!text_equal(session->root.agent, actor->root.agent) || session->self_reported)
            continue;
        if (session_container_of(session, &actor->container) &&
            (session->exit || time <= session->end))
            return session;
        const char *user = fact_in_container(actor) ? NULL : actor->process.user;
        if (!newest && session_is_live(session, time) &&
            (!user || !session->user || text_equal(user, session->user)))
            newest = session;
    }
    return newest;
}

struct session *session_find(const struct grouping *grouping, const struct fact *actor,
                             nanos time) {
    if (!actor->root.pid)
        return find_by_name(grouping, actor, time);
    for (size_t i = grouping->recent_count; i--;)
        if (session_has_root(grouping->recent[i], actor, time))
            return grouping->recent[i];
    return NULL;
}

/* A daemon serves whichever run of its agent and user is live, and the newest among several. */
static struct session *find_client_of(const struct grouping *grouping, const struct fact *daemon,
                                      nanos time) {
    for (size_t i = grouping->recent_count; i--;) {
        struct session *run = grouping->recent[i];
        if (run->kind == SESSION_PROCESS && !run->daemon && !run->self_reported &&
            text_equal(run->root.agent, daemon->root.agent) && session_is_live(run, time) &&
            (!run->user || !daemon->process.user || text_equal(run->user, daemon->process.user) ||
             text_equal(run->user, daemon->process.login_user)))
            return run;
    }
    return NULL;
}

/* Telemetry may name its user otherwise than the host does, as by an email address. */
static struct session *find_run_for_telemetry(const struct grouping *grouping,
                                              const struct fact *actor, nanos time) {
    struct fact anyone = {.root = actor->root};
    return find_client_of(grouping, actor, time) ?: find_client_of(grouping, &anyone, time);
}

struct session *session_of_actor(struct grouping *grouping, struct linked_fact *linked) {
    const struct fact *actor = linked_actor(linked);
    struct session *session = NULL;
    if (actor->flags & FACT_DAEMON)
        session = find_client_of(grouping, actor, linked->moment);
    else if (actor->flags & FACT_SELF_REPORTED)
        session = find_run_for_telemetry(grouping, actor, linked->moment);
    session = session ?: session_find(grouping, actor, linked->moment);
    if (session)
        return session;
    bool boxed = !actor->root.pid && fact_in_container(actor);
    session =
        session_open(grouping, boxed ? SESSION_CONTAINER : SESSION_PROCESS, linked, actor->root);
    /* Its start is out of sight, but this record shows that it runs. */
    bool shown = linked->fact->kind == FACT_AGENT || boxed || (actor->flags & FACT_CANDIDATE);
    if (!shown)
        session_add_evidence(grouping, session, (struct linked_fact *)(linked->owner ?: linked),
                             SIGNAL_HARNESS);
    return session;
}

bool session_in_loop(const struct session *session, nanos time) {
    for (size_t i = session->evidence_count; i--;) {
        const struct fact *fact = session->evidence[i].linked->fact;
        if (session->evidence[i].signal == SIGNAL_AGENT_LOOP && time >= fact->loop.start &&
            time <= linked_last(session->evidence[i].linked) + LOOP_LEAD)
            return true;
    }
    return false;
}
