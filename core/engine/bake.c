/* Bakes tiles in several lanes at once. Each lane takes the route's next tile, and is an ordinary
 * request of the world, so threads without a lane help those that have one. */
#include "base/report.h"
#include "engine/bake_folder.h"
#include "engine/bake_route.h"

#include <time.h>

enum { KEPT_MINOR_BYTES = 16 << 20, MOST_TILES_NAMED = 10 };

/* What all the lanes together may hold, unless one tile is more. */
#define LANE_PIXELS (4096.0 * 4096)
#define LANE_SQUARE_METRES (32768.0 * 32768)
/* An area that overhangs its tiles by less than this share of one is taken to fit them. */
#define SLACK 1e-6

typedef struct baking {
    eco_world *world;
    const eco_bake *bake;
    const eco_listener *listener;
    eco_bake_folder folder;
    eco_route route;
    atomic_size_t next_step;
    atomic_bool stopped;
    pthread_mutex_t lock; /* guards the tally and the listener */
    eco_tally *tally;
} baking;

/* False, with an error, if the listener cancels. */
static bool tell_progress(const eco_listener *listener, size_t done, size_t all) {
    bool wanted = !listener->cancel || !eco_cancel_raised(listener->cancel);
    if (wanted && listener->progress) {
        char work[64];
        (void)snprintf(work, sizeof work, "%zu of %zu tiles", done, all);
        wanted = listener->progress(listener->context, work, (double)done / (double)all);
    }
    return wanted || eco_error(listener->report, ECO_NOWHERE, "cancelled");
}

/* Stands between the lanes' requests and the caller, who hears only of tiles. */
static bool carry_on(void *context, const char *work, double done) {
    (void)work;
    (void)done;
    baking *self = context;
    pthread_mutex_lock(&self->lock);
    const eco_tally *tally = self->tally;
    if (!self->stopped &&
        !tell_progress(self->listener, tally->intact + tally->baked, tally->share)) {
        self->stopped = true;
    }
    pthread_mutex_unlock(&self->lock);
    return !self->stopped;
}

static bool plan_tile(eco_planned_export *planned, eco_world *world, const eco_bake *bake,
                      const eco_tiling *tile, eco_report *report) {
    eco_export request = bake->request;
    double size = bake->tile_size;
    request.grid.area = (eco_area){tile->whole.x + (double)tile->column * size,
                                   tile->whole.z + (double)tile->row * size, size, size};
    return eco_export_plan(planned, world, &request, *tile, report);
}

static bool write_tile(baking *self, const eco_tile *tile, const eco_tiling *tiling,
                       eco_report *report) {
    eco_planned_export planned;
    eco_listener listener = {report, carry_on, self, self->listener->cancel};
    bool written = plan_tile(&planned, self->world, self->bake, tiling, report) &&
                   eco_export_write(&planned, eco_output_to_tile(tile, report), &listener);
    eco_export_release(&planned);
    eco_cache_shed(self->world->cache, KEPT_MINOR_BYTES);
    return written;
}

/* Only a run of the same shard, or of an overlapping one, can be in the way. */
static bool wait_for_tile(baking *self, const eco_tiling *tiling) {
    static const struct timespec pause = {.tv_nsec = 20000000};
    while (carry_on(self, NULL, 0)) {
        if (eco_bake_lock(&self->folder, tiling)) {
            return true;
        }
        nanosleep(&pause, NULL);
    }
    return false;
}

/* Returns what it found, if the tile is now intact. */
static eco_tile_state see_to_tile(baking *self, const eco_tiling *tiling, eco_arena *arena,
                                  eco_report *report) {
    eco_tile tile;
    if (!eco_tile_name(&tile, &self->folder, tiling, arena, report) ||
        !wait_for_tile(self, tiling)) {
        return ECO_TILE_UNKNOWN;
    }
    eco_remove_staging(tile.staging);
    eco_tile_state found = eco_tile_examine(&tile, arena, report);
    if (found != ECO_TILE_UNKNOWN && found != ECO_TILE_INTACT &&
        !write_tile(self, &tile, tiling, report)) {
        found = ECO_TILE_UNKNOWN;
    }
    eco_bake_unlock(&self->folder, tiling);
    return found;
}

