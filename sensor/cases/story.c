#include "sensor/cases/story.h"

#include <inttypes.h>

#include "sensor/cases/isolation.h"
#include "sensor/output/format/words.h"

struct page {
    struct buffer *out;
    const struct rules *rules;
    const struct case_session *entry;
    struct record_view session;
    bool colour;
};

static void add_heading(const struct page *page, const char *heading) {
    buffer_printf(page->out, page->colour ? "\n\033[1m%s\033[0m\n" : "\n%s\n", heading);
}

static void add_label(const struct page *page, const char *label) {
    words_add(page->out, "  %-14s", label);
}

static void end_line(const struct page *page) {
    buffer_add_char(page->out, '\n');
}

static void add_names(const struct page *page, const char *label, struct text_list names) {
    if (!names.count)
        return;
    add_label(page, label);
    words_list(page->out, names);
    end_line(page);
}

void story_add_container(struct buffer *out, const struct container_view *container) {
    const char *const details[][2] = {{"id", container->id},
                                      {"image", container->image},
                                      {"pod", container->pod},
                                      {"namespace", container->namespace}};
    words_add(out, "%s", container->name ?: "unnamed");
    for (size_t i = 0; i < COUNT(details); i++)
        if (details[i][1])
            words_add(out, ", %s %s", details[i][0], details[i][1]);
}

static void add_usage(const struct page *page) {
    const struct record_view *session = &page->session;
    char first[WORDS_SIZE], second[WORDS_SIZE];
    if (session->providers.count) {
        add_label(page, "Providers");
        words_list(page->out, session->providers);
        if (session->bytes_out)
            words_add(page->out, "; %s sent, %s received", words_bytes(session->bytes_out, first),
                      words_bytes(session->bytes_in, second));
        end_line(page);
    }
    const char *likely = session->likely_agent;
    add_names(page, "Likely agent", (struct text_list){&likely, likely != NULL});
    add_names(page, "MCP servers", session->mcp_servers);
    add_names(page, "Unlisted hosts", session->unlisted_hosts);
    int64_t hosts = session->prevalence.hosts;
    if (hosts) {
        add_label(page, "Prevalence");
        words_line(page->out, "%s%s host%s ran this agent, first on %.10s",
                   session->prevalence.rare ? "rare: " : "", words_count(hosts, first),
                   words_plural(hosts), words_time(session->prevalence.first_seen, second));
    }
    VIEW_EACH(container, session->containers) {
        add_label(page, container == session->containers.items ? "Containers" : "");
        story_add_container(page->out, container);
        end_line(page);
    }
}

static void add_case(const struct page *page) {
    const struct triage_view *triage = &page->session.triage;
    const struct outcome *outcome = &page->entry->outcome;
    add_label(page, "Case");
    words_add(page->out, "%s, ", page->entry->file->id);
    if (outcome->status == CASE_CLOSED)
        words_add(page->out, "closed as %s by %s: %s", page->session.verdict ?: "?",
                  triage->by ?: "?", triage->note ?: "");
    else if (outcome->status == CASE_REOPENED)
        words_add(page->out, "reopened by an alert after it was closed");
    else
        words_add(page->out, "%s", outcome->pending ? "open" : "needs no action");
    if (outcome->isolated)
        words_add(page->out, "; the host was isolated");
    if (triage->assignee)
        words_add(page->out, "; assigned to %s", triage->assignee);
    end_line(page);
}

static void add_outline(const struct page *page) {
    const struct record_view *session = &page->session;
    char from[WORDS_SIZE], to[WORDS_SIZE], length[WORDS_SIZE];
    buffer_add_text(page->out, page->colour ? "\033[1m" : "");
    words_title(page->out, session);
    buffer_add_text(page->out, page->colour ? "\033[0m\n" : "\n");
    words_line(page->out, "%s", session->summary ?: "");
    end_line(page);
    add_label(page, "Session");
    words_line(page->out, "%s, %s, %" PRId64 " alert%s", page->entry->id, session->state ?: "?",
               session->revision, words_plural(session->revision));
    add_label(page, "Time");
    words_line(page->out, "%s to %s UTC (%s)", words_time(session->start, from),
               words_time(session->last_seen, to),
               words_duration(MAX(session->last_seen - session->start, 0), length));
    add_label(page, "Verdict");
    words_line(page->out, "%s; stage %s, severity %s, confidence %s, route %s",
               session->triage.sensor_verdict ?: session->verdict ?: "?", session->stage ?: "?",
               severity_name(session->severity), session->confidence ?: "?", session->route ?: "?");
    add_case(page);
    add_usage(page);
}

