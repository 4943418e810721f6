/* What the fuzz targets of packets and wire formats share. */
#pragma once
#include <stdlib.h>

#include "parsers/wire/host_name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds) {
    if (!holds)
        abort();
}

static inline void require_clean_text(const char *text) {
    require(strlen(text) <= HOST_NAME_LONGEST);
    for (; *text; text++)
        require(*text > ' ' && *text < 0x7f && !(*text >= 'A' && *text <= 'Z'));
}

static inline void require_clean_name(const struct host_name *name) {
    require(strlen(name->text) == name->length);
    require_clean_text(name->text);
}

/* A copy of exactly that size, so that a sanitizer sees a read past its end. */
static inline uint8_t *exact_copy(struct cursor bytes) {
    uint8_t *copy = malloc(MAX(bytes.left, 1));
    require(copy);
    return bytes.left ? memcpy(copy, bytes.at, bytes.left) : copy;
}

/* Takes one of the parts that an input is made of: two bytes of length, then what there is. */
static inline struct cursor take_part(struct cursor *input) {
    size_t size = cursor_uint(input, 2);
    return cursor_take(input, MIN(size, input->left));
}
