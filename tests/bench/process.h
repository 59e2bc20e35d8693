/* Other programs, their files, and this one's memory. */
#ifndef PROCESS_H
#define PROCESS_H

#include "bench.h"

#include <stdio.h>
#include <sys/types.h>

/* Starts a program. `arguments` are its path, any more, and NULL. */
pid_t process_start(char *const *arguments, int output);
/* Waits for it. Returns the most MiB that it had resident, or 0 unless its status is 0. A child
 * starts with its parent's peak: see process_take_peak. */
double process_finish(pid_t child);

/* Returns the most MiB that this process has had resident, and starts that count again. */
double process_take_peak(void);

typedef struct peer_answer {
    const char *fault; /* NULL if it gave an answer */
    double seconds;
    double count; /* of what it made; 0 if it does not say */
} peer_answer;

peer_answer process_ask_peer(bench_run *bench, const char *path, const bench_case *work);

/* A name in a folder that is removed when the run ends. */
char *process_path(bench_run *bench, const char *name);
/* Opens a file to write at such a name, and makes the folders that lead to it. */
FILE *process_create(bench_run *bench, const char *name);
void process_close(FILE *file);
/* Removes a file, or a folder and all in it. */
void process_remove(const char *path);

/* A file with no name, so that nothing is left behind. */
FILE *process_scratch(void);

#endif
