/* What the audit records say: which sessions are closed, who has a case, which hosts are isolated.
 * They are the only state of a case, so it cannot differ from its trail. */
#include <stdlib.h>

#include "sensor/cases/index.h"

static struct decisions trail_under(const struct table *trails, const char *key) {
    const struct decisions *trail = table_find(trails, key, strlen(key));
    return trail ? *trail : (struct decisions){0};
}

static void file_under(struct casebook *book, struct table *trails, const char *key,
                       const struct decision *decision) {
    if (!key)
        return;
    struct decisions *trail = table_get(trails, key, strlen(key), sizeof *trail, NULL);
    ARENA_PUSH(&book->arena, trail->items, trail->count, decision);
    size_t place = trail->count - 1;
    for (; place && trail->items[place - 1]->time > decision->time; place--)
        trail->items[place] = trail->items[place - 1];
    trail->items[place] = decision;
}

/* The first release named only the session and the host's name. */
static const char *host_id_of(struct casebook *book, const struct record_view *audit) {
    if (audit->host_id || !audit->session)
        return index_text(book, audit->host_id ?: audit->host);
    struct error unused;
    json_t *session = casebook_document(book, "session", audit->session, &unused);
    const char *id = index_text(book, view_record(session, NULL).host_id ?: audit->host);
    json_decref(session);
    return id;
}

void index_decision(struct casebook *book, const char *id, const json_t *audit) {
    struct decision *decision = table_find(&book->decisions, id, strlen(id));
    book->generation++;
    if (decision)
        decision->expired = !audit;
    if (decision || !audit)
        return;
    struct record_view view = view_record(audit, NULL);
    bool of_host = text_equal(view.action, "isolate") || text_equal(view.action, "release");
    bool of_case = text_equal(view.action, "assign") || text_equal(view.action, "note");
    decision = table_get(&book->decisions, id, strlen(id), sizeof *decision, NULL);
    *decision = (struct decision){.id = table_key(decision),
                                  .action = index_text(book, view.action),
                                  .session = arena_strdup(&book->arena, view.session),
                                  .host_id = of_host ? host_id_of(book, &view) : NULL,
                                  .verdict = index_text(book, view.verdict),
                                  .result = index_text(book, view.details.result),
                                  .assignee = index_text(book, view.details.assignee),
                                  .batch = index_text(book, view.details.batch),
                                  .time = view.time,
                                  .revision = view.details.revision};
    if (decision->host_id)
        file_under(book, &book->isolations, decision->host_id, decision);
    else
        file_under(book, &book->trails, of_case ? view.group : view.session, decision);
}

static bool is_action(const struct decision *decision, const char *action) {
    return !decision->expired && text_equal(decision->action, action);
}

static const struct decision *latest(struct decisions trail, const char *action) {
    for (size_t i = trail.count; i-- > 0;)
        if (is_action(trail.items[i], action))
            return trail.items[i];
    return NULL;
}

const struct decision *casebook_closing(const struct casebook *book, const char *session) {
    return latest(trail_under(&book->trails, session), "close");
}

const char *casebook_assignee(const struct casebook *book, const struct case_file *file) {
    const struct decision *decision = latest(trail_under(&book->trails, file->id), "assign");
    return decision ? decision->assignee : NULL;
}

struct decisions casebook_isolations(const struct casebook *book, const char *host_id,
                                     struct arena *arena) {
    struct decisions trail = trail_under(&book->isolations, host_id), in_force = {0};
    VIEW_EACH(decision, trail) {
        if (!text_equal((*decision)->result, "done"))
            continue;
        if (is_action(*decision, "release"))
            in_force = (struct decisions){0};
        else if (is_action(*decision, "isolate"))
            ARENA_PUSH(arena, in_force.items, in_force.count, *decision);
    }
    return in_force;
}

bool casebook_is_isolated(const struct casebook *book, const char *host_id) {
    struct arena arena = {0};
    bool isolated = casebook_isolations(book, host_id, &arena).count > 0;
    arena_free(&arena);
    return isolated;
}

static void gather(struct decisions *all, struct decisions more, struct arena *arena) {
    VIEW_EACH(decision, more)
        if (!(*decision)->expired)
            ARENA_PUSH(arena, all->items, all->count, *decision);
}

static int by_time(const void *left, const void *right) {
    const struct decision *a = *(const struct decision *const *)left,
                          *b = *(const struct decision *const *)right;
    return ORDER(a->time, b->time) ?: strcmp(a->id, b->id);
}

struct decisions casebook_trail(const struct casebook *book, struct case_target target,
                                struct arena *arena) {
    struct decisions all = {0};
    const char *host_id = target.file->sessions->who->host_id;
    for (const struct case_session *session = target.file->sessions; session;
         session = session->next)
        if ((!target.session || session == target.session) &&
            !text_equal(session->id, target.file->id))
            gather(&all, trail_under(&book->trails, session->id), arena);
    gather(&all, trail_under(&book->trails, target.file->id), arena);
    gather(&all, trail_under(&book->isolations, host_id), arena);
    if (all.count)
        qsort(all.items, all.count, sizeof(const struct decision *), by_time);
    return all;
}

bool casebook_audits(struct casebook *book, struct decisions decisions, json_t *out,
                     struct error *error) {
    book->store_failed = false;
    VIEW_EACH(decision, decisions) {
        json_t *audit = casebook_document(book, "audit", (*decision)->id, error);
        if (book->store_failed)
            return false;
        if (audit)
            json_array_append_new(out, audit);
    }
    *error->text = '\0'; /* one that has just expired is no failure */
    return true;
}
