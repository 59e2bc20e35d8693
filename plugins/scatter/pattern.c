#include "pattern.h"

#include <math.h>
#include <stdlib.h>

/* The share of candidates that stay, for a spacing of 0, 1/8, 2/8, ... cells. Measured on 4 million
 * cells each; tests/cli/test_scatter.py checks the densities that follow, at every crowding. */
static const double KEPT[] = {1,       0.99741, 0.98034, 0.93689, 0.86145, 0.75834, 0.64390,
                              0.53609, 0.44434, 0.37037, 0.31254, 0.26692, 0.23041, 0.20074,
                              0.17654, 0.15641, 0.13938, 0.12515, 0.11292, 0.10237, 0.09324};
static const double KEPT_STEP = 0.125;
static const double MOST_RATIO = 2.5;

static double kept_at(double ratio) {
    double steps = fmin(ratio, MOST_RATIO) / KEPT_STEP;
    size_t last = ECO_COUNT(KEPT) - 2;
    double index = fmin(floor(steps), (double)last);
    const double *below = &KEPT[(size_t)index];
    return below[0] + (below[1] - below[0]) * (steps - index);
}

static double cell_for(double density, double spacing) {
    double crowding = fmin(density * spacing * spacing, ECO_MOST_CROWDING);
    if (crowding < 1e-6) {
        return 1 / sqrt(density);
    }
    double low = 0;
    double high = MOST_RATIO;
    for (int i = 0; i < 48; i++) {
        double middle = (low + high) / 2;
        *(kept_at(middle) * middle * middle < crowding ? &low : &high) = middle;
    }
    return spacing / low;
}

/* A whole number of cells must fit. They are made smaller, and the excess is thinned out. */
static void fit_periods(eco_pattern *pattern, double density, eco_area world) {
    double spans[] = {world.width * 1000, world.depth * 1000};
    for (int axis = 0; axis < 2; axis++) {
        double cells = ceil(spans[axis] / pattern->cell[axis]);
        if (cells * pattern->spacing > MOST_RATIO * spans[axis]) {
            cells--;
        }
        pattern->period[axis] = (int64_t)cells;
        pattern->cell[axis] = spans[axis] / cells;
    }
    double cell_area = pattern->cell[0] * pattern->cell[1];
    pattern->share = density * cell_area / 1e6 / kept_at(pattern->spacing / sqrt(cell_area));
}

/* The least distance between candidates that are `steps` cells apart. Snapping can move each a
 * millimetre out of its cell. */
static double least_gap(int steps, double cell) {
    return fmax((abs(steps) - 1) * cell - 2, 0);
}

static void list_neighbours(eco_pattern *pattern) {
    const eco_spot origin = {0};
    for (int down = -ECO_MOST_REACH; down <= ECO_MOST_REACH; down++) {
        for (int across = -ECO_MOST_REACH; across <= ECO_MOST_REACH; across++) {
            eco_spot nearest = {least_gap(across, pattern->cell[0]),
                                least_gap(down, pattern->cell[1])};
            if ((across != 0 || down != 0) && eco_too_close(&origin, &nearest, pattern->spacing)) {
                int8_t *steps = pattern->neighbours[pattern->neighbour_count++];
                steps[0] = (int8_t)across;
                steps[1] = (int8_t)down;
                int64_t farther = across > down ? across : down;
                pattern->reach = farther > pattern->reach ? farther : pattern->reach;
            }
        }
    }
}

eco_pattern eco_pattern_make(uint64_t stream, double density, double spacing, eco_extent extent) {
    double cell = 1000 * cell_for(density, spacing);
    eco_pattern pattern = {stream, spacing * 1000, {cell, cell}, .share = 1};
    if (extent.wraps) {
        fit_periods(&pattern, density, extent.area);
    }
    if (spacing > 0) {
        list_neighbours(&pattern);
    }
    return pattern;
}

