#include "sensor/cases/isolation.h"

static const char *const lists_to_undo[] = {"addresses", "containers"};

const char *isolation_doubt(const struct case_session *session) {
    const char *source = session->who->host_known_from;
    if (list_has(session->blind_spots, "shared-address"))
        return "several machines share its address";
    if (list_has(session->blind_spots, "ambiguous-host"))
        return "more than one host fits its name or address";
    if (text_equal(source, "dhcp"))
        return "its name is known only from DHCP, where any machine can claim one";
    if (!text_equal(source, "feed") && !text_equal(source, "config"))
        return "only its address is known, which may have passed to another machine";
    return NULL;
}

static const char *action_of(bool release) {
    return release ? "release" : "isolate";
}

const struct hook_config *isolation_hook(const struct config *config, bool release,
                                         struct error *error) {
    const struct hook_config *hook = release ? &config->release : &config->isolate;
    if (hook->command.count && hook->timeout)
        return hook;
    error_set(error,
              "set %s.command in the configuration to the hook and its arguments, and %s.timeout "
              "above 0",
              action_of(release), action_of(release));
    return NULL;
}

bool isolation_of_session(struct isolation *isolation, struct casebook *book,
                          struct case_session *session, struct error *error) {
    const char *doubt = isolation->force ? NULL : isolation_doubt(session);
    if (doubt)
        return error_set(error, "%s may be the wrong machine: %s. Check it, then add %sforce",
                         session->who->host, doubt, isolation->approver.client ? "" : "--");
    isolation->target = casebook_record(book, session, error);
    return isolation->target != NULL;
}

static void add_missing(json_t *list, const json_t *more) {
    for (size_t i = 0; i < json_array_size(more); i++) {
        size_t at = 0;
        while (at < json_array_size(list) &&
               !json_equal(json_array_get(list, at), json_array_get(more, i)))
            at++;
        if (at == json_array_size(list))
            json_array_append(list, json_array_get(more, i));
    }
}

/* The first release did not note what the hook was given, so its session has to tell. */
static bool add_isolated(json_t *target, struct casebook *book, const json_t *audit,
                         struct error *error) {
    struct record_view view = view_record(audit, NULL);
    json_t *given = audit_details(audit);
    given = json_object_get(given, "addresses") || !view.session
                ? json_incref(given)
                : casebook_document(book, "session", view.session, error);
    for (size_t i = 0; i < COUNT(lists_to_undo); i++)
        add_missing(json_object_get(target, lists_to_undo[i]),
                    json_object_get(given, lists_to_undo[i]));
    record_set(target, "session", json_text(view.session));
    record_set(target, "group", json_text(view.group));
    record_set(target, "host", json_text(view.host));
    bool known = given != NULL;
    json_decref(given);
    return known;
}

bool isolation_to_undo(struct isolation *isolation, struct casebook *book, const char *host_id,
                       struct error *error) {
    json_t *audits = json_array();
    isolation->target =
        json_pack("{s:o, s:[], s:[]}", "host_id", json_text(host_id), "addresses", "containers");
    bool known = casebook_audits(book, casebook_isolations(book, host_id, &isolation->arena),
                                 audits, error) &&
                 (json_array_size(audits) || error_set(error, "%s is not isolated", host_id));
    for (size_t i = 0; known && i < json_array_size(audits); i++)
        known = add_isolated(isolation->target, book, json_array_get(audits, i), error);
    json_decref(audits);
    return known;
}

static bool put_on_record(struct isolation *isolation, struct casebook *book, const char *result,
                          const char *summary, struct error *error) {
    static const char *const names[] = {"session", "group", "host", "host_id"};
    json_t *audit = audit_add(&isolation->receipt, action_of(isolation->release),
                              isolation->approver, SEVERITY_HIGH, "%s", summary);
    json_t *details = audit_details(audit);
    for (size_t i = 0; i < COUNT(names); i++)
        record_set(audit, names[i], json_text(record_text(isolation->target, names[i])));
    record_set(details, "result", json_text(result));
    record_set(details, "hook", json_text(isolation->call.command.items[0]));
    record_set(details, "forced", json_boolean(isolation->force));
    record_set_known(details, "note", json_text(isolation->note));
    for (size_t i = 0; i < COUNT(lists_to_undo); i++)
        record_set(details, lists_to_undo[i],
                   json_incref(json_object_get(isolation->target, lists_to_undo[i])));
    return audit_store(book, (struct store_decision){0}, &isolation->receipt, error);
}

static const char *host_of(const struct isolation *isolation) {
    return view_record(isolation->target, NULL).host ?: "?";
}

bool isolation_approve(struct isolation *isolation, struct casebook *book, struct error *error) {
    struct arena *arena = &isolation->arena;
    const struct hook_config *hook = isolation_hook(book->config, isolation->release, error);
    if (!hook)
        return false;
    struct hook_call *call = &isolation->call;
    *call = (struct hook_call){.approver = isolation->approver.name, .limit = hook->timeout};
    VIEW_EACH(word, hook->command)
        ARENA_PUSH(arena, call->command.items, call->command.count, arena_strdup(arena, *word));
    return put_on_record(isolation, book, "approved",
                         arena_printf(arena, "%s approved %s %s%s%s%s", call->approver,
                                      isolation->release ? "releasing" : "isolating",
                                      host_of(isolation), isolation->force ? ", with --force" : "",
                                      isolation->note ? ": " : ".", isolation->note ?: ""),
                         error);
}

void isolation_run(struct isolation *isolation, const atomic_bool *stop) {
    struct buffer input = {0};
    record_dump(isolation->target, &input);
    buffer_add_char(&input, '\n');
    struct hook_call call = isolation->call;
    call.input = cursor_of(input.data, input.size);
    call.stop = stop;
    isolation->result = hook_run(&call, &isolation->problem);
    buffer_free(&input);
}

bool isolation_finish(struct isolation *isolation, struct casebook *book, struct error *error) {
    bool done = isolation->result == HOOK_DONE;
    const char *problem = isolation->problem.text, *host = host_of(isolation);
    const char *summary =
        done ? arena_printf(&isolation->arena, "The hook to %s %s succeeded.",
                            action_of(isolation->release), host)
             : arena_printf(&isolation->arena, "%s may %s be isolated: the hook %s.", host,
                            isolation->release ? "still" : "not", problem);
    struct error cause;
    if (!put_on_record(isolation, book, hook_result_name(isolation->result), summary, &cause))
        return error_set(error, "the hook %s, but that could not be recorded: %s",
                         done ? "succeeded" : problem, cause.text);
    return done || error_set(error, "the hook %s", problem);
}

void isolation_free(struct isolation *isolation) {
    json_decref(isolation->target);
    receipt_free(&isolation->receipt);
    arena_free(&isolation->arena);
}

json_t *isolated_hosts(struct casebook *book, struct error *error) {
    struct arena arena = {0};
    struct decisions latest = {0};
    TABLE_EACH(struct decisions, trail, &book->isolations) {
        struct decisions in_force = casebook_isolations(book, table_key(trail), &arena);
        if (in_force.count)
            ARENA_PUSH(&arena, latest.items, latest.count, in_force.items[in_force.count - 1]);
    }
    json_t *audits = json_array();
    bool read = casebook_audits(book, latest, audits, error);
    for (size_t i = 0; latest.count == json_array_size(audits) && i < latest.count; i++)
        record_set(json_array_get(audits, i), "host_id", json_text(latest.items[i]->host_id));
    arena_free(&arena);
    if (read)
        return audits;
    json_decref(audits);
    return NULL;
}
