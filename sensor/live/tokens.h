/* The bearer tokens of the listeners, kept as digests. Any thread. */
#pragma once
#include <pthread.h>

#include "sensor/config/config.h"

enum { TOKEN_DIGEST_SIZE = 32 };

struct token {
    uint8_t digest[TOKEN_DIGEST_SIZE];
    struct text_list hosts;
};

/* A zeroed struct is empty. Free its arena. */
struct token_set {
    struct token *items;
    size_t count;
    struct arena arena;
};

struct tokens {
    pthread_mutex_t lock;
    struct token_set set;
};

enum token_verdict { TOKEN_ACCEPTED, TOKEN_REFUSED, TOKEN_NONE_CONFIGURED };

MUST_USE bool token_set_read(struct token_set *out, const struct config *config,
                             struct error *error);
void tokens_replace(struct tokens *tokens, struct token_set set); /* takes over `set` */
/* `authorization` is the header, or NULL. Copies the token's host patterns into `arena`. */
enum token_verdict tokens_check(struct tokens *tokens, const char *authorization,
                                struct arena *arena, struct text_list *hosts);
