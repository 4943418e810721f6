/* A new folder of subfolders that only its owner can read. No file stays open, since thousands of
 * them grow side by side. After the first failure, every call does nothing. */
#pragma once
#include "parsers/base/cursor.h"
#include "sensor/base/error.h"

struct evidence_folder {
    const char *path;
    int fd;
    bool failed;
    struct error *error;
};

/* Takes an empty folder that exists, too. Call folder_close() whatever it returns. */
bool folder_create(struct evidence_folder *folder, const char *path, struct error *error);
void folder_close(struct evidence_folder *folder);
void folder_add_subfolder(struct evidence_folder *folder, const char *subfolder);
void folder_append(struct evidence_folder *folder, const char *subfolder, const char *name,
                   struct cursor bytes);
/* Writes SHA256SUMS, which `sha256sum -c` checks. */
void folder_seal(struct evidence_folder *folder, const char *subfolder);
