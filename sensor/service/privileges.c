#include "sensor/service/privileges.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

bool system_user_find(const char *name, struct system_user *out, struct error *error) {
    *out = (struct system_user){name, geteuid(), getegid()};
    if (!name)
        return true;
    const struct passwd *entry = getpwnam(name);
    if (!entry)
        return error_set(error, "there is no user \"%s\"; make it with 'useradd --system %s'", name,
                         name);
    out->user = entry->pw_uid;
    out->group = entry->pw_gid;
    return true;
}

static bool become(const struct system_user *account) {
    return initgroups(account->name, account->group) == 0 &&
           setresgid(account->group, account->group, account->group) == 0 &&
           setresuid(account->user, account->user, account->user) == 0;
}

bool privileges_drop(const struct system_user *account, struct error *error) {
    /* This stops at the last capability, or at once where we may not change the bounding set. */
    for (unsigned long capability = 0; prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0;)
        capability++;
    if (account->user != geteuid() && !become(account))
        return error_set(error, "cannot become user %s: %s; start as root or as that user",
                         account->name, strerror(errno));
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    if (syscall(SYS_capset, &header, none) != 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
        return error_set(error, "cannot drop privileges: %s", strerror(errno));
    return true;
}
