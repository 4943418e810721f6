/* Allocation for memory that a cap already bounds: failure ends the process with status 1.
 * Where traffic alone decides the size, use malloc and handle NULL. */
#pragma once
#include "parsers/base/base.h"

void *must_alloc(size_t size) __attribute__((returns_nonnull)); /* zeroed */
void *must_realloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *must_strdup(const char *text); /* NULL gives NULL */
