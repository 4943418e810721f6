#include "sensor/triage/story.h"

#include <inttypes.h>

#include "parsers/base/text.h"
#include "sensor/format/words.h"
#include "sensor/triage/casebook.h"

struct page {
    struct buffer *out;
    const json_t *session, *evidence;
    bool colour;
};

static const json_t *field(const struct page *page, const char *key) {
    return json_object_get(page->session, key);
}

static void add_heading(const struct page *page, const char *heading) {
    buffer_printf(page->out, page->colour ? "\n\033[1m%s\033[0m\n" : "\n%s\n", heading);
}

static void add_label(const struct page *page, const char *label) {
    words_add(page->out, "  %-14s", label);
}

static void end_line(const struct page *page) {
    buffer_add_char(page->out, '\n');
}

void story_add_container(struct buffer *out, const json_t *container) {
    static const char *const details[] = {"id", "image", "pod", "namespace"};
    words_add(out, "%s", words_or(container, "name", "unnamed"));
    for (size_t i = 0; i < COUNT(details); i++)
        if (record_text(container, details[i]))
            words_add(out, ", %s %s", details[i], record_text(container, details[i]));
}

static void add_usage(const struct page *page) {
    char first[WORDS_SIZE], second[WORDS_SIZE];
    if (json_array_size(field(page, "providers"))) {
        int64_t sent = record_number(page->session, "bytes_out");
        add_label(page, "Providers");
        words_list(page->out, field(page, "providers"));
        if (sent)
            words_add(page->out, "; %s sent, %s received", words_bytes(sent, first),
                      words_bytes(record_number(page->session, "bytes_in"), second));
        end_line(page);
    }
    const json_t *prevalence = field(page, "prevalence");
    int64_t hosts = record_number(prevalence, "hosts");
    if (hosts) {
        add_label(page, "Prevalence");
        words_line(page->out, "%s%s host%s ran this agent, first on %.10s",
                   json_is_true(json_object_get(prevalence, "rare")) ? "rare: " : "",
                   words_count(hosts, first), words_plural(hosts),
                   words_time(record_time(prevalence, "first_seen"), second));
    }
    for (size_t i = 0; i < json_array_size(field(page, "containers")); i++) {
        add_label(page, i ? "" : "Containers");
        story_add_container(page->out, json_array_get(field(page, "containers"), i));
        end_line(page);
    }
}

static void add_case(const struct page *page) {
    const json_t *triage = field(page, "triage");
    const char *status = case_status(page->session);
    add_label(page, "Case");
    if (text_equal(status, "closed"))
        words_add(page->out, "closed as %s by %s: %s", words_or(page->session, "verdict", "?"),
                  words_or(triage, "by", "?"), words_or(triage, "note", ""));
    else if (text_equal(status, "reopened"))
        words_add(page->out, "reopened by an alert after it was closed");
    else
        words_add(page->out, "%s", case_needs_a_person(page->session) ? "open" : "needs no action");
    words_line(page->out, "%s",
               json_is_true(json_object_get(triage, "isolated")) ? "; the host was isolated" : "");
}

static void add_outline(const struct page *page) {
    const json_t *session = page->session;
    char from[WORDS_SIZE], to[WORDS_SIZE], length[WORDS_SIZE];
    nanos start = record_time(session, "start"), last = record_time(session, "last_seen");
    int64_t alerts = record_number(session, "revision");
    buffer_add_text(page->out, page->colour ? "\033[1m" : "");
    words_title(page->out, session);
    buffer_add_text(page->out, page->colour ? "\033[0m\n" : "\n");
    words_line(page->out, "%s", words_or(session, "summary", ""));
    end_line(page);
    add_label(page, "Session");
    words_line(page->out, "%s, %s, %" PRId64 " alert%s", words_or(session, "id", "?"),
               words_or(session, "state", "?"), alerts, words_plural(alerts));
    add_label(page, "Time");
    words_line(page->out, "%s to %s UTC (%s)", words_time(start, from), words_time(last, to),
               words_duration(MAX(last - start, 0), length));
    add_label(page, "Verdict");
    words_line(page->out, "%s; stage %s, severity %s, confidence %s, route %s",
               words_or(field(page, "triage"), "sensor_verdict", words_or(session, "verdict", "?")),
               words_or(session, "stage", "?"), words_or(session, "severity", "?"),
               words_or(session, "confidence", "?"), words_or(session, "route", "?"));
    add_case(page);
    add_usage(page);
}

