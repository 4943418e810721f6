/* Groups a host's clues into sessions, and decides when each ends. */
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/correlate/grouping.h"

#define QUIET_AGENT (12 * HOUR)
#define QUIET_TRAFFIC HOUR
#define LOOP_LEAD MINUTE /* a loop takes over its first lookup too */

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
    else if (session->kind != SESSION_SANDBOX && !session->exit_expected)
        session->exit_expected =
            (session->root.pid || session->kind == SESSION_CONTAINER) &&
            host_covers(grouping->host, session->root.pid ? COVERS_EXITS : COVERS_CONTAINER_EVENTS,
                        NULL, session->last, session->last + QUIET_AGENT - BINDING_REACH);
    if (session->exit_expected)
        quiet = MAX(quiet, lookback_of(grouping->occasion));
    session->end = session->last + quiet;
}

bool session_is_live(const struct session *session, nanos time) {
    return time >= session->start - CLOCK_SLACK &&
           time <= session->end + (session->exit ? CLOCK_SLACK : 0);
}

/* The process's start names its session. Without that, or on waking, the first evidence does. */
static void name_session(struct session *session, const struct host_model *host,
                         const struct clue *first) {
    const struct fact *fact = first->fact;
    bool is_start =
        session->root.pid && ((fact->kind == FACT_AGENT && !(fact->flags & FACT_STILL_RUNNING)) ||
                              first->moment - session->root.start < QUIET_AGENT);
    if (!is_start)
        session->start =
            fact->kind == FACT_LOOP ? MIN(fact->loop.start, fact->cited.time) : fact->cited.time;
    const char *box = session->root.pid ? NULL : clue_actor(first)->container.id;
    id_make(session->id, "session\n%s\n%s\n%d\n%u\n%lld\n%lld\n%s\n%s", host->is.id,
            session->root.agent ?: "", session->kind, session->root.pid,
            (long long)(session->root.start / SECOND),
            is_start ? 0 : (long long)(session->start / SECOND),
            session->kind == SESSION_AGENTLESS ? "" : box ?: "",
            session->kind == SESSION_PROCESS && !session->root.pid ? session->user ?: "" : "");
}

