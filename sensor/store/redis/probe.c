/* Asks whether a server is fit for a sensor, without changing anything in it. */
#include <stdlib.h>

#include "sensor/store/redis/internal.h"

static bool succeeds(struct redis_store *store, struct redis_command command) {
    redisReply *reply = server_call(store, command);
    bool done = reply != NULL;
    freeReplyObject(reply);
    return done;
}

/* Redis refuses a write before it looks at the key, and XX then finds none to set. */
bool redis_store_takes_writes(struct store *base) {
    struct redis_store *store = redis_store_of(base);
    struct redis_command write = server_command(store, "SET", "never-set", "");
    redis_add_text(&write, "");
    redis_add_text(&write, "XX");
    return succeeds(store, write) && succeeds(store, REDIS_COMMAND("TIME")) &&
           succeeds(store, REDIS_COMMAND("EVAL", "return 1", "0"));
}

static uint64_t number_after(const char *text, const char *label) {
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

struct redis_memory redis_store_memory(struct store *base) {
    redisReply *reply = server_call(redis_store_of(base), REDIS_COMMAND("INFO", "memory"));
    const char *info = reply ? reply_text(reply) : "";
    struct redis_memory memory = {.used = number_after(info, "\nused_memory:"),
                                  .limit = number_after(info, "\nmaxmemory:"),
                                  .evicts = !strstr(info, "\nmaxmemory_policy:noeviction")};
    freeReplyObject(reply);
    return memory;
}