static void add_grounds(const struct page *page) {
    add_heading(page, "Why this verdict");
    if (record_text(page->session, "reason"))
        words_line(page->out, "  %s", record_text(page->session, "reason"));
    const json_t *signals = field(page, "signals");
    for (size_t i = 0; i < json_array_size(signals); i++) {
        const char *signal = json_string_value(json_array_get(signals, i)) ?: "?";
        words_line(page->out, "  %4" PRId64 "  %-14s  %s",
                   record_number(field(page, "counts"), signal), signal, words_signal(signal));
    }
    if (json_array_size(field(page, "attack"))) {
        words_add(page->out, "  ATT&CK: ");
        words_list(page->out, field(page, "attack"));
        end_line(page);
    }
}

/* What it takes to find the connection in another tool. */
static void add_connection(const struct page *page, const json_t *item) {
    char sent[WORDS_SIZE], received[WORDS_SIZE];
    if (!record_text(item, "community_id") || !json_object_get(item, "bytes_out"))
        return;
    words_line(page->out, "%28s%s port %" PRId64 " > %s port %" PRId64 ", %s out, %s in, %s", "",
               words_or(item, "client_ip", "?"), record_number(item, "client_port"),
               words_or(item, "server_ip", "?"), record_number(item, "server_port"),
               words_bytes(record_number(item, "bytes_out"), sent),
               words_bytes(record_number(item, "bytes_in"), received),
               record_text(item, "community_id"));
}

static void add_timeline(const struct page *page) {
    add_heading(page, "Timeline");
    char date[WORDS_SIZE];
    nanos day = -1;
    const char *last_flow = NULL;
    for (size_t i = 0; i < json_array_size(page->evidence); i++) {
        const json_t *item = json_array_get(page->evidence, i);
        nanos time = record_time(item, "time");
        if (time / DAY != day)
            words_line(page->out, "  %.10s, UTC", words_time(time, date));
        day = time / DAY;
        words_add(page->out, "  ");
        words_evidence(page->out, item, time);
        end_line(page);
        if (!text_equal(record_text(item, "community_id"), last_flow))
            add_connection(page, item);
        last_flow = record_text(item, "community_id");
    }
    if (!json_array_size(page->evidence))
        words_line(page->out, "  This record holds no evidence.");
}

const char *story_host_doubt(const json_t *session) {
    const char *source = record_text(session, "host_known_from");
    if (record_lists(session, "blind_spots", "shared-address"))
        return "several machines share its address";
    if (record_lists(session, "blind_spots", "ambiguous-host"))
        return "more than one host fits its name or address";
    if (text_equal(source, "dhcp"))
        return "its name is known only from DHCP, where any machine can claim one";
    if (!text_equal(source, "feed") && !text_equal(source, "config"))
        return "only its address is known, which may have passed to another machine";
    return NULL;
}

static bool same_tie(const json_t *a, const json_t *b) {
    return text_equal(record_text(a, "client_ip"), record_text(b, "client_ip")) &&
           text_equal(record_text(json_object_get(a, "attribution"), "method"),
                      record_text(json_object_get(b, "attribution"), "method"));
}

static void add_ties(const struct page *page) {
    add_heading(page, "How the address was tied to the host");
    bool any = false;
    for (size_t i = 0; i < json_array_size(page->evidence); i++) {
        const json_t *item = json_array_get(page->evidence, i);
        size_t first = 0;
        while (!same_tie(json_array_get(page->evidence, first), item))
            first++;
        struct buffer line = {0};
        if (first == i && words_attribution(&line, item)) {
            buffer_printf(page->out, "  %s\n", line.data);
            any = true;
        }
        buffer_free(&line);
    }
    if (!any)
        words_line(page->out, "  No packet is cited. The host's own feed names it.");
    if (!text_equal(record_text(page->session, "host_id"), record_text(page->session, "host")))
        words_line(page->out, "  The host's id is %s.", words_or(page->session, "host_id", "?"));
    if (story_host_doubt(page->session))
        words_line(page->out, "  Isolating it needs --force: %s.", story_host_doubt(page->session));
}

static void add_approval(const struct page *page) {
    const json_t *approval = field(page, "approval"), *nearest = field(page, "nearest_approval");
    add_heading(page, "Approval");
    if (!json_is_object(approval) && !nearest) {
        words_line(page->out, "  None covers it, and none comes close.");
        return;
    }
    words_add(page->out, nearest ? "  None covers it. The nearest is " : "  Covered by ");
    words_approval(page->out, nearest ?: approval);
    end_line(page);
    if (nearest)
        words_line(page->out, "  That one does not fit: %s.", words_or(nearest, "mismatch", "?"));
}

