#include <stdio.h>
#include <unistd.h>

#include "sensor/base/clock.h"
#include "sensor/cli/hunt/hunt.h"

enum { BAR_WIDTH = 30 };
#define FIRST_DRAW SECOND
#define REDRAW (200 * MILLISECOND)

void progress_start(struct progress *progress, const struct input_files *files) {
    *progress = (struct progress){.enabled = isatty(STDERR_FILENO),
                                  .next_draw = clock_steady() + FIRST_DRAW};
    for (size_t i = 0; i < files->count; i++)
        progress->total += files->items[i].size;
}

static void draw(struct progress *progress) {
    if (!progress->enabled || clock_steady() < progress->next_draw)
        return;
    progress->next_draw = clock_steady() + REDRAW;
    progress->drawn = true;
    uint64_t done = progress->feed_bytes + progress->capture_bytes;
    double megabytes = (double)done / 1e6;
    /* The cursor returns to the start, so that a warning overwrites the bar. */
    if (done > progress->total) { /* a pipe has no size */
        fprintf(stderr, "%.0f MB\033[K\r", megabytes);
        return;
    }
    double share = (double)done / (double)MAX(progress->total, 1);
    char bar[BAR_WIDTH + 1] = "";
    for (size_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = (double)i < share * BAR_WIDTH ? '#' : '-';
    fprintf(stderr, "[%s] %3.0f%%  %.0f MB\033[K\r", bar, 100 * share, megabytes);
}

void progress_of_feeds(void *progress, uint64_t bytes) {
    ((struct progress *)progress)->feed_bytes = bytes;
    draw(progress);
}

void progress_of_captures(void *progress, uint64_t bytes) {
    ((struct progress *)progress)->capture_bytes = bytes;
    draw(progress);
}

void progress_end(struct progress *progress) {
    if (progress->drawn)
        fputs("\033[K", stderr);
}
