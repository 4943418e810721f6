#include "parsers/wire/digest.h"

#include "parsers/wire/ja4.h"

#include "parsers/wire/prefix.h"

enum { LIST_LONGEST = 1024, HASH_DIGITS = 12, COUNT_HIGHEST = 99 };

static const char hex_digits[] = "0123456789abcdef";

/* Code points without GREASE. No real client comes near the cap. */
struct list {
    size_t count;
    uint16_t values[LIST_LONGEST];
};

struct traits {
    uint32_t version;
    bool has_name;
    struct cursor protocols;
    size_t extension_count; /* with the two that `extensions` leaves out */
    struct list ciphers, extensions, signatures;
};

static void list_add(struct list *list, uint32_t value) {
    if (!tls_is_grease(value) && list->count < LIST_LONGEST)
        list->values[list->count++] = (uint16_t)value;
}

static void list_add_all(struct list *list, struct cursor values) {
    while (values.left >= 2)
        list_add(list, cursor_uint(&values, 2));
}

/* Shell sort: on a few dozen values it is several times as fast as qsort. */
static void list_sort(struct list *list) {
    static const size_t gaps[] = {109, 19, 5, 1};
    for (size_t round = 0; round < COUNT(gaps); round++)
        for (size_t gap = gaps[round], i = gap; i < list->count; i++) {
            uint16_t value = list->values[i];
            size_t at = i;
            for (; at >= gap && list->values[at - gap] > value; at -= gap)
                list->values[at] = list->values[at - gap];
            list->values[at] = value;
        }
}

static uint32_t highest_version(struct cursor versions, uint32_t otherwise) {
    uint32_t highest = 0;
    while (versions.left >= 2) {
        uint32_t version = cursor_uint(&versions, 2);
        if (!tls_is_grease(version))
            highest = MAX(highest, version);
    }
    return highest ? highest : otherwise;
}

static void read_traits(const struct tls_hello *hello, struct traits *out) {
    out->version = hello->version;
    out->has_name = false;
    out->protocols = cursor_of(NULL, 0);
    out->extension_count = out->ciphers.count = out->extensions.count = out->signatures.count = 0;
    list_add_all(&out->ciphers, hello->ciphers);
    for (struct cursor rest = hello->extensions; rest.left;) {
        uint32_t type = cursor_uint(&rest, 2);
        struct cursor data = cursor_sized(&rest, 2);
        out->extension_count += !tls_is_grease(type);
        if (type == TLS_EXTENSION_SERVER_NAME)
            out->has_name = true;
        else if (type == TLS_EXTENSION_ALPN)
            out->protocols = cursor_sized(&data, 2);
        else
            list_add(&out->extensions, type);
        if (type == TLS_EXTENSION_SUPPORTED_VERSIONS)
            out->version = highest_version(cursor_sized(&data, 1), out->version);
        else if (type == TLS_EXTENSION_SIGNATURE_ALGORITHMS)
            list_add_all(&out->signatures, cursor_sized(&data, 2));
    }
    list_sort(&out->ciphers);
    list_sort(&out->extensions);
}

static char *write_version(char *to, uint32_t version) {
    static const char *const names[] = {"s3", "10", "11", "12", "13"};
    return stpcpy(to, version - 0x0300 < COUNT(names) ? names[version - 0x0300] : "00");
}

static char *write_count(char *to, size_t count) {
    count = MIN(count, COUNT_HIGHEST);
    *to++ = hex_digits[count / 10];
    *to++ = hex_digits[count % 10];
    return to;
}

static char *write_protocol(char *to, struct cursor protocols) {
    struct cursor protocol = cursor_sized(&protocols, 1);
    if (protocol.left == 0)
        return stpcpy(to, "00");
    uint8_t first = protocol.at[0], last = protocol.at[protocol.left - 1];
    bool plain = (is_letter(first) || is_digit(first)) && (is_letter(last) || is_digit(last));
    *to++ = (char)(plain ? first : hex_digits[first >> 4]);
    *to++ = (char)(plain ? last : hex_digits[last & 15]);
    return to;
}

/* Hashes "002f,0035,...", with `lead` before it unless that is NUL. */
static void hash_list(SHA256_CTX *hash, char lead, const struct list *list) {
    char text[5 * LIST_LONGEST], *to = text;
    for (size_t i = 0; i < list->count; i++, lead = ',') {
        if (lead)
            *to++ = lead;
        unsigned value = list->values[i];
        for (int shift = 12; shift >= 0; shift -= 4)
            *to++ = hex_digits[value >> shift & 15];
    }
    SHA256_Update(hash, text, (size_t)(to - text));
}

/* `second` may be NULL. */
static char *write_hash(char *to, const struct list *first, const struct list *second) {
    uint8_t digest[SHA256_DIGEST_LENGTH] = {0};
    if (first->count) {
        SHA256_CTX hash;
        SHA256_Init(&hash);
        hash_list(&hash, '\0', first);
        if (second)
            hash_list(&hash, '_', second);
        SHA256_Final(digest, &hash);
    }
    *to++ = '_';
    for (size_t i = 0; i < HASH_DIGITS / 2; i++) {
        *to++ = hex_digits[digest[i] >> 4];
        *to++ = hex_digits[digest[i] & 15];
    }
    return to;
}

const char *ja4_fingerprint(const struct tls_hello *hello, uint8_t transport, char out[JA4_SIZE]) {
    struct traits traits;
    read_traits(hello, &traits);
    char *to = out;
    *to++ = transport == TRANSPORT_UDP ? 'q' : 't';
    to = write_version(to, traits.version);
    *to++ = traits.has_name ? 'd' : 'i';
    to = write_count(to, traits.ciphers.count);
    to = write_count(to, traits.extension_count);
    to = write_protocol(to, traits.protocols);
    to = write_hash(to, &traits.ciphers, NULL);
    to = write_hash(to, &traits.extensions, &traits.signatures);
    *to = '\0';
    return out;
}
