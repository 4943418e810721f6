/* File actions that would give a signal if an agent took them. */
#include "parsers/base/text.h"
#include "sensor/processes/state.h"

enum { TWIN_SEARCH = 256 };

static bool names_no_writer(const struct act *act) {
    return !act->process || !act->process->is.pid;
}

static bool is_twin(const struct act *act, const struct item *item) {
    const struct act *other = (const struct act *)item;
    return item->kind == ITEM_FILE && !names_no_writer(other) &&
           time_apart(item->cited.time, act->item.cited.time) <= CLOCK_SLACK &&
           text_equal(other->file.object, act->file.object);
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

void file_report(struct tracker *tracker, struct act *act) {
    struct item *item = &act->item;
    struct process *process = act->process;
    struct lineage lineage = lineage_at(tracker, process, item->cited.time);
    bool unparented = !lineage_known(&lineage) && act->file.signal == SIGNAL_INSTRUCTIONS &&
                      item->source->host->has_agent && !(process && process->parent) &&
                      !(process && process->match.agent) &&
                      !(names_no_writer(act) && has_twin(act));
    if (!speech_begin(tracker, item, 4 * lineage.basis + 2 * (uint64_t)unparented))
        return;
    bool by_git = process && process->match.role == PROCESS_VERSION_CONTROL;
    if ((lineage_known(&lineage) || unparented) && !by_git) {
        struct fact fact = speech_fact(tracker, item, FACT_ACTION, process, &lineage);
        fact_set_finding(&fact, &act->file);
        fact.flags |= FACT_ON_FILE | (unparented ? FACT_UNPARENTED : 0);
        speech_say(tracker, item, &fact, FOR_PARTITION);
    }
    speech_end(tracker, item);
}

void file_observe(struct tracker *tracker, struct source *source, const struct event *event,
                  struct process *process) {
    if (!event->file.path)
        return;
    struct finding finding =
        rules_judge_file(tracker->policy->rules, &event->file, process ? &process->is : NULL,
                         event->windows, &tracker->scratch);
    if (!finding.signal)
        return;
    const char *path = finding.object ?: event->file.path;
    struct act *act = item_new(tracker, source, ITEM_FILE, sizeof *act + strlen(path) + 1,
                               tracker_cite(tracker, event));
    stpcpy(act->texts, path);
    act->file = (struct finding){.signal = finding.signal,
                                 .rule = tracker_intern(tracker, finding.rule),
                                 .what = tracker_intern(tracker, finding.what),
                                 .object = act->texts};
    process_hold(&act->process, process);
    act->start_known = event->process.start != 0;
    struct host *host = source->host;
    if (finding.signal == SIGNAL_INSTRUCTIONS && names_no_writer(act))
        host->has_nameless_writes = true;
    else if (finding.signal == SIGNAL_INSTRUCTIONS && host->has_nameless_writes)
        host_unsettle(tracker, host);
    file_report(tracker, act);
}
