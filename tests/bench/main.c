/* ecotone-bench: the command line and the timing. */
#include "base/levels.h"
#include "process.h"
#include "run.h"

#include <ecotone/hash.h>
#include <ecotone/noise.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { USUAL_RUNS = 5, MAX_RUNS = 1000, ALIGNMENT = 64 };

/* A case is repeated only until it has had this long for each run that was asked for. Cases with a
 * peer or with threads, whose ratios are targets, get more. */
#define SECONDS_A_RUN 0.2
#define SECONDS_A_COMPARED_RUN 0.6
/* Below these seconds it gets a second run in any case. A virtual machine can take longer to find
 * the first its memory than the work takes. */
#define LONGEST_REPEATED 5

static const char usage[] =
    "usage: ecotone-bench [OPTION]... [FILTER]...\n"
    "Times the cases whose names contain a FILTER, or all of them, and prints Markdown.\n"
    "  --runs N          keep the best of up to N runs (default 5)\n"
    "  --seed TEXT       make other worlds and input (default \"untuned\")\n"
    "  --peer NAME=PATH  also time this program, on the cases that know NAME\n"
    "  --peers DIR       the same for each program in DIR that has a peer's name\n"
    "  --write FILE      put the tables of a whole run between their markers in FILE\n";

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
    bench_need(!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX - ALIGNMENT);
    void *memory = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT);
    bench_need(memory);
    return memset(memory, 0, bytes);
}

void bench_hills(uint64_t seed, double wavelength, size_t side, float *out) {
    double *axis = bench_allocate(side, sizeof *axis);
    for (size_t i = 0; i < side; i++) {
        axis[i] = (double)i;
    }
    eco_noise noise = eco_noise_defaults();
    noise.stream = seed;
    noise.wavelength = wavelength;
    noise.octaves = 8;
    eco_batch batch = eco_batch_grid(side, axis, side, axis);
    eco_noise_sample(&noise, &batch, out);
    free(axis);
}

void *bench_present(void *memory) {
    bench_need(memory);
    return memory;
}

char *bench_format(bench_run *bench, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = eco_arena_vformat(bench->arena, format, arguments);
    va_end(arguments);
    return bench_present(text);
}

void bench_gap(bench_run *bench, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = bench_present(eco_arena_vformat(bench->arena, format, arguments));
    va_end(arguments);
    fprintf(stderr, "ecotone-bench: error: %s\n", text);
    bench->gaps = bench_format(bench, "%s- Not timed: %s.\n", bench->gaps, text);
}

const char *bench_seed(const bench_run *bench) {
    return bench->area_seed;
}

uint64_t bench_seed_number(const bench_run *bench) {
    return eco_hash_name(0, bench->area_seed);
}

/* A stage's case is asked about before it has the name of a world at its end. */
static bool is_stem(const char *name, const char *filter) {
    size_t length = strlen(name);
    return strncmp(name, "stages.", strlen("stages.")) == 0 && strncmp(filter, name, length) == 0 &&
           filter[length] == '.';
}

bool bench_wants(bench_run *bench, const char *name) {
    for (int i = 0; i < bench->filter_count; i++) {
        if (strstr(name, bench->filters[i]) || is_stem(name, bench->filters[i])) {
            return true;
        }
    }
    return bench->filter_count == 0;
}

double bench_now(bool wall_clock) {
    struct timespec time;
    struct rusage children = {0};
    clock_gettime(wall_clock ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID, &time);
    if (!wall_clock) {
        getrusage(RUSAGE_CHILDREN, &children);
    }
    return (double)(time.tv_sec + children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) * 1e-6 +
           (double)time.tv_nsec * 1e-9;
}

