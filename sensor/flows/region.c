#include "sensor/flows/region.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, MAPPED_FROM = 256 << 10, HUGE_PAGE = 2 << 20 };

void *region_new(size_t size) {
    if (size < MAPPED_FROM) {
        void *region = aligned_alloc(CACHE_LINE, (size / CACHE_LINE + 1) * CACHE_LINE);
        return region ? memset(region, 0, size) : NULL;
    }
    void *region = mmap(NULL, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (region == MAP_FAILED)
        return NULL;
    if (size >= HUGE_PAGE) /* random access would otherwise miss the TLB for each packet */
        madvise(region, size, MADV_HUGEPAGE);
    return region;
}

void region_free(void *region, size_t size) {
    if (size < MAPPED_FROM)
        free(region);
    else if (region)
        munmap(region, size);
}
