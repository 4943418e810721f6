#include "sensor/endpoint/processes/table.h"

#include <stdlib.h>
#include <strings.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/base/hash.h"
#include "sensor/endpoint/processes/citations.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/items.h"
#include "sensor/endpoint/processes/lineage.h"
#include "sensor/endpoint/processes/pids.h"

enum { MAX_ANCESTORS = 32, MAX_DEPTH = 1024, PROGRAMS_KEPT = 4096 };

/* One record's mention of a process. */
struct mention {
    struct source *source;
    struct event_process is;
    struct fingerprint fingerprint;
    struct process_key parent;
    struct citation cited;
    enum sighting sighting;
    bool windows, forked, as_parent;
};

void process_release(struct process *process) {
    process->item.source->host->saved_generation = 0;
    if (process->is.pid)
        pids_remove(process);
    process_delist(process);
    free(process->texts);
}

static const char *program_of(const struct event_process *process) {
    return process->path ? path_base(process->path) : process->name;
}

static bool same_name(const char *a, const char *b) {
    return a && b && strncasecmp(a, b, SHORT_NAME) == 0;
}

static bool same_program(const struct process *known, const struct mention *mention) {
    const struct event_process *a = &known->is, *b = &mention->is;
    if (known->item.source == mention->source && a->command_line && b->command_line &&
        !text_equal(a->command_line, b->command_line))
        return false;
    return !program_of(a) || !program_of(b) || same_name(program_of(a), program_of(b)) ||
           same_name(a->name, b->name);
}

/* Whether a process that was seen without its start is some other one. */
static bool is_another(const struct process *process, const struct mention *mention) {
    struct fingerprint known = process->fingerprint;
    known.image = process->only_as_parent ? known.image : 0;
    return (!process->is.start && fingerprints_conflict(known, mention->fingerprint)) ||
           (process->restored && !same_program(process, mention)) ||
           (mention->forked && process->sighting == SEEN_LISTED);
}

/* The process that this start record is about, if an earlier record already showed it. */
static struct process *find_started(struct process *newest, const struct mention *mention) {
    struct process *glimpsed = NULL;
    size_t searched = 0;
    for (struct process *each = newest; each && searched++ < MAX_REUSES_SEARCHED;
         each = each->earlier) {
        if (each->since < mention->is.start - CLOCK_SLACK)
            break;
        bool near = time_apart(each->since, mention->is.start) <= CLOCK_SLACK;
        if (each->sighting != SEEN_STARTING && (near || !each->is.start))
            glimpsed = is_another(each, mention) ? glimpsed : each;
        else if (near && each->forked == mention->forked &&
                 (each->forked || same_program(each, mention)))
            return each;
        else if (!near)
            glimpsed = NULL;
    }
    return glimpsed;
}

/* A tool may name a process's own image in two ways, through a link and without. */
static struct process *find_mentioned(const struct mention *mention) {
    const struct host *host = mention->source->host;
    if (!mention->is.pid)
        return NULL;
    if (mention->sighting == SEEN_STARTING)
        return find_started(pids_newest(host, mention->is.pid), mention);
    struct process_key key = {mention->is.pid, mention->is.start, mention->fingerprint};
    key.fingerprint.image = mention->as_parent ? key.fingerprint.image : 0;
    return pids_find(host, key, mention->cited.time);
}

void process_changed(struct tracker *tracker, struct process *process) {
    process->edition++;
    process->item.source->host->saved_generation = 0;
    process->generation = 0;
    if (process->item.holders)
        host_invalidate(tracker, process->item.source->host);
}

void process_enter(struct tracker *tracker, struct process *process, struct container *container) {
    if (!container || process->container)
        return;
    process->container = container;
    container->item.holders++;
    process_changed(tracker, process);
}

static bool would_loop(const struct process *process, const struct process *parent) {
    for (size_t depth = 0; parent && process->item.holders; parent = parent->parent)
        if (parent == process || ++depth > 4 * (size_t)MAX_DEPTH)
            return true;
    return parent == process;
}

