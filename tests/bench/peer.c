#include "peer.h"

#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file with no name, so that nothing is left behind. */
static FILE *open_scratch(const void *bytes, size_t size) {
    FILE *file = tmpfile();
    if (!file || fwrite(bytes, 1, size, file) != size || fseek(file, 0, SEEK_SET) != 0) {
        bench_fail("cannot write a temporary file");
    }
    return file;
}

void peer_run_program(char *const *arguments, FILE *output) {
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    int status = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    int error = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        bench_fail("cannot run %s: %s", arguments[0], strerror(error));
    }
    if (waitpid(child, &status, 0) < 0 || !WIFEXITED(status) || WEXITSTATUS(status) != 0) {
        bench_fail("%s failed on %s", arguments[0], arguments[1]);
    }
}

double peer_measure(const char *path, const bench_case *work) {
    char size[32];
    char input_path[32];
    char *arguments[] = {(char *)path, (char *)work->name, size, NULL, NULL};
    snprintf(size, sizeof size, "%zu", work->size);
    FILE *input = work->input ? open_scratch(work->input, work->input_size) : NULL;
    if (input) {
        snprintf(input_path, sizeof input_path, "/dev/fd/%d", fileno(input));
        arguments[3] = input_path;
    }

    FILE *output = open_scratch("", 0);
    peer_run_program(arguments, output);
    rewind(output);
    char line[128];
    double seconds = fgets(line, sizeof line, output) ? strtod(line, NULL) : 0;
    fclose(output);
    if (input) {
        fclose(input);
    }
    if (!isfinite(seconds) || seconds <= 0) {
        bench_fail("%s printed no seconds for %s", path, work->name);
    }
    return seconds;
}