static double best_seconds(const bench_case *work, long runs) {
    bool compared = work->peer || work->wall_clock;
    double end =
        bench_now(false) + (double)runs * (compared ? SECONDS_A_COMPARED_RUN : SECONDS_A_RUN);
    double best = INFINITY;
    for (long i = 0;
         i < runs && (i == 0 || (i == 1 && best < LONGEST_REPEATED) || bench_now(false) < end);
         i++) {
        if (work->prepare) {
            work->prepare(work->context);
        }
        double start = bench_now(work->wall_clock);
        work->run(work->context);
        best = fmin(best, bench_now(work->wall_clock) - start);
    }
    return best;
}

static void add_result(bench_run *bench, bench_result result) {
    result.area = bench->area;
    bench->results = bench_present(
        eco_arena_grow(bench->arena, bench->results, bench->result_count, sizeof result));
    bench->results[bench->result_count++] = result;
}

void bench_figure(bench_run *bench, const char *name, const char *what, double value,
                  const char *unit) {
    add_result(bench, (bench_result){.name = bench_format(bench, "%s.%s", name, what),
                                     .value = value,
                                     .unit = unit});
}

void bench_record(bench_run *bench, const bench_case *work, double seconds) {
    add_result(bench, (bench_result){NULL, bench_format(bench, "%s", work->name), true, seconds,
                                     work->size, work->units, work->unit});
    fprintf(stderr, "%-40s %8zu %10.2f ms\n", work->name, work->size, seconds * 1e3);
}

/* NULL if there is no such peer. */
static const char *find_peer(bench_run *bench, const char *name) {
    size_t length = strlen(name);
    for (size_t i = 0; i < bench->peer_count; i++) {
        if (strncmp(bench->peers[i], name, length) == 0 && bench->peers[i][length] == '=') {
            return bench->peers[i] + length + 1;
        }
    }
    const char *path =
        bench->peer_folder ? bench_format(bench, "%s/%s", bench->peer_folder, name) : NULL;
    return path && access(path, X_OK) == 0 ? path : NULL;
}

static void measure_peer(bench_run *bench, const bench_case *work, const char *path) {
    peer_answer answer = process_ask_peer(bench, path, work);
    if (!answer.fault && work->peer_counts && !(answer.count > 0)) {
        answer.fault = "printed no count of points after its seconds";
    }
    if (answer.fault) {
        bench_gap(bench, "the peer %s %s, for %s", work->peer, answer.fault, work->name);
        return;
    }
    bench_result *result = &bench->results[bench->result_count - 1];
    result->peer = work->peer;
    result->peer_seconds = answer.seconds;
    fprintf(stderr, "  %-47s %10.2f ms\n", work->peer, answer.seconds * 1e3);
    if (work->peer_counts) {
        bench_figure(bench, work->name, "peer-count", answer.count, "points");
    }
}

double bench_measure(bench_run *bench, const bench_case *work) {
    if (!bench_wants(bench, work->name)) {
        return 0;
    }
    double seconds = best_seconds(work, bench->runs) / fmax((double)work->parts, 1);
    bench_record(bench, work, seconds);
    const char *path = work->peer ? find_peer(bench, work->peer) : NULL;
    if (path) {
        measure_peer(bench, work, path);
    }
    return seconds;
}

static bool read_option(bench_run *bench, int option, const char **page) {
    char *end = NULL;
    switch (option) {
    case 'r':
        bench->runs = strtol(optarg, &end, 10);
        if (*end != '\0' || bench->runs < 1 || bench->runs > MAX_RUNS) {
            bench_fail("--runs takes a number from 1 to %d", MAX_RUNS);
        }
        return true;
    case 'p':
        end = strchr(optarg, '=');
        if (!end || bench->peer_count == BENCH_MAX_PEERS) {
            bench_fail("--peer takes NAME=PATH, at most %d times", BENCH_MAX_PEERS);
        }
        if (access(end + 1, X_OK) != 0) {
            bench_fail("cannot run %s: %s", end + 1, strerror(errno));
        }
        bench->peers[bench->peer_count++] = optarg;
        return true;
    case 'd':
        bench->peer_folder = optarg;
        if (access(optarg, X_OK) != 0) {
            bench_fail("cannot look for peers in %s", optarg);
        }
        return true;
    case 's':
        bench->seed = optarg;
        return true;
    case 'w':
        *page = optarg;
        return true;
    default:
        return false;
    }
}

