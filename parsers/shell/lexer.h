/* What the two halves of the script parser share. */
#pragma once
#include "parsers/base/buffer.h"
#include "parsers/shell/shell.h"

enum { MAX_PENDING_DOCUMENTS = 8 };

struct lexer {
    const char *text, *at;
    enum shell_dialect dialect;
    unsigned depth;
    size_t scope;
    char closer;                /* what ends the innermost list of commands */
    struct buffer letters;      /* of the words being read, the innermost last */
    size_t substitution_length; /* of the one that ended last */
    struct arena *arena;
    struct shell_script script;
    /* Here-documents whose bodies start on the next line. */
    struct pending_document {
        struct shell_command *command;
        const char *delimiter;
    } pending[MAX_PENDING_DOCUMENTS];
    size_t pending_count;
};

/* Reads commands up to and including `closer`, or to the end for NUL. */
void lexer_read_commands(struct lexer *lexer, char closer);
/* Reads nothing where an operator or a blank comes first. */
struct shell_word lexer_read_word(struct lexer *lexer);
/* Notes the text from `start` to the present position as prose. */
void lexer_add_prose(struct lexer *lexer, const char *start);
