/* Finds the address of a host whose feed gives only the far end of its sockets, as auditd does. It
 * compares those sockets with the wire's connections in server, port and time, and claims the
 * address that keeps matching better than any other. The engine weighs the claims of all hosts,
 * which other processes may have made. When full, it forgets the oldest calls. */
#pragma once
#include "sensor/endpoint/processes/types.h"

/* `by_agent` says that an agent made the connection, so that a call to a provider is expected. */
void matching_add_socket(struct tracker *tracker, struct source *source, struct endpoint server,
                         struct citation cited, bool by_agent);
void matching_add_connection(struct tracker *tracker, const struct fact *connection);
/* Makes the claims that what was added since the last call supports. */
void matching_decide(struct tracker *tracker);
void matching_forget(struct tracker *tracker, struct source *source);
void matching_expire(struct tracker *tracker, nanos horizon);
void matching_keep_citations(struct tracker *tracker); /* for citations_sweep() */
void matching_free(struct tracker *tracker);
