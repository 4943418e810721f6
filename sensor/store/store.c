#include "sensor/store/store.h"

json_t *pointer_to_session(const json_t *message) {
    const char *id = record_text(message, "id"), *session = record_text(message, "session");
    if (!id || !session || text_equal(id, session))
        return NULL;
    return json_pack("{s:s, s:s}", "id", id, "session", session);
}
