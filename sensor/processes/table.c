/* Which records are about one process, and who its parent is. */
#include <stdlib.h>
#include <strings.h>

#include "parsers/base/memory.h"
#include "parsers/base/text.h"
#include "sensor/processes/state.h"

enum { SHORT_NAME = 15, MAX_ANCESTORS = 32, MAX_REUSES_SEARCHED = 64, MAX_DEPTH = 1024 };
/* A listing or a socket table may be written this long after it was taken. */
#define LINGER MINUTE

struct pid_key {
    uint64_t host, pid;
};

/* One record's mention of a process. */
struct mention {
    struct source *source;
    struct event_process is;
    nanos parent_start;
    struct citation cited;
    enum sighting sighting;
    bool windows;
};

static struct process **pid_slot(const struct tracker *tracker, const struct host *host,
                                 uint32_t pid) {
    struct pid_key key = {host->serial, pid};
    return table_find(&tracker->pids, &key, sizeof key);
}

static struct process *newest_with(const struct tracker *tracker, const struct host *host,
                                   uint32_t pid) {
    struct process **slot = pid_slot(tracker, host, pid);
    return slot ? *slot : NULL;
}

/* When its program took over the id. An exec keeps the process's start in some feeds. */
static nanos began(const struct process *process) {
    return process->sighting == SEEN_STARTING ? process->item.cited.time : process->since;
}

static void index_process(struct tracker *tracker, struct process *process) {
    struct pid_key key = {process->item.source->host->serial, process->is.pid};
    struct process **link = table_get(&tracker->pids, &key, sizeof key, sizeof(void *), NULL);
    while (*link && ((*link)->since > process->since ||
                     ((*link)->since == process->since && began(*link) > began(process))))
        link = &(*link)->earlier;
    process->earlier = *link;
    *link = process;
}

static void unindex_process(struct tracker *tracker, struct process *process) {
    struct process **slot = pid_slot(tracker, process->item.source->host, process->is.pid);
    struct process **link = slot;
    while (*link != process)
        link = &(*link)->earlier;
    *link = process->earlier;
    if (!*slot)
        table_remove(&tracker->pids, slot);
}

void process_release(struct tracker *tracker, struct process *process) {
    if (process->is.pid)
        unindex_process(tracker, process);
    free(process->texts);
}

/* What ran at `time` under the id that `newest` has. `start` may be unknown. */
static struct process *find_running(struct process *newest, nanos start, nanos time) {
    struct process *found = NULL;
    size_t searched = 0;
    for (struct process *each = newest; each && searched++ < MAX_REUSES_SEARCHED;
         each = each->earlier) {
        if (start && each->is.start && time_apart(each->since, start) > CLOCK_SLACK)
            continue;
        if (start && !each->is.start && each->since < start - CLOCK_SLACK)
            continue;
        if (began(each) <= time) {
            bool gone = !start && each->exit.time && time > each->exit.time + LINGER;
            return gone ? found : each;
        }
        /* One whose start is unknown may have been there all along. */
        if (start || !each->is.start || each->since <= time + CLOCK_SLACK)
            found = each;
        else
            found = NULL;
    }
    return found;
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
            glimpsed = each->restored && !same_program(each, mention) ? glimpsed : each;
        else if (near && same_program(each, mention))
            return each;
        else if (!near)
            glimpsed = NULL;
    }
    return glimpsed;
}

struct process *process_of_act(const struct tracker *tracker, const struct act *act) {
    struct process *process = act->process;
    if (!process || !process->is.pid)
        return process;
    struct process *newest = newest_with(tracker, process->item.source->host, process->is.pid);
    if (!newest->earlier)
        return process;
    return find_running(newest, act->start_known ? process->is.start : 0, act->item.cited.time)
               ?: process;
}

static bool is_exec_of(const struct process *process, const struct process *earlier) {
    uint32_t parent = process->is.parent_pid;
    return earlier && process->is.start && earlier->is.start &&
           time_apart(process->since, earlier->since) <= CLOCK_SLACK &&
           (!parent || !earlier->is.parent_pid || parent == earlier->is.parent_pid ||
            parent == process->is.pid);
}

struct process *process_successor(const struct tracker *tracker, const struct process *process) {
    struct process *later = newest_with(tracker, process->item.source->host, process->is.pid);
    while (later && later->earlier != process)
        later = later->earlier;
    return later && later->is.start && !is_exec_of(later, process) ? later : NULL;
}

