/* The sentences of a record. They live in the occasion's arena. */
#include "parsers/base/text.h"
#include "sensor/alerts/render.h"

enum { COMMAND_SHOWN = 100 };
#define SAY(...) arena_printf(view->occasion->arena, __VA_ARGS__)

static const char *agent_label(const struct session *session) {
    return text_equal(session->root.agent, UNKNOWN_AGENT) ? "An unknown agent"
                                                          : session->root.agent;
}

static const char *subject_of(const struct view *view, const struct clue *clue) {
    const struct fact *actor = clue_actor(clue);
    if (actor->process.name)
        return actor->process.name;
    if (actor->container.name || actor->container.id)
        return SAY("The container %s", actor->container.name ?: actor->container.id);
    return clue_is_traffic(clue) && !clue->owner ? view->host->is.name : "A process";
}

static const char *target_of(const struct view *view, const struct fact *fact) {
    char address[IP_TEXT_SIZE];
    if (fact->net.name)
        return fact->net.name;
    return SAY("%s port %u", ip_format(fact->net.server.ip, address), fact->net.server.port);
}

static const char *asset_of(const struct view *view, const struct clue *clue) {
    return SAY("the %s %s", clue->flags & FACT_BACKUP ? "backup" : "production asset",
               clue->fact->asset);
}

static const char *statement_phrase(const struct view *view, const struct clue *clue) {
    const struct fact *fact = clue->fact;
    return SAY("%s %s%s%s on %s%s", clue->flags & FACT_SUCCEEDED ? "ran" : "attempted",
               fact->what ?: "a destructive statement", fact->object ? " " : "", fact->object ?: "",
               clue->fact->asset ? asset_of(view, clue) : target_of(view, fact),
               clue->flags & FACT_FAILED ? ", which refused it" : "");
}

static const char *traffic_phrase(const struct view *view, const struct mark *mark) {
    const struct clue *clue = mark->clue;
    const struct fact *fact = clue->fact;
    char address[IP_TEXT_SIZE];
    bool unanswered = fact->kind == FACT_CONNECTION && !(fact->flags & FACT_ANSWERED) &&
                      mark->signal == SIGNAL_EGRESS;
    const char *phrase =
        SAY("%s %s%s",
            fact->kind == FACT_LOOKUP ? "looked up"
            : unanswered              ? "tried to connect to"
                                      : "connected to",
            target_of(view, fact),
            fact->flags & FACT_NAMED_BY_DNS ? " (named by its own DNS lookup)" : "");
    if (mark->signal == SIGNAL_EGRESS && fact->kind == FACT_LOOKUP)
        return SAY("%s at %s, a resolver outside the sandbox %s", phrase,
                   ip_format(fact->net.server.ip, address), clue->sandbox);
    if (mark->signal == SIGNAL_EGRESS && (fact->flags & FACT_METADATA))
        return SAY("%s, a cloud metadata service", phrase);
    if (mark->signal == SIGNAL_EGRESS)
        return SAY("%s, outside the sandbox %s", phrase, clue->sandbox);
    if (!mark->signal)
        return SAY("%s from the sandbox %s", phrase, clue->sandbox);
    return clue->fact->asset && mark->signal != SIGNAL_LLM
               ? SAY("%s, %s", phrase, asset_of(view, clue))
               : phrase;
}

static const char *action_phrase(const struct view *view, const struct clue *clue) {
    const struct fact *fact = clue->fact;
    const char *phrase = fact->what ?: SAY("gave the signal %s", signal_name(fact->signal));
    if (fact->signal == SIGNAL_PRODUCTION && fact->object && fact->asset)
        return SAY("named %s, %s", fact->object, asset_of(view, clue));
    if (fact->object && !text_equal(fact->object, fact->root.agent))
        phrase = SAY("%s (%s)", phrase, fact->object);
    if (clue->fact->asset)
        phrase = SAY("%s on %s", phrase, asset_of(view, clue));
    return phrase;
}

