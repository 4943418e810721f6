/* One client's latest large requests to one provider, and the growing runs among them. */
#pragma once
#include "sensor/flows/observation.h"

enum { WINDOW_TURNS = 64 };

/* rules/loop.yaml says what each means. */
struct loop_thresholds {
    uint64_t min_request, min_growth, max_growth, min_total_growth;
    double min_turns, turns_per_rival, long_pause_credit, turns_to_resume, max_level_share;
    double turns_for_compaction, min_pause_points, points_per_pause;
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

/* For every turn, however small: it may carry the rest of an earlier turn's reply. */
void window_note_overlap(struct window *window, const struct turn *turn);
/* Drops turns from before a long silence, and the oldest when full. Returns the new one's place. */
size_t window_add(struct window *window, const struct turn *turn,
                  const struct loop_thresholds *thresholds);
/* Looks for an agent's run that ends at `from` or later. `resuming`: a loop is already open. */
bool window_find_run(const struct window *window, size_t from, bool resuming,
                     const struct loop_thresholds *thresholds, struct run *out);
