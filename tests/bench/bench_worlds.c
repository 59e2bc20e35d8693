/* Every shipped world, and a mod of many biomes, through the public API on one thread. Each case
 * runs at a usual size and at ten times it, so that the times per unit should be level. */
#include "bench.h"

#include <ecotone/ecotone.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_SIZE = 128, USUAL_PIXELS = 1024, USUAL_METRES = 2000, USUAL_BIOMES = 1000 };

typedef struct job {
    eco_options options;
    eco_report *report;
    eco_world *world;
    eco_grid grid;
    eco_color *picture;
    size_t tree_count;
} job;

static void require(const job *work, bool sound) {
    if (!sound) {
        size_t count = eco_report_count(work->report);
        bench_fail("%s", count ? eco_report_message(work->report, count - 1)->line : "no memory");
    }
}

static void draw_grid(job *work, const eco_grid *grid, void *picture) {
    const char *layer = "map";
    require(work, eco_world_sample_grid(work->world, grid, 1, &layer, &picture,
                                        &(eco_listener){work->report}));
}

static void open_world(void *context) {
    job *work = context;
    eco_world_close(work->world);
    work->world = eco_world_open(&work->options, work->report);
    require(work, work->world != NULL);
}

/* Leaves the world's regions in the cache, and next to nothing else. */
static void simulate(void *context) {
    job *work = context;
    eco_color pixel;
    open_world(work);
    draw_grid(work, &(eco_grid){eco_world_describe(work->world)->area, 1, 1}, &pixel);
}

static void draw(void *context) {
    job *work = context;
    draw_grid(work, &work->grid, work->picture);
}

static void scatter(void *context) {
    job *work = context;
    eco_arena *arena = eco_arena_create();
    const eco_shapes *trees = arena ? eco_world_shapes(work->world, "trees", work->grid.area, arena,
                                                       &(eco_listener){work->report})
                                    : NULL;
    require(work, trees != NULL);
    work->tree_count = trees ? trees->count : 0;
    eco_arena_destroy(arena);
}

/* Names the case, and says whether it is wanted. */
static bool wants(bench_run *bench, const job *work, const char *task, char *name) {
    (void)snprintf(name, NAME_SIZE, "worlds.%s.%s", work->options.sources.world, task);
    return bench_wants(bench, name);
}

/* A bounded world gets finer pixels, and any other more ground. */
static void measure_map(bench_run *bench, job *work, double scale) {
    char name[NAME_SIZE];
    if (!wants(bench, work, "map", name)) {
        return;
    }
    open_world(work);
    const eco_world_info *info = eco_world_describe(work->world);
    size_t side = (size_t)(USUAL_PIXELS * scale);
    work->grid = (eco_grid){info->area, side, side};
    work->grid.area.width *= info->bounded ? 1 : scale;
    work->grid.area.depth *= info->bounded ? 1 : scale;
    work->picture = bench_allocate(side * side, sizeof *work->picture);
    bench_measure(bench,
                  &(bench_case){name, side, (double)(side * side), "pixel", draw, simulate, work});
    free(work->picture);
}

static void measure_trees(bench_run *bench, job *work, double scale) {
    char name[NAME_SIZE];
    if (!wants(bench, work, "trees", name)) {
        return;
    }
    open_world(work);
    eco_area all = eco_world_describe(work->world)->area;
    double side = floor(USUAL_METRES * scale);
    work->grid.area =
        (eco_area){all.x + (all.width - side) / 2, all.z + (all.depth - side) / 2, side, side};
    scatter(work);
    bench_measure(bench, &(bench_case){name, (size_t)side, (double)work->tree_count, "tree",
                                       scatter, simulate, work});
}

static void measure_world(bench_run *bench, job *work, size_t biomes, bool whole) {
    char name[NAME_SIZE];
    if (wants(bench, work, "open", name)) {
        bench_measure(bench, &(bench_case){name, biomes, (double)biomes,
                                           biomes > 1 ? "biome" : "world", simulate, NULL, work});
    }
    measure_map(bench, work, 1);
    if (whole) {
        measure_map(bench, work, sqrt(10));
    }
    measure_trees(bench, work, 1);
    if (whole) {
        measure_trees(bench, work, sqrt(10));
    }
    eco_world_close(work->world);
    work->world = NULL;
}

/* Flat ground, on which each biome claims an equal band of a noise and has a table of its own. */
static void write_biomes(const char *path, const char *world, size_t count) {
    FILE *file = fopen(path, "w");
    if (!file) {
        bench_fail("cannot write %s", path);
    }
    (void)fprintf(file,
                  "worlds:\n  %s:\n    area: [0, 0, 2000, 2000]\n    stages:\n"
                  "      - {use: noise, out: band, with: {wavelength: 4000, range: [0, %zu]}}\n"
                  "      - {use: biomes, with: {default: desert}}\n"
                  "      - {use: sea}\n"
                  "      - {name: trees, use: scatter}\nbiomes:\n",
                  world, count);
    for (size_t i = 0; i < count; i++) {
        (void)fprintf(file,
                      "  b%zu: {worlds: [%s], where: {band: {min: %zu, max: %zu}},\n"
                      "    trees: {density: 100, min_spacing: 6, species: {oak: {}, fir: {}}}}\n",
                      i, world, i, i + 1);
    }
    if (fclose(file) != 0) {
        bench_fail("cannot write %s", path);
    }
}

static void measure_mod(bench_run *bench, job work, const char *world, size_t biomes) {
    char folder[] = "/tmp/ecotone-bench-XXXXXX";
    char data[NAME_SIZE];
    char path[NAME_SIZE];
    const char *mod = mkdtemp(folder);
    (void)snprintf(data, sizeof data, "%s/data", folder);
    (void)snprintf(path, sizeof path, "%s/data/biomes.yaml", folder);
    if (!mod || mkdir(data, 0700) != 0) {
        bench_fail("cannot make %s", data);
    }
    write_biomes(path, world, biomes);
    work.options.sources = (eco_sources){&mod, 1, .world = world};
    measure_world(bench, &work, biomes, biomes == 1);
    (void)unlink(path);
    (void)rmdir(data);
    (void)rmdir(folder);
}

BENCH(worlds) {
    job work = {eco_options_defaults(), eco_report_create()};
    work.options.threads = 1;
    eco_registry *registry =
        work.report ? eco_registry_open(&work.options.sources, work.report) : NULL;
    if (!registry) {
        bench_fail("cannot read the shipped definitions");
    }
    const eco_value *worlds = eco_registry_definitions(registry, "worlds");
    for (size_t i = 0; i < worlds->count; i++) {
        work.options.sources.world = worlds->items[i]->key;
        measure_world(bench, &work, 1, true);
    }
    measure_mod(bench, work, "flat", 1);
    measure_mod(bench, work, "100-biomes", USUAL_BIOMES / 10);
    measure_mod(bench, work, "1000-biomes", USUAL_BIOMES);
    measure_mod(bench, work, "10000-biomes", (size_t)USUAL_BIOMES * 10);
    eco_registry_close(registry);
    eco_report_destroy(work.report);
}
