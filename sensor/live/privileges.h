#pragma once
#include <sys/types.h>

#include "sensor/base/error.h"

struct account {
    const char *name; /* NULL to stay who we are */
    uid_t user;
    gid_t group;
};

/* `name` may be NULL. */
MUST_USE bool account_find(const char *name, struct account *out, struct error *error);
/* Becomes the account and gives up every capability for good. Capabilities belong to a thread, so
 * call it before any other starts. */
MUST_USE bool privileges_drop(const struct account *account, struct error *error);
