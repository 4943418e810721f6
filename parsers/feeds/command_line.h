/* Command lines from the shapes that tools give them in. */
#pragma once
#include "parsers/base/buffer.h"
#include "parsers/feeds/event.h"
#include "parsers/feeds/syntax/value.h"

/* Appends one argument, quoted as a POSIX shell or CommandLineToArgvW needs it. */
void command_add_word(struct buffer *line, const char *word, size_t size, bool windows);
/* Moves the line into the arena. NULL if it is empty. */
const char *command_finish(struct arena *arena, struct buffer *line);
/* `program`, which may be NULL, and then the list's items. */
const char *command_from_list(struct arena *arena, const char *program, const struct value *words,
                              bool windows);
/* For tools that put `quote` around an argument that has a space in it, and escape nothing. */
const char *command_from_wrapped(struct arena *arena, const char *program, const char *words,
                                 char quote);
/* For tools that join the arguments with spaces. Sets `command_line` and `unquoted`. */
void command_set_joined(struct arena *arena, struct event_process *process, const char *line);
