/* Prints the CPU time of opening one QUIC Initial packet with our AES and SHA-256 code, and with
 * OpenSSL's in its place. Each packet has keys of its own, so setting them up is most of the work.
 */
#include <stdio.h>

#include "parsers/wire/aes.h"
#include "parsers/wire/quic_keys.h"
#include "sensor/base/clock.h"

enum { ROUNDS = 20000, REPEATS = 7, PACKET_SIZE = 1200, HEADER_SIZE = 20 };

static double microseconds(bool openssl, bool decrypt) {
    static uint8_t packet[PACKET_SIZE], plain[PACKET_SIZE];
    struct quic_schedule schedule;
    quic_schedule_init(&schedule, openssl);
    struct aes *aes = aes_new(openssl);
    nanos best = TIME_NEVER;
    for (int repeat = 0; aes && repeat < REPEATS; repeat++) {
        nanos start = clock_read(CLOCK_THREAD_CPUTIME_ID);
        for (uint64_t id = 0; id < ROUNDS; id++) {
            struct quic_keys keys;
            quic_derive_keys(&schedule, QUIC_V1, cursor_of(&id, sizeof id), &keys);
            if (!decrypt)
                continue;
            aes_set_key(aes, keys.header_key);
            aes_encrypt_block(aes, packet, plain);
            aes_set_key(aes, keys.key);
            if (!aes_gcm_open(aes, keys.iv, cursor_of(packet, HEADER_SIZE),
                              cursor_of(packet, sizeof packet), NULL, plain))
                puts("a packet could not be opened");
        }
        best = MIN(best, clock_read(CLOCK_THREAD_CPUTIME_ID) - start);
    }
    aes_free(aes);
    return (double)best / ROUNDS / 1000;
}

static void print(const char *step, double ours, double openssl) {
    printf("%-24s %.2f us, with OpenSSL %.2f us, %.1f times as long\n", step, ours, openssl,
           openssl / ours);
}

int main(void) {
    double ours = microseconds(false, false), openssl = microseconds(true, false);
    print("SHA-256, for the keys:", ours, openssl);
    print("AES, for the packet:", microseconds(false, true) - ours,
          microseconds(true, true) - openssl);
    return 0;
}
