/* Joins the evidence's chains of ancestry into one tree. */
#include <inttypes.h>

#include "parsers/base/arena.h"
#include "parsers/base/text.h"
#include "sensor/base/signals.h"
#include "sensor/format/words.h"
#include "sensor/triage/story.h"

enum { DEEPEST = 64 };

struct branch {
    int64_t pid;
    const char *name, *command;
    uint32_t signals;
    struct branch *children, *next;
};

static struct branch *child_of(struct branch *parent, const json_t *process, struct arena *arena) {
    int64_t pid = record_number(process, "pid");
    const char *name = record_text(process, "name");
    struct branch **link = &parent->children;
    while (*link && !((*link)->pid == pid && (pid || text_equal((*link)->name, name))))
        link = &(*link)->next;
    if (!*link)
        *link = arena_alloc(arena, sizeof **link);
    (*link)->pid = pid;
    (*link)->name = (*link)->name ?: name;
    return *link;
}

static void plant(struct branch *root, const json_t *item, struct arena *arena) {
    const json_t *ancestry = json_object_get(item, "ancestry");
    const json_t *process = json_object_get(item, "process");
    struct branch *branch = root;
    for (size_t i = 0; i < MIN(json_array_size(ancestry), DEEPEST); i++)
        branch = child_of(branch, json_array_get(ancestry, i), arena);
    if (process && (branch == root || branch->pid != record_number(process, "pid")))
        branch = child_of(branch, process, arena);
    branch->command = branch->command ?: record_text(process, "command_line");
    branch->signals |= SIGNAL_BIT(signal_named(words_or(item, "signal", "")));
}

static void add_label(struct buffer *out, const struct branch *branch) {
    if (branch->pid)
        words_add(out, "%" PRId64 " ", branch->pid);
    words_add(out, "%s", branch->command ?: branch->name ?: "(unknown)");
    bool any = false;
    for (enum signal signal = SIGNAL_HARNESS; signal < SIGNAL_COUNT; signal++) {
        if (branch->signals & SIGNAL_BIT(signal)) {
            words_add(out, "%s%s", any ? ", " : "  [", signal_name(signal));
            any = true;
        }
    }
    buffer_add_text(out, any ? "]\n" : "\n");
}

static void add_children(struct buffer *out, const struct branch *parent, const char *margin,
                         struct arena *arena) {
    for (const struct branch *branch = parent->children; branch; branch = branch->next) {
        buffer_printf(out, "%s%s", margin, branch->next ? "|- " : "`- ");
        add_label(out, branch);
        add_children(out, branch, arena_printf(arena, "%s%s", margin, branch->next ? "|  " : "   "),
                     arena);
    }
}

bool story_add_tree(struct buffer *out, const json_t *evidence) {
    struct arena arena = {0};
    struct branch root = {0};
    for (size_t i = 0; i < json_array_size(evidence); i++)
        plant(&root, json_array_get(evidence, i), &arena);
    for (const struct branch *top = root.children; top; top = top->next) {
        buffer_add_text(out, "  ");
        add_label(out, top);
        add_children(out, top, "  ", &arena);
    }
    bool any = root.children != NULL;
    arena_free(&arena);
    return any;
}
