/* Types and macros that the whole project shares. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF_LIKE(format_at, first) __attribute__((format(printf, format_at, first)))
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
/* -1, 0 or 1, for qsort. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

typedef int64_t nanos; /* a duration, or a time since the epoch; the time 0 means unknown */
#define MILLISECOND ((nanos)1000000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
/* Readers refuse later times, so adding a duration to a time cannot overflow. */
#define TIME_MAX (4102444800 * SECOND) /* 2100-01-01 */
#define TIME_NEVER (2 * TIME_MAX)

enum parse_status { PARSE_OK, PARSE_NEED_MORE, PARSE_OTHER, PARSE_BAD, PARSE_TOO_BIG };
