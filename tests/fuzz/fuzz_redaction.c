/* Matching, judging and redacting one command line. */
#include <stdlib.h>

#include "parsers/base/text.h"
#include "sensor/policy/rules/rules.h"

#define CANARY "~c4n4ry~"

static const struct rules *built_in_rules(void) {
    static const struct rules *rules;
    const char *set = "protected=[{name: a, match: ['*.prod.example', 10.9.0.0/16, prod, /mnt/b]}]";
    struct error error;
    if (!rules)
        rules = rules_load(config_load(NULL, (struct text_list){&set, 1}, &error),
                           (struct text_list){0}, &error);
    return rules;
}

static void check_line(const char *line, bool windows, bool secret, struct arena *arena) {
    const struct rules *rules = built_in_rules();
    struct event_process process = {.command_line = line,
                                    .cwd = windows ? NULL : "/home/a/b",
                                    .unquoted = strlen(line) % 4 == 0};
    rules_match_process(rules, &process, windows);
    const char *shown = rules_redact_command(rules, &process, windows, arena);
    if (strlen(shown) > 1024 + strlen("...") || (secret && strstr(shown, CANARY)))
        abort();
    struct command_context context = {.parent = &process, .windows = windows};
    struct findings findings = rules_judge_process(rules, &process, &context, arena);
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = &findings.items[i];
        if (!finding->rule || !finding->what ||
            (secret && finding->object && strstr(finding->object, CANARY)))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    char *text = strndup((const char *)data, size);
    bool windows = size % 2;
    check_line(text, windows, false, &arena);
    /* Whatever else is on an agent's command line, its prompt stays hidden. */
    if (!strstr(text, "c4n4ry"))
        check_line(arena_printf(&arena, "claude %s x " CANARY, text), windows, true, &arena);
    for (enum file_action action = FILE_RENAMED; action <= FILE_READ; action++)
        rules_judge_file(built_in_rules(), &(struct event_file){.action = action, .path = text},
                         NULL, windows, &arena);
    rules_agent_of_container(built_in_rules(), text, text);
    rules_destination(built_in_rules(), text, (struct endpoint){0});
    rules_provider(built_in_rules(), (const char *)data, size);
    free(text);
    arena_free(&arena);
    return 0;
}
