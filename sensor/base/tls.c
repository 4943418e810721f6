#include "sensor/base/tls.h"

#include <openssl/err.h>
#include <string.h>

const char *tls_problem(void) {
    unsigned long code = ERR_peek_error();
    const char *reason = ERR_GET_LIB(code) == ERR_LIB_SYS ? strerror(ERR_GET_REASON(code))
                                                          : ERR_reason_error_string(code);
    ERR_clear_error();
    return reason ? reason : "the receiver closed the connection";
}

SSL_CTX *tls_client_new(const char *ca_file, const char *cert_file, const char *key_file,
                        struct error *error) {
    ERR_clear_error();
    SSL_CTX *client = SSL_CTX_new(TLS_client_method());
    if (!client) {
        error_set(error, "cannot set up TLS: %s", tls_problem());
        return NULL;
    }
    SSL_CTX_set_min_proto_version(client, TLS1_2_VERSION);
    SSL_CTX_set_verify(client, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_default_passwd_cb_userdata(client, ""); /* never ask the terminal */
    if (!ca_file)
        SSL_CTX_set_default_verify_paths(client);
    key_file = key_file ?: cert_file;
    if (ca_file && !SSL_CTX_load_verify_locations(client, ca_file, NULL))
        error_set(error, "cannot load ca_file %s: %s", ca_file, tls_problem());
    else if (cert_file && !SSL_CTX_use_certificate_chain_file(client, cert_file))
        error_set(error, "cannot load cert_file %s: %s", cert_file, tls_problem());
    else if (cert_file && !SSL_CTX_use_PrivateKey_file(client, key_file, SSL_FILETYPE_PEM))
        error_set(error, "cannot load the key in %s: %s", key_file, tls_problem());
    else
        return client;
    SSL_CTX_free(client);
    return NULL;
}

SSL *tls_client_attach(SSL_CTX *client, int socket, const char *host) {
    SSL *tls = SSL_new(client);
    if (tls && SSL_set_fd(tls, socket) &&
        (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host) ||
         (SSL_set1_host(tls, host) && SSL_set_tlsext_host_name(tls, host))))
        return tls;
    SSL_free(tls);
    return NULL;
}
