#include <stdio.h>
#include <time.h>

#include "parsers/base/timestamp.h"

const char *time_format(nanos time, char out[TIME_TEXT_SIZE]) {
    time = MAX(time, 0);
    time_t seconds = (time_t)(time / SECOND);
    struct tm parts;
    size_t length = strftime(out, TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    snprintf(out + length, TIME_TEXT_SIZE - length, ".%06dZ", (int)(time % SECOND / 1000));
    return out;
}
