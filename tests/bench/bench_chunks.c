/* Streams the endless world as a game does: chunks of 64 x 64 cells, with a mesh, colours, water
 * and trees. */
#include "bench.h"

#include <ecotone/ecotone.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    CELLS = 64,
    BUDGET = 512 << 20,
    FLIGHT_METRES = 500000,
    FLIGHT_WIDTH = 3, /* chunks */
    LOOK_AHEAD = 8192,
};

static const char *const LAYERS[] = {"height", "color", "water", "trees"};

typedef struct stream {
    eco_options options;
    eco_listener listener;
    eco_world *world;
    eco_arena *arena;
    eco_chunk_request chunk;
    eco_area area;
    double *times; /* of each chunk, in ms */
    size_t count;
} stream;

static void fail_on_error(void *context, const eco_message *message) {
    (void)context;
    if (message->severity == ECO_ERROR) {
        bench_fail("%s", message->line);
    }
}

static double milliseconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec * 1e-6;
}

static void close_world(void *context) {
    stream *self = context;
    eco_world_close(self->world);
    self->world = NULL;
    self->count = 0;
}

static void open_world(void *context) {
    stream *self = context;
    close_world(self);
    self->world = eco_world_open(&self->options, self->listener.report);
}

static void take_chunk(stream *self, int64_t column, int64_t row) {
    self->chunk.column = column;
    self->chunk.row = row;
    double start = milliseconds();
    eco_world_chunk(self->world, &self->chunk, self->arena, &self->listener);
    self->times[self->count++] = milliseconds() - start;
    eco_arena_reset(self->arena);
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_times(const stream *self) {
    qsort(self->times, self->count, sizeof(double), compare_times);
    printf("ms a chunk: median %.2f, 99th percentile %.2f, longest %.1f\n",
           self->times[self->count / 2], self->times[self->count * 99 / 100],
           self->times[self->count - 1]);
}

static void take_first_chunk(void *context) {
    stream *self = context;
    open_world(self);
    take_chunk(self, (int64_t)self->area.x / CELLS, (int64_t)self->area.z / CELLS);
}

/* Leaves the regions under the area in the cache, but no trees. */
static void simulate(void *context) {
    stream *self = context;
    open_world(self);
    eco_world_prefetch(self->world, eco_area_grown(self->area, 1024), ECO_COUNT(LAYERS) - 1, LAYERS,
                       self->listener.report);
    while (eco_world_prefetching(self->world, ECO_ALL_TICKETS)) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

static void sweep(void *context) {
    stream *self = context;
    int64_t width = (int64_t)CELLS << self->chunk.level;
    int64_t side = (int64_t)self->area.width / width;
    for (int64_t i = 0; i < side * side; i++) {
        take_chunk(self, (int64_t)self->area.x / width + i % side,
                   (int64_t)self->area.z / width + i / side);
    }
}

/* The same layers at the same pitch, though with no mesh. */
static void take_at_once(void *context) {
    stream *self = context;
    size_t side = (size_t)self->area.width >> self->chunk.level;
    void *values[ECO_COUNT(LAYERS) - 1];
    for (size_t i = 0; i < ECO_COUNT(values); i++) {
        values[i] = ECO_TAKE(self->arena, float, side *side);
    }
    if (eco_arena_failed(self->arena)) {
        bench_fail("out of memory");
    }
    eco_world_sample_grid(self->world, &(eco_grid){self->area, side, side}, ECO_COUNT(values),
                          LAYERS, values, &self->listener);
    eco_world_shapes(self->world, "trees", self->area, self->arena, &self->listener);
    eco_arena_reset(self->arena);
}

static void measure_sweep(bench_run *bench, stream self, int level, size_t side) {
    char names[2][64];
    (void)snprintf(names[0], sizeof names[0], "chunks.sweep.%dm", 1 << level);
    (void)snprintf(names[1], sizeof names[1], "chunks.sweep.%dm.at_once", 1 << level);
    if (!bench_wants(bench, names[0])) {
        return;
    }
    self.chunk.level = level;
    self.area.width = self.area.depth = (double)(side * CELLS << level);
    double count = (double)(side * side);
    double whole = bench_measure(
        bench, &(bench_case){names[1], side, count, "chunk", take_at_once, simulate, &self});
    double parts =
        bench_measure(bench, &(bench_case){names[0], side, count, "chunk", sweep, simulate, &self});
    printf("    %.2fx the one request; ", parts / whole);
    print_times(&self);
    close_world(&self);
}

/* As fast as chunks come, so it catches up with its prefetches and waits for regions. */
static void fly(void *context) {
    stream *self = context;
    for (int64_t column = 0; column < FLIGHT_METRES / CELLS; column++) {
        if (column * CELLS % LOOK_AHEAD == 0) {
            eco_area ahead = {(double)(column * CELLS + LOOK_AHEAD), 0, LOOK_AHEAD,
                              FLIGHT_WIDTH * CELLS};
            eco_world_prefetch(self->world, ahead, ECO_COUNT(LAYERS), LAYERS,
                               self->listener.report);
        }
        for (int64_t row = 0; row < FLIGHT_WIDTH; row++) {
            take_chunk(self, column, row);
        }
    }
}

/* Returns the most megabytes that the process has had resident, and starts that count again. */
static double take_resident_peak(void) {
    FILE *status = fopen("/proc/self/status", "r");
    FILE *reset = fopen("/proc/self/clear_refs", "w");
    if (!status || !reset) {
        bench_fail("cannot read the memory in use from /proc");
    }
    char line[256] = "";
    while (strncmp(line, "VmHWM:", 6) != 0 && fgets(line, sizeof line, status)) {
    }
    (void)fputs("5", reset);
    (void)fclose(reset);
    (void)fclose(status);
    return strtod(line + 6, NULL) / 1024;
}

static void measure_flight(bench_run *bench, stream self) {
    if (!bench_wants(bench, "chunks.flight")) {
        return;
    }
    self.options.threads = eco_options_defaults().threads;
    self.options.memory_bytes = BUDGET;
    take_resident_peak();
    bench_measure(bench,
                  &(bench_case){"chunks.flight", FLIGHT_METRES / 1000, FLIGHT_METRES, "metre", fly,
                                open_world, &self, .wall_clock = true, .once = true});
    printf("    at most %.0f MB resident and %zu counted, of a budget of %d; ",
           take_resident_peak(), eco_world_memory(self.world).peak >> 20, BUDGET >> 20);
    print_times(&self);
    close_world(&self);
}

BENCH(chunks) {
    stream self = {eco_options_defaults(),
                   {eco_report_create_log(fail_on_error, NULL)},
                   .arena = eco_arena_create(),
                   .chunk = eco_chunk_defaults(),
                   .area = {0, 0}};
    if (!self.listener.report || !self.arena) {
        bench_fail("out of memory");
    }
    self.times = bench_allocate((size_t)FLIGHT_METRES / CELLS * FLIGHT_WIDTH, sizeof(double));
    self.options.sources = (eco_sources){.world = "endless", .plugins_in_place = true};
    self.options.threads = 1;
    self.chunk.layers = LAYERS + 1;
    self.chunk.layer_count = ECO_COUNT(LAYERS) - 1;

    measure_flight(bench, self);
    bench_measure(bench, &(bench_case){"chunks.first", CELLS, 1, "chunk", take_first_chunk,
                                       close_world, &self, .wall_clock = true});
    close_world(&self);
    measure_sweep(bench, self, 0, 32);
    measure_sweep(bench, self, 2, 16);
    measure_sweep(bench, self, 4, 8);
    measure_sweep(bench, self, 6, 4);
    free(self.times);
    eco_arena_destroy(self.arena);
    eco_report_destroy(self.listener.report);
}
