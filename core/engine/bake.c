/* Bakes tiles in several lanes at once. Each lane takes the route's next tile, and is an ordinary
 * request of the world, so threads without a lane help those that have one. */
#include "base/report.h"
#include "engine/bake_folder.h"
#include "engine/bake_route.h"

#include <stdlib.h>
#include <string.h>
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
    eco_arena *arena; /* the calling thread's */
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
    return wanted || eco_cancelled(listener->report);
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
    bool sound = eco_export_plan(planned, world, &request, *tile, report);
    planned->order.own_folder = ECO_TILES "/COLUMN/ROW/";
    planned->order.shared_folder = ECO_SHARED "/";
    return sound;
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
        self->tally->foreign += found == ECO_TILE_FOREIGN;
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

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Replaces a list by a sorted copy with no repeats. */
static bool sort_names(const char *const **names, size_t *count, eco_arena *arena) {
    const char **sorted = ECO_TAKE(arena, const char *, *count);
    if (!sorted) {
        return false;
    }
    for (size_t i = 0; i < *count; i++) {
        sorted[i] = (*names)[i];
    }
    qsort(sorted, *count, sizeof *sorted, compare_names);
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++) {
        if (kept == 0 || strcmp(sorted[kept - 1], sorted[i]) != 0) {
            sorted[kept++] = sorted[i];
        }
    }
    *names = sorted;
    *count = kept;
    return true;
}

typedef bool folder_opener(eco_bake_folder *folder, const eco_bake *bake,
                           const eco_planned_export *first, eco_report *report);

/* The folder is not touched until the first tile is known to be a sound request. */
static bool start(baking *self, folder_opener *open_folder) {
    eco_report *report = self->listener->report;
    eco_tiling tiling = {0};
    if (!check_bake(self->bake, report) || !divide(self->bake, &tiling, report)) {
        return false;
    }
    eco_planned_export first;
    bool opened = plan_tile(&first, self->world, self->bake, &tiling, report) &&
                  open_folder(&self->folder, self->bake, &first, report);
    eco_export_release(&first);
    return opened;
}

static void plan_route(baking *self, double region_size) {
    const eco_tiling *tiling = &self->folder.tiling;
    self->route = eco_route_plan(self->bake, tiling, region_size);
    self->tally->all = tiling->columns * tiling->rows;
    self->tally->share = self->route.tile_count;
}

static bool run_lanes(baking *self) {
    pthread_mutex_init(&self->lock, NULL);
    eco_pool_run(self->world->pool, (eco_standing){ECO_TOP_RANK}, count_lanes(self), run_lane,
                 self);
    pthread_mutex_destroy(&self->lock);
    return !self->stopped;
}

/* `seen` counts the tiles before it. */
static bool inspect_tile(baking *self, const eco_tiling *tiling, size_t seen) {
    static const char *const faults[ECO_TILE_INTACT + 1] = {[ECO_TILE_MISSING] = "is missing",
                                                            [ECO_TILE_DAMAGED] = "is damaged",
                                                            [ECO_TILE_FOREIGN] =
                                                                "belongs to another bake"};
    eco_report *report = self->listener->report;
    eco_tally *tally = self->tally;
    eco_mark mark = eco_arena_mark(self->arena);
    eco_tile tile;
    eco_tile_state found = eco_tile_name(&tile, &self->folder, tiling, self->arena, report)
                               ? eco_tile_examine(&tile, self->arena, report)
                               : ECO_TILE_UNKNOWN;
    tally->intact += found == ECO_TILE_INTACT;
    tally->damaged += found == ECO_TILE_DAMAGED;
    tally->foreign += found == ECO_TILE_FOREIGN;
    if (faults[found] && seen - tally->intact < MOST_TILES_NAMED) {
        eco_report_add(report, ECO_NOTE, ECO_NOWHERE, "%s %s", tile.path, faults[found]);
    }
    eco_arena_rewind(self->arena, mark);
    return found != ECO_TILE_UNKNOWN;
}

static bool inspect_tiles(baking *self) {
    eco_tiling tiling = self->folder.tiling;
    bool sound = true;
    for (size_t step = 0, seen = 0; sound && step < self->route.step_count; step++) {
        if (eco_route_step(&self->route, step, &tiling)) {
            sound = tell_progress(self->listener, seen, self->tally->share) &&
                    inspect_tile(self, &tiling, seen);
            seen++;
        }
    }
    return sound;
}

/* Formats and layers are sorted, so that their order changes no byte of a bake. */
static bool go_through(eco_world *world, eco_bake bake, folder_opener *open_folder,
                       bool (*work)(baking *self), eco_tally *tally, const eco_listener *listener) {
    baking self = {eco_world_retain(world), &bake, eco_listener_or_none(listener),
                   eco_arena_create(), .tally = tally};
    *tally = (eco_tally){0};
    eco_export *request = &bake.request;
    bool sorted = self.arena && sort_names(&request->formats, &request->format_count, self.arena) &&
                  sort_names(&request->layers, &request->layer_count, self.arena);
    bool sound = sorted ? start(&self, open_folder) : eco_out_of_memory(self.listener->report);
    if (sound) {
        plan_route(&self, world->info.region_size);
        sound = work(&self);
        eco_bake_close(&self.folder);
    }
    eco_arena_destroy(self.arena);
    eco_world_close(world);
    return sound;
}

bool eco_world_bake(eco_world *world, const eco_bake *bake, eco_tally *tally,
                    const eco_listener *listener) {
    return go_through(world, *bake, eco_bake_join, run_lanes, tally, listener);
}

bool eco_world_inspect_bake(eco_world *world, const eco_bake *bake, eco_tally *tally,
                            const eco_listener *listener) {
    return go_through(world, *bake, eco_bake_open_same, inspect_tiles, tally, listener);
}

bool eco_bake_inspect(const char *folder, eco_tally *tally, const eco_listener *listener) {
    /* Without a world, the size of a tile only shapes the order of the walk. */
    static const eco_bake whole = {.tile_size = 1, .shard_count = 1};
    baking self = {NULL, &whole, eco_listener_or_none(listener), eco_arena_create(),
                   .tally = tally};
    *tally = (eco_tally){0};
    eco_report *report = self.listener->report;
    bool sound = self.arena ? eco_bake_open(&self.folder, folder, self.arena, report)
                            : eco_out_of_memory(report);
    if (sound) {
        plan_route(&self, 0);
        sound = inspect_tiles(&self);
        eco_bake_close(&self.folder);
    }
    eco_arena_destroy(self.arena);
    return sound;
}
