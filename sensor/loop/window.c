/* A run is a longest increasing subsequence of request sizes, so it passes over side requests and
 * other sub-agents. Random sizes have such runs too, but they need as many runs to cover them as
 * the longest has turns, while an agent's requests need one for each context. */
#include "sensor/loop/window.h"

/* The longest run that ends at a turn. */
struct link {
    uint8_t length, previous;
};

struct pace {
    size_t first, turns, pause_points, long_turns;
    bool waited_for_tool;
};

void window_note_overlap(struct window *window, const struct turn *turn) {
    for (size_t i = 0; i < window->count; i++)
        if (window->turns[i].busy_until == turn->request_start)
            window->turns[i].busy_until = turn->reply_end;
}

size_t window_add(struct window *window, const struct turn *turn,
                  const struct loop_thresholds *thresholds) {
    struct window_turn *turns = window->turns;
    if (window->count &&
        turn->request_start - turns[window->count - 1].busy_until > thresholds->max_pause)
        window->count = 0;
    if (window->count == WINDOW_TURNS)
        memmove(turns, turns + 1, --window->count * sizeof *turns);
    size_t place = window->count++;
    for (; place && turns[place - 1].start > turn->request_start; place--)
        turns[place] = turns[place - 1];
    turns[place] = (struct window_turn){.start = turn->request_start,
                                        .end = turn->reply_end,
                                        .busy_until = turn->reply_end,
                                        .size = (uint32_t)MIN(turn->request_bytes, UINT32_MAX)};
    return place;
}

static bool grows(const struct window_turn *earlier, const struct window_turn *later,
                  const struct loop_thresholds *thresholds) {
    return later->size >= earlier->size + thresholds->min_growth;
}

static bool follows(const struct window_turn *earlier, const struct window_turn *later,
                    const struct loop_thresholds *thresholds) {
    return grows(earlier, later, thresholds) &&
           later->size - earlier->size <= thresholds->max_growth && later->start >= earlier->end &&
           later->start - earlier->busy_until <= thresholds->max_pause;
}

static void link_turns(const struct window *window, const struct loop_thresholds *thresholds,
                       struct link *links) {
    for (size_t later = 0; later < window->count; later++) {
        links[later] = (struct link){.length = 1};
        for (size_t i = 0; i < later; i++)
            if (links[i].length + 1 >= links[later].length &&
                follows(&window->turns[i], &window->turns[later], thresholds))
                links[later] = (struct link){(uint8_t)(links[i].length + 1), (uint8_t)i};
    }
}

/* The longest series that shrinks. Each of its turns belongs to a different run. */
static size_t count_runs(const struct window *window, size_t from,
                         const struct loop_thresholds *thresholds) {
    size_t lengths[WINDOW_TURNS], longest = 1;
    for (size_t later = from; later < window->count; later++) {
        lengths[later] = 1;
        for (size_t i = from; i < later; i++)
            if (grows(&window->turns[later], &window->turns[i], thresholds))
                lengths[later] = MAX(lengths[later], lengths[i] + 1);
        longest = MAX(longest, lengths[later]);
    }
    return longest;
}

static struct pace measure_pace(const struct window *window, const struct link *links, size_t last,
                                const struct loop_thresholds *thresholds) {
    struct pace pace = {.turns = links[last].length};
    for (pace.first = last;; pace.first = links[pace.first].previous) {
        const struct window_turn *turn = &window->turns[pace.first];
        pace.long_turns += turn->busy_until - turn->start >= thresholds->min_turn_time;
        if (links[pace.first].length == 1)
            return pace;
        nanos pause = MAX(0, turn->start - window->turns[links[pace.first].previous].busy_until);
        pace.pause_points +=
            pause <= thresholds->instant_pause ? 2 : pause <= thresholds->quick_pause;
        pace.waited_for_tool |= pause >= thresholds->tool_pause;
    }
}

static bool has_machine_pace(const struct pace *pace, const struct loop_thresholds *thresholds) {
    return (double)pace->pause_points >= thresholds->points_per_pause * (double)(pace->turns - 1) &&
           2 * pace->long_turns >= pace->turns;
}

