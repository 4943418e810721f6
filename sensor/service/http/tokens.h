/* The bearer tokens of the listeners, kept as digests. Any thread. */
#pragma once
#include <pthread.h>

#include "sensor/policy/config/config.h"

enum { TOKEN_DIGEST_SIZE = 32 };

/* A zeroed struct may report anything. */
struct token_scope {
    size_t number; /* its place in listen.tokens, from 1 */
    struct text_list hosts;
    struct target_list addresses;
    const char *site; /* or NULL */
};

static inline bool scope_is_limited(const struct token_scope *scope) {
    return scope->hosts.count || scope->addresses.network_count;
}

struct bearer_token {
    uint8_t digest[TOKEN_DIGEST_SIZE];
    struct token_scope scope;
};

/* A zeroed struct is empty. Free its arena. */
struct token_set {
    struct bearer_token *items;
    size_t count;
    struct arena arena;
};

struct bearer_tokens {
    pthread_mutex_t lock;
    struct token_set set;
};

enum token_verdict { TOKEN_ACCEPTED, TOKEN_REFUSED, TOKEN_NONE_CONFIGURED };

void secret_digest(const char *secret, uint8_t out[TOKEN_DIGEST_SIZE]);
/* The token in an Authorization header. NULL for no header, or one of another scheme. */
const char *bearer_secret(const char *authorization);

MUST_USE bool token_set_read(struct token_set *out, const struct config *config,
                             struct error *error);
void tokens_replace(struct bearer_tokens *tokens, struct token_set set); /* takes over `set` */
/* `authorization` is the header, or NULL. Copies the token's scope into `arena`. */
enum token_verdict tokens_check(struct bearer_tokens *tokens, const char *authorization,
                                struct arena *arena, struct token_scope *scope);
