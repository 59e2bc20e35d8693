/* The exports for engines and maps, on one thread, into memory that is thrown away. The continent
 * is simulated beforehand, so the time is that of sampling, scattering and encoding. */
#include "bench.h"

#include <ecotone/ecotone.h>
#include <stdio.h>

typedef struct job {
    eco_report *report;
    eco_world *world;
    eco_export request;
} job;

static void require(const job *work, bool sound) {
    if (!sound) {
        size_t count = work->report ? eco_report_count(work->report) : 0;
        bench_fail("%s", count ? eco_report_message(work->report, count - 1)->line : "no memory");
    }
}

/* Leaves the world's regions in the cache, and next to nothing else. */
static void simulate(void *context) {
    job *work = context;
    eco_options options = eco_options_defaults();
    options.sources.world = "continent";
    options.threads = 1;
    eco_world_close(work->world);
    work->world = eco_world_open(&options, work->report);
    require(work, work->world != NULL);
    work->request.grid.area = eco_world_describe(work->world)->area;
    eco_color pixel;
    require(work, eco_world_sample_grid(work->world, &(eco_grid){work->request.grid.area, 1, 1}, 1,
                                        &(const char *){"map"}, &(void *){&pixel},
                                        &(eco_listener){work->report}));
}

static bool discard(void *context, const char *name, const void *bytes, size_t size) {
    (void)context;
    (void)name;
    (void)bytes;
    (void)size;
    return true;
}

static void write_files(void *context) {
    job *work = context;
    require(work, eco_world_export(work->world, &work->request, &(eco_listener){work->report}));
}

BENCH(exports) {
    static const struct {
        const char *format;
        size_t sides[2];
    } cases[] = {{"unity", {1025, 4097}}, {"unreal", {1009, 4033}}, {"godot", {1024, 4096}},
                 {"tiled", {256, 1024}},  {"xyz", {1024, 4096}},    {"gif", {512, 2048}}};
    job work = {eco_report_create()};
    require(&work, work.report != NULL);
    for (size_t i = 0; i < 2 * ECO_COUNT(cases); i++) {
        char name[32];
        size_t side = cases[i / 2].sides[i % 2];
        (void)snprintf(name, sizeof name, "exports.%s", cases[i / 2].format);
        work.request = (eco_export){{.columns = side, .rows = side},
                                    .formats = &cases[i / 2].format,
                                    .format_count = 1,
                                    .receiver = {discard}};
        bench_measure(bench, &(bench_case){name, side, (double)(side * side), "pixel", write_files,
                                           simulate, &work});
    }
    eco_world_close(work.world);
    eco_report_destroy(work.report);
}