static void add_grounds(const struct page *page) {
    const struct record_view *session = &page->session;
    add_heading(page, "Why this verdict");
    if (session->reason)
        words_line(page->out, "  %s", session->reason);
    VIEW_EACH(signal, session->signals)
        words_line(page->out, "  %4" PRId64 "  %-14s  %s", record_number(session->counts, *signal),
                   *signal, words_signal(page->rules, *signal));
    if (session->attack.count) {
        words_add(page->out, "  ATT&CK: ");
        words_list(page->out, session->attack);
        end_line(page);
    }
}

/* What it takes to find the connection in another tool. */
static void add_connection(const struct page *page, const struct evidence_view *item) {
    char sent[WORDS_SIZE], received[WORDS_SIZE];
    if (item->community_id && item->has_bytes)
        words_line(page->out, "%28s%s port %" PRId64 " > %s port %" PRId64 ", %s out, %s in, %s",
                   "", item->client_ip ?: "?", item->client_port, item->server_ip ?: "?",
                   item->server_port, words_bytes(item->bytes_out, sent),
                   words_bytes(item->bytes_in, received), item->community_id);
}

/* A record keeps only the first and last few items of each signal. */
static void add_unlisted(const struct page *page) {
    int64_t unlisted = 0;
    VIEW_EACH(signal, page->session.signals) {
        int64_t left = MIN(record_number(page->session.counts, *signal), INT32_MAX);
        VIEW_EACH(item, page->session.evidence)
            left -= left > 0 && text_equal(item->signal, *signal);
        unlisted += MAX(left, 0);
    }
    char count[WORDS_SIZE];
    if (unlisted)
        words_line(page->out, "  And %s more, counted above and not listed.",
                   words_count(unlisted, count));
}

static void add_timeline(const struct page *page) {
    add_heading(page, "Timeline");
    char date[WORDS_SIZE];
    nanos day = -1;
    const char *last_flow = NULL;
    VIEW_EACH(item, page->session.evidence) {
        nanos time = item->cited.time;
        if (time / DAY != day)
            words_line(page->out, "  %.10s, UTC", words_time(time, date));
        day = time / DAY;
        words_add(page->out, "  ");
        words_evidence(page->out, item, time);
        end_line(page);
        if (!text_equal(item->community_id, last_flow))
            add_connection(page, item);
        last_flow = item->community_id;
    }
    if (page->session.evidence.count)
        add_unlisted(page);
    else
        words_line(page->out, "  This record holds no evidence.");
}

static bool same_tie(const struct evidence_view *a, const struct evidence_view *b) {
    return text_equal(a->client_ip, b->client_ip) &&
           text_equal(a->attribution.method, b->attribution.method);
}

static void add_ties(const struct page *page) {
    const struct record_view *session = &page->session;
    add_heading(page, "How the address was tied to the host");
    bool any = false;
    VIEW_EACH(item, session->evidence) {
        const struct evidence_view *first = session->evidence.items;
        while (!same_tie(first, item))
            first++;
        struct buffer line = {0};
        if (first == item && words_attribution(&line, item)) {
            buffer_printf(page->out, "  %s\n", line.data);
            any = true;
        }
        buffer_free(&line);
    }
    if (!any)
        words_line(page->out, "  No packet is cited. The host's own feed names it.");
    if (!text_equal(session->host_id, session->host))
        words_line(page->out, "  The host's id is %s.", session->host_id ?: "?");
    if (isolation_doubt(page->entry))
        words_line(page->out, "  Isolating it needs --force: %s.", isolation_doubt(page->entry));
}

static void add_approval(const struct page *page) {
    const struct approval_view *approval = &page->session.approval,
                               *nearest = &page->session.nearest_approval;
    add_heading(page, "Approval");
    if (!approval->json && !nearest->json) {
        words_line(page->out, "  None covers it, and none comes close.");
        return;
    }
    words_add(page->out, nearest->json ? "  None covers it. The nearest is " : "  Covered by ");
    words_approval(page->out, nearest->json ? nearest : approval);
    end_line(page);
    if (nearest->json)
        words_line(page->out, "  That one does not fit: %s.", nearest->mismatch ?: "?");
}

