/* Joins the evidence's chains of ancestry into one tree. */
#include <inttypes.h>

#include "parsers/base/arena.h"
#include "parsers/base/text.h"
#include "sensor/cases/story.h"
#include "sensor/output/format/words.h"
#include "sensor/policy/signals.h"

enum { DEEPEST = 64 };

struct branch {
    int64_t pid;
    const char *name, *command;
    signal_set signals;
    struct branch *children, *next;
};

static struct branch *child_of(struct branch *parent, const struct process_view *process,
                               struct arena *arena) {
    int64_t pid = process->pid;
    const char *name = process->name;
    struct branch **link = &parent->children;
    while (*link && !((*link)->pid == pid && (pid || text_equal((*link)->name, name))))
        link = &(*link)->next;
    if (!*link)
        *link = arena_alloc(arena, sizeof **link);
    (*link)->pid = pid;
    (*link)->name = (*link)->name ?: name;
    return *link;
}

static void plant(struct branch *root, const struct evidence_view *item, struct arena *arena) {
    const struct process_view *process = &item->process;
    struct branch *branch = root;
    for (size_t i = 0; i < MIN(item->ancestry.count, DEEPEST); i++)
        branch = child_of(branch, &item->ancestry.items[i], arena);
    bool named = process->pid || process->name || process->command_line;
    if (named && (branch == root || branch->pid != process->pid))
        branch = child_of(branch, process, arena);
    branch->command = branch->command ?: process->command_line;
    branch->signals |= SIGNAL_BIT(signal_named(item->signal));
}

static void add_label(struct buffer *out, const struct branch *branch) {
    if (branch->pid)
        words_add(out, "%" PRId64 " ", branch->pid);
    words_add(out, "%s", branch->command ?: branch->name ?: "(unknown)");
    bool any = false;
    SIGNALS_EACH(signal, branch->signals) {
        words_add(out, "%s%s", any ? ", " : "  [", signal_name(signal));
        any = true;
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

bool story_add_tree(struct buffer *out, const struct record_view *session) {
    struct arena arena = {0};
    struct branch root = {0};
    VIEW_EACH(item, session->evidence)
        plant(&root, item, &arena);
    for (const struct branch *top = root.children; top; top = top->next) {
        buffer_add_text(out, "  ");
        add_label(out, top);
        add_children(out, top, "  ", &arena);
    }
    bool any = root.children != NULL;
    arena_free(&arena);
    return any;
}
