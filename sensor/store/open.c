#include "sensor/store/open.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "sensor/base/input/walk.h"
#include "sensor/store/redis.h"
#include "sensor/store/sqlite.h"

bool store_is_redis(const struct config *config) {
    return config->redis.url || config->redis.sentinels.count;
}

const char *default_state_dir(struct arena *arena) {
    const char *from_systemd = getenv("STATE_DIRECTORY"), *from_desktop = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (from_systemd && *from_systemd)
        return arena_text(arena, from_systemd, strcspn(from_systemd, ":"));
    if (from_desktop && *from_desktop)
        return arena_printf(arena, "%s/agenttap", from_desktop);
    if (geteuid() != 0 && home && *home)
        return arena_printf(arena, "%s/.local/state/agenttap", home);
    return "/var/lib/agenttap";
}

/* A folder that this user may not enter counts, so that opening it gives the true cause. */
static bool may_hold_store(const char *folder, struct arena *arena) {
    return access(arena_printf(arena, "%s/" SQLITE_STORE_FILE, folder), F_OK) == 0 ||
           errno == EACCES;
}

/* `watch` keeps its state in PARENT/watch or, where nobody chose the parent, in
 * PARENT/watch-HASH. */
static struct text_list folders_with_a_store(const char *parent, struct arena *arena) {
    struct text_list found = {0};
    const char *exact[] = {arena_printf(arena, "%s/watch", parent), parent};
    for (size_t i = 0; i < COUNT(exact) && !found.count; i++)
        if (may_hold_store(exact[i], arena))
            ARENA_PUSH(arena, found.items, found.count, exact[i]);
    struct text_list hashed = {0};
    if (!found.count)
        folder_names(AT_FDCWD, parent, "watch-", arena, &hashed);
    for (size_t i = 0; i < hashed.count; i++) {
        const char *folder = arena_printf(arena, "%s/%s", parent, hashed.items[i]);
        if (may_hold_store(folder, arena))
            ARENA_PUSH(arena, found.items, found.count, folder);
    }
    return found;
}

struct store *store_open(const struct config *config, struct error *error) {
    if (store_is_redis(config))
        return redis_store_new(config, error);
    struct arena arena = {0};
    const char *parent = config->state_dir ?: default_state_dir(&arena);
    struct text_list folders = folders_with_a_store(parent, &arena);
    struct store *store = NULL;
    if (folders.count == 1)
        store = sqlite_store_new(folders.items[0], config, false);
    else if (folders.count)
        error_set(error, "%zu sensors keep state in %s; choose one, as in --state-dir %s",
                  folders.count, parent, folders.items[0]);
    else
        error_set(error,
                  "no sensor keeps its sessions in %s; give --redis URL or --state-dir DIR, or the "
                  "sensor's --config; a command that only reads also takes --from FILE",
                  parent);
    arena_free(&arena);
    return store;
}