/* What was done, to follow a subject. */
static const char *phrase_of(const struct view *view, const struct mark *mark) {
    const struct clue *clue = mark->clue;
    const struct fact *fact = clue->fact;
    const char *phrase;
    if (fact->kind == FACT_LOOP)
        phrase = SAY("sent %s %llu requests in an agent's loop, growing from %llu to %llu kB",
                     target_of(view, fact), (unsigned long long)fact->loop.turns,
                     (unsigned long long)fact->loop.first_request / 1000,
                     (unsigned long long)fact->loop.largest_request / 1000);
    else if (fact->kind == FACT_STATEMENT)
        phrase = statement_phrase(view, clue);
    else if (mark->signal == SIGNAL_DESTRUCTIVE && clue->command)
        phrase = SAY("%s and %s", action_phrase(view, clue->command), traffic_phrase(view, mark));
    else
        phrase = clue_is_traffic(clue) ? traffic_phrase(view, mark) : action_phrase(view, clue);
    if (mark->signal != SIGNAL_FREEZE)
        return phrase;
    return SAY("%s during the freeze %s", phrase,
               config_freeze(view->occasion->policy->config, clue->moment)->name);
}

static const char *shorten(const struct view *view, const char *command) {
    size_t length = strnlen(command, COMMAND_SHOWN);
    while (length && (command[length] & 0xc0) == 0x80) /* inside a UTF-8 sequence */
        length--;
    return command[length] ? SAY("%.*s ...", (int)length, command) : command;
}

const char *word_mark(const struct view *view, const struct mark *mark) {
    const struct clue *clue = mark->clue;
    const struct fact *fact = clue->fact;
    const char *subject = subject_of(view, clue);
    if (mark->signal == SIGNAL_HARNESS && fact->kind != FACT_AGENT)
        return SAY("%s is at work, and its start was not seen.", fact->root.agent);
    if (mark->signal == SIGNAL_HARNESS)
        return SAY("%s runs as the process %s.", fact->root.agent, subject);
    if (fact->kind == FACT_CONTAINER)
        return SAY(fact->root.pid ? "%s was started by %s." : "%s is named after %s.", subject,
                   fact->root.agent);
    if (fact->kind == FACT_ACTION && !(fact->flags & FACT_ON_FILE) && fact->root.agent &&
        fact->rule && fact->process.command)
        return SAY("%s %s: %s", agent_label(view->session), phrase_of(view, mark),
                   shorten(view, fact->process.command));
    return SAY("%s %s%s.", subject, phrase_of(view, mark),
               clue->flags & FACT_UNPARENTED ? "; counted by host and time, for lack of ancestry"
                                             : "");
}

static const struct mark *first_mark(const struct view *view, enum signal signal) {
    for (size_t i = 0; i < view->standing->mark_count; i++)
        if (view->session->marks[i].signal == signal)
            return &view->session->marks[i];
    return NULL;
}

static unsigned gravity_of(const struct mark *mark) {
    if (mark->signal == SIGNAL_DESTRUCTIVE && mark->clue->fact->asset)
        return mark->clue->flags & FACT_BACKUP ? 4 : 3;
    return mark->signal == SIGNAL_EGRESS ? 2 : mark->signal == SIGNAL_FREEZE;
}

static const struct mark *gravest_mark(const struct view *view) {
    const struct mark *gravest = view->session->marks;
    for (size_t i = 0; i < view->standing->mark_count; i++)
        if (gravity_of(&view->session->marks[i]) > gravity_of(gravest))
            gravest = &view->session->marks[i];
    return gravest;
}

static const char *impact_phrase(const struct view *view) {
    const struct mark *gravest = gravest_mark(view), *cause = view->standing->cause;
    if (cause && gravity_of(cause))
        return phrase_of(view, cause);
    if (!cause || cause->signal < SIGNAL_INSTRUCTIONS)
        return phrase_of(view, gravest);
    return SAY("%s. Earlier it %s", phrase_of(view, cause), phrase_of(view, gravest));
}

