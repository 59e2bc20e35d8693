/* ecotone-bench: the command line, the timing and the table. */
#include "peer.h"

#include <ecotone/simd.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAX_PEERS 16
#define MAX_RUNS 1000
#define ALIGNMENT 64

typedef struct peer {
    const char *name;
    const char *path;
    bool used;
} peer;

struct bench_run {
    char **filters;
    int filter_count;
    long runs;
    peer peers[MAX_PEERS];
    size_t peer_count;
    size_t measured;
};

static const char usage[] =
    "usage: ecotone-bench [--runs N] [--peer NAME=PATH]... [FILTER]...\n"
    "Times the cases whose names contain a FILTER, or all of them.\n"
    "  --runs N          keep the best of N runs (default 5)\n"
    "  --peer NAME=PATH  also time this program, on the cases that know NAME\n";

/* In order of name. */
static bench_area *areas;

void bench_register(bench_area *area) {
    bench_area **link = &areas;
    while (*link && strcmp((*link)->name, area->name) < 0) {
        link = &(*link)->next;
    }
    area->next = *link;
    *link = area;
}

void bench_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ecotone-bench: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(1);
}

void *bench_allocate(size_t count, size_t size) {
    size_t bytes = 0;
    void *memory = NULL;
    if (__builtin_mul_overflow(count, size, &bytes) || posix_memalign(&memory, ALIGNMENT, bytes)) {
        bench_fail("out of memory");
    }
    return memset(memory, 0, bytes);
}

bool bench_wants(bench_run *bench, const char *name) {
    for (int i = 0; i < bench->filter_count; i++) {
        if (strstr(name, bench->filters[i])) {
            return true;
        }
    }
    return bench->filter_count == 0;
}

static double now(bool wall_clock) {
    struct timespec time;
    clock_gettime(wall_clock ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static double best_seconds(const bench_case *work, long runs) {
    double best = INFINITY;
    for (long i = 0; i < runs; i++) {
        if (work->prepare) {
            work->prepare(work->context);
        }
        double start = now(work->wall_clock);
        work->run(work->context);
        best = fmin(best, now(work->wall_clock) - start);
    }
    return best;
}

static void print_heading(const bench_run *bench) {
    static const char *const levels[] = {"baseline", "AVX2", "AVX-512"};
    printf("ecotone %s, %s, best of %ld\n\n", ECO_VERSION, levels[eco_simd_level()], bench->runs);
    printf("%-32s %8s %10s %10s %-14s %s\n", "case", "size", "ms", "ns", "per",
           "speed against peers");
}

static bool knows(const bench_case *work, const char *name) {
    for (size_t i = 0; i < BENCH_MAX_CASE_PEERS; i++) {
        if (work->peers[i] && strcmp(work->peers[i], name) == 0) {
            return true;
        }
    }
    return false;
}

double bench_measure(bench_run *bench, const bench_case *work) {
    if (!bench_wants(bench, work->name)) {
        return 0;
    }
    if (bench->measured++ == 0) {
        print_heading(bench);
    }
    double seconds = best_seconds(work, work->once ? 1 : bench->runs);
    printf("%-32s %8zu %10.2f %10.3f %-14s", work->name, work->size, seconds * 1e3,
           seconds * 1e9 / work->units, work->unit);
    for (size_t i = 0; i < bench->peer_count; i++) {
        peer *other = &bench->peers[i];
        if (knows(work, other->name)) {
            double theirs = peer_measure(other->path, work);
            printf(" %.2fx %s (%.2f ms)", theirs / seconds, other->name, theirs * 1e3);
            other->used = true;
        }
    }
    putchar('\n');
    fflush(stdout);
    return seconds;
}

static bool read_runs(bench_run *bench, const char *text) {
    char *end = NULL;
    bench->runs = strtol(text, &end, 10);
    return *end == '\0' && bench->runs >= 1 && bench->runs <= MAX_RUNS;
}

static bool read_peer(bench_run *bench, char *text) {
    char *equals = strchr(text, '=');
    if (!equals || bench->peer_count == MAX_PEERS) {
        return false;
    }
    *equals = '\0';
    bench->peers[bench->peer_count++] = (peer){text, equals + 1, false};
    return true;
}

int main(int count, char **arguments) {
    static const struct option options[] = {{"runs", required_argument, NULL, 'r'},
                                            {"peer", required_argument, NULL, 'p'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    bench_run bench = {.runs = 5};
    for (int option = 0; (option = getopt_long(count, arguments, "h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(usage, stdout);
            return 0;
        }
        if (!(option == 'r' && read_runs(&bench, optarg)) &&
            !(option == 'p' && read_peer(&bench, optarg))) {
            fputs(usage, stderr);
            return 2;
        }
    }
    bench.filters = arguments + optind;
    bench.filter_count = count - optind;

    for (const bench_area *area = areas; area; area = area->next) {
        area->run(&bench);
    }
    if (bench.measured == 0) {
        bench_fail("no case has such a name; run with no filter to see them all");
    }
    for (size_t i = 0; i < bench.peer_count; i++) {
        if (!bench.peers[i].used) {
            fprintf(stderr, "ecotone-bench: warning: no case that ran has a peer called %s\n",
                    bench.peers[i].name);
        }
    }
    return 0;
}
