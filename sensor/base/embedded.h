/* Files that the build compiles into the binary. Each array ends with a NULL name. */
#pragma once

struct embedded_file {
    const char *name; /* relative to the project's root */
    const char *text;
};

extern const struct embedded_file embedded_rules[];   /* the rules folder */
extern const struct embedded_file embedded_report[];  /* sensor/output/report/assets */
extern const struct embedded_file embedded_console[]; /* sensor/service/console/assets */
extern const struct embedded_file embedded_scripts[]; /* the Lua of sensor/store/redis */

#define EMBED(label, path)                                                                         \
    __asm__(".pushsection .rodata\n.globl " #label "\n.hidden " #label "\n" #label                 \
            ": .incbin \"" path "\"\n.byte 0\n.popsection");                                       \
    extern const char label[]
