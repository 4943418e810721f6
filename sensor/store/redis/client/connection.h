/* One blocking connection to a Redis primary. It connects when first used and again after each
 * failure, and follows Sentinel. After a failure, calls fail at once for a pause that is longer
 * than the failure took, so a dead server does not hold the caller. One thread at a time. The
 * process must ignore SIGPIPE. No text from here holds a secret. */
#pragma once
#include <hiredis/hiredis.h>

#include "sensor/policy/config/config.h"

/* Words are copied. A zeroed struct is empty. */
struct redis_command {
    struct buffer words; /* in the wire's form */
    size_t count;
};

void redis_add(struct redis_command *command, const void *bytes, size_t size);
void redis_add_text(struct redis_command *command, const char *text);
void redis_add_number(struct redis_command *command, int64_t number);
void redis_add_all(struct redis_command *command, const struct redis_command *more);
void redis_command_free(struct redis_command *command); /* leaves it empty */
/* A command made of texts, to which more can be added: REDIS_COMMAND("XADD", stream, "*"). */
#define REDIS_COMMAND(...) redis_command_of((const char *const[]){__VA_ARGS__, NULL})
struct redis_command redis_command_of(const char *const *words);

struct redis_connection;

/* Fails only on bad settings. Reads the secrets and copies what it needs. `prefix` is not used, and
 * a `timeout` of 0 means 2s. */
struct redis_connection *redis_connection_new(const struct redis_config *config,
                                              struct error *error);
void redis_connection_free(struct redis_connection *connection); /* accepts NULL */

/* Connects if need be. Gives a number that changes with each new connection, or 0 on failure. */
uint64_t redis_connect(struct redis_connection *connection);
/* The reply, which the caller frees with freeReplyObject(). NULL for an error reply too. After
 * NULL, the command may or may not have run. */
redisReply *redis_call(struct redis_connection *connection, const struct redis_command *command);
/* The same, but it never connects: for commands that rely on what this connection has seen. */
redisReply *redis_call_connected(struct redis_connection *connection,
                                 const struct redis_command *command);
/* Sends them in one round trip. Returns how many, from the first, succeeded. */
size_t redis_call_all(struct redis_connection *connection, const struct redis_command *commands,
                      size_t count);

/* These three describe the last failure. */
const char *redis_error(const struct redis_connection *connection);
/* The server said no (credentials, permissions, a wrong type), so a retry is unlikely to help. */
bool redis_refused(const struct redis_connection *connection);
const char *redis_error_reply(const struct redis_connection *connection); /* "" if there was none */
uint64_t redis_commands_sent(const struct redis_connection *connection);