/* While someone types, most requests are about the size of the one before. */
static bool is_mostly_level(const struct window *window, struct run run,
                            const struct loop_thresholds *thresholds) {
    size_t level = 0;
    for (const struct window_turn *turn = &window->turns[run.first];
         turn < &window->turns[run.last]; turn++)
        level += !grows(turn, turn + 1, thresholds) && !grows(turn + 1, turn, thresholds);
    return (double)level > thresholds->max_level_share * (double)(run.last - run.first);
}

/* Whether the client fell silent, as while tests run. */
static bool has_long_pause(const struct window *window, struct run run,
                           const struct loop_thresholds *thresholds) {
    nanos busy_until = window->turns[run.first].busy_until;
    for (size_t i = run.first + 1; i <= run.last; i++) {
        if (window->turns[i].start - busy_until > thresholds->quick_pause)
            return true;
        busy_until = MAX(busy_until, window->turns[i].busy_until);
    }
    return false;
}

static double turns_for_rivals(const struct window *window, size_t from,
                               const struct loop_thresholds *thresholds) {
    size_t rivals = count_runs(window, from, thresholds) - 1;
    return rivals ? 1 + thresholds->turns_per_rival * (double)(rivals - 1) : 0;
}

static bool reveals_loop(const struct window *window, struct run run, const struct pace *pace,
                         const struct loop_thresholds *thresholds) {
    if (!pace->waited_for_tool || (double)pace->pause_points < thresholds->min_pause_points ||
        window->turns[run.last].size - window->turns[run.first].size < thresholds->min_total_growth)
        return false;
    double extra = turns_for_rivals(window, 0, thresholds);
    if (has_long_pause(window, run, thresholds))
        extra = MAX(extra - thresholds->long_pause_credit, 0);
    return (double)pace->turns >= thresholds->min_turns + extra;
}

static bool resumes_loop(const struct window *window, struct run run, const struct pace *pace,
                         const struct loop_thresholds *thresholds) {
    return (double)pace->turns >=
           thresholds->turns_to_resume + turns_for_rivals(window, run.first, thresholds);
}

/* The whole window is a run, a drop and another run. A summary replaces the history but not the
 * prompt, so the drop ends above the first request. */
static bool is_compacted_run(const struct window *window,
                             const struct loop_thresholds *thresholds) {
    const struct window_turn *turns = window->turns;
    struct link links[WINDOW_TURNS] = {{.length = 1}};
    size_t drop = 0, last = window->count - 1;
    for (size_t i = 1; i <= last; i++) {
        links[i] = (struct link){(uint8_t)(i + 1), (uint8_t)(i - 1)};
        if (follows(&turns[i - 1], &turns[i], thresholds))
            continue;
        if (drop || !follows(&turns[0], &turns[i], thresholds))
            return false;
        drop = i;
    }
    struct pace pace = measure_pace(window, links, last, thresholds);
    return drop && (double)MIN(drop, window->count - drop) >= thresholds->turns_to_resume &&
           (double)window->count >= thresholds->min_turns + thresholds->turns_for_compaction &&
           has_machine_pace(&pace, thresholds) && pace.waited_for_tool &&
           MAX(turns[drop - 1].size, turns[last].size) - turns[0].size >=
               thresholds->min_total_growth;
}

bool window_find_run(const struct window *window, size_t from, bool resuming,
                     const struct loop_thresholds *thresholds, struct run *out) {
    struct link links[WINDOW_TURNS];
    link_turns(window, thresholds, links);
    for (size_t last = window->count; last-- > from;) {
        struct pace pace = measure_pace(window, links, last, thresholds);
        *out = (struct run){pace.first, last};
        if (has_machine_pace(&pace, thresholds) && !is_mostly_level(window, *out, thresholds) &&
            (resuming ? resumes_loop(window, *out, &pace, thresholds)
                      : reveals_loop(window, *out, &pace, thresholds)))
            return true;
    }
    *out = (struct run){0, window->count - 1};
    return is_compacted_run(window, thresholds);
}
