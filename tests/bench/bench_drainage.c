/* Depression filling, routing and accumulation together, on rolling and on awkward ground. */
#include "bench.h"

#include <ecotone/hash.h>
#include <ecotone/hydrology.h>
#include <stdlib.h>

typedef enum ground { HILLS, TERRACES, WHITE_NOISE } ground;

typedef struct job {
    eco_graph graph;
    eco_routing routing;
    eco_drainage drainage;
    eco_arena *scratch;
    const eco_parallel *parallel;
} job;

static void drain(void *context) {
    job *work = context;
    bench_need(
        eco_drain(&work->graph, &work->routing, &work->drainage, work->scratch, work->parallel));
}

/* All of it is land, so that every cell needs a route. */
static void make_ground(uint64_t seed, ground kind, size_t side, float *height) {
    bench_hills(seed, 512, side, height);
    for (size_t i = 0; i < side * side; i++) {
        float hills = 128 * (height[i] + 1);
        float random = 256 * (float)eco_hash_unit(eco_hash(seed, i));
        height[i] = 1 + (kind == HILLS ? hills : kind == TERRACES ? floorf(hills) : random);
    }
}

static void measure(bench_run *bench, const char *name, ground kind, size_t side, bool threaded) {
    if (!bench_wants(bench, name)) {
        return;
    }
    size_t count = side * side;
    uint8_t *flags = bench_allocate(count, 1);
    float *height = bench_allocate(count, sizeof *height);
    make_ground(bench_seed_number(bench), kind, side, height);
    eco_pool *pool = eco_pool_create(threaded ? eco_processor_count() : 1);
    job work = {
        eco_graph_of_grid((eco_grid){{0, 0, (double)side, (double)side}, side, side}, flags),
        {.height = height},
        {.receivers = bench_allocate(count, sizeof(uint32_t)),
         .filled = bench_allocate(count, sizeof(float)),
         .flow = bench_allocate(count, sizeof(float))},
        eco_arena_create()};
    bench_need(pool && work.scratch);
    work.parallel = eco_pool_parallel(pool);
    bench_measure(bench, &(bench_case){name, side, (double)count, "cell", drain, .context = &work,
                                       .wall_clock = threaded, .peer = threaded ? NULL : "richdem",
                                       .input = height, .input_size = count * sizeof *height});
    eco_pool_destroy(pool);
    eco_arena_destroy(work.scratch);
    free(work.drainage.receivers);
    free(work.drainage.filled);
    free(work.drainage.flow);
    free(height);
    free(flags);
}

BENCH(drainage) {
    measure(bench, "drainage.hills", HILLS, 2048, false);
    measure(bench, "drainage.hills", HILLS, 4096, false);
    measure(bench, "drainage.terraces", TERRACES, 2048, false);
    measure(bench, "drainage.white-noise", WHITE_NOISE, 2048, false);
    measure(bench, "drainage.threads", HILLS, 2048, true);
}
