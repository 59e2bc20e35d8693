#include "candidates.h"

#include <math.h>
#include <string.h>

/* Over twice the greatest spacing. */
static const double COARSEST = 0x1p21;

eco_supply eco_supply_make(uint64_t stream, eco_extent extent) {
    eco_supply supply = {stream, {COARSEST, COARSEST}};
    double spans[] = {extent.area.width * 1000, extent.area.depth * 1000};
    double narrowest = fmin(spans[0], spans[1]);
    /* A whole number of cells must fit. Two or more each way keep them nearly square. */
    for (int axis = 0; extent.wraps && axis < 2; axis++) {
        double cells = floor(spans[axis] / narrowest * fmax(ceil(narrowest / COARSEST), 2) + 0.5);
        supply.period[axis] = (int64_t)cells;
        supply.cell[axis] = spans[axis] / cells;
    }
    return supply;
}

/* One cell of a window. */
typedef struct plot {
    eco_spot spot;
    uint64_t place;
    uint64_t seed;
} plot;

ECO_INLINE plot plot_in(const eco_window *window, int64_t slot) {
    return (plot){eco_window_spot(window, slot), window->places[slot], window->seeds[slot]};
}

ECO_INLINE void put_plot(const eco_window *window, int64_t slot, plot cell) {
    window->x[slot] = cell.spot.x;
    window->z[slot] = cell.spot.z;
    window->times[slot] = cell.spot.time;
    window->places[slot] = cell.place;
    window->seeds[slot] = cell.seed;
}

/* The fraction is in the low 32 bits. It is made a double by hand, which every vector unit can. */
ECO_INLINE double snapped(double line, uint64_t fraction, double cell) {
    uint64_t bits = 0x3ff0000000000000U | (fraction & UINT32_MAX) << 20;
    double above_one = 0;
    memcpy(&above_one, &bits, sizeof bits);
    return floor((line + (above_one - 1)) * cell);
}

/* The candidate of a cell that was empty. Its place is the cell's seed. */
ECO_INLINE eco_spot new_spot(const eco_window *level, double column, double row, uint64_t seed,
                             uint64_t step) {
    return (eco_spot){snapped(column, seed, level->cell[0]),
                      snapped(row, seed >> 32, level->cell[1]),
                      step << 52 | seed * 0x9e3779b97f4a7c15U >> 12};
}

static int64_t wrapped(int64_t line, int64_t period) {
    return period > 0 ? (line % period + period) % period : line;
}

static plot coarsest_plot(const eco_pyramid *pyramid, int64_t column, int64_t row) {
    const eco_supply *supply = pyramid->supply;
    uint64_t seed = eco_hash_cell(supply->stream, wrapped(column, supply->period[0]),
                                  wrapped(row, supply->period[1]));
    uint64_t step = eco_hash(seed, 4) % 12;
    return (plot){new_spot(pyramid->levels, (double)column, (double)row, seed, step), seed, seed};
}

/* The cell at this column and row of a level, which is a quarter of `whole`. Quarters are numbered
 * with east in the low bit and south in the next, so that an exclusive or mirrors them. The one
 * opposite the old candidate fills first, and the other two in a random order. Four cells that were
 * once one take turns, by the low two bits of their seeds, which keeps counts steady. */
ECO_INLINE plot quarter_of(plot whole, uint64_t quarter, const eco_window *window, size_t level,
                           double column, double row) {
    uint64_t mirror = quarter ^ ((whole.place >> 31 & 1) | (whole.place >> 62 & 2));
    uint64_t turn = quarter ^ (whole.seed >> 2 & 3);
    uint64_t seed = (eco_hash(whole.seed, quarter) & ~(uint64_t)3) | turn;
    uint64_t rank = mirror == 3 ? 0 : 1 + ((mirror ^ whole.seed >> 4) & 1);
    eco_spot spot = new_spot(window, column, row, seed, 12 * level + 4 * rank + (whole.seed & 3));
    bool held = mirror == 0;
    return (plot){{held ? whole.spot.x : spot.x, held ? whole.spot.z : spot.z,
                   held ? whole.spot.time : spot.time},
                  held ? whole.place << 1 & ~((uint64_t)1 << 32) : seed,
                  seed};
}

