#include "parsers/wire/sql.h"
#include "tests/fuzz/wire.h"
#include "tests/unit/feed_transcript.h"

static void check_dialect(struct cursor text, enum sql_dialect dialect) {
    struct sql_action action, first = {0};
    for (struct cursor rest = text, before = text;
         sql_next_statement(&rest, dialect, &built_in_catalog()->verbs, &action); before = rest) {
        require(rest.left < before.left && !rest.overrun);
        require(memchr(action.object, '\0', sizeof action.object));
        if (!*first.verb)
            first = action;
    }
    require(sql_find_destructive(text, dialect, &built_in_catalog()->verbs, &action) ==
            (*first.verb != '\0'));
    require(strcmp(action.verb, first.verb) == 0 && strcmp(action.object, first.object) == 0);
    struct buffer redacted = {0};
    sql_redact(text, dialect, &redacted);
    require(redacted.size <= text.left);
    buffer_free(&redacted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_dialect(cursor_of(data, size), SQL_STANDARD);
    check_dialect(cursor_of(data, size), SQL_MYSQL);
    return 0;
}
