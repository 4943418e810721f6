#include "sensor/output/report/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "parsers/base/buffer.h"
#include "sensor/base/file.h"
#include "sensor/base/input/walk.h"
#include "sensor/output/report/digest.h"

static bool fail(struct evidence_folder *folder, const char *name, const char *cause) {
    folder->failed = true;
    return error_set(folder->error, "cannot write evidence to %s%s%s: %s", folder->path,
                     *name ? "/" : "", name, cause);
}

bool folder_create(struct evidence_folder *folder, const char *path, struct error *error) {
    *folder = (struct evidence_folder){.path = path, .fd = -1, .error = error};
    struct stat status;
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) ||
        (folder->fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 ||
        fstat(folder->fd, &status) != 0)
        return fail(folder, "", strerror(errno));
    if (status.st_uid != geteuid())
        return fail(folder, "", "it belongs to another user; name a new folder");
    struct arena arena = {0};
    struct text_list names;
    if (!folder_names(folder->fd, ".", "", &arena, &names))
        return fail(folder, "", strerror(errno));
    arena_free(&arena);
    if (names.count)
        return fail(folder, "",
                    "it is not empty, and evidence is never overwritten; "
                    "name a new folder");
    return fchmod(folder->fd, S_IRWXU) == 0 || fail(folder, "", strerror(errno));
}

void folder_close(struct evidence_folder *folder) {
    if (folder->fd >= 0)
        close(folder->fd);
}

void folder_add_subfolder(struct evidence_folder *folder, const char *subfolder) {
    if (!folder->failed && mkdirat(folder->fd, subfolder, S_IRWXU) != 0)
        fail(folder, subfolder, strerror(errno));
}

void folder_append(struct evidence_folder *folder, const char *subfolder, const char *name,
                   struct cursor bytes) {
    if (folder->failed)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", subfolder, name);
    int fd = openat(folder->fd, path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
                    S_IRUSR | S_IWUSR);
    int failure = fd < 0 || !write_all(fd, bytes) ? errno : 0;
    if (fd >= 0 && close(fd) != 0 && !failure)
        failure = errno;
    if (failure)
        fail(folder, path, strerror(failure));
}

void folder_seal(struct evidence_folder *folder, const char *subfolder) {
    if (folder->failed)
        return;
    struct arena arena = {0};
    struct text_list names;
    if (!folder_names(folder->fd, subfolder, "", &arena, &names)) {
        fail(folder, subfolder, strerror(errno));
        return;
    }
    struct buffer sums = {0};
    for (size_t i = 0; i < names.count && !folder->failed; i++) {
        char path[PATH_MAX], digest[DIGEST_HEX_SIZE] = "";
        snprintf(path, sizeof path, "%s/%s", subfolder, names.items[i]);
        folder->failed = !digest_file(folder->fd, path, digest, folder->error);
        buffer_printf(&sums, "%s  %s\n", digest, names.items[i]);
    }
    folder_append(folder, subfolder, "SHA256SUMS", cursor_of(sums.data, sums.size));
    buffer_free(&sums);
    arena_free(&arena);
}
