/* libcurl, loaded when first needed: it brings some thirty libraries, and linking them would slow
 * the start of every command. */
#pragma once
#include <curl/curl.h>

#include "sensor/base/error.h"

#define CURL_FUNCTIONS(EACH)                                                                       \
    EACH(global_init)                                                                              \
    EACH(easy_init)                                                                                \
    EACH(easy_setopt)                                                                              \
    EACH(easy_perform)                                                                             \
    EACH(easy_getinfo)                                                                             \
    EACH(easy_strerror)                                                                            \
    EACH(easy_cleanup)                                                                             \
    EACH(slist_append)                                                                             \
    EACH(slist_free_all)

#define CURL_MEMBER(name) __typeof__(curl_##name) *name;
struct curl_library {
    CURL_FUNCTIONS(CURL_MEMBER)
};

const struct curl_library *curl_load(struct error *error); /* any thread */