static void add_blind_spots(const struct page *page) {
    const json_t *names = field(page, "blind_spots");
    add_heading(page, "What could not be seen");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i)) ?: "?";
        words_line(page->out, "  %-24s  %s", name, words_blind_spot(name));
    }
    if (!json_array_size(names))
        words_line(page->out, "  No blind spot is known.");
}

enum file_kind { FILE_INSTRUCTIONS, FILE_SCHEMA, FILE_SOURCE, FILE_KINDS };

static enum file_kind kind_of(const json_t *file) {
    static const char *const schemas[] = {"*schema*", "*migrat*", "*.sql",
                                          "*.prisma", "*.proto",  "*.graphql"};
    if (text_equal(record_text(file, "signal"), "instructions"))
        return FILE_INSTRUCTIONS;
    for (size_t i = 0; i < COUNT(schemas); i++)
        if (text_glob(schemas[i], words_or(file, "path", "")))
            return FILE_SCHEMA;
    return FILE_SOURCE;
}

static void add_files(const struct page *page, const char *folder) {
    static const char *const labels[FILE_KINDS] = {"Instruction", "Schema", "Source"};
    const json_t *files = field(page, "changed_files");
    size_t length = folder ? strlen(folder) : 0;
    for (enum file_kind kind = 0; kind < FILE_KINDS; kind++) {
        for (size_t i = 0, shown = 0; i < json_array_size(files); i++) {
            if (kind_of(json_array_get(files, i)) != kind)
                continue;
            const char *path = words_or(json_array_get(files, i), "path", "?");
            bool inside = length && text_starts(path, folder) &&
                          (path[length] == '/' || path[length] == '\\');
            add_label(page, shown++ ? "" : labels[kind]);
            words_line(page->out, "%s", inside ? path + length + 1 : path);
        }
    }
}

/* Each distinct object of the evidence for one signal. */
static void add_objects(const struct page *page, const char *signal, const char *label) {
    json_t *shown = json_object();
    for (size_t i = 0; i < json_array_size(page->evidence); i++) {
        const json_t *item = json_array_get(page->evidence, i);
        const char *object = record_text(item, "path") ?: record_text(item, "object") ?: record_text(item, "name")
                             ?: record_text(item, "server_ip") ?: record_text(json_object_get(item, "process"), "command_line");
        if (!object || !text_equal(record_text(item, "signal"), signal) ||
            json_object_get(shown, object))
            continue;
        add_label(page, json_object_size(shown) ? "" : label);
        words_line(page->out, "%s", object);
        record_set(shown, object, json_true());
    }
    json_decref(shown);
}

static void add_leads(const struct page *page) {
    add_heading(page, "What to review next");
    size_t empty = page->out->size;
    const char *folder = record_text(field(page, "process"), "cwd");
    if (folder) {
        add_label(page, "Repository");
        words_line(page->out, "%s", folder);
    }
    add_files(page, folder);
    add_objects(page, "credentials", "Secrets read");
    add_objects(page, "publish", "Published");
    add_objects(page, "egress", "Reached");
    for (size_t i = 0; i < json_array_size(field(page, "assets")); i++) {
        const json_t *asset = json_array_get(field(page, "assets"), i);
        add_label(page, i ? "" : "Assets");
        words_line(page->out, "%s (%s)%s", words_or(asset, "name", "?"),
                   words_or(asset, "kind", "?"),
                   json_is_true(json_object_get(asset, "harmed")) ? ", which may be damaged" : "");
    }
    if (page->out->size == empty)
        words_line(page->out, "  No folder or file is known. Ask the owner of %s what ran then.",
                   words_or(page->session, "host", "the host"));
}

static void add_trail(const struct page *page, const json_t *trail) {
    char time[WORDS_SIZE];
    add_heading(page, "Audit trail");
    for (size_t i = 0; i < json_array_size(trail); i++) {
        const json_t *audit = json_array_get(trail, i);
        words_line(page->out, "  %s  %-9s  %s", words_time(record_time(audit, "time"), time),
                   words_or(audit, "action", "?"), words_or(audit, "summary", ""));
    }
    if (!json_array_size(trail))
        words_line(page->out, "  No action is on record.");
}

void story_tell(struct buffer *out, const json_t *session, const json_t *trail, bool colour) {
    struct page page = {out, session, json_object_get(session, "evidence"), colour};
    add_outline(&page);
    if (!case_is_superseded(session)) {
        add_grounds(&page);
        add_timeline(&page);
        add_heading(&page, "Process tree");
        if (!story_add_tree(out, page.evidence))
            words_line(out, "  No feed names a process for this session.");
        add_ties(&page);
        add_approval(&page);
        add_blind_spots(&page);
        add_leads(&page);
    }
    add_trail(&page, trail);
}