/* Whether some result has a peer that `given`, as NAME=PATH, names; with NULL, any peer. */
static bool has_run(const bench_run *bench, const char *given) {
    bool used = false;
    for (size_t i = 0; i < bench->result_count; i++) {
        const char *peer = bench->results[i].peer;
        used |= peer &&
                (!given || (strncmp(peer, given, strlen(peer)) == 0 && given[strlen(peer)] == '='));
    }
    return used;
}

/* A peer that failed has been named already. */
static void warn_of_idle_words(const bench_run *bench) {
    for (size_t i = 0; i < bench->peer_count && !*bench->gaps; i++) {
        if (!has_run(bench, bench->peers[i])) {
            fprintf(stderr, "ecotone-bench: warning: no case that ran has a peer called %.*s\n",
                    (int)strcspn(bench->peers[i], "="), bench->peers[i]);
        }
    }
    if (bench->peer_folder && !*bench->gaps && !has_run(bench, NULL)) {
        fprintf(stderr, "ecotone-bench: warning: no case that ran has a peer in %s\n",
                bench->peer_folder);
    }
    for (int i = 0; i < bench->filter_count; i++) {
        bool used = false;
        for (size_t k = 0; k < bench->result_count; k++) {
            used |= strstr(bench->results[k].name, bench->filters[i]) != NULL;
        }
        if (!used) {
            fprintf(stderr, "ecotone-bench: warning: no case's name contains \"%s\"\n",
                    bench->filters[i]);
        }
    }
}

static void remove_folder(int status, void *context) {
    (void)status;
    const bench_run *bench = context;
    if (*bench->folder) {
        process_remove(bench->folder);
    }
}

static void fail_on_error(void *context, const eco_message *message) {
    (void)context;
    if (message->severity == ECO_ERROR) {
        bench_fail("%s", message->line);
    }
}

static void run_areas(bench_run *bench) {
    double start = bench_now(true);
    for (const bench_area *area = areas; area; area = area->next) {
        bench->area = area;
        bench->area_seed = bench_format(bench, "%s-%s", bench->seed, area->name);
        area->run(bench);
    }
    bench->seconds = bench_now(true) - start;
    if (bench->result_count == 0) {
        bench_fail("no case has such a name; docs/performance.md lists them all");
    }
    warn_of_idle_words(bench);
}

int main(int count, char **arguments) {
    static const struct option options[] = {{"runs", required_argument, NULL, 'r'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"peer", required_argument, NULL, 'p'},
                                            {"peers", required_argument, NULL, 'd'},
                                            {"write", required_argument, NULL, 'w'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    static bench_run bench = {.runs = USUAL_RUNS, .seed = "untuned", .gaps = ""};
    bench.areas = areas;
    on_exit(remove_folder, &bench);
    const char *page = NULL;
    for (int option = 0; (option = getopt_long(count, arguments, "h", options, NULL)) != -1;) {
        if (!read_option(&bench, option, &page)) {
            fputs(usage, option == 'h' ? stdout : stderr);
            return option == 'h' ? 0 : 2;
        }
    }
    bench.filters = arguments + optind;
    bench.filter_count = count - optind;
    bench.arena = bench_present(eco_arena_create());
    bench.report = bench_present(eco_report_create_log(fail_on_error, NULL));
    eco_simd_check(bench.report);
    if (page && bench.filter_count > 0) {
        bench_fail("--write takes no filter, since a page's figures come from one run");
    }
    if (page) {
        tables_check(&bench, page);
    }

    run_areas(&bench);
    tables_print(&bench, stdout);
    if (page) {
        tables_write(&bench, page);
    }
    bool whole = *bench.gaps == '\0';
    eco_report_destroy(bench.report);
    eco_arena_destroy(bench.arena);
    return whole ? 0 : 1;
}
