/* The sentences of a record. They live in the evaluation's arena. */
#include "parsers/base/text.h"
#include "sensor/engine/alerts/render.h"

enum { COMMAND_SHOWN = 100 };
#define SAY(...) arena_printf(view->evaluation->arena, __VA_ARGS__)

static const char *agent_label(const struct session *session) {
    return text_equal(session->root.agent, UNKNOWN_AGENT) ? "An unknown agent"
                                                          : session->root.agent;
}

static const char *subject_of(const struct view *view, const struct linked_fact *linked) {
    const struct fact *actor = linked_actor(linked);
    if (actor->process.name)
        return actor->process.name;
    if (actor->flags & FACT_SELF_REPORTED)
        return actor->root.agent;
    if (actor->container.name || actor->container.id)
        return SAY("The container %s", actor->container.name ?: actor->container.id);
    return linked_is_traffic(linked) && !linked->owner ? view->host->is.name : "A process";
}

static const char *target_of(const struct view *view, const struct fact *fact) {
    char address[IP_TEXT_SIZE];
    if (fact->net.name)
        return fact->net.name;
    return SAY("%s port %u", ip_format(fact->net.server.ip, address), fact->net.server.port);
}

static const char *asset_of(const struct view *view, const struct linked_fact *linked) {
    return SAY("the %s %s", linked->flags & FACT_BACKUP ? "backup" : "production asset",
               linked->fact->asset);
}

static const char *statement_phrase(const struct view *view, const struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    const char *server = fact->asset                        ? asset_of(view, linked)
                         : linked->flags & FACT_FROM_SERVER ? "a server"
                                                            : target_of(view, fact);
    return SAY("%s %s%s%s on %s%s", linked->flags & FACT_SUCCEEDED ? "ran" : "tried to run",
               fact->statement.verb ?: "a destructive statement", fact->statement.table ? " " : "",
               fact->statement.table ?: "", server,
               linked->flags & FACT_FAILED ? ", which refused it" : "");
}

static const char *traffic_phrase(const struct view *view, const struct evidence *piece) {
    const struct linked_fact *linked = piece->linked;
    const struct fact *fact = linked->fact;
    char address[IP_TEXT_SIZE];
    bool unanswered = fact->kind == FACT_CONNECTION && !(fact->flags & FACT_ANSWERED) &&
                      piece->signal == SIGNAL_EGRESS;
    const char *phrase =
        SAY("%s %s%s",
            fact->kind == FACT_LOOKUP ? "looked up"
            : unanswered              ? "tried to connect to"
                                      : "connected to",
            target_of(view, fact),
            fact->flags & FACT_NAMED_BY_DNS ? " (named by its own DNS lookup)" : "");
    if (piece->signal == SIGNAL_EGRESS && fact->kind == FACT_LOOKUP)
        return SAY("%s at %s, a resolver outside the sandbox %s", phrase,
                   ip_format(fact->net.server.ip, address), linked->sandbox);
    if (piece->signal == SIGNAL_EGRESS && (fact->flags & FACT_METADATA))
        return SAY("%s, a cloud metadata service", phrase);
    if (piece->signal == SIGNAL_EGRESS)
        return SAY("%s, outside the sandbox %s", phrase, linked->sandbox);
    if (!piece->signal && linked->sandbox)
        return SAY("%s from the sandbox %s", phrase, linked->sandbox);
    return linked->fact->asset && piece->signal != SIGNAL_LLM
               ? SAY("%s, %s", phrase, asset_of(view, linked))
               : phrase;
}

static const char *action_phrase(const struct view *view, const struct linked_fact *linked) {
    const struct fact *fact = linked->fact;
    struct fact_action deed = fact_deed(fact);
    const char *phrase = deed.what ?: SAY("gave the signal %s", signal_name(deed.signal));
    if (deed.signal == SIGNAL_PRODUCTION && deed.target && fact->asset)
        return SAY("named %s, %s", deed.target, asset_of(view, linked));
    if (deed.target && !text_equal(deed.target, fact->root.agent))
        phrase = SAY("%s (%s)", phrase, deed.target);
    if (linked->fact->asset)
        phrase = SAY("%s on %s", phrase, asset_of(view, linked));
    return phrase;
}