/* What a column or a row gives to the hash of its cells. */
static uint64_t line_key(const eco_pattern *pattern, int axis, int64_t line) {
    int64_t period = pattern->period[axis];
    uint64_t key = (uint64_t)(period > 0 ? (line % period + period) % period : line);
    return axis == 0 ? key : eco_hash(pattern->stream, key);
}

ECO_INLINE double snapped(double line, uint32_t bits, double cell) {
    return floor((line + (double)(int32_t)(bits >> 1) * 0x1p-31) * cell);
}

ECO_INLINE eco_spot make_candidate(const double *cell, double column, double row, uint64_t bits) {
    return (eco_spot){snapped(column, (uint32_t)bits, cell[0]),
                      snapped(row, (uint32_t)(bits >> 32), cell[1]), eco_hash(bits, 0)};
}

static eco_spot candidate_in(const eco_pattern *pattern, int64_t column, int64_t row) {
    return make_candidate(pattern->cell, (double)column, (double)row,
                          eco_hash(line_key(pattern, 1, row), line_key(pattern, 0, column)));
}

ECO_INLINE bool is_rival(eco_spot own, eco_spot other, double spacing) {
    return (other.bits > own.bits) & eco_too_close(&own, &other, spacing);
}

typedef enum fate { UNSETTLED, STAYS, GOES } fate;

/* The cells around an area, row by row. Those within `reach` of its edge only serve as rivals. */
typedef struct window {
    const eco_pattern *pattern;
    int64_t column;
    int64_t row;
    int64_t columns;
    int64_t rows;
    double *x;
    double *z;
    uint64_t *bits;
    uint64_t *rivals; /* a bit for each of the pattern's neighbours */
    uint8_t *fates;
} window;

/* `x`, `z` and `bits` come holding each cell's column, its row and its row's key. */
ECO_KERNEL(make_candidates,
           (const double *cell, size_t count, double *restrict x, double *restrict z,
            uint64_t *restrict bits, const uint64_t *restrict column_keys),
           (cell, count, x, z, bits, column_keys)) {
    for (size_t i = 0; i < count; i++) {
        eco_spot spot = make_candidate(cell, x[i], z[i], eco_hash(bits[i], column_keys[i]));
        x[i] = spot.x;
        z[i] = spot.z;
        bits[i] = spot.bits;
    }
}

ECO_INLINE eco_spot spot_at(const window *near, int64_t slot) {
    return (eco_spot){near->x[slot], near->z[slot], near->bits[slot]};
}

ECO_KERNEL(mark_rivals, (window near, uint64_t *restrict rivals), (near, rivals)) {
    const eco_pattern *pattern = near.pattern;
    double spacing = pattern->spacing;
    int64_t first = pattern->reach * (near.columns + 1);
    int64_t end = near.rows * near.columns - first;
    for (size_t k = 0; k < pattern->neighbour_count; k++) {
        int64_t step = pattern->neighbours[k][1] * near.columns + pattern->neighbours[k][0];
        uint64_t bit = (uint64_t)1 << k;
        for (int64_t i = first; i < end; i++) {
            rivals[i] |= is_rival(spot_at(&near, i), spot_at(&near, i + step), spacing) ? bit : 0;
        }
    }
}

static bool fill_window(window *near, eco_arena *arena) {
    size_t columns = (size_t)near->columns;
    size_t count = columns * (size_t)near->rows;
    near->x = ECO_TAKE(arena, double, count);
    near->z = ECO_TAKE(arena, double, count);
    near->bits = ECO_TAKE(arena, uint64_t, count);
    near->rivals = ECO_TAKE(arena, uint64_t, count);
    near->fates = ECO_CLEAR(arena, uint8_t, count);
    if (eco_arena_failed(arena)) {
        return false;
    }
    uint64_t *column_keys = near->rivals;
    for (int64_t column = 0; column < near->columns; column++) {
        near->x[column] = (double)(near->column + column);
        column_keys[column] = line_key(near->pattern, 0, near->column + column);
    }
    for (int64_t row = 0; row < near->rows; row++) {
        uint64_t key = line_key(near->pattern, 1, near->row + row);
        double line = (double)(near->row + row);
        size_t first = (size_t)row * columns;
        for (size_t i = first; i < first + columns; i++) {
            near->z[i] = line;
            near->bits[i] = key;
        }
        memmove(near->x + first, near->x, columns * sizeof *near->x);
        memmove(column_keys + first, column_keys, columns * sizeof *column_keys);
    }
    make_candidates(near->pattern->cell, count, near->x, near->z, near->bits, column_keys);
    mark_rivals(*near, memset(near->rivals, 0, count * sizeof *near->rivals));
    return true;
}

