#include "sensor/policy/rules/redact.h"

#include <stdlib.h>

enum { MAX_SCANNED = 8192, MAX_SHOWN = 1024 };

void source_edit(struct walk *walk, struct script_source *source, size_t start, size_t end,
                 const char *text) {
    if (start < end)
        ARENA_PUSH(walk->arena, source->edits, source->edit_count, (struct edit){start, end, text});
}

/* The widest first, and of equals the one that shows least. */
static int by_place(const void *left, const void *right) {
    const struct edit *a = left, *b = right;
    if (a->start != b->start || a->end != b->end)
        return a->start != b->start ? ORDER(a->start, b->start) : ORDER(b->end, a->end);
    int hides = ORDER(text_equal(b->text, REDACTED), text_equal(a->text, REDACTED));
    return hides ?: ORDER(strlen(a->text), strlen(b->text)) ?: strcmp(a->text, b->text);
}

static void render(struct script_source *source, size_t start, size_t end, struct buffer *out) {
    if (source->edit_count)
        qsort(source->edits, source->edit_count, sizeof *source->edits, by_place);
    size_t copied = start;
    bool after_gap = false;
    for (size_t i = 0; i < source->edit_count && source->edits[i].start < end; i++) {
        const struct edit *edit = &source->edits[i];
        bool gap = text_equal(edit->text, REDACTED);
        /* One placeholder for a run of words, which also hides how many there were. */
        bool continues =
            gap && after_gap && edit->start <= copied + strspn(source->text + copied, " ");
        if (edit->start >= copied && !continues) {
            buffer_add(out, source->text + copied, edit->start - copied);
            buffer_add_text(out, edit->text);
            after_gap = gap;
        }
        copied = MAX(copied, edit->end);
    }
    buffer_add(out, source->text + copied, end - MIN(copied, end));
}

/* At a space, since half a secret would escape the patterns that know the whole. */
static void cut_between_words(struct buffer *text, size_t most) {
    if (text->size <= most)
        return;
    const char *space = memrchr(text->data, ' ', most);
    buffer_truncate(text, space ? (size_t)(space - text->data) + 1 : 0);
    buffer_add_text(text, "...");
}

/* A part of one source, and the invocations that were written there. */
struct excerpt {
    struct script_source *source;
    size_t start, end;
    size_t first, after; /* places in the walk's list */
};

static const char *redact_excerpt(struct walk *walk, struct excerpt excerpt) {
    for (size_t i = 0; i < walk->source_count; i++) {
        walk->sources[i]->edits = NULL;
        walk->sources[i]->edit_count = 0;
    }
    for (size_t i = excerpt.first; i < excerpt.after; i++)
        hide_in_invocation(walk, walk->invocations[i]);
    struct buffer text = {0};
    for (size_t i = walk->source_count; i--;) {
        struct script_source *source = walk->sources[i];
        if (!source->outer || source->launched_by->index < excerpt.first ||
            source->launched_by->index >= excerpt.after)
            continue;
        size_t length = strlen(source->text);
        hide_in_source(walk, source, 0, length);
        render(source, 0, length, &text);
        if (source->edit_count || source->decoded)
            source_edit(walk, source->outer, source->start, source->end,
                        text_quoted(text.data, walk->arena));
        buffer_free(&text);
    }
    hide_in_source(walk, excerpt.source, excerpt.start, excerpt.end);
    render(excerpt.source, excerpt.start, excerpt.end, &text);
    cut_between_words(&text, MAX_SCANNED);
    secrets_strip(walk->rules, &text);
    cut_between_words(&text, MAX_SHOWN);
    const char *line = arena_text(walk->arena, text.data, text.size);
    buffer_free(&text);
    return line;
}

const char *walk_redact(struct walk *walk) {
    struct script_source *line = walk->sources[0];
    return redact_excerpt(walk, (struct excerpt){line, 0, strlen(line->text), 0, walk->count});
}

/* Wrappers such as sudo belong to a command, and so does whatever gives it its place or its
 * operands, such as ssh or xargs. The shells around it do not. */
static const struct invocation *outermost_part(const struct invocation *invocation) {
    const struct invocation *top = invocation;
    for (const struct invocation *at = invocation; at->launched_by; at = at->launched_by) {
        const struct invocation *outer = at->launched_by;
        if (at->source != outer->source && !at->source->outer) /* a here-document is not shown */
            break;
        const struct launcher_rule *rule = outer->launcher;
        if (outer->source == top->source || (rule && (rule->place != PLACE_HERE || rule->appends)))
            top = outer;
    }
    return top;
}

const char *walk_cite(struct walk *walk, const struct invocation *invocation, bool with_pipeline,
                      size_t *work) {
    const struct invocation *top = outermost_part(invocation);
    const struct shell_command *command = top->command;
    struct excerpt excerpt = {top->source, 0, strlen(top->source->text), top->upstream, top->end};
    if (command) {
        excerpt.start = with_pipeline && command->pipeline.piped
                            ? MIN(command->pipeline.start, command->start)
                            : command->start;
        excerpt.end = command->end;
    }
    *work += excerpt.end - excerpt.start +
             (excerpt.after - excerpt.first + walk->source_count) * sizeof *top;
    return redact_excerpt(walk, excerpt);
}

static const char *redact_line(const struct rules *rules, const struct event_process *process,
                               const char *line, bool windows, struct arena *arena) {
    struct walk walk = {.rules = rules, .arena = arena, .whole = true};
    walk_process(&walk, process, line, windows);
    return walk_redact(&walk);
}

/* Shuffling parts a secret from its option, so a word stays only if both orders keep it. */
static void add_common_words(struct buffer *out, const char *line, const char *other,
                             struct arena *arena) {
    other = arena_printf(arena, " %s ", other);
    for (const char *at = line; *(at += strspn(at, " ")); at += strcspn(at, " ")) {
        const char *word = arena_printf(arena, " %.*s ", (int)strcspn(at, " "), at);
        bool kept = strstr(other, word) != NULL;
        if (kept || !text_ends(out->data, REDACTED))
            buffer_printf(out, "%s%.*s", out->size ? " " : "",
                          (int)strcspn(kept ? at : REDACTED, " "), kept ? at : REDACTED);
    }
}

const char *rules_redact_command(const struct rules *rules, const struct event_process *process,
                                 bool windows, struct arena *arena) {
    if (!process->command_line)
        return NULL;
    const char *line = redact_line(rules, process, process->command_line, windows, arena);
    if (!process->unshuffled_line)
        return line;
    const char *other = redact_line(rules, process, process->unshuffled_line, windows, arena);
    struct buffer text = {0};
    buffer_add(&text, "", 0);
    add_common_words(&text, line, other, arena);
    cut_between_words(&text, MAX_SHOWN + strlen("..."));
    line = arena_text(arena, text.data, text.size);
    buffer_free(&text);
    return line;
}
