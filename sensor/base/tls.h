/* The client's side of TLS, for sinks and Redis alike. */
#pragma once
#include <openssl/ssl.h>

#include "sensor/base/error.h"

/* Trusts `ca_file`, or the system's authorities if that is NULL. `cert_file` is NULL for no client
 * certificate, and holds the key too if `key_file` is NULL. */
SSL_CTX *tls_client_new(const char *ca_file, const char *cert_file, const char *key_file,
                        struct error *error);
/* A connection that accepts only a certificate for `host`, a name or an address. May be NULL. */
SSL *tls_client_attach(SSL_CTX *client, int socket, const char *host);
/* Why OpenSSL's last call on this thread failed. Clears its errors. */
const char *tls_problem(void);
