/* The latest prompts of one program to one provider, and the runs among them. */
#pragma once
#include "sensor/facts/observation.h"

enum { WINDOW_TURNS = 64 };

/* rules/loop.yaml says what each means. */
struct loop_thresholds {
    uint64_t min_request, min_reply, min_growth, max_growth, min_total_growth;
    double min_turns, fingerprint_credit, turns_per_rival, long_pause_credit, turns_to_resume;
    double max_level_share, max_increment_share, turns_for_compaction;
    double min_instant_pauses, min_pause_points, points_per_pause;
    nanos instant_pause, quick_pause, tool_pause, min_turn_time, max_pause;
};

struct window_turn {
    nanos start, end;
    nanos busy_until; /* later than `end` where other exchanges overlapped it on its connection */
    uint32_t size;
    bool counted; /* in a loop */
};

/* In order of start. A zeroed struct is empty. */
struct window {
    size_t count;
    struct window_turn turns[WINDOW_TURNS];
};

/* The places of a run's first and last turns. */
struct run {
    size_t first, last;
};

/* What is known besides sizes and times. */
struct run_search {
    const struct loop_thresholds *thresholds;
    size_t from;      /* the run must end here or later */
    bool resuming;    /* a loop is already open */
    bool named;       /* the client has an agent's fingerprint */
    bool incremental; /* each request holds only what is new, so all of them are one run */
};

/* For every turn, however small: it may carry the rest of an earlier turn's reply. */
void window_note_overlap(struct window *window, const struct turn *turn);
/* Drops turns from before a long silence, and the oldest when full. Returns the new one's place. */
size_t window_add(struct window *window, const struct turn *turn,
                  const struct loop_thresholds *thresholds);
bool window_find_run(const struct window *window, const struct run_search *search, struct run *out);
