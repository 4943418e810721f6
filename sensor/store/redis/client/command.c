#include <inttypes.h>
#include <stdio.h>

#include "sensor/store/redis/client/connection.h"

void redis_add(struct redis_command *command, const void *bytes, size_t size) {
    buffer_printf(&command->words, "$%zu\r\n", size);
    buffer_add(&command->words, size ? bytes : "", size);
    buffer_add(&command->words, "\r\n", 2);
    command->count++;
}

void redis_add_text(struct redis_command *command, const char *text) {
    redis_add(command, text, strlen(text));
}

void redis_add_number(struct redis_command *command, int64_t number) {
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, number);
    redis_add_text(command, text);
}

void redis_add_all(struct redis_command *command, const struct redis_command *more) {
    if (more->count)
        buffer_add(&command->words, more->words.data, more->words.size);
    command->count += more->count;
}

struct redis_command redis_command_of(const char *const *words) {
    struct redis_command command = {0};
    for (; *words; words++)
        redis_add_text(&command, *words);
    return command;
}

void redis_command_free(struct redis_command *command) {
    buffer_free(&command->words);
    *command = (struct redis_command){0};
}
