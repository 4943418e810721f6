#include "sensor/cli/console_command.h"

static bool load(const struct cli *cli, struct console_settings *out, struct error *error) {
    return cli_read_settings(cli, &out->config, &out->rules, error);
}

struct console *console_command_open(const struct cli *cli, struct text_list from) {
    struct console_settings settings;
    struct error error;
    struct console *console =
        load(cli, &settings, &error) ? console_open(settings, from, &error) : NULL;
    if (!console)
        log_line("%s", error.text);
    return console;
}

bool console_command_reload(const struct cli *cli, struct console *console) {
    struct console_settings settings;
    struct error error;
    if (!console || (load(cli, &settings, &error) && console_reload(console, settings, &error)))
        return true;
    log_line("the console keeps its old settings: %s", error.text);
    return false;
}
