/* libcrypto's plain SHA functions. OpenSSL 3 deprecates them in favour of EVP, which allocates for
 * each digest and loads providers first, and so costs several times as much on short input. */
#pragma once
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>
