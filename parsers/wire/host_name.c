#include "parsers/wire/host_name.h"

#include "parsers/base/text.h"
#include "parsers/wire/prefix.h"

/* The compiler makes SSE2 or NEON of these, which every x86-64 and arm64 has. */
typedef int8_t block __attribute__((vector_size(16)));
typedef uint64_t halves __attribute__((vector_size(16)));

/* Folds two runs of 8 bytes, which may overlap. Returns non-zero lanes for bytes no name has. */
static inline block fold_pair(const uint8_t *from, char *to, size_t first, size_t second) {
    uint64_t low, high;
    memcpy(&low, from + first, sizeof low);
    memcpy(&high, from + second, sizeof high);
    block bytes = (block)(halves){low, high};
    halves folded = (halves)(bytes | ((bytes >= 'A') & (bytes <= 'Z') & 0x20));
    low = folded[0];
    high = folded[1];
    memcpy(to + first, &low, sizeof low);
    memcpy(to + second, &high, sizeof high);
    return (bytes <= ' ') | (bytes == 0x7f); /* bytes above 0x7f are negative */
}

static bool fold_long(const uint8_t *from, char *to, size_t length) {
    block odd = {0};
    size_t done = 0;
    for (; done + 16 < length; done += 16)
        odd |= fold_pair(from, to, done, done + 8);
    odd |= fold_pair(from, to, MIN(done, length - 8), length - 8);
    return (((halves)odd)[0] | ((halves)odd)[1]) == 0;
}

static bool fold_short(const uint8_t *from, char *to, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (from[i] <= ' ' || from[i] >= 0x7f)
            return false;
        to[i] = ascii_lower((char)from[i]);
    }
    return true;
}

bool host_name_fold(struct cursor text, struct host_name *out) {
    size_t length = text.left;
    if (length && text.at[length - 1] == '.')
        length--;
    if (length == 0 || length > HOST_NAME_LONGEST ||
        !(length >= 8 ? fold_long(text.at, out->text, length)
                      : fold_short(text.at, out->text, length))) {
        host_name_clear(out);
        return false;
    }
    out->length = length;
    out->text[length] = '\0';
    return true;
}

/* Cuts ":port" off the end, unless that is the last group of an address without brackets. */
static uint16_t cut_port(struct cursor *authority) {
    size_t digits_at = authority->left;
    while (digits_at && is_digit(authority->at[digits_at - 1]))
        digits_at--;
    if (digits_at < 2 || authority->at[digits_at - 1] != ':')
        return 0;
    size_t colon = digits_at - 1;
    if (authority->at[colon - 1] != ']' && memchr(authority->at, ':', colon))
        return 0;
    uint64_t port;
    bool valid =
        read_decimal(cursor_of(authority->at + digits_at, authority->left - digits_at), &port);
    authority->left = colon;
    return valid && port <= UINT16_MAX ? (uint16_t)port : 0;
}

bool host_name_from_authority(struct cursor authority, struct host_name *out, uint16_t *port) {
    *port = cut_port(&authority);
    if (authority.left >= 2 && authority.at[0] == '[' && authority.at[authority.left - 1] == ']')
        authority = cursor_of(authority.at + 1, authority.left - 2);
    bool is_path = authority.left && memchr(authority.at, '/', authority.left);
    return host_name_fold(is_path ? cursor_of(NULL, 0) : authority, out);
}

void host_name_from_ip(struct ip ip, struct host_name *out) {
    out->length = strlen(ip_format(ip, out->text));
}
