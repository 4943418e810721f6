/* Stands in for libFuzzer's main: runs a target once on every file of a folder. */
#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static int run_file(DIR *folder, const char *name) {
    struct stat info;
    if (fstatat(dirfd(folder), name, &info, 0) != 0 || !S_ISREG(info.st_mode))
        return 0;
    int fd = openat(dirfd(folder), name, O_RDONLY);
    uint8_t *data = malloc(info.st_size ? (size_t)info.st_size : 1);
    if (fd < 0 || !data || read(fd, data, (size_t)info.st_size) != info.st_size) {
        perror(name);
        exit(1);
    }
    close(fd);
    LLVMFuzzerTestOneInput(data, (size_t)info.st_size);
    free(data);
    return 1;
}

int main(int argc, char **argv) {
    DIR *folder = argc == 2 ? opendir(argv[1]) : NULL;
    if (!folder) {
        fprintf(stderr, "usage: %s CORPUS-FOLDER\n", argv[0]);
        return 2;
    }
    int ran = 0;
    for (struct dirent *entry; (entry = readdir(folder));)
        ran += run_file(folder, entry->d_name);
    closedir(folder);
    printf("%d inputs\n", ran);
    return ran == 0;
}
