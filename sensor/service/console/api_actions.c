/* What an analyst does. Each is audited under the name that signed in. */
#include "parsers/base/timestamp.h"
#include "sensor/cases/actions.h"
#include "sensor/cases/allowance.h"
#include "sensor/cases/isolation.h"
#include "sensor/output/format/words.h"
#include "sensor/service/console/api.h"

static const char *field(const struct call *call, const char *name) {
    return record_text(call->body, name);
}

static bool is_set(const struct call *call, const char *name) {
    return json_is_true(json_object_get(call->body, name));
}

static struct text_list list_field(struct call *call, const char *name) {
    const json_t *array = json_object_get(call->body, name);
    struct text_list list = {0};
    for (size_t i = 0; i < json_array_size(array); i++)
        ARENA_PUSH(&call->arena, list.items, list.count,
                   json_string_value(json_array_get(array, i)));
    return list;
}

static struct actor actor_of(const struct call *call) {
    return (struct actor){call->visitor.name, call->visitor.address};
}

/* Returns the reply's list, for the caller to add to. */
static json_t *set_warnings(struct call *call, struct text_list warnings) {
    json_t *list = json_array();
    VIEW_EACH(warning, warnings)
        json_array_append_new(list, json_text(*warning));
    record_set(call->reply, "warnings", list);
    return list;
}

/* Without `summary`, that of the last audit record is given. Frees the receipt. */
static unsigned conclude(struct call *call, bool done, struct receipt *receipt,
                         const char *summary) {
    const json_t *last = json_array_get(receipt->audits, json_array_size(receipt->audits) - 1);
    record_set(call->reply, "summary", json_text(summary ?: view_record(last, NULL).summary));
    receipt_free(receipt);
    return done ? MHD_HTTP_OK : MHD_HTTP_CONFLICT;
}

static bool read_terms(struct call *call, struct approval *approval) {
    struct allowance_terms terms = {.providers = list_field(call, "providers"),
                                    .signals = list_field(call, "allow_signals"),
                                    .starts = field(call, "starts"),
                                    .expires = field(call, "expires")};
    return allowance_parse(call->book->rules, &terms, &call->arena, approval, &call->error);
}

static bool read_closing(struct call *call, struct closing *out, nanos *as_of) {
    *out = (struct closing){.verdict = field(call, "verdict"),
                            .note = field(call, "note"),
                            .actor = actor_of(call),
                            .approve = is_set(call, "approve")};
    const char *time = field(call, "as_of");
    *as_of = TIME_NEVER;
    if (time && time_parse(time, strlen(time), as_of) != TIME_OK)
        return error_set(&call->error, "as_of is the time that an earlier answer gave");
    if (!is_closing_verdict(out->verdict))
        return error_set(&call->error, "the verdict is benign, malicious or inconclusive");
    if (is_blank(out->note))
        return error_set(&call->error, "give a note, to say why");
    if (!out->approve)
        return !(field(call, "expires") || field(call, "starts") ||
                 list_field(call, "allow_signals").count) ||
               error_set(&call->error, "the terms of an approval go only with approve");
    return (text_equal(out->verdict, "benign") ||
            error_set(&call->error, "only what is benign can be approved")) &&
           read_terms(call, &out->approval);
}

/* What alerted after the analyst last looked stays open. */
static unsigned close_seen(struct call *call, struct closing *closing, struct session_list sessions,
                           nanos as_of) {
    size_t unseen = sessions.count;
    sessions.count = 0;
    for (size_t i = 0; i < unseen; i++)
        if (sessions.items[i]->alerted <= as_of)
            sessions.items[sessions.count++] = sessions.items[i];
    unseen -= sessions.count;
    if (unseen && (!sessions.count || closing->approve))
        return api_refuse(call, MHD_HTTP_CONFLICT,
                          "nothing was closed, since there is something new; look at it first");
    const char *summary = closing_summary("Closed", closing->verdict, sessions, &call->arena);
    struct receipt receipt = {0};
    bool done = action_close(call->book, closing, sessions, &receipt, &call->arena, &call->error);
    json_t *warnings = set_warnings(call, closing->warnings);
    if (unseen)
        json_array_append_new(warnings, json_sprintf("%zu alerted meanwhile, and stay%s open",
                                                     unseen, unseen == 1 ? "s" : ""));
    record_set_count(call->reply, "closed", sessions.count);
    return conclude(call, done, &receipt, summary);
}

unsigned api_close(struct call *call) {
    struct closing closing;
    struct case_target target;
    struct session_list sessions;
    nanos as_of;
    if (!read_closing(call, &closing, &as_of))
        return MHD_HTTP_BAD_REQUEST;
    if (!api_target(call, field(call, "session"), &target))
        return MHD_HTTP_NOT_FOUND;
    return action_sessions(call->book, target, &call->arena, &sessions, &call->error)
               ? close_seen(call, &closing, sessions, as_of)
               : MHD_HTTP_CONFLICT;
}

