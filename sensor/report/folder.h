/* A new folder of subfolders that only its owner can read. No file stays open, since thousands of
 * them grow side by side. After the first failure, every call does nothing and returns false. */
#pragma once
#include "parsers/base/cursor.h"
#include "sensor/base/error.h"

struct folder {
    const char *path;
    int fd;
    bool failed;
    struct error *error;
};

/* Takes an empty folder that exists, too. Call folder_close() whatever it returns. */
bool folder_create(struct folder *folder, const char *path, struct error *error);
void folder_close(struct folder *folder);
bool folder_add_subfolder(struct folder *folder, const char *subfolder);
bool folder_append(struct folder *folder, const char *subfolder, const char *name,
                   struct cursor bytes);
/* Writes SHA256SUMS, which `sha256sum -c` checks. */
bool folder_seal(struct folder *folder, const char *subfolder);
