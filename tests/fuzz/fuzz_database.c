#include <stdlib.h>

#include "tests/unit/conversation.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    free(conversation_read(cursor_of(data, size), SIZE_MAX));
    free(conversation_read(cursor_of(data, size), 1 + size % 13));
    return 0;
}
