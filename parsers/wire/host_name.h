/* Host names as the sensor compares them: lower case, with no port or final dot. */
#pragma once
#include "parsers/base/cursor.h"
#include "parsers/base/ip.h"

enum { HOST_NAME_LONGEST = 253 };

/* Parsers write only what is in use, so there is no need to zero one first. */
struct host_name {
    size_t length;  /* 0 where there is no name */
    char text[256]; /* ends in a NUL */
};

static inline void host_name_clear(struct host_name *name) {
    name->length = 0;
    name->text[0] = '\0';
}

/* False, with `out` cleared, unless `text` is 1 to 253 bytes of printable ASCII without spaces.
 * That is looser than a host name's grammar, because clients are. */
bool host_name_fold(struct cursor text, struct host_name *out);
/* Reads "name", "name:port" or "[address]:port". `port` is 0 where there is none. */
bool host_name_from_authority(struct cursor authority, struct host_name *out, uint16_t *port);
void host_name_from_ip(struct ip ip, struct host_name *out);
