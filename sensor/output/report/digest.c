#include "sensor/output/report/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Returns 0 or an errno. */
static int digest_stream(int fd, uint8_t digest[SHA256_DIGEST_LENGTH]) {
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    int failure = context && EVP_DigestInit_ex(context, EVP_sha256(), NULL) ? 0 : ENOMEM;
    uint8_t block[65536];
    for (ssize_t got; !failure && (got = read(fd, block, sizeof block)) != 0;) {
        if (got > 0)
            EVP_DigestUpdate(context, block, (size_t)got);
        else if (errno != EINTR)
            failure = errno;
    }
    if (!failure)
        EVP_DigestFinal_ex(context, digest, NULL);
    EVP_MD_CTX_free(context);
    return failure;
}

bool digest_file(int folder, const char *path, char out[DIGEST_HEX_SIZE], struct error *error) {
    uint8_t digest[SHA256_DIGEST_LENGTH] = {0};
    int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
    int failure = fd < 0 ? errno : digest_stream(fd, digest);
    if (fd >= 0)
        close(fd);
    if (failure)
        return error_set(error, "cannot hash %s: %s", path, strerror(failure));
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(out + 2 * i, 3, "%02x", digest[i]);
    return true;
}

const char *digest_base64(const char *text, char out[DIGEST_BASE64_SIZE]) {
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256((const uint8_t *)text, strlen(text), digest);
    EVP_EncodeBlock((uint8_t *)out, digest, sizeof digest);
    return out;
}
