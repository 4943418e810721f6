/* Redis URLs:
 *   redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]          rediss:// for TLS
 *   unix://[[USER]:PASSWORD@]/PATH[?db=DB]              also redis+unix:// and a bare /PATH
 *   redis+sentinel://[[USER]:PASSWORD@]HOST[:PORT],.../MASTER[/DB]
 * Any of them takes ?db=, ?user= and ?password=. No error quotes the URL, which may hold a secret.
 */
#pragma once
#include "parsers/base/arena.h"
#include "sensor/base/error.h"

enum { REDIS_PORT = 6379, SENTINEL_PORT = 26379 };

struct redis_address {
    const char *host; /* a path where the port is 0 */
    int port;
};

struct redis_url {
    struct redis_address server; /* unset with sentinels */
    struct redis_address *sentinels;
    size_t sentinel_count;
    const char *master;
    const char *user, *password;
    const char *lone_word; /* of WORD@HOST, which clients read as either */
    unsigned database;
    bool tls;
};

MUST_USE bool redis_url_parse(const char *text, struct arena *arena, struct redis_url *out,
                              struct error *error);
/* HOST, HOST:PORT or [IPV6]:PORT. */
MUST_USE bool redis_address_parse(const char *text, int default_port, struct arena *arena,
                                  struct redis_address *out);
