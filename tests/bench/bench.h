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

typedef struct bench_run bench_run;

typedef struct bench_case {
    /* AREA.WORK, which is also what a peer is asked for. A second case of the same name is the same
     * work at a larger size, and the two give its growth. */
    const char *name;
    size_t size;      /* such as the side of a grid */
    double units;     /* how many of `unit` one run does */
    const char *unit; /* NULL if the units only say how two sizes compare */

    void (*run)(void *context);
    void (*prepare)(void *context); /* before each run, and not timed; may be NULL */
    void *context;
    size_t parts; /* above 1, a run does that many pieces of this size, and their mean counts */
    bool
        wall_clock; /* for threads; otherwise processor time counts, with that of child processes */

    const char *peer;  /* the name of one that can do this work; may be NULL */
    const void *input; /* given to it as a file; may be NULL */
    size_t input_size;
    bool peer_counts; /* the peer must say how many points it made */
} bench_case;

/* Whether the command line asks for this case. Ask before a costly set-up. */
bool bench_wants(bench_run *bench, const char *name);

/* Times the case and its peer, and returns the case's best seconds. Does nothing, and returns 0, if
 * the case is not wanted. */
double bench_measure(bench_run *bench, const bench_case *work);

/* Records a case that was timed in some other way. */
void bench_record(bench_run *bench, const bench_case *work, double seconds);

/* Records something other than a case's time, such as the size of its file, as "CASE.WHAT". */
void bench_figure(bench_run *bench, const char *name, const char *what, double value,
                  const char *unit);

/* Says that something which Ecotone has could not be timed. The run carries on, and then fails. */
void bench_gap(bench_run *bench, const char *format, ...) ECO_PRINTF(2, 3);

/* The seed for this area's worlds, and a number from it for other random input. */
const char *bench_seed(const bench_run *bench);
uint64_t bench_seed_number(const bench_run *bench);

/* The text lasts to the end of the run. */
char *bench_format(bench_run *bench, const char *format, ...) ECO_PRINTF(2, 3);

/* In seconds, from no particular start. */
double bench_now(bool wall_clock);

/* Prints the message and ends the program with status 1. */
_Noreturn void bench_fail(const char *format, ...) ECO_PRINTF(1, 2);

/* Ends the program, for want of memory, unless `present`. */
ECO_INLINE void bench_need(bool present) {
    if (!present) {
        bench_fail("out of memory");
    }
}

/* The same for a pointer, which it returns. */
void *bench_present(void *memory);

/* Eight octaves of noise over a square of positions 1 apart. */
void bench_hills(uint64_t seed, double wavelength, size_t side, float *out);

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