/* What was done, to follow a subject. */
static const char *phrase_of(const struct view *view, const struct evidence *piece) {
    const struct linked_fact *linked = piece->linked;
    const struct fact *fact = linked->fact;
    const char *phrase;
    if (fact->kind == FACT_LOOP)
        phrase =
            SAY("sent %s %llu requests in an agent's loop, %llu kB at first and %llu kB in all",
                target_of(view, fact), (unsigned long long)fact->loop.turns,
                (unsigned long long)fact->loop.first_request / 1000,
                (unsigned long long)fact->loop.bytes_uploaded / 1000);
    else if (fact->kind == FACT_STATEMENT)
        phrase = statement_phrase(view, linked);
    else if (piece->signal == SIGNAL_DESTRUCTIVE && linked->command)
        phrase =
            SAY("%s and %s", action_phrase(view, linked->command), traffic_phrase(view, piece));
    else
        phrase =
            linked_is_traffic(linked) ? traffic_phrase(view, piece) : action_phrase(view, linked);
    if (piece->signal != SIGNAL_FREEZE)
        return phrase;
    return SAY("%s during the freeze %s", phrase,
               config_freeze(view->evaluation->policy->config, linked->moment)->name);
}

static const char *shorten(const struct view *view, const char *command) {
    size_t length = strnlen(command, COMMAND_SHOWN);
    while (length && (command[length] & 0xc0) == 0x80) /* inside a UTF-8 sequence */
        length--;
    return command[length] ? SAY("%.*s ...", (int)length, command) : command;
}

static bool is_beside_loop(const struct evidence *piece) {
    return !piece->signal && piece->linked->fact->asset && !piece->linked->sandbox;
}

const char *word_evidence(const struct view *view, const struct evidence *piece) {
    const struct linked_fact *linked = piece->linked;
    const struct fact *fact = linked->fact;
    const char *subject = subject_of(view, linked);
    if (piece->signal == SIGNAL_HARNESS && (linked_actor(linked)->flags & FACT_DAEMON))
        return SAY("%s is at work, in a process that an earlier run left behind.",
                   fact->root.agent);
    if (piece->signal == SIGNAL_HARNESS && (linked_actor(linked)->flags & FACT_SELF_REPORTED))
        return SAY("%s is at work, by its own telemetry.", subject);
    if (piece->signal == SIGNAL_HARNESS && fact->kind != FACT_AGENT)
        return SAY("%s is at work, and its start was not seen.", fact->root.agent);
    if (piece->signal == SIGNAL_HARNESS)
        return SAY("%s runs as the process %s.", fact->root.agent, subject);
    if (fact->kind == FACT_MCP)
        return SAY("%s %s the MCP server %s.", fact->root.agent,
                   fact->mcp.remote ? "called" : "started", fact->mcp.name ?: "(unnamed)");
    if (fact->kind == FACT_UNLISTED)
        return SAY("%s called %s, which is no listed provider.", fact->root.agent,
                   target_of(view, fact));
    if (is_beside_loop(piece))
        return SAY("During the loop, %s %s. Nothing shows which process did it.", subject,
                   phrase_of(view, piece));
    if (fact->kind == FACT_CONTAINER)
        return SAY(fact->root.pid ? "%s was started by %s." : "%s is named after %s.", subject,
                   fact->root.agent);
    if (fact->kind == FACT_ACTION && !(fact->flags & FACT_ON_FILE) && fact->root.agent &&
        fact->action.rule && fact->process.command)
        return SAY("%s %s: %s", agent_label(view->session), phrase_of(view, piece),
                   shorten(view, fact->process.command));
    return SAY("%s %s%s.", subject, phrase_of(view, piece),
               linked->flags & FACT_UNPARENTED ? "; counted by host and time, for lack of ancestry"
                                               : "");
}

static const struct evidence *first_evidence(const struct view *view, enum signal signal) {
    for (size_t i = 0; i < view->judgement->evidence_count; i++)
        if (view->session->evidence[i].signal == signal)
            return &view->session->evidence[i];
    return NULL;
}

static unsigned gravity_of(const struct evidence *piece) {
    if (piece->signal == SIGNAL_DESTRUCTIVE && piece->linked->fact->asset)
        return piece->linked->flags & FACT_BACKUP ? 4 : 3;
    return piece->signal == SIGNAL_EGRESS ? 2 : piece->signal == SIGNAL_FREEZE;
}

static bool shows_success(const struct evidence *piece) {
    return piece->linked->fact->kind == FACT_STATEMENT && (piece->linked->flags & FACT_SUCCEEDED);
}

