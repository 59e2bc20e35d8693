/* The island from its sites to its baked mesh, through the public API on one thread. */
#include "worlds.h"

typedef struct job {
    bench_world scene;
    size_t vertex_count;
} job;

static void count_vertices(void *context, const eco_surface *surface) {
    ((job *)context)->vertex_count = surface->vertex_count;
}

static void bake(void *context) {
    job *work = context;
    eco_world_surface(work->scene.world, "mesh", count_vertices, work, &work->scene.listener);
}

static void measure(bench_run *bench, size_t count) {
    const char *setting = bench_format(bench, "count=%zu", count);
    job work = {{bench_options(bench, "island"), bench_listener(bench)}};
    work.scene.options.sources.settings = &setting;
    work.scene.options.sources.setting_count = 1;
    bench_case timed = {"island.mesh", count,        (double)count, "site",
                        bake,          bench_reopen, &work,         .peer = "mapgen4"};
    if (bench_measure(bench, &timed) > 0 && (double)work.vertex_count < 0.98 * (double)count) {
        bench_fail("the island has only %zu of its %zu sites", work.vertex_count, count);
    }
    eco_world_close(work.scene.world);
}

BENCH(island) {
    measure(bench, 25000);
    measure(bench, 1000000);
}
