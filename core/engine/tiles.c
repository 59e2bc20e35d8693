/* Chains of field stages run one tile at a time, so that their values stay in the processor's
 * cache and no layer is ever held at full size. In an endless world tiles are small on the ground
 * too, and come in an order that keeps few regions in use. */
#include "engine/endless.h"

#include <stdlib.h>
#include <string.h>

enum {
    TILE_SIDE = 64,
    TILE_SITES = TILE_SIDE * TILE_SIDE,
};

/* Part i runs from starts[i] to before starts[i + 1]. */
typedef struct cuts {
    size_t count;
    const size_t *starts;
} cuts;

/* A batch cut into tiles. Scattered positions count as a single row. */
typedef struct tiling {
    const eco_demand *demand;
    const eco_batch *batch;
    const eco_grid *pixels;
    size_t columns;
    size_t rows;
    cuts across;
    cuts down;
    const uint32_t *order; /* of the tiles; may be NULL */
} tiling;

static void evaluate_tile(eco_worker *worker, const void *context, size_t index) {
    const tiling *tiles = context;
    const eco_batch *batch = tiles->batch;
    index = tiles->order ? tiles->order[index] : index;
    const size_t *across = tiles->across.starts + index % tiles->across.count;
    const size_t *down = tiles->down.starts + index / tiles->across.count;
    size_t column = across[0];
    size_t row = down[0];
    size_t columns = across[1] - column;
    size_t rows = down[1] - row;
    eco_frame frame = {
        worker,
        batch->columns > 0
            ? eco_batch_grid(columns, batch->column_x + column, rows, batch->row_z + row)
            : eco_batch_points(columns, batch->x + column, batch->z + column),
        tiles->pixels, (int64_t)column, (int64_t)row};
    const eco_middles *middles = &tiles->demand->middles;
    if (middles->mesh) {
        frame.middles = (eco_middles){middles->mesh, middles->faces + column};
    }
    eco_mark mark = eco_arena_mark(worker->values);
    bool sound = eco_frame_open(&frame);
    for (size_t i = 0; sound && i < tiles->demand->count; i++) {
        const eco_version *version = tiles->demand->versions[i];
        size_t size = eco_value_size(version->layer.type);
        const char *from = eco_frame_pull(&frame, version);
        char *to = (char *)tiles->demand->values[i] + (row * tiles->columns + column) * size;
        sound = from != NULL;
        for (size_t line = 0; sound && line < rows; line++) {
            memcpy(to + line * tiles->columns * size, from + line * columns * size, columns * size);
        }
    }
    eco_arena_rewind(worker->values, mark);
}

/* Cuts positions into runs of at most `most`, none farther than `span` from its first. Either axis
 * may be NULL, and is then not looked at. Out of memory, `starts` is NULL. */
static cuts cut(const double *x, const double *z, size_t count, size_t most, double span,
                eco_arena *arena) {
    size_t *starts = ECO_TAKE(arena, size_t, (x || z ? count : count / most + 1) + 1);
    cuts made = {0, starts};
    for (size_t first = 0, end = 0; starts && first < count; first = end) {
        size_t last = eco_min_size(count, first + most);
        end = x || z ? first + 1 : last;
        while (end < last && (!x || fabs(x[end] - x[first]) <= span) &&
               (!z || fabs(z[end] - z[first]) <= span)) {
            end++;
        }
        starts[made.count++] = first;
        starts[made.count] = end;
    }
    return made;
}

/* With a `span` of 0, only the number of positions limits a tile. */
static bool cut_tiles(tiling *tiles, double span, eco_arena *arena) {
    const eco_batch *batch = tiles->batch;
    size_t columns =
        eco_min_size(tiles->columns, TILE_SITES / eco_min_size(tiles->rows, TILE_SIDE));
    bool grid = span > 0 && batch->columns > 0;
    bool scattered = span > 0 && !grid;
    const double *x = grid ? batch->column_x : scattered ? batch->x : NULL;
    tiles->across = cut(x, scattered ? batch->z : NULL, tiles->columns, columns, span, arena);
    tiles->down =
        cut(NULL, grid ? batch->row_z : NULL, tiles->rows, TILE_SITES / columns, span, arena);
    return tiles->across.starts && tiles->down.starts;
}

static bool run_tiles(eco_worker *worker, const tiling *tiles) {
    return eco_worker_loop(worker, tiles->demand->rank, tiles->demand->work,
                           tiles->across.count * tiles->down.count, evaluate_tile, tiles);
}

/* ---- Across regions -------------------------------------------------------------------------- */

/* Room for positions, and for the order that sorting gives them. */
static uint32_t *take_positions(eco_worker *worker, size_t count, eco_positions *positions) {
    *positions = (eco_positions){count, ECO_TAKE(worker->values, double, count),
                                 ECO_TAKE(worker->values, double, count)};
    uint32_t *order = ECO_TAKE(worker->values, uint32_t, count);
    return positions->x && positions->z ? order : NULL;
}

bool eco_order_tiles(eco_worker *worker, size_t columns, size_t rows, const uint32_t **order) {
    eco_positions tiles;
    uint32_t *found = take_positions(worker, columns * rows, &tiles);
    for (size_t i = 0; found && i < tiles.count; i++) {
        size_t row = i / columns;
        tiles.x[i] = (double)(i % columns);
        tiles.z[i] = (double)row;
    }
    *order = found;
    return (found && eco_sort_positions(tiles, found, worker->values) == ECO_MESH_OK) ||
           eco_worker_starved(worker);
}

