#include "sensor/service/console/accounts.h"

#include <openssl/crypto.h>

#include "sensor/output/view.h"

enum { SHORTEST_TOKEN = 16 };

const struct account *account_with_token(const struct accounts *accounts,
                                         const uint8_t digest[TOKEN_DIGEST_SIZE]) {
    VIEW_EACH(account, *accounts)
        if (account->has_token && CRYPTO_memcmp(digest, account->digest, TOKEN_DIGEST_SIZE) == 0)
            return account;
    return NULL;
}

const struct account *account_named(const struct accounts *accounts, const char *name) {
    VIEW_EACH(account, *accounts)
        if (text_glob(account->name, name))
            return account;
    return NULL;
}

/* Whoever only runs the console may have no right to read a feed's token, which is no fault. */
static bool is_feed_token(const struct config *config, const char *token, struct arena *secrets) {
    for (size_t i = 0; i < config->listen.token_count; i++) {
        const char *other;
        struct error unused;
        if (secret_read(&config->listen.tokens[i].token, secrets, &other, &unused) &&
            text_equal(other, token))
            return true;
    }
    return false;
}

static bool add_account(struct accounts *accounts, const char *name, enum console_role role,
                        const char *token, struct error *error) {
    struct account account = {arena_strdup(&accounts->arena, name), role, token != NULL, {0}};
    if (token && strlen(token) < SHORTEST_TOKEN)
        return error_set(error,
                         "the console token of %s has under %d characters; make one with 'openssl "
                         "rand -hex 24'",
                         name, SHORTEST_TOKEN);
    if (token)
        secret_digest(token, account.digest);
    const struct account *twin = token ? account_with_token(accounts, account.digest) : NULL;
    if (twin)
        return error_set(error, "%s and %s have the same console token; give each their own",
                         twin->name, name);
    ARENA_PUSH(&accounts->arena, accounts->items, accounts->count, account);
    return true;
}

static bool read_account(struct accounts *accounts, const struct config *config,
                         const struct console_account *given, struct error *error) {
    struct arena secrets = {0};
    const char *token;
    bool read = secret_read(&given->token, &secrets, &token, error) &&
                (!token || !is_feed_token(config, token, &secrets) ||
                 error_set(error, "the console token of %s is also a feed's; give it another",
                           given->name)) &&
                add_account(accounts, given->name, given->role, token, error);
    arena_free(&secrets);
    return read;
}

bool accounts_read(struct accounts *out, const struct config *config, const char *starter,
                   const char *starter_token, struct error *error) {
    const struct console_config *console = &config->console;
    *out = (struct accounts){0};
    struct arena *arena = &out->arena;
    VIEW_EACH(name, console->names)
        ARENA_PUSH(arena, out->names.items, out->names.count, arena_strdup(arena, *name));
    out->proxies.network_count = console->proxies.network_count;
    out->proxies.networks = arena_copy(arena, console->proxies.networks,
                                       console->proxies.network_count * sizeof(struct network));
    out->proxy_header = arena_strdup(arena, console->proxy_header);
    bool read = console->account_count ||
                (starter_token ? add_account(out, starter, CONSOLE_ANALYST, starter_token, error)
                               : error_set(error, "console.accounts lists nobody; to run without "
                                                  "accounts, restart"));
    for (size_t i = 0; read && i < console->account_count; i++)
        read = read_account(out, config, &console->accounts[i], error);
    if (!read)
        arena_free(arena);
    return read;
}
