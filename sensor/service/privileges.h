#pragma once
#include <sys/types.h>

#include "sensor/base/error.h"

struct system_user {
    const char *name; /* NULL to stay who we are */
    uid_t user;
    gid_t group;
};

/* `name` may be NULL. */
MUST_USE bool system_user_find(const char *name, struct system_user *out, struct error *error);
/* Becomes the account and gives up every capability for good. Capabilities belong to a thread, so
 * call it before any other starts. */
MUST_USE bool privileges_drop(const struct system_user *account, struct error *error);
