/* The little that is read of inline code: the strings given to calls that the rules name. */
#include "sensor/policy/rules/walk.h"

enum { MAX_CALLS = 32 };

void code_add_strings(const char *code, const char *call, struct text_list *all,
                      struct arena *arena) {
    const char *name = arena_text(arena, call, strcspn(call, "([") + 1);
    for (size_t i = 0; i < MAX_CALLS && (code = strcasestr(code, name)); i++) {
        code += strlen(name);
        const char *quote = code + strcspn(code, "'\"),\n");
        const char *end = *quote == '\'' || *quote == '"' ? strchr(quote + 1, *quote) : NULL;
        if (!end)
            continue;
        const char *mode = end + 1 + strspn(end + 1, "), ");
        bool writes = *mode && strchr("'\"", *mode) && mode[1] && strchr("wa", mode[1]);
        if (!text_starts(call, "open(") || writes == text_ends(call, "(w"))
            ARENA_PUSH(arena, all->items, all->count,
                       arena_text(arena, quote + 1, (size_t)(end - quote - 1)));
    }
}

void walk_code(struct walk *walk, struct invocation *interpreter) {
    struct setting setting = interpreter->setting;
    struct text_list calls = interpreter->launcher->calls, scripts = {0};
    for (size_t i = 0; setting.input && i < calls.count; i++)
        code_add_strings(setting.input, calls.items[i], &scripts, walk->arena);
    setting.input = NULL;
    for (size_t i = 0; i < scripts.count; i++)
        walk_script(walk, interpreter, (struct script_source){.text = scripts.items[i]}, setting);
}
