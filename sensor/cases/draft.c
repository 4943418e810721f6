/* A first allow-list, drafted from the sessions that no approval covers. */
#include "parsers/base/text.h"
#include "sensor/cases/allowance.h"
#include "sensor/cases/query.h"
#include "sensor/facts/fact.h"
#include "sensor/output/format/words.h"

#define DRAFT_LIFE (90 * DAY)

struct candidate {
    const char *title;
    struct approval approval;
    const char *objection; /* why it is left out, or NULL */
    signal_set needed_signals;
    int64_t unapproved;
    nanos last;
};

struct draft {
    const struct rules *rules;
    struct text_list keys;
    struct table by_key;
    struct arena arena;
};

static struct candidate *candidate_of(struct draft *draft, const struct case_session *session) {
    const struct subject *who = session->who;
    struct buffer key = {0};
    buffer_printf(&key, "%s\n%s\n%s", who->agent, who->host_id, who->user ?: "");
    bool added;
    struct candidate *candidate =
        table_get(&draft->by_key, key.data, key.size, sizeof *candidate, &added);
    if (added) {
        candidate->title = case_title(session, &draft->arena);
        ARENA_PUSH(&draft->arena, draft->keys.items, draft->keys.count, table_key(candidate));
    }
    buffer_free(&key);
    return candidate;
}

static void consider(struct draft *draft, const struct case_session *session,
                     const struct outcome *outcome) {
    struct candidate *candidate = candidate_of(draft, session);
    candidate->unapproved += !outcome->approved;
    candidate->needed_signals |= allowance_needed(draft->rules, session);
    candidate->last = MAX(candidate->last, session->last_seen);
    struct error error;
    if (text_equal(outcome->verdict, "malicious"))
        candidate->objection = "a session was closed as malicious";
    else if (text_equal(session->stage, "impact"))
        candidate->objection = candidate->objection ?: "a session reached impact";
    else if (text_equal(session->who->agent, UNKNOWN_AGENT))
        candidate->objection = candidate->objection ?: "the agent is not known";
    else if (!allowance_for_subject(session->who, &draft->arena, &candidate->approval, &error))
        candidate->objection = candidate->objection ?: arena_strdup(&draft->arena, error.text);
}

/* YAML ends a line at U+2028 and U+2029 and refuses some others, so only ASCII is written as is. */
static void add_escaped(struct buffer *out, const char *text) {
    while (*text) {
        size_t length = utf8_sequence(text, strlen(text)) ?: 1;
        uint32_t point = (uint8_t)*text & (length == 1 ? 0xffU : 0xffU >> (length + 1));
        for (size_t i = 1; i < length; i++)
            point = point << 6 | ((uint8_t)text[i] & 0x3fU);
        if (point < ' ' || point > '~')
            buffer_printf(out, point > 0xffff ? "\\U%08x" : "\\u%04x", point);
        else
            buffer_printf(out, point == '"' || point == '\\' ? "\\%c" : "%c", (char)point);
        text += length;
    }
}

static void add_quoted(struct buffer *out, const char *before, const char *text) {
    if (!text)
        return;
    buffer_printf(out, "%s\"", before);
    add_escaped(out, text);
    buffer_add_char(out, '"');
}

static void add_candidate(struct buffer *out, const struct candidate *candidate, nanos now) {
    const struct approval *approval = &candidate->approval;
    char time[WORDS_SIZE];
    buffer_add_text(out, "  # ");
    add_escaped(out, candidate->title);
    if (candidate->objection) {
        buffer_add_text(out, " is left out: ");
        add_escaped(out, candidate->objection);
        buffer_add_text(out, ".\n");
        return;
    }
    buffer_printf(out, ": %lld session%s, last on %.10s.", (long long)candidate->unapproved,
                  words_plural(candidate->unapproved), words_time(candidate->last, time));
    if (candidate->needed_signals) {
        buffer_add_text(out, " It will still alert without allow_signals: [");
        allowance_name_signals(out, candidate->needed_signals);
        buffer_add_text(out, "].");
    }
    add_quoted(out, "\n  - {agent: ", approval->agent);
    add_quoted(out, ", host: ", approval->host);
    add_quoted(out, ", user: ", approval->user);
    for (size_t i = 0; i < approval->providers.count; i++)
        add_quoted(out, i ? ", " : ", provider: [", approval->providers.items[i]);
    buffer_printf(out, "%s, expires: %.10s, reason: draft}\n", approval->providers.count ? "]" : "",
                  words_time(now + DRAFT_LIFE, time));
}

void allowance_draft(struct casebook *book, nanos now, struct buffer *out) {
    struct draft draft = {.rules = book->rules};
    TABLE_EACH(struct case_session, session, &book->sessions)
        if (session->who->agent && !case_is_superseded(session))
            consider(&draft, session, casebook_outcome(book, session));
    bool any = false;
    TABLE_EACH(struct candidate, candidate, &draft.by_key)
        any |= candidate->unapproved && !candidate->objection;
    buffer_printf(out,
                  "# Drafted from what was seen. Keep only what you mean to approve, and give each "
                  "a reason.\n"
                  "version: 1\napprovals:%s\n",
                  any ? "" : " []");
    list_sort(&draft.keys);
    VIEW_EACH(key, draft.keys) {
        const struct candidate *candidate = table_find(&draft.by_key, *key, strlen(*key));
        if (candidate->unapproved)
            add_candidate(out, candidate, now);
    }
    table_free(&draft.by_key);
    arena_free(&draft.arena);
}
