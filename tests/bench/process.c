#include "process.h"

#include "run.h"

#include <ftw.h>
#include <malloc.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

pid_t process_start(char *const *arguments, int output) {
    posix_spawn_file_actions_t actions;
    pid_t child = 0;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    int error = posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) {
        bench_fail("cannot run %s: %s", arguments[0], strerror(error));
    }
    return child;
}

double process_finish(pid_t child) {
    int status = 0;
    struct rusage usage;
    bool sound = wait4(child, &status, 0, &usage) == child && status == 0;
    return sound ? (double)usage.ru_maxrss / 1024 : 0;
}

double process_take_peak(void) {
    FILE *status = fopen("/proc/self/status", "r");
    FILE *reset = fopen("/proc/self/clear_refs", "w");
    if (!status || !reset) {
        bench_fail("cannot read the memory in use from /proc");
    }
    char line[256] = "";
    while (strncmp(line, "VmHWM:", 6) != 0 && fgets(line, sizeof line, status)) {
    }
    malloc_trim(0);
    fputs("5", reset);
    fclose(reset);
    fclose(status);
    return strtod(line + 6, NULL) / 1024;
}

FILE *process_scratch(void) {
    FILE *file = tmpfile();
    if (!file) {
        bench_fail("cannot make a temporary file");
    }
    return file;
}

static peer_answer read_answer(FILE *output) {
    char line[128] = "";
    char *rest = NULL;
    rewind(output);
    double seconds = strtod(fgets(line, sizeof line, output) ? line : "", &rest);
    if (!(seconds > 0 && isfinite(seconds)) || !strchr(" \t\r\n", *rest)) {
        return (peer_answer){"did not start its output with a plain number of seconds"};
    }
    return (peer_answer){NULL, seconds, strtod(rest, NULL)};
}

peer_answer process_ask_peer(bench_run *bench, const char *path, const bench_case *work) {
    char *arguments[] = {(char *)path, (char *)work->name, bench_format(bench, "%zu", work->size),
                         work->input ? process_path(bench, "input") : NULL, NULL};
    if (work->input) {
        FILE *input = process_create(bench, "input");
        fwrite(work->input, work->input_size, 1, input);
        process_close(input);
    }
    FILE *output = process_scratch();
    peer_answer answer = process_finish(process_start(arguments, fileno(output))) > 0
                             ? read_answer(output)
                             : (peer_answer){"did not exit with status 0"};
    fclose(output);
    return answer;
}

char *process_path(bench_run *bench, const char *name) {
    if (!*bench->folder) {
        const char *parent = getenv("TMPDIR");
        snprintf(bench->folder, sizeof bench->folder, "%s/ecotone-bench-XXXXXX",
                 parent && *parent ? parent : "/tmp");
        if (!mkdtemp(bench->folder)) {
            bench_fail("cannot make %s", bench->folder);
        }
    }
    return bench_format(bench, "%s/%s", bench->folder, name);
}

FILE *process_create(bench_run *bench, const char *name) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        mkdir(process_path(bench, bench_format(bench, "%.*s", (int)(slash - name), name)), 0700);
    }
    FILE *file = fopen(process_path(bench, name), "w");
    if (!file) {
        bench_fail("cannot write %s", process_path(bench, name));
    }
    return file;
}

void process_close(FILE *file) {
    if (ferror(file) || fclose(file) != 0) {
        bench_fail("cannot write a temporary file");
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where) {
    (void)status;
    (void)kind;
    (void)where;
    return remove(path);
}

void process_remove(const char *path) {
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
