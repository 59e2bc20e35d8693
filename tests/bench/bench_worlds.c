/* Every world in the registry, and mods of many biomes, through the public API on one thread. Each
 * case runs at one size and at ten times it. */
#include "process.h"
#include "worlds.h"

#include <math.h>
#include <stdlib.h>

enum { USUAL_PIXELS = 1024, USUAL_METRES = 2000, ENDLESS_METRES = 16384 };
/* Where the larger size is more ground, the smaller is the mean of this many squares across and
 * down it, so that both are the same country. */
enum { SPREAD = 3 };

typedef struct job {
    bench_world scene;
    size_t side;   /* in pixels */
    size_t across; /* 1 for the whole area, or SPREAD for tenths of it */
    eco_color *picture;
    size_t tree_count;
    bool even; /* its trees cover it evenly, so that ten times the ground is ten times the trees */
} job;

static eco_area part_of(const job *work, size_t part) {
    eco_area all = work->scene.area;
    size_t row = part / SPREAD;
    return work->across == 1
               ? all
               : (eco_area){floor(all.x + all.width * (double)(part % SPREAD) / SPREAD),
                            floor(all.z + all.depth * (double)row / SPREAD), all.width / sqrt(10),
                            all.depth / sqrt(10)};
}

static void draw(void *context) {
    job *work = context;
    for (size_t part = 0; part < work->across * work->across; part++) {
        eco_world_sample_grid(
            work->scene.world, &(eco_grid){part_of(work, part), work->side, work->side}, 1,
            &(const char *){"map"}, &(void *){work->picture}, &work->scene.listener);
    }
}

static void scatter(void *context) {
    job *work = context;
    work->tree_count = 0;
    for (size_t part = 0; part < work->across * work->across; part++) {
        eco_arena *arena = eco_arena_create();
        bench_need(arena);
        work->tree_count += eco_world_shapes(work->scene.world, "trees", part_of(work, part), arena,
                                             &work->scene.listener)
                                ->count;
        eco_arena_destroy(arena);
    }
}

/* The case's name if it is wanted, else NULL. It opens the world and chooses an area: its own, or
 * if it is endless, a continent's worth around one region. */
static const char *begin(bench_run *bench, job *work, const char *task) {
    const char *name = bench_format(bench, "worlds.%s.%s", work->scene.options.sources.world, task);
    if (!bench_wants(bench, name)) {
        return NULL;
    }
    bench_reopen(work);
    const eco_world_info *info = eco_world_describe(work->scene.world);
    double corner = (info->region_size - ENDLESS_METRES) / 2;
    work->scene.area = info->region_size > 0
                           ? (eco_area){corner, corner, ENDLESS_METRES, ENDLESS_METRES}
                           : info->area;
    return name;
}

/* An unbounded world is simulated only at the middle of the area. */
static void measure_start(bench_run *bench, job *work, size_t sites) {
    const char *name = begin(bench, work, "start");
    if (name) {
        if (!eco_world_describe(work->scene.world)->bounded) {
            eco_area all = work->scene.area;
            work->scene.area = (eco_area){all.x + all.width / 2, all.z + all.depth / 2, 1, 1};
        }
        bench_measure(bench, &(bench_case){name, sites, (double)sites, sites > 0 ? "site" : NULL,
                                           bench_simulate, NULL, work});
    }
}

/* A world with regions gets finer pixels, and any other more ground. */
static void measure_map(bench_run *bench, job *work, bool large) {
    const char *name = begin(bench, work, "map");
    if (!name) {
        return;
    }
    const eco_world_info *info = eco_world_describe(work->scene.world);
    bool widens = !info->bounded && info->region_size == 0;
    if (widens) {
        work->scene.area.width *= sqrt(10);
        work->scene.area.depth *= sqrt(10);
    }
    work->across = widens && !large ? SPREAD : 1;
    work->side = (size_t)(USUAL_PIXELS * sqrt(large ? 10 : 1));
    size_t pixels = work->side * work->side;
    work->picture = bench_allocate(pixels, sizeof *work->picture);
    bench_measure(bench, &(bench_case){name, work->side, (double)pixels, "pixel", draw,
                                       bench_simulate, work, work->across * work->across});
    free(work->picture);
}