static plot find_plot(const eco_pyramid *pyramid, size_t level, int64_t column, int64_t row) {
    const eco_window *window = &pyramid->levels[level];
    if (eco_window_holds(window, column, row)) {
        return plot_in(window, eco_window_slot(window, column, row));
    }
    if (level == 0) {
        return coarsest_plot(pyramid, column, row);
    }
    return quarter_of(find_plot(pyramid, level - 1, column >> 1, row >> 1),
                      (uint64_t)(column & 1) | (uint64_t)(row & 1) << 1, window, level,
                      (double)column, (double)row);
}

eco_spot eco_pyramid_spot(const eco_pyramid *pyramid, size_t level, int64_t column, int64_t row) {
    return find_plot(pyramid, level, column, row).spot;
}

ECO_KERNEL(fill_level, (eco_window coarse, eco_window fine, size_t level), (coarse, fine, level)) {
    int32_t pairs = (int32_t)(fine.columns / 2);
    for (int64_t row = fine.row; row < fine.row + fine.rows; row++) {
        int64_t from = eco_window_slot(&coarse, fine.column / 2, row >> 1);
        int64_t to = eco_window_slot(&fine, fine.column, row);
        uint64_t south = (uint64_t)(row & 1) << 1;
        ECO_INDEPENDENT
        for (int32_t i = 0; i < pairs; i++) {
            plot whole = plot_in(&coarse, from + i);
            double column = (double)fine.column + 2 * (double)i;
            plot west = quarter_of(whole, south, &fine, level, column, (double)row);
            plot east = quarter_of(whole, south + 1, &fine, level, column + 1, (double)row);
            put_plot(&fine, to + 2 * (int64_t)i, west);
            put_plot(&fine, to + 2 * (int64_t)i + 1, east);
        }
    }
}

static void fill_coarsest(const eco_pyramid *pyramid) {
    const eco_window *window = pyramid->levels;
    for (int64_t slot = 0; slot < window->columns * window->rows; slot++) {
        put_plot(window, slot,
                 coarsest_plot(pyramid, window->column + slot % window->columns,
                               window->row + slot / window->columns));
    }
}

/* A window is made of whole cells of the level before. */
static bool lay_window(eco_window *window, eco_area area, double margin, eco_arena *arena) {
    eco_block block = eco_block_around(window, area, margin);
    window->column = block.west & ~(int64_t)1;
    window->row = block.north & ~(int64_t)1;
    window->columns = (block.east | 1) + 1 - window->column;
    window->rows = (block.south | 1) + 1 - window->row;
    size_t count = (size_t)(window->columns * window->rows);
    window->x = ECO_TAKE(arena, double, count);
    window->z = ECO_TAKE(arena, double, count);
    window->times = ECO_TAKE(arena, uint64_t, count);
    window->places = ECO_TAKE(arena, uint64_t, count);
    window->seeds = ECO_TAKE(arena, uint64_t, count);
    window->notes = ECO_CLEAR(arena, uint32_t, count);
    return !eco_arena_failed(arena);
}

bool eco_pyramid_build(eco_pyramid *pyramid, const eco_supply *supply, eco_area area,
                       size_t level_count, const double *margins, eco_arena *arena) {
    pyramid->supply = supply;
    for (size_t level = 0; level < level_count; level++) {
        eco_window *window = &pyramid->levels[level];
        for (int axis = 0; axis < 2; axis++) {
            window->cell[axis] = supply->cell[axis] / (double)(1 << level);
            window->per_millimetre[axis] = 1 / window->cell[axis];
        }
        if (!lay_window(window, area, margins[level], arena)) {
            return false;
        }
        if (level == 0) {
            fill_coarsest(pyramid);
        } else {
            fill_level(window[-1], *window, level);
        }
    }
    return true;
}
