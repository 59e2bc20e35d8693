/* A bake of tiles so small that the time is all overhead: preparing, locking, staging and
 * checksums. Each case runs at a usual count and at ten times it. */
#include "bench.h"

#include <ecotone/baking.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum { TILE_METRES = 4, COLUMNS = 20, USUAL_TILES = 200 };

typedef struct job {
    eco_world *world;
    eco_bake bake;
    eco_listener listener;
} job;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

static void clear(void *context) {
    const job *work = context;
    (void)nftw(work->bake.request.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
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
    char folder[] = "/tmp/ecotone-bench-XXXXXX";
    const char *format = "npy";
    const char *layer = "height";
    eco_options options = eco_options_defaults();
    options.sources.world = "frontier";
    options.threads = 1;
    job work = {.bake = {{{{0}, 4, 4}, mkdtemp(folder), &format, 1, &layer, 1}, TILE_METRES, 0, 1},
                .listener = {eco_report_create()}};
    work.world = work.listener.report ? eco_world_open(&options, work.listener.report) : NULL;
    if (!work.world || !work.bake.request.folder) {
        bench_fail("cannot open the frontier, or make %s", folder);
    }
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
    eco_report_destroy(work.listener.report);
}
