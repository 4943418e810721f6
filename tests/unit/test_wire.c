/* Published vectors, and the fast paths against plain ones. */
#include <openssl/evp.h>
#include <stdlib.h>

#include "parsers/base/text.h"
#include "parsers/wire/aes.h"
#include "parsers/wire/community_id.h"
#include "parsers/wire/dns.h"
#include "parsers/wire/ja4.h"
#include "parsers/wire/quic_keys.h"
#include "tests/unit/unit.h"

static struct cursor from_hex(const char *hex, uint8_t *out) {
    size_t size = strlen(hex) / 2;
    for (size_t i = 0; i < size; i++)
        out[i] = (uint8_t)strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    return cursor_of(out, size);
}

/* RFC 9001 appendix A.1, RFC 9369 appendix A.1, and draft 29. */
static void quic_keys_match_the_specifications(void **state) {
    (void)state;
    static const struct {
        uint32_t version;
        const char *keys;
    } rows[] = {
        {1, "1f369613dd76d5467730efcbe3b1a22dfa044b2f42a3fd3b46fb255c"
            "9f50449e04a0e810283a1e9933adedd2"},
        {0x6b3343cf, "8b1a0bc121284290a29e0971b5cd045d91f73e2351d8fa91660e909f"
                     "45b95e15235d6f45a6b19cbcb0294ba9"},
        {0xff00001d, "175257a31eb09dea9366d8bb79ad80ba6b26114b9cba2b63a9e8dd4f"
                     "9ddd12c994c0698b89374a9c077a3077"},
    };
    for (size_t run = 0; run < 2 * COUNT(rows); run++) {
        size_t i = run / 2;
        struct quic_schedule schedule;
        quic_schedule_init(&schedule, run % 2);
        uint8_t id[8], expected[sizeof(struct quic_keys)];
        struct quic_keys keys;
        quic_derive_keys(&schedule, quic_family_of(rows[i].version),
                         from_hex("8394c8f03e515708", id), &keys);
        assert_memory_equal(&keys, from_hex(rows[i].keys, expected).at, sizeof keys);
    }
}

static void fill(uint8_t *bytes, size_t size, uint64_t *random) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)random_next(random);
}

static void both_ciphers_open_what_libcrypto_seals(void **state) {
    (void)state;
    struct aes *ciphers[] = {aes_new(false), aes_new(true)};
    EVP_CIPHER_CTX *sealer = EVP_CIPHER_CTX_new();
    uint64_t random = 1;
    for (int size = 0, made; size < 600; size++) {
        uint8_t key[AES_SIZE], nonce[GCM_NONCE_SIZE], header[150], tag[GCM_TAG_SIZE] = {0};
        uint8_t plain[600], sealed[600], opened[600];
        struct cursor associated = cursor_of(header, random_below(&random, sizeof header));
        fill(key, sizeof key, &random);
        fill(nonce, sizeof nonce, &random);
        fill(header, sizeof header, &random);
        fill(plain, sizeof plain, &random);
        assert_true(EVP_EncryptInit_ex(sealer, EVP_aes_128_gcm(), NULL, key, nonce) &&
                    EVP_EncryptUpdate(sealer, NULL, &made, header, (int)associated.left) &&
                    EVP_EncryptUpdate(sealer, sealed, &made, plain, size) &&
                    EVP_EncryptFinal_ex(sealer, opened, &made) &&
                    EVP_CIPHER_CTX_ctrl(sealer, EVP_CTRL_GCM_GET_TAG, sizeof tag, tag));
        struct cursor text = cursor_of(sealed, (size_t)size);
        for (size_t i = 0; i < COUNT(ciphers); i++) {
            memset(opened, 0, sizeof opened);
            aes_set_key(ciphers[i], key);
            assert_true(aes_gcm_open(ciphers[i], nonce, associated, text, tag, opened));
            assert_memory_equal(opened, plain, text.left);
            tag[size % GCM_TAG_SIZE] ^= 1;
            assert_false(aes_gcm_open(ciphers[i], nonce, associated, text, tag, opened));
            tag[size % GCM_TAG_SIZE] ^= 1;
        }
    }
    EVP_CIPHER_CTX_free(sealer);
    aes_free(ciphers[0]);
    aes_free(ciphers[1]);
}

