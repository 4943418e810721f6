#include "parsers/base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *memory) {
    if (!memory) {
        fputs("agenttap: out of memory; lower limits.memory or give the process more\n", stderr);
        _Exit(1);
    }
    return memory;
}

void *must_alloc(size_t size) {
    return checked(calloc(1, size ? size : 1));
}

void *must_realloc(void *memory, size_t size) {
    return checked(realloc(memory, size ? size : 1));
}

char *must_strdup(const char *text) {
    return text ? checked(strdup(text)) : NULL;
}
