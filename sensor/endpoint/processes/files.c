#include "sensor/endpoint/processes/files.h"

#include "parsers/base/text.h"
#include "sensor/endpoint/processes/emit.h"
#include "sensor/endpoint/processes/folders.h"
#include "sensor/endpoint/processes/hosts.h"
#include "sensor/endpoint/processes/items.h"
#include "sensor/endpoint/processes/lineage.h"

enum { TWIN_SEARCH = 256 };

static bool names_no_writer(const struct act *act) {
    return !act->process || !act->process->is.pid;
}

static bool is_twin(const struct act *act, const struct item *item) {
    const struct act *other = (const struct act *)item;
    return item->kind == ITEM_FILE && !names_no_writer(other) &&
           time_apart(item->cited.time, act->item.cited.time) <= CLOCK_SLACK &&
           text_equal(other->file.path, act->file.path);
}

/* Whether another record of the same write says who made it. */
static bool has_twin(const struct act *act) {
    const struct item *older = act->item.older, *newer = act->item.newer;
    for (size_t step = 0; step < TWIN_SEARCH; step++) {
        if ((older && is_twin(act, older)) || (newer && is_twin(act, newer)))
            return true;
        older = older ? older->older : NULL;
        newer = newer ? newer->newer : NULL;
    }
    return false;
}

static struct finding judge(struct tracker *tracker, struct event_file file,
                            const struct process *process, bool windows) {
    struct finding finding = rules_judge_file(
        tracker->policy->rules, &file, process ? &process->is : NULL, windows, &tracker->scratch);
    finding.object = finding.object ?: file.path;
    return finding;
}

static void keep_finding(struct tracker *tracker, struct act *act, const struct finding *finding) {
    act->file.signal = finding->signal;
    act->file.rule = tracker_intern(tracker, finding->rule);
    act->file.what = tracker_intern(tracker, finding->what);
    item_set_text(tracker, &act->item, &act->file.path, finding->object);
    act->item.basis = 0;
}

/* Judges the act again, since later records may have shown where its folder is. */
static void locate(struct tracker *tracker, struct act *act) {
    struct event_file file = {act->file.action,
                              .path = folder_path(tracker, act->file.folder, act->texts)};
    struct finding finding = judge(tracker, file, act->process, act->item.windows);
    if (finding.signal != act->file.signal || !text_equal(finding.object, act->file.path))
        keep_finding(tracker, act, &finding);
    if (*file.path == '/')
        folder_hold(&act->file.folder, NULL);
}

void file_report(struct tracker *tracker, struct act *act) {
    if (act->file.folder)
        locate(tracker, act);
    struct item *item = &act->item;
    struct process *process = act->process;
    struct lineage lineage = lineage_at(tracker, process, item->cited.time);
    bool unparented = !lineage_known(&lineage) && act->file.signal == SIGNAL_INSTRUCTIONS &&
                      item->source->host->has_agent && !(process && process->parent) &&
                      !(process && process->match.agent) &&
                      !(names_no_writer(act) && has_twin(act));
    if (!emit_begin(tracker, item, 4 * lineage.basis + 2 * (uint64_t)unparented))
        return;
    bool by_git = process && process->match.role == PROCESS_VERSION_CONTROL;
    if (act->file.signal && (lineage_known(&lineage) || unparented) && !by_git) {
        struct fact fact = item_fact(tracker, item, FACT_ACTION, process, &lineage);
        fact_set_finding(&fact, &(struct finding){act->file.signal, act->file.rule, act->file.what,
                                                  .object = act->file.path});
        fact.flags |= FACT_ON_FILE | (unparented ? FACT_UNPARENTED : 0);
        emit_fact(tracker, item, &fact, FOR_PARTITION);
    }
    emit_end(tracker, item);
}

void file_observe(struct tracker *tracker, struct source *source, const struct event *event,
                  struct process *process) {
    if (!event->file.path)
        return;
    struct event_file file = event->file;
    struct folder *folder = folders_observe(tracker, source, event);
    if (file.action == FILE_FOLDER_SEEN)
        return;
    file.path = folder ? folder_path(tracker, folder, file.path) : file.path;
    folder = *file.path == '/' ? NULL : folder;
    struct finding finding = judge(tracker, file, process, event->windows);
    if (!finding.signal && !folder)
        return;
    const char *name = folder ? event->file.path : "";
    struct act *act = act_new(tracker, source, ITEM_FILE, event, process, name);
    act->file.action = file.action;
    folder_hold(&act->file.folder, folder);
    keep_finding(tracker, act, &finding);
    struct host *host = source->host;
    if (finding.signal == SIGNAL_INSTRUCTIONS && names_no_writer(act))
        host->has_nameless_writes = true;
    else if (finding.signal == SIGNAL_INSTRUCTIONS && host->has_nameless_writes)
        host_invalidate(tracker, host);
    file_report(tracker, act);
}
