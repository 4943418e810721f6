#include "sensor/output/sinks/curl.h"

#include <dlfcn.h>
#include <pthread.h>

static struct curl_library library;
static struct error problem;

static void load(void) {
    static const char *const names[] = {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl-nss.so.4"};
    void *handle = NULL;
    for (size_t i = 0; i < COUNT(names) && !handle; i++)
        handle = dlopen(names[i], RTLD_NOW | RTLD_LOCAL);
    bool whole = handle != NULL;
#define FIND(name)                                                                                 \
    whole = whole && (library.name = (__typeof__(library.name))dlsym(handle, "curl_" #name));
    CURL_FUNCTIONS(FIND)
    if (!whole || library.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        error_set(&problem, "cannot load libcurl.so.4; install the libcurl4 package");
}

const struct curl_library *curl_load(struct error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!*problem.text)
        return &library;
    *error = problem;
    return NULL;
}
