#include <string.h>

#include "parsers/base/buffer.h"
#include "parsers/shell/shell.h"
#include "tests/unit/unit.h"

enum reading { POSIX = SHELL_POSIX, POWERSHELL, CMD, ARGV, WINDOWS_ARGV };

/* In `wanted`, each word is in brackets, with <, > or << in front of a redirection's. */
static struct row {
    const char *name;
    enum reading reading;
    const char *text, *wanted;
} rows[] = {
    {"lists", POSIX, "a; b && c || d & e\nf", "[a]; [b]; [c]; [d]; [e]; [f]"},
    {"pipes", POSIX, "a | b |& c || d", "[a]; |[b]; |[c]; [d]"},
    {"quotes", POSIX, "a 'b; c' \"d \\\" \\e\" f\\ g ''", "[a][b; c][d \" \\e][f g][]"},
    {"C quotes", POSIX, "a $'b\\n\\'c'", "[a][b\n'c]"},
    {"a continued line", POSIX, "a \\\n b", "[a][b]"},
    {"substitutions run first", POSIX, "a \"$(b c)\" `d` <(e)",
     "[b][c]; [d]; [e]; [a][$(b c)][`d`][<(e)]"},
    {"no substitution in single quotes", POSIX, "a '$(b)' $((1+2)) ${c;d}",
     "[a][$(b)][$((1+2))][${c;d}]"},
    {"keywords", POSIX, "if ! a; then b if; else { c; }; fi", "[a]; [b][if]; [c]"},
    {"comments", POSIX, "a b#c # d; e\nf", "[a][b#c]; [f]"},
    {"redirections", POSIX, "a <b >c 2>&1 >>d 2> e", "[a]<[b]>[c]>[e]"},
    {"a here-document", POSIX, "a <<-'E' | b\nc; d\n\tE\ne", "[a]<<[c; d\n]; |[b]; [e]"},
    {"a here-string", POSIX, "a <<< 'b c'", "[a]<<[b c]"},
    {"an unclosed quote ends with the text", POSIX, "a 'b; c", "[a][b; c]"},
    {"PowerShell's quotes", POWERSHELL, "a 'b''c' \"d`\"e\" C:\\f", "[a][b'c][d\"e][C:\\f]"},
    {"PowerShell's blocks and lists", POWERSHELL, "a x,y | % { b }; <# c #> d",
     "[a][x][y]; |[%]; [b]; [d]"},
    {"PowerShell's here-string", POWERSHELL, "a @'\nb; c\n'@; d", "[a][\nb; c]; [d]"},
    {"cmd", CMD, "@a ^& b; 'c & if not exist x d \"e & f\"", "[a][&][b;]['c]; [d][e & f]"},
    {"arguments know no operators", ARGV, "a 'b c' d;e | \"f\\\"\"", "[a][b c][d;e][|][f\"]"},
    {"a lone apostrophe", ARGV, "a don't b", "[a][don't][b]"},
    /* From the table in "Parsing C command-line arguments". */
    {"Windows: quotes", WINDOWS_ARGV, "\"ab\\\"c\" \"\\\\\" d", "[ab\"c][\\][d]"},
    {"Windows: backslashes", WINDOWS_ARGV, "a\\\\\\b d\"e f\"g h", "[a\\\\\\b][de fg][h]"},
    {"Windows: both", WINDOWS_ARGV, "a\\\\\\\\\"b c\" d e", "[a\\\\b c][d][e]"},
    {"Windows: a doubled quote", WINDOWS_ARGV, "a\"b\"\" c d", "[ab\" c d]"},
};

static void add_words(struct buffer *out, const char *mark, struct shell_words words) {
    for (size_t i = 0; i < words.count; i++)
        buffer_printf(out, "%s[%s]", mark, words.items[i].text);
}

static void add_script(struct buffer *out, struct shell_script script) {
    for (size_t i = 0; i < script.count; i++) {
        const struct shell_command *command = script.commands[i];
        buffer_printf(out, "%s%s", i ? "; " : "", command->piped_from ? "|" : "");
        add_words(out, "", command->words);
        add_words(out, "<", command->reads);
        add_words(out, ">", command->writes);
        if (command->input)
            buffer_printf(out, "<<[%s]", command->input);
    }
}

static void check_row(void **state) {
    const struct row *row = *state;
    struct arena arena = {0};
    struct buffer got = {0};
    struct shell_words words = {0};
    if (row->reading >= ARGV)
        shell_split(row->text, 0, row->reading == WINDOWS_ARGV, SIZE_MAX, &arena, &words);
    else
        add_script(&got, shell_parse(row->text, (enum shell_dialect)row->reading, &arena));
    add_words(&got, "", words);
    assert_string_equal(got.data, row->wanted);
    buffer_free(&got);
    arena_free(&arena);
}

static void add_quoted(struct buffer *out, const char *word) {
    buffer_add_text(out, " '");
    for (; *word; word++)
        buffer_printf(out, *word == '\'' ? "'\\'%c" : "%c", *word);
    buffer_add_char(out, '\'');
}

static void quoted_words_come_back_whole(void **state) {
    (void)state;
    static const char bytes[] = "a '\"\\$`;|&<>(){}#\n*";
    uint64_t seed = 1;
    for (unsigned round = 0; round < 2000; round++) {
        char words[3][8] = {0};
        struct buffer line = {0};
        struct arena arena = {0};
        for (size_t i = 0; i < COUNT(words); i++) {
            for (size_t length = random_below(&seed, sizeof words[i]), j = 0; j < length; j++)
                words[i][j] = bytes[random_below(&seed, sizeof bytes - 1)];
            add_quoted(&line, words[i]);
        }
        struct shell_words split = {0};
        shell_split(line.data, 0, false, SIZE_MAX, &arena, &split);
        struct shell_script script = shell_parse(line.data, SHELL_POSIX, &arena);
        assert_true(script.count == 1 && script.commands[0]->words.count == 3 && split.count == 3);
        for (size_t i = 0; i < COUNT(words); i++) {
            assert_string_equal(split.items[i].text, words[i]);
            assert_string_equal(script.commands[0]->words.items[i].text, words[i]);
        }
        buffer_free(&line);
        arena_free(&arena);
    }
}

int main(void) {
    struct CMUnitTest tests[COUNT(rows) + 1] = {cmocka_unit_test(quoted_words_come_back_whole)};
    for (size_t i = 0; i < COUNT(rows); i++)
        tests[i + 1] = (struct CMUnitTest){rows[i].name, check_row, .initial_state = &rows[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
