#include "sensor/service/http/tokens.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>

#define SCHEME "Bearer "

void secret_digest(const char *secret, uint8_t out[TOKEN_DIGEST_SIZE]) {
    SHA256((const uint8_t *)secret, strlen(secret), out);
}

const char *bearer_secret(const char *authorization) {
    if (!authorization || strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
        return NULL;
    const char *secret = authorization + strlen(SCHEME);
    return secret + strspn(secret, " ");
}

static struct token_scope copy_scope(struct arena *arena, struct token_scope given) {
    struct token_scope copy = {.number = given.number, .site = arena_strdup(arena, given.site)};
    for (size_t i = 0; i < given.hosts.count; i++)
        ARENA_PUSH(arena, copy.hosts.items, copy.hosts.count,
                   arena_strdup(arena, given.hosts.items[i]));
    for (size_t i = 0; i < given.addresses.network_count; i++)
        ARENA_PUSH(arena, copy.addresses.networks, copy.addresses.network_count,
                   given.addresses.networks[i]);
    return copy;
}

static bool add_token(struct token_set *set, const struct feed_token *given, struct arena *secrets,
                      struct error *error) {
    const char *secret;
    if (!secret_read(&given->token, secrets, &secret, error))
        return false;
    if (!secret || !*secret)
        return error_set(error, "token %zu of listen.tokens is empty", set->count + 1);
    struct token_scope scope = {set->count + 1, given->hosts, given->addresses, given->site};
    struct bearer_token token = {.scope = copy_scope(&set->arena, scope)};
    secret_digest(secret, token.digest);
    ARENA_PUSH(&set->arena, set->items, set->count, token);
    return true;
}

bool token_set_read(struct token_set *out, const struct config *config, struct error *error) {
    struct arena secrets = {0};
    bool read = true;
    *out = (struct token_set){0};
    for (size_t i = 0; read && i < config->listen.token_count; i++)
        read = add_token(out, &config->listen.tokens[i], &secrets, error);
    arena_free(&secrets);
    if (!read)
        arena_free(&out->arena);
    return read;
}

void tokens_replace(struct bearer_tokens *tokens, struct token_set set) {
    pthread_mutex_lock(&tokens->lock);
    arena_free(&tokens->set.arena);
    tokens->set = set;
    pthread_mutex_unlock(&tokens->lock);
}

enum token_verdict tokens_check(struct bearer_tokens *tokens, const char *authorization,
                                struct arena *arena, struct token_scope *scope) {
    uint8_t digest[TOKEN_DIGEST_SIZE];
    secret_digest(bearer_secret(authorization) ?: "", digest);

    pthread_mutex_lock(&tokens->lock);
    enum token_verdict verdict = tokens->set.count ? TOKEN_REFUSED : TOKEN_NONE_CONFIGURED;
    for (size_t i = 0; verdict == TOKEN_REFUSED && i < tokens->set.count; i++)
        if (CRYPTO_memcmp(digest, tokens->set.items[i].digest, sizeof digest) == 0) {
            *scope = copy_scope(arena, tokens->set.items[i].scope);
            verdict = TOKEN_ACCEPTED;
        }
    pthread_mutex_unlock(&tokens->lock);
    return verdict;
}