unsigned api_close_all(struct call *call) {
    struct closing closing;
    struct query query;
    nanos as_of;
    if (!read_closing(call, &closing, &as_of) || !api_query(call, &query))
        return MHD_HTTP_BAD_REQUEST;
    if (query_is_empty(&query))
        return api_refuse(call, MHD_HTTP_BAD_REQUEST,
                          "give a filter; pending=true alone closes the whole queue");
    query.pending = true;
    return close_seen(call, &closing, query_sessions(call->book, &query, NULL, &call->arena),
                      as_of);
}

unsigned api_assign(struct call *call) {
    struct case_target target;
    struct receipt receipt = {0};
    const char *assignee = field(call, "assignee");
    if (!api_target(call, NULL, &target))
        return MHD_HTTP_NOT_FOUND;
    bool done =
        action_assign(call->book, target.file, assignee, actor_of(call), &receipt, &call->error);
    return conclude(call, done, &receipt, NULL);
}

unsigned api_note(struct call *call) {
    struct case_target target;
    struct receipt receipt = {0};
    const char *note = field(call, "note");
    if (is_blank(note))
        return api_refuse(call, MHD_HTTP_BAD_REQUEST, "the note is empty");
    if (!api_target(call, NULL, &target))
        return MHD_HTTP_NOT_FOUND;
    bool done = action_note(call->book, target, note, actor_of(call), &receipt, &call->error);
    return conclude(call, done, &receipt, "The note is on record.");
}

/* Frees the isolation. */
static unsigned run_hook(struct call *call, struct isolation *isolation, bool has_target) {
    unsigned status = MHD_HTTP_CONFLICT;
    if (has_target && isolation_approve(isolation, call->book, &call->error)) {
        api_unlock(call);
        isolation_run(isolation, &call->console->stop);
        api_lock(call);
        bool done = isolation_finish(isolation, call->book, &call->error);
        status = done ? conclude(call, true, &isolation->receipt, NULL) : MHD_HTTP_BAD_GATEWAY;
    }
    isolation_free(isolation);
    return status;
}

unsigned api_isolate(struct call *call) {
    struct case_target target;
    if (!api_target(call, field(call, "session"), &target))
        return MHD_HTTP_NOT_FOUND;
    struct case_session *session = action_session(call->book, target, &call->error);
    if (!session)
        return MHD_HTTP_CONFLICT;
    if (!text_equal(field(call, "confirm_host"), session->who->host))
        return api_refuse(call, MHD_HTTP_BAD_REQUEST,
                          "nothing was isolated; confirm with the host's name, %s",
                          session->who->host);
    struct isolation isolation = {
        .approver = actor_of(call), .note = field(call, "note"), .force = is_set(call, "force")};
    return run_hook(call, &isolation,
                    isolation_of_session(&isolation, call->book, session, &call->error));
}

unsigned api_release(struct call *call) {
    const char *host_id = field(call, "host_id");
    if (!host_id)
        return api_refuse(call, MHD_HTTP_BAD_REQUEST, "give the host_id");
    struct isolation isolation = {
        .release = true, .approver = actor_of(call), .note = field(call, "note")};
    return run_hook(call, &isolation,
                    isolation_to_undo(&isolation, call->book, host_id, &call->error));
}

static unsigned change_approval(struct call *call, struct allowance_change change) {
    struct receipt receipt = {0};
    change.actor = actor_of(call);
    bool done = allowance_store(call->book, &change, &receipt, &call->error);
    char count[WORDS_SIZE];
    record_set(call->reply, "id", json_text(change.approval->id));
    record_set_count(call->reply, "fits", change.fitting);
    return conclude(call, done, &receipt,
                    arena_printf(&call->arena, "%s %s stored session%s.",
                                 change.remove ? "The approval is removed. It fitted"
                                               : "The approval is added. It fits",
                                 words_count((int64_t)change.fitting, count),
                                 words_plural((int64_t)change.fitting)));
}

unsigned api_add_approval(struct call *call) {
    struct approval approval = {.agent = field(call, "agent"),
                                .host = field(call, "host"),
                                .user = field(call, "user"),
                                .reason = field(call, "reason")};
    if (is_blank(approval.reason))
        return api_refuse(call, MHD_HTTP_BAD_REQUEST, "give a reason, such as a ticket");
    if (!read_terms(call, &approval) || !approval_complete(&approval, &call->arena, &call->error))
        return MHD_HTTP_BAD_REQUEST;
    set_warnings(call, rules_approval_warnings(call->book->rules, &approval, &call->arena));
    return change_approval(call, (struct allowance_change){.approval = &approval});
}

unsigned api_remove_approval(struct call *call) {
    struct allowance_change change = {.approval =
                                          allowance_find(call->book, call->id, &call->error),
                                      .remove = true,
                                      .note = field(call, "note")};
    return change.approval ? change_approval(call, change) : MHD_HTTP_NOT_FOUND;
}