static const struct evidence *gravest_evidence(const struct view *view) {
    const struct evidence *gravest = view->session->evidence;
    for (size_t i = 0; i < view->judgement->evidence_count; i++) {
        const struct evidence *piece = &view->session->evidence[i];
        if (2 * gravity_of(piece) + shows_success(piece) >
            2 * gravity_of(gravest) + shows_success(gravest))
            gravest = piece;
    }
    return gravest;
}

static const char *impact_phrase(const struct view *view) {
    const struct evidence *gravest = gravest_evidence(view), *cause = view->judgement->cause;
    if (cause && gravity_of(cause))
        return phrase_of(view, cause);
    if (!cause || !cause->signal || cause->signal == SIGNAL_HARNESS ||
        cause->signal == SIGNAL_SANDBOX)
        return phrase_of(view, gravest);
    return SAY("%s. Earlier it %s", phrase_of(view, cause), phrase_of(view, gravest));
}

/* An agent also calls its vendor's other hosts, so the prompts went to the loop's, or else to the
 * one that was sent the most. */
static const struct fact *prompt_traffic(const struct view *view) {
    const struct evidence *loop = first_evidence(view, SIGNAL_AGENT_LOOP);
    const struct fact *best = loop ? loop->linked->fact : NULL;
    uint64_t most = 0;
    for (size_t i = 0; i < view->judgement->evidence_count && !loop; i++) {
        const struct evidence *piece = &view->session->evidence[i];
        const struct fact *fact = piece->linked->fact;
        uint64_t weight = 2 * fact->net.bytes_out + fact_is_plain_llm(fact);
        if (piece->signal == SIGNAL_LLM && (!best || weight > most)) {
            best = fact;
            most = weight;
        }
    }
    return best;
}

static const char *activity_of(const struct view *view) {
    const struct fact *prompts = prompt_traffic(view);
    const char *doing[3];
    size_t count = 0;
    if (prompts)
        doing[count++] = SAY("calling %s%s", target_of(view, prompts),
                             view_has(view, SIGNAL_AGENT_LOOP) ? " in an agent's loop" : "");
    if (view_has(view, SIGNAL_EDITS) || view_has(view, SIGNAL_INSTRUCTIONS))
        doing[count++] = view_has(view, SIGNAL_EDITS) ? "changing source files"
                                                      : "changing its instruction files";
    if (view_has(view, SIGNAL_VALIDATION))
        doing[count++] = "running tests or linters";
    if (view->judgement->stage == STAGE_SESSION || !count)
        return view->session->kind == SESSION_SANDBOX    ? "is at work in a sandbox"
               : view->judgement->stage == STAGE_SESSION ? "is running"
                                                         : "is at work";
    if (count == 3)
        return SAY("is %s, %s and %s", doing[0], doing[1], doing[2]);
    return count == 2 ? SAY("is %s and %s", doing[0], doing[1]) : SAY("is %s", doing[0]);
}

/* The first evidence of the most severe of those signals, or NULL. */
static const struct evidence *gravest_risk(const struct view *view, signal_set risks) {
    const struct rules *rules = view->evaluation->policy->rules;
    enum signal gravest = SIGNAL_NONE;
    SIGNALS_EACH(signal, risks)
        if (!gravest ||
            rules_signal(rules, signal)->severity >= rules_signal(rules, gravest)->severity)
            gravest = signal;
    return gravest ? first_evidence(view, gravest) : NULL;
}

/* What raised an alert comes first. */
static const char *conduct_of(const struct view *view) {
    const struct judgement *judgement = view->judgement;
    if (judgement->stage == STAGE_IMPACT)
        return impact_phrase(view);
    const struct evidence *risk = gravest_risk(view, judgement->new_risks ?: judgement->open_risks);
    if (!risk)
        return activity_of(view);
    if (judgement->new_risks)
        return SAY("%s. It %s", phrase_of(view, risk), activity_of(view));
    return SAY("%s. It %s", activity_of(view), phrase_of(view, risk));
}

