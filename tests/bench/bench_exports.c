/* Every export in the registry, on one thread, into memory that is thrown away. The continent is
 * simulated beforehand, so the time is that of sampling, scattering and encoding. */
#include "worlds.h"

enum { PIXELS = 2048, PART = 4 };

typedef struct job {
    bench_world scene;
    eco_export request;
} job;

static bool discard(void *context, const char *name, const void *bytes, size_t size) {
    (void)context;
    (void)name;
    (void)bytes;
    (void)size;
    return true;
}

static void write_files(void *context) {
    job *work = context;
    eco_world_export(work->scene.world, &work->request, &work->scene.listener);
}

/* Given the choice, a format may take a far smaller size, so only one that refuses gets it. */
static bool refuses_size(job *work, eco_grid grid) {
    eco_listener unheard = {eco_report_create()};
    bench_need(unheard.report);
    work->request.grid = grid;
    bool refused = !eco_world_export(work->scene.world, &work->request, &unheard);
    eco_report_destroy(unheard.report);
    return refused;
}

/* A square of land, and then all of the world at the same pitch. */
static void measure(bench_run *bench, const char *format) {
    const char *name = bench_format(bench, "exports.%s", format);
    if (!bench_wants(bench, name)) {
        return;
    }
    job work = {{bench_options(bench, "continent"), bench_listener(bench)},
                {.formats = &format, .format_count = 1, .receiver = {discard}}};
    bench_reopen(&work);
    eco_area all = eco_world_describe(work.scene.world)->area;
    const eco_grid grids[] = {
        {bench_land(work.scene.world, all, all.width / PART, &work.scene.listener), PIXELS / PART,
         PIXELS / PART},
        {all, PIXELS, PIXELS}};
    work.request.loose_size = refuses_size(&work, grids[0]);
    for (size_t i = 0; i < ECO_COUNT(grids); i++) {
        size_t side = grids[i].columns;
        work.request.grid = grids[i];
        work.scene.area = grids[i].area;
        bench_measure(bench, &(bench_case){name, side, (double)(side * side), "pixel", write_files,
                                           bench_simulate, &work});
    }
    eco_world_close(work.scene.world);
}

BENCH(exports) {
    eco_registry *registry = eco_registry_open(&(eco_sources){0}, bench_listener(bench).report);
    const eco_stage_entry *entry = NULL;
    for (size_t i = 0; (entry = eco_registry_stage(registry, i)); i++) {
        if (entry->stage->kind == ECO_STAGE_EXPORT) {
            measure(bench, entry->stage->name);
        }
    }
    eco_registry_close(registry);
}
