#include "sensor/policy/signals.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "parsers/base/text.h"
#include "sensor/base/hash.h"

enum { NAME_SIZE = 32 };

/* Names are only ever added, so readers need no lock. */
static char names[SIGNAL_LIMIT][NAME_SIZE] = {
    "",           "harness", "sandbox",    "instructions",   "edits",
    "validation", "llm",     "agent_loop", "overprivileged", "credentials",
    "publish",    "egress",  "production", "destructive",    "freeze"};
static atomic_uint name_count = SIGNALS_FIXED;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

const char *signal_name(enum signal signal) {
    return signal ? names[signal] : NULL;
}

enum signal signal_named(const char *name) {
    for (unsigned i = 1, count = name_count; i < count; i++)
        if (text_equal(names[i], name))
            return (enum signal)i;
    return SIGNAL_NONE;
}

enum signal signal_register(const char *name) {
    size_t length = name ? strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;
    if (!length || name[length] || length >= NAME_SIZE)
        return SIGNAL_NONE;
    pthread_mutex_lock(&adding);
    enum signal signal = signal_named(name);
    if (!signal && name_count < SIGNAL_LIMIT) {
        memcpy(names[name_count], name, length + 1);
        signal = (enum signal)name_count++;
    }
    pthread_mutex_unlock(&adding);
    return signal;
}

signal_set signals_registered(void) {
    return (UINT64_MAX >> (SIGNAL_LIMIT - name_count)) & ~SIGNAL_BIT(SIGNAL_NONE);
}

uint64_t signal_hash(enum signal signal) {
    return signal_is_fixed(signal) ? signal : hash_text(0, names[signal]);
}

int signal_order(enum signal a, enum signal b) {
    return signal_is_fixed(a) || signal_is_fixed(b) ? ORDER(a, b) : strcmp(names[a], names[b]);
}

enum signal signal_after(signal_set set, enum signal previous) {
    enum signal next = SIGNAL_NONE;
    for (; set; set &= set - 1) {
        enum signal each = (enum signal)__builtin_ctzll(set);
        if (signal_order(each, previous) > 0 && (!next || signal_order(each, next) < 0))
            next = each;
    }
    return next;
}
