/* The tables of the SQLite store. A change to them needs a new format, a migration in database.c
 * and a new sample in tests/unit/stored. */
#pragma once

#define SQLITE_STORE_APPLICATION 1097290864 /* "AgTp", in the file's header */
#define SQLITE_STORE_FORMAT 1

extern const char sqlite_schema[];
