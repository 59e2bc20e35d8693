/* The island from its sites to its baked mesh, through the public API on one thread. */
#include "bench.h"

#include <ecotone/ecotone.h>
#include <stdio.h>

typedef struct job {
    eco_options options;
    eco_listener listener;
    eco_world *world;
    size_t vertex_count;
} job;

/* A new world has nothing in its cache. */
static void reopen(void *context) {
    job *work = context;
    eco_world_close(work->world);
    work->world = eco_world_open(&work->options, work->listener.report);
}

static void count_vertices(void *context, const eco_surface *surface) {
    ((job *)context)->vertex_count = surface->vertex_count;
}

static void bake(void *context) {
    job *work = context;
    if (!work->world ||
        !eco_world_surface(work->world, "mesh", count_vertices, work, &work->listener)) {
        bench_fail("cannot bake the island; \"ecotone check island\" may say why");
    }
}

static void measure(bench_run *bench, const char *name, size_t count) {
    char text[32];
    const char *setting = text;
    (void)snprintf(text, sizeof text, "count=%zu", count);
    job work = {eco_options_defaults(), {eco_report_create()}};
    if (!work.listener.report) {
        bench_fail("out of memory");
    }
    work.options.threads = 1;
    work.options.sources =
        (eco_sources){.settings = &setting, .setting_count = 1, .world = "island"};
    bench_case timed = {name, count,  (double)count, "site",
                        bake, reopen, &work,         .peers = {"mapgen4"}};
    if (bench_measure(bench, &timed) > 0 && (double)work.vertex_count < 0.98 * (double)count) {
        bench_fail("the island has only %zu of its %zu sites", work.vertex_count, count);
    }
    eco_world_close(work.world);
    eco_report_destroy(work.listener.report);
}

BENCH(island) {
    measure(bench, "island.mesh.usual", 25000);
    measure(bench, "island.mesh.million", 1000000);
}
