/* Which process held an id at a given time. Ids are reused, and an exec keeps one. */
#pragma once
#include "sensor/endpoint/processes/types.h"

enum { INIT_PID = 1, MAX_REUSES_SEARCHED = 64 };
enum { SHORT_NAME = 15 }; /* the kernel keeps this many bytes of a process's name */

/* What a record says of the process that it means. Any part but `pid` may be unknown. */
struct process_key {
    uint32_t pid;
    nanos start;
    struct fingerprint fingerprint;
};

struct fingerprint fingerprint_of(const struct source *source, const struct event_process *process);
bool fingerprints_conflict(struct fingerprint a, struct fingerprint b);

void pids_add(struct process *process);
void pids_remove(struct process *process);
/* The others with that id follow through `earlier`. */
struct process *pids_newest(const struct host *host, uint32_t pid);
struct process *pids_find(const struct host *host, struct process_key key, nanos time);

/* When its program took over the id. An exec keeps the process's start in some feeds. */
static inline nanos process_began(const struct process *process) {
    return process->sighting == SEEN_STARTING ? process->item.cited.time : process->since;
}

bool process_is_exec_of(const struct process *process, const struct process *earlier);
/* Who held the act's process id at the time, now that more of its history may be known. */
struct process *process_of_act(const struct act *act);
/* The next process to get its id, if that one's start is known. */
struct process *process_successor(const struct process *process);
