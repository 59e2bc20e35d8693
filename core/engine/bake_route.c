/* A region that two shards touch is simulated twice, so in an endless world each shard gets one
 * nearly square block: the tiles are cut into bands of rows, and each band into runs of columns.
 * Straight cuts cross no more regions than the tiles along a cut by their outlines would. In
 * other worlds the shards take tiles in turn, which evens out the cost of land and sea.
 *
 * The walk goes back and forth along strips a few regions deep, so that a region stays in the cache
 * from its first tile to its last. It crosses a strip in narrow slabs, row by row, which does the
 * same for the trees and lattices that neighbouring tiles share. */
#include "engine/bake_route.h"

#define STRIP_REGIONS 3.0
#define SLAB_METRES 4096.0

static uint64_t within(double count, uint64_t most) {
    return (uint64_t)fmax(1, fmin(count, (double)most));
}

static void cut_block(eco_route *route, const eco_bake *bake, const eco_tiling *tiling) {
    uint64_t tiles = (uint64_t)tiling->columns * tiling->rows;
    uint64_t shard = bake->shard;
    uint64_t shards = bake->shard_count;
    double square = sqrt((double)shards * (double)tiling->rows / (double)tiling->columns);
    uint64_t bands = within(floor(square + 0.5), shards);
    /* Band b starts with the shard b * shards / bands. */
    uint64_t band = ((shard + 1) * bands - 1) / shards;
    for (uint64_t end = 0; end < 2; end++) {
        route->band[end] = tiles * ((band + end) * shards / bands) / shards;
        route->share[end] = tiles * (shard + end) / shards - route->band[0];
    }
    route->tile_count = (size_t)(route->share[1] - route->share[0]);
}

static void take_turns(eco_route *route, const eco_bake *bake, const eco_tiling *tiling) {
    size_t tiles = tiling->columns * tiling->rows;
    route->band[1] = tiles;
    route->share[1] = tiles;
    route->turn = bake->shard;
    route->turns = bake->shard_count;
    route->tile_count = tiles / bake->shard_count + (bake->shard < tiles % bake->shard_count);
}

eco_route eco_route_plan(const eco_bake *bake, const eco_tiling *tiling, double region_size) {
    eco_route route = {.columns = tiling->columns, .turns = 1};
    if (region_size > 0) {
        cut_block(&route, bake, tiling);
    } else {
        take_turns(&route, bake, tiling);
    }
    if (route.tile_count == 0) {
        return route;
    }
    route.first_row = route.band[0] / route.columns;
    route.row_count = (route.band[1] - 1) / route.columns + 1 - route.first_row;
    route.step_count = (size_t)(route.row_count * route.columns);
    double deepest = region_size > 0 ? STRIP_REGIONS * region_size / bake->tile_size : INFINITY;
    route.strip_rows = within(floor(deepest), route.row_count);
    route.slab_columns = within(floor(SLAB_METRES / bake->tile_size), route.columns);
    return route;
}

/* Of the first `count` tiles, those that lie west of `column`. */
static uint64_t west_of(const eco_route *route, uint64_t count, uint64_t column) {
    uint64_t ragged = count % route->columns;
    return count / route->columns * column + (ragged < column ? ragged : column);
}

static bool is_in_block(const eco_route *route, uint64_t column, uint64_t row) {
    uint64_t number = row * route->columns + column;
    if (number < route->band[0] || number >= route->band[1]) {
        return false;
    }
    uint64_t above = (number - route->band[0]) / route->columns;
    uint64_t rank =
        west_of(route, route->band[1], column) - west_of(route, route->band[0], column) + above;
    return rank >= route->share[0] && rank < route->share[1];
}

/* The size of the piece that starts at `start`, since the last may be short. */
static uint64_t piece(uint64_t start, uint64_t usual, uint64_t whole) {
    return whole - start < usual ? whole - start : usual;
}

bool eco_route_step(const eco_route *route, size_t step, eco_tiling *tile) {
    uint64_t strip = step / (route->strip_rows * route->columns);
    uint64_t in_strip = step % (route->strip_rows * route->columns);
    uint64_t depth = piece(strip * route->strip_rows, route->strip_rows, route->row_count);
    uint64_t slab = in_strip / (depth * route->slab_columns);
    uint64_t in_slab = in_strip % (depth * route->slab_columns);
    uint64_t width = piece(slab * route->slab_columns, route->slab_columns, route->columns);
    uint64_t along = slab * route->slab_columns + in_slab % width;
    uint64_t down = slab % 2 == 0 ? in_slab / width : depth - 1 - in_slab / width;
    tile->column = (size_t)(strip % 2 == 0 ? along : route->columns - 1 - along);
    tile->row = (size_t)(route->first_row + strip * route->strip_rows + down);
    return step % route->turns == route->turn && is_in_block(route, tile->column, tile->row);
}
