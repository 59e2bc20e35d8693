/* A bake of tiles so small that the time is all overhead: preparing, locking, staging and
 * checksums. Each case runs at a usual count and at ten times it. */
#include "process.h"
#include "worlds.h"

#include <ecotone/baking.h>

enum { TILE_METRES = 4, COLUMNS = 20, USUAL_TILES = 200 };

typedef struct job {
    eco_world *world;
    eco_bake bake;
    eco_listener listener;
} job;

static void clear(void *context) {
    const job *work = context;
    process_remove(work->bake.request.folder);
}

static void bake(void *context) {
    job *work = context;
    eco_tally tally;
    if (!eco_world_bake(work->world, &work->bake, &tally, &work->listener)) {
        bench_fail("cannot bake into %s", work->bake.request.folder);
    }
}

BENCH(bake) {
    if (!bench_wants(bench, "bake.write") && !bench_wants(bench, "bake.skip")) {
        return;
    }
    const char *format = "npy";
    const char *layer = "height";
    eco_options options = bench_options(bench, "frontier");
    job work = {.bake = {{{{0}, 4, 4}, process_path(bench, "bake"), &format, 1, &layer, 1},
                         TILE_METRES,
                         0,
                         1},
                .listener = bench_listener(bench)};
    work.world = eco_world_open(&options, work.listener.report);
    for (size_t tiles = USUAL_TILES; tiles <= (size_t)10 * USUAL_TILES; tiles *= 10) {
        work.bake.request.grid.area =
            (eco_area){0, 0, COLUMNS * TILE_METRES, (double)tiles / COLUMNS * TILE_METRES};
        bench_measure(
            bench, &(bench_case){"bake.write", tiles, (double)tiles, "tile", bake, clear, &work});
        bench_measure(bench,
                      &(bench_case){"bake.skip", tiles, (double)tiles, "tile", bake, bake, &work});
        clear(&work);
    }
    eco_world_close(work.world);
}