struct session *session_open(struct grouping *grouping, enum session_kind kind,
                             const struct clue *first, struct root root) {
    struct arena *arena = grouping->occasion->arena;
    struct session *session = arena_alloc(arena, sizeof *session);
    const struct fact *actor = clue_actor(first);
    *session = (struct session){.kind = kind,
                                .root = root,
                                .first = actor,
                                .start = MIN(root.start, first->moment),
                                .last = first->moment,
                                .known_from = first->moment};
    if (kind == SESSION_PROCESS) {
        session->flags = actor->flags & (FACT_EDITOR | FACT_CANDIDATE);
        session->user = actor->process.user;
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

static struct session_container *find_container(const struct session *session,
                                                const struct fact_container *container) {
    for (size_t i = session->container_count; i--;)
        if (same_container(session->containers[i].container, container))
            return &session->containers[i];
    return NULL;
}

static void note_life(struct grouping *grouping, struct session *session, const struct clue *clue) {
    const struct fact *actor = clue_actor(clue);
    if ((actor->container.id || actor->container.name) && session->kind != SESSION_AGENTLESS &&
        !find_container(session, &actor->container)) {
        ARENA_PUSH(grouping->occasion->arena, session->containers, session->container_count,
                   (struct session_container){&actor->container, clue->moment, 0});
        session->exit = session->kind == SESSION_CONTAINER ? 0 : session->exit;
    }
    if (!session->user && actor->root.agent && session->kind != SESSION_AGENTLESS)
        session->user = actor->process.user;
    session->last = MAX(session->last, clue_last(clue));
    update_end(grouping, session);
}

void session_mark(struct grouping *grouping, struct session *session, struct clue *clue,
                  enum signal signal) {
    const struct occasion *occasion = grouping->occasion;
    /* One act that publishes and destroys is one act in a freeze. */
    bool frozen = session->frozen && same_record(session->frozen->fact, clue->fact);
    ARENA_PUSH(occasion->arena, session->marks, session->mark_count, (struct mark){clue, signal});
    if ((signal == SIGNAL_PUBLISH || signal == SIGNAL_PRODUCTION || signal == SIGNAL_DESTRUCTIVE) &&
        !frozen && config_freeze(occasion->policy->config, clue->moment)) {
        ARENA_PUSH(occasion->arena, session->marks, session->mark_count,
                   (struct mark){clue, SIGNAL_FREEZE});
        session->frozen = clue;
    }
    note_life(grouping, session, clue);
}

void session_support(struct grouping *grouping, struct session *session, struct clue *clue) {
    ARENA_PUSH(grouping->occasion->arena, session->supports, session->support_count, clue);
    note_life(grouping, session, clue);
}

void grouping_leave(struct grouping *grouping, struct clue *clue) {
    ARENA_PUSH(grouping->occasion->arena, grouping->leftovers, grouping->leftover_count, clue);
}

static bool has_root(const struct session *session, const struct fact *actor, nanos time) {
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
        if (!text_equal(session->root.agent, actor->root.agent))
            continue;
        if (find_container(session, &actor->container) && (session->exit || time <= session->end))
            return session;
        const char *user =
            actor->container.id || actor->container.name ? NULL : actor->process.user;
        if (!newest && session_is_live(session, time) &&
            (!user || !session->user || text_equal(user, session->user)))
            newest = session;
    }
    return newest;
}

static struct session *find_session(const struct grouping *grouping, const struct fact *actor,
                                    nanos time) {
    if (!actor->root.pid)
        return find_by_name(grouping, actor, time);
    for (size_t i = grouping->recent_count; i--;)
        if (has_root(grouping->recent[i], actor, time))
            return grouping->recent[i];
    return NULL;
}

struct session *session_of_actor(struct grouping *grouping, struct clue *clue) {
    const struct fact *actor = clue_actor(clue);
    struct session *session = find_session(grouping, actor, clue->moment);
    if (session)
        return session;
    bool boxed = !actor->root.pid && (actor->container.id || actor->container.name);
    session =
        session_open(grouping, boxed ? SESSION_CONTAINER : SESSION_PROCESS, clue, actor->root);
    /* Its start is out of sight, but this record shows that it runs. */
    bool shown = clue->fact->kind == FACT_AGENT || boxed || (actor->flags & FACT_CANDIDATE);
    if (!shown)
        session_mark(grouping, session, (struct clue *)(clue->owner ?: clue), SIGNAL_HARNESS);
    return session;
}

static void take_agent(struct grouping *grouping, struct clue *clue) {
    size_t known = grouping->host->session_count;
    struct session *session = session_of_actor(grouping, clue);
    bool opened = grouping->host->session_count > known;
    if (!opened && (clue->flags & FACT_STILL_RUNNING))
        session_support(grouping, session, clue);
    else
        session_mark(grouping, session, clue, SIGNAL_HARNESS);
}

static void take_container_exit(struct grouping *grouping, struct clue *clue) {
    for (size_t i = 0; i < grouping->recent_count; i++) {
        struct session *session = grouping->recent[i];
        struct session_container *stopped = find_container(session, &clue->fact->container);
        if (!stopped)
            continue;
        stopped->stopped = clue->moment;
        bool all_stopped = session->kind == SESSION_CONTAINER;
        for (size_t j = 0; j < session->container_count; j++)
            all_stopped = all_stopped && session->containers[j].stopped;
        session->exit = all_stopped ? clue->moment : session->exit;
        session_support(grouping, session, clue);
    }
}

static void take_exit(struct grouping *grouping, struct clue *clue) {
    const struct fact *fact = clue->fact;
    if (!fact->root.agent) {
        take_container_exit(grouping, clue);
        return;
    }
    struct session *session = find_session(grouping, fact, clue->moment);
    if (!session || session->root.pid != fact->root.pid || session->kind != SESSION_PROCESS)
        return;
    session->exit = session->exit ?: MAX(clue->moment, session->start);
    session_support(grouping, session, clue);
}

bool action_place_by_time(struct grouping *grouping, struct clue *clue) {
    const struct fact *fact = clue->fact;
    /* Where this tool names parents, a process without one is not the agent's child. */
    if (fact->process.pid &&
        host_covers(grouping->host, COVERS_ANCESTRY, fact->tool, clue->moment, clue->moment))
        return true;
    bool placed = false;
    for (size_t i = 0; i < grouping->recent_count; i++) {
        struct session *session = grouping->recent[i];
        if (session->root.agent && !session->flags && session_is_live(session, clue->moment)) {
            session_mark(grouping, session, clue, fact->signal);
            placed = true;
        }
    }
    return placed;
}

static bool during_loop(const struct session *session, nanos time) {
    for (size_t i = session->mark_count; i--;) {
        const struct fact *fact = session->marks[i].clue->fact;
        if (session->marks[i].signal == SIGNAL_AGENT_LOOP && time >= fact->loop.start &&
            time <= clue_last(session->marks[i].clue) + LOOP_LEAD)
            return true;
    }
    return false;
}

static void take_action(struct grouping *grouping, struct clue *clue) {
    const struct fact *fact = clue->fact;
    bool by_person = fact->flags & FACT_BY_PERSON; /* decided once the loops are placed */
    if (fact->root.agent && !by_person)
        session_mark(grouping, session_of_actor(grouping, clue), clue, fact->signal);
    else if (by_person || !action_place_by_time(grouping, clue))
        grouping_leave(grouping, clue);
}

static void take(struct grouping *grouping, struct clue *clue) {
    const struct fact *fact = clue->fact;
    if (fact->kind == FACT_AGENT && fact->root.agent)
        take_agent(grouping, clue);
    else if (fact->kind == FACT_CONTAINER && fact->root.agent)
        session_mark(grouping, session_of_actor(grouping, clue), clue, SIGNAL_SANDBOX);
    else if (fact->kind == FACT_EXIT)
        take_exit(grouping, clue);
    else if (fact->kind == FACT_ACTION)
        take_action(grouping, clue);
    else if (clue_is_traffic(clue))
        traffic_place(grouping, clue);
}

static void take_leftover(struct grouping *grouping, struct clue *clue) {
    if (clue_is_traffic(clue)) {
        traffic_place_leftover(grouping, clue);
    } else if (!(clue->flags & FACT_BY_PERSON)) {
        action_place_by_time(grouping, clue);
    } else {
        for (size_t i = 0; i < grouping->host->session_count; i++) {
            struct session *editor = grouping->host->sessions[i];
            if (has_root(editor, clue->fact, clue->moment) && during_loop(editor, clue->moment))
                session_mark(grouping, editor, clue, clue->fact->signal);
        }
    }
}

/* An agent ran, and a loop went on, before the record that shows it. */
static nanos onset(const struct clue *clue) {
    const struct fact *fact = clue->fact;
    if (fact->kind == FACT_AGENT && fact->root.start && !(fact->flags & FACT_STILL_RUNNING))
        return MAX(MIN(fact->root.start, clue->moment), clue->moment - BINDING_REACH) - CLOCK_SLACK;
    return clue->moment;
}

static nanos leftover_onset(const struct clue *clue) {
    const struct fact *fact = clue->fact;
    return fact->kind == FACT_LOOP ? MIN(fact->loop.start, fact->cited.time) - LOOP_LEAD
                                   : clue->moment;
}

static int by_onset(const void *left, const void *right) {
    const struct clue *a = *(struct clue *const *)left, *b = *(struct clue *const *)right;
    return ORDER(onset(a), onset(b)) ?: ORDER(a, b);
}

static int by_leftover_onset(const void *left, const void *right) {
    const struct clue *a = *(struct clue *const *)left, *b = *(struct clue *const *)right;
    return ORDER(leftover_onset(a), leftover_onset(b)) ?: ORDER(a, b);
}

static int by_time(const void *left, const void *right) {
    const struct mark *a = left, *b = right;
    return ORDER(a->clue, b->clue) ?: ORDER(a->signal, b->signal);
}

static void forget_ended(struct grouping *grouping, nanos time) {
    size_t kept = 0;
    for (size_t i = 0; i < grouping->recent_count; i++)
        if (grouping->recent[i]->end + ORPHAN_LIFE + CLOCK_SLACK >= time)
            grouping->recent[kept++] = grouping->recent[i];
    grouping->recent_count = kept;
}

/* An editor is a session from its first `llm`. A script is one once it has done an agent's work. */
static void decide_reported(struct session *session) {
    const uint32_t writes = SIGNAL_BIT(SIGNAL_EDITS) | SIGNAL_BIT(SIGNAL_INSTRUCTIONS);
    if (session->mark_count)
        qsort(session->marks, session->mark_count, sizeof *session->marks, by_time);
    session->reported = !session->flags && session->mark_count;
    uint32_t signals = 0;
    for (size_t i = 0; i < session->mark_count && !session->reported; i++) {
        signals |= SIGNAL_BIT(session->marks[i].signal);
        bool works = (signals & SIGNAL_BIT(SIGNAL_AGENT_LOOP)) ||
                     ((signals & SIGNAL_BIT(SIGNAL_VALIDATION)) && (signals & writes));
        session->reported =
            (signals & SIGNAL_BIT(SIGNAL_LLM)) && (works || (session->flags & FACT_EDITOR));
        session->known_from = session->marks[i].clue->moment;
    }
}

static void walk(struct grouping *grouping, struct clue **clues, size_t count,
                 int (*order)(const void *, const void *),
                 void (*step)(struct grouping *, struct clue *)) {
    if (count)
        qsort(clues, count, sizeof(struct clue *), order);
    for (size_t i = 0; i < count; i++) {
        forget_ended(grouping, clues[i]->moment - BINDING_REACH);
        step(grouping, clues[i]);
    }
}

/* The traffic of a script that is no agent is agentless. */
static void release_scripts(struct grouping *grouping) {
    for (size_t i = 0; i < grouping->host->session_count; i++) {
        struct session *session = grouping->host->sessions[i];
        if (!(session->flags & FACT_CANDIDATE))
            continue;
        decide_reported(session);
        for (size_t j = 0; j < session->mark_count && !session->reported; j++)
            if (session->marks[j].signal == SIGNAL_LLM)
                grouping_leave(grouping, session->marks[j].clue);
    }
}

void sessions_make(struct host_model *host, const struct occasion *occasion) {
    struct grouping grouping = {.host = host, .occasion = occasion};
    struct clue **clues = arena_alloc(occasion->arena, host->clue_count * sizeof(struct clue *));
    size_t count = 0;
    for (size_t i = 0; i < host->clue_count; i++)
        if (!host->clues[i].merged_into && !host->clues[i].pending)
            clues[count++] = &host->clues[i];
    walk(&grouping, clues, count, by_onset, take);
    release_scripts(&grouping);
    grouping.recent = NULL;
    grouping.recent_count = 0;
    walk(&grouping, grouping.leftovers, grouping.leftover_count, by_leftover_onset, take_leftover);
    for (size_t i = 0; i < host->session_count; i++) {
        struct session *session = host->sessions[i];
        decide_reported(session);
        if (session->mark_count)
            session->start = MIN(session->start, session->marks->clue->fact->cited.time);
    }
}
