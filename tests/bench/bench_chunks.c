/* Streams the endless world as a game does: chunks of 64 x 64 cells, with a mesh, colours, water
 * and trees. */
#include "process.h"
#include "worlds.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum {
    CELLS = 64,
    BUDGET = 512 << 20,
    FLIGHT_METRES = 500000,
    FLIGHT_WIDTH = 3, /* chunks */
    LOOK_AHEAD = 8192,
    COARSEST = 4, /* level */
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
    double start = bench_now(true);
    eco_world_chunk(self->world, &self->chunk, self->arena, &self->listener);
    self->times[self->count++] = 1e3 * (bench_now(true) - start);
    eco_arena_reset(self->arena);
}

static int compare_times(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void record_times(bench_run *bench, const char *name, const stream *self) {
    qsort(self->times, self->count, sizeof(double), compare_times);
    bench_figure(bench, name, "median", self->times[self->count / 2], "ms a chunk");
    bench_figure(bench, name, "99th-percentile", self->times[self->count * 99 / 100], "ms a chunk");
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
    bench_need(!eco_arena_failed(self->arena));
    eco_world_sample_grid(self->world, &(eco_grid){self->area, side, side}, ECO_COUNT(values),
                          LAYERS, values, &self->listener);
    eco_world_shapes(self->world, "trees", self->area, self->arena, &self->listener);
    eco_arena_reset(self->arena);
}

/* Moves the area's corner to dry land, and onto the lattice of the coarsest chunks. */
static void find_land(stream *self) {
    open_world(self);
    double pitch = CELLS << COARSEST;
    self->area =
        bench_land(self->world, eco_world_describe(self->world)->area, 2 * pitch, &self->listener);
    self->area.x = pitch * round(self->area.x / pitch);
    self->area.z = pitch * round(self->area.z / pitch);
    close_world(self);
}

static const char *sweep_name(bench_run *bench, int level) {
    return bench_format(bench, "chunks.sweep.%dm", 1 << level);
}

static void measure_sweep(bench_run *bench, stream self, int level, size_t side) {
    const char *name = sweep_name(bench, level);
    if (!bench_wants(bench, name)) {
        return;
    }
    self.chunk.level = level;
    self.area.width = self.area.depth = (double)(side * CELLS << level);
    double count = (double)(side * side);
    bench_measure(bench, &(bench_case){bench_format(bench, "%s.at-once", name), side * side, count,
                                       "chunk", take_at_once, simulate, &self});
    bench_measure(bench, &(bench_case){name, side * side, count, "chunk", sweep, simulate, &self});
    record_times(bench, name, &self);
    close_world(&self);
}

/* As fast as chunks come, so it catches up with its prefetches and waits for regions. */
static void fly(stream *self) {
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

static void measure_flight(bench_run *bench, stream self) {
    const char *name = "chunks.flight";
    if (!bench_wants(bench, name)) {
        return;
    }
    self.options.threads = eco_options_defaults().threads;
    self.options.memory_bytes = BUDGET;
    process_take_peak();
    open_world(&self);
    double start = bench_now(true);
    fly(&self);
    bench_record(bench, &(bench_case){name, FLIGHT_METRES / 1000, (double)self.count, "chunk"},
                 bench_now(true) - start);
    bench_figure(bench, name, "resident", process_take_peak(), "MiB");
    bench_figure(bench, name, "counted", (double)(eco_world_memory(self.world).peak >> 20), "MiB");
    bench_figure(bench, name, "budget", BUDGET >> 20, "MiB");
    record_times(bench, name, &self);
    close_world(&self);
}

BENCH(chunks) {
    stream self = {bench_options(bench, "endless"), bench_listener(bench),
                   .arena = eco_arena_create(), .chunk = eco_chunk_defaults()};
    bench_need(self.arena);
    self.times = bench_allocate((size_t)FLIGHT_METRES / CELLS * FLIGHT_WIDTH, sizeof(double));
    self.chunk.layers = LAYERS + 1;
    self.chunk.layer_count = ECO_COUNT(LAYERS) - 1;

    measure_flight(bench, self);
    bool wanted = bench_wants(bench, "chunks.first");
    for (int level = 0; level <= COARSEST; level += 2) {
        wanted |= bench_wants(bench, sweep_name(bench, level));
    }
    if (wanted) {
        find_land(&self);
    }
    bench_measure(bench, &(bench_case){"chunks.first", 1, 1, NULL, take_first_chunk, close_world,
                                       &self, .wall_clock = true});
    close_world(&self);
    for (int level = 0; level <= COARSEST; level += 2) {
        measure_sweep(bench, self, level, (size_t)32 >> level / 2);
    }
    free(self.times);
    eco_arena_destroy(self.arena);
}
