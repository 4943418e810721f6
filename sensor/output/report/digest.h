/* SHA-256, of files and of texts. */
#pragma once
#include "sensor/base/error.h"

enum { DIGEST_HEX_SIZE = 65, DIGEST_BASE64_SIZE = 45 };

/* The SHA-256 of a file as stored, as sha256sum prints it. `folder` is as for openat(). */
MUST_USE bool digest_file(int folder, const char *path, char out[DIGEST_HEX_SIZE],
                          struct error *error);
/* The SHA-256 of a text, as a Content Security Policy spells it. */
const char *digest_base64(const char *text, char out[DIGEST_BASE64_SIZE]);
