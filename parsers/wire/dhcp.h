/* DHCP for IPv4 (RFC 2131, 2132, 4702). */
#pragma once
#include "parsers/wire/host_name.h"

enum { DHCP_SERVER_PORT = 67 };

struct dhcp_lease {
    struct ip address;
    nanos length;          /* 0 where the client gives the address up */
    struct host_name name; /* what the client calls itself; may be empty */
};

/* Remembers the names of the last 1,024 clients, since a server's ACK seldom repeats the
 * name in the REQUEST. It must see both, though their addresses differ. About 280 KB. */
struct dhcp_reader;

struct dhcp_reader *dhcp_reader_new(void);         /* NULL if it cannot allocate */
void dhcp_reader_free(struct dhcp_reader *reader); /* accepts NULL */
/* Takes a UDP payload from either side. PARSE_OK: it grants or ends a lease. PARSE_NEED_MORE: it
 * is another DHCP message. */
MUST_USE enum parse_status dhcp_read(struct dhcp_reader *reader, struct cursor datagram,
                                     struct dhcp_lease *out);
