#include "sensor/service/console/guard.h"

#include <netinet/in.h>
#include <openssl/rand.h>
#include <stdio.h>

#include "sensor/base/clock.h"
#include "sensor/output/view.h"

enum {
    MOST_FAILURES = 10,
    MOST_ADDRESSES = 10000,
    SIGN_INS_AN_ACCOUNT = 32,
    LONGEST_NAME = 200,
};
#define FAILURES_COUNT_FOR (5 * MINUTE)
#define SIGN_IN_LASTS (12 * HOUR)

/* It names the token and not the account, so that a token taken out of the config ends it. */
struct sign_in {
    uint8_t token_digest[TOKEN_DIGEST_SIZE];
    nanos until;
};

struct failures {
    unsigned count;
    nanos until;
};

static bool make_secret(char out[SECRET_SIZE], struct error *error) {
    uint8_t bytes[SECRET_SIZE / 2];
    if (RAND_bytes(bytes, sizeof bytes) != 1)
        return error_set(error, "the system gives no random numbers");
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(out + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

bool guard_open(struct guard *guard, const struct config *config, const struct listener *listener,
                const char *starter, struct error *error) {
    *guard = (struct guard){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .starter = starter,
                            .tls = listener->certificate != NULL};
    /* A browser keeps one set of cookies for all the ports of a host. */
    snprintf(guard->cookie_name, sizeof guard->cookie_name, "agenttap_%s",
             strrchr(listener->address, ':') + 1);
    return (config->console.account_count || make_secret(guard->starter_token, error)) &&
           guard_reload(guard, config, error);
}

bool guard_reload(struct guard *guard, const struct config *config, struct error *error) {
    struct accounts accounts;
    if (!accounts_read(&accounts, config, guard->starter, guard_starter_token(guard), error))
        return false;
    pthread_mutex_lock(&guard->lock);
    arena_free(&guard->accounts.arena);
    guard->accounts = accounts;
    pthread_mutex_unlock(&guard->lock);
    return true;
}

void guard_close(struct guard *guard) {
    arena_free(&guard->accounts.arena);
    table_free(&guard->sign_ins);
    table_free(&guard->failures);
}

const char *guard_starter_token(const struct guard *guard) {
    return *guard->starter_token ? guard->starter_token : NULL;
}

json_t *guard_analysts(struct guard *guard) {
    json_t *names = json_array();
    pthread_mutex_lock(&guard->lock);
    VIEW_EACH(account, guard->accounts)
        if (account->role == CONSOLE_ANALYST && !strpbrk(account->name, "*?"))
            json_array_append_new(names, json_text(account->name));
    pthread_mutex_unlock(&guard->lock);
    return names;
}

static struct ip client_of(struct MHD_Connection *connection) {
    const void *address =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    if (((const struct sockaddr *)address)->sa_family == AF_INET)
        return ip_from_v4((const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr);
    return ip_from_v6(((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr);
}

static bool is_from_proxy(const struct guard *guard, struct MHD_Connection *connection) {
    return targets_have_address(&guard->accounts.proxies, client_of(connection));
}

static char *without_port(const char *authority, struct arena *arena) {
    size_t length = *authority == '[' ? strcspn(authority, "]") + 1 : strcspn(authority, ":");
    return arena_text(arena, authority, MIN(length, strlen(authority)));
}

static bool is_listed_name(const struct guard *guard, const char *name) {
    VIEW_EACH(listed, guard->accounts.names)
        if (strcasecmp(*listed, name) == 0)
            return true;
    return false;
}

/* Another site can point its own name at this address, but it cannot be called by an address. */
static bool is_own_name(const struct guard *guard, const char *name) {
    struct ip ip;
    return ip_parse(name, &ip) || strcasecmp(name, "localhost") == 0 || is_listed_name(guard, name);
}

static bool is_same_site(const struct guard *guard, struct MHD_Connection *connection,
                         const char *host, struct arena *arena) {
    const char *site = request_header(connection, "Sec-Fetch-Site"),
               *origin = request_header(connection, "Origin");
    if (site && !text_equal(site, "same-origin") && !text_equal(site, "none"))
        return false;
    if (!origin)
        return true;
    const char *authority = strstr(origin, "://");
    if (!authority)
        return false;
    authority += strlen("://");
    /* A proxy may put the console's own address in Host. */
    return strcasecmp(authority, host) == 0 ||
           (is_from_proxy(guard, connection) && !is_listed_name(guard, without_port(host, arena)) &&
            is_listed_name(guard, without_port(authority, arena)));
}

unsigned guard_check_source(struct guard *guard, struct MHD_Connection *connection, bool is_api,
                            struct error *error) {
    struct arena arena = {0};
    const char *host = request_header(connection, MHD_HTTP_HEADER_HOST) ?: "";
    unsigned status = MHD_HTTP_OK;
    pthread_mutex_lock(&guard->lock);
    if (!is_own_name(guard, without_port(host, &arena))) {
        status = MHD_HTTP_MISDIRECTED_REQUEST;
        error_set(error, "the console does not go by this name; list it under console.names");
    } else if (is_api && !is_same_site(guard, connection, host, &arena)) {
        status = MHD_HTTP_FORBIDDEN;
        error_set(error, "the console takes no request from another site");
    }
    pthread_mutex_unlock(&guard->lock);
    arena_free(&arena);
    return status;
}

/* One machine may have a whole IPv6 /64. */
static struct ip failure_key(struct ip ip) {
    if (!ip_is_v4(ip))
        memset(ip.bytes + 8, 0, 8);
    return ip;
}

static void count_failure(struct guard *guard, struct ip client) {
    struct ip key = failure_key(client);
    if (guard->failures.count >= MOST_ADDRESSES)
        table_remove(&guard->failures, table_oldest(&guard->failures));
    struct failures *failures =
        table_get(&guard->failures, &key, sizeof key, sizeof *failures, NULL);
    nanos now = clock_steady();
    failures->count = now < failures->until ? failures->count + 1 : 1;
    failures->until = now + FAILURES_COUNT_FOR;
    table_touch(&guard->failures, failures);
    char address[IP_TEXT_SIZE];
    if (failures->count == MOST_FAILURES)
        log_line("%d wrong console tokens came from %s, which must now wait five minutes",
                 MOST_FAILURES, ip_format(client, address));
}

/* A right token is refused too while the address waits, or guessing could go on. */
static unsigned check_token(struct guard *guard, struct ip client, const char *token,
                            const struct account **account, struct error *error) {
    struct ip key = failure_key(client);
    const struct failures *failures = table_find(&guard->failures, &key, sizeof key);
    if (failures && failures->count >= MOST_FAILURES && clock_steady() < failures->until) {
        error_set(error, "too many sign-ins from this address have failed; wait five minutes");
        return MHD_HTTP_TOO_MANY_REQUESTS;
    }
    uint8_t digest[TOKEN_DIGEST_SIZE];
    secret_digest(token, digest);
    *account = account_with_token(&guard->accounts, digest);
    if (*account)
        return MHD_HTTP_OK;
    count_failure(guard, client);
    error_set(error, "that is no account's token");
    return MHD_HTTP_UNAUTHORIZED;
}

static struct sign_in *sign_in_of(struct guard *guard, struct MHD_Connection *connection) {
    uint8_t digest[TOKEN_DIGEST_SIZE];
    secret_digest(
        MHD_lookup_connection_value(connection, MHD_COOKIE_KIND, guard->cookie_name) ?: "", digest);
    return table_find(&guard->sign_ins, digest, sizeof digest);
}

static unsigned check_cookie(struct guard *guard, struct MHD_Connection *connection,
                             const struct account **account, struct error *error) {
    const struct sign_in *sign_in = sign_in_of(guard, connection);
    if (sign_in && clock_steady() < sign_in->until)
        *account = account_with_token(&guard->accounts, sign_in->token_digest);
    if (*account)
        return MHD_HTTP_OK;
    error_set(error, "sign in, or send a token as 'Authorization: Bearer TOKEN'");
    return MHD_HTTP_UNAUTHORIZED;
}

struct header_count {
    const char *name;
    unsigned count;
};

static enum MHD_Result count_header(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
    (void)kind, (void)value;
    struct header_count *header = context;
    header->count += strcasecmp(name, header->name) == 0;
    return MHD_YES;
}

/* Two such headers mean that the proxy passed on one that the client wrote. */
static unsigned check_proxy(const struct guard *guard, struct MHD_Connection *connection,
                            const char *name, const struct account **account, struct error *error) {
    struct header_count header = {guard->accounts.proxy_header, 0};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, count_header, &header);
    if (header.count == 1 && *name && !strchr(name, ',') && strlen(name) <= LONGEST_NAME)
        *account = account_named(&guard->accounts, name);
    if (*account)
        return MHD_HTTP_OK;
    error_set(error, "the name that the proxy signed in has no account here");
    return MHD_HTTP_FORBIDDEN;
}

unsigned guard_identify(struct guard *guard, struct MHD_Connection *connection, struct arena *arena,
                        struct visitor *out, struct error *error) {
    const char *token = bearer_secret(request_header(connection, MHD_HTTP_HEADER_AUTHORIZATION));
    struct ip client = client_of(connection);
    const struct account *account = NULL;
    unsigned status;
    pthread_mutex_lock(&guard->lock);
    const char *name = is_from_proxy(guard, connection)
                           ? request_header(connection, guard->accounts.proxy_header)
                           : NULL;
    if (name) {
        out->signed_in_by = "proxy";
        status = check_proxy(guard, connection, name, &account, error);
    } else if (token) {
        out->signed_in_by = "token";
        status = check_token(guard, client, token, &account, error);
    } else {
        out->signed_in_by = "cookie";
        status = check_cookie(guard, connection, &account, error);
    }
    if (account) {
        char address[IP_TEXT_SIZE];
        out->name = arena_strdup(arena, name ?: account->name);
        out->role = account->role;
        out->address = arena_strdup(arena, ip_format(client, address));
    }
    pthread_mutex_unlock(&guard->lock);
    return status;
}

/* An account's oldest sign-in makes way for its newest, so none can crowd out another's. */
static void make_room(struct guard *guard, const struct account *account) {
    struct sign_in *oldest = NULL;
    size_t count = 0;
    TABLE_EACH(struct sign_in, sign_in, &guard->sign_ins) {
        if (sign_in->until <= clock_steady()) {
            table_remove(&guard->sign_ins, sign_in);
        } else if (memcmp(sign_in->token_digest, account->digest, TOKEN_DIGEST_SIZE) == 0) {
            oldest = oldest ?: sign_in;
            count++;
        }
    }
    if (count >= SIGN_INS_AN_ACCOUNT)
        table_remove(&guard->sign_ins, oldest);
}

static const char *cookie_header(const struct guard *guard, struct MHD_Connection *connection,
                                 const char *value, nanos life, struct arena *arena) {
    bool secure = guard->tls || text_starts(request_header(connection, "Origin") ?: "", "https:");
    return arena_printf(arena, "%s=%s; Max-Age=%jd; HttpOnly; SameSite=Strict%s",
                        guard->cookie_name, value, (intmax_t)(life / SECOND),
                        secure ? "; Secure" : "");
}

unsigned guard_sign_in(struct guard *guard, struct MHD_Connection *connection, const char *token,
                       struct arena *arena, const char **cookie, struct error *error) {
    char secret[SECRET_SIZE];
    if (!make_secret(secret, error))
        return MHD_HTTP_INTERNAL_SERVER_ERROR;
    const struct account *account = NULL;
    pthread_mutex_lock(&guard->lock);
    unsigned status = check_token(guard, client_of(connection), token, &account, error);
    if (account) {
        make_room(guard, account);
        uint8_t digest[TOKEN_DIGEST_SIZE];
        secret_digest(secret, digest);
        struct sign_in *sign_in =
            table_get(&guard->sign_ins, digest, sizeof digest, sizeof *sign_in, NULL);
        memcpy(sign_in->token_digest, account->digest, TOKEN_DIGEST_SIZE);
        sign_in->until = clock_steady() + SIGN_IN_LASTS;
        *cookie = cookie_header(guard, connection, secret, SIGN_IN_LASTS, arena);
    }
    pthread_mutex_unlock(&guard->lock);
    return status;
}

const char *guard_sign_out(struct guard *guard, struct MHD_Connection *connection,
                           struct arena *arena) {
    pthread_mutex_lock(&guard->lock);
    struct sign_in *sign_in = sign_in_of(guard, connection);
    if (sign_in)
        table_remove(&guard->sign_ins, sign_in);
    pthread_mutex_unlock(&guard->lock);
    return cookie_header(guard, connection, "", 0, arena);
}