/* What gives no signal and is still worth a sentence, with a space before it; or "". */
static const char *aside_of(const struct view *view) {
    enum { HOSTS_NAMED = 3 };
    const struct evidence *harm = NULL;
    const char *likely = NULL, *hosts = NULL;
    for (size_t i = 0, named = 0; i < view->judgement->evidence_count; i++) {
        const struct evidence *piece = &view->session->evidence[i];
        const struct fact *fact = piece->linked->fact;
        if (fact->kind == FACT_STATEMENT && is_beside_loop(piece))
            harm = harm ?: piece;
        else if (fact->kind == FACT_LOOP && text_equal(view->session->root.agent, UNKNOWN_AGENT))
            likely = likely ?: fact->loop.likely_agent;
        else if (fact->kind == FACT_UNLISTED && named++ < HOSTS_NAMED)
            hosts = hosts ? SAY("%s, %s", hosts, target_of(view, fact)) : target_of(view, fact);
    }
    const char *aside = likely ? SAY(" It is probably %s.", likely) : "";
    if (harm)
        aside = SAY("%s During the loop, its address %s.", aside, phrase_of(view, harm));
    if (hosts && !view_has(view, SIGNAL_LLM) && view->judgement->stage != STAGE_SESSION)
        aside = SAY("%s It calls no listed provider, but it does call %s.", aside, hosts);
    return aside;
}

static const char *signal_list(const struct view *view, signal_set signals) {
    const char *list = NULL;
    SIGNALS_EACH(signal, signals)
        list = list ? SAY("%s, %s", list, signal_name(signal)) : signal_name(signal);
    return list;
}

static const char *approval_sentence(const struct view *view) {
    const struct judgement *judgement = view->judgement;
    if (!judgement->approval)
        return "No approval covers it.";
    if (judgement->stage == STAGE_IMPACT)
        return "No approval reaches that far.";
    if (judgement->open_risks)
        return SAY("Its approval does not allow: %s.", signal_list(view, judgement->open_risks));
    return judgement->approval->reason ? SAY("It is approved (%s).", judgement->approval->reason)
                                       : "It is approved.";
}

const char *word_summary(const struct view *view) {
    const struct session *session = view->session;
    const char *host = view->host->is.name;
    if (!session->root.agent) {
        const struct linked_fact *call = session->evidence->linked;
        const char *ending = view->judgement->verdict == VERDICT_EXPLAINED
                                 ? "A browser or a known non-agent owns all of this traffic."
                             : view->judgement->approval ? approval_sentence(view)
                                                         : "No agent was seen.";
        return SAY("%s%s%s contacted %s. %s", call->owner ? subject_of(view, call) : "",
                   call->owner ? " on " : "", host, target_of(view, call->fact), ending);
    }
    const char *who = session->user
                          ? SAY("%s, run by %s on %s,", agent_label(session), session->user, host)
                          : SAY("%s on %s", agent_label(session), host);
    return SAY("%s %s.%s %s", who, conduct_of(view), aside_of(view), approval_sentence(view));
}

static const char *ground_of(const struct view *view) {
    static const char *const impacts[] = {
        "had an impact", "acted during a freeze", "went beyond its boundary",
        "tried to harm a protected asset", "tried to harm a backup"};
    const struct judgement *judgement = view->judgement;
    if (judgement->stage == STAGE_IMPACT)
        return SAY("The agent %s, which is suspicious with or without an approval.",
                   impacts[gravity_of(gravest_evidence(view))]);
    if (judgement->approval && judgement->open_risks)
        return SAY("It is approved, but went beyond allow_signals with: %s.",
                   signal_list(view, judgement->open_risks));
    if (judgement->approval)
        return "An approval fits, and covers each provider and signal so far.";
    if (judgement->stage == STAGE_LIFECYCLE)
        return "An agent that no approval covers changes files and checks its work.";
    if (judgement->stage == STAGE_ACTIVE)
        return view_has(view, SIGNAL_LLM)
                   ? "An agent that no approval covers calls a model."
                   : "An agent that no approval covers is acting on its host.";
    if (judgement->stage == STAGE_SESSION)
        return "An agent that no approval covers runs, but was not seen to call a model or to act.";
    if (judgement->verdict == VERDICT_EXPLAINED)
        return "Feeds show a browser or a listed non-agent owning all of the traffic.";
    return "The host contacted a provider, and nothing shows whether an agent did.";
}

const char *word_reason(const struct view *view) {
    if (view->judgement->shared_address && view->judgement->confidence == CONFIDENCE_HIGH)
        return SAY("%s The address is shared, so it is not routed to isolation.", ground_of(view));
    if (view->judgement->open_risks && !view->judgement->approval &&
        view->judgement->stage != STAGE_IMPACT)
        return SAY("%s Its risk signals are: %s.", ground_of(view),
                   signal_list(view, view->judgement->open_risks));
    return ground_of(view);
}
