/* Runs the stores in memory, in SQLite and in a real Redis through the same cases. Each case has
 * its own prefix or subfolder.
 *   store_contract REDIS-URL FOLDER */
#include <signal.h>

#include "tests/tools/store_contract/rig.h"

int main(int argc, char **argv) {
    struct error error = {"usage: store_contract REDIS-URL FOLDER"};
    config = argc == 3 ? config_load(NULL, (struct text_list){0}, &error) : NULL;
    if (!config) {
        log_line("%s", error.text);
        return EXIT_FAILURE;
    }
    signal(SIGPIPE, SIG_IGN);
    config->redis.url = argv[1];
    parent_folder = argv[2];
    int failures = test_partitions() + test_documents() + test_processes();
    config_free(config);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
