/* What every unit test includes. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "parsers/base/base.h"

/* A seeded generator, so that a failing property test can be run again. */
uint64_t random_next(uint64_t *state);
size_t random_below(uint64_t *state, size_t bound);
