#include <stdlib.h>
#include <string.h>

#include "parsers/shell/shell.h"

static void check_words(struct shell_words words, size_t size) {
    for (size_t i = 0; i < words.count; i++) {
        const struct shell_word *word = &words.items[i];
        if (word->start > word->end || word->end > size ||
            strlen(word->text) > word->end - word->start)
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct arena arena = {0};
    char *text = strndup((const char *)data, size); /* on its own, so that ASan guards its end */
    size = strlen(text);
    for (enum shell_dialect dialect = SHELL_POSIX; dialect <= SHELL_CMD; dialect++) {
        struct shell_script script = shell_parse(text, dialect, &arena);
        check_words(script.prose, size);
        for (size_t i = 0; i < script.count; i++) {
            check_words(script.commands[i]->words, size);
            check_words(script.commands[i]->reads, size);
            check_words(script.commands[i]->writes, size);
            if (script.commands[i]->scope >= script.scope_count)
                abort();
        }
        struct shell_words words = {0};
        shell_split(text, 0, dialect != SHELL_POSIX, SIZE_MAX, &arena, &words);
        check_words(words, size);
    }
    shell_unwrap_careless(text, &arena);
    shell_decode_powershell(text, &arena);
    free(text);
    arena_free(&arena);
    return 0;
}
