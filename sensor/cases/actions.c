#include "sensor/cases/actions.h"

#include "sensor/cases/allowance.h"
#include "sensor/output/format/words.h"

bool is_closing_verdict(const char *verdict) {
    return text_equal(verdict, "benign") || text_equal(verdict, "malicious") ||
           text_equal(verdict, "inconclusive");
}

struct case_session *action_session(struct casebook *book, struct case_target target,
                                    struct error *error) {
    struct case_session *session = target.session
                                       ?: query_case(book, &(struct query){0}, target.file).lead
                                       ?: target.file->sessions;
    if (!case_is_superseded(session))
        return session;
    json_t *record = casebook_document(book, "session", session->id, error);
    const char *successor = view_record(record, NULL).superseded_by;
    if (successor)
        error_set(error, "the evidence of session %s now belongs to session %s; look at that one",
                  session->id, successor);
    else if (record)
        error_set(error, "session %s was withdrawn", session->id);
    json_decref(record);
    return NULL;
}

bool action_sessions(struct casebook *book, struct case_target target, struct arena *arena,
                     struct session_list *out, struct error *error) {
    if (!action_session(book, target, error))
        return false;
    if (target.session) {
        *out = (struct session_list){0};
        ARENA_PUSH(arena, out->items, out->count, target.session);
        return true;
    }
    *out = query_sessions(book, &(struct query){.pending = true}, target.file, arena);
    return out->count || error_set(error,
                                   "nothing in case %s awaits a decision; to change a session's "
                                   "verdict, name that session",
                                   target.file->id);
}

static void warn_of_reach(const struct rules *rules, struct closing *closing,
                          struct session_list sessions, struct arena *arena) {
    struct text_list *warnings = &closing->warnings;
    signal_set needed = 0;
    bool impact = false;
    VIEW_EACH(session, sessions) {
        needed |= allowance_needed(rules, *session);
        impact |= text_equal((*session)->stage, "impact");
    }
    struct buffer beyond = {0};
    allowance_name_signals(&beyond, needed & ~closing->approval.allow_signals);
    if (impact)
        ARENA_PUSH(arena, warnings->items, warnings->count,
                   "no approval covers impact, so the same acts will alert again");
    else if (beyond.size)
        ARENA_PUSH(arena, warnings->items, warnings->count,
                   arena_printf(
                       arena, "a session like this one will alert again, unless an approval %s %s",
                       closing->actor.client ? "allows" : "has --allow-signals", beyond.data));
    if (!closing->approval.agent)
        ARENA_PUSH(arena, warnings->items, warnings->count,
                   "the session has no agent, so the approval covers any agent on that host too");
    buffer_free(&beyond);
}

static bool draft_approval(struct closing *closing, struct session_list sessions,
                           struct arena *arena, struct error *error) {
    struct error cause;
    bool narrow = true;
    closing->approval.reason = closing->note;
    VIEW_EACH(session, sessions)
        narrow =
            narrow && allowance_for_subject((*session)->who, arena, &closing->approval, &cause);
    return (narrow && approval_complete(&closing->approval, arena, &cause)) ||
           error_set(error, "not closed, since it cannot be approved: %s", cause.text);
}

bool action_close(struct casebook *book, struct closing *closing, struct session_list sessions,
                  struct receipt *receipt, struct arena *arena, struct error *error) {
    if (closing->approve && !draft_approval(closing, sessions, arena, error))
        return false;
    bool malicious = text_equal(closing->verdict, "malicious");
    const char *batch = NULL;
    VIEW_EACH(each, sessions) {
        struct case_session *session = *each;
        json_t *audit =
            audit_add(receipt, "close", closing->actor,
                      malicious ? MAX(session->recorded.severity, SEVERITY_HIGH) : SEVERITY_INFO,
                      "%s closed %s as %s: %s", closing->actor.name, case_title(session, arena),
                      closing->verdict, closing->note);
        audit_set_target(audit, (struct case_target){session->file, session});
        record_set(audit, "verdict", json_text(closing->verdict));
        record_set(audit_details(audit), "note", json_text(closing->note));
        record_set_count(audit_details(audit), "revision", (uint64_t)session->revision);
        batch = batch ?: record_text(audit, "id");
        if (sessions.count > 1)
            record_set(audit_details(audit), "batch", json_text(batch));
    }
    if (closing->approve) {
        warn_of_reach(book->rules, closing, sessions, arena);
        struct allowance_change change = {.approval = &closing->approval,
                                          .actor = closing->actor,
                                          .session = sessions.items[0]->id};
        return allowance_store(book, &change, receipt, error);
    }
    struct error cause;
    if (audit_store(book, (struct store_decision){0}, receipt, &cause))
        return true;
    return receipt->stored ? error_set(error, "only %zu of %zu sessions were closed: %s",
                                       receipt->stored, sessions.count, cause.text)
                           : error_set(error, "%s", cause.text);
}

bool action_assign(struct casebook *book, struct case_file *file, const char *assignee,
                   struct actor actor, struct receipt *receipt, struct error *error) {
    struct arena arena = {0};
    assignee = is_blank(assignee) || text_equal(assignee, "none") ? NULL : assignee;
    json_t *audit = audit_add(receipt, "assign", actor, SEVERITY_INFO, "%s assigned %s to %s.",
                              actor.name, case_title(file->sessions, &arena), assignee ?: "nobody");
    arena_free(&arena);
    audit_set_target(audit, (struct case_target){file, NULL});
    record_set(audit_details(audit), "assignee", json_text(assignee));
    return audit_store(book, (struct store_decision){0}, receipt, error);
}

bool action_note(struct casebook *book, struct case_target target, const char *note,
                 struct actor actor, struct receipt *receipt, struct error *error) {
    struct arena arena = {0};
    json_t *audit = audit_add(receipt, "note", actor, SEVERITY_INFO, "%s noted on %s: %s",
                              actor.name, case_title(target.file->sessions, &arena), note);
    arena_free(&arena);
    audit_set_target(audit, target);
    record_set(audit_details(audit), "note", json_text(note));
    return audit_store(book, (struct store_decision){0}, receipt, error);
}

const char *closing_summary(const char *verb, const char *verdict, struct session_list sessions,
                            struct arena *arena) {
    struct table files = {0};
    VIEW_EACH(session, sessions)
        table_get(&files, &(*session)->file, sizeof(struct case_file *), 0, NULL);
    int64_t count = (int64_t)sessions.count, cases = (int64_t)files.count;
    table_free(&files);
    char first[WORDS_SIZE], second[WORDS_SIZE];
    return arena_printf(arena, "%s %s session%s in %s case%s as %s.", verb,
                        words_count(count, first), words_plural(count), words_count(cases, second),
                        words_plural(cases), verdict);
}