/* Skips the middle of a very long chain, so that it can be forgotten. */
static struct process *shortcut(struct tracker *tracker, struct process *parent) {
    struct process *root = lineage_of(tracker, parent).root;
    while (!root && parent->parent)
        parent = parent->parent;
    return root ?: parent;
}

static void set_parent(struct tracker *tracker, struct process *process, struct process *parent) {
    if (parent && parent->depth >= MAX_DEPTH)
        parent = shortcut(tracker, parent);
    if (!parent || parent == process->parent || would_loop(process, parent))
        return;
    process->depth = parent->depth + 1;
    process_hold(&process->parent, parent);
    process_changed(tracker, process);
}

void process_link(struct tracker *tracker, struct process *process) {
    struct process_key parent = {process->is.parent_pid, process->parent_start,
                                 process->parent_fingerprint};
    struct process *earlier = process->earlier;
    if (process_is_exec_of(process, earlier)) {
        set_parent(tracker, process, earlier);
        /* A launcher that becomes `AGENT --version` was no run either. */
        if (process->match.inquiry && earlier->match.agent == process->match.agent &&
            !earlier->match.inquiry) {
            earlier->match.inquiry = true;
            process_changed(tracker, earlier);
        }
    } else if (parent.pid && parent.pid != process->is.pid) {
        set_parent(tracker, process, pids_find(process->item.source->host, parent, process->since));
    }
}

/* Takes the mention's texts where the process lacks them, or all that it has if `trusted`. */
static bool merge_texts(struct tracker *tracker, struct process *process,
                        const struct event_process *given, bool trusted) {
    struct event_process *is = &process->is;
    const char **ours[] = {&is->name, &is->path, &is->command_line, &is->unshuffled_line,
                           &is->cwd,  &is->user, &is->login_user};
    const char *theirs[] = {given->name, given->path, given->command_line, given->unshuffled_line,
                            given->cwd,  given->user, given->login_user};
    bool changed = false;
    for (size_t i = 0; i < COUNT(ours); i++)
        if (theirs[i] && (!*ours[i] || (trusted && !text_equal(*ours[i], theirs[i])))) {
            *ours[i] = theirs[i];
            changed = true;
        }
    if (!changed)
        return false;
    if (given->command_line && is->command_line == given->command_line)
        is->unquoted = given->unquoted;
    size_t size = 0;
    for (size_t i = 0; i < COUNT(ours); i++)
        size += *ours[i] ? strlen(*ours[i]) + 1 : 0;
    char *texts = must_realloc(NULL, size), *end = texts;
    for (size_t i = 0; i < COUNT(ours); i++)
        if (*ours[i]) {
            const char *text = *ours[i];
            *ours[i] = end;
            end = stpcpy(end, text) + 1;
        }
    free(process->texts);
    process->texts = texts;
    item_resize(tracker, &process->item, sizeof *process + size + 2 * (size_t)ENTRY_OVERHEAD);
    return true;
}

struct known_program {
    uint64_t hash;
    struct process_match match;
};

void programs_forget(struct tracker *tracker) {
    free(tracker->programs);
    tracker->programs = NULL;
}

/* A fleet runs the same few commands again and again, and hashing one is cheaper than matching. */
static struct process_match match_program(struct tracker *tracker, const struct process *process) {
    const struct event_process *is = &process->is;
    const char *texts[] = {is->name, is->path, is->command_line, is->unshuffled_line};
    uint64_t key[2] = {hash_secret()[0], 2U * process->item.windows + is->unquoted};
    for (size_t i = 0; i < COUNT(texts); i++)
        key[1] = texts[i] ? hash_keyed(key, texts[i], strlen(texts[i])) : 3 * key[1] + 4;
    if (!tracker->programs)
        tracker->programs = must_alloc(PROGRAMS_KEPT * sizeof *tracker->programs);
    struct known_program *known = &tracker->programs[key[1] % PROGRAMS_KEPT];
    if (known->hash != key[1]) {
        known->hash = key[1];
        known->match = rules_match_process(tracker->policy->rules, is, process->item.windows);
        known->match.agent = tracker_intern(tracker, known->match.agent);
    }
    return known->match;
}