void process_changed(struct tracker *tracker, struct process *process) {
    process->edition++;
    process->generation = 0;
    if (process->item.holders)
        host_unsettle(tracker, process->item.source->host);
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
    if (is_exec_of(process, process->earlier))
        set_parent(tracker, process, process->earlier);
    else if (process->is.parent_pid && process->is.parent_pid != process->is.pid)
        set_parent(
            tracker, process,
            find_running(newest_with(tracker, process->item.source->host, process->is.parent_pid),
                         process->parent_start, process->since));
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

static void recognise(struct tracker *tracker, struct process *process) {
    struct process_match match =
        rules_match_process(tracker->policy->rules, &process->is, process->item.windows);
    match.agent = tracker_intern(tracker, match.agent);
    /* A restored agent has no command line to be recognised by. */
    if (!process->restored || match.agent)
        process->match = match;
}

/* The best record of a process is that of its start, then the earliest. */
static bool merge_citation(struct process *process, const struct mention *mention) {
    bool starts = mention->sighting == SEEN_STARTING, started = process->sighting == SEEN_STARTING;
    if (starts == started ? mention->cited.time >= process->item.cited.time : started)
        return false;
    process->sighting = MAX(process->sighting, mention->sighting);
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
    if (!process->is.pid)
        return process;
    index_process(tracker, process);
    struct host *host = mention->source->host;
    struct process *earlier = process->earlier;
    if (newest_with(tracker, host, process->is.pid) != process ||
        (earlier && earlier->last_seen > began(process)))
        host_unsettle(tracker, host);
    return process;
}

static struct process *record_mention(struct tracker *tracker, const struct mention *mention,
                                      struct process *parent) {
    struct process *newest =
        mention->is.pid ? newest_with(tracker, mention->source->host, mention->is.pid) : NULL;
    struct process *process = mention->sighting == SEEN_STARTING
                                  ? find_started(newest, mention)
                                  : find_running(newest, mention->is.start, mention->cited.time);
    bool changed = !process, trusted = false;
    if (process) {
        changed = merge_citation(process, mention);
        trusted = changed && mention->sighting == SEEN_STARTING;
        if (merge_start(process, mention) || trusted) {
            changed = true;
            unindex_process(tracker, process);
            index_process(tracker, process);
        }
        item_touch(tracker, &process->item, mention->cited.time);
    } else {
        process = process_new(tracker, mention);
    }
    process->last_seen = MAX(process->last_seen, mention->cited.time);
    if (merge_texts(tracker, process, &mention->is, trusted)) {
        recognise(tracker, process);
        changed = true;
    }
    /* An orphan's later records name whoever adopted it. */
    if (mention->is.parent_pid && (!process->is.parent_pid || trusted)) {
        process->is.parent_pid = mention->is.parent_pid;
        process->parent_start = mention->parent_start;
        changed = true;
    }
    if (changed) {
        process_changed(tracker, process);
        process_link(tracker, process);
    }
    if (!process->parent && parent)
        set_parent(tracker, process, parent);
    return process;
}

static bool names_a_process(const struct event_process *process) {
    return process->pid || process->name || process->path || process->command_line;
}

struct process *process_observe(struct tracker *tracker, struct source *source,
                                const struct event *event, enum sighting sighting) {
    if (!names_a_process(&event->process))
        return NULL;
    struct event_process chain[MAX_ANCESTORS + 2] = {event->process};
    size_t count = 1;
    for (size_t i = 0; i < MIN(event->ancestor_count, MAX_ANCESTORS); i++)
        chain[count++] = event->ancestors[i];
    /* A stand-in for the topmost parent, whose own record may come later. */
    uint32_t topmost = chain[count - 1].parent_pid;
    if (topmost && topmost != chain[count - 1].pid)
        chain[count++] = (struct event_process){.pid = topmost};
    if (sighting == SEEN_STARTING && !chain[0].start)
        chain[0].start = event->time;

    struct process *process = NULL;
    for (size_t i = count; i--;) {
        struct mention mention = {.source = source,
                                  .is = chain[i],
                                  .cited = tracker_cite(tracker, event),
                                  .sighting = i ? SEEN_ACTING : sighting,
                                  .windows = event->windows};
        if (i + 1 < count) {
            mention.is.parent_pid = chain[i + 1].pid;
            mention.parent_start = chain[i + 1].start;
        }
        struct process *parent = process;
        if (parent)
            process_report(tracker, parent);
        if (names_a_process(&mention.is))
            process = record_mention(tracker, &mention, parent);
    }
    return process;
}

struct process *process_restore(struct tracker *tracker, struct source *source,
                                const struct event *event) {
    struct mention mention = {
        .source = source, .is = event->process, .cited = tracker_cite(tracker, event)};
    struct process *process = process_new(tracker, &mention);
    merge_texts(tracker, process, &mention.is, true);
    recognise(tracker, process);
    process->restored = true;
    return process;
}