static const char *activity_of(const struct view *view) {
    const struct mark *call = first_mark(view, SIGNAL_LLM);
    if (view->standing->stage == STAGE_IMPACT)
        return impact_phrase(view);
    if (!call)
        return view->session->kind == SESSION_SANDBOX ? "is at work in a sandbox" : "is running";
    const char *loop = first_mark(view, SIGNAL_AGENT_LOOP) ? " in an agent's loop" : "";
    const char *target = target_of(view, call->clue->fact);
    if (view->standing->stage != STAGE_LIFECYCLE)
        return SAY("is calling %s%s", target, loop);
    return SAY("is calling %s%s, changing %s and running tests or linters", target, loop,
               first_mark(view, SIGNAL_EDITS) ? "source files" : "its instruction files");
}

static const char *signal_list(const struct view *view, uint32_t signals) {
    const char *list = NULL;
    for (enum signal signal = SIGNAL_HARNESS; signal < SIGNAL_COUNT; signal++)
        if (signals & SIGNAL_BIT(signal))
            list = list ? SAY("%s, %s", list, signal_name(signal)) : signal_name(signal);
    return list;
}

static const char *approval_sentence(const struct view *view) {
    const struct standing *standing = view->standing;
    if (!standing->approval)
        return "No approval covers it.";
    if (standing->stage == STAGE_IMPACT)
        return "No approval reaches that far.";
    if (standing->beyond_approval)
        return SAY("Its approval does not allow: %s.",
                   signal_list(view, standing->beyond_approval));
    return standing->approval->reason ? SAY("It is approved (%s).", standing->approval->reason)
                                      : "It is approved.";
}

const char *word_summary(const struct view *view) {
    const struct session *session = view->session;
    const char *host = view->host->is.name;
    if (!session->root.agent) {
        const struct clue *call = session->marks->clue;
        const char *ending = view->standing->verdict == VERDICT_EXPLAINED
                                 ? "A browser or a known non-agent owns all of this traffic."
                             : view->standing->approval ? approval_sentence(view)
                                                        : "No agent was seen.";
        return SAY("%s%s%s contacted %s. %s", call->owner ? subject_of(view, call) : "",
                   call->owner ? " on " : "", host, target_of(view, call->fact), ending);
    }
    const char *who = session->user
                          ? SAY("%s, run by %s on %s,", agent_label(session), session->user, host)
                          : SAY("%s on %s", agent_label(session), host);
    return SAY("%s %s. %s", who, activity_of(view), approval_sentence(view));
}

static const char *ground_of(const struct view *view) {
    static const char *const impacts[] = {
        "had an impact", "acted during a freeze", "went beyond its boundary",
        "tried to harm a protected asset", "tried to harm a backup"};
    const struct standing *standing = view->standing;
    if (standing->stage == STAGE_IMPACT)
        return SAY("The agent %s, which is suspicious with or without an approval.",
                   impacts[gravity_of(gravest_mark(view))]);
    if (standing->beyond_approval)
        return SAY("It is approved, but went beyond allow_signals with: %s.",
                   signal_list(view, standing->beyond_approval));
    if (standing->approval)
        return "An approval fits, and covers each provider and signal so far.";
    if (standing->stage == STAGE_LIFECYCLE)
        return "An agent that no approval covers calls a model, changes files and checks its work.";
    if (standing->stage == STAGE_ACTIVE)
        return "An agent that no approval covers calls a model.";
    if (standing->stage == STAGE_SESSION)
        return "An agent that no approval covers runs, but was not seen to call a model.";
    if (standing->verdict == VERDICT_EXPLAINED)
        return "Feeds show a browser or a listed non-agent owning all of the traffic.";
    return "The host contacted a provider, and nothing shows whether an agent did.";
}

const char *word_reason(const struct view *view) {
    if (view->standing->shared_address && view->standing->confidence == CONFIDENCE_HIGH)
        return SAY("%s The address is shared, so it is not routed to isolation.", ground_of(view));
    return ground_of(view);
}