bool process_recognise(struct tracker *tracker, struct process *process) {
    struct process_match before = process->match;
    struct process_match match = match_program(tracker, process);
    if (process->forked) /* it is no new run of its parent's program */
        match = (struct process_match){.role = match.role};
    /* A restored agent has no command line to be recognised by. */
    if (process->restored && !match.agent)
        return false;
    process->match = match;
    return match.agent != before.agent || match.editor != before.editor ||
           match.agent_helper != before.agent_helper || match.inquiry != before.inquiry ||
           match.role != before.role;
}

static void merge_fingerprint(struct fingerprint *known, struct fingerprint given, bool trusted) {
    if (known->tool != given.tool && (trusted || !(known->guid || known->image)))
        *known = given;
    if (known->tool != given.tool)
        return;
    known->guid = known->guid ?: given.guid;
    if (given.image && (trusted || !known->image)) {
        known->image = given.image;
        known->name = given.name;
    }
}

/* The best record of a process is that of its start, then the earliest. */
static bool merge_citation(struct process *process, const struct mention *mention) {
    bool starts = mention->sighting == SEEN_STARTING, started = process->sighting == SEEN_STARTING;
    if (starts == started ? mention->cited.time >= process->item.cited.time : started)
        return false;
    if (starts || process->sighting == SEEN_ACTING)
        process->sighting = mention->sighting;
    process->item.cited = mention->cited;
    process->item.source = mention->source;
    return true;
}

static bool merge_start(struct process *process, const struct mention *mention) {
    nanos start = mention->is.start, since = process->since;
    if (process->restored) /* its facts name it by the start that it has */
        return false;
    if (start && (!process->is.start || start < process->is.start))
        process->since = process->is.start = start;
    else if (!process->is.start)
        process->since = MIN(process->since, mention->cited.time);
    return process->since != since;
}

static struct process *process_new(struct tracker *tracker, const struct mention *mention) {
    struct process *process =
        item_new(tracker, mention->source, ITEM_PROCESS, sizeof *process, mention->cited);
    process->item.windows = mention->windows;
    process->is = (struct event_process){.pid = mention->is.pid, .start = mention->is.start};
    process->since = mention->is.start ?: mention->cited.time;
    process->sighting = mention->sighting;
    process->forked = mention->forked;
    process->only_as_parent = true;
    if (!process->is.pid)
        return process;
    pids_add(process);
    struct host *host = mention->source->host;
    struct process *earlier = process->earlier;
    /* What was taken for the work of an earlier holder of the id may be this one's. */
    if (pids_newest(host, process->is.pid) != process ||
        (earlier && earlier->item.holders && earlier->last_seen >= process_began(process)) ||
        (earlier && earlier->last_seen > process_began(process)))
        host_invalidate(tracker, host);
    return process;
}

/* An exit that was taken for a fork's is that of the program which it executed. */
static void take_over_exit(struct process *process) {
    const struct process *earlier = process->earlier;
    if (!process->exit.time && earlier && process->parent == earlier &&
        earlier->exit.time >= process_began(process))
        process->exit = earlier->exit;
}

