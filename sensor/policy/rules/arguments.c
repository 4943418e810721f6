/* Tells options from operands, as far as the rules describe the program. */
#include "parsers/base/text.h"
#include "sensor/policy/rules/model.h"

static bool is_letter_option(const char *name) {
    return name[0] == '-' && name[1] && name[1] != '*' && !name[2];
}

bool list_has_option(struct text_list list, const char *name) {
    for (size_t i = 0; i < list.count; i++)
        if (is_letter_option(list.items[i]) ? strcmp(list.items[i], name) == 0
                                            : glob_fits(list.items[i], name))
            return true;
    return false;
}

bool option_is_one_of(const struct argument *argument, struct text_list names) {
    if (argument->kind != ARGUMENT_OPTION)
        return false;
    size_t letters = strlen(argument->letters);
    return list_has_option(names, argument->name) ||
           (letters > 1 && list_has(names, (char[]){'-', argument->letters[letters - 1], '\0'}));
}

static bool is_option(const char *text, const struct option_syntax *syntax, bool windows) {
    if (text[0] == '/' && windows && syntax->slashes)
        return text[1] && (text[1 + strcspn(text + 1, "/\\:")] != '/' || text_glob("/?/?", text) ||
                           text_glob("/?/?/?", text));
    return text[0] == '-' && text[1] && text[strcspn(text, " \n=")] != '\n';
}

enum takes { TAKES_NOTHING, TAKES_PERHAPS, TAKES_VALUE };

static enum takes option_takes(const struct option_syntax *syntax, const char *name) {
    if (list_has(syntax->valued, name))
        return TAKES_VALUE;
    if (name[0] == '/' || list_has_option(syntax->switches, name))
        return TAKES_NOTHING;
    return list_has_option(syntax->valued, name) ? TAKES_VALUE : TAKES_PERHAPS;
}

/* Reads -abc, -ofile and -abo, where -o takes a value. */
static enum takes read_letters(const char *text, const struct option_syntax *syntax,
                               struct arena *arena, struct argument *out) {
    enum takes takes = TAKES_NOTHING;
    size_t length = 1;
    while (takes != TAKES_VALUE && text[length] && text[length] != '=')
        takes = option_takes(syntax, (char[]){'-', text[length++], '\0'});
    out->name = arena_text(arena, text, length);
    out->letters = out->name + 1;
    if (text[length])
        out->value = text + length + (text[length] == '=');
    return takes;
}

static enum takes read_option(const char *text, const struct option_syntax *syntax,
                              struct arena *arena, struct argument *out) {
    bool whole = text[1] == '-' || text[0] == '/' || syntax->single_dash;
    size_t length = strcspn(text, whole && text[1] != '-' ? "=:" : "=");
    const char *name = text[length] ? arena_text(arena, text, length) : text;
    if (!whole && (length == 2 || !(list_has(syntax->valued, name) || //
                                    list_has(syntax->switches, name))))
        return read_letters(text, syntax, arena, out);
    out->name = name;
    out->value = text[length] ? text + length + 1 : NULL;
    return option_takes(syntax, name);
}

bool argument_read(const struct shell_word *word, const struct shell_word *next,
                   const struct option_syntax *syntax, bool windows, struct arena *arena,
                   struct argument *out) {
    *out = (struct argument){.kind = ARGUMENT_OPERAND, .word = word, .letters = ""};
    if (!is_option(word->text, syntax, windows))
        return false;
    out->kind = ARGUMENT_OPTION;
    enum takes takes = read_option(word->text, syntax, arena, out);
    out->attached = out->value != NULL;
    if (out->attached || !next || takes == TAKES_NOTHING || strcmp(word->text, "--") == 0)
        return false;
    /* An option in a value's place shows that the rules are wrong about this one. */
    if (is_option(next->text, syntax, windows) && !next->quoted)
        return false;
    out->value = next->text;
    return takes == TAKES_VALUE;
}

struct arguments arguments_read(struct shell_words words, const struct option_syntax *syntax,
                                bool windows, struct arena *arena) {
    struct arguments out = {.items = arena_alloc(arena, words.count * sizeof *out.items),
                            .count = words.count};
    bool ended = false, takes_next = false;
    for (size_t i = 0; i < words.count; i++) {
        struct argument *argument = &out.items[i];
        const struct shell_word *word = &words.items[i];
        if (ended || (i && argument[-1].value && !argument[-1].attached)) {
            enum argument_kind kind = takes_next ? ARGUMENT_VALUE : ARGUMENT_EITHER;
            *argument = (struct argument){ended ? ARGUMENT_OPERAND : kind, word, .letters = ""};
            continue;
        }
        takes_next = argument_read(word, i + 1 < words.count ? word + 1 : NULL, syntax, windows,
                                   arena, argument);
        ended = strcmp(word->text, "--") == 0;
    }
    return out;
}
