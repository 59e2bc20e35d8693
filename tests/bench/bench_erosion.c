/* Erosion of a round island that covers half of a 16 km square. */
#include "bench.h"

#include <ecotone/erosion.h>
#include <stdlib.h>

typedef struct job {
    eco_graph graph;
    float *uplift;
    float *height;
    eco_arena *scratch;
    const eco_parallel *parallel;
} job;

static void raise_island(void *context) {
    job *work = context;
    for (size_t site = 0; site < work->graph.count; site++) {
        double out = hypot(eco_site_x(&work->graph, site), eco_site_z(&work->graph, site)) / 6500;
        work->height[site] = (float)(100 * (1 - out));
        work->uplift[site] = (float)(0.02 + fmax(1 - 2 * out, 0));
    }
}

static void erode(void *context) {
    job *work = context;
    eco_erosion erosion = eco_erosion_defaults();
    bench_need(eco_erode(&work->graph, &erosion, work->uplift, work->height, work->scratch,
                         work->parallel));
}

static void measure(bench_run *bench, const char *name, size_t side, bool threaded) {
    if (!bench_wants(bench, name)) {
        return;
    }
    size_t count = side * side;
    uint8_t *flags = bench_allocate(count, 1);
    eco_pool *pool = eco_pool_create(threaded ? eco_processor_count() : 1);
    job work = {eco_graph_of_grid((eco_grid){{-8192, -8192, 16384, 16384}, side, side}, flags),
                bench_allocate(count, sizeof(float)), bench_allocate(count, sizeof(float)),
                eco_arena_create()};
    bench_need(pool && work.scratch);
    work.parallel = eco_pool_parallel(pool);
    bench_measure(bench, &(bench_case){name, side, (double)count, "site", erode, raise_island,
                                       &work, .wall_clock = threaded});
    eco_pool_destroy(pool);
    eco_arena_destroy(work.scratch);
    free(work.height);
    free(work.uplift);
    free(flags);
}

BENCH(erosion) {
    measure(bench, "erosion.island", 1024, false);
    measure(bench, "erosion.island", 3238, false);
    measure(bench, "erosion.threads", 1024, true);
}
