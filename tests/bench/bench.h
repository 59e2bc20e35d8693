/* The benchmark's harness. A file bench_AREA.c needs only this to be run:
 *
 *     BENCH(water) {
 *         if (bench_wants(bench, "water.fill")) {
 *             ... set up ...
 *             bench_measure(bench, &(bench_case){.name = "water.fill", .size = 2048, ...});
 *         }
 *     }
 *
 * docs/performance.md describes the command and what a peer must do. */
#ifndef BENCH_H
#define BENCH_H

#include <ecotone/api.h>

#define BENCH_MAX_CASE_PEERS 4

typedef struct bench_run bench_run;

typedef struct bench_case {
    const char *name; /* AREA.WORK, which is also what a peer is asked for */
    size_t size;      /* such as the side of a grid */
    double units;     /* how many of `unit` one run does */
    const char *unit;

    void (*run)(void *context);
    void (*prepare)(void *context); /* before each run, and not timed; may be NULL */
    void *context;
    bool wall_clock; /* for threads and child processes; otherwise processor time counts */
    bool once;       /* it is too long to repeat */

    const char *peers[BENCH_MAX_CASE_PEERS]; /* the names of those that can do this work */
    const void *input;                       /* given to peers as a file; may be NULL */
    size_t input_size;
} bench_case;

/* Whether the command line asks for this case. Ask before a costly set-up. */
bool bench_wants(bench_run *bench, const char *name);

/* Times the case and its peers, prints their rows, and returns the case's best seconds. Does
 * nothing, and returns 0, if the case is not wanted. */
double bench_measure(bench_run *bench, const bench_case *work);

/* Prints the message and ends the program with status 1. */
_Noreturn void bench_fail(const char *format, ...) ECO_PRINTF(1, 2);

/* Zeroed memory, with its pages touched, aligned for any vector. Never NULL. Release with free. */
void *bench_allocate(size_t count, size_t size);

typedef struct bench_area {
    const char *name;
    void (*run)(bench_run *bench);
    struct bench_area *next;
} bench_area;

void bench_register(bench_area *area);

#define BENCH(area) \
    static void bench_##area(bench_run *bench); \
    __attribute__((constructor)) static void register_##area(void) { \
        static bench_area entry = {#area, bench_##area, NULL}; \
        bench_register(&entry); \
    } \
    static void bench_##area(bench_run *bench)

#endif