static struct process *record_mention(struct tracker *tracker, const struct mention *mention,
                                      struct process *parent) {
    struct process *process = find_mentioned(mention);
    bool changed = !process, trusted = false, reforked = false;
    if (process) {
        changed = merge_citation(process, mention);
        trusted = changed && mention->sighting == SEEN_STARTING;
        reforked = trusted && process->forked != mention->forked;
        process->forked ^= reforked;
        if (merge_start(process, mention) || trusted) {
            changed = true;
            pids_remove(process);
            pids_add(process);
            if (pids_newest(mention->source->host, process->is.pid) != process)
                host_invalidate(tracker, mention->source->host);
        }
        item_touch(tracker, &process->item, mention->cited.time);
    } else {
        process = process_new(tracker, mention);
    }
    process->last_seen = MAX(process->last_seen, mention->cited.time);
    process->only_as_parent &= mention->as_parent;
    merge_fingerprint(&process->fingerprint, mention->fingerprint, trusted);
    if (merge_texts(tracker, process, &mention->is, trusted) || reforked) {
        process_recognise(tracker, process);
        process->forwards_read = false;
        changed = true;
    }
    /* An orphan's later records name whoever adopted it. */
    if (mention->parent.pid && (!process->is.parent_pid || trusted)) {
        process->is.parent_pid = mention->parent.pid;
        process->parent_start = mention->parent.start;
        process->parent_fingerprint = mention->parent.fingerprint;
        changed = true;
    }
    if (changed) {
        process_changed(tracker, process);
        process_link(tracker, process);
        take_over_exit(process);
    }
    if (!process->parent && parent)
        set_parent(tracker, process, parent);
    return process;
}

static bool names_a_process(const struct event_process *process) {
    return process->pid || process->name || process->path || process->command_line;
}

void process_end(struct tracker *tracker, struct process *process, struct citation cited) {
    /* What it was before an exec ends too. */
    for (struct process *each = process; each; each = each->parent) {
        if (each != process && (!process->is.pid || each->is.pid != process->is.pid))
            return;
        if (each->exit.time && each->exit.time <= cited.time)
            return;
        each->exit = cited;
        each->item.source->host->saved_generation = 0;
        if (each->item.source->host->latest > cited.time &&
            (agent_of(each) || lineage_of(tracker, each).root == each))
            process_changed(tracker, each);
    }
}

struct process *process_observe(struct tracker *tracker, struct source *source,
                                const struct event *event, enum sighting sighting,
                                ancestor_fn *seen) {
    if (!names_a_process(&event->process))
        return NULL;
    struct event_process chain[MAX_ANCESTORS + 2]; /* too large to clear for each record */
    chain[0] = event->process;
    size_t count = 1;
    for (size_t i = 0; i < MIN(event->ancestor_count, MAX_ANCESTORS); i++)
        chain[count++] = event->ancestors[i];
    /* A stand-in for the topmost parent, whose own record may come later. */
    uint32_t topmost = chain[count - 1].parent_pid;
    if (topmost && topmost != chain[count - 1].pid) {
        chain[count] = (struct event_process){.pid = topmost, .guid = chain[count - 1].parent_guid};
        count++;
    }
    if (sighting == SEEN_STARTING && !chain[0].start)
        chain[0].start = event->time;
    bool forked = sighting == SEEN_STARTING && event->forked;
    if (forked)
        chain[0].command_line = chain[0].unshuffled_line = NULL;

    struct process *process = NULL;
    struct process_key above = {.pid = chain[count - 1].parent_pid};
    for (size_t i = count; i--;) {
        struct mention mention = {.source = source,
                                  .is = chain[i],
                                  .cited = tracker_cite(tracker, event),
                                  .sighting = i ? SEEN_ACTING : sighting,
                                  .fingerprint = fingerprint_of(source, &chain[i]),
                                  .parent = above,
                                  .windows = event->windows,
                                  .forked = !i && forked,
                                  .as_parent = i > 0};
        above = (struct process_key){chain[i].pid, chain[i].start, mention.fingerprint};
        struct process *parent = process;
        if (parent)
            seen(tracker, parent);
        if (names_a_process(&mention.is))
            process = record_mention(tracker, &mention, parent);
    }
    return process;
}

struct process *process_restore(struct tracker *tracker, struct source *source,
                                const struct event *event) {
    struct mention mention = {.source = source,
                              .is = event->process,
                              .cited = tracker_cite(tracker, event),
                              .forked = event->forked};
    struct process *process = process_new(tracker, &mention);
    merge_texts(tracker, process, &mention.is, true);
    process_recognise(tracker, process);
    process->only_as_parent = false;
    process->restored = true;
    return process;
}
