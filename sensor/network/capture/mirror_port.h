#pragma once
#include "sensor/base/error.h"

/* Whether nothing on this machine uses the interface, so that dropping in its driver harms nobody:
 * it has no address but IPv6's link-local one, is in no bridge or bond, and carries no VLAN or
 * other device. */
MUST_USE bool mirror_port_check(const char *interface, struct error *error);
