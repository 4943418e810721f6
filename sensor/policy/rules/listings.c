/* Paths that one program lists for another, as in `find /srv | xargs rm`. */
#include "sensor/policy/rules/walk.h"

enum { MAX_LISTED = 16, MAX_LISTERS = 16 };

static const char *chosen_name(const struct invocation *lister) {
    const struct arguments *arguments = &lister->arguments;
    for (size_t i = 0; i < arguments->count; i++) {
        const char *before = i ? arguments->items[i - 1].word->text : "";
        if (arguments->items[i].value && !text_equal(before, "!") && !text_equal(before, "-not") &&
            option_is_one_of(&arguments->items[i], lister->tool->named))
            return arguments->items[i].value;
    }
    return "*";
}

static void add_listed(struct walk *walk, const struct invocation *lister, const char *text,
                       struct text_list *paths) {
    const char *path = walk_path(walk, &lister->setting, text);
    if (lister->tool->lists != LISTS_WORDS && !strchr(path_base(text), '*'))
        path = arena_printf(walk->arena, "%s/%s", path, chosen_name(lister));
    ARENA_PUSH(walk->arena, paths->items, paths->count, path);
}

static void add_listing(struct walk *walk, struct invocation *lister, struct text_list *paths) {
    const struct arguments *arguments = invocation_arguments(walk, lister);
    size_t before = paths->count;
    bool skips_pattern = lister->tool->lists == LISTS_MATCHES;
    for (size_t i = 0; i < arguments->count && paths->count < MAX_LISTED; i++) {
        const struct argument *argument = &arguments->items[i];
        if (lister->launcher && option_is_one_of(argument, lister->launcher->after))
            break;
        /* find writes ! and brackets among its tests. */
        if (!argument_may_be_operand(argument) || strchr("!()", *argument->word->text))
            continue;
        if (!skips_pattern)
            add_listed(walk, lister, argument->word->text, paths);
        skips_pattern = false;
    }
    if (paths->count == before && lister->tool->lists == LISTS_CONTENTS)
        add_listed(walk, lister, ".", paths);
}

struct text_list walk_listed(struct walk *walk, size_t first, size_t end) {
    struct text_list paths = {0};
    for (size_t i = first; i < MIN(end, first + MAX_LISTERS); i++) {
        struct invocation *invocation = walk->invocations[i];
        bool filters = invocation->command && invocation->command->pipeline.piped;
        if (invocation->tool->lists && !filters)
            add_listing(walk, invocation, &paths);
    }
    return paths;
}

static bool is_placeholder(const struct shell_word *word) {
    static const char *const placeholders[] = {"%", "@", "_", "$0", "$1", "$@"};
    return list_has(LIST_OF(placeholders), word->text) || word->only_commands ||
           text_starts(word->text, "{}") || text_starts(word->text, "$_");
}

/* The invocation whose listing supplies operands: a launcher that appends them, or itself. */
static const struct invocation *supplier_of(const struct invocation *invocation) {
    for (const struct invocation *at = invocation->launched_by; at; at = at->launched_by)
        if (at->launcher && at->launcher->appends)
            return at;
    return invocation;
}

struct text_list invocation_operands(struct walk *walk, const struct invocation *invocation,
                                     size_t rest) {
    const struct invocation *supplier = supplier_of(invocation);
    bool lists_itself = supplier != invocation && supplier->tool->lists;
    struct text_list all = {0};
    struct text_list listed = lists_itself ? walk_listed(walk, supplier->index, supplier->index + 1)
                                           : walk_listed(walk, supplier->upstream, supplier->index);
    for (size_t i = rest; i < invocation->arguments.count; i++) {
        const struct argument *argument = &invocation->arguments.items[i];
        if (listed.count && is_placeholder(argument->word)) {
            list_add_all(&all, listed, walk->arena);
            listed.count = 0;
        } else if (argument_may_be_operand(argument)) {
            ARENA_PUSH(walk->arena, all.items, all.count, argument->word->text);
        }
    }
    /* PowerShell hands objects down a pipe. */
    bool handed = invocation->source->dialect == SHELL_POWERSHELL && !all.count;
    if (handed || (supplier != invocation && supplier->source == invocation->source))
        list_add_all(&all, listed, walk->arena);
    return all;
}
