/* The times that some input covers, as stretches with a hole of over a day between each two. A
 * night without records is no hole. A zeroed struct is empty. */
#pragma once
#include "parsers/base/base.h"

struct span {
    nanos first, last;
};

struct stretches {
    struct span *items; /* in order of time */
    size_t count;
};

/* In any order, and quickest in order of time. A span that starts at 0 is unknown, and ignored. */
void stretches_add(struct stretches *stretches, struct span span);
void stretches_free(struct stretches *stretches);
