/* What the two halves of binding by matching agree on. A FACT_BINDING with TIE_MATCHED claims an
 * address for the time from its citation to `until`. With FACT_FAILED the address's connections
 * stopped matching after that, and with no strength the claim is taken back. */
#pragma once
#include "parsers/base/base.h"

/* How far a feed's clock may be from the wire's. */
#define MATCH_OFFSET (5 * SECOND)
/* The bits of evidence by which a match must beat its best rival. */
enum { MATCH_MARGIN = 4 };