static void pass_warnings(const eco_report *from, eco_report *to) {
    for (size_t i = 0; i < eco_report_count(from); i++) {
        const eco_message *message = eco_report_message(from, i);
        if (message->severity == ECO_WARNING) {
            eco_report_add(to, ECO_WARNING, message->place, "%s", message->text);
        }
    }
}

/* The caller gets the first failure, the notes of the first tile, and the warnings of all. */
static void account_for(baking *self, const eco_tiling *tiling, eco_tile_state found,
                        eco_report *report) {
    eco_report *heard = self->listener->report;
    pthread_mutex_lock(&self->lock);
    if (found == ECO_TILE_UNKNOWN) {
        if (!atomic_exchange(&self->stopped, true)) {
            eco_report_move(report, heard);
            eco_report_add(heard, ECO_NOTE, ECO_NOWHERE, "in the tile at column %zu, row %zu",
                           tiling->column, tiling->row);
        }
    } else if (found == ECO_TILE_INTACT) {
        self->tally->intact++;
    } else {
        self->tally->damaged += found == ECO_TILE_DAMAGED;
        if (self->tally->baked++ == 0) {
            eco_report_move(report, heard);
        }
        pass_warnings(report, heard);
    }
    pthread_mutex_unlock(&self->lock);
}

static void visit(baking *self, const eco_tiling *tiling) {
    eco_arena *arena = eco_arena_create();
    eco_report *report = eco_report_create();
    if (arena && report) {
        account_for(self, tiling, see_to_tile(self, tiling, arena, report), report);
    } else if (!atomic_exchange(&self->stopped, true)) {
        eco_out_of_memory(self->listener->report);
    }
    eco_report_destroy(report);
    eco_arena_destroy(arena);
}

static void run_lane(void *context, size_t lane) {
    (void)lane;
    baking *self = context;
    eco_tiling tiling = self->folder.tiling;
    for (size_t step = self->next_step++; step < self->route.step_count && !self->stopped;
         step = self->next_step++) {
        if (eco_route_step(&self->route, step, &tiling)) {
            visit(self, &tiling);
        }
    }
}

static size_t count_lanes(const baking *self) {
    const eco_bake *bake = self->bake;
    double pixels = (double)(bake->request.grid.columns * bake->request.grid.rows);
    double room =
        fmin(LANE_PIXELS / pixels, LANE_SQUARE_METRES / bake->tile_size / bake->tile_size);
    double useful =
        fmin(eco_pool_parallel(self->world->pool)->threads, (double)self->route.tile_count);
    return (size_t)fmax(1, fmin(room, useful));
}

static bool check_bake(const eco_bake *bake, eco_report *report) {
    const eco_export *request = &bake->request;
    if (!request->folder || !*request->folder || request->picture || request->receiver.receive) {
        return eco_error(report, ECO_NOWHERE,
                         "a bake needs a folder, and takes no picture or receiver");
    }
    if (bake->shard >= bake->shard_count || bake->shard_count > ECO_MAX_TILES) {
        return eco_error(report, ECO_NOWHERE,
                         "there is no shard %zu of %zu: they count from 0, and are at most %zu",
                         bake->shard, bake->shard_count, ECO_MAX_TILES);
    }
    if (!(bake->tile_size > 0) || !isfinite(bake->tile_size)) {
        return eco_error(report, ECO_NOWHERE, "a tile's size must be a number of metres above 0");
    }
    return eco_check_grid(&request->grid, report);
}

static bool divide(const eco_bake *bake, eco_tiling *tiling, eco_report *report) {
    eco_area area = bake->request.grid.area;
    double size = bake->tile_size;
    double columns = fmax(1, ceil(area.width / size - SLACK));
    double rows = fmax(1, ceil(area.depth / size - SLACK));
    if (columns * rows > (double)ECO_MAX_TILES) {
        return eco_error(report, ECO_NOWHERE,
                         "%.10g x %.10g tiles is more than the limit of %zu: use larger tiles or a "
                         "smaller area",
                         columns, rows, ECO_MAX_TILES);
    }
    *tiling =
        (eco_tiling){{area.x, area.z, columns * size, rows * size}, (size_t)columns, (size_t)rows};
    if (fmax(tiling->whole.width - area.width, tiling->whole.depth - area.depth) > SLACK * size) {
        eco_report_add(report, ECO_NOTE, ECO_NOWHERE,
                       "the area grows east and south to %.10g x %.10g m, to hold whole tiles",
                       tiling->whole.width, tiling->whole.depth);
    }
    return eco_check_grid(&(eco_grid){tiling->whole, 1, 1}, report);
}