static double count_squares_along(const double *positions, size_t count, double size) {
    double squares = 1;
    for (size_t i = 1; i < count; i++) {
        squares += floor(positions[i] / size) != floor(positions[i - 1] / size);
    }
    return squares;
}

static bool evaluate_wide_grid(eco_worker *worker, tiling *tiles) {
    const eco_plan *plan = worker->request->plan;
    double size = plan->extent.region_size;
    return eco_check_squares(worker,
                             count_squares_along(tiles->batch->column_x, tiles->columns, size) *
                                 count_squares_along(tiles->batch->row_z, tiles->rows, size)) &&
           (cut_tiles(tiles, eco_frame_span(plan), worker->values) || eco_worker_starved(worker)) &&
           eco_order_tiles(worker, tiles->across.count, tiles->down.count, &tiles->order) &&
           run_tiles(worker, tiles);
}

static int compare_squares(const void *left, const void *right) {
    return memcmp(left, right, sizeof(eco_region_id));
}

/* Counts the squares in which runs of scattered positions start. */
static bool check_runs(eco_worker *worker, const tiling *tiles) {
    double size = worker->request->plan->extent.region_size;
    size_t count = tiles->across.count;
    eco_region_id *squares = ECO_TAKE(worker->values, eco_region_id, count);
    if (!squares) {
        return eco_worker_starved(worker);
    }
    for (size_t i = 0; i < count; i++) {
        size_t first = tiles->across.starts[i];
        squares[i] = (eco_region_id){(int64_t)floor(tiles->batch->x[first] / size),
                                     (int64_t)floor(tiles->batch->z[first] / size)};
    }
    qsort(squares, count, sizeof *squares, compare_squares);
    double distinct = 1;
    for (size_t i = 1; i < count; i++) {
        distinct += compare_squares(&squares[i], &squares[i - 1]) != 0;
    }
    return eco_check_squares(worker, distinct);
}

static bool evaluate_sorted(eco_worker *worker, const eco_demand *demand, const eco_batch *batch) {
    eco_positions sorted;
    uint32_t *order = take_positions(worker, batch->count, &sorted);
    void **values = ECO_TAKE(worker->values, void *, demand->count);
    for (size_t i = 0; values && i < demand->count; i++) {
        values[i] = eco_arena_take(worker->values, batch->count,
                                   eco_value_size(demand->versions[i]->layer.type));
    }
    if (!order || !values || eco_arena_failed(worker->values)) {
        return eco_worker_starved(worker);
    }
    memcpy(sorted.x, batch->x, batch->count * sizeof(double));
    memcpy(sorted.z, batch->z, batch->count * sizeof(double));
    eco_demand own = {demand->count, demand->versions, values, demand->rank, demand->work};
    eco_batch list = eco_batch_points(batch->count, sorted.x, sorted.z);
    tiling tiles = {&own, &list, NULL, list.count, 1};
    if (eco_sort_positions(sorted, order, worker->values) != ECO_MESH_OK ||
        !cut_tiles(&tiles, eco_frame_span(worker->request->plan) / 2, worker->values)) {
        return eco_worker_starved(worker);
    }
    bool sound = check_runs(worker, &tiles) && run_tiles(worker, &tiles);
    for (size_t i = 0; sound && i < demand->count; i++) {
        size_t size = eco_value_size(demand->versions[i]->layer.type);
        for (size_t k = 0; k < batch->count; k++) {
            memcpy((char *)demand->values[i] + order[k] * size, (char *)values[i] + k * size, size);
        }
    }
    return sound;
}

static bool spans_regions(const eco_worker *worker, const eco_demand *demand,
                          const eco_batch *batch) {
    bool regional = false;
    for (size_t i = 0; i < demand->count; i++) {
        regional |= eco_sees_regions(worker, demand->versions[i]->node);
    }
    if (!regional) {
        return false;
    }
    /* With some slack, so that a stage that samples around its tile is not cut up again. */
    eco_area bounds = eco_batch_bounds(batch);
    return fmax(bounds.width, bounds.depth) > 1.5 * eco_frame_span(worker->request->plan);
}

bool eco_evaluate(eco_worker *worker, const eco_demand *demand, const eco_batch *batch,
                  const eco_grid *pixels) {
    if (batch->count == 0 || demand->count == 0) {
        return !worker->request->failed;
    }
    size_t columns = batch->columns > 0 ? batch->columns : batch->count;
    size_t rows = batch->count / columns;
    size_t across[] = {0, columns};
    size_t down[] = {0, rows};
    tiling tiles = {demand, batch, pixels, columns, rows, {1, across}, {1, down}};
    eco_mark mark = eco_arena_mark(worker->values);
    if (spans_regions(worker, demand, batch)) {
        (void)(batch->columns > 0 ? evaluate_wide_grid(worker, &tiles)
                                  : evaluate_sorted(worker, demand, batch));
    } else if (batch->count <= ECO_LARGEST_BATCH) {
        evaluate_tile(worker, &tiles, 0);
    } else if (cut_tiles(&tiles, 0, worker->values) || eco_worker_starved(worker)) {
        run_tiles(worker, &tiles);
    }
    eco_arena_rewind(worker->values, mark);
    return !worker->request->failed;
}
