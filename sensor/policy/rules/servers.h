/* The servers that a command's arguments name, and whether they are near or far. */
#pragma once
#include "sensor/policy/rules/walk.h"

struct server {
    char name[256]; /* lower case; an address as it was written */
    struct ip ip;   /* unknown for a name */
    uint16_t port;  /* 0 if neither the text nor its scheme tells */
    bool bucket;    /* the name is that of a store, as in s3://NAME */
};

/* Reads a URL, [USER@]HOST:PATH, \\HOST\SHARE or /dev/tcp/HOST/PORT; with `bare`, HOST alone too.
 */
bool server_read(const char *text, bool bare, struct server *out);
bool server_is_loopback(const struct server *server);
/* Loopback, a private address, a name of a private network, `internal`, or a protected asset. */
bool server_is_internal(const struct rules *rules, const struct server *server);
/* Whether the server that the invocation talks to is on loopback. `port` is 0 if it is unknown. */
bool invocation_is_on_loopback(struct walk *walk, struct invocation *invocation, uint16_t *port);
/* A whole text of digits from 1 to 65535, else 0. */
uint16_t port_read(const char *text, size_t length);