static void measure_trees(bench_run *bench, job *work, bool large) {
    const char *name = begin(bench, work, "trees");
    if (!name) {
        return;
    }
    work->scene.area = bench_land(work->scene.world, work->scene.area, USUAL_METRES * sqrt(10),
                                  &work->scene.listener);
    work->across = large ? 1 : SPREAD;
    double side = part_of(work, 0).width;
    bench_case timed = {
        name, (size_t)round(side),        side * side / 1e4, "hectare", scatter, bench_simulate,
        work, work->across * work->across};
    if (work->even) {
        scatter(work);
        timed.units = (double)work->tree_count / (double)timed.parts;
        timed.unit = "tree";
    }
    bench_measure(bench, &timed);
}

static void measure_both_sizes(bench_run *bench, job *work) {
    measure_map(bench, work, false);
    measure_map(bench, work, true);
    measure_trees(bench, work, false);
    measure_trees(bench, work, true);
}

static void measure_shipped(bench_run *bench, const eco_value *definition) {
    job work = {{bench_options(bench, definition->key), bench_listener(bench)}};
    size_t usual = 0;
    size_t other = 0;
    bench_sites_setting(bench, definition, 1, &usual);
    /* Few sites take less time than opening the world does. */
    double shares[] = {usual < 10000 ? 100 : usual < 100000 ? 1 : 0.1, 0};
    shares[1] = 10 * shares[0];
    for (size_t i = 0; i < (usual > 0 ? 2 : 1); i++) {
        const char *setting = bench_sites_setting(bench, definition, shares[i], &other);
        work.scene.options.sources.settings = &setting;
        work.scene.options.sources.setting_count = setting != NULL;
        measure_start(bench, &work, other);
    }
    work.scene.options = bench_options(bench, definition->key);
    measure_both_sizes(bench, &work);
    eco_world_close(work.scene.world);
}

/* Flat ground, on which each biome claims an equal band of a noise and has a table of its own. */
static void write_biomes(FILE *file, const char *world, size_t count) {
    fprintf(file,
            "worlds:\n  %s:\n    area: [0, 0, 2000, 2000]\n    stages:\n"
            "      - {use: noise, out: band, with: {wavelength: 4000, range: [0, %zu]}}\n"
            "      - {use: biomes, with: {default: desert}}\n"
            "      - {use: sea}\n"
            "      - {name: trees, use: scatter}\nbiomes:\n",
            world, count);
    for (size_t i = 0; i < count; i++) {
        fprintf(file,
                "  b%zu: {worlds: [%s], where: {band: {min: %zu, max: %zu}},\n"
                "    trees: {density: 100, min_spacing: 6, species: {oak: {}, fir: {}}}}\n",
                i, world, i, i + 1);
    }
    process_close(file);
}

static void measure_mod(bench_run *bench, size_t biomes) {
    const char *world = biomes == 1 ? "flat" : bench_format(bench, "%zu-biomes", biomes);
    const char *mod = process_path(bench, world);
    write_biomes(process_create(bench, bench_format(bench, "%s/data/biomes.yaml", world)), world,
                 biomes);
    job work = {{bench_options(bench, world), bench_listener(bench)}, .even = true};
    work.scene.options.sources.mods = &mod;
    work.scene.options.sources.mod_count = 1;
    measure_start(bench, &work, 0);
    if (biomes == 1) {
        measure_both_sizes(bench, &work);
    } else {
        measure_map(bench, &work, false);
        measure_trees(bench, &work, false);
    }
    eco_world_close(work.scene.world);
}

BENCH(worlds) {
    eco_registry *registry = eco_registry_open(&(eco_sources){0}, bench_listener(bench).report);
    const eco_value *worlds = eco_registry_definitions(registry, "worlds");
    for (size_t i = 0; i < worlds->count; i++) {
        measure_shipped(bench, worlds->items[i]);
    }
    eco_registry_close(registry);
    static const size_t biomes[] = {1, 100, 1000, 10000};
    for (size_t i = 0; i < ECO_COUNT(biomes); i++) {
        measure_mod(bench, biomes[i]);
    }
}
