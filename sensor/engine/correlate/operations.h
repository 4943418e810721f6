/* Joins what a server's own log says was done to the connection or the command that did it. */
#pragma once
#include "sensor/engine/correlate/model.h"
#include "sensor/facts/operation.h"

/* How long after a connection's last known activity a server's record is still joined to it. */
#define CONNECTION_REACH HOUR

/* Runs once connections have their owners. A record that joins nothing has no owner and no asset,
 * so no session takes it. */
void operations_join(struct host_model *host);