/* Nothing is written until the first tile is known to be a sound request. */
static bool start(baking *self) {
    eco_report *report = self->listener->report;
    eco_tiling tiling = {0};
    if (!check_bake(self->bake, report) || !divide(self->bake, &tiling, report)) {
        return false;
    }
    eco_planned_export first;
    bool joined = plan_tile(&first, self->world, self->bake, &tiling, report) &&
                  eco_bake_join(&self->folder, self->bake, &first, report);
    eco_export_release(&first);
    return joined;
}

static bool run_lanes(baking *self) {
    const eco_tiling *tiling = &self->folder.tiling;
    self->route = eco_route_plan(self->bake, tiling, self->world->info.region_size);
    self->tally->all = tiling->columns * tiling->rows;
    self->tally->share = self->route.tile_count;
    pthread_mutex_init(&self->lock, NULL);
    eco_pool_run(self->world->pool, (eco_standing){ECO_TOP_RANK}, count_lanes(self), run_lane,
                 self);
    pthread_mutex_destroy(&self->lock);
    eco_bake_close(&self->folder);
    return !self->stopped;
}

bool eco_world_bake(eco_world *world, const eco_bake *bake, eco_tally *tally,
                    const eco_listener *listener) {
    baking self = {eco_world_retain(world), bake, listener, .tally = tally};
    *tally = (eco_tally){0};
    bool finished = start(&self) && run_lanes(&self);
    eco_world_close(world);
    return finished;
}

static bool inspect_tile(const eco_bake_folder *folder, size_t number, eco_tally *tally,
                         eco_arena *arena, eco_report *report) {
    eco_tiling tiling = {.column = number / folder->tiling.rows,
                         .row = number % folder->tiling.rows};
    eco_tile tile;
    eco_tile_state found = eco_tile_name(&tile, folder, &tiling, arena, report)
                               ? eco_tile_examine(&tile, arena, report)
                               : ECO_TILE_UNKNOWN;
    tally->intact += found == ECO_TILE_INTACT;
    tally->damaged += found == ECO_TILE_DAMAGED;
    if ((found == ECO_TILE_MISSING || found == ECO_TILE_DAMAGED) &&
        number - tally->intact < MOST_TILES_NAMED) {
        eco_report_add(report, ECO_NOTE, ECO_NOWHERE, "%s is %s", tile.path,
                       found == ECO_TILE_MISSING ? "missing" : "damaged");
    }
    return found != ECO_TILE_UNKNOWN;
}

static bool inspect_tiles(const eco_bake_folder *folder, eco_tally *tally, eco_arena *arena,
                          const eco_listener *listener) {
    tally->all = tally->share = folder->tiling.columns * folder->tiling.rows;
    bool sound = true;
    for (size_t number = 0; sound && number < tally->all; number++) {
        sound = tell_progress(listener, number, tally->all) &&
                inspect_tile(folder, number, tally, arena, listener->report);
        eco_arena_rewind(arena, (eco_mark){0});
    }
    return sound;
}

bool eco_bake_inspect(const char *folder, eco_tally *tally, const eco_listener *listener) {
    *tally = (eco_tally){0};
    eco_arena *arena = eco_arena_create();
    if (!arena) {
        return eco_out_of_memory(listener->report);
    }
    eco_bake_folder opened;
    bool sound = eco_bake_open(&opened, folder, arena, listener->report);
    if (sound) {
        sound = inspect_tiles(&opened, tally, arena, listener);
        eco_bake_close(&opened);
    }
    eco_arena_destroy(arena);
    return sound;
}