/* The example in FoxIO's specification, shuffled and with GREASE. */
static void ja4_matches_the_specification(void **state) {
    (void)state;
    uint8_t ciphers[64], extensions[256];
    struct tls_hello hello = {
        .version = 0x0303,
        .ciphers =
            from_hex("1a1a130113021303c02bc02fc02cc030cca9cca8c013c014009c009d002f0035", ciphers),
        .extensions =
            from_hex("2a2a0000001b00000000000000330000001000050003026832446900000017000000"
                     "2d0000000d0012001004030804040105030805050108060601"
                     "000500000023000000120000002b0007063a3a03040303"
                     "ff010000000b0000000a000000150000",
                     extensions)};
    char ja4[JA4_SIZE];
    assert_string_equal(ja4_fingerprint(&hello, TRANSPORT_TCP, ja4),
                        "t13d1516h2_8daaf6152771_e5627efa2ab1");
}

static void community_ids_match_the_specification(void **state) {
    (void)state;
    static const struct {
        uint8_t transport;
        const char *a, *b;
        uint16_t a_port, b_port;
        const char *id;
    } rows[] = {
        {17, "192.168.1.52", "8.8.8.8", 54585, 53, "1:d/FP5EW3wiY1vCndhwleRRKHowQ="},
        {6, "2001:470:e5bf:dead:4957:2174:e82c:4887", "2607:f8b0:400c:c03::1a", 63943, 25,
         "1:/qFaeAR+gFe1KYjMzVDsMv+wgU4="},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct endpoint a = {.port = rows[i].a_port}, b = {.port = rows[i].b_port};
        assert_true(ip_parse(rows[i].a, &a.ip) && ip_parse(rows[i].b, &b.ip));
        char id[COMMUNITY_ID_SIZE];
        community_id(rows[i].transport, a, b, id);
        assert_string_equal(id, rows[i].id);
        community_id(rows[i].transport, b, a, id);
        assert_string_equal(id, rows[i].id);
    }
}

static void folding_treats_every_byte_alike_at_every_place(void **state) {
    (void)state;
    for (size_t length = 2; length <= 40; length++)
        for (size_t place = 0; place + 1 < length; place++)
            for (int byte = 0; byte < 256; byte++) {
                char text[41] = {0};
                memset(text, 'Q', length);
                text[place] = (char)byte;
                struct host_name name;
                bool fits = host_name_fold(cursor_of(text, length), &name);
                assert_int_equal(fits, byte > ' ' && byte < 0x7f);
                assert_string_equal(name.text, fits ? text_lower(text) : "");
            }
}

static size_t write_question(uint8_t *message, char *expected, uint64_t *random) {
    static const char usual[] = "abcXYZ019-_@[`{";
    size_t at = DNS_HEADER_SIZE, length = 0;
    for (size_t labels = 1 + random_below(random, 5); labels; labels--) {
        size_t size = message[at++] = (uint8_t)(1 + random_below(random, labels % 2 ? 63 : 9));
        for (; size; size--) {
            bool odd = random_below(random, 200) == 0;
            uint8_t byte = message[at++] = odd ? (uint8_t) ". \0\x7f\xc1"[random_below(random, 5)]
                                               : (uint8_t)usual[random_below(random, 15)];
            expected[length++] = (char)(odd ? '?' : ascii_lower((char)byte));
        }
        expected[length++] = labels > 1 ? '.' : '\0';
    }
    return at + 5;
}

static void a_question_is_read_whole_or_not_at_all(void **state) {
    (void)state;
    uint64_t random = 1;
    for (size_t i = 0; i < 5000; i++) {
        uint8_t message[300] = {[5] = 1};
        char expected[256];
        size_t size = write_question(message, expected, &random);
        struct dns_message read;
        assert_int_equal(dns_read_question(cursor_of(message, size), &read), PARSE_OK);
        assert_string_equal(read.name.text, expected);
        struct cursor cut = cursor_of(message, random_below(&random, size));
        assert_int_equal(dns_read_question(cut, &read), PARSE_NEED_MORE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quic_keys_match_the_specifications),
        cmocka_unit_test(both_ciphers_open_what_libcrypto_seals),
        cmocka_unit_test(ja4_matches_the_specification),
        cmocka_unit_test(community_ids_match_the_specification),
        cmocka_unit_test(folding_treats_every_byte_alike_at_every_place),
        cmocka_unit_test(a_question_is_read_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