/* The same as the window's `rivals`, for a cell beyond it. */
static uint64_t find_rivals(const eco_pattern *pattern, int64_t column, int64_t row) {
    eco_spot own = candidate_in(pattern, column, row);
    uint64_t rivals = 0;
    for (size_t k = 0; k < pattern->neighbour_count; k++) {
        const int8_t *steps = pattern->neighbours[k];
        eco_spot other = candidate_in(pattern, column + steps[0], row + steps[1]);
        rivals |= (uint64_t)is_rival(own, other, pattern->spacing) << k;
    }
    return rivals;
}

/* Of the cell at this column and row of the window, which may lie outside it. */
static bool stays(const window *near, int64_t column, int64_t row) {
    const eco_pattern *pattern = near->pattern;
    bool known = column >= pattern->reach && column < near->columns - pattern->reach &&
                 row >= pattern->reach && row < near->rows - pattern->reach;
    int64_t slot = row * near->columns + column;
    if (known && near->fates[slot] != UNSETTLED) {
        return near->fates[slot] == STAYS;
    }
    uint64_t rivals =
        known ? near->rivals[slot] : find_rivals(pattern, near->column + column, near->row + row);
    for (; rivals != 0; rivals &= rivals - 1) {
        const int8_t *steps = pattern->neighbours[__builtin_ctzll(rivals)];
        if (stays(near, column + steps[0], row + steps[1])) {
            break;
        }
    }
    if (known) {
        near->fates[slot] = rivals == 0 ? STAYS : GOES;
    }
    return rivals == 0;
}

eco_spot *eco_pattern_find(const eco_pattern *pattern, eco_area area, eco_spot_filter *filter,
                           const void *context, eco_arena *arena, size_t *count) {
    area = (eco_area){area.x * 1000, area.z * 1000, area.width * 1000, area.depth * 1000};
    int64_t west = (int64_t)floor((area.x - 1) / pattern->cell[0]);
    int64_t north = (int64_t)floor((area.z - 1) / pattern->cell[1]);
    int64_t columns = (int64_t)floor((area.x + area.width + 1) / pattern->cell[0]) - west + 1;
    int64_t rows = (int64_t)floor((area.z + area.depth + 1) / pattern->cell[1]) - north + 1;
    eco_spot *found = ECO_TAKE(arena, eco_spot, (size_t)(columns * rows));
    eco_mark mark = eco_arena_mark(arena);
    /* Chains that leave this margin are rare, and are worked out each time that they are met. */
    int64_t margin = 2 * pattern->reach;
    window near = {pattern, west - margin, north - margin, columns + 2 * margin, rows + 2 * margin};
    if (!found || !fill_window(&near, arena)) {
        return NULL;
    }
    *count = 0;
    for (int64_t row = margin; row < margin + rows; row++) {
        for (int64_t column = margin; column < margin + columns; column++) {
            eco_spot spot = spot_at(&near, row * near.columns + column);
            if (eco_area_holds(area, spot.x, spot.z) && (!filter || filter(context, &spot)) &&
                (pattern->share >= 1 || eco_draw(&spot, ECO_DRAW_SHARE) < pattern->share)) {
                found[*count] = spot;
                *count += stays(&near, column, row);
            }
        }
    }
    eco_arena_rewind(arena, mark);
    return found;
}
