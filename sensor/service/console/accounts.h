/* Who may use the console, and by which names and proxies it is reached. It copies what it needs of
 * the config, and keeps tokens as digests. */
#pragma once
#include "sensor/policy/config/config.h"
#include "sensor/service/http/tokens.h"

struct account {
    const char *name;
    enum console_role role;
    bool has_token;
    uint8_t digest[TOKEN_DIGEST_SIZE];
};

/* Free its arena. */
struct accounts {
    struct account *items;
    size_t count;
    struct text_list names;
    struct target_list proxies;
    const char *proxy_header;
    struct arena arena;
};

/* Where the config lists no account, there is one analyst, `starter`, with `starter_token`. */
MUST_USE bool accounts_read(struct accounts *out, const struct config *config, const char *starter,
                            const char *starter_token, struct error *error);
/* Both give NULL where there is none. */
const struct account *account_with_token(const struct accounts *accounts,
                                         const uint8_t digest[TOKEN_DIGEST_SIZE]);
const struct account *account_named(const struct accounts *accounts, const char *name);
