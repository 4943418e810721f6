/* Prints the CPU time of the rules' hot calls, each also as a multiple of one SipHash of a command
 * line, which makes figures from different machines comparable. */
#include <stdio.h>

#include "parsers/base/text.h"
#include "sensor/base/clock.h"
#include "sensor/base/hash.h"
#include "sensor/policy/rules/rules.h"

enum { ROUNDS = 20000, REPEATS = 5 };

static const struct event_process processes[] = {
    {.name = "ls", .path = "/usr/bin/ls", .command_line = "ls -la src"},
    {.name = "git", .path = "/usr/bin/git", .command_line = "git status --porcelain"},
    {.name = "grep", .path = "/usr/bin/grep", .command_line = "grep -rn TODO app lib"},
    {.name = "sh", .path = "/usr/bin/dash", .command_line = "sh -c 'cd api && make -j8'"},
    {.name = "node", .path = "/usr/bin/node", .command_line = "node scripts/build.js --watch"},
    {.name = "python3", .path = "/usr/bin/python3.12", .command_line = "python3 -m pytest -q"},
    {.name = "sleep", .path = "/usr/bin/sleep", .command_line = "sleep 5"},
    {.name = "gcc",
     .path = "/usr/bin/x86_64-linux-gnu-gcc-12",
     .command_line = "gcc -O2 -Wall -Iinclude -c src/cart.c -o build/cart.o"}};
static const char *const names[] = {
    "www.example.com", "fonts.gstatic.com",  "api.anthropic.com", "s3.eu-west-1.amazonaws.com",
    "github.com",      "www.googleapis.com", "wiki.corp.example", "a.b.cdn.example.net"};
static const char *const paths[] = {"/home/ana/shop/app/cart.rb",
                                    "/home/ana/shop/log/test.log",
                                    "/home/ana/shop/.git/index",
                                    "/tmp/ccA1.s",
                                    "/home/ana/shop/node_modules/a/index.js",
                                    "/var/log/syslog",
                                    "/home/ana/.cache/a/b",
                                    "/home/ana/shop/build/cart.o"};

enum call { HASH, NAME, PROCESS, FILE_WRITE, JUDGE, REDACT };

static uint64_t call_once(enum call call, const struct rules *rules, size_t i,
                          struct arena *arena) {
    struct event_process process = processes[i];
    process.cwd = "/home/ana/shop";
    arena_reset(arena);
    switch (call) {
    case HASH:
        return hash_bytes(0, process.command_line, strlen(process.command_line));
    case NAME:
        return rules_provider(rules, names[i], strlen(names[i])) != NULL;
    case PROCESS:
        return rules_match_process(rules, &process, false).role;
    case FILE_WRITE:
        return rules_judge_file(rules, &(struct event_file){FILE_WRITTEN, .path = paths[i]},
                                &process, false, arena)
            .signal;
    case JUDGE:
        return rules_judge_process(rules, &process, &(struct command_context){0}, arena).count;
    default:
        return strlen(rules_redact_command(rules, &process, false, arena));
    }
}

static double best_time(enum call call, const struct rules *rules) {
    static volatile uint64_t sink;
    struct arena arena = {0};
    nanos best = TIME_NEVER;
    for (unsigned repeat = 0; repeat < REPEATS; repeat++) {
        nanos start = clock_read(CLOCK_THREAD_CPUTIME_ID);
        for (size_t round = 0; round < ROUNDS; round++)
            sink += call_once(call, rules, round % COUNT(processes), &arena);
        nanos spent = clock_read(CLOCK_THREAD_CPUTIME_ID) - start;
        best = MIN(best, spent);
    }
    arena_free(&arena);
    return (double)best / ROUNDS;
}

int main(void) {
    static const char *const labels[] = {"hash a command line", "match a host name",
                                         "match a process",     "judge a written file",
                                         "judge a command",     "redact a command"};
    const char *set = "protected=[{name: db, match: ['*.prod.corp.example', 10.90.0.0/16]}]";
    struct error error;
    struct config *config = config_load(NULL, (struct text_list){&set, 1}, &error);
    nanos start = clock_read(CLOCK_THREAD_CPUTIME_ID);
    struct rules *rules = config ? rules_load(config, (struct text_list){0}, &error) : NULL;
    if (!rules) {
        puts(error.text);
        return 1;
    }
    printf("%-22s %7.1f ms\n", "load the rules",
           (double)(clock_read(CLOCK_THREAD_CPUTIME_ID) - start) / MILLISECOND);
    double unit = best_time(HASH, rules);
    for (enum call call = HASH; call <= REDACT; call++) {
        double time = call == HASH ? unit : best_time(call, rules);
        printf("%-22s %7.0f ns %7.1fx\n", labels[call], time, time / unit);
    }
    rules_free(rules);
    config_free(config);
    return 0;
}
