/* A run is a longest increasing subsequence of request sizes, so it passes over side requests and
 * other sub-agents. Random sizes have such runs too, but they need as many runs to cover them as
 * the longest has turns, while an agent's requests need one for each context. */
#include "sensor/network/loop/window.h"

/* The longest run that ends at a turn. */
struct link {
    uint8_t length, previous;
};

struct pace {
    size_t turns, instant_pauses, pause_points;
    bool waited_for_tool;
};

static nanos busy_until(const struct turn *turn) {
    return MAX(turn->reply_end, turn->overlapped_at);
}

void window_note_overlap(struct window *window, const struct turn *turn) {
    for (size_t i = 0; i < window->count; i++)
        if (window->turns[i].busy_until == turn->request_start)
            window->turns[i].busy_until = busy_until(turn);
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
                                        .busy_until = busy_until(turn),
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

static void link_in_order(const struct window *window, struct link *links) {
    for (size_t i = 0; i < window->count; i++)
        links[i] = (struct link){(uint8_t)(i + 1), (uint8_t)(i - 1)};
}

static void link_by_growth(const struct window *window, const struct loop_thresholds *thresholds,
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

static struct run run_ending_at(const struct link *links, size_t last) {
    struct run run = {last, last};
    while (links[run.first].length > 1)
        run.first = links[run.first].previous;
    return run;
}

/* Side requests between two turns keep the client busy. */
static nanos longest_silence(const struct window_turn *earlier, const struct window_turn *later) {
    nanos longest = 0, silent_from = earlier->busy_until;
    for (const struct window_turn *turn = earlier + 1; turn <= later; turn++) {
        longest = MAX(longest, turn->start - silent_from);
        silent_from = MAX(silent_from, turn->busy_until);
    }
    return longest;
}

static void add_pause(struct pace *pace, const struct window_turn *earlier,
                      const struct window_turn *later, const struct loop_thresholds *thresholds) {
    nanos pause = longest_silence(earlier, later);
    bool instant = pause <= thresholds->instant_pause;
    pace->turns++;
    pace->instant_pauses += instant;
    pace->pause_points += instant ? 2 : pause <= thresholds->quick_pause;
    pace->waited_for_tool |= later->start - earlier->end >= thresholds->tool_pause;
}

static bool is_brisk(const struct pace *pace, const struct loop_thresholds *thresholds) {
    return (double)pace->pause_points >= thresholds->points_per_pause * (double)(pace->turns - 1);
}

static bool is_agents_pace(const struct pace *pace, const struct loop_thresholds *thresholds) {
    return is_brisk(pace, thresholds) && pace->waited_for_tool &&
           (double)pace->instant_pauses >= thresholds->min_instant_pauses &&
           (double)pace->pause_points >= thresholds->min_pause_points;
}

/* Whether some last stretch of the run, of `turns` or more, is quick enough. A person may have
 * talked with the agent for long before giving it a task. */
static bool keeps_pace(const struct window *window, const struct link *links, size_t last,
                       double turns, const struct run_search *search) {
    if (search->named) /* a person may approve every step */
        return links[last].length >= turns;
    const struct loop_thresholds *thresholds = search->thresholds;
    struct pace pace = {.turns = 1};
    for (size_t at = last; links[at].length > 1; at = links[at].previous) {
        add_pause(&pace, &window->turns[links[at].previous], &window->turns[at], thresholds);
        if ((double)pace.turns >= turns &&
            (search->resuming ? is_brisk(&pace, thresholds) : is_agents_pace(&pace, thresholds)))
            return true;
    }
    return false;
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

static double turns_for_rivals(const struct window *window, size_t from,
                               const struct loop_thresholds *thresholds) {
    size_t rivals = count_runs(window, from, thresholds) - 1;
    return rivals ? 1 + thresholds->turns_per_rival * (double)(rivals - 1) : 0;
}

/* For a run that has no rivals. */
static double fewest_turns(const struct run_search *search) {
    const struct loop_thresholds *thresholds = search->thresholds;
    if (search->resuming)
        return thresholds->turns_to_resume;
    return thresholds->min_turns - (search->named ? thresholds->fingerprint_credit : 0);
}

static bool is_growing_run(const struct window *window, const struct link *links, struct run run,
                           const struct run_search *search) {
    const struct loop_thresholds *thresholds = search->thresholds;
    double turns = fewest_turns(search);
    if (links[run.last].length < turns || is_mostly_level(window, run, thresholds))
        return false;
    if (search->named)
        return true;
    if (search->resuming)
        return keeps_pace(window, links, run.last,
                          turns + turns_for_rivals(window, run.first, thresholds), search);
    double extra = turns_for_rivals(window, 0, thresholds);
    if (longest_silence(&window->turns[run.first], &window->turns[run.last]) >
        thresholds->quick_pause)
        extra = MAX(extra - thresholds->long_pause_credit, 0);
    return window->turns[run.last].size - window->turns[run.first].size >=
               thresholds->min_total_growth &&
           keeps_pace(window, links, run.last, turns + extra, search);
}

/* The whole window is a run, a drop and another run. Either a summary replaced the history but not
 * the prompt, so the drop ends above the first request; or a sub-agent ran, and then the first run
 * went on. */
static bool is_interrupted_run(const struct window *window, const struct run_search *search) {
    const struct loop_thresholds *thresholds = search->thresholds;
    const struct window_turn *turns = window->turns;
    size_t drop = 0, last = window->count - 1;
    for (size_t i = 1; i <= last; i++) {
        if (follows(&turns[i - 1], &turns[i], thresholds))
            continue;
        if (drop || turns[i].start < turns[i - 1].end)
            return false;
        drop = i;
    }
    if (!drop)
        return false;
    struct link links[WINDOW_TURNS];
    link_in_order(window, links);
    bool compacted = follows(&turns[0], &turns[drop], thresholds) &&
                     (double)MIN(drop, window->count - drop) >= thresholds->turns_to_resume;
    bool delegated = drop > 1 && follows(&turns[drop - 1], &turns[last], thresholds);
    return (compacted || delegated) &&
           MAX(turns[drop - 1].size, turns[last].size) - turns[0].size >=
               thresholds->min_total_growth &&
           keeps_pace(window, links, last, thresholds->min_turns + thresholds->turns_for_compaction,
                      search);
}

bool window_find_run(const struct window *window, const struct run_search *search,
                     struct run *out) {
    struct link links[WINDOW_TURNS];
    *out = (struct run){0, window->count - 1};
    if (search->incremental) {
        link_in_order(window, links);
        return keeps_pace(window, links, out->last, fewest_turns(search), search);
    }
    link_by_growth(window, search->thresholds, links);
    for (size_t last = window->count; last-- > search->from;) {
        struct run run = run_ending_at(links, last);
        if (is_growing_run(window, links, run, search)) {
            *out = run;
            return true;
        }
    }
    return is_interrupted_run(window, search);
}