static void add_blind_spots(const struct page *page) {
    add_heading(page, "What could not be seen");
    VIEW_EACH(name, page->session.blind_spots)
        words_line(page->out, "  %-24s  %s", *name, words_blind_spot(*name));
    if (!page->session.blind_spots.count)
        words_line(page->out, "  No blind spot is known.");
}

enum file_kind { FILE_INSTRUCTIONS, FILE_SCHEMA, FILE_SOURCE, FILE_KINDS };

static enum file_kind kind_of(const struct file_view *file) {
    static const char *const schemas[] = {"*schema*", "*migrat*", "*.sql",
                                          "*.prisma", "*.proto",  "*.graphql"};
    if (text_equal(file->signal, "instructions"))
        return FILE_INSTRUCTIONS;
    if (list_has_glob(LIST_OF(schemas), file->path))
        return FILE_SCHEMA;
    return FILE_SOURCE;
}

static void add_files(const struct page *page, const char *folder) {
    static const char *const labels[FILE_KINDS] = {"Instruction", "Schema", "Source"};
    size_t length = folder ? strlen(folder) : 0;
    for (enum file_kind kind = 0; kind < FILE_KINDS; kind++) {
        size_t shown = 0;
        VIEW_EACH(file, page->session.changed_files) {
            if (kind_of(file) != kind)
                continue;
            const char *path = file->path ?: "?";
            bool inside = length && text_starts(path, folder) &&
                          (path[length] == '/' || path[length] == '\\');
            add_label(page, shown++ ? "" : labels[kind]);
            words_line(page->out, "%s", inside ? path + length + 1 : path);
        }
    }
}

/* Each distinct object of the evidence for one signal. */
static void add_objects(const struct page *page, const char *signal, const char *label) {
    struct table shown = {0};
    VIEW_EACH(item, page->session.evidence) {
        const char *object = item->path ?: item->object ?: item->name;
        object = object ?: item->server_ip ?: item->process.command_line;
        bool added = false;
        if (object && text_equal(item->signal, signal))
            table_get(&shown, object, strlen(object), 0, &added);
        if (!added)
            continue;
        add_label(page, shown.count > 1 ? "" : label);
        words_line(page->out, "%s", object);
    }
    table_free(&shown);
}

static const char *harm_to(const struct asset_view *asset) {
    if (text_equal(asset->result, "succeeded"))
        return ", which was harmed";
    if (text_equal(asset->result, "failed"))
        return ", where an attempt failed";
    return asset->harmed || asset->result ? ", which may be damaged" : "";
}

static void add_leads(const struct page *page) {
    const struct record_view *session = &page->session;
    add_heading(page, "What to review next");
    size_t empty = page->out->size;
    const char *folder = session->process.cwd;
    add_names(page, "Repository", (struct text_list){&folder, folder != NULL});
    add_files(page, folder);
    add_objects(page, "credentials", "Secrets read");
    add_objects(page, "publish", "Published");
    add_objects(page, "egress", "Reached");
    VIEW_EACH(asset, session->assets) {
        add_label(page, asset == session->assets.items ? "Assets" : "");
        words_line(page->out, "%s (%s)%s", asset->name ?: "?", asset->kind ?: "?", harm_to(asset));
    }
    if (page->out->size == empty)
        words_line(page->out, "  No folder or file is known. Ask the owner of %s what ran then.",
                   session->host ?: "the host");
}

static void add_trail(const struct page *page, const json_t *trail) {
    char time[WORDS_SIZE];
    add_heading(page, "Audit trail");
    for (size_t i = 0; i < json_array_size(trail); i++) {
        struct record_view audit = view_record(json_array_get(trail, i), NULL);
        words_line(page->out, "  %s  %-9s  %s", words_time(audit.time, time), audit.action ?: "?",
                   audit.summary ?: "");
    }
    if (!json_array_size(trail))
        words_line(page->out, "  No action is on record.");
}

void story_tell(struct buffer *out, const struct rules *rules, const struct case_session *session,
                const json_t *record, const json_t *trail, bool colour) {
    struct arena arena = {0};
    struct page page = {out, rules, session, view_record(record, &arena), colour};
    add_outline(&page);
    if (!case_is_superseded(session)) {
        add_grounds(&page);
        add_timeline(&page);
        add_heading(&page, "Process tree");
        if (!story_add_tree(out, &page.session))
            words_line(out, "  No feed names a process for this session.");
        add_ties(&page);
        add_approval(&page);
        add_blind_spots(&page);
        add_leads(&page);
    }
    add_trail(&page, trail);
    arena_free(&arena);
}
